"""Turns BIRD's hints, such as "profit = SUBTRACT(price, cost)", into an owner's terms."""

import re
from collections import defaultdict

from kbqa import forms
from kbqa.forms import Literal

_HINT = re.compile(r"\s*(?:the )?['\"]?([a-z][a-z -]{3,28}?)['\"]? (?:refers? to|means|=) (.+)")
_ASKS = re.compile(
    r"\b(?:\w{3,}est|most|least|m[ai][xn]imum|top|how|average|total|more|less|than)\b"
)
_FLAGS = frozenset("0 1 t f y n true false yes no".split())
_MOST_WORDS = 3


def _letters(text):
    return re.sub("[^a-z0-9]", "", text.lower())


def _definitions(record):
    question = record["question"].lower()
    for hint in record.get("evidence", "").lower().split(";"):
        found = _HINT.fullmatch(hint)
        is_short = found and len(found[1].split()) <= _MOST_WORDS and not _ASKS.search(found[1])
        if is_short and re.search(rf"\b{found[1]}\b", question):
            yield found[1], _letters(found[2])


def _is_definable(part):
    """A test of one column, or arithmetic with the columns of one row."""
    if isinstance(part, forms.Calculation):
        return (
            all(len(forms.path_of(each) or ()) == 1 for each in part.operands)
            and len(part.operands) == 2
            and part.operator in ("ADD", "SUB", "MUL", "DIV")
        )
    is_an_equality = isinstance(part, forms.Join) and isinstance(part.operand, Literal)
    return is_an_equality or (isinstance(part, forms.Comparison) and len(part.chain) == 1)


def _defined(record, form):
    """Phrases, each with the part of the form that it stands for and that no other word gives."""
    question = _letters(record["question"])
    for phrase, definition in _definitions(record):
        for part in filter(_is_definable, forms.walk(form)):
            columns = [_letters(step.id.rpartition(".")[2]) for step in forms.relations_of(part)]
            values = [_letters(value.text.removesuffix(".0")) for value in forms.literals_of(part)]
            # The linker finds "female" for F, and a flag goes by its column's name.
            is_found = any(v in _FLAGS or _letters(phrase).startswith(v[:3]) for v in values)
            is_said = any(each in question for each in values or columns)
            if all(each in definition for each in (*columns, *values)) and not (
                is_found or is_said
            ):
                yield phrase, part


class Glossary:
    """A phrase becomes a term if it means the same in every question that has it."""

    def __init__(self, labelled, schema):
        self._schema, meanings, uses = schema, defaultdict(set), defaultdict(int)
        for record, form in labelled:
            for phrase, part in dict(_defined(record, form)).items():
                kinds = {
                    schema.relations[step.id].value
                    for step in forms.relations_of(part)
                    if step.id in schema.relations
                }
                if not kinds or not kinds <= (
                    {"text"} if isinstance(part, forms.Join) else {"integer", "float"}
                ):
                    continue
                meanings[phrase].add(part)
                uses[phrase] += 1
        asked = [record["question"].lower() for record, _ in labelled]
        self._parts = {
            phrase: parts.pop()
            for phrase, parts in meanings.items()
            if len(parts) == 1 and sum(phrase in text for text in asked) == uses[phrase]
        }

    def written_into(self, document, shortened):
        """`document` is the content of a schema.yaml."""
        for phrase, part in self._parts.items():
            relation = forms.relations_of(part)[0].id
            if isinstance(part, forms.Join):
                if entry := document["relations"].get(shortened(relation)):
                    entry.setdefault("values", {}).setdefault(part.operand.text, []).append(phrase)
            else:
                owner = shortened(self._schema.relations[relation].domain)
                text = forms.to_text(part, shortened)
                document.setdefault("terms", {})[phrase] = {"of": owner, "form": text}

    def with_terms(self, record, form):
        terms = {}
        for phrase, part in self._parts.items():
            name = "term:" + phrase.replace(" ", "_")
            if phrase in record["question"].lower() and not isinstance(part, forms.Join):
                measure = forms.follow(forms.It(), (forms.Relation(name),))
                terms[part] = measure if isinstance(part, forms.Calculation) else forms.Class(name)
        return forms.transform(form, lambda part: terms.get(part, part))
