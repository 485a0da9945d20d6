"""Model-written questions to the bundled parser, which was not trained on this graph."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pyoxigraph
import pytest

import kbqa
from general_graph import LOAVES, bakeries
from helpers import process, write
from kbqa.spec.loading import bundled_specs
from servers import scripted


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write(tmp_path_factory.mktemp("bakeries") / "bakeries.ttl", bakeries())


@pytest.fixture(scope="module")
def parser(file):
    return kbqa.load(file)


def said(answer):
    assert not answer.declined, answer.reason
    return [answer.names.get(value, value) for value in answer.answer]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which bakeries have no loaves?", "Dough Street"),
        ("how much is the milk bun", "1"),
        ("which loaves are not baked by Crumb?", "Caraway Round|Plain Bagel|Seeded Batard"),
        ("loaves with rye or spelt flour", "Caraway Round|Dark Pumpernickel|Seeded Batard"),
        ("is Golden Oven in Marlow?", "true"),
        ("is Crumb in Marlow?", "false"),
        ("what is the total revenue of the bakeries in Marlow?", "400000"),
        ("which bakeries have a revenue over 500k?", "Crumb|Rye Corner"),
        ("which loaves cost between 2 and 4?", "Caraway Round|Plain Bagel"),
        ("which loaves cost more than the Dark Pumpernickel?", "Country Sourdough|Seeded Batard"),
        ("which bakeries opened before 1990?", "Crumb|Rye Corner"),
        ("which bakery bakes the most loaves?", "Crumb"),
        ("how many loaves does Dough Street bake?", "0"),
        ("which loaves cost more than 20?", ""),
        ("what is the population of Springfield, Belmont?", "87000"),
        ("who bakes the Seeded Battard?", "Rye Corner"),
    ],
)
def test_questions(parser, question, expected):
    answer = parser.ask(question)
    assert sorted(said(answer)) == [name for name in expected.split("|") if name]
    assert answer.confidence + sum(other.confidence for other in answer.alternatives) <= 1


def test_an_order_is_kept_and_a_table_has_rows(parser):
    assert said(parser.ask("the three cheapest loaves")) == [
        "Milk Bun",
        "Plain Bagel",
        "Caraway Round",
    ]
    answer = parser.ask("how many loaves are there for each flour?")
    assert {frozenset(row) for row in answer.rows} == {
        frozenset(row) for row in (("wheat", "3"), ("rye", "2"), ("spelt", "1"))
    }


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("which bakeries are in Atlantis?", ['"Atlantis"']),
        ("what is the phone number of Crumb?", ['"phone"']),
        ("what is the population of Springfield?", ["may mean", "Ashford", "Belmont"]),
        ("good evening, how are you?", []),
    ],
)
def test_a_refusal_says_why(parser, question, words):
    answer = parser.ask(question)
    assert answer.declined and not answer.answer and answer.reason
    assert all(word in answer.reason for word in words), answer.reason


def test_with_no_threshold_a_doubt_is_a_notice(file):
    answer = kbqa.load(file, overrides=["min_confidence=0"]).ask("population of Springfield")
    assert not answer.declined and any("may mean" in notice for notice in answer.notices)


def test_a_question_that_no_reading_fits_is_declined(file):
    strict = kbqa.load(file, overrides=["search.max_unfit=0"]).ask("which is the cheapest loaf?")
    assert strict.declined and "no reading fits" in strict.reason and strict.alternatives


def test_ask_prints_none_the_reading_and_values_beside_their_things(cli, file):
    assert cli("ask", file, "which loaves cost more than 20?").out.startswith("None")
    printed = cli("ask", file, "what are the prices of the loaves baked by Crumb?").out
    assert "Milk Bun: 1" in printed and "Reading: the prices of the" in printed
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_asking_does_not_import_torch(file):
    script = f"import sys, kbqa; kbqa.ask({str(file)!r}, 'towns'); print('torch' in sys.modules)"
    assert process("-c", script, command=[sys.executable]).stdout.strip() == "False"


def test_a_thing_with_no_class_is_still_an_answer():
    loaf = ':Plait a :Loaf; rdfs:label "Plait"; :bakedBy :Oma . :Oma rdfs:label "Oma" .'
    assert said(kbqa.ask(write("g.ttl", bakeries() + loaf), "who bakes the Plait?")) == ["Oma"]


def test_changed_facts_and_labels_take_effect_without_training():
    question = "what is the sku of the Milk Bun?"
    file = write("g.ttl", bakeries() + ":MilkBun :zq 77 . :PlainBagel :zq 78 .")
    assert kbqa.ask(file, question).answer != ["77"]
    kbqa.init(file, "folder", questions=10)
    schema = Path("folder/schema.yaml")
    schema.write_text(schema.read_text().replace("label: zq,", "label: zq, also: [sku],"))
    assert kbqa.ask("folder", question).answer == ["77"]
    write(file, bakeries().replace(":price 1;", ":price 9;"))
    assert said(kbqa.ask(file, "what is the most expensive loaf?")) == ["Milk Bun"]


def test_a_database_a_folder_of_tables_and_an_endpoint_can_be_asked():
    rows = [(name, price) for name, (_, price, _) in LOAVES.items()]
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.execute("CREATE TABLE loaf (name TEXT, price INTEGER)")
        database.executemany("INSERT INTO loaf VALUES (?, ?)", rows)
    write("tables/loaf.csv", "name,price\n" + "".join(f"{a},{b}\n" for a, b in rows))
    store = pyoxigraph.Store()
    store.load(bakeries(), pyoxigraph.RdfFormat.TURTLE)
    with scripted(store) as url:
        for graph in ("shop.db", "tables", url):
            assert said(kbqa.ask(graph, "which is the cheapest loaf?")) == ["Milk Bun"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.ttl"], "not a run folder or a graph: it does not exist"),
        (["."], "not a run folder (no run.json)"),
        (["demo", "--set", "model.encoder.layers=2"], "needs training"),
    ],
)
def test_what_cannot_be_opened_is_named(cli, arguments, message):
    done = cli("ask", arguments[0], "who?", *arguments[1:])
    assert done.status == 2 and message in done.err


def test_own_examples_are_learnt_and_the_changes_reported(cli, charts):
    write("data/kb.ttl", bakeries())
    pairs = [
        (f"what is the vintage of {name}?", f"(JOIN (R :opened) :{name.replace(' ', '')})")
        for name in ("Crumb", "Rye Corner", "Golden Oven")
    ]
    write("data/train.jsonl", "\n".join(json.dumps({"question": q, "form": f}) for q, f in pairs))
    write("data/dev.csv", "question,answer\nwhich is the cheapest loaf?,Milk Bun\n")
    done = cli("run", "general", "--data", "data", "--out", "run")
    changes = kbqa.load("run").metrics["adaptation"]
    assert done.status == 0 and "Adapting, on 3 train questions" in done.out
    assert changes["train"]["after"] == 100 and not changes["dev"]["worse"]
    assert kbqa.ask("run", "what is the vintage of Dough Street?").answer == ["2015-03-01"]


def test_with_no_train_file_the_weights_are_taken_as_they_are():
    write("data/kb.ttl", bakeries())
    write("data/dev.csv", "question,answer\nwhich is the cheapest loaf?,Milk Bun\n")
    run = kbqa.run("general", data="data", out="run")
    assert run.metrics["overall"]["f1"] == 100 and "adaptation" not in run.metrics


def test_the_bundled_weights_are_under_ten_megabytes():
    files = [path for path in (bundled_specs() / "general").rglob("*") if path.is_file()]
    assert 10**6 < sum(path.stat().st_size for path in files) < 10**7
