import json
from pathlib import Path

import pytest

import kbqa
from helpers import PREFIXES, process, read, write
from kbqa.data.ontology import read_ontology
from kbqa.forms import parse
from kbqa.schema import RelationInfo
from kbqa_plugins.readers.table import TableReader

STAFF = (
    PREFIXES
    + """
@prefix hr: <http://example.org/hr#> .
hr:Boss rdfs:subClassOf hr:Worker .
hr:reportsTo rdfs:domain hr:Worker; rdfs:label "manager"@en .
:ann a hr:Boss; hr:fullName "Ann Lee"; hr:pay [ hr:amount "900" ]; :basedIn :New_York .
:bob a hr:Worker; hr:fullName "Bob Ray"; hr:pay [ hr:amount "80" ]; hr:reportsTo :ann .
:cy a hr:Worker; hr:fullName "Cy Poe"; hr:pay [ hr:amount "100" ]; hr:reportsTo :ann .
"""
)
HR = "<http://example.org/hr#{}>".format


def test_init_finds_what_is_declared_and_guesses_the_rest(cli):
    done = cli("init", write("staff.ttl", STAFF), "--out", "d", "--questions", 60)
    assert done.status == 0 and "guessed: " in done.out and "fullName" in done.out
    schema = read_ontology(Path("d/schema.yaml"))
    assert schema.relations[HR("amount")].value == "integer"
    assert schema.relations[HR("pay")] == RelationInfo(HR("Worker"), cardinality="one-to-one")
    assert schema.text(HR("reportsTo")) == "manager"
    assert schema.text("<http://example.org/basedIn>") == "based in"
    assert kbqa.query("d/kb.ttl", "(COUNT hr:Worker)") == ["3"]
    assert kbqa.query("d/kb.ttl", "(ARGMIN hr:Worker (JOIN hr:pay hr:amount))") == [
        "http://example.org/bob"
    ]
    records = read("d/train.json")
    assert all(record["generated"] for record in records)
    assert any("new york" in record["question"] for record in records)
    for record in records:
        assert record.get("answerable") is False or kbqa.query("d/kb.ttl", record["s_expression"])


def test_init_is_repeatable_and_keeps_edits():
    kbqa.init(graph := write("staff.ttl", STAFF), "d", questions=100)
    first, file = read("d/train.json"), Path("d/schema.yaml")
    process("init", graph, "--out", "d", "--questions", 100, PYTHONHASHSEED=7)
    assert read("d/train.json") == first

    edited = file.read_text().replace("{label: manager,", "{label: manager, also: [gaffer],")
    edited = edited.replace("{label: based in,", "{hidden: true,")
    kbqa.init(graph, write(file, edited).parent, questions=100)
    assert file.read_text() == edited
    assert "gaffer" in Path("d/train.json").read_text()
    assert "basedIn" not in Path("d/train.json").read_text()

    write(file, edited.replace("domain: 'hr:Worker'", "domain: 'hr:Wroker'"))
    with pytest.raises(kbqa.InputError, match=r"schema.yaml:\d+: .*Did you mean 'hr:Worker'"):
        kbqa.init(graph, "d")


def test_init_overwrites_no_questions_of_yours():
    mine = write("d/train.json", [{"qid": 1, "question": "who?"}])
    with pytest.raises(kbqa.InputError, match="not generated"):
        kbqa.init(write("staff.ttl", STAFF), "d")
    assert read(mine)[0]["question"] == "who?"


@pytest.mark.parametrize(
    ("turtle", "message"),
    [
        ("", "the graph is empty"),
        (PREFIXES + ":a :b :c .\n:a :b .\n", "bad.ttl:7"),
        (PREFIXES + ':a rdfs:label "A" .', "nothing to ask"),
    ],
)
def test_a_graph_that_cannot_work_gets_a_clear_message(turtle, message, cli):
    done = cli("init", write("bad.ttl", turtle), "--out", "d")
    assert done.status == 2 and message in done.err


def test_a_graph_with_no_types_works():
    facts = (f':p{n} rdfs:label "{name}"; :age {30 + n} .' for n, name in enumerate(("Ann", "Bob")))
    found = kbqa.init(write("plain.ttl", PREFIXES + "".join(facts)), "d", questions=60)
    assert found["classes"].startswith("none")
    run = kbqa.run("specs/best.yaml", data="d", overrides={"model.members": 1})
    assert run.ask("How old is Bob?").answer == ["31"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'question,answer\n"who, then?",Ann|Bob\n'),
        (
            "q.csv",
            '\ufeffMy list;;\r\n\r\nQuestion;Answers;Notes\r\nwho, then?;"Ann\nBob";\r\n;;\r\n',
        ),
        ("q.tsv", 'answer\tquestion\n"[""Ann"", ""Bob""]"\twho, then?\n'),
        ("q.jsonl", '{"question": "who, then?", "answers": ["Bob", "Ann"]}\n'),
    ],
)
def test_tables_as_people_save_them(name, text):
    submission = write("p.json", {"row-1": {"logical_form": "", "answer": ["ann", "Bob"]}})
    assert kbqa.evaluate(write(name, text), submission)["overall"] == {
        "n": 1,
        **dict.fromkeys(("em", "f1", "strict_em"), 100),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "q.csv:1: no column is named 'question'"),
        ("question,answer\nwho, then?,Ann\n", "q.csv:2: more cells"),
        ('question,answer\n"who?,Ann\n', "q.csv:2: not valid CSV"),
    ],
)
def test_a_bad_table_is_named_by_line(text, message):
    with pytest.raises(kbqa.InputError, match=message):
        kbqa.evaluate(write("q.csv", text), write("p.json", {}))


def test_a_table_may_give_forms_or_sparql():
    rows = [
        {"question": "a?", "form": "(JOIN <urn:p> <urn:o>)"},
        {"question": "b?", "sparql": "SELECT ?x { ?x <urn:p> <urn:o> }"},
        {"question": "c?", "sparql": "ASK { ?x <urn:p> <urn:o> }"},
        {"question": "d?", "sparql": "SELECT ?x { ?x ?p <urn:o> }"},
    ]
    file = write("q.jsonl", "\n".join(map(json.dumps, rows)))
    first, second, third, fourth = TableReader(TableReader.Options(), None).read(file)
    assert first.form == second.form == parse("(JOIN <urn:p> <urn:o>)")
    assert third.form == parse("(ASK (JOIN <urn:p> <urn:o>))")
    assert fourth.form is None and "no S-expression:" in fourth.gold.problem


def test_answers_alone_are_enough_to_train_and_to_score(spec):
    capitals = {"Peru": "Lima", "Kenya": "Nairobi", "Japan": "Tokyo", "Egypt": "Cairo"}
    rows = "".join(f"what is the capital of {land}?,{city}\n" for land, city in capitals.items())
    write("train.csv", f"question,answer\n{rows}what is the capital of Peru called?,Atlantis\n")
    write("dev.csv", "question,answer\nwhat is the capital of Chile?,santiago\n")
    run = kbqa.run(
        spec, overrides={"data.train": "train.csv", "data.dev": "dev.csv", "train.epochs": 20}
    )
    assert run.metrics["overall"]["em"] == 100
    assert "no form gives the answers of 1 training" in run.metrics["notices"][0]
