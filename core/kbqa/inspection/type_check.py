"""The type checker: tells a test that nothing passes from one that cannot apply."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never

from kbqa import forms
from kbqa.forms import Entity, Form, It, Literal, Relation, follow
from kbqa.forms.quantities import SCALES, Reading, clock_kind, sort_key
from kbqa.forms.sorts import Sort, sort_of
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import local_name

# A few facts usually show that a test applies. Only a refusal needs many.
_SAMPLES = (20, 2000)
_THING = "thing"
_VALUES = frozenset(SCALES)
_ORDERED = _VALUES - {"text"}
_SCALE_OF_KIND = {"integer": "number", "float": "number", "boolean": "text"}
_WRITTEN = {
    "date": "1999-12-31, or test a year with WITHIN, BEFORE or AFTER",
    "duration": "P3D^^xsd:duration",
    "time": "09:30:00^^xsd:time",
    "number": "12",
    "text": '"this"',
    _THING: "prefix:name",
}


class _Need(NamedTuple):
    """The scales that an operator applies to, and what it cannot do with any other."""

    scales: frozenset[str]
    lack: str
    remedy: str = ""


_COMPARING = _Need(_ORDERED, "have no order", "numbers or ISO dates")
_EQUATING = _Need(_VALUES | {_THING}, "")
_SORTING = _Need(_VALUES, "have no order")
_ADDING = _Need(frozenset({"number"}), "have no sum or average", "numbers")
_SPELLING = _Need(_VALUES, "have no text")
_DATING = _Need(frozenset({"date"}), "are not dates", "ISO dates")


class _Use(NamedTuple):
    """An operator's use of some values. `it` is the sort of the `IT` in each form."""

    need: _Need
    values: Form
    it: Sort
    bound: Form | None = None
    bound_it: Sort = Sort()


class _Side(NamedTuple):
    """What is known of some values. With no `scales`, there are none or nothing is known."""

    name: str
    scales: frozenset[str] = frozenset()
    units: tuple[str, ...] = ()
    step: Relation | None = None
    example: str = ""


def _uses(form: Form, it: Sort) -> Iterator[_Use]:
    """Those of the innermost operators first."""
    member = sort_of(form.children()[0], it) if form.measure_fields else it
    for name in form.child_fields:
        for child in form.held([name]):
            yield from _uses(child, member if name in form.measure_fields else it)
    match form:
        case forms.Comparison(_, chain, bound) | forms.Versus(_, chain, bound):
            yield _Use(_COMPARING, follow(It(), chain), it, bound, it)
        case forms.Having(_, test, measure, bound):
            yield _Use(_EQUATING if test == "eq" else _COMPARING, measure, member, bound, it)
        case forms.Superlative(_, _, chain):
            yield _Use(_COMPARING, follow(It(), chain), it)
        case forms.Extremes(_, _, measure):
            yield _Use(_COMPARING, measure, member)
        case forms.Ordered(_, _, measure):
            yield _Use(_SORTING, measure, member)
        case forms.Aggregate(operator, _, chain):
            yield _Use(_ADDING if operator in ("SUM", "AVG") else _SORTING, follow(It(), chain), it)
        case forms.TextTest(_, chain):
            yield _Use(_SPELLING, follow(It(), chain), it)
        case forms.DateTest(_, chain):
            yield _Use(_DATING, follow(It(), chain), it)
        case forms.Class() | Entity() | Literal() | It() | forms.Join() | forms.During():
            pass
        case forms.And() | forms.Or() | forms.Minus() | forms.Count() | forms.First():
            pass
        case forms.Table() | forms.Row() | forms.Ask():
            pass
        case _:
            assert_never(form)


def _scale(value: Entity | Literal, reading: Reading) -> str:
    return _THING if isinstance(value, Entity) else SCALES[sort_key(value, reading)[0]]


def _stated(form: Form, it: Sort, kb: KnowledgeBase) -> _Side:
    """What the form and the schema say, without a look at any fact."""
    if isinstance(form, Literal):
        return _Side(form.text, frozenset({_scale(form, Reading(clock_kind(form)))}))
    sort, dialect = sort_of(form, it), kb.dialect
    if sort.step:
        kind, units = dialect.reading(sort.step)
        if not kind and kb.env.data.ontology:
            kind = kb.schema.value_kind(sort.step)
        scales = frozenset({_SCALE_OF_KIND.get(kind, kind)} if kind else ())
        return _Side(dialect.shortened(sort.step.id), scales, units, sort.step)
    scale = {"things": _THING, "computed": "number"}.get(sort.kind, sort.kind)
    units = dialect.reading(form.chain[-1]).units if isinstance(form, forms.Aggregate) else ()
    return _Side(_name(form, kb), frozenset({scale} if scale else ()), units)


