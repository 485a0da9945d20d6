"""A key reaches its server, and no file or message."""

import base64
import gzip
import json
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pyoxigraph
import pytest

import kbqa
from helpers import PREFIXES, library, read, write
from kbqa.spec.loading import load_spec
from servers import scripted

KEY, PASSWORD, TOKEN = "k3y-of-the-query", "pa55/of-the-login", "t0ken-of-the-header"
BASIC = base64.b64encode(f"me:{PASSWORD}".encode()).decode()
TRACES = ("of-the-query", "of-the-login", "of-the-header", BASIC)
FORM = "(JOIN <http://example.org/genre> <http://example.org/g0>)"
QUESTION = "who wrote Glass Harbour?"

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(autouse=True)
def no_secret_is_known_yet(monkeypatch):
    monkeypatch.setattr("kbqa.redaction._known", set())


def stored(turtle):
    store = pyoxigraph.Store()
    store.load(turtle, pyoxigraph.RdfFormat.TURTLE)
    return store


@pytest.fixture(scope="module")
def books():
    return stored(PREFIXES + "\n".join(library()))


def guarded(store, authorization):
    def guard(server, _):
        has_key = parse_qs(urlsplit(server.path).query).get("apikey") == [KEY]
        is_known = server.headers["Authorization"] == authorization
        return not (has_key and is_known) and server.reply(401)

    return scripted(store, guard)


def with_secrets(url):
    return f"{url.replace('//', f'//me:{PASSWORD}@')}?infer=false&apikey={KEY}"


@pytest.fixture
def watched(cli, monkeypatch):
    """Runs commands. `leaks()` names each message and file so far that has any of the secrets."""
    messages = {}

    def call(*arguments, status=0):
        monkeypatch.setattr("kbqa.redaction._known", set())  # as in a new process
        done = cli(*arguments)
        assert done.status == status, done.err
        messages[f"{arguments[0]} {len(messages)}"] = (done.out + done.err).encode()
        return done.out + done.err

    def leaks():
        files = [path for path in Path().rglob("*") if path.is_file()]
        texts = messages | {str(path): bytes(path) + path.read_bytes() for path in files}
        return [name for name, text in texts.items() if any(t.encode() in text for t in TRACES)]

    return SimpleNamespace(call=call, leaks=leaks)


def test_no_command_of_a_study_writes_or_prints_a_key(spec, small, watched, monkeypatch):
    store = stored(gzip.decompress((small / "kb.ttl.gz").read_bytes()))
    write("study.yaml", f"base: {spec}\nvariants:\n  short: {{train.epochs: 2}}\n")
    write("few.json", read(small / "dev.json")[:2])
    monkeypatch.setenv("KBQA_SPARQL_TOKEN", TOKEN)
    with guarded(store, f"Bearer {TOKEN}") as url:
        kb = ("--kb", with_secrets(url))
        brief = (*kb, "--limit", 2, "--set", "train.share=0.05", "--set", "kb.snapshot=1")
        watched.call("run", spec, *brief, "--out", "run")
        watched.call("ablate", "study.yaml", *brief, "--out", "study")
        watched.call("predict", "run", "few.json", *kb, "--out", "out.json", "--links", "l.json")
        watched.call("export", "run", "--split", "dev", "--limit", 2, *kb, "--out", "out.jsonl")
        watched.call("compare", "run", "study/short", "--gold", "few.json", *kb, "--out", "both")
        watched.call("explain", "run", "capital of Peru?", *kb)

        said = watched.call("ask", "run", "capital of Peru?", status=2)
        assert "Give the whole URL with --kb" in said and "PARAMETERS='apikey=...'" in said
        monkeypatch.setenv("KBQA_SPARQL_PARAMETERS", f"apikey={KEY}")
        assert "--set kb.credentials=..." in watched.call("ask", "run", "capital of Peru?")
    on_file = watched.call("ask", "run", "capital of Peru?", "--kb", small / "kb.ttl.gz")
    assert "secret" not in on_file
    text = Path("run/spec.yaml").read_text()
    assert f"url: {url}?infer=false&apikey=[secret]\n" in text and "whole URL with --kb" in text
    assert any(Path("cache/sparql").iterdir()) and watched.leaks() == []


def test_a_data_folder_lacks_the_key_and_says_how_to_give_it(books, watched, monkeypatch):
    with guarded(books, f"Basic {BASIC}") as url:
        init = ("init", with_secrets(url), "--out", "books", "--questions", 10)
        assert "whole URL with --kb" in watched.call(*init)
        schema = Path("books/schema.yaml")
        assert "# kb.url has a secret" in schema.read_text()
        assert "# kb.credentials is secret" in schema.read_text()
        # As the release wrote it.
        write(schema, schema.read_text().replace("[secret]", KEY))
        with monkeypatch.context() as patch:
            patch.setenv("KBQA_SPARQL_USER", "me")
            patch.setenv("KBQA_SPARQL_PASSWORD", PASSWORD)
            assert "Mira Okafor" in watched.call("ask", "books", QUESTION)
        write(schema, schema.read_text().replace(KEY, "[secret]"))
        again = ("--set", f"kb.credentials=me:{PASSWORD}")
        watched.call("init", f"{url}?infer=false&apikey={KEY}", *init[2:], *again)

        assert "whole URL with --kb" in watched.call("ask", "books", QUESTION, status=2)
        for target in (("books", "--kb", with_secrets(url)), (with_secrets(url),)):
            assert "Mira Okafor" in watched.call("ask", *target, QUESTION, "--json")
    assert watched.leaks() == []


