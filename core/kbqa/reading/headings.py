"""The headings of a table's columns."""

from collections import Counter
from collections.abc import Mapping

from kbqa.forms import tree
from kbqa.forms.traversal import path_of
from kbqa.forms.tree import Form, Row, Table
from kbqa.reading.glossary import THING, Glossary, Named
from kbqa.reading.phrases import Phrases
from kbqa.reading.said import THE
from kbqa.reading.subjects import Subject, Subjects


def column_headings(
    form: Table | Row, glossary: Glossary, entities: Mapping[str, Named]
) -> list[str]:
    """A few words for each column. Those that would be alike say more, or else are numbered."""
    phrases = Phrases(Subjects(glossary, entities))
    member = phrases.subjects.of(form.operand, Subject()) if isinstance(form, Table) else Subject()
    columns = form.measures if isinstance(form, Table) else form.scalars
    short = [_short(column, member, phrases) for column in columns]
    headings, seen = [], Counter[str]()
    for column, heading in zip(columns, short, strict=True):
        rivals = {other for other, text in zip(columns, short, strict=True) if text == heading}
        if len(rivals) > 1 and column != tree.It():
            heading = phrases.phrase(column, THE, member).text.removeprefix("the ")
        seen[heading] += 1
        headings.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return headings


def _short(column: Form, member: Subject, phrases: Phrases) -> str:
    subjects = phrases.subjects
    if label := subjects.attribute(path_of(column), member):
        return label.written
    if isinstance(column, tree.Aggregate):
        return phrases.statistic(column, subjects.of(column.operand, member))
    if isinstance(column, tree.Count):
        noun = subjects.of(column.operand, member).noun
        return "count" if noun == THING else f"number of {noun.many}"
    noun = subjects.of(column, member).noun
    if noun != THING:
        return noun.one
    return "answer" if column == tree.It() else phrases.phrase(column, THE, member).text
