import pytest

import kbqa
from helpers import read, write
from kbqa.evaluation.levels import Seen
from kbqa.evaluation.matching import exact_match
from kbqa.evaluation.scoring import linking_scores
from kbqa.forms import parse
from kbqa.schema import RelationInfo, Schema
from kbqa.testing import demo_folder

SCHEMA = Schema(
    {
        "f.by": RelationInfo("f.film", "f.director"),
        "f.made": RelationInfo("f.director", "f.film"),
        "f.in": RelationInfo("f.film", "f.land"),
    },
    {"f.film": ("f.work",), "f.director": (), "f.land": (), "f.work": ()},
    {"f.by": "f.made", "f.made": "f.by"},
)


@pytest.mark.parametrize(
    ("first", "second", "official", "strict"),
    [
        ("(JOIN f.by m.1)", "(AND f.film (JOIN (R f.made) m.1))", True, True),
        (
            "(AND (JOIN f.by m.1) (JOIN f.in m.2))",
            "(AND (JOIN f.in m.2) (JOIN f.by m.1))",
            True,
            True,
        ),
        ("(AND f.work (JOIN f.by m.1))", "(AND f.film (JOIN f.by m.1))", False, False),
        ("(AND x.unknown (JOIN f.by m.1))", "(JOIN f.by m.1)", True, False),
        ("(JOIN x.one m.1)", "(JOIN x.other m.1)", False, False),
        ("(COUNT (JOIN f.by m.1))", "(JOIN f.by m.1)", False, False),
    ],
)
def test_exact_match(first, second, official, strict):
    assert exact_match(parse(first), parse(second), SCHEMA) is official
    assert exact_match(parse(first), parse(second), SCHEMA, strict=True) is strict


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("(OR m.1 (OR m.2 m.3))", "(OR (OR m.3 m.1) m.2)", True),
        ("(ASK (AND m.1 (AND x.a x.b)))", "(ASK (AND (AND x.b m.1) x.a))", True),
        ("(MINUS x.a (JOIN f.by m.1))", "(MINUS x.a (AND f.film (JOIN (R f.made) m.1)))", True),
        ("(AVG f.film (JOIN f.by x.age))", "(AVG f.film (JOIN (R f.made) x.age))", True),
        ("(ASC f.film (JOIN f.by x.age))", "(ASC f.film (JOIN (R f.made) x.age))", True),
        ('(CONTAINS x.name "Ab")', '(CONTAINS x.name "aB")', True),
        ("(MINUS m.1 m.2)", "(MINUS m.2 m.1)", False),
        ("(OR m.1 (AND m.2 m.3))", "(AND (OR m.1 m.2) m.3)", False),
        ("(ASK (AND f.film m.1))", "(ASK (AND f.land m.1))", False),
        ("(ASK (JOIN f.by m.1))", "(ASK (JOIN (R f.by) m.1))", False),
        ("(ASK (AND x.a (ARGMAX x.b x.n)))", "(ASK (ARGMAX (AND x.a x.b) x.n))", False),
        ("(FIRST 2 (ASC f.film x.n))", "(FIRST 3 (ASC f.film x.n))", False),
        ("(HAVING f.film (gt x.n 2))", "(HAVING f.film (ge x.n 2))", False),
        ("(BEFORE x.on 1996)", "(BEFORE x.on 1997)", False),
        ("(TABLE f.film IT)", "f.film", False),
    ],
)
def test_exact_match_of_the_other_operators(first, second, same):
    for strict in (False, True):
        assert exact_match(parse(first), parse(second), SCHEMA, strict=strict) is same


def test_a_template_has_no_count_and_no_date():
    seen = Seen([parse("(FIRST 2 (ASC (BEFORE x.on 1996) x.n))")], SCHEMA)
    assert seen.level(parse("(FIRST 5 (ASC (BEFORE x.on 2001-03) x.n))")) == "i.i.d."
    assert seen.level(parse("(FIRST 2 (DESC (BEFORE x.on 1996) x.n))")) == "zero-shot"


def test_levels():
    seen = Seen([parse("(JOIN f.by m.1)"), parse("(COUNT (JOIN f.in m.1))")], SCHEMA)
    asked = ("(JOIN f.by m.2)", "(COUNT (JOIN f.by m.1))", "(JOIN x.new m.1)")
    assert [seen.level(parse(text)) for text in asked] == ["i.i.d.", "compositional", "zero-shot"]


def test_linking_scores_are_pooled_and_per_question():
    form = parse("(JOIN f.by m.1)")
    scores = linking_scores([(["m.1"], form), (["m.2", "m.3", "m.4"], form)])
    assert (scores["pooled"]["precision"], scores["per_question"]["precision"]) == (25, 50)


@pytest.fixture
def gold():
    records = [
        {"qid": n, "question": "q", "s_expression": "m.1", "answer": ["a", "b"]} for n in (1, 2)
    ]
    return write("gold.json", records)


def test_a_missing_prediction_stays_in_the_mean(gold):
    lines = write("predictions.jsonl", '{"qid": 1, "logical_form": "m.2", "answer": ["a"]}\n')
    metrics = kbqa.evaluate(gold, lines)
    assert (metrics["overall"]["n"], metrics["overall"]["f1"], metrics["missing"]) == (2, 33.33, 1)


def test_predictions_for_other_questions_are_an_error(gold, cli):
    done = cli("evaluate", gold, write("other.json", {"9": {"logical_form": "m.1", "answer": []}}))
    assert done.status == 2 and "none of its qids" in done.err and not done.out


def test_a_split_is_repeatable_and_overwrites_nothing():
    questions = demo_folder() / "train.json"
    assert kbqa.split(questions, "first") == kbqa.split(questions, "second")
    assert read("first/dev.json") == read("second/dev.json")
    with pytest.raises(kbqa.InputError, match="exists already"):
        kbqa.split(questions, "first")