def test_an_error_that_quotes_the_request_is_shown_without_its_secrets(books, watched):
    def quoting(server, _):
        said = f"{server.headers['Authorization']} {PASSWORD} {'.' * 215} {server.path}"
        return server.reply(500, said.encode())

    with scripted(books, quoting) as url:
        said = watched.call("query", "--kb", with_secrets(url), FORM, status=1)
    assert "Basic [secret] [secret]" in said and "k3y" not in said and watched.leaks() == []


@pytest.mark.parametrize(
    "start", ["htp://", "http:/", "http//", "http;//", "sparql://", " http://", ""]
)
@pytest.mark.parametrize("path", ["sparql", "graph.ttl"])
def test_a_mistyped_scheme_does_not_repeat_the_secrets(start, path, watched):
    url = f"{start}me:{PASSWORD}@127.0.0.1:1/{path}" + f"?sesame={KEY}" * (path == "sparql")
    watched.call("query", "--kb", url, FORM, status=2)
    watched.call("ask", url, QUESTION, status=2)
    watched.call("init", url, "--out", "books", status=2)
    assert watched.leaks() == []
    with pytest.raises(kbqa.InputError) as caught:
        kbqa.query(url, FORM)
    assert "of-the" not in str(caught.value)


@pytest.mark.parametrize(
    "mistake",
    [
        ("--set", f"kb={{use: sparql, url: 'htp://me:{PASSWORD}@127.0.0.1:1/s?apikey={KEY}'}}"),
        ("--set", f"kb={{use: sparql, url: 'http://me:{KEY}.127.0.0.1/s'}}"),
        ("--set", f"kb.url:http://me:{PASSWORD}@127.0.0.1:1/s?apikey={KEY}"),
        ("--set", f"kb.token {TOKEN}"),
        (f"http://me:{TOKEN}@127.0.0.1:1/s?apikey={KEY}",),
        ("--set", f"seed=http://me:{PASSWORD}@127.0.0.1:1/s"),
        ("--data", f"http://me:{TOKEN}@127.0.0.1:1/s?apikey={KEY}"),
        ("--set", f'kb={{use: sparql, url: "http://127.0.0.1:1/s", token: "{TOKEN}\\nx"}}'),
    ],
)
def test_a_mistaken_setting_does_not_repeat_the_secrets(spec, mistake, watched):
    watched.call("check", spec, *mistake, status=2)
    assert watched.leaks() == []


def test_a_short_secret_is_struck_where_it_stands_alone(books):
    refusing = scripted(books, lambda server, _: server.reply(500, b"pin 4711, key ab: abandoned"))
    with refusing as url, pytest.raises(kbqa.KBError) as caught:
        kbqa.query(f"{url.replace('//', '//me:4711@')}?key=ab&debug=1", FORM)
    assert str(caught.value).startswith(url)
    assert str(caught.value).endswith("pin [secret], key [secret]: abandoned")


@pytest.mark.parametrize(
    ("login", "ending", "credentials"),
    [
        ("", "?contact=me@example.org", None),
        ("", "/@latest", None),
        ("me:p@ss@", "?a=b@c", b"me:p@ss"),
        ("me:p/ss@", "", b"me:p/ss"),
        ("me:p%3Ass@", "", b"me:p:ss"),
        ("a-token@", "", b"a-token:"),
    ],
)
def test_only_the_authority_of_a_url_holds_credentials(books, login, ending, credentials):
    seen = set()
    with scripted(books, lambda s, _: seen.add((s.path, s.headers["Authorization"]))) as url:
        assert kbqa.query(url.replace("//", f"//{login}") + ending, FORM)
    header = credentials and f"Basic {base64.b64encode(credentials).decode()}"
    assert seen == {(f"/sparql{ending}", header)}


def test_the_secrets_of_one_endpoint_do_not_go_to_another():
    url = "http://127.0.0.1:1/sparql"
    write("own.yaml", f"extends: ranking_glove\nkb: {{use: sparql, url: '{url}', token: {TOKEN}}}")
    assert load_spec("own.yaml", kb=url).secrets() == {"kb.token": TOKEN}
    assert load_spec("own.yaml", kb="http://127.0.0.1:2/sparql").secrets() == {}


def test_an_iri_with_a_query_is_stored_as_it_is():
    iri = "http://example.org/page?id=7"
    spec = load_spec("ranking_glove", kb="http://127.0.0.1:1/s", overrides={"kb.graph": iri})
    assert spec.model_dump(mode="json")["kb"]["graph"] == iri and spec.secrets() == {}


SERVED_MODEL = """
import numpy as np
from kbqa.interfaces import ComponentOptions, Model, Scorer, Scoring


class Flat(Scoring):
    def score(self, candidates):
        return np.zeros(len(candidates))


class Served(Model, Scorer):
    class Options(ComponentOptions):
        url: str
        headers: dict[str, str] = {}

    def scoring(self, context):
        if context.question.id == "dev-1":
            raise OSError(f"no reply from {self.options.url} with {self.options.headers}")
        return Flat()
"""


def test_the_url_and_headers_of_any_component_are_covered(spec, watched):
    write("served.py", SERVED_MODEL)
    url = f"http://me:{PASSWORD}@127.0.0.1:1/v1?api-version=2&code={KEY}"
    model = {"use": "served.py:Served", "url": url, "headers": {"X-Api-Key": TOKEN}}
    watched.call("run", spec, "--set", f"model={json.dumps(model)}", "--out", "run")
    hidden = "http://[secret]@127.0.0.1:1/v1?api-version=2&code=[secret]"
    assert hidden in Path("run/spec.yaml").read_text()
    assert hidden in Path("run/tracebacks.txt").read_text()
    assert "--set model.url=..." in watched.call("ask", "run", "capital of Peru?")
    assert watched.leaks() == []
