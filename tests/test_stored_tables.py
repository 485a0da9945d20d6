"""What 15337cc stored about tables, whose rows it numbered. scripts/record_tables.py made it."""

import tarfile
from pathlib import Path

import pytest

import kbqa
from databases import Database
from helpers import ROOT, read, write
from kbqa.forms import entities_of
from kbqa.text import fold

BIRCH = "(JOIN <urn:kbqa:schema#product.maker_id> <urn:kbqa:id/maker=20>)"
CEDAR = BIRCH.replace("=20", "=30")


@pytest.fixture(autouse=True)
def stored():
    with tarfile.open(ROOT / "tests" / "released" / "15337cc-tables.tar.xz") as archive:
        archive.extractall(filter="data")


def test_a_stored_run_answers_as_it_did_and_says_that_its_data_is_a_copy():
    run = kbqa.load("run", data="data")
    for question, expected in read("recorded.json").items():
        answer = run.ask(question)
        assert sorted(answer.names.get(cell, cell) for cell in answer.answer) == expected != []
    assert any("is a copy" in notice for notice in answer.notices)
    run.predict("data/dev.json", "now.json")
    now = kbqa.evaluate("data/dev.json", "now.json", kb="data/kb.sqlite")
    assert now["overall"]["f1"] >= run.metrics["overall"]["f1"] > 50


@pytest.mark.parametrize("folder", ["data", "data_of_files"])
def test_the_generated_questions_of_a_stored_folder_keep_their_rows(folder):
    system = kbqa.load(folder)._system
    examples = [e for e in system.labelled(Path(folder, "train.json")) if e.gold.answerable]
    named = [(name, e.question) for e in examples for name in entities_of(e.form)]
    labels = system.env.kb.labels([name for name, _ in named])
    assert named and all(
        any(word[:4] in question.text for word in fold(labels[name]).split())
        for name, question in named
    )


@pytest.mark.parametrize("is_edited", [False, True])
def test_init_points_a_stored_folder_to_its_source(is_edited):
    schema = Path("data/schema.yaml")
    if is_edited:
        write(schema, schema.read_text().replace("label: price", "label: price, also: [tag]"))
    assert "kb.sqlite" in kbqa.init("shop.db", "data", questions=20)["no longer read"]
    Database("sqlite", "shop.db").run("INSERT INTO maker VALUES (50, 'Elm Yard')")
    answer = kbqa.ask("data", "how many makers are there?")
    assert (
        answer.answer == ["5"] and not answer.notices and ("tag" in schema.read_text()) == is_edited
    )


def scores(cli):
    write("given.json", {"row-1": {"logical_form": BIRCH}, "row-2": {"logical_form": CEDAR}})
    done = cli("evaluate", "corrections.csv", "given.json", "--kb", "shop.db", "--json")
    return done.out, " ".join(done.err.split())


def test_corrections_are_migrated_while_the_data_is_unchanged():
    write("given.json", {"row-1": {"logical_form": BIRCH}, "row-2": {"logical_form": CEDAR}})
    assert kbqa.evaluate("corrections.csv", "given.json", kb="shop.db")["overall"]["em"] == 100
    question = Path("corrections.csv").read_text().splitlines()[1].partition(",")[0]
    answer = kbqa.ask("shop.db", question, questions="corrections.csv")
    assert answer.correction and answer.logical_form == BIRCH


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM maker WHERE id = 10",
        "DELETE FROM maker WHERE id IN (20, 30);"
        "INSERT INTO maker VALUES (21, 'Birch'), (31, 'Yard')",
    ],
)
def test_a_correction_is_never_given_to_another_row(change, cli):
    Database("sqlite", "shop.db").run(change)
    said = scores(cli)[1]
    assert (
        "2 of 2 records have no usable gold form: row-1, row-2" in said and "by its place" in said
    )


def test_a_place_in_a_form_is_refused():
    with pytest.raises(kbqa.InputError, match="Write its key"):
        kbqa.query("shop.db", "(JOIN db:product.maker_id id:maker_2)")
