"""An endpoint's credentials. They stay in the environment, and out of every file."""

import json
import os
import re
from urllib.parse import unquote

from requests import PreparedRequest
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

# A variable, so that it reaches workers as the others do.
_LOGINS = "KBQA_SPARQL_LOGINS"
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:@]*)(:\d*)?")


def _logins() -> dict[str, list[str]]:
    found: dict[str, list[str]] = json.loads(os.environ.get(_LOGINS, "{}"))
    return found


def without_credentials(url: str) -> str:
    """The URL alone. A user and a password in it are kept for `login_for`."""
    scheme, _, rest = url.partition("://")
    authority = _AUTHORITY.findall(rest)[0]
    if _HOST_AND_PORT.fullmatch(authority):
        return url
    # With no @ in it, the authority was cut short by a slash in the password.
    end = (authority if "@" in authority else rest).rfind("@")
    if end < 0:
        return url
    user, _, password = rest[:end].partition(":")
    address = f"{scheme}://{rest[end + 1 :]}"
    os.environ[_LOGINS] = json.dumps(_logins() | {address: [unquote(user), unquote(password)]})
    return address


class _Bearer(AuthBase):
    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: PreparedRequest) -> PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def login_for(url: str, scheme: str) -> AuthBase | None:
    if token := os.environ.get("KBQA_SPARQL_TOKEN", "").strip():
        return _Bearer(token)
    in_environment = (os.environ.get(f"KBQA_SPARQL_{key}", "") for key in ("USER", "PASSWORD"))
    user, password = _logins().get(url) or in_environment
    if not user:
        return None
    if scheme == "digest":
        return HTTPDigestAuth(user, password)
    return HTTPBasicAuth(user.encode(), password.encode())
