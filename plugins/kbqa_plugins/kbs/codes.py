"""Tells codes, such as postcodes and versions, from the numbers that they look like."""

import re
from collections.abc import Collection

_CODE_NAMES = frozenset(
    "version release zip zipcode postcode postal code phone telephone mobile fax isbn issn ean sku "
    "serial iban pin".split()
)
_AMOUNT_NAMES = frozenset(
    "price cost amount total salary fee rate rating score weight height length width".split()
)
_VERSION_NAMES = frozenset("version release build firmware revision section chapter".split())


def spells_codes(texts: Collection[str], name: str) -> bool:
    """Whether strings would lose something as numbers. `name` is their relation's, in words."""
    if any(re.match(r"0\d|\+\d{4,}$", text) for text in texts):
        return True
    words = name.removesuffix(" number").removesuffix(" no").split() or [""]
    if not _AMOUNT_NAMES.isdisjoint(words):
        return False
    # As numbers, versions 1.10 and 1.1 would be one.
    has_last_zero = any(re.fullmatch(r"\d+\.[1-9]0", text) for text in texts)
    is_versions = has_last_zero and not _VERSION_NAMES.isdisjoint(words)
    has_letter = any(re.fullmatch(r"\d+[eE]\d+", text) for text in texts)
    return is_versions or has_letter or words[-1] in _CODE_NAMES
