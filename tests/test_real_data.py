"""Against the GrailQA, WebQSP and GraphQuestions samples that KBQA_TEST_DATA names."""

import gzip
import json

import pytest

import kbqa
from helpers import read, write
from kbqa.forms import parse, to_text
from kbqa.testing import check_component
from kbqa_plugins.readers.graphquestions import GraphQuestions


def test_every_gold_form_gives_its_listed_answers(real_data, cli):
    folder = real_data / "grailqa"
    records = read(folder / "train.json") + read(folder / "dev.json")
    listed = write("forms.txt", "\n".join(record["s_expression"] for record in records))
    done = cli("query", "--kb", folder / "kb.nt.gz", "--file", listed, "--json")
    expected = [sorted({a["answer_argument"] for a in record["answer"]}) for record in records]
    assert list(map(json.loads, done.out.splitlines())) == expected


def test_scores_agree_with_the_official_scorer(real_data):
    folder = real_data / "grailqa" / "scoring"
    metrics = kbqa.evaluate(folder / "gold.json", folder / "predictions.json", per_question=True)
    assert (metrics["overall"]["em"], metrics["overall"]["f1"]) == (51.35, 58.61)
    for qid, expected in read(folder / "expected.json").items():
        found = metrics["per_question"][qid]
        assert (found["em"], found["f1"]) == pytest.approx(
            (expected["em"], expected["f1"]), abs=1e-5
        )


def test_real_forms_parse_and_print_back(real_data):
    lines = gzip.decompress((real_data / "formats" / "forms.txt.gz").read_bytes()).decode()
    parsed = list(map(parse, lines.splitlines()))
    assert len(parsed) == 7146
    assert [parse(to_text(form)) for form in parsed] == parsed


@pytest.mark.parametrize(
    ("reader", "name"),
    [
        ("grailqa", "grailqa_test_public.json"),
        ("graphquestions", "graphquestions.json"),
        ("webqsp", "webqsp_official_partial.json"),
        ("webqsp", "webqsp_with_sexpr.json"),
    ],
)
def test_readers_keep_their_contract_on_real_files(real_data, reader, name):
    check_component("reader", reader, sample=real_data / "formats" / name)


def test_graphquestions_records_without_a_form_get_one_from_sparql(real_data):
    records = read(real_data / "formats" / "graphquestions.json")
    bare = write("bare.json", [record | {"s_expression": None} for record in records])
    examples = GraphQuestions(GraphQuestions.Options(), None).read(bare)
    assert all(example.form for example in examples)


def test_a_split_has_three_levels_and_holds_out_domains(real_data):
    counts = kbqa.split(real_data / "grailqa" / "train.json", "split", hold_out=["music"])
    assert all(counts["test"][level] for level in ("i.i.d.", "compositional", "zero-shot"))
    parts = [read(f"split/{name}.json") for name in ("train", "dev", "test")]
    assert len({record["qid"] for part in parts for record in part}) == sum(map(len, parts)) == 3189
    assert not any(" music." in record["s_expression"] for record in parts[0])
