"""The `table` reader."""

import csv
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from kbqa.errors import InputError
from kbqa.files import read_text
from kbqa.interfaces import Reader
from kbqa.values import Example, Gold
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.records import Record, answers_in, form_in, is_null, question_in, records

_COLUMNS = {
    "qid": ("qid", "id", "questionid"),
    "question": ("question", "questions", "text", "utterance"),
    "form": ("form", "logicalform", "sexpression", "sexpr"),
    "sparql": ("sparql", "sparqlquery"),
    "answer": ("answer", "answers"),
    "level": ("level",),
}
_MEANINGS = {spelling: name for name, spellings in _COLUMNS.items() for spelling in spellings}
_DELIMITERS = ",\t;"
_MOST_TITLE_ROWS = 20


def _meaning(heading: str) -> str | None:
    return _MEANINGS.get(re.sub("[^a-z]", "", heading.lower()))


def _is_delimited(path: Path) -> bool:
    return not {".csv", ".tsv", ".tab"}.isdisjoint(suffix.lower() for suffix in path.suffixes)


class Table(Reader):
    """Your own questions in CSV, TSV or JSON Lines, with forms, SPARQL or answers alone."""

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        keys = set(re.findall(r'"(\w+)"\s*:', start))
        if not keys.isdisjoint({"QuestionId", "graph_query", "generated"}):
            return _is_delimited(path)
        is_own = "qid" not in keys or not keys.isdisjoint({"form", "sparql", "answers"})
        return _is_delimited(path) or (is_own and "question" in map(_meaning, keys))

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        examples = []
        for number, (place, row) in enumerate(
            _rows(path) if _is_delimited(path) else records(path), 1
        ):
            record = {name: value for key, value in row.items() if (name := _meaning(key))}
            if is_null(record.get("qid")):
                record["qid"] = f"row-{number}"
            question = question_in(record, place, "qid", "question")
            examples.append(Example(question, _gold(record, place) if labels else None))
        return examples


def _rows(path: Path) -> Iterator[tuple[str, Record]]:
    """The header is the first row with a question column. Rows above it are titles."""
    text = read_text(path)
    for delimiter in _DELIMITERS:
        rows = csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        header: list[str] = []
        try:
            for row in rows:
                cells, place = [cell.strip() for cell in row], f"{path}:{rows.line_num}"
                if header and any(cells[len(header) :]):
                    raise InputError(
                        f"{place}: more cells than the header has columns. Put quotes around a "
                        f"cell that holds {delimiter!r}."
                    )
                if header and any(cells) and cells not in (header, ["```"]):
                    yield place, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
                elif not header and _is_header(cells, place):
                    header = cells
                elif not header and rows.line_num > _MOST_TITLE_ROWS:
                    break
        except csv.Error as error:
            if header:
                raise InputError(
                    f"{path}:{rows.line_num}: not valid CSV ({error}). Close the quote, and write "
                    'a quote inside a cell as "".'
                ) from None
        if header:
            return
    raise InputError(
        f"{path}:1: no column is named 'question'. Start the file with a header such as "
        "question,answer."
    )


def _is_header(cells: list[str], place: str) -> bool:
    names = [name for cell in cells if (name := _meaning(cell))]
    if "question" in names and len(set(names)) < len(names):
        raise InputError(f"{place}: two columns mean the same. Rename or remove one.")
    return "question" in names and not any(mark in cell for cell in cells for mark in "\t;")


def _answers(given: object, place: str) -> tuple[str, ...] | None:
    """A list, a JSON array, or texts separated by `|` or line ends."""
    if isinstance(given, str) and not is_null(given):
        try:
            listed = json.loads(given) if given.startswith("[") else None
        except (ValueError, RecursionError):
            listed = None
        given = listed or [text.strip() for text in re.split(r"[|\n]", given) if text.strip()]
        given = [] if listed == [] else given
    elif isinstance(given, int | float):
        given = [given]
    return answers_in(given, place, "answer_argument")


def _gold(record: Record, place: str) -> Gold | None:
    form, problem, answers = None, "", _answers(record.get("answer"), place)
    if not is_null(record.get("form")):
        form, problem = form_in(record["form"])
    elif not is_null(record.get("sparql")):
        form, problem = converted(record["sparql"])
    if form is None and answers is None and not problem:
        return None
    level = None if is_null(record.get("level")) else str(record["level"])
    return Gold(form=form, answers=answers, level=level, problem=problem)
