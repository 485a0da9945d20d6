"""An endpoint's secrets: where they come from, and how a request shows them."""

import base64
import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterable
from urllib.request import (
    AbstractDigestAuthHandler,
    HTTPPasswordMgrWithDefaultRealm,
    Request,
    parse_http_list,
    parse_keqv_list,
)

from kbqa.redaction import HIDDEN, remember

PARAMETERS_VARIABLE = "KBQA_SPARQL_PARAMETERS"

_HASHES = {"MD5": "md5", "SHA": "sha1", "SHA-256": "sha256", "SHA-512": "sha512"}


def credentials_in_environment() -> str | None:
    user = os.environ.get("KBQA_SPARQL_USER")
    return f"{user}:{os.environ.get('KBQA_SPARQL_PASSWORD', '')}" if user else None


def token_in_environment() -> str | None:
    return os.environ.get("KBQA_SPARQL_TOKEN", "").strip() or None


def with_keys_from_environment(url: str) -> str:
    """Fills the gaps of a stored URL, such as `?apikey=[secret]`, and adds nothing to any other."""
    address, mark, query = url.partition("?")
    given = os.environ.get(PARAMETERS_VARIABLE, "").strip().split("&")
    by_gap = {re.sub("^([^=]*=)?.+", rf"\1{HIDDEN}", pair): pair for pair in given}
    return address + mark + "&".join(by_gap.get(pair, pair) for pair in query.split("&"))


def basic_header(credentials: str) -> str:
    user, _, password = credentials.partition(":")
    encoded = base64.b64encode(f"{user}:{password}".encode()).decode()
    remember(encoded)  # a server may quote the header in its error
    return f"Basic {encoded}"


class _Signer(AbstractDigestAuthHandler):
    """Python's own knows only MD5 and SHA-1, and only passwords in ASCII."""

    def get_algorithm_impls(
        self, algorithm: str
    ) -> tuple[Callable[[str], str], Callable[[str, str], str]]:
        name = algorithm.upper().removesuffix("-SESS")
        if name not in _HASHES:
            raise ValueError(f"it asks for digest authentication by {algorithm}, which is unknown")

        def hashed(text: str) -> str:
            return hashlib.new(_HASHES[name], text.encode()).hexdigest()

        def keyed(secret: str, data: str) -> str:
            if name != algorithm.upper():
                nonce, _, client_nonce, _, _ = data.rsplit(":", 4)
                secret = hashed(f"{secret}:{nonce}:{client_nonce}")
            return hashed(f"{secret}:{data}")

        return hashed, keyed


class DigestLogin(threading.local):
    """Each thread remembers its last challenge, so that most queries take one request."""

    def __init__(self, url: str, credentials: str) -> None:
        user, _, password = credentials.partition(":")
        passwords = HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, url, user, password)
        self._signer = _Signer(passwords)
        self._challenge: dict[str, str] = {}

    def accepts(self, challenges: Iterable[str]) -> bool:
        """Takes the first `WWW-Authenticate` header that offers a digest, if there is one."""
        for challenge in challenges:
            if (start := challenge.lower().find("digest ")) >= 0:
                fields = parse_http_list(challenge[start + len("digest ") :])
                self._challenge = parse_keqv_list([f for f in fields if f.partition("=")[2]])
                if "qop" in self._challenge:
                    self._challenge["qop"] = self._challenge["qop"].replace(" ", "")
                return True
        return False

    def sign(self, request: Request) -> None:
        if proof := self._signer.get_authorization(request, self._challenge):
            request.add_header("Authorization", f"Digest {proof}")
