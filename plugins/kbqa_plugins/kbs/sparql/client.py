"""Sends one query to an endpoint, and tells a whole result from a failure."""

import json
import re
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from kbqa import console
from kbqa.errors import KBError
from kbqa_plugins.kbs.sparql.credentials import login_for

# A cell is null if unbound, a string for a node, or [text, datatype, language] for a literal.
Cell = Any
Rows = list[list[Cell]]

MAX_REPLY_BYTES = 1 << 29

_RETRIED_STATUSES = (429, 502, 503, 504)
_LONGEST_BACKOFF_SECONDS = 30.0
_LONGEST_WAIT_SECONDS = 3600
_OUT_OF_TIME = re.compile(r"timed out|TimeoutException|execution time .* exceeds the limit")
_ADVICE = {
    404: "there is no SPARQL endpoint at this path. Check it; /sparql is the usual one.",
    405: "this path does not accept queries. Check it; /sparql is the usual one.",
} | dict.fromkeys(
    (401, 403),
    "access was denied. Set KBQA_SPARQL_USER and KBQA_SPARQL_PASSWORD, or KBQA_SPARQL_TOKEN, "
    "and check kb.auth.",
)


class EndpointUnusable(KBError):
    """The address itself is wrong, which is bad input and not a passing fault."""

    exit_status = 2


class QueryFailed(KBError):
    """The server is there, but did not answer this query."""


class TimedOut(QueryFailed):
    pass


class _Passing(Exception):
    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


@dataclass(frozen=True)
class Reply:
    rows: Rows
    capped: bool


def _for_messages(url: str) -> str:
    """Without its query, which may hold a key."""
    return urlsplit(url)._replace(query="").geturl()


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _asked_wait(response: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


@dataclass(frozen=True)
class Client:
    url: str
    graph: str | None
    timeout: int
    server_timeout: float | None
    retries: int
    backoff: float
    auth: str
    _of_thread: threading.local = field(default_factory=threading.local, compare=False)

    @property
    def address(self) -> str:
        return _for_messages(self.url)

    def error(self, message: str, kind: type[KBError] = KBError) -> KBError:
        return kind(f"{self.address}: {message}")

    def send(self, query: str) -> Reply:
        attempt = 0
        while True:
            try:
                return self._send_once(query)
            except _Passing as fault:
                if attempt == self.retries or fault.wait > _LONGEST_WAIT_SECONDS:
                    asked = f" It asks for a wait of {fault.wait:,.0f} s." if fault.wait else ""
                    raise self.error(
                        f"{fault}, {attempt + 1} times.{asked} Finished work is kept: repeat the "
                        "command when the server is back."
                    ) from None
                wait = max(min(self.backoff * 2**attempt, _LONGEST_BACKOFF_SECONDS), fault.wait)
                console.warn(f"{self.address}: {fault}. Trying again in {wait:g} s.")
                time.sleep(wait)
                attempt += 1

    def _posted(self, query: str) -> requests.Response:
        if not hasattr(self._of_thread, "login"):
            # Digest authentication remembers the server's challenge.
            self._of_thread.login = login_for(self.url, self.auth)
        limit = self.server_timeout and round(1000 * self.server_timeout)
        return requests.post(
            self.url,
            {"query": query, "default-graph-uri": self.graph, "timeout": limit},
            headers={
                "Accept": "application/sparql-results+json, application/json;q=0.9",
                "User-Agent": f"kbqa/{version('kbqa')}",
            },
            auth=self._of_thread.login,
            timeout=self.timeout,
            allow_redirects=False,
            stream=True,
        )

    def _send_once(self, query: str) -> Reply:
        try:
            with self._posted(query) as response:
                body = bytearray()
                for chunk in response.iter_content(1 << 16):
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise self.error(f"a reply passes the limit of {MAX_REPLY_BYTES:,} bytes.")
        except requests.RequestException as error:
            raise self._unreached(error) from None
        if response.status_code >= 300:
            raise self._refusal(response, body[:2000].decode(errors="replace"))
        self._require_whole(response)
        return self._reply(response, body)

    def _unreached(self, error: requests.RequestException) -> Exception:
        causes = list(_causes(error))
        if any(isinstance(cause, TimeoutError) for cause in causes):
            return self.error(
                f"no reply within the client's time-out of {self.timeout} s. Raise kb.timeout.",
                KBError if isinstance(error, requests.ConnectTimeout) else TimedOut,
            )
        if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
            return _Passing("the connection was refused: nothing listens on that port")
        dropped = ConnectionError | requests.exceptions.ChunkedEncodingError
        if any(isinstance(cause, dropped) for cause in causes):
            return _Passing("the connection was dropped")
        return self.error(f"cannot be reached ({causes[-1]}). Check the URL.", EndpointUnusable)

    def _refusal(self, response: requests.Response, said: str) -> Exception:
        status = response.status_code
        if status in _RETRIED_STATUSES:
            return _Passing(f"the server is busy (HTTP {status})", _asked_wait(response))
        if response.is_redirect:
            place = _for_messages(urljoin(self.url, response.headers["Location"]))
            return self.error(
                f"HTTP {status}: the endpoint has moved to {place}. Give that URL.",
                EndpointUnusable,
            )
        if status in _ADVICE:
            return self.error(f"HTTP {status}: {_ADVICE[status]}", EndpointUnusable)
        said = " ".join(said.partition("SPARQL query:")[0].split())[:300]
        kind = TimedOut if _OUT_OF_TIME.search(said) else QueryFailed
        return self.error(f"the server failed on a query (HTTP {status}): {said}", kind)

    def _require_whole(self, response: requests.Response) -> None:
        """Virtuoso may not say that it stopped at the limit, so a reply that late is in doubt."""
        state = response.headers.get("X-SQL-State", "00000")
        is_late = self.server_timeout and response.elapsed.total_seconds() >= self.server_timeout
        if response.status_code == 206 or state != "00000" or is_late:
            raise self.error(
                "the server timed out, so its rows may be partial. Raise kb.server_timeout, or the "
                "server's own limit.",
                TimedOut,
            )

    def _reply(self, response: requests.Response, body: bytearray) -> Reply:
        if body.lstrip()[:200].lower().startswith((b"<!doctype html", b"<html")) or (
            "html" in response.headers.get("Content-Type", "") and body.lstrip()[:1] == b"<"
        ):
            raise self.error(
                "the reply is an HTML page, not SPARQL results. Give the endpoint's own URL, not "
                "that of a web or login page.",
                EndpointUnusable,
            )
        try:
            result = json.loads(body, strict=False)
            names = result["head"]["vars"]
            rows = [
                [_cell(row.get(name)) for name in names] for row in result["results"]["bindings"]
            ]
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise self.error("the reply is cut short, or is not SPARQL results in JSON.") from None
        return Reply(rows, "X-SPARQL-MaxRows" in response.headers)


def _cell(binding: dict[str, str] | None) -> Cell:
    if binding is None:
        return None
    if binding["type"] in ("literal", "typed-literal"):
        return [binding["value"], binding.get("datatype", ""), binding.get("xml:lang", "").lower()]
    return ("_:" if binding["type"] == "bnode" else "") + binding["value"]
