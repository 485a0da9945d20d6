"""The headings of a table's columns."""

from collections import Counter
from collections.abc import Mapping

from kbqa.forms import tree
from kbqa.forms.traversal import columns_of, group_of, path_of
from kbqa.forms.tree import Form
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import Aggregation
from kbqa.reading.glossary import THING, Glossary, Named
from kbqa.reading.phrases import Phrases
from kbqa.reading.said import BARE, THE
from kbqa.reading.subjects import Subjects

_LONGEST = 60  # characters of a calculation
_RESULTS = {"ADD": "sum", "SUB": "difference", "MUL": "product", "DIV": "ratio"}
_RESULTS |= {"PERCENT": "percentage", "DAYS": "days", "YEARS": "years"}


def column_headings(form: Form, glossary: Glossary, entities: Mapping[str, Named]) -> list[str]:
    """A few words for each column. Those that would be alike say more, or else are numbered."""
    subjects = Subjects(glossary, entities)
    phrases, form = Phrases(subjects), subjects.simplifier.simplified(form)
    rows = form.operand if isinstance(form, tree.Table) else form
    member, columns, group = subjects.of(rows, Subject()), columns_of(form), group_of(rows)
    short = [
        phrases.key_noun(column, member).one
        if group and column in group.keys and len(path_of(column) or ()) != 1
        else _short(column, member, phrases)
        for column in columns
    ]
    headings, seen = [], Counter[str]()
    for column, heading in zip(columns, short, strict=True):
        rivals = {other for other, text in zip(columns, short, strict=True) if text == heading}
        if len(rivals) > 1 and column != tree.It():
            heading = _whole(column, member, phrases)
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return headings


def _whole(column: Form, member: Subject, phrases: Phrases) -> str:
    if member == Subject():
        return phrases.phrase(column, THE, member).text.removeprefix("the ")
    return phrases.quantity(column, member).text


def _short(column: Form, member: Subject, phrases: Phrases) -> str:
    subjects, chain = phrases.subjects, path_of(column)
    if chain and (label := subjects.attribute(chain, member._replace(is_group=False))):
        # A column keeps its whole name, so that "product name" is not just "name".
        is_own = not chain[1:] and chain[0].id in subjects.glossary.schema.relations
        whole = subjects.glossary.label(chain[0], member.classes, frozenset())
        return whole.written if is_own and subjects.glossary.kind(chain[0]) else label.written
    if isinstance(column, Aggregation):
        return phrases.statistic(column, subjects.of(column.operand, member))
    if isinstance(column, tree.Count):
        if (counted := phrases.counted(column, BARE, member)) and counted.is_closed:
            return f"number of {counted.text}"
        noun = phrases.noun_of(column.operand, subjects.of(column.operand, member))
        return "count" if noun == THING else f"number of {noun.many}"
    if isinstance(column, tree.Calculation):
        text = _whole(column, member, phrases)
        return text if len(text) <= _LONGEST else _RESULTS.get(column.operator, "value")
    noun = subjects.of(column, member).noun
    if noun != THING:
        return noun.one
    return "answer" if column == tree.It() else phrases.phrase(column, THE, member).text
