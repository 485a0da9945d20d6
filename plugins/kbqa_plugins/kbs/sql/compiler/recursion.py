"""One or more steps along a link from a table to itself, as a recursive query."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlglot import exp

from kbqa import algebra
from kbqa_plugins.kbs.sql.compiler.evaluation import Evaluator
from kbqa_plugins.kbs.sql.compiler.sets import Part, Row, Things, united
from kbqa_plugins.kbs.sql.expressions import TRUE, Expression, all_of, column, equal, name
from kbqa_plugins.kbs.sql.ids import NAME
from kbqa_plugins.kbs.sql.selects import (
    aliased,
    giving,
    in_select,
    join,
    named,
    new_alias,
    select_from,
    where,
)

Side = Callable[[str], list[Expression]]
"""The columns at one end of a link, of the row with this alias."""


def _titles(word: str, count: int) -> list[str]:
    return [f"{word}{number if number > 1 else ''}" for number in range(1, count + 1)]


def _closure(
    starts: Things, near: Side, far: Side, *, with_starts: bool
) -> tuple[exp.Select, list[Expression], list[Expression]]:
    """The `far` columns of the starts and of all that they lead to; and whose start each is.

    UNION drops what was found before, so it ends on cycles.
    """
    start, title = starts.open(), new_alias()
    seeds = far(start.alias)
    ends, origins = _titles("id", len(seeds)), _titles("start", len(seeds) * with_starts)
    giving(start.select, *map(named, seeds, ends), *map(named, seeds, origins))

    def of(alias: str, titles: Sequence[str]) -> list[Expression]:
        return [column(alias, each) for each in titles]

    further, found = select_from(exp.Table(this=name(title)))
    row = aliased(starts.table.source)
    join(further, row, all_of(map(equal, near(row.alias), of(found, ends))))
    giving(further, *far(row.alias), *of(found, origins))
    query = exp.Union(this=start.select, expression=further, distinct=True)
    cte = exp.CTE(this=query, alias=exp.TableAlias(this=name(title)))
    whole, found = select_from(exp.Table(this=name(title)))
    giving(whole, *of(found, [*ends, *origins]))
    whole.set("with_", exp.With(expressions=[cte], recursive=True))
    select, found = select_from(whole)
    return select, of(found, ends), of(found, origins)


def _from_closed(starts: Things, near: Side, far: Side, row: Row) -> Expression:
    select, ends, _ = _closure(starts, near, far, with_starts=False)
    return in_select(near(row.alias), giving(select, *ends))


def _from_open(starts: Things, near: Side, far: Side, row: Row) -> Expression:
    """What every row leads to is found at once, and not anew for each member of a measure."""
    every = Things(starts.table, lambda _: TRUE)
    select, ends, origins = _closure(every, near, far, with_starts=True)
    if starts.only:
        where(select, *map(equal, origins, far(starts.only.alias)))
    else:
        start = starts.open()
        where(select, in_select(origins, giving(start.select, *far(start.alias))))
    return in_select(near(row.alias), giving(select, *ends))


def reach(evaluator: Evaluator, query: algebra.Reach, source: Sequence[Part]) -> list[Part]:
    step, contents = query.step, evaluator.mapping.contents

    def one_step(parts: Sequence[Part]) -> list[Things]:
        return [p for p in evaluator.along(parts, (step,)) if isinstance(p, Things)]

    link = None if step.id == NAME else evaluator.steps.field(step).link
    if not link or link.source.table is not link.target.table:
        return list(one_step(source))
    sides = partial(contents.referred, link), partial(contents.referring, link)
    near, far = sides[::-1] if step.reverse else sides
    test = _from_open if algebra.is_open(query) else _from_closed
    from_values = one_step([part for part in source if not isinstance(part, Things)])
    rows = (p for p in source if isinstance(p, Things) and p.table is link.source.table)
    further = (Things(p.table, partial(test, p, near, far)) for p in (*rows, *from_values))
    return united([*from_values, *further])
