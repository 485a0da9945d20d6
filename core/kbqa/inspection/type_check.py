"""The type checker: tells a test that nothing passes from one that cannot apply."""

from collections.abc import Sequence
from typing import NamedTuple

from kbqa import algebra
from kbqa.algebra import Query, Type, type_of, value_in
from kbqa.data.units import units_spelt
from kbqa.forms import Count, Entity, Form, Literal, Relation, is_classic
from kbqa.forms.dates import PERIOD_KINDS
from kbqa.forms.quantities import SCALES, ValueFormat, clock_kind, read_date, sort_key
from kbqa.forms.terms import terms_of
from kbqa.inspection.class_check import class_mismatch
from kbqa.inspection.uses import DATING, EQUATING, SPELLING, THING, VALUES, Need, Use, uses_in
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import local_name

# A few facts usually show that a test applies. Only a refusal needs many.
_SAMPLES = (20, 2000)
_SCALE_OF_KIND = {"integer": "number", "float": "number", "boolean": "text"}
_SCALE_OF_TYPE = {"things": THING} | dict.fromkeys(("computed", *PERIOD_KINDS), "number")
_WRITTEN = {
    "date": "1999-12-31, or test a year with WITHIN, BEFORE or AFTER",
    "duration": "P3D^^xsd:duration",
    "time": "09:30:00^^xsd:time",
    "number": "12",
    "text": '"this"',
    THING: "prefix:name",
}


class _Side(NamedTuple):
    """What is known of some values. With no `scales`, there are none or nothing is known."""

    name: str
    scales: frozenset[str] = frozenset()
    units: tuple[str, ...] = ()
    step: Relation | None = None
    example: str = ""


def _scale(value: Entity | Literal, value_format: ValueFormat) -> str:
    return THING if isinstance(value, Entity) else SCALES[sort_key(value, value_format)[0]]


def _stated(query: Query, member: Type, kb: KnowledgeBase) -> _Side:
    """What the query and the schema say, without a look at any fact."""
    if value := value_in(query):
        return _Side(value.text, frozenset({_scale(value, ValueFormat(clock_kind(value)))}))
    known = type_of(query, member)
    if known.step:
        kind, units = kb.value_format(known.step)
        if not kind and kb.env.data.ontology:
            kind = kb.schema.value_kind(known.step)
        scales = frozenset({_SCALE_OF_KIND.get(kind, kind)} if kind else ())
        return _Side(kb.shortened(known.step.id), scales, units, known.step)
    scale = _SCALE_OF_TYPE.get(known.kind, known.kind)
    summed = type_of(query.measure) if isinstance(query, algebra.Aggregate) else Type()
    units = summed.value_format(kb.value_format).units
    return _Side(_name(query, kb), frozenset({scale} if scale else ()), units)


def _name(query: Query, kb: KnowledgeBase) -> str:
    if name := query.id if isinstance(query, algebra.Scan) else algebra.entity_in(query):
        return kb.shortened(name)
    if path := algebra.path_of(query):
        return f"(R {kb.shortened(path[-1].id)})"
    if isinstance(query, algebra.Aggregate | algebra.Calculate):
        return f"({query.function.partition('_')[0]} ...)"
    if isinstance(query, algebra.Key):
        return _name(query.of, kb)
    return "IT" if isinstance(query, algebra.Member) else "the other set"


def _sampled(side: _Side, most: int, kb: KnowledgeBase) -> _Side:
    """With the scales that the relation's facts have, as it may hold more than its kind."""
    if side.step is None:
        return side
    values = [value for _, value in kb.facts(side.step.id, most)]
    value_format = kb.value_format(side.step)
    example = next((value.text for value in values if isinstance(value, Literal)), "")
    return side._replace(scales=frozenset(_scale(v, value_format) for v in values), example=example)


def _plural(scales: frozenset[str]) -> str:
    return " and ".join(scale + "s" * (scale != "text") for scale in sorted(scales))


def _unfit(side: _Side, need: Need) -> str:
    if not side.scales or side.scales & need.scales:
        return ""
    if side.scales == {THING}:
        found = f"{side.name} leads to things, which {need.lack}"
        names = ", such as rdfs:label for their names" if "text" in need.scales else ""
        return f"{found}. Add the relation that gives a value{names}"
    held, example = _plural(side.scales - {THING}), f", such as '{side.example:.40}'"
    found = f"the values of {side.name} are {held}{example * bool(side.example)}, and {need.lack}"
    if need is DATING and "number" in side.scales:
        return f"{found}. Compare a year that is a number with JOIN, lt or gt"
    if need.remedy == "numbers" and "date" in side.scales:
        return f"{found}. Use SHIFT, DAYS or YEARS, or a relation that gives numbers"
    if "text" not in side.scales or need.scales == {THING}:
        return f"{found}. Use a relation that gives {need.remedy}"
    return f"{found}. If they are {need.remedy}, set its `value` in schema.yaml"


