"""Values and the names of entities, written so that they cannot pass for a reading's own words."""

import json
import re

from kbqa.forms.literals import BOOLEAN, NUMBER_TYPES, XSD, as_date, as_number, plain_text
from kbqa.forms.tree import Literal, Relation
from kbqa.reading.glossary import THING, Glossary

_OWN_WORDS = re.compile(
    r"""[()\[\]",;:]|\s\s|\s$| (and|or|that|whose|with|where|which|among|by|than|is|are) """
)
_CURRENCY_SIGNS = ("$", "€", "£", "¥", "₹")


def value_text(value: Literal) -> str:
    """Numbers and dates are bare, and text is in double quotes."""
    if date := as_date(value):
        return date.text if date.precision else f"the year {date.text}"
    if value.datatype == BOOLEAN:
        return plain_text(value)
    if value.datatype and as_number(value) is not None:
        return value.text
    quoted = json.dumps(value.text, ensure_ascii=False)
    note = value.datatype.removeprefix(XSD) or (value.language and f"in {value.language}")
    return f"{quoted} [{note}]" if note else quoted


def stored_text(value: Literal, relation: str, glossary: Glossary) -> str:
    """A value of a relation, with the name of its code, or with its unit."""
    text, schema = value_text(value), glossary.schema
    if names := schema.codes.get(relation, {}).get(plain_text(value)):
        return f"{names[0]} ({text})"
    match schema.units.get(relation, ()):
        case [unit] if ":" not in unit and value.datatype in NUMBER_TYPES:
            return unit + text if unit in _CURRENCY_SIGNS else f"{text} {unit}".replace(" %", "%")
    return text


def entity_name(name: str) -> str:
    """A name is bare if its capital shows where it starts and nothing hides where it ends."""
    if name[:1].isupper() and name.isprintable() and not _OWN_WORDS.search(name):
        return name
    escaped = json.dumps(name, ensure_ascii=False)[1:-1].replace('\\"', '"')
    return "'" + re.sub(r"'(?!\w)", r"\\'", escaped) + "'"


def introduction(glossary: Glossary, name: str | None, step: Relation, neighbour: str) -> str:
    """A thing by the class of that name and what a step leads to: the city with state Illinois."""
    noun, known = (glossary.noun(name), glossary.lineage(name)) if name else (THING, frozenset())
    label = glossary.label(step, known, frozenset())
    if label.verb:
        verb = label.verb.one
        clause = f"that {neighbour} {verb}" if step.reverse else f"that {verb} {neighbour}"
    elif step.reverse:
        clause = f"that is {'among ' * label.is_plural}the {label.written} of {neighbour}"
    else:
        clause = f"with {label.noun.one} {neighbour}"
    return f"the {noun.one} {clause}"
