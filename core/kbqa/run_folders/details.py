"""details.jsonl: a line for each question of a run, with all that a comparison needs."""

import json
from dataclasses import asdict

from kbqa.cache import digest
from kbqa.evaluation.analysis import Result
from kbqa.evaluation.levels import template
from kbqa.forms import to_text
from kbqa.schema import Schema
from kbqa.values import Example

DETAILS_FILE = "details.jsonl"


def template_key(example: Example, schema: Schema) -> str:
    """A question with no form is a template of its own."""
    return digest(template(example.form, schema) if example.form else example.question.id)


def detail(result: Result, schema: Schema) -> str:
    example = result.example
    record = {"question": example.question.original, **asdict(result.prediction)}
    del record["traceback"], record["spent"]
    if result.score and example.gold:
        record |= result.score.as_record() | {
            "error": result.error,
            "gold_form": example.form and to_text(example.form),
            "level": example.gold.level,
            "template": template_key(example, schema),
        }
    return json.dumps(record) + "\n"
