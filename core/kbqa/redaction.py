"""Tells which settings and which parts of a URL are secret, and keeps them out of messages."""

import re
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote, unquote_plus

__all__ = ["HIDDEN", "redacted", "remember", "split_login", "without_secrets"]

HIDDEN = "[secret]"
"""What a message or a stored URL has in place of a secret."""

# A plain "end_token" or "sort_key" is no secret, and a stored run needs it.
_SECRET_NAME = re.compile(
    r"(.*_)?((api|access|secret|private|auth|licen[cs]e|subscription)_?key|secret|passw(or)?d"
    r"|passphrase|credentials?|authorization|cookie"
    r"|(api|access|auth|bearer|hf|hub|session|refresh|secret)_?token)|token"
)
# A key can go by any name, so in a URL every parameter is secret but for these.
_OPEN_PARAMETERS = frozenset(
    "default-graph-uri named-graph-uri graph namespace dataset database db repository infer "
    "includeinferred reasoning sameas timeout format output lang language version api-version "
    "model user host port sslmode sslrootcert sslcert application_name".split()
)
_KEY_PARAMETER = r"[\w.-]*(?:key|token|secret|passw(?:or)?d|pwd|auth|sig|signature|credentials?)"
_KEY_IN_TEXT = re.compile(rf"([?&]{_KEY_PARAMETER}=)[^\s&#'\"<>]*[^\s&#'\"<>.,:;)]", re.I)
# With one slash too, which is what a `Path` leaves of two.
_LOGIN_IN_TEXT = re.compile(r"(://|:/(?=[^\s/]*:))[^\s/?#]+@")

_SCHEME = re.compile(r"\s*([\w+.-]*(:/+|;?//+))?")
_AUTHORITY = re.compile(r"[^/?#]*")
_HOST_AND_PORT = re.compile(r"(\[[^@]*\]|[^:@]*)(:\d*)?")

# What people give to a server that wants no key.
_STAND_INS = frozenset({"none", "null", "empty", "dummy", "x", "-", HIDDEN})
# A shorter secret is struck only where it stands alone, or it would be struck from other words.
_LONG = 6

_known: set[str] = set()


def is_secret_name(name: object) -> bool:
    return bool(_SECRET_NAME.fullmatch(str(name).lower().replace("-", "_")))


def remember(secret: str) -> None:
    """Strike this text from every later message, also as a URL would spell it."""
    # The last word is the key in a header such as "Bearer KEY".
    for text in (secret.strip(), *secret.split()[-1:]):
        if text and text.lower() not in _STAND_INS:
            _known.update((text, quote(text, safe=""), quote_plus(text)))


@lru_cache(maxsize=1)
def _pattern_of(secrets: frozenset[str]) -> re.Pattern[str]:
    """It matches `HIDDEN` too, so that a text can be redacted twice."""
    patterns = [
        re.escape(text) if len(text) >= _LONG else rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
        for text in sorted({HIDDEN, *secrets}, key=len, reverse=True)
    ]
    return re.compile("|".join(patterns))


def redacted(text: str) -> str:
    """The text with `HIDDEN` for each known secret, and for the login or key of any URL."""
    text = _pattern_of(frozenset(_known)).sub(HIDDEN, text)
    text = _LOGIN_IN_TEXT.sub(rf"\1{HIDDEN}@", text)
    return _KEY_IN_TEXT.sub(rf"\1{HIDDEN}", text)


def _around_login(url: str) -> tuple[str, str, str]:
    """The scheme, which may be mistyped or missing; the user part; and what follows its @."""
    scheme = _SCHEME.match(url)
    assert scheme
    rest = url[scheme.end() :]
    authority = _AUTHORITY.findall(rest)[0]
    if _HOST_AND_PORT.fullmatch(authority):
        return scheme[0], "", rest
    # With no @ in it, the authority was cut short by a slash in the password.
    end = (authority if "@" in authority else rest).rfind("@")
    return scheme[0], rest[: max(end, 0)], rest[end + 1 :]


def split_login(url: str) -> tuple[str, str]:
    """The URL without its user part, and that part, such as `user:password`, as it was written."""
    scheme, login, rest = _around_login(url)
    return scheme + rest, login


def _is_secret_parameter(name: str, value: str) -> bool:
    return bool(value) and name.lower() not in _OPEN_PARAMETERS


def _parameters(url: str) -> list[tuple[str, str]]:
    """The name and the value of each. One with no `=` is all value."""
    pairs = (text.partition("=") for text in url.partition("?")[2].split("&"))
    return [(name, value) if equals else ("", name) for name, equals, value in pairs]


def without_secrets(url: str) -> str:
    """The URL as it may be stored: `http://[secret]@host/sparql?apikey=[secret]`."""
    scheme, login, rest = _around_login(url)
    address, mark, _ = rest.partition("?")
    query = "&".join(
        (name and f"{name}=") + (HIDDEN if _is_secret_parameter(name, value) else value)
        for name, value in _parameters(rest)
    )
    return f"{scheme}{login and f'{HIDDEN}@'}{address}{mark}{query}"


def remember_url(url: str) -> None:
    address, login = split_login(url)
    # With no password, the user's name is the key, except to a database.
    user, _, password = login.partition(":")
    secret = password or user * (not address.lower().startswith("postgres"))
    remember(secret)
    remember(unquote(secret))
    for name, value in _parameters(address):
        if not _is_secret_parameter(name, value) or value == HIDDEN:
            continue
        if len(value) >= _LONG or re.fullmatch(_KEY_PARAMETER, name, re.I):
            remember(value)
            remember(unquote_plus(value))
        else:
            # Such as debug=1, whose value alone is part of ordinary messages.
            remember(f"{name}={value}")
