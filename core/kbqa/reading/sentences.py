"""The whole reading of a form: its phrase, and what only the outermost operator can say."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce

from kbqa.forms import tree
from kbqa.forms.traversal import entities_of, is_classic, is_table, path_of, transform, walk
from kbqa.forms.tree import Calculation, Class, Count, Entity, Form, Literal, Ordered
from kbqa.reading.attributes import Subject
from kbqa.reading.conditions import Conditions, Scalar, choices_of, conditions_of
from kbqa.reading.english import listing
from kbqa.reading.glossary import Glossary, Named
from kbqa.reading.phrases import Phrases
from kbqa.reading.said import ONE, THE, cells
from kbqa.reading.speaker import About
from kbqa.reading.subjects import Subjects
from kbqa.reading.tables import TableReading, mentioned_in

_NO_IT = Subject()


def read(form: Form, glossary: Glossary, entities: Mapping[str, Named]) -> str:
    """A form in plain English. `entities` has each one that the form names."""
    subjects = Subjects(glossary, entities)
    phrases, simple = Phrases(subjects), subjects.simplifier.simplified(form)
    said = _sentence(simple, phrases)
    if left_out := _left_out(form, subjects):
        said += f", leaving out {listing(left_out)}"
    if missing := phrases.missing_keys(simple):
        said += f" (a missing {' or '.join(missing)} counts as a group)"
    return said


def _sentence(form: Form, phrases: Phrases) -> str:
    if isinstance(form, tree.Row):
        return _row(form, phrases)
    if is_table(form):
        return TableReading(form, phrases).text()
    if isinstance(form, tree.Ask):
        return _question(form.operand, phrases)
    if isinstance(form, Ordered):
        return _sorted(form, phrases)
    if isinstance(form, Calculation) and (said := _with_shared_conditions(form, phrases)):
        return said
    match conditions_of(form):
        case Conditions((tree.Or() as kept,), (dropped,), ()) if phrases.is_union(kept, _NO_IT):
            choices = (phrases.phrase(each, THE, _NO_IT) for each in choices_of(kept))
            others = phrases.phrase(dropped, THE, _NO_IT).text
            return f"{cells(list(choices))}; all of these except {others}"
    return phrases.outermost(form).text


def _operands(form: Form) -> list[Form]:
    if not isinstance(form, Calculation | tree.Row):
        return [form]
    return [part for operand in form.children() for part in _operands(operand)]


def _with_shared_conditions(form: Calculation | tree.Row, phrases: Phrases) -> str:
    """A condition that all the counts and totals of a calculation have is said once."""
    operands = [part for part in _operands(form) if not isinstance(part, Literal)]
    scalars = [part for part in operands if isinstance(part, Scalar)]
    sets = list(dict.fromkeys(scalar.operand for scalar in scalars))
    # A scalar further in, as in "dearer than average", would seem to share the conditions too.
    every = [part for part in walk(form) if isinstance(part, Scalar) and not path_of(part.operand)]
    if len(sets) < 2 - isinstance(form, tree.Row) or scalars != every:
        return ""
    head, *other_heads = {phrases.subjects.of(each, _NO_IT).head for each in sets}
    if scalars != operands or other_heads or not isinstance(head, Class):
        return ""
    if isinstance(form, Calculation) and phrases.is_share(form):
        return ""
    shared = reduce(lambda kept, other: kept.less(kept.less(other)), map(conditions_of, sets))
    if not shared.without(head).size:
        return ""

    def narrowed(conditions: Conditions) -> Form:
        return phrases.simplifier.rebuilt(Conditions((head,)).joined(conditions))

    def change(part: Form) -> Form:
        if not (isinstance(part, Scalar) and part in scalars):
            return part
        return replace(part, operand=narrowed(conditions_of(part.operand).less(shared)))

    rest, things = transform(form, change), narrowed(shared)
    return f"{_sentence(rest, phrases)}, counting only {phrases.phrase(things, THE, _NO_IT).text}"


def _left_out(form: Form, subjects: Subjects) -> list[str]:
    """The entities that a classic form names, and that could otherwise be among its answers."""
    answers = form.operand if isinstance(form, tree.Count) else form
    named = [subjects.entities[node] for node in entities_of(form)]
    if not named or not is_classic(form) or isinstance(answers, Entity):
        return []
    subject = subjects.of(answers, _NO_IT)
    if isinstance(subject.head, Class):
        required = [subject.head.id]
    else:
        required = subjects.glossary.narrowest(subject.classes)
    possible = [] if subject.kind else [e for e in named if e.classes.issuperset(required)]
    briefs = [entity.brief for entity in named]
    return [e.brief if e.brief and briefs.count(e.brief) == 1 else e.name for e in possible]


def _sorted(form: Ordered, phrases: Phrases) -> str:
    subject = phrases.subjects.of(form.operand, _NO_IT)._replace(mentioned=mentioned_in(form))
    return f"{phrases.phrase(form.operand, THE, _NO_IT).text}, {phrases.order(form, subject)}"


def _question(form: Form, phrases: Phrases) -> str:
    conditions = conditions_of(form)
    entity = next((part for part in conditions.required if isinstance(part, Entity)), None)
    match conditions:
        case Conditions((Entity(node),), (dropped,), ()):
            thing = phrases.subjects.entities[node]
            said = phrases.phrase(dropped, ONE, _NO_IT, thing.classes)
            return f"whether {thing.name} is not {said.text}"
    if entity is None or len(conditions.required) == 1:
        return f"whether there is {phrases.phrase(form, ONE, _NO_IT).text}"
    named = phrases.subjects.entities[entity.id]
    said = phrases.phrase(conditions.without(entity).form(), ONE, _NO_IT, named.classes)
    return f"whether {named.name} is {said.text}"


def _row(form: tree.Row, phrases: Phrases) -> str:
    scalars = [scalar for scalar in form.scalars if isinstance(scalar, Scalar)]
    if len(form.scalars) == 1:
        return f"a row with {phrases.phrase(form.scalars[0], THE, _NO_IT).text}"
    if len(set(scalars)) == len(form.scalars) and len({each.operand for each in scalars}) == 1:
        return phrases.scalars(scalars, _NO_IT).text
    match form.scalars:
        case (Count(whole) as first, Count(part)) if not isinstance(whole, Class):
            if further := phrases.further_conditions(part, whole):
                about = About(phrases.subjects.of(whole, _NO_IT), True, _NO_IT)
                rest = phrases.clauses(further, about).after("the number of those ")
                return cells([phrases.phrase(first, THE, _NO_IT), rest])
    if said := _with_shared_conditions(form, phrases):
        return said
    return cells([phrases.phrase(scalar, THE, _NO_IT) for scalar in form.scalars])
