"""Writes a data folder for each of BIRD's training databases, with forms in place of its SQL."""

import json
import shutil
from contextlib import suppress
from functools import partial

from added_words import with_an_added_word
from folders import write_once, write_questions, write_schema
from hints import Glossary
from plain_forms import plain
from planting import plant

from kbqa import console, forms
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.surveying.opening import open_kb
from kbqa_plugins.generators.templates.choosing import Chooser

SET_ASIDE = ("car_retails", "hockey", "movie_3", "university")
"""They have real rows. The settings are chosen, and the confidence is fitted, on these."""

_WITH_AN_ADDED_WORD = 0.05


def _labelled(questions, kb):
    for record in questions:
        with suppress(FormError):
            form = kb.read_query("sql", record["sql"], is_lasting=False)
            yield record, plain(form, record, kb.schema)


def _declined(labelled, kb, chance):
    nouns = [kb.schema.text(name).removesuffix("s") for name in kb.schema.parents]
    known = json.dumps([record for record, _ in labelled]).lower()
    for record, _ in labelled:
        text = with_an_added_word(record["question"], nouns, known, chance)
        if text and chance.maybe(2 * _WITH_AN_ADDED_WORD):
            yield {"qid": f"{record['qid']}-added", "question": text, "answerable": False}


def write_database(source, folder):
    questions, chance = json.loads((source / "questions.json").read_text()), Chooser(source.name)
    if (source / "db.sqlite").exists():
        shutil.copyfile(source / "db.sqlite", folder / "kb.sqlite")
    else:
        plant((source / "schema.sql").read_text(), questions, folder / "kb.sqlite", chance)
    kb = open_kb((folder / "kb.sqlite").absolute(), Registry())
    with kb.consistent():
        labelled = list(_labelled(questions, kb))
    glossary = Glossary(labelled, kb.schema)
    write_schema(folder, kb, lambda document: glossary.written_into(document, kb.shortened))
    records = [
        {
            "qid": record["qid"],
            "question": record["question"],
            "s_expression": forms.to_text(glossary.with_terms(record, form), kb.shortened),
        }
        for record, form in labelled
    ]
    write_questions(folder, [*records, *_declined(labelled, kb, chance)])


def write_databases(data, target):
    sources = [
        each for each in sorted(data.glob("databases/train/*")) if each.name not in SET_ASIDE
    ]
    for source in console.track(sources, "Databases"):
        with console.quiet():
            write_once(target / source.name, partial(write_database, source))
