import bz2
import gzip
import lzma
import re
from pathlib import Path

import pytest

import kbqa
from graph_cases import AFTER_INIT, ALWAYS, graph_file, local_names
from helpers import CASES, PREFIXES, read, write
from kbqa import forms
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb
from kbqa.text import name_words


def initialised(name, questions=10):
    found = kbqa.init(graph_file(name), "d", questions=questions)
    return open_kb("d/kb.ttl", Registry()), found


@pytest.mark.parametrize(("name", "form", "answers"), ALWAYS)
def test_values_and_punned_classes_need_no_init(name, form, answers):
    assert local_names(kbqa.query(graph_file(name), form)) == answers


@pytest.mark.parametrize("name", sorted({case[0] for case in AFTER_INIT + ALWAYS}))
def test_forms_after_init(name):
    initialised(name)
    for _, form, answers in (case for case in AFTER_INIT + ALWAYS if case[0] == name):
        assert local_names(kbqa.query("d/kb.ttl", form)) == answers, form


def test_init_reports_the_vocabulary_and_the_owner_can_turn_it_off():
    kb, found = initialised("inverse")
    for said in ("inverse of isPointOf", "nextTo is symmetric", "suppliesAirTo is a kind of feeds"):
        assert said in found["vocabulary"]
    steps = [step for (step,) in kb.paths(kb.resolve(forms.parse("(JOIN :feeds :box2)")), 1)]
    assert forms.Relation("<http://example.org/isPointOf>", reverse=True) in steps

    text = Path("d/schema.yaml").read_text()
    write("d/schema.yaml", re.sub(r", (inverse: '\S+'|symmetric: true|parents: \[.*?\])", "", text))
    for relation, stated in (("hasPoint", "s1"), ("feeds", "box1"), ("nextTo", "ahu2")):
        assert local_names(kbqa.query("d/kb.ttl", f"(JOIN (R :{relation}) :ahu1)")) == stated


def test_a_hidden_relation_still_lends_its_facts():
    initialised("inverse")
    text = Path("d/schema.yaml").read_text()
    write("d/schema.yaml", text.replace("{label: is point of,", "{hidden: true,"))
    kb = open_kb("d/kb.ttl", Registry())
    assert list(kb.paths(forms.Entity("<http://example.org/s2>"), 1)) == [
        (forms.Relation("<http://example.org/hasPoint>", reverse=True),)
    ]


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("codes", {"version": "text", "zip": "text", "installed": "date", "checked": "date"}),
        ("postcode", {"postcode": "text", "release": "text"}),
        ("duration", {"delay": "duration", "starts": "time"}),
        ("numbers", {"tweet": "integer", "dial": "text", "build": "text", "seen": "date"}),
        ("units", {"span": "float", "mass": "float", "fee": "float"}),
    ],
)
def test_schema_yaml_shows_each_relations_values(name, kinds):
    initialised(name)
    text = Path("d/schema.yaml").read_text()
    for relation, kind in kinds.items():
        assert re.search(f":{relation}'?: .*value: {kind}", text), relation


def test_the_owner_can_correct_a_kind_of_value():
    initialised("postcode")
    write("d/schema.yaml", Path("d/schema.yaml").read_text().replace(": text", ": float"))
    assert local_names(kbqa.query("d/kb.ttl", "(ARGMAX :Town :postcode)")) == "c"


@pytest.mark.parametrize(
    ("name", "form", "reason"),
    [
        ("postcode", "(ARGMAX :Town :postcode)", "are text"),
        ("postcode", "(COUNT (gt :release 1))", "are text"),
        ("postcode", "(ARGMAX :Town :region)", "leads to things"),
        ("postcode", "(gt :absent 1)", "no facts"),
        ("units", "(ARGMAX :T :cost)", r"different units \(euro, yen\)"),
        ("duration", "(gt :delay 2)", "durations, and 2 is not one"),
        ("codes", "(gt ex:installed 2012)", "dates, and 2012 is not one"),
    ],
)
def test_a_comparison_that_cannot_apply_says_so(name, form, reason):
    with pytest.raises(kbqa.InputError, match=reason):
        kbqa.query(graph_file(name), form)


def test_a_comparison_that_nothing_passes_is_empty():
    assert kbqa.query(graph_file("units"), "(gt :mass 5000)") == []


