"""Lists, N3, and files whose names do not tell their syntax."""

import pyoxigraph
import pytest

import kbqa
from databases import opened
from helpers import PREFIXES, write
from kbqa.forms import parse
from servers import scripted

PAPERS = (
    PREFIXES
    + """
:p1 a :Paper; rdfs:label "Tidal Models"; :author (:a :b :c); :year 2001; :pages 9 .
:p2 a :Paper; rdfs:label "Reef Counts"; :author :b; :year 2004; :pages 20 .
:p3 a :Paper; :author () .
:a a :Person; rdfs:label "Ann Webb" . :b a :Person; rdfs:label "Bo Tran" .
:c a :Person; rdfs:label "Cy Ortiz" ."""
)


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("(JOIN (R :author) :Paper)", "abc"),
        ("(JOIN :author :b)", ["p1", "p2"]),
        ("(JOIN (R :author) :p3)", []),
    ],
)
def test_a_list_leads_to_its_members(form, expected):
    expected = [f"http://example.org/{name}" for name in expected]
    kb, store = opened(write("papers.ttl", PAPERS)), pyoxigraph.Store()
    store.load(path="papers.ttl")
    assert kbqa.query("papers.ttl", form) == expected
    assert (
        sorted(row[0].value for row in store.query(kb.sparql(kb.resolve(parse(form))))) == expected
    )
    with scripted(store) as url:
        prefixes = {"kb.prefixes": {"": "http://example.org/"}}
        kbqa.init(url, "remote", overrides=prefixes, questions=10)
        assert kbqa.query("remote", form) == expected


def test_n3s_facts_are_read_and_its_rules_are_not(cli):
    text = """:a :likes :b . :c is :likes of :a . :a :said { :a :likes :d } .
        { ?x :likes ?y } => { ?y :likes ?x } ."""
    done = cli("query", "--kb", write("g.n3", PREFIXES + text), "(JOIN (R :likes) :a)")
    assert (
        done.out.split() == ["http://example.org/b", "http://example.org/c"] and "rules" in done.err
    )


def test_n_triples_in_a_file_called_owl():
    file = write("g.owl", "<urn:a> <urn:likes> <urn:b> .\n")
    assert kbqa.query(file, "(JOIN (R <urn:likes>) <urn:a>)") == ["urn:b"]
