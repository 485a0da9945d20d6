"""Results as rows: reading them, scoring by them, and giving them."""

import random
import runpy

import pytest

import kbqa
from helpers import PREFIXES, library, read, reused, write
from kbqa.api.evaluating import read_labelled
from kbqa.data.records import as_record
from kbqa.evaluation.rows import has_right_rows
from kbqa.values import Rows
from kbqa_plugins.readers.records import result_in

SPELLINGS = (
    (1, "1.0", "1e0", 1.0000001),
    (2.5, "2.50", 2.5000001),
    ("Ann Lee", " ann  LEE", "id:ann"),
    ("2020-01-02T03:04", "2020-01-02 03:04"),
    ("nan", "inf", -0.0, "", True),
    (None,),
)
PRICES = "(TABLE (FIRST 2 (ASC :Book :price)) IT :price)"
ASKED = [
    ("who wrote Salt Roads?", "(JOIN (R :writtenBy) :b2)", [["Helena Duarte"]]),
    ("the two cheapest books", PRICES, [["Glass Harbour", 10.5], ["Winter Orchard", 11.5]]),
    ("which books cost nothing?", "(lt :price 1)", []),
    ("what do two books cost?", None, [[22]]),
]


@pytest.fixture(scope="module")
def measure(real_data):
    return runpy.run_path(real_data / "graphs" / "score.py")


@pytest.fixture
def books():
    records = [
        {
            "qid": f"q{n}",
            "question": question,
            "reworded": f"tell me {question}",
            "s_expression": form,
            "needs": "a form" if form else "no form found",
            "result": {"rows": rows} | ({"ranks": [0, 1]} if form == PRICES else {}),
        }
        for n, (question, form, rows) in enumerate(ASKED)
    ]
    write("graphs/books/kb.ttl", PREFIXES + "\n".join(library()))
    return write("graphs/books/questions.json", records).parent


def test_right_rows_are_those_of_the_data_sets_own_measure(measure):
    chance, verdicts, labels = random.Random(12), [], {"id:ann": "Ann Lee"}

    def spelt(rows, columns):
        return [[chance.choice(row[n]) for n in columns] for row in rows]

    for _ in range(4000):
        width = chance.randint(1, 3)
        rows = [chance.choices(SPELLINGS, k=width) for _ in range(chance.randint(0, 5))]
        cut = chance.randint(len(rows) // 2, len(rows))
        gold = {"rows": spelt(rows[:cut], range(width)), "ties": spelt(rows[cut:], range(width))}
        if chance.random() < 0.5:
            gold["ranks"] = sorted(chance.choices(range(4), k=cut))
        chosen = rows[: chance.choice([cut, len(rows), chance.randint(0, 5)])]
        chosen = chance.sample(chosen, len(chosen)) if chance.random() < 0.5 else chosen
        given = spelt(chosen, chance.sample(range(width), chance.choice([width] * 5 + [1])))
        verdict = has_right_rows(result_in(given, "").rows, result_in(gold, ""), labels)
        assert verdict == measure["is_right"](given, gold, labels), (given, gold)
        verdicts.append(verdict)
    assert 1000 < sum(verdicts) < 3000


def test_a_question_with_rows_needs_no_form_and_survives_being_written(books):
    examples = read_labelled(books / "questions.json", None).examples
    table, formless = examples[1].gold, examples[3].gold
    assert table.rows == Rows((("Glass Harbour", "10.5"), ("Winter Orchard", "11.5")), (0, 1))
    assert (table.level, table.reworded) == ("a form", ("tell me the two cheapest books",))
    assert (formless.form, formless.problem, formless.rows) == (None, "", Rows((("22",),)))
    copy = write(books / "copy.json", list(map(as_record, examples)))
    assert read_labelled(copy, None).examples == examples


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"rows": [[1], [1, 2]]}, "row 2 has 2 cell"),
        ({"rows": [1]}, "array of arrays"),
        ({"rows": [[[1]]]}, "a cell must be"),
        ({"rows": [[1]], "ranks": [0, 1]}, "a whole number for each row"),
        ({"rows": [[1]], "ties": [[1, 2]]}, "as many columns"),
    ],
)
def test_a_malformed_result_is_named(result, message):
    with pytest.raises(kbqa.InputError, match=f"g.json: record 1.*{message}"):
        read_labelled(write("g.json", [{"qid": 1, "question": "q", "result": result}]), None)


def test_the_papers_model_does_without_the_forms_that_it_cannot_express(data, books):
    overrides = {"train.epochs": 1, "train.share": 0.2}
    kbqa.run(data / "spec.yaml", overrides=overrides, limit=1)
    train = read(data / "train.json")
    either = f"(OR {train[0]['s_expression']} {train[1]['s_expression']})"
    write(data / "train.json", [*train, {"qid": "or", "question": "or?", "s_expression": either}])
    run = kbqa.run(data / "spec.yaml", overrides=overrides, limit=1)
    assert reused(run)["train model"]
    assert list(run.metrics["gold_problems"]["train"]) == ["or"]
    assert any("cannot express the forms of 1 training" in n for n in run.metrics["notices"])

    overrides["train.graphs"] = [str(books.absolute())]
    run = kbqa.run(data / "spec.yaml", overrides=overrides, limit=1)
    assert not reused(run)["train model"]
    assert [list(qids) for qids in run.metrics["gold_problems"]["graphs"].values()] == [["q1"]]

    write(data / "train.json", read(data / "train.json")[-1:])
    with pytest.raises(kbqa.InputError, match="can express none"):
        kbqa.run(data / "spec.yaml", limit=1)