@pytest.mark.parametrize(
    ("name", "relations", "labels"),
    [
        ("wikidata", {"author", "publication date", "title"}, {"Q22": "Robert Ray"}),
        ("mountains", {"elevation"}, {"Q1": "Etna", "Q2": "Eiger"}),
    ],
)
def test_wikidatas_conventions(name, relations, labels):
    kb, _ = initialised(name)
    assert set(map(kb.schema.text, kb.schema.relations)) == relations
    ids = {f"<http://www.wikidata.org/entity/{q}>": label for q, label in labels.items()}
    assert kb.labels(list(ids)) == ids
    assert set(ids.items()) <= {(node, text) for node, text, _ in kb.names()}


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("skosxl", {"cereals", "spelt"}),
        ("thesaurus", {"metals", "iron"}),
        ("blank", {"Salt Road", "Cy Poe"}),
        ("recipes", {"Pea Soup", "O'Neil (Jr.)"}),
        ("w3names", {"red hill", "alder estate"}),
        ("w3", {"little leo", "ann lee"}),
        ("punned", {"Beagle", "Akita"}),
        ("models", {"A320", "E190"}),
    ],
)
def test_things_have_names_and_are_asked_about(name, names, capsys):
    kb, _ = initialised(name, questions=150)
    assert "have a name" not in capsys.readouterr().err
    assert names <= {text for _, text, _ in kb.names()}
    assert not any("prefLabel" in relation for relation in kb.schema.relations)
    records = [record for record in read("d/train.json") if "s_expression" in record]
    mentioned = kb.labels([node for record in records for node in record.get("mentions", ())])
    assert names <= set(mentioned.values())
    assert all(kb.execute(kb.resolve(forms.parse(r["s_expression"]))) for r in records)


@pytest.mark.parametrize("subject", [":n{}", "_:b{}"])
def test_few_names_are_warned_of(subject, cli):
    facts = "".join(f"{subject.format(n)} a :Part; :weight {n} ." for n in range(20))
    done = cli("init", write("g.ttl", PREFIXES + facts), "--out", "d", "--questions", 20)
    assert "only 0% of the things have a name" in done.err


PETS = """:ann a :Person; rdfs:label "Ann Lee"; :phone "555 0101"; :employs :bob .
:bob a :Person; rdfs:label "Bob Ray"; :phone "555 0102" ."""


@pytest.mark.parametrize(
    ("turtle", "between", "said"),
    [
        ((CASES / "card.ttl").read_text(), "knows", "know|friend|acquaint"),
        (PREFIXES + PETS, "employs", "employ"),
    ],
    ids=["card", "phones"],
)
def test_a_generated_question_says_each_step_that_has_a_shorter_reading(turtle, between, said):
    kbqa.init(write("g.ttl", turtle), "d", questions=300)
    records = [r for r in read("d/train.json") if between in r.get("s_expression", "")]
    own_facts = [r for r in records if re.search("Homepage|mbox|phone", r["s_expression"])]
    assert len(own_facts) > 5
    assert not [r["question"] for r in own_facts if not re.search(said, r["question"])]


@pytest.mark.parametrize(
    ("twins", "words"),
    [
        (("hasHPValue", "hasHPvalue"), "has hp value"),
        (("maxRPMValue", "max_RPMvalue"), "max rpm value"),
    ],
)
def test_near_twins_get_sensible_words_and_a_note(twins, words):
    facts = ':a rdfs:label "Ash"; :{} 1 . :b rdfs:label "Box"; :{} 2 .'.format(*twins)
    found = kbqa.init(write("g.ttl", PREFIXES + facts), "d", questions=10)
    assert all(name in found["near twins, which may be typos"] for name in twins)
    labels = set(open_kb("d/kb.ttl", Registry()).schema.labels.values())
    assert labels == {words}


def test_acronyms_part_from_the_words_after_them():
    assert name_words("XMLParser userIDs HTTPStatus") == "xml parser user ids http status".split()


FACT = b"<urn:a> <urn:p> <urn:b> .\n"
XML = """<?xml version="1.0" encoding="{}"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:">
<rdf:Description rdf:about="urn:a"><e:p>5 € café</e:p></rdf:Description></rdf:RDF>"""
FROM_A = "(JOIN (R <urn:p>) <urn:a>)"


