"""Functions of text. The language has none, but many only dig a number or a date out of a cell."""

import re
from collections.abc import Sequence

from kbqa.forms import Literal
from kbqa_plugins.kbs.sql.from_sql.columns import Columns
from kbqa_plugins.kbs.sql.from_sql.traversal import bare_cells
from kbqa_plugins.kbs.sql.from_sql.tree import Call, Cell, Value
from kbqa_plugins.kbs.sql.from_sql.written import ONE
from kbqa_plugins.kbs.sql.ids import NAME

FUNCTIONS = frozenset(
    "CONCAT CONTAINS ENDS_WITH INSTR LEFT LENGTH LOWER REPLACE RIGHT STARTS_WITH STRPOS SUBSTR "
    "LTRIM RTRIM TRIM UPPER".split()
)

_ISO_START = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_PIECES = {(0, 4): "YEAR", (0, 7): "MONTH", (0, 10): "DAY", (5, 7): "MONTHNAME"}
_ANY_DAY = "1987-06-25"
_AROUND_A_NUMBER = re.compile(r"[^\d.()-]")
_MARKS = tuple(",$€£%+")
_TRIMS = {"TRIM": str.strip, "LTRIM": str.lstrip, "RTRIM": str.rstrip}


def _substring(text: str, start: int, length: int = 2**31) -> str:
    """As in SQLite, where the first place is 1 and the last is -1."""
    first = start - 1 if start >= 0 else len(text) + start
    first, last = sorted((first, first + length))
    return text[max(first, 0) : max(last, 0)]


def _evaluated(value: Value, text: str) -> str | int | None:
    """What it comes to if its one cell has this text. None where that is not known."""
    if isinstance(value, Literal):
        return int(value.text) if value.datatype.endswith("#integer") else value.text
    if not isinstance(value, Call):
        return text if isinstance(value, Cell) else None
    match value.function, [_evaluated(each, text) for each in value.operands]:
        case "SUBSTR", [str(whole), int(start)]:
            return _substring(whole, start)
        case "SUBSTR", [str(whole), int(start), int(length)]:
            return _substring(whole, start, length)
        case "REPLACE", [str(whole), str(old), ""] if old:
            return whole.replace(old, "")
        case function, [str(whole), *marks] if function in _TRIMS:
            return _TRIMS[function](whole, str(marks[0]) if marks else " ")
        case "LENGTH", [str(whole)]:
            return len(whole)
        case "INSTR", [str(whole), str(sought)]:
            return whole.find(sought) + 1
        case "ADD" | "SUB", [int(left), int(right)]:
            return left + right if value.function == "ADD" else left - right
    return None


def _date_part(call: Call, texts: Sequence[str]) -> str:
    pieces = [(text, str(_evaluated(call, text)).strip()) for text in texts]
    if all(re.findall(r"\d{4}", text) == [piece] for text, piece in pieces):
        return "YEAR"
    for (start, end), function in _ISO_PIECES.items():
        if all(_ISO_START.match(text) and piece == text[start:end] for text, piece in pieces):
            return function
    return ""


def _only_cleans(call: Call, texts: Sequence[str]) -> bool:
    """Whether it leaves the number that each cell spells, as REPLACE does of '$1,200.50'."""
    pairs = ((str(_evaluated(call, text)), text) for text in texts)
    return all(_AROUND_A_NUMBER.sub("", a) == _AROUND_A_NUMBER.sub("", b) for a, b in pairs)


def _by_arguments(call: Call, cell: Cell, kind: str) -> Value:
    """With no cells to go by."""
    first, *rest = call.operands
    written = [each.text for each in rest if isinstance(each, Literal)]
    if first != cell or len(written) != len(rest) or not written:
        return call
    if call.function != "SUBSTR":
        is_cleaned = written[0] in _MARKS and written[1:] in ([], [""])
        return cell if is_cleaned and kind != "date" else call
    is_from_start = kind in ("date", "") and not written[0].startswith("-")
    function = _date_part(call, [_ANY_DAY]) if is_from_start else ""
    return Call(function, (cell,)) if function else call


def _understood(call: Call, columns: Columns) -> Value:
    """The year or the number that the function gives for each cell of the sample, if it does."""
    cells = set(bare_cells(call))
    if len(cells) != 1 or not (field := columns.holder(cell := cells.pop())):
        return call
    kind, sample = columns.kind(cell), dict.fromkeys(map(str, columns.cells(field)))
    if not sample:
        return _by_arguments(call, cell, kind)
    texts = [text for text in sample if re.search(r"\d", text)]
    if kind == "date" and (function := _date_part(call, texts)):
        return Call(function, (cell,))
    return cell if kind in ("integer", "float") and _only_cleans(call, texts) else call


def called(name: str, given: Sequence[Value], columns: Columns) -> Value:
    """What is still a function of text is refused later, unless a test can say it."""
    match name, given:
        case "LEFT", [whole, length]:
            return called("SUBSTR", [whole, ONE, length], columns)
        case "RIGHT", [whole, Literal(length, datatype)] if length.isdecimal():
            return called("SUBSTR", [whole, Literal(f"-{length}", datatype)], columns)
        case "LOWER" | "UPPER", [Literal(text)]:
            return Literal(text.lower() if name == "LOWER" else text.upper())
        case "CONCAT", [Cell() as first, Literal(" "), Cell() as last]:
            field = columns.field(first)
            names = columns.name_columns(field.table) if field else ()
            if [first, last] == [
                Cell(first.source, columns.field_of(c).id, first.way) for c in names
            ]:
                return Cell(first.source, NAME, first.way)
    call = Call("INSTR" if name == "STRPOS" else name, tuple(given))
    return _understood(call, columns) if name in ("SUBSTR", "REPLACE", *_TRIMS) else call
