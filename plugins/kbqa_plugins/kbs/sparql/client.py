"""Sends one query to an endpoint, and tells a whole result from a failure."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from kbqa import console
from kbqa.errors import KBError

# A cell is null if unbound, a string for a node, or [text, datatype, language] for a literal.
Cell = Any
Rows = list[list[Cell]]

MAX_REPLY_BYTES = 1 << 29

_RETRIED_STATUSES = (429, 502, 503, 504)
_LONGEST_WAIT_SECONDS = 30.0
_credentials_in_urls: dict[str, tuple[str, str]] = {}


def without_credentials(url: str) -> str:
    """Credentials that a URL holds stay in this process's memory, and out of every file."""
    scheme, _, rest = url.partition("://")
    secret, at, address = rest.rpartition("@")
    if not at or ("/" in secret and ":" not in secret.partition("/")[0]):
        return url
    user, _, password = secret.partition(":")
    _credentials_in_urls[f"{scheme}://{address}"] = (unquote(user), unquote(password))
    return f"{scheme}://{address}"


class EndpointUnusable(KBError):
    """The address itself is wrong, which is bad input and not a passing fault."""

    exit_status = 2


class _Passing(Exception):
    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


class _Wrapper(SPARQLWrapper):
    def _createRequest(self) -> urllib.request.Request:
        request = super()._createRequest()
        # urllib would otherwise repeat this header to wherever a redirect points.
        if secret := request.headers.pop("Authorization", None):
            request.add_unredirected_header("Authorization", secret)
        return request


@dataclass(frozen=True)
class Reply:
    rows: Rows
    capped: bool


@dataclass(frozen=True)
class Client:
    url: str
    graph: str | None
    timeout: int
    server_timeout: float | None
    retries: int
    backoff: float
    auth: str

    @property
    def address(self) -> str:
        """The URL for messages: without its query, which may hold a key."""
        return urlsplit(self.url)._replace(query="").geturl()

    def error(self, message: str, kind: type[KBError] = KBError) -> KBError:
        return kind(f"{self.address}: {message}")

    def send(self, query: str) -> Reply:
        attempt = 0
        while True:
            try:
                return self._send_once(query)
            except _Passing as fault:
                if attempt == self.retries:
                    raise self.error(
                        f"{fault}, {attempt + 1} times. Finished work is kept: repeat the command "
                        "when the server is back."
                    ) from None
                wait = min(max(self.backoff * 2**attempt, fault.wait), _LONGEST_WAIT_SECONDS)
                console.warn(f"{self.address}: {fault}. Trying again in {wait:g} s.")
                time.sleep(wait)
                attempt += 1

    def _wrapper(self, query: str) -> SPARQLWrapper:
        wrapper = _Wrapper(self.url, returnFormat=JSON, defaultGraph=self.graph)
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setTimeout(self.timeout)
        # Set directly: setQuery scans the text with a slow pattern to learn that it is a SELECT.
        wrapper.queryString = query
        if self.server_timeout:
            wrapper.addParameter("timeout", str(round(1000 * self.server_timeout)))
        in_environment = (os.environ.get(f"KBQA_SPARQL_{key}", "") for key in ("USER", "PASSWORD"))
        user, password = _credentials_in_urls.get(self.url) or in_environment
        if token := os.environ.get("KBQA_SPARQL_TOKEN", "").strip():
            wrapper.addCustomHttpHeader("Authorization", f"Bearer {token}")
        elif user:
            wrapper.setHTTPAuth(self.auth)
            wrapper.setCredentials(user, password)
        return wrapper

    def _send_once(self, query: str) -> Reply:
        try:
            with self._wrapper(query).query().response as response:
                body = response.read(MAX_REPLY_BYTES + 1)
                if response.length and len(body) <= MAX_REPLY_BYTES:
                    raise http.client.IncompleteRead(b"")
        except urllib.error.HTTPError as error:
            raise self._refusal(error, error.read(2000).decode(errors="replace")) from None
        except SPARQLWrapperException as error:
            assert isinstance(error.__context__, urllib.error.HTTPError)
            said = str(error).partition("Response:")[2].strip().removeprefix("b").strip("'\"")
            raise self._refusal(error.__context__, said) from None
        except (OSError, http.client.HTTPException) as error:
            raise self._unreached(getattr(error, "reason", error)) from None
        return self._reply(response, body)

    def _unreached(self, cause: object) -> Exception:
        if isinstance(cause, TimeoutError):
            return self.error(
                f"no reply within the client's time-out of {self.timeout} s. Raise kb.timeout."
            )
        if isinstance(cause, ConnectionRefusedError):
            return _Passing("the connection was refused: nothing listens on that port")
        if isinstance(cause, ConnectionError | http.client.IncompleteRead):
            return _Passing("the connection was dropped")
        return self.error(f"cannot be reached ({cause}). Check the URL.", EndpointUnusable)

    def _refusal(self, error: urllib.error.HTTPError, said: str) -> Exception:
        status = error.code
        if status in _RETRIED_STATUSES:
            wait = error.headers.get("Retry-After", "")
            return _Passing(
                f"the server is busy (HTTP {status})", int(wait) if wait.isdigit() else 0
            )
        advice = {
            404: "there is no SPARQL endpoint at this path. Check it; /sparql is the usual one.",
            405: "this path does not accept queries. Check it; /sparql is the usual one.",
            307: "the endpoint has moved. Give its new URL.",
            308: "the endpoint has moved. Give its new URL.",
        } | dict.fromkeys(
            (401, 403),
            "access was denied. Set KBQA_SPARQL_USER and KBQA_SPARQL_PASSWORD, or "
            "KBQA_SPARQL_TOKEN, and check kb.auth.",
        )
        if status in advice:
            return self.error(f"HTTP {status}: {advice[status]}", EndpointUnusable)
        said = " ".join(said.partition("SPARQL query:")[0].replace("\\n", " ").split())[:300]
        return self.error(f"the server failed on a query (HTTP {status}): {said}")

    def _reply(self, response: Any, body: bytes) -> Reply:
        state = response.headers.get("X-SQL-State", "00000")
        if response.status == 206 or state != "00000":
            raise self.error(
                f"the server timed out and sent partial rows (HTTP {response.status}, state "
                f"{state}). Raise kb.server_timeout, or the server's own limit."
            )
        if len(body) > MAX_REPLY_BYTES:
            raise self.error(f"a reply passes the limit of {MAX_REPLY_BYTES:,} bytes.")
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