@pytest.mark.parametrize(
    ("name", "content", "form", "answer"),
    [
        (
            "shop.jsonld",
            None,
            "(ARGMAX <https://schema.org/Product> (JOIN <https://schema.org/offers> <https://schema.org/price>))",
            "http://example.org/p1",
        ),
        ("dump.ttl.bz2", None, "(ARGMIN :Firm :revenue)", "http://example.org/b"),
        ("latin1.rdf", None, "(JOIN (R <http://ex.org/v>) <http://ex.org/a>)", "é"),
        ("g.json", b'{"@id": "urn:a", "urn:p": {"@id": "urn:b"}}', FROM_A, "urn:b"),
        ("g.nt.bz2", bz2.compress(FACT), FROM_A, "urn:b"),
        ("g.nt.xz", lzma.compress(FACT), FROM_A, "urn:b"),
        ("unpacked.nt.gz", FACT, FROM_A, "urn:b"),
        ("packed.nt", gzip.compress(FACT), FROM_A, "urn:b"),
        ("utf16.nt", FACT.decode().encode("utf-16"), FROM_A, "urn:b"),
        ("g.rdf", XML.format("windows-1252").encode("cp1252"), FROM_A, "5 € café"),
        ("utf16.rdf", XML.format("UTF-16").encode("utf-16"), FROM_A, "5 € café"),
        ("a.ttl", b"<urn:a> <urn:p> <urn:b> {| <urn:since> 2020 |} .", FROM_A, "urn:b"),
        ("b.ttl", FACT + b"<< <urn:a> <urn:p> <urn:c> >> <urn:saidBy> <urn:z> .", FROM_A, "urn:b"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
def test_files_as_people_have_them_are_read(name, content, form, answer):
    Path(name).write_bytes(content or (CASES / name).read_bytes())
    assert kbqa.query(name, form) == [answer]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("owlxml.owl", None, "OWL/XML.*as Turtle"),
        ("functional.owl", None, "functional syntax.*as Turtle"),
        ("nodeid.rdf", None, "RDF/XML.*as Turtle"),
        (
            "g.owx",
            '<!-- made -->\n<owl:Ontology xmlns:owl="urn:o" ontologyIRI="urn:z"/>',
            "OWL/XML",
        ),
        ("g.owl", "# zoo\nPrefix: : <urn:z>\nOntology: <urn:z>", "Manchester.*as Turtle"),
        ("g.ttl", "<urn:a> <urn:p> .", "g.ttl:1: not valid Turtle"),
        ("g.jsonld", '{"@context": "http://127.0.0.1:9/c", "name": "x"}', "fetches none"),
        ("g.nt.xz", lzma.compress(FACT * 99)[:-20], "cut short"),
        ("g.nt.bz2", bz2.compress(FACT * 99)[:-9] + b"x" * 30, "damaged"),
        ("g.nt", FACT.decode().encode("utf-16")[:-1], "not valid UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 16 else "",
)
@pytest.mark.parametrize("lenient", [False, True])
def test_what_cannot_be_read_is_named_with_no_false_advice(name, content, said, lenient, cli):
    content = content.encode() if isinstance(content, str) else content
    Path(name).write_bytes(content or (CASES / name).read_bytes())
    done = cli("query", "--kb", name, FROM_A, "--set", f"kb.lenient={lenient}")
    assert done.status == 2 and re.search(said, done.err) and "lenient" not in done.err


def test_leniency_is_advised_where_it_helps():
    with pytest.raises(kbqa.InputError, match="lenient=true"):
        kbqa.query(write("g.nt", "<urn:a> <urn:p> <urn:b%zz> ."), FROM_A)
    assert kbqa.query("g.nt", FROM_A, overrides=["kb.lenient=true"]) == ["urn:b%zz"]


@pytest.mark.parametrize(
    ("classes", "parent"), [(26_000, lambda n: n // 50), (2000, lambda n: n - 1)]
)
def test_large_hierarchies(classes, parent):
    lines = [f":C{n} rdfs:subClassOf :C{parent(n)} ." for n in range(1, classes)]
    things = range(classes - 1, 0, -classes // 100)
    lines += [f':x{n} a :C{n}; rdfs:label "thing {n}"; :weight {n} .' for n in things]
    kbqa.init(write("g.ttl", PREFIXES + "\n".join(lines)), "d", questions=20)
    assert kbqa.query("d/kb.ttl", "(COUNT :C0)") == [str(len(things))]
