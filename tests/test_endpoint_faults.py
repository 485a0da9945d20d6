"""Faults that a real server cannot be made to produce at will, on a scripted one."""

import base64
import gzip
import hashlib
import json
import shutil
import time
from email.utils import formatdate
from pathlib import Path

import pyoxigraph
import pytest
from requests.utils import parse_dict_header

import kbqa
from helpers import PREFIXES
from kbqa.discovery.registry import Registry
from kbqa.forms import Entity
from kbqa.pipeline.graphs import open_kb
from kbqa_plugins.kbs.sparql.credentials import login_for, without_credentials
from servers import free_port, scripted

FORM = "(JOIN <http://example.org/in> <http://example.org/box>)"
ANSWERS = sorted(f"http://example.org/n{n}" for n in range(30))

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="module")
def store():
    store = pyoxigraph.Store()
    facts = "".join(f":n{n} :in :box; :size {n} ." for n in range(30))
    store.load(PREFIXES + facts, pyoxigraph.RdfFormat.TURTLE)
    return store


def test_four_wrong_addresses_get_four_messages(store, cli):
    def failure(url):
        done = cli(
            "query", "--kb", url.replace("//", "//me:secret@"), FORM, "--set", "kb.retries=0"
        )
        assert done.status and url in done.err and "secret" not in done.err
        return done.err

    assert "nothing listens" in failure(f"http://127.0.0.1:{free_port()}/sparql")
    with scripted(store, lambda server, _: server.reply(404)) as url:
        assert "no SPARQL endpoint at this path" in failure(url)
    with scripted(store, lambda server, _: server.reply(200, b"<html>Log in</html>")) as url:
        assert "HTML page" in failure(url)
    with scripted(pyoxigraph.Store()) as url:
        assert "is empty" in failure(url)


@pytest.mark.parametrize("status", [200, 206])
def test_partial_rows_after_a_time_out_are_a_failure_and_are_not_cached(store, status):
    healthy = []

    def partial(server, query):
        if "box" in query and not healthy:
            assert server.form["timeout"] == ["1500"]
            rows = server.rows(query)
            del rows["results"]["bindings"][3:]
            return server.reply(status, rows, X_SQL_State="S1TAT")
        return False

    with scripted(store, partial) as url:
        with pytest.raises(kbqa.KBError, match="timed out"):
            kbqa.query(url, FORM, overrides={"kb.server_timeout": 1.5})
        healthy.append(True)
        assert kbqa.query(url, FORM) == ANSWERS


def test_the_client_has_a_time_out_of_its_own(store):
    slow = scripted(store, lambda *_: time.sleep(2) or True)
    with slow as url, pytest.raises(kbqa.KBError, match=r"kb\.timeout"):
        kbqa.query(url, FORM, overrides={"kb.timeout": 1})


@pytest.mark.parametrize("status", [None, 429, 503])
def test_passing_faults_are_retried_a_bounded_number_of_times(store, status, monkeypatch):
    waits, left = [], [2]
    monkeypatch.setattr("kbqa_plugins.kbs.sparql.client.time.sleep", waits.append)

    def flaky(server, _):
        left[0] -= 1
        return left[0] >= 0 and (status is None or server.reply(status))

    with scripted(store, flaky) as url:
        assert kbqa.query(url, FORM) == ANSWERS and waits == [0.5, 1]
        left[0] = 100
        with pytest.raises(kbqa.KBError, match="4 times"):
            kbqa.query(url, FORM, overrides={"kb.cache": False})
        assert left[0] == 96


def test_a_cap_that_the_server_does_not_announce_is_noticed(store):
    def capped(server, query):
        rows = server.rows(query)
        del rows["results"]["bindings"][7:]
        return server.reply(200, rows)

    with scripted(store, capped) as url:
        assert kbqa.query(url, FORM) == ANSWERS


def test_a_long_query_is_posted(store):
    with scripted(store) as url:
        assert kbqa.query(url, f'(JOIN <http://example.org/size> "{"x" * 15_000}")') == []


@pytest.mark.parametrize("spelling", ["literal", "typed-literal"])
def test_both_spellings_of_a_typed_literal_are_read(store, spelling):
    def respelt(server, query):
        text = json.dumps(server.rows(query)).replace('"literal"', f'"{spelling}"')
        return server.reply(200, text.encode())

    with scripted(store, respelt) as url:
        assert kbqa.query(url, "(JOIN (R <http://example.org/size>) <http://example.org/n7>)") == [
            "7"
        ]


def test_the_cache_works_on_a_machine_without_the_endpoint(store, empty_cache, cli, monkeypatch):
    with scripted(store) as url:
        assert kbqa.query(url, FORM) == ANSWERS
    monkeypatch.setenv("KBQA_CACHE", str(shutil.copytree(empty_cache, "copy")))
    done = cli("query", "--kb", url, FORM)
    assert done.out.split() == ANSWERS
    assert "requests sent 0" in done.err and "hit rate percent 100" in done.err


