"""One HTTP exchange with an endpoint, through SPARQLWrapper."""

import os
import ssl
import time
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPResponse, IncompleteRead
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler

import certifi
from SPARQLWrapper import JSON, POST, SELECT, SPARQLWrapper

from kbqa_plugins.kbs.sparql.credentials import DigestLogin

MAX_REPLY_BYTES = 1 << 29

_CHUNK_BYTES = 1 << 16
_URL_PUNCTUATION = "!$%&'()*+,/:;=?@[]~"


class TooLarge(Exception):
    pass


@dataclass(frozen=True)
class Response:
    status: int
    reason: str
    headers: Message
    body: bytearray
    is_whole: bool
    """False if the connection ended before the body did."""
    seconds: float
    """From the start of the request to the end of the body."""


class _Wrapper(SPARQLWrapper):
    """SPARQLWrapper with an opener of its own.

    The one that all of Python shares follows a redirect with the password and without the query,
    and SPARQLWrapper's digest authentication would replace it for the whole program.
    """

    def __init__(self, url: str, opener: OpenerDirector, digest: DigestLogin | None) -> None:
        super().__init__(url, returnFormat=JSON)
        self._opener, self._digest = opener, digest

    def _parseQueryType(self, query: str) -> str:
        """kbqa sends no other kind, and finding that out from a long query is slow."""
        return SELECT

    def _query(self) -> tuple[HTTPResponse, str]:
        request = self._createRequest()
        if self._digest:
            self._digest.sign(request)
        return self._opener.open(request, timeout=self.timeout), self.returnFormat


def _trusted_certificates() -> ssl.SSLContext:
    """The system's, and a bundle too, as Python finds none on some systems."""
    context = ssl.create_default_context()
    bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    if bundle and Path(bundle).is_dir():
        context.load_verify_locations(capath=bundle)
    else:
        context.load_verify_locations(bundle or certifi.where())
    return context


def _opener_for(url: str) -> OpenerDirector:
    """It returns every response as it is: it follows no redirect, and raises for no status."""
    opener = OpenerDirector()
    opener.add_handler(ProxyHandler())
    opener.add_handler(HTTPHandler())
    is_secure = urlsplit(url).scheme == "https"
    opener.add_handler(HTTPSHandler(context=_trusted_certificates() if is_secure else None))
    return opener


def in_ascii(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(
        netloc=parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode(),
        path=quote(parts.path, _URL_PUNCTUATION),
        query=quote(parts.query, _URL_PUNCTUATION),
        fragment="",
    ).geturl()


def user_agent(contact: str | None) -> str:
    """In the form that Wikimedia's policy asks for."""
    about = f" ({contact})" if contact else ""
    return f"kbqa/{version('kbqa')}{about} sparqlwrapper/{version('sparqlwrapper')}"


def _read(response: HTTPResponse, deadline: float) -> tuple[bytearray, bool]:
    """The body, and whether it is whole."""
    is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
    unpacker, body = zlib.decompressobj(zlib.MAX_WBITS | 16), bytearray()
    try:
        while chunk := response.read1(_CHUNK_BYTES):
            room = MAX_REPLY_BYTES - len(body)
            body += unpacker.decompress(chunk, room + 1) if is_packed else chunk
            if len(body) > MAX_REPLY_BYTES:
                raise TooLarge(f"a reply passes the limit of {MAX_REPLY_BYTES:,} bytes.")
            if time.monotonic() > deadline:
                raise TimeoutError
    except (IncompleteRead, ConnectionError, ssl.SSLEOFError, zlib.error):
        return body, False
    return body, not response.length


class Transport:
    """Threads can share it, as each request has a wrapper of its own."""

    def __init__(
        self, url: str, timeout: int, headers: Mapping[str, str], digest: DigestLogin | None
    ) -> None:
        self._url, self.timeout, self._digest = url, timeout, digest
        self._headers = {"Accept-Encoding": "gzip", **headers}
        self._opener = _opener_for(url)

    def post(self, query: str, parameters: Mapping[str, str | None]) -> Response:
        """A parameter that is None is left out."""
        wrapper = _Wrapper(self._url, self._opener, self._digest)
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setTimeout(self.timeout)
        wrapper.setQuery(query)
        for name, value in parameters.items():
            if value:
                wrapper.addParameter(name, value)
        for name, value in self._headers.items():
            wrapper.addCustomHttpHeader(name, value)
        response = self._exchange(wrapper)
        challenges = response.headers.get_all("WWW-Authenticate", [])
        if response.status == 401 and self._digest and self._digest.accepts(challenges):
            return self._exchange(wrapper)
        return response

    def _exchange(self, wrapper: SPARQLWrapper) -> Response:
        start = time.monotonic()
        with wrapper.query().response as response:
            body, is_whole = _read(response, start + self.timeout)
        seconds = time.monotonic() - start
        return Response(response.status, response.reason, response.headers, body, is_whole, seconds)
