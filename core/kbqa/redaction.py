"""Tells which settings are secret, and keeps their values out of every message."""

import re

HIDDEN = "[secret]"

# A plain "end_token" or "sort_key" is no secret, and a stored run needs it.
_SECRET_NAME = re.compile(
    r"(.*_)?((api|access|secret|private|auth|licen[cs]e)_?key|secret|passw(or)?d|passphrase"
    r"|credentials?|authorization|(api|access|auth|bearer|hf|hub|session|refresh|secret)_?token)"
    r"|token"
)
# A stand-in such as "none" or "EMPTY" would be struck from ordinary sentences.
_SHORTEST = 6

_known: set[str] = set()


def is_secret_name(name: object) -> bool:
    return bool(_SECRET_NAME.fullmatch(str(name).lower().replace("-", "_")))


def remember(secret: str) -> None:
    """Also its last word, which is the key in a header such as "Bearer KEY"."""
    _known.update(text for text in (secret, *secret.split()[-1:]) if len(text) >= _SHORTEST)


def redacted(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text
