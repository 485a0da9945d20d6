"""The scripts that make the general parser's training data. The questions are model-written."""

import json
import sqlite3
import sys
from contextlib import closing, suppress

import pytest
import yaml

import kbqa
from helpers import ROOT, write
from kbqa import forms
from kbqa_plugins.generators.templates.choosing import Chooser
from kbqa_plugins.models.general.derivations import derivation_of
from kbqa_plugins.models.general.plan import Inexpressible

sys.path.append(str(ROOT / "scripts" / "general"))
import generate
from bird import write_database
from planting import plant
from unanswerable import SMALL_TALK

SCHEMA = """
CREATE TABLE kiln (id INTEGER PRIMARY KEY, name TEXT, fuel TEXT, built DATE);
CREATE TABLE firing (
    id INTEGER PRIMARY KEY, kiln_id INTEGER REFERENCES kiln, result TEXT,
    sold REAL, spent REAL, heat INTEGER, day DATE
);
"""
JOINED = "FROM firing f JOIN kiln k ON k.id = f.kiln_id"
QUESTIONS = [
    (
        "How many firings in Old Bess were hotter than 900?",
        f"SELECT COUNT(f.id) {JOINED} WHERE k.name = 'Old Bess' AND f.heat > 900",
        "",
    ),
    (
        "Which wood kilns had spoilt firings?",
        f"SELECT k.name {JOINED} WHERE k.fuel = 'wood' AND f.result = 'X9'",
        "spoilt refers to result = 'X9'",
    ),
    (
        "What is the average margin of the firings in 2019?",
        "SELECT ROUND(AVG(sold - spent), 2) FROM firing WHERE day LIKE '2019%'",
        "margin = SUBTRACT(sold, spent)",
    ),
    (
        "What percentage of firings were in gas kilns?",
        f"SELECT SUM(IIF(k.fuel = 'gas', 1, 0)) * 1.0 / COUNT(f.heat) {JOINED}",
        "",
    ),
]
RECORDS = [
    {"qid": f"kilns-{number}", "question": question, "sql": sql, "evidence": hint}
    for number, (question, sql, hint) in enumerate(QUESTIONS)
]


def planned(folder):
    """The labelled questions for which the parser has a plan."""
    system = kbqa.load(folder)._system
    system.prepare(system.spec.inference_parts())
    spec, model, found = system.spec, system.env.build(system.spec.model), []
    for example in (each for each in system.labelled(folder / "train.json") if each.form):
        question = example.question
        context = system.context(question, system.link(question, spec.linker), spec.vocabulary)
        with suppress(Inexpressible):
            derivation_of(model.linked(context), example.form)
            found.append(example)
    return found


def test_planted_rows_meet_each_query_and_keep_their_keys():
    plant(SCHEMA, RECORDS, "kilns.db", Chooser(0))
    with closing(sqlite3.connect("kilns.db")) as client:
        results = [client.execute(record["sql"]).fetchall() for record in RECORDS[1:]]
        assert all(rows and rows[0][0] for rows in results)
        assert not client.execute("PRAGMA foreign_key_check").fetchall()


def test_hints_become_terms_and_sql_becomes_the_form_that_was_meant(tmp_path):
    write(tmp_path / "kilns" / "schema.sql", SCHEMA)
    write(tmp_path / "kilns" / "questions.json", RECORDS)
    (folder := tmp_path / "folder").mkdir()
    write_database(tmp_path / "kilns", folder)
    schema = yaml.safe_load((folder / "schema.yaml").read_text())
    assert schema["relations"]["db:firing.result"]["values"] == {"X9": ["spoilt"]}
    assert schema["terms"]["margin"]["form"] == "(SUB db:firing.sold db:firing.spent)"
    written = [each.get("s_expression") for each in json.loads((folder / "train.json").read_text())]
    assert written[2] == "(AVG (WITHIN db:firing.day 2019) term:margin)"
    assert written[3].startswith("(PERCENT") and written[3].endswith("(COUNT db:firing))")
    assert len(planned(folder)) == len(RECORDS)


@pytest.mark.parametrize(
    ("writer", "arguments"),
    [(generate.write_world, ("racks", 0)), (generate.write_world_of_tables, ("repairs", 2))],
)
def test_nearly_every_generated_question_has_a_plan(tmp_path, writer, arguments):
    writer(*arguments, tmp_path)
    found = planned(tmp_path)
    written = json.loads((tmp_path / "train.json").read_text())
    assert len(found) > 0.94 * sum("s_expression" in each for each in written) > 170
    taught = {name for example in found for name in forms.functions_of(example.form)}
    assert {"PERCENT", "SUB", "GROUP", "MINUS", "ARGMAX"} <= taught
    assert sum(bool(each.question.after) for each in found) > 15


def test_no_small_talk_is_a_question_of_the_benchmark():
    files = (ROOT / "benchmarks" / "colleagues").glob("*.yaml")
    asked = {
        record["question"].lower().strip("?!.")
        for file in files
        for record in yaml.safe_load(file.read_text())["questions"]
    }
    assert "tell me a joke" in asked and asked.isdisjoint(SMALL_TALK.split("|"))
