"""The `table` reader."""

import ast
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from kbqa import console
from kbqa.errors import InputError
from kbqa.files import open_binary
from kbqa.interfaces import Reader
from kbqa.values import Example, Gold, Rows
from kbqa_plugins.common import grids
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.records import (
    Record,
    answers_in,
    form_in,
    is_null,
    question_in,
    records,
    result_in,
)

# The spellings of each column's heading: the plain ones, then those that serve in their absence.
_COLUMNS = {
    "qid": ("qid questionid", "id"),
    "question": ("question questions", "text utterance"),
    "form": ("form logicalform sexpression sexpr", ""),
    "sparql": ("sparql sparqlquery", ""),
    "answer": (
        "answer answers",
        "expectedanswer expectedanswers goldanswer correctanswer expected",
    ),
    "rows": ("rows", "expectedrows goldrows"),
    "level": ("level", ""),
}
_MEANINGS = {
    spelling: (name, rank)
    for name, ranks in _COLUMNS.items()
    for rank, spellings in enumerate(ranks)
    for spelling in spellings.split()
}
_MOST_TITLE_ROWS = 20


def _meaning(heading: str) -> tuple[str, int] | None:
    return _MEANINGS.get(re.sub("[^a-z]", "", heading.lower()))


def _columns(headings: Iterable[str], place: str) -> dict[str, str]:
    """The heading that serves for each column."""
    meant = sorted((meaning, heading) for heading in headings if (meaning := _meaning(heading)))
    found: dict[str, str] = {}
    for (name, rank), heading in meant:
        if name in found and _meaning(found[name]) == (name, rank):
            raise InputError(
                f"{place}: '{found[name]}' and '{heading}' mean the same. Rename or remove one."
            )
        found.setdefault(name, heading)
    return found


def _is_grid(path: Path, start: str) -> bool:
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if not suffixes.isdisjoint({".csv", ".tsv", ".tab", *grids.WORKBOOKS}):
        return True
    return suffixes.isdisjoint({".json", ".jsonl"}) and start.lstrip()[:1] not in ("", "[", "{")


class Table(Reader):
    """Your own questions in CSV, a workbook or JSON Lines, with forms, SPARQL or answers alone."""

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        keys = set(re.findall(r'"(\w+)"\s*:', start))
        if _is_grid(path, start) or not keys.isdisjoint({"QuestionId", "graph_query", "generated"}):
            return _is_grid(path, start)
        meant = {meaning[0] for meaning in filter(None, map(_meaning, keys))}
        is_own = "qid" not in keys or not keys.isdisjoint({"form", "sparql", "answers"})
        return "question" in meant and (is_own or "rows" in meant)

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        examples = []
        for number, (place, row) in enumerate(_rows(path), 1):
            record = {name: row[heading] for name, heading in _columns(row, place).items()}
            if is_null(record.get("qid")):
                record["qid"] = f"row-{number}"
            question = question_in(record, place, "qid", "question")
            if question.text:
                examples.append(Example(question, _gold(record, place) if labels else None))
            else:
                console.warn(f"{place}: this row has no question, so it is left out.")
        return examples


def _rows(path: Path) -> Iterator[tuple[str, Record]]:
    if path.suffix.lower() in grids.WORKBOOKS:
        tables = [rows for rows in grids.sheets(path) if _header(rows)[0]]
        if len(tables) > 1:
            raise InputError(f"{path}: {len(tables)} sheets have questions. Keep one a file.")
        return _under_header(tables[0] if tables else [], path)
    with open_binary(path) as stream:
        start = stream.read(1000).decode(errors="backslashreplace")
    if not _is_grid(path, start):
        return records(path)
    text, delimiters = grids.delimited_text(path)

    def fit(delimiter: str) -> int:
        top: list[grids.Row] = []
        with suppress(grids.QuoteError):
            top += itertools.islice(grids.delimited_rows(text, delimiter, path), _MOST_TITLE_ROWS)
        return _header(top)[0]

    return _under_header(grids.all_rows(text, max(delimiters, key=fit), path), path)


def _fit(cells: list[str]) -> int:
    """How much like a header a row is. A title such as "Questions" has fewer columns."""
    names = {meaning[0] for meaning in filter(None, map(_meaning, cells))}
    return len(names) + sum(map(bool, cells)) if "question" in names else 0


def _header(rows: list[grids.Row]) -> tuple[int, int]:
    """How well the likeliest header fits, and its place. Rows above it are titles."""
    fits = [_fit(cells) for _, cells in rows[:_MOST_TITLE_ROWS]]
    if not any(fits):
        return 0, 0
    number = fits.index(max(fits))
    return max(fits), number + (fits[number + 1 : number + 2] == [max(fits)])


def _under_header(rows: list[grids.Row], path: Path) -> Iterator[tuple[str, Record]]:
    fit, number = _header(rows)
    if not fit:
        raise InputError(
            f"{path}:1: no column is named 'question'. Start the file with a header such as "
            "question,answer."
        )
    line, header = rows[number]
    used = _columns(header, f"{path}:{line}")
    unread = [heading for heading in header if heading and heading not in used.values()]
    if unread and used.keys().isdisjoint({"answer", "rows", "form", "sparql"}):
        console.warn(
            f"{path}:{line}: no column is named answer, rows, form or sparql, so the questions "
            f"have no labels. These are not read: {', '.join(unread)}."
        )
    for row in rows[number + 1 :]:
        grids.check_width(row, header, path)
        if row[1] != header:
            yield (
                f"{path}:{row[0]}",
                dict(itertools.zip_longest(header, row[1][: len(header)], fillvalue="")),
            )


def _listed(text: str) -> object:
    """A list as JSON or Python writes it."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return read(text)
    return None


def _answers(given: object, place: str) -> tuple[str, ...] | None:
    """A list, a JSON array, or texts separated by `|` or line ends."""
    if isinstance(given, str) and not is_null(given):
        listed = _listed(given) if given.startswith("[") else None
        given = listed or [text.strip() for text in re.split(r"[|\n]", given) if text.strip()]
        given = [] if listed == [] else given
    elif isinstance(given, int | float):
        given = [given]
    return answers_in(given, place, "answer_argument")


def _result(given: object, place: str) -> Rows | None:
    if is_null(given):
        return None
    if isinstance(given, str):
        given = _listed(given.strip())
    return result_in(given, place)


def _gold(record: Record, place: str) -> Gold | None:
    form, problem, answers = None, "", _answers(record.get("answer"), place)
    if not is_null(record.get("form")):
        form, problem = form_in(record["form"])
    elif not is_null(record.get("sparql")):
        form, problem = converted(record["sparql"])
    rows = _result(record.get("rows"), place)
    if form is None and answers is None and rows is None and not problem:
        return None
    level = None if is_null(record.get("level")) else str(record["level"])
    return Gold(form=form, answers=answers, level=level, problem=problem, place=place, rows=rows)
