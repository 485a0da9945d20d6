"""Adds to a question a word that the data cannot express, so that it must be declined."""

import re

from kbqa_plugins.generators.templates.choosing import split

_BEFORE = split(
    "premium|loyal|overdue|seasonal|organic|fragile|suspicious|certified|insured|bilingual|"
    "refurbished|verified|disputed|imported|handmade|unhappy|satisfied|profitable|risky|strategic|"
    "eco-friendly|wholesale|rural|coastal|married|left-handed|famous|award-winning|damaged|stolen|"
    "recurring|duplicate|confidential|automated|outsourced|temporary|senior|junior|luxury|"
    "fraudulent|returning|escalated|sponsored|archived|flagged|unusual|reliable|foreign|urgent|"
    "waterproof|accessible|independent|licensed|prepaid|churned|high-value|problematic|key"
)
_AFTER = split(
    "with a warranty|with complaints|under investigation|without a permit|on the blacklist|"
    "that were refunded|that were audited|that got upgraded|near the airport|at risk|on probation|"
    "with free parking|due to bad weather|that have been recalled|with a coupon|from referrals|"
    "that need attention|in the loyalty programme|that were rejected|excluding tax|on mobile|"
    "that exceeded the target|for competitors|with insurance|that were reopened|by volunteers"
)


def with_an_added_word(text, nouns, known, chance):
    """It goes beside one of the nouns. `known` has the data's words. None if it cannot."""
    places = [found for noun in nouns for found in re.finditer(rf"\b{re.escape(noun)}s?\b", text)]
    is_before = chance.maybe(0.6)
    added = chance.choice(_BEFORE if is_before else _AFTER)
    if not places or any(word[:5] in known for word in re.findall(r"\w{5,}", added)):
        return None
    start, end = chance.choice(places).span()
    place = start if is_before else end
    return f"{text[:place].rstrip()} {added} {text[place:].lstrip()}".strip()
