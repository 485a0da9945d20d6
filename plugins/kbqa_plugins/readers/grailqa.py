"""The `grailqa` reader."""

import re
from dataclasses import replace
from pathlib import Path

from kbqa.errors import InputError
from kbqa.forms import Form
from kbqa.interfaces import Reader
from kbqa.values import LEVELS, Example, Gold, Rows
from kbqa_plugins.readers.records import (
    Record,
    answers_in,
    form_in,
    is_null,
    question_in,
    records,
    result_in,
    without_placeholders,
)

_LEVELS = {re.sub("[^a-z]", "", level): level for level in LEVELS}


class GrailQA(Reader):
    """GrailQA's JSON, labelled or not."""

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        examples = [
            Example(
                replace(question_in(record, place, "qid", "question"), after=_after(record, place)),
                self._gold(record, place) if labels else None,
            )
            for place, record in records(path)
        ]
        return without_placeholders(examples, path)

    def _form(self, record: Record) -> tuple[Form | None, str]:
        return form_in(record["s_expression"]) if "s_expression" in record else (None, "")

    def _rows(self, record: Record, place: str) -> Rows | None:
        result = record.get("result")
        return result_in(result, place) if isinstance(result, dict) and "rows" in result else None

    def _level(self, record: Record) -> object:
        return record.get("level")

    def _gold(self, record: Record, place: str) -> Gold | None:
        generated = record.get("generated") is True
        if record.get("answerable") is False:
            return Gold(answerable=False, generated=generated)
        form, problem = self._form(record)
        answers = answers_in(record.get("answer"), place, "answer_argument")
        rows = self._rows(record, place)
        if form is None and answers is None and rows is None and not problem:
            return None
        level = None if is_null(self._level(record)) else str(self._level(record)).strip()
        domains = record.get("domains")
        return Gold(
            form=form,
            answers=answers,
            level=level and _LEVELS.get(re.sub("[^a-z]", "", level.lower()), level),
            domains=tuple(map(str, domains)) if isinstance(domains, list) else (),
            mentions=_mentions(record, place),
            problem=problem,
            generated=generated,
            rows=rows,
            reworded=_reworded(record.get("reworded"), place),
        )


def _after(record: Record, place: str) -> Form | None:
    if is_null(record.get("after")):
        return None
    form, problem = form_in(record["after"])
    if problem:
        raise InputError(f"{place}: 'after' must be the form of the previous turn: {problem}")
    return form


def _reworded(given: object, place: str) -> tuple[str, ...]:
    wordings = [] if is_null(given) else given if isinstance(given, list) else [given]
    if not all(isinstance(wording, str) for wording in wordings):
        raise InputError(f"{place}: 'reworded' must be a string, or a list of strings.")
    return tuple(map(str, wordings))


def _mentions(record: Record, place: str) -> dict[str, str]:
    if isinstance(stated := record.get("mentions"), dict):
        return {name: str(mention) for name, mention in stated.items()}
    if is_null(record.get("graph_query")):
        return {}
    try:
        return {
            str(node["id"]): str(node["friendly_name"])
            for node in record["graph_query"].get("nodes", ())
            if node.get("node_type") == "entity" and node.get("friendly_name")
        }
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"{place}: graph_query must be an object whose nodes have an id. Correct or remove it."
        ) from None
