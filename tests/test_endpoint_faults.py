"""Faults that a real server cannot be made to produce at will, on a scripted one.

What it says as Fuseki, QLever, RDF4J or Blazegraph follows the source of each.
"""

import gzip
import hashlib
import json
import re
import shutil
import ssl
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pyoxigraph
import pytest
from SPARQLWrapper import SPARQLWrapper

import kbqa
from helpers import PREFIXES
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.forms import Entity
from kbqa.surveying.opening import open_kb
from kbqa_plugins.kbs.sparql.client import QueryFailed, TimedOut
from kbqa_plugins.kbs.sparql.connection import ConnectionOptions, client_for
from servers import Virtuoso, free_port, program, scripted

PINNED = {"kb.snapshot": "a"}
FORM = "(JOIN <http://example.org/in> <http://example.org/box>)"
ANSWERS = sorted(f"http://example.org/n{n}" for n in range(30))
QUERY = "SELECT ?x WHERE { ?x <http://example.org/in> ?box }"

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="module")
def store():
    store = pyoxigraph.Store()
    facts = "".join(f":n{n} :in :box; :size {n} ." for n in range(30))
    store.load(PREFIXES + facts, pyoxigraph.RdfFormat.TURTLE)
    return store


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each sleep, which moves the clock on and takes no time."""
    slept, start = [], float(round(time.monotonic()))
    monkeypatch.setattr("kbqa_plugins.kbs.sparql.pauses._of_server", {})
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: start + sum(slept))
    return slept


def client(url, **options):
    return client_for(ConnectionOptions(url=url, **options))


def test_four_wrong_addresses_get_four_messages(store, cli):
    def failure(url):
        done = cli(
            "query", "--kb", url.replace("//", "//me:hunter2@"), FORM, "--set", "kb.retries=0"
        )
        assert done.status and url in done.err and "hunter2" not in done.err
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
            rows = server.rows(query)
            del rows["results"]["bindings"][3:]
            return server.reply(status, rows, X_SQL_State="S1TAT")
        return False

    with scripted(store, partial) as url:
        with pytest.raises(kbqa.KBError, match="timed out"):
            kbqa.query(url, FORM, overrides={**PINNED, "kb.server_timeout": 1.5})
        healthy.append(True)
        assert kbqa.query(url, FORM, overrides=PINNED) == ANSWERS


def test_the_client_has_a_time_out_of_its_own(store):
    slow = scripted(store, lambda *_: time.sleep(2) or True)
    with slow as url, pytest.raises(kbqa.KBError, match=r"kb\.timeout"):
        kbqa.query(url, FORM, overrides={"kb.timeout": 1})


@pytest.mark.parametrize("status", [None, 429, 503])
def test_passing_faults_are_retried_a_bounded_number_of_times(store, status, waits):
    left = [2]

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
        assert kbqa.query(url, FORM, overrides=PINNED) == ANSWERS
    monkeypatch.setenv("KBQA_CACHE", str(shutil.copytree(empty_cache, "copy")))
    done = cli("query", "--kb", url, FORM, "--set", "kb.snapshot=a")
    assert done.out.split() == ANSWERS
    assert "requests sent 0" in done.err and "hit rate percent 100" in done.err


def test_blank_nodes_across_pages_are_refused_with_the_reason():
    store = pyoxigraph.Store()
    store.load(PREFIXES + ":a :in :box ." + "[] :in :box ." * 30, pyoxigraph.RdfFormat.TURTLE)

    def capped(server, query):
        rows = server.rows(query)
        del rows["results"]["bindings"][7:]
        return server.reply(200, rows)

    with scripted(store, capped) as url, pytest.raises(kbqa.KBError, match="blank nodes"):
        kbqa.query(url, FORM)


def test_a_listing_that_times_out_is_flagged_and_not_kept(store):
    slow = []

    def late(server, query):
        return slow and "?p2" in query and server.reply(500, b"Transaction timed out")

    node = Entity("<http://example.org/n1>")
    with scripted(store, late) as url:
        kb = open_kb(url, Registry(), changes=overriding(PINNED))
        slow.append(True)
        assert kb.paths(node, 2).truncated and "timed out" in " ".join(kb.env.notices)
        slow.clear()
        whole = open_kb(url, Registry(), changes=overriding(PINNED)).paths(node, 2)
    assert len(whole) > 0 and not whole.truncated


def test_many_results_share_one_file(store, empty_cache):
    with scripted(store) as url:
        for size in range(30):
            assert kbqa.query(url, f"(JOIN <http://example.org/size> {size})", overrides=PINNED)
    assert len([*(empty_cache / "sparql").iterdir()]) == 1


def test_queries_go_through_sparqlwrapper(store, monkeypatch):
    wrapped, received, original = [], [], SPARQLWrapper.query
    monkeypatch.setattr(
        SPARQLWrapper, "query", lambda self: wrapped.append(self.queryString) or original(self)
    )
    with scripted(store, lambda _, query: received.append(query)) as url:
        assert kbqa.query(url, FORM) == ANSWERS
    assert sorted(wrapped) == sorted(received) != []


def test_threads_that_share_a_client_each_get_their_own_rows(store):
    def size_of(number):
        query = f"SELECT ?v WHERE {{ <http://example.org/n{number}> <http://example.org/size> ?v }}"
        return int(shared.send(query).rows[0][0][0])

    with scripted(store) as url, ThreadPoolExecutor(4) as pool:
        shared = client(url)
        assert list(pool.map(size_of, range(30))) == list(range(30))


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_names_the_new_place_and_nothing_is_sent_there(store, status):
    reached = []
    with scripted(store, lambda _, query: reached.append(query)) as other:
        moved = scripted(store, lambda server, _: server.reply(status, Location=f"{other}?k=abc"))
        with moved as url, pytest.raises(kbqa.KBError, match=f"moved to {other}. Give"):
            client(url.replace("//", "//me:hunter2@")).send(QUERY)
    assert not reached


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_reply_is_bounded_after_it_is_unpacked(store, is_packed, monkeypatch):
    def padded(server, query):
        body = json.dumps(server.rows(query)).encode() + b" " * 200_000
        if is_packed:
            assert "gzip" in server.headers["Accept-Encoding"]
            return server.reply(200, gzip.compress(body), Content_Encoding="gzip")
        return server.reply(200, body)

    with scripted(store, padded) as url:
        assert len(client(url).send(QUERY).rows) == 30
        monkeypatch.setattr("kbqa_plugins.kbs.sparql.transport.MAX_REPLY_BYTES", 100_000)
        with pytest.raises(kbqa.KBError, match="limit of 100,000 bytes"):
            client(url).send(QUERY)


@pytest.mark.parametrize("promise", [{"Content_Length": 999}, {"Transfer_Encoding": "chunked"}])
def test_a_connection_that_ends_inside_the_body_is_tried_again(store, promise, waits):
    cut = scripted(store, lambda server, _: not waits and server.reply(200, b"9\r\n{", **promise))
    with cut as url:
        assert len(client(url).send(QUERY).rows) == 30 and waits == [0.5]


def test_https_needs_a_trusted_certificate(store, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
    files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem"
    subprocess.run([program("openssl"), *(request + files).split()], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("own.pem", "key.pem")
    with scripted(store, tls=tls) as url:
        with pytest.raises(kbqa.KBError, match="CERTIFICATE_VERIFY_FAILED"):
            client(url).send(QUERY)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", "own.pem")
        assert len(client(url).send(QUERY).rows) == 30


def test_a_url_may_have_spaces_and_any_letters(store):
    paths = []
    with scripted(store, lambda server, _: paths.append(server.path)) as url:
        client(f"{url}/böcker 1?graph=a%20b").send(QUERY)
    assert paths == ["/sparql/b%C3%B6cker%201?graph=a%20b"]


@pytest.mark.parametrize("algorithm", ["MD5", "MD5-sess", "SHA-256"])
def test_digest_authentication_is_challenged_once_and_changes_no_opener(
    store, algorithm, monkeypatch
):
    def hashed(*parts):
        name = "sha256" if algorithm == "SHA-256" else "md5"
        return hashlib.new(name, ":".join(parts).encode()).hexdigest()

    def guard(server, _):
        sent = dict(re.findall(r'(\w+)="?([^",]*)', server.headers.get("Authorization", "")))
        count, own_nonce = sent.get("nc", ""), sent.get("cnonce", "")
        secret = hashed("me", "Staff only", "hünter2")
        secret = hashed(secret, "n1", own_nonce) if algorithm == "MD5-sess" else secret
        proof = hashed(secret, "n1", count, own_nonce, "auth", hashed("POST", "/sparql"))
        admitted.append(sent.get("response") == proof)
        challenge = f'Digest realm="Staff only", nonce="n1", qop="auth", algorithm={algorithm}'
        return not admitted[-1] and server.reply(401, WWW_Authenticate=challenge)

    admitted, opener = [], urllib.request._opener
    monkeypatch.setenv("KBQA_SPARQL_USER", "me")
    monkeypatch.setenv("KBQA_SPARQL_PASSWORD", "hünter2")
    with scripted(store, guard) as url:
        known = client(url, auth="digest")
        assert known.send(QUERY) == known.send(QUERY) and admitted == [False, True, True]
        with pytest.raises(kbqa.KBError, match="access was denied"):
            client(url.replace("//", "//me:mistaken9@"), auth="digest").send(QUERY)
    assert len(admitted) == 5 and urllib.request._opener is opener


@pytest.mark.parametrize("as_date", [False, True])
def test_the_wait_that_a_server_asks_for_is_obeyed(store, as_date, waits):
    def busy(server, _):
        asked = formatdate(time.time() + 120, usegmt=True) if as_date else "120"
        return not waits and server.reply(429, Retry_After=asked)

    with scripted(store, busy) as url:
        assert kbqa.query(url, FORM) == ANSWERS
    assert sum(waits) == pytest.approx(120, abs=10)


def test_a_wait_that_one_thread_is_asked_for_holds_the_others(store, waits, monkeypatch):
    def busy(server, _):
        arrivals.append(sum(waits))
        return len(arrivals) == 1 and server.reply(429, Retry_After="120")

    def send_from_another_thread(_):
        monkeypatch.setattr(time, "sleep", waits.append)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(shared.send, QUERY).result()

    arrivals = []
    monkeypatch.setattr(time, "sleep", send_from_another_thread)
    with scripted(store, busy) as url:
        shared = client(url)
        shared.send(QUERY)
    assert arrivals == [0, 120, 120]


def test_a_wait_that_is_too_long_stops_every_client_of_that_server(store, waits):
    received = []

    def banned(server, query):
        received.append(query)
        return server.reply(429, Retry_After="86400")

    with scripted(store, banned) as url:
        for _ in range(2):
            with pytest.raises(kbqa.KBError, match="a wait of 86,400 s"):
                client(url).send(QUERY)
    assert len(received) == 1 and not waits


def test_the_user_agent_has_the_contact(store):
    agents = set()
    with scripted(store, lambda server, _: agents.add(server.headers["User-Agent"])) as url:
        kbqa.query(url, FORM, overrides={"kb.contact": "me@example.org"})
        with pytest.raises(kbqa.InputError, match=r"kb\.contact: .* on one line"):
            kbqa.query(url, FORM, overrides={"kb.contact": "me\nyou"})
    (agent,) = agents
    assert re.fullmatch(r"kbqa/\S+ \(me@example.org\) sparqlwrapper/\S+", agent)


LONG_QUERY = f"{QUERY} # {'timed out, ' * 400}"
SOME_ROWS = '{"head": {"vars": ["x"]}, "results": {"bindings": [{"x": {"type": "uri", '
FUSEKI_TRAILER = (
    "\n##  Query cancelled due to timeout during execution   ##\n"
    "##  ****          Incomplete results           ****   ##\n"
)


def from_qlever(message):
    return json.dumps({"query": LONG_QUERY, "status": "ERROR", "exception": message})


def qlever_trailer(message):
    return (
        f"\n !!!!>># An error has occurred while exporting the query result. {'Sorry. ' * 30}"
        f"The error message was:\n{message}"
    )


def from_blazegraph(error):
    return (
        f"SPARQL-QUERY: queryStr={LONG_QUERY}\njava.util.concurrent.ExecutionException: {error}\n"
        "\tat java.util.concurrent.FutureTask.report(FutureTask.java:122)\n"
    )


TIME_OUTS = {
    "Fuseki": (503, "Query timed out"),
    "Fuseki, after some rows": (200, SOME_ROWS + FUSEKI_TRAILER),
    "Fuseki, before its rows are sent": (503, SOME_ROWS + FUSEKI_TRAILER),
    "RDF4J": (503, "Query evaluation took too long"),
    "QLever": (429, from_qlever("Operation timed out. Last operation: Join on ?x")),
    "QLever, after some rows": (200, SOME_ROWS + qlever_trailer("Operation timed out.")),
    "Blazegraph": (500, from_blazegraph("java.util.concurrent.TimeoutException")),
    "Blazegraph, after some rows": (
        200,
        SOME_ROWS + from_blazegraph("com.bigdata.bop.engine.QueryTimeoutException: expired"),
    ),
}
FAILURES = {
    "QLever": (500, from_qlever("No room left")),
    "QLever, after some rows": (200, SOME_ROWS + qlever_trailer("No room left")),
    "Blazegraph": (500, from_blazegraph("java.lang.OutOfMemoryError: No room left")),
    "Fuseki": (400, f"Error: \n{LONG_QUERY}\nNo room left"),
    "Virtuoso": (500, f"Virtuoso 42000 Error No room left\n\nSPARQL query:\n{LONG_QUERY}"),
}


def failure_after(store, status, body):
    """The error, and the number of requests."""
    received = []

    def refuse(server, query):
        received.append(query)
        return server.reply(status, body.encode())

    with scripted(store, refuse) as url, pytest.raises(kbqa.KBError) as caught:
        client(url, backoff=0).send(LONG_QUERY)
    return caught.value, len(received)


@pytest.mark.parametrize("server", TIME_OUTS)
def test_a_time_out_is_known_in_each_servers_words_and_is_not_sent_again(store, server):
    error, requests = failure_after(store, *TIME_OUTS[server])
    assert (type(error), requests) == (TimedOut, 1) and "SELECT" not in str(error)


@pytest.mark.parametrize("server", FAILURES)
def test_a_failure_shows_its_reason_and_not_the_echo_of_the_query(store, server):
    error, requests = failure_after(store, *FAILURES[server])
    assert (type(error), requests) == (QueryFailed, 1)
    assert str(error).endswith("No room left") and "SELECT" not in str(error)


def test_a_gateway_that_cannot_reach_the_server_is_busy(store):
    error, requests = failure_after(store, 503, "upstream connect error: connection timed out")
    assert "busy" in str(error) and requests == 4


def test_the_words_of_a_trailer_may_be_data(store):
    with scripted(store) as url:
        reply = client(url).send(f"SELECT ({json.dumps(FUSEKI_TRAILER)} AS ?x) WHERE {{ }}")
    assert reply.rows[0][0][0] == FUSEKI_TRAILER


def test_a_server_other_than_virtuoso_gets_its_limit_in_whole_seconds(store):
    def fuseki(server, query):
        if "bif:" in query:
            return server.reply(200, {"head": {"vars": ["server"]}, "results": {"bindings": [{}]}})
        return limits.extend(server.form["timeout"])

    limits = []
    with scripted(store, fuseki) as url:
        assert kbqa.query(url, FORM, overrides={"kb.server_timeout": 29.5}) == ANSWERS
    assert set(limits) == {"30"}


@pytest.mark.parametrize(("seconds", "sent"), [(29.5, "29500ms"), (90, None)])
def test_qlever_gets_its_limit_with_a_unit_unless_its_own_is_lower(store, seconds, sent):
    def qlever(server, query):
        (limit,) = server.form.get("timeout", [None])
        if limit and limit.isdigit():
            return server.reply(400, f"Failed to convert string '{limit}' to duration type.")
        if limit and int(limit.removesuffix("ms")) > 60_000:
            return server.reply(403, b"User submitted timeout was higher than what is allowed")
        if "bif:" in query:
            return server.reply(400, from_qlever("Not supported").encode())
        return limits.append(limit)

    limits = []
    with scripted(store, qlever) as url:
        assert kbqa.query(url, FORM, overrides={"kb.server_timeout": seconds}) == ANSWERS
    assert set(limits) == {sent}


def test_virtuoso_gets_milliseconds_even_behind_a_proxy_that_hides_its_name(store, tmp_path):
    def forward(server, query):
        limits.extend(server.form.get("timeout", ()))
        wrapper = SPARQLWrapper(virtuoso.url, returnFormat="json")
        wrapper.setQuery(query)
        return server.reply(200, wrapper.queryAndConvert())

    limits = []
    with Virtuoso(tmp_path) as virtuoso, scripted(store, forward) as url:
        client(url, server_timeout=29.5).send(QUERY)
    assert limits == ["29500"]


@pytest.mark.parametrize("option", ["server_timeout", "timeout"])
def test_lateness_is_measured_to_the_end_of_the_body(store, option, waits):
    def late_body(server, query):
        if query != QUERY:
            return server.reply(400)
        padding, body = b" " * (1 << 24), json.dumps(server.rows(query)).encode()
        server.reply(200, Content_Length=len(padding + body))
        # More than a socket holds, so the client has had the headers by the time that it is sent.
        server.wfile.write(padding)
        time.sleep(60)
        return server.wfile.write(body)

    with scripted(store, late_body) as url, pytest.raises(TimedOut, match=f"Raise kb.{option}"):
        client(url, **{option: 50}).send(QUERY)
