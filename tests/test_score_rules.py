"""What counts as the same number, and as a right empty result."""

import pytest

import kbqa
from helpers import PREFIXES, write
from kbqa.evaluation.rows import has_right_rows
from kbqa.values import Rows

GRAPH = ':a a :Tool; :price 12.5; :version "1.1" . :b a :Tool; :price 10; :version "1.10", "beta" .'


def f1(gold, predictions, **options):
    files = write("gold.json", gold), write("predictions.json", predictions)
    scores = kbqa.evaluate(*files, per_question=True, **options)["per_question"]
    return {qid: score["f1"] for qid, score in scores.items()}


@pytest.mark.parametrize(
    ("gold", "given", "is_same"),
    [
        ("1234567.89", "1234572.10", False),
        ("123456789012.35", "123456789012.36", False),
        ("06800", "6800", False),
        (str(2**53 + 1), str(2**53), False),
        ("1.10", "1.1", False),
        ("12.50", "12.5", True),
        ("22.50", "22.5", True),
        ("12", "1.2e1", True),
        ("57421.85666666667", "57421.85666667", True),
    ],
)
def test_rows_and_answers_have_one_rule_for_numbers(gold, given, is_same):
    questions = [
        {"id": "rows", "question": "what?", "rows": [[gold]]},
        {"id": "answer", "question": "what?", "answer": [gold]},
    ]
    prediction = {"logical_form": ":Tool", "answer": [given]}
    kb = write("kb.ttl", PREFIXES + GRAPH)
    scores = f1(questions, {"rows": prediction, "answer": prediction}, kb=kb)
    assert scores == {"rows": is_same, "answer": is_same}
    assert has_right_rows([[given]], Rows(((gold,),)), {}) == (is_same or gold == "1.10")


def test_a_right_empty_answer_scores_on_a_qald_file():
    predictions = {
        "empty": {"logical_form": "(JOIN <urn:p> <urn:o>)", "answer": []},
        "formless": {"answer": []},
        "declined": {"logical_form": "(JOIN <urn:p> <urn:o>)", "answer": [], "declined": True},
        "gave up": {"logical_form": "", "answer": []},
        "wrong": {"answer": ["urn:s"]},
    }
    record = {
        "question": [{"language": "en", "string": "who?"}],
        "answers": [{"head": {"vars": ["x"]}, "results": {"bindings": []}}],
    }
    gold = {"questions": [record | {"id": qid} for qid in (*predictions, "missing")]}
    assert [qid for qid, score in f1(gold, predictions).items() if score] == ["empty", "formless"]


def test_lc_quads_empty_lists_are_no_labels(capsys):
    entity, direct = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
    facts = f"<{entity}Q1> <{direct}P1> <{entity}Q2>; <{direct}P2> <{entity}Q2> ."
    record = {"uid": 7, "question": "what?", "answer": []}
    query = {"sparql_wikidata": "select distinct ?obj where { wd:Q1 wdt:P1 ?obj }"}
    right = {"logical_form": f"(JOIN (R <{direct}P2>) <{entity}Q1>)", "answer": [f"{entity}Q2"]}
    assert f1([record | query], {"row-1": right}, kb=write("kb.ttl", facts)) == {"row-1": 1}
    assert "not taken as labels" in " ".join(capsys.readouterr().err.split())
    with pytest.raises(kbqa.InputError, match="no question has labels"):
        f1([record], {"row-1": right})
