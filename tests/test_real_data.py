"""Against the GrailQA, WebQSP and GraphQuestions samples that KBQA_TEST_DATA names."""

import gzip
import json
import re

import pyoxigraph
import pytest

import kbqa
from helpers import read, write
from kbqa.discovery.registry import Registry
from kbqa.forms import classes_of, parse, to_text
from kbqa.forms.literals import XSD
from kbqa.inspection.type_check import why_inapplicable
from kbqa.surveying.opening import open_kb
from kbqa.testing import check_component
from kbqa.values import first_column
from kbqa_plugins.common.schemas.namespaces import FREEBASE
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.graphquestions import GraphQuestions
from spider_graphs import graph_files, judge, questions, rows_of


def test_every_gold_form_gives_its_listed_answers(real_data, cli):
    folder = real_data / "grailqa"
    records = read(folder / "train.json") + read(folder / "dev.json")
    listed = write("forms.txt", "\n".join(record["s_expression"] for record in records))
    done = cli("query", "--kb", folder / "kb.nt.gz", "--file", listed, "--json")
    expected = [sorted({a["answer_argument"] for a in record["answer"]}) for record in records]
    assert list(map(json.loads, done.out.splitlines())) == expected


# The listed result is at odds with the language.
OTHERWISE_LISTED = {
    "college_2-164": "an average has the noise of SQLite's floats",
    "school_finance-25": "the SQL has a second sort key",
    **dict.fromkeys(
        ("station_weather-1", "station_weather-2", "train_station-12", "train_station-15"),
        "the SQL sorts times as text, so 17:15 comes before 4:49",
    ),
}


def test_every_form_of_the_small_graphs_gives_its_listed_rows_and_is_well_typed(real_data):
    differing, refused, count = set(), set(), 0
    for file in graph_files(real_data, "train") + graph_files(real_data, "dev"):
        kb, is_right = open_kb(file, Registry()), judge(real_data, file)
        for record in questions(file):
            form = kb.resolve(parse(record["s_expression"]))
            rows, count = rows_of(kb, form), count + 1
            if not is_right(rows, record):
                differing.add(record["qid"])
            if why_inapplicable(form, first_column(rows), kb):
                refused.add(record["qid"])
    assert count > 4000 and differing == set(OTHERWISE_LISTED)
    # It compares dates with the string "1995", which none can pass.
    assert refused == {"tracking_software_problems-42"}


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


def from_sparql(records):
    bare = write("bare.json", [record | {"s_expression": None} for record in records])
    return [example.form for example in GraphQuestions(GraphQuestions.Options(), None).read(bare)]


def listed_answers(record):
    return tuple(sorted({answer["answer_argument"] for answer in record["answer"]}))


def test_forms_converted_from_grailqas_sparql_give_the_listed_answers(real_data):
    folder = real_data / "grailqa"
    records = [record for record in read(folder / "dev.json") if "sparql_query" in record]
    kb = open_kb(folder / "kb.nt.gz", Registry())
    assert len(records) > 400
    narrower = 0
    for record, form in zip(records, from_sparql(records), strict=True):
        found, listed = kb.execute(form), listed_answers(record)
        # The listed answers are those of the form, which omits the inner classes of its SPARQL.
        assert set(found) <= set(listed)
        narrower += found != listed
        assert found == listed or len(classes_of(form)) > 1
    assert narrower < 10


def planted(record):
    """The facts that a question implies, and for each a near miss that lacks it."""
    query, lines = record["graph_query"], []
    tries = [(answer, None) for answer in listed_answers(record)]
    tries += [(f"m.miss{number}", edge) for number, edge in enumerate(query["edges"])]
    for answer, lacking in tries:
        names = {}
        for node in query["nodes"]:
            names[node["nid"]] = node["id"]
            if node["node_type"] == "class":
                names[node["nid"]] = answer + ("" if node["question_node"] else f"_{node['nid']}")
                lines.append(f":{names[node['nid']]} :type.object.type :{node['id']} .")
        for edge in (edge for edge in query["edges"] if edge is not lacking):
            lines.append(f":{names[edge['start']]} :{edge['relation']} :{names[edge['end']]} .")
    return "@prefix : <http://rdf.freebase.com/ns/> .\n" + "\n".join(lines)


def test_forms_converted_from_graphquestions_give_the_listed_answers(real_data):
    records, checked = read(real_data / "formats" / "graphquestions.json"), 0
    for record, form in zip(records, from_sparql(records), strict=True):
        kinds = {node["node_type"] for node in record["graph_query"]["nodes"]}
        kinds |= {answer["answer_type"] for answer in record["answer"]}
        if record["function"] == "none" and kinds == {"class", "entity", "Entity"}:
            found = kbqa.query(write("planted.ttl", planted(record)), to_text(form))
            assert tuple(found) == listed_answers(record)
            checked += 1
    assert checked >= 10


def test_forms_converted_from_webqsp_give_what_their_sparql_gives(real_data):
    file, store = real_data / "webqsp" / "kb.nt.gz", pyoxigraph.Store()
    store.bulk_load(gzip.decompress(file.read_bytes()), pyoxigraph.RdfFormat.N_TRIPLES)
    kb, answered = open_kb(file, Registry()), 0
    records = read(real_data / "formats" / "webqsp_with_sexpr.json")
    records = records["Questions"] if isinstance(records, dict) else records
    for sparql in (each["Sparql"] for record in records for each in record["Parses"]):
        if form := converted(sparql, benchmark=True)[0]:
            standard = re.sub(r"ns:([\w.]+\w)", rf"<{FREEBASE}\1>", sparql.replace(" OR ", " || "))
            rows = store.query(
                standard.replace("xsd:datetime", "xsd:dateTime"), prefixes={"xsd": XSD}
            )
            expected = tuple(sorted({kb.dialect.answer(x.value) for (x,) in rows}))
            assert kb.execute(form) == expected, sparql
            answered += bool(expected)
    assert answered >= 3


def test_a_split_has_three_levels_and_holds_out_domains(real_data):
    counts = kbqa.split(real_data / "grailqa" / "train.json", "split", hold_out=["music"])
    assert all(counts["test"][level] for level in ("i.i.d.", "compositional", "zero-shot"))
    parts = [read(f"split/{name}.json") for name in ("train", "dev", "test")]
    assert len({record["qid"] for part in parts for record in part}) == sum(map(len, parts)) == 3189
    assert not any(" music." in record["s_expression"] for record in parts[0])
