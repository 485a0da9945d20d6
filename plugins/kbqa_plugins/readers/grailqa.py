"""The `grailqa` reader."""

import re
from pathlib import Path

from kbqa.errors import InputError
from kbqa.forms import Form
from kbqa.interfaces import Reader
from kbqa.values import LEVELS, Example, Gold
from kbqa_plugins.readers.records import Record, answers_in, form_in, is_null, question_in, records

_LEVELS = {re.sub("[^a-z]", "", level): level for level in LEVELS}


class GrailQA(Reader):
    """GrailQA's JSON, labelled or not."""

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        return [
            Example(
                question_in(record, place, "qid", "question"),
                self._gold(record, place) if labels else None,
            )
            for place, record in records(path)
        ]

    def _form(self, record: Record) -> tuple[Form | None, str]:
        return form_in(record["s_expression"]) if "s_expression" in record else (None, "")

    def _gold(self, record: Record, place: str) -> Gold | None:
        generated = record.get("generated") is True
        if record.get("answerable") is False:
            return Gold(answerable=False, generated=generated)
        form, problem = self._form(record)
        answers = answers_in(record.get("answer"), place, "answer_argument")
        if form is None and answers is None and not problem:
            return None
        level = None if is_null(record.get("level")) else str(record["level"]).strip()
        domains = record.get("domains")
        return Gold(
            form=form,
            answers=answers,
            level=level and _LEVELS.get(re.sub("[^a-z]", "", level.lower()), level),
            domains=tuple(map(str, domains)) if isinstance(domains, list) else (),
            mentions=_mentions(record, place),
            problem=problem,
            generated=generated,
        )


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