def test_credentials_reach_the_server_and_no_file(spec, small, cli, monkeypatch):
    store, expected = pyoxigraph.Store(), "Basic " + base64.b64encode(b"me:hunter2").decode()
    store.load(gzip.decompress((small / "kb.ttl.gz").read_bytes()), pyoxigraph.RdfFormat.TURTLE)
    guard = lambda server, _: server.headers["Authorization"] != expected and server.reply(401)  # noqa: E731
    with scripted(store, guard) as url:
        assert "KBQA_SPARQL_USER" in cli("check", spec, "--kb", url).err
        monkeypatch.setenv("KBQA_SPARQL_USER", "me")
        monkeypatch.setenv("KBQA_SPARQL_PASSWORD", "hunter2")
        done = cli("run", spec, "--kb", url, "--limit", 2, "--set", "train.share=0.05")
    assert done.status == 0 and "hunter2" not in done.out + done.err
    assert not any(b"hunter2" in file.read_bytes() for file in Path().rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("given", "address", "user"),
    [
        ("http://127.0.0.1:1/s?contact=me@example.org", None, None),
        ("http://127.0.0.1/s/@latest", None, None),
        ("http://me:p@ss@127.0.0.1:1/s?a=b@c", "http://127.0.0.1:1/s?a=b@c", b"me"),
        ("http://me:p/ss@127.0.0.1:1/s", "http://127.0.0.1:1/s", b"me"),
    ],
)
def test_only_the_authority_of_a_url_holds_credentials(given, address, user, monkeypatch):
    monkeypatch.setenv("KBQA_SPARQL_LOGINS", "{}")
    assert without_credentials(given) == (address or given)
    assert getattr(login_for(address or given, "basic"), "username", None) == user


@pytest.mark.parametrize("status", [301, 302])
def test_a_redirect_names_the_new_place(store, status):
    moved = scripted(store, lambda server, _: server.reply(status, Location="/new"))
    with (
        moved as url,
        pytest.raises(kbqa.KBError, match=f"moved to {url.removesuffix('sparql')}new"),
    ):
        kbqa.query(url, FORM)


@pytest.mark.parametrize("as_date", [False, True])
def test_the_wait_that_a_server_asks_for_is_obeyed(store, as_date, monkeypatch):
    waits = []
    monkeypatch.setattr("kbqa_plugins.kbs.sparql.client.time.sleep", waits.append)

    def busy(server, _):
        assert server.headers["User-Agent"].startswith("kbqa/")
        asked = formatdate(time.time() + 120, usegmt=True) if as_date else "120"
        return not waits and server.reply(429, Retry_After=asked)

    with scripted(store, busy) as url:
        assert kbqa.query(url, FORM) == ANSWERS
    assert waits == [pytest.approx(120, abs=10)]


def test_digest_authentication_takes_the_realm_from_the_server(store, monkeypatch):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def guard(server, _):
        sent = parse_dict_header(server.headers.get("Authorization", "").removeprefix("Digest "))
        proof = md5(md5("me", "Staff only", "hunter2"), "n1", md5("POST", "/sparql"))
        challenge = 'Digest realm="Staff only", nonce="n1"'
        return sent.get("response") != proof and server.reply(401, WWW_Authenticate=challenge)

    monkeypatch.setenv("KBQA_SPARQL_USER", "me")
    monkeypatch.setenv("KBQA_SPARQL_PASSWORD", "hunter2")
    with scripted(store, guard) as url:
        assert kbqa.query(url, FORM, overrides={"kb.auth": "digest"}) == ANSWERS


def test_blank_nodes_across_pages_are_refused_with_the_reason():
    store = pyoxigraph.Store()
    store.load(PREFIXES + ":a :in :box ." + "[] :in :box ." * 30, pyoxigraph.RdfFormat.TURTLE)

    def capped(server, query):
        rows = server.rows(query)
        del rows["results"]["bindings"][7:]
        return server.reply(200, rows)

    with scripted(store, capped) as url, pytest.raises(kbqa.KBError, match="blank nodes"):
        kbqa.query(url, FORM)


def test_a_late_reply_is_not_taken_as_whole(store):
    def silently_cut(server, query):
        if "box" in query:
            time.sleep(0.3)
            return server.reply(200, {"head": {"vars": ["x"]}, "results": {"bindings": []}})
        return False

    with scripted(store, silently_cut) as url, pytest.raises(kbqa.KBError, match="timed out"):
        kbqa.query(url, FORM, overrides={"kb.server_timeout": 0.25})


def test_a_listing_that_times_out_is_flagged_and_not_kept(store):
    slow = []

    def late(server, query):
        return slow and "?p2" in query and server.reply(500, b"Transaction timed out")

    node = Entity("<http://example.org/n1>")
    with scripted(store, late) as url:
        kb = open_kb(url, Registry())
        slow.append(True)
        assert kb.paths(node, 2).truncated and "timed out" in " ".join(kb.env.notices)
        slow.clear()
        whole = open_kb(url, Registry()).paths(node, 2)
    assert len(whole) > 0 and not whole.truncated


def test_many_results_share_one_file(store, empty_cache):
    with scripted(store) as url:
        for size in range(30):
            assert kbqa.query(url, f"(JOIN <http://example.org/size> {size})")
    assert len([*(empty_cache / "sparql").iterdir()]) == 1
