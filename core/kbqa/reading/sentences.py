"""The whole reading of a form: its phrase, and what only the outermost operator can say."""

from collections.abc import Mapping
from functools import reduce

from kbqa.forms import tree
from kbqa.forms.traversal import entities_of, is_classic, path_of
from kbqa.forms.tree import Aggregate, And, Entity, Form, It, Ordered
from kbqa.reading.english import listing
from kbqa.reading.glossary import Glossary, Named
from kbqa.reading.phrases import Phrases
from kbqa.reading.said import EACH, ONE, THE, Said, plain
from kbqa.reading.subjects import Plain, Subject, Subjects, operands

_NO_IT = Subject()


def read(form: Form, glossary: Glossary, entities: Mapping[str, Named]) -> str:
    """A form in plain English. `entities` has each one that the form names."""
    phrases = Phrases(Subjects(glossary, entities))
    if isinstance(form, tree.Table):
        return _table(form, phrases)
    if isinstance(form, tree.Row):
        return _row(form, phrases)
    if isinstance(form, tree.Ask):
        return _question(form.operand, phrases)
    if isinstance(form, Ordered):
        return f"{phrases.phrase(form.operand, THE, _NO_IT).text}, {phrases.order(form, _NO_IT)}"
    said, left_out = phrases.phrase(form, THE, _NO_IT).text, _left_out(form, phrases.subjects)
    return f"{said}, leaving out {listing(left_out)}" if left_out else said


def _left_out(form: Form, subjects: Subjects) -> list[str]:
    """The entities that a classic form names, and that could otherwise be among its answers."""
    answers = form.operand if isinstance(form, tree.Count) else form
    if not is_classic(form) or isinstance(answers, Entity):
        return []
    subject = subjects.of(answers, _NO_IT)
    named = [subjects.entities[node] for node in entities_of(form)]
    if isinstance(subject.head, tree.Class):
        required = [subject.head.id]
    else:
        required = subjects.glossary.narrowest(subject.classes)
    possible = [] if subject.kind else [e for e in named if e.classes.issuperset(required)]
    briefs = [entity.brief for entity in named]
    return [e.brief if e.brief and briefs.count(e.brief) == 1 else e.name for e in possible]


def _question(form: Form, phrases: Phrases) -> str:
    parts = operands(form, And)
    entity = next((part for part in parts if isinstance(part, Entity)), None)
    if entity is None or len(parts) == 1:
        return f"whether there is {phrases.phrase(form, ONE, _NO_IT).text}"
    named, rest = phrases.subjects.entities[entity.id], [p for p in parts if p != entity]
    said = phrases.phrase(reduce(And, rest), ONE, _NO_IT, named.classes)
    return f"whether {named.name} is {said.text}"


def _row(form: tree.Row, phrases: Phrases) -> str:
    aggregates = [scalar for scalar in form.scalars if isinstance(scalar, Aggregate)]
    if len(form.scalars) == 1:
        return f"a row with {phrases.phrase(form.scalars[0], THE, _NO_IT).text}"
    if len(aggregates) == len(form.scalars) and len({each.operand for each in aggregates}) == 1:
        return phrases.aggregates(aggregates, _NO_IT).text
    return _cells([phrases.phrase(scalar, THE, _NO_IT) for scalar in form.scalars])


def _cells(cells: list[Said]) -> str:
    """A semicolon stands nowhere else, so it closes whatever is before it."""
    texts = [cell.text for cell in cells]
    is_simple = all(cell.text == cell.closed for cell in cells[:-1])
    return listing(texts) if is_simple else f"{'; '.join(texts[:-1])}; and {texts[-1]}"


def _cell(measure: Form, member: Subject, phrases: Phrases) -> Said:
    said = phrases.measure(measure, member, "its ")
    return plain(f"{said.text} itself") if measure == It() else said


def _table(form: tree.Table, phrases: Phrases) -> str:
    members, order = form.operand, ""
    if isinstance(members, Ordered):
        order = f", {phrases.order(members, _NO_IT)}"
        members = members.operand
    subject = phrases.subjects.of(members, _NO_IT)
    starts_with_member = form.measures[0] == It() and len(form.measures) > 1
    measures = form.measures[starts_with_member:]
    labels = [phrases.subjects.attribute(path_of(measure), subject) for measure in measures]
    attributes = [label for label in labels if label]
    everyone = phrases.phrase(members, THE, _NO_IT).text
    if isinstance(members, Plain):
        each = phrases.phrase(members, EACH, _NO_IT).text
    else:
        each = everyone if subject.is_single and len(measures) > 1 else f"each of {everyone}"

    if len(attributes) < len(measures):
        cells = _cells([_cell(measure, subject, phrases) for measure in measures])
        said = f"{everyone}, each with {cells}" if starts_with_member else f"for {each}: {cells}"
    elif not starts_with_member:
        said = f"the {listing([label.written for label in attributes])} of {each}"
    elif subject.is_single:
        said = f"{everyone}, with its {listing([label.written for label in attributes])}"
    else:
        said = f"{everyone}, with their {listing([label.noun.many for label in attributes])}"
    return said + order
