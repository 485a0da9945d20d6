import gzip

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import form_strategies
from helpers import PREFIXES, graph, write
from kbqa import forms
from kbqa.errors import FormError, InputError
from kbqa.forms import Literal, parse, to_text
from kbqa.forms.literals import XSD
from kbqa.rdf import Dialect, to_sparql


@settings(max_examples=400)
@given(form_strategies.classic | form_strategies.extended)
def test_a_form_prints_and_parses_back(form):
    assert parse(to_text(form)) == form


@given(st.text(max_size=30))
def test_any_text_stays_text_in_a_form_and_in_sparql(text):
    form = forms.Join(forms.Relation("<urn:says>"), Literal(text))
    assert parse(to_text(form)) == form
    store, says = pyoxigraph.Store(), pyoxigraph.NamedNode("urn:says")
    for name, said in (("urn:this", text), ("urn:other", f"{text}!")):
        store.add(pyoxigraph.Quad(pyoxigraph.NamedNode(name), says, pyoxigraph.Literal(said)))
    assert [x.value for (x,) in store.query(to_sparql(form, Dialect()))] == ["urn:this"]


@pytest.mark.parametrize(
    "text",
    ["", "(AND a.b", "(JOIN a.b m.1))", "(FOO a b)", "(JOIN a.b)", "(lt a.b m.1)", "(" * 9999],
)
def test_a_malformed_form_is_refused(text):
    with pytest.raises(FormError):
        parse(text)


@pytest.mark.parametrize(
    ("form", "answers"),
    [
        ("(COUNT c.a)", ("3",)),
        ("(COUNT (JOIN r.p m.3))", ("0",)),
        ("(ARGMAX c.a r.v)", ("m.1", "m.2")),
        ("(ARGMAX (JOIN r.p (JOIN (R r.p) m.1)) r.v)", ("m.2",)),
        (f"(JOIN r.v 0.9^^{XSD}float)", ("m.3",)),
        (f"(JOIN r.d 1999^^{XSD}gYear)", ("m.1",)),
        (f"(le r.d 1999^^{XSD}gYear)", ("m.1", "m.2")),
        ("(JOIN (R r.d) c.a)", ("1999", "1999-01-01")),
        ("(JOIN (R r.t) m.1)", ("hello",)),
        ("(TC c.term r.from 1994)", ("m.early", "m.undated")),
        ("(TC c.term r.from 1995)", ("m.early", "m.late", "m.undated")),
        ("(TC c.term r.to 2001)", ("m.late", "m.open", "m.undated")),
        ("(TC c.term r.from NOW)", ("m.open", "m.undated")),
        ("(TC c.term r.from 1989)", ("m.undated",)),
    ],
)
def test_the_meaning_of_forms(form, answers):
    kb = graph("""
        :m.1 a :c.a; :r.v 5; :r.p :m.4; :r.d "1999-08:00"^^xsd:gYear; :r.t "hello"@en, "salut"@fr .
        :m.2 a :c.a; :r.v 5.0; :r.p :m.4; :r.d "1999-01-01"^^xsd:date .
        :m.3 a :c.a; :r.v "0.9"^^xsd:float .
        :m.early a :c.term; :r.from "1990"^^xsd:gYear; :r.to "1995-01-20"^^xsd:date .
        :m.late a :c.term; :r.from "1995-12-31"^^xsd:date; :r.to "2001"^^xsd:gYear .
        :m.open a :c.term; :r.from "2001-06"^^xsd:gYearMonth .
        :m.undated a :c.term .
    """)
    assert kb.execute(parse(form)) == answers


@pytest.mark.parametrize("suffix", ["nt", "ttl", "rdf", "nq", "nt.gz", "rdf.gz"])
def test_every_rdf_format_gives_the_same_answers(suffix, cli, tmp_path):
    syntax = pyoxigraph.RdfFormat.from_extension(suffix.removesuffix(".gz"))
    triples = pyoxigraph.parse(PREFIXES + ":a :knows :b, :c .", pyoxigraph.RdfFormat.TURTLE)
    content = b"\xef\xbb\xbf" + pyoxigraph.serialize(triples, format=syntax).replace(b"\n", b"\r\n")
    file = tmp_path / f"graph.{suffix}"
    file.write_bytes(gzip.compress(content) if suffix.endswith("gz") else content)
    form = "(JOIN (R <http://example.org/knows>) <http://example.org/a>)"
    done = cli("query", "--kb", file, form, "--json")
    assert done.out == '["http://example.org/b", "http://example.org/c"]\n'


def test_an_interrupted_build_leaves_no_index(empty_cache, monkeypatch):
    import numpy as np

    with monkeypatch.context() as patched:
        patched.setattr(np, "save", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt()))
        with pytest.raises(KeyboardInterrupt):
            graph(":m.1 :r.p :m.2 .").prepare()
    assert not [path for path in (empty_cache / "index-graph").iterdir() if path.is_dir()]
    assert graph(":m.1 :r.p :m.2 .").execute(parse("(JOIN r.p m.2)")) == ("m.1",)


def test_a_hub_meets_its_budget_and_is_reported():
    kb = graph("\n".join(f":m.{n} :r.in :m.hub; :r.v {n} ." for n in range(50)), max_neighbours=10)
    assert kb.paths(forms.Entity("m.hub"), 2).truncated
    assert not kb.paths(forms.Entity("m.1"), 1).truncated
    assert len(kb.execute(parse("(JOIN r.in m.hub)"))) == 50


def test_a_bad_line_of_a_forms_file_is_named(cli):
    graph(":a :p :b .")
    done = cli("query", "--kb", "graph.ttl", "--file", write("forms.txt", "(JOIN :p :b)\n\n(AND\n"))
    assert done.status == 2 and "forms.txt:3" in done.err


def test_an_xml_entity_bomb_is_refused():
    from kbqa import query

    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    write("bomb.rdf", f'<!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r>&e9;</r>')
    with pytest.raises(InputError, match="limit"):
        query("bomb.rdf", "<urn:x>")
