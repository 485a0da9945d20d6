"""The parts of a `Calculate`: a value for each combination of its operands' values."""

import itertools
from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from kbqa_plugins.kbs.sql.compiler import arithmetic, dates
from kbqa_plugins.kbs.sql.compiler.sets import Cell, Part, Values, just, united, values_in
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import ONE, is_present, sql
from kbqa_plugins.kbs.sql.selects import giving, merge, where


def _fits(function: str, position: int, part: Values) -> bool:
    is_date = function in dates.FUNCTIONS and not (position and function.startswith("SHIFT"))
    return dates.takes(function, part.storage) if is_date else part.storage.scale == "number"


def _combinations(function: str, operands: Sequence[Values], differences: Differences) -> Values:
    calculated = dates.calculated if function in dates.FUNCTIONS else arithmetic.calculated
    only = [part.only for part in operands if part.only]
    if len(only) == len(operands):
        return just(calculated(function, only, differences))

    def open_() -> Cell:
        cells = [part.only or part.open() for part in operands]
        select, *others = (c.select for c, p in zip(cells, operands, strict=True) if not p.only)
        for other in others:
            merge(select, other)
        result = calculated(function, cells, differences)
        return Cell(result.value, result.storage, select)

    return Values(open_().storage, open_)


def _unless_any(first: Values, second: Values) -> Cell:
    own, other = first.open(), second.open()
    has_any = exp.Exists(this=giving(where(own.select, is_present(own.key)), ONE))
    where(other.select, sql("NOT _0", has_any))
    return other


def _else(operands: Sequence[Sequence[Values]], differences: Differences) -> list[Part]:
    numbers = [part for parts in operands for part in parts]
    if numbers[1:] and not all(part.only for part in numbers):
        numbers[1] = Values(numbers[1].storage, partial(_unless_any, *numbers))
        numbers = values_in(united(numbers))
    return [_combinations("ELSE", numbers, differences)] if numbers else []


def calculate(
    function: str, operands: Sequence[Sequence[Part]], differences: Differences
) -> list[Part]:
    fitting = [
        [part for part in values_in(parts) if _fits(function, position, part)]
        for position, parts in enumerate(operands)
    ]
    if function == "ELSE":
        return _else(fitting, differences)
    return united([_combinations(function, c, differences) for c in itertools.product(*fitting)])
