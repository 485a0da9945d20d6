"""What `kbqa init` proposes for the owner to check: units in names, and columns of codes."""

import re

from kbqa import forms
from kbqa.data.schema_entries import RelationEntry
from kbqa.data.schema_file import SchemaFile
from kbqa.data.unit_names import unit_in_name
from kbqa.errors import FormError
from kbqa.interfaces import KnowledgeBase

_SAMPLE, _MOST_CODES = 200, 12
_LETTER_CODE = re.compile(r"[A-Z][A-Z0-9]{0,2}|[a-z]")
_NUMBER_CODE = re.compile(r"-?\d{1,2}")
_A_PLACE = re.compile(r"[A-Z]{2}")
_YES_OR_NO = frozenset("y n t f yes no".split())
_STATUS_LIKE = frozenset(
    "status state type kind category class code stage phase priority severity tier mode "
    "method reason channel role sex gender result outcome".split()
)
# Their short values are the words that people use.
_SPEAK_FOR_THEMSELVES = frozenset("name initial initials country currency grade size unit".split())


def _codes(name: str, entry: RelationEntry, kb: KnowledgeBase) -> list[str]:
    words = entry.label.split()
    if not _SPEAK_FOR_THEMSELVES.isdisjoint(words[-1:]):
        return []
    is_status_like = not _STATUS_LIKE.isdisjoint(words[-2:] if words[-1:] == ["id"] else words[-1:])
    if entry.value != "text" and not (entry.value == "integer" and is_status_like):
        return []

    def are_codes(texts: set[str]) -> bool:
        rest = {text for text in texts if not _LETTER_CODE.fullmatch(text)}
        are_short = not rest or (is_status_like and all(map(_NUMBER_CODE.fullmatch, rest)))
        is_a_flag = {text.lower() for text in texts} <= _YES_OR_NO
        are_places = words[-1:] == ["state"] and all(map(_A_PLACE.fullmatch, texts))
        return are_short and not (is_a_flag or are_places) and 1 < len(texts) <= _MOST_CODES

    sample = [
        value.text for _, value in kb.facts(name, _SAMPLE) if isinstance(value, forms.Literal)
    ]
    found = set(sample)
    if len(found) == len(sample) or not (are_codes(found) or len(found) == 1):
        return []
    if len(sample) >= _SAMPLE and entry.domain:
        try:
            found = set(
                kb.execute(forms.follow(forms.Class(entry.domain), (forms.Relation(name),)))
            )
        except FormError:
            return []
    return sorted(found, key=lambda text: (len(text), text)) if are_codes(found) else []


def _with_proposal(name: str, entry: RelationEntry, kb: KnowledgeBase) -> RelationEntry:
    if entry.hidden or entry.units or entry.values:
        return entry
    if entry.value in ("integer", "float") and (unit := unit_in_name(entry.label)):
        return entry.model_copy(update={"units": (unit,), "guessed": (*entry.guessed, "units")})
    if codes := _codes(name, entry, kb):
        values = dict.fromkeys(codes, ())
        return entry.model_copy(update={"values": values, "guessed": (*entry.guessed, "values")})
    return entry


def with_proposals(found: SchemaFile, kb: KnowledgeBase) -> SchemaFile:
    """`found` is in the graph's ids."""
    relations = {name: _with_proposal(name, entry, kb) for name, entry in found.relations.items()}
    return found.model_copy(update={"relations": relations})