def _name(form: Form, kb: KnowledgeBase) -> str:
    if isinstance(form, forms.Class | Entity):
        return kb.dialect.shortened(form.id)
    if isinstance(form, forms.Join) and forms.path_of(form):
        return f"(R {kb.dialect.shortened(form.relation.id)})"
    return "IT" if isinstance(form, It) else f"({form.function or 'JOIN'} ...)"


def _sampled(side: _Side, most: int, kb: KnowledgeBase) -> _Side:
    """With the scales that the relation's facts have, as it may hold more than its kind."""
    if side.step is None:
        return side
    values, reading = (
        [value for _, value in kb.facts(side.step.id, most)],
        kb.dialect.reading(side.step),
    )
    example = next((value.text for value in values if isinstance(value, Literal)), "")
    return side._replace(scales=frozenset(_scale(v, reading) for v in values), example=example)


def _plural(scales: frozenset[str]) -> str:
    return " and ".join(scale + "s" * (scale != "text") for scale in sorted(scales))


def _unfit(side: _Side, need: _Need) -> str:
    if not side.scales or side.scales & need.scales:
        return ""
    if side.scales == {_THING}:
        found = f"{side.name} leads to things, which {need.lack}"
        names = ", such as rdfs:label for their names" if "text" in need.scales else ""
        return f"{found}. Add the relation that gives a value{names}"
    held, example = _plural(side.scales - {_THING}), f", such as '{side.example:.40}'"
    found = f"the values of {side.name} are {held}{example * bool(side.example)}, and {need.lack}"
    if need is _DATING and "number" in side.scales:
        return f"{found}. Compare a year that is a number with JOIN, lt or gt"
    if "text" not in side.scales:
        return f"{found}. Use a relation that gives {need.remedy}"
    return f"{found}. If they are {need.remedy}, set its `value` in schema.yaml"


def _unlike(own: _Side, other: _Side, use: _Use) -> str:
    """Text also equals a number or a date that has its spelling."""
    if not (own.scales and other.scales) or own.scales & other.scales & use.need.scales:
        return ""
    is_written = isinstance(use.bound, Literal | Entity)
    if use.need is _EQUATING and own.scales & _VALUES and other.scales & _VALUES:
        may_be_spelt = not is_written or other.name[:1].isdigit()
        if "text" in own.scales or ("text" in other.scales and may_be_spelt):
            return ""
    held = own.scales & use.need.scales
    found = f"the values of {own.name} are {_plural(held)}"
    if is_written:
        return f"{found}, and {other.name} is not one. Write it like {_WRITTEN[min(held)]}"
    return (
        f"{found}, and those of {other.name} are {_plural(other.scales)}, so they do not compare. "
        f"Give a bound that has {_plural(held)}, such as (JOIN (R relation) set)"
    )


def _in_different_units(sides: Sequence[_Side]) -> str:
    units = dict.fromkeys(unit for side in sides for unit in side.units)
    if len(units) < 2:
        return ""
    names = " and ".join(dict.fromkeys(side.name for side in sides if side.units))
    listed = ", ".join(local_name(f"<{unit}>") or unit for unit in units)
    return (
        f"the values of {names} have different units ({listed}), so they do not compare. "
        "Convert them to one"
    )


def _misfit(sides: Sequence[_Side], use: _Use) -> str:
    return _unfit(sides[0], use.need) or (_unlike(sides[0], sides[1], use) if sides[1:] else "")


def _objection(sides: list[_Side], use: _Use, kb: KnowledgeBase, *, is_classic: bool) -> str:
    """From the facts."""
    for most in _SAMPLES:
        sides = [_sampled(side, most, kb) for side in sides]
        if not (reason := _misfit(sides, use)):
            break
    for side in sides:
        if side.step and not side.scales and (is_classic or not _is_declared(side.step.id, kb)):
            return f"the graph has no facts of {side.name} to compare. Check its name"
    return reason


def _is_declared(relation: str, kb: KnowledgeBase) -> bool:
    is_listed = bool(kb.env.data.ontology) and relation in kb.schema.relations
    return is_listed or bool(kb.contains([relation]))


def why_inapplicable(form: Form, answers: Sequence[str], kb: KnowledgeBase) -> str:
    """The reason that these answers of a form mean nothing; empty if they stand."""
    nothing = {forms.Count: ["0"], forms.Ask: ["false"]}.get(type(form), [])
    is_empty, is_classic = list(answers) == nothing, forms.is_classic(form)
    for use in _uses(form, Sort()):
        sides = [_stated(use.values, use.it, kb)]
        if use.bound:
            sides.append(_stated(use.bound, use.bound_it, kb))
        if use.need is not _SPELLING and (reason := _in_different_units(sides)):
            return reason
        # A classic form has answers only if something passed each of its tests.
        is_known = all(side.scales or not side.step for side in sides)
        if not is_empty and (is_classic or (is_known and not _misfit(sides, use))):
            continue
        if reason := _objection(sides, use, kb, is_classic=is_classic):
            return reason
    return ""
