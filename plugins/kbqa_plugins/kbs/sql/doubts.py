"""What an answer must say of the tables and columns that it depends on."""

from collections.abc import Iterator

from kbqa import algebra
from kbqa.algebra import Query, Type, type_of
from kbqa.errors import some
from kbqa.forms import Relation
from kbqa.forms.literals import as_date
from kbqa.interfaces import Caveat
from kbqa_plugins.kbs.sql.compiler.steps import Steps
from kbqa_plugins.kbs.sql.mapping import TableMapping

# What each kind of doubt forbids, of the uses that a query makes of a column.
_FORBIDDEN = {
    "": (),
    "computing": ("computed", "by year"),
    "days": ("computed", "read"),
    "all": ("computed", "by year", "read"),
}
_SHOWING = algebra.Project | algebra.Groups | algebra.Apply
"""The nodes that give the values of their measures as they are."""


def _is_by_year(query: algebra.Lookup) -> bool:
    value = algebra.value_in(query.bound)
    if value and query.test in algebra.DATE_TESTS:
        return "-" not in value.text[1:]
    date = value and as_date(value)
    return bool(date and not date.precision and query.test in ("lt", "ge"))


def _uses(query: Query, member: Type) -> Iterator[tuple[Relation | None, str]]:
    if isinstance(query, algebra.Calculate) and query.function == "YEAR":
        (date,) = query.operands
        yield type_of(date, member).step, "by year"
        yield from _uses(date.source if isinstance(date, algebra.Follow) else date, member)
        return
    for part in query.inputs():
        yield from _uses(part, member)
    for measure in query.measures():
        measured = type_of(query.inputs()[0], member)
        yield from _uses(measure, measured)
        if not (isinstance(query, _SHOWING) or algebra.is_count(query)):
            yield type_of(measure, measured).step, "computed"
    if isinstance(query, algebra.Calculate):
        yield from ((type_of(operand, member).step, "computed") for operand in query.operands)
    elif isinstance(query, algebra.Follow | algebra.Reach):
        yield query.step, "read"
    elif isinstance(query, algebra.Lookup):
        yield from ((step, "read") for step in query.path[:-1])
        value = algebra.value_in(query.bound)
        is_spelling = value and not value.datatype and query.test in ("eq", *algebra.TEXT_TESTS)
        yield (
            query.path[-1],
            "read" if is_spelling else "by year" if _is_by_year(query) else "computed",
        )
    if isinstance(query, algebra.Lookup | algebra.Filter):
        yield type_of(query.bound, member).step, "computed"


def caveats(query: Query, mapping: TableMapping, steps: Steps) -> list[Caveat]:
    scans = (part.id for part in algebra.walk(query) if isinstance(part, algebra.Scan))
    tables = [mapping.classes[name] for name in scans if name in mapping.classes]
    found: dict[str, bool] = {}
    for step, use in _uses(query, Type()):
        if not (field := step and mapping.fields.get(step.id)):
            continue
        tables.append(field.table)
        for doubt in (*field.column.doubts, *(() if field.link else steps.storage(field).doubts)):
            found[doubt.text] = found.get(doubt.text, False) or use in _FORBIDDEN[doubt.forbids]
        if field.link and (strays := steps.strays(field)):
            source, target = field.link
            found[f"{source} has values that are not in {target}, such as {some(strays)}"] = False
    found |= {doubt.text: False for table in tables for doubt in table.doubts}
    return [Caveat(text, voids) for text, voids in found.items()]
