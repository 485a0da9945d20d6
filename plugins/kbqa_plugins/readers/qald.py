"""The `qald` reader."""

import re
from pathlib import Path

from kbqa.errors import InputError
from kbqa.interfaces import Reader
from kbqa.values import Example, Gold, Rows, first_column
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.records import Record, question_in, records


class Qald(Reader):
    """QALD's JSON: the English wording of each question, its SPARQL and its results."""

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        return bool(re.search(r'"question"\s*:\s*\[\s*\{', start)) and '"string"' in start

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        examples = []
        for place, record in records(path, wrapper="questions"):
            try:
                wordings = {
                    each["language"][:2].lower(): each["string"] for each in record["question"]
                }
                gold = _gold(record) if labels else None
            except (AttributeError, KeyError, TypeError):
                raise InputError(
                    f"{place}: expected QALD's layout: a list of languages and strings under "
                    "'question', and SPARQL results under 'answers'."
                ) from None
            if "en" not in wordings:
                raise InputError(f"{place}: the question has no English wording. Add one.")
            named = {"id": record.get("id"), "question": wordings["en"]}
            examples.append(Example(question_in(named, place, "id", "question"), gold))
        return examples


def _rows(results: list[Record]) -> Rows | None:
    """Those of a result with several variables."""
    bindings = [row for r in results for row in (r.get("results") or {}).get("bindings", ())]
    declared = [name for r in results for name in (r.get("head") or {}).get("vars") or ()]
    bound = dict.fromkeys(name for row in bindings for name in row)
    # Some files declare other variables than those that they bind.
    names = list(dict.fromkeys(declared) if bound.keys() <= set(declared) else bound)
    if len(names) < 2:
        return None
    return Rows(
        tuple(tuple(str(row[n]["value"]) if n in row else None for n in names) for row in bindings)
    )


def _gold(record: Record) -> Gold | None:
    results, sparql = record.get("answers") or [], (record.get("query") or {}).get("sparql")
    if not (results or sparql):
        return None
    form, problem = converted(sparql) if sparql else (None, "")
    if table := _rows(results):
        return Gold(form, tuple(sorted(first_column(table.rows))), problem=problem, rows=table)
    found = {str(result["boolean"]).lower() for result in results if "boolean" in result}
    for result in results:
        rows = (result.get("results") or {}).get("bindings", ())
        found.update(str(cell["value"]) for row in rows for cell in row.values())
    return Gold(form, tuple(sorted(found)) if results else None, problem=problem)
