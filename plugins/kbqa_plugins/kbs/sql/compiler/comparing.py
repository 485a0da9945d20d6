"""Tests of one value, by the rules of docs/forms.md."""

import datetime
import re

from sqlglot import exp

from kbqa.forms import Literal, literals, quantities
from kbqa.forms.dates import PERIOD_KINDS, period_kind
from kbqa_plugins.kbs.sql.compiler import arithmetic, dates, noise
from kbqa_plugins.kbs.sql.compiler.sets import Cell
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import (
    FALSE,
    Expression,
    all_of,
    among,
    bound,
    is_present,
    literal,
    sql,
)
from kbqa_plugins.kbs.sql.storage import FULL_TIME, TEXTS, Storage, as_text

UNORDERED = ("text", "boolean")
"""The scales that have an order, but no greater and less."""

_SIGNS = {"eq": "=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_EPOCH = datetime.datetime(1970, 1, 1)
_START_OF_A_YEAR = "0000-01-01 00:00:00.000000"
_WILDCARDS = {"CONTAINS": "%{}%", "STARTS": "{}%", "ENDS": "%{}"}


def compared(left: Expression, test: str, right: Expression) -> Expression:
    return sql(f"_0 {_SIGNS[test]} _1", left, right)


def _text(cell: Cell) -> Expression:
    return cell.value if cell.storage.is_text else as_text(cell.value)


def _number(value: Literal) -> int | float | None:
    if (number := literals.as_number(value)) is None:
        return None
    whole = quantities.whole_number(value, quantities.ValueFormat())
    return whole if whole is not None and abs(whole) < 2**63 else number


def _moment(instant: float, storage: Storage, *, padded: bool = False) -> Expression:
    """As text, it is the shortest spelling of the instant, or else the longest that keys have."""
    full = (_EPOCH + datetime.timedelta(seconds=instant)).isoformat(" ", "microseconds")
    lengths = (7,) * (len(storage.longest) == 7) + (10, 16, 19)
    short = next((full[:n] for n in lengths if full[n:] == _START_OF_A_YEAR[n:]), full.rstrip("0"))
    if not storage.longest:
        return (
            sql("CAST(_0 AS TIMESTAMP)", bound(full))
            if short[10:]
            else sql("CAST(_0 AS DATE)", bound(short))
        )
    width = len(storage.longest)
    text = max(short, full.ljust(width, "0")[:width], key=len) if padded else short
    return bound(text.replace(" ", storage.longest[10:11] or " "))


def _against_instant(cell: Cell, test: str, instant: float) -> Expression:
    try:
        low, high = (_moment(instant, cell.storage, padded=padded) for padded in (False, True))
    except OverflowError:  # It lies before or after every date.
        passes = test in (("gt", "ge") if instant < 0 else ("lt", "le"))
        return is_present(cell.key) if passes else FALSE
    if test == "eq" and low != high:
        return sql("_0 BETWEEN _1 AND _2", cell.key, low, high)
    return compared(cell.key, test, high if test in ("gt", "le") else low)


def _clock(seconds: float, differences: Differences) -> Expression:
    text = bound((_EPOCH + datetime.timedelta(seconds=seconds)).time().isoformat())
    return text if differences.dates == "text" else sql("CAST(_0 AS TIME)", text)


def _against_number(cell: Cell, test: str, number: float) -> Expression:
    is_relative = cell.storage.digits.noise == "relative"
    if is_relative and not number:
        return compared(cell.value, test, bound(number))
    if is_relative or noise.has_margin(cell):
        margin = noise.margin_of(cell, number)
        return noise.within_margin(cell.value, test, literal(number), margin)
    return compared(cell.key, test, bound(number))


def against_value(cell: Cell, test: str, value: Literal, differences: Differences) -> Expression:
    storage, scale = cell.storage, cell.storage.scale
    if scale in PERIOD_KINDS:
        return compared(cell.key, test, storage.key(bound(value.text)))
    is_spelling = test == "eq" and storage.is_text and not value.datatype
    if scale == "number" and not is_spelling and (number := _number(value)) is not None:
        return _against_number(cell, test, number)
    written = (
        value if value.datatype else Literal(value.text.replace(" ", "T"), literals.DATE_TYPES[2])
    )
    date = literals.as_date(written) if value.datatype or test == "eq" else None
    if (
        scale == "date"
        and not is_spelling
        and date
        and (test != "eq" or date.precision == storage.precision)
    ):
        return _against_instant(cell, test, date.instant)
    is_clock = scale in ("time", "duration") and quantities.clock_kind(value) == scale
    if is_clock and (seconds := quantities.read_clock(value, scale)) is not None:
        return compared(
            cell.key, test, _clock(seconds, differences) if scale == "time" else bound(seconds)
        )
    if test != "eq" or value.language or "\0" in value.text:
        return FALSE
    spellings = literals.spellings(value)
    if scale == "boolean":
        truth = {"true": "_0", "false": "NOT _0"}.get(spellings[0].lower())
        return sql(truth, cell.value) if truth else FALSE
    if scale == "number" and value.datatype == literals.BOOLEAN:
        return compared(cell.key, "eq", bound(int(spellings[1])))
    return among(_text(cell), spellings) if storage.is_text or scale == "time" else FALSE


def in_period(cell: Cell, test: str, when: str) -> Expression:
    if cell.storage.scale != "date":
        return FALSE
    start, end, around = literals.period(when)
    limits = {
        "BEFORE": [("lt", start)],
        "WITHIN": [("ge", start), ("lt", end)],
        "AFTER": [("ge", end)],
    }[test]
    tests = [_against_instant(cell, side, limit.instant) for side, limit in limits]
    # A month lies neither in, before nor after one of its days.
    holding = (longer for longer in around if longer.precision == cell.storage.precision)
    return all_of(
        [*tests, *(sql("NOT _0", _against_instant(cell, "eq", h.instant)) for h in holding)]
    )


def has_text(cell: Cell, test: str, text: str, differences: Differences) -> Expression:
    if "\0" in text:
        return FALSE
    if differences.dialect == "sqlite" and not text.isascii():  # Its LIKE knows only English.
        pairs = ({c, *(other for other in (c.lower(), c.upper()) if len(other) == 1)} for c in text)
        letters = ("".join(sorted(pair)) for pair in pairs)
        pattern = "".join(f"[{each}]" if each[1:] or each in "*?[" else each for each in letters)
        return differences.sql(
            "_0 GLOB _1", _text(cell), bound(_WILDCARDS[test].replace("%", "*").format(pattern))
        )
    escaped = re.sub(r"[%_\\]", r"!\g<0>", text.replace("!", "!!"))
    is_escaped = bool(re.search(r"[%_\\]", text))
    pattern = _WILDCARDS[test].format(escaped.replace("!\\", "\\") if is_escaped else text)
    like = differences.sql(differences.like, _text(cell), bound(pattern))
    return exp.Escape(this=like, expression=literal("!")) if is_escaped else like


def paired(
    left: Cell, test: str, right: Cell, differences: Differences
) -> tuple[Expression, Expression] | None:
    """What to compare of each; or nothing, if no two such values can pass."""
    own, other = left.storage, right.storage
    if test == "eq" and own is other and not own.is_computed:
        return left.value, right.value
    if own.scale != other.scale:  # Text also equals a number or a date that has its spelling.
        return (
            (_text(left), _text(right))
            if test == "eq" and "text" in (own.scale, other.scale)
            else None
        )
    if own.precision != other.precision if test == "eq" else own.scale in UNORDERED:
        return None
    if own.scale == "number":
        return noise.rounded_alike(left, right, differences)
    if (own.longest[10:11], len(own.longest)) == (other.longest[10:11], len(other.longest)):
        return left.key, right.key
    first, second = (
        sql(
            "STRFTIME('%Y-%m-%d %H:%M:%f', _0)",
            sql("_0 || '-01'", cell.key) if len(cell.storage.longest) == 7 else cell.key,
            dialect="sqlite",
        )
        for cell in (left, right)
    )
    return first, second


def against_cell(left: Cell, test: str, right: Cell, differences: Differences) -> Expression:
    noisy = [cell for cell in (left, right) if cell.storage.digits.noise]
    if left.storage.scale == right.storage.scale and any(map(noise.has_margin, noisy)):
        coarsest = min(noisy, key=lambda cell: cell.storage.digits.fineness)
        margin = noise.margin_of(coarsest)
        return noise.within_margin(left.operand.value, test, right.operand.value, margin)
    sides = paired(left, test, right, differences)
    return compared(sides[0], test, sides[1]) if sides else FALSE


def sortable(cell: Cell, differences: Differences) -> Cell:
    """What puts the cell in its place in an order."""
    if cell.storage.is_computed:
        return cell
    is_text = cell.storage.scale in UNORDERED
    key = differences.sql(differences.text_order, _text(cell)) if is_text else cell.key
    return Cell(key, cell.storage.of_keys, cell.select)


def written_cell(value: Literal, differences: Differences) -> Cell:
    """A value of the form, as a member of a set."""
    select, text = exp.Select(), bound(literals.plain_text(value).replace("\0", ""))
    if value.datatype and (number := _number(value)) is not None:
        return arithmetic.written(number, differences)
    if kind := period_kind(value):
        return Cell(literal(value.text), dates.PERIODS[kind], select)
    if (date := literals.as_date(value)) and -62e9 < date.instant < 253e9:
        longest = FULL_TIME[: 23 if date.precision == 3 else 10] * (differences.dates == "text")
        moment = _moment(date.instant, Storage("date", longest=longest), padded=True)
        storage = Storage(
            "date", key=lambda _: moment, is_text=True, precision=date.precision, longest=longest
        )
        return Cell(literal(date.text), storage, select)
    return Cell(text, TEXTS, select)