def _unlike(own: _Side, other: _Side, use: Use) -> str:
    """Text also equals a number or a date that has its spelling."""
    if not (own.scales and other.scales) or own.scales & other.scales & use.need.scales:
        return ""
    is_written = isinstance(use.bound, algebra.Constant)
    if use.need is EQUATING and own.scales & VALUES and other.scales & VALUES:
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
    if len(units) < 2 or set.intersection(*(set(units_spelt(unit)) for unit in units)):
        return ""
    names = " and ".join(dict.fromkeys(side.name for side in sides if side.units))
    listed = ", ".join(local_name(f"<{unit}>") or unit for unit in units)
    return (
        f"the values of {names} have different units ({listed}), so they do not compare. "
        "Convert them to one"
    )


def _misfit(sides: Sequence[_Side], use: Use) -> str:
    return _unfit(sides[0], use.need) or (_unlike(sides[0], sides[1], use) if sides[1:] else "")


def _borne_out(sides: list[_Side], use: Use, kb: KnowledgeBase) -> tuple[str, list[_Side]]:
    """The misfit that the facts show, if any, and the sides as the facts have them."""
    for most in _SAMPLES:
        sides = [_sampled(side, most, kb) for side in sides]
        if not (reason := _misfit(sides, use)):
            break
    return reason, sides


def _objection(sides: list[_Side], use: Use, kb: KnowledgeBase, *, is_classic: bool) -> str:
    reason, sides = _borne_out(sides, use, kb)
    for side in sides:
        if side.step and not side.scales and (is_classic or not _is_declared(side.step.id, kb)):
            return f"the graph has no facts of {side.name} to compare. Check its name"
    return reason


def _is_declared(relation: str, kb: KnowledgeBase) -> bool:
    is_listed = bool(kb.env.data.ontology) and relation in kb.schema.relations
    return is_listed or bool(kb.contains([relation]))


def _join_objection(sides: list[_Side], use: Use, join: Form, kb: KnowledgeBase) -> str:
    """Most joins are of things with things, and need no look at the facts."""

    def presumed(side: _Side) -> _Side:
        return side._replace(scales=side.scales or frozenset({THING} if side.step else ()))

    own, other = map(presumed, sides)
    # A relation of numbers or dates may hold a stray "n/a".
    is_placeholder = other.scales == {"text"} and own.scales & VALUES
    if is_placeholder or not _misfit([own, other], use) or kb.have_answers([join])[0]:
        return ""
    reason, (own, other) = _borne_out(sides, use, kb)
    if not reason or isinstance(use.bound, algebra.Constant):
        return reason
    return (
        f"{own.name} leads to {_plural(own.scales)}, and is joined to {_plural(other.scales)}. "
        f"Join it to a set of {_plural(own.scales)}"
    )


def _too_coarse(side: _Side, precision: int, kb: KnowledgeBase) -> str:
    if not (side.step and precision):
        return ""
    for most in _SAMPLES:
        values = (value for _, value in kb.facts(side.step.id, most) if isinstance(value, Literal))
        dates = [*filter(None, (read_date(value, kb.value_format(side.step)) for value in values))]
        if not dates or any(date.precision >= precision for date in dates):
            return ""
    lacking = "day" if precision > 1 else "month"
    return f"the dates of {side.name}, such as {dates[0].text}, have no {lacking}. Use YEAR"


def why_inapplicable(form: Form, answers: Sequence[str], kb: KnowledgeBase) -> str:
    """The reason that these answers of a form mean nothing; empty if they stand."""
    if reason := next((caveat.text for caveat in kb.caveats(form) if caveat.voids), ""):
        return reason
    may_count = isinstance(form, Count) or not is_classic(form)
    is_empty = not answers or (may_count and list(answers) in (["0"], ["false"]))
    return why_ill_typed(form, kb, is_empty=is_empty)


def why_ill_typed(form: Form, kb: KnowledgeBase, *, is_empty: bool = True) -> str:
    """A form that is known to have found something needs fewer looks at the facts."""
    query = algebra.expanded(form, kb.today, kb.terms)
    classic = is_classic(form) and not terms_of(form)
    # A classic form has answers only if something passed each of its tests and joins.
    has_passed = classic and not is_empty
    for use in uses_in(query, Type(), None):
        if use.join and has_passed:
            continue
        sides = [_stated(use.values, use.member, kb)]
        if use.bound:
            sides.append(_stated(use.bound, use.bound_member, kb))
        if use.join:
            reason = _join_objection(sides, use, use.join, kb)
        elif use.need is SPELLING or not (reason := _in_different_units(sides)):
            is_known = all(side.scales or not side.step for side in sides)
            is_sound = has_passed or (not is_empty and is_known and not _misfit(sides, use))
            reason = "" if is_sound else _objection(sides, use, kb, is_classic=classic)
        if reason := reason or (_too_coarse(sides[0], use.precision, kb) if is_empty else ""):
            return reason
    return class_mismatch(query, kb) if not has_passed and kb.has_schema else ""
