"""Writes a data folder for the conversations on each training graph. A turn is a question."""

import json
import shutil
from functools import partial

from folders import write_once, write_questions

from kbqa_plugins.generators.templates.choosing import Chooser

_AFRESH = 0.3


def _turns(dialogue):
    """A turn that follows one with no form, such as `SELECT *`, follows the last that has one."""
    after = None
    for turn in dialogue["turns"]:
        if form := turn.get("s_expression"):
            yield {
                "qid": turn["qid"],
                "question": turn["question"],
                "s_expression": form,
                "after": after,
            }
        after = form or after


def _write(source, folder):
    shutil.copyfile(source / "kb.ttl.gz", folder / "kb.ttl.gz")
    dialogues, chance = json.loads((source / "dialogues.json").read_text()), Chooser(source.name)
    records = [turn for dialogue in dialogues for turn in _turns(dialogue)]
    earlier = [record["s_expression"] for record in records]
    # A whole question starts afresh, whatever came before it.
    for question in json.loads((source / "questions.json").read_text()):
        if question.get("s_expression") and earlier and chance.maybe(_AFRESH):
            own = {key: question[key] for key in ("qid", "question", "s_expression")}
            records.append(own | {"after": chance.choice(earlier)})
    write_questions(folder, records)


def write_dialogues(data, target):
    for file in sorted(data.glob("graphs/train/*/dialogues.json")):
        write_once(target / f"{file.parent.name}-dialogues", partial(_write, file.parent))
