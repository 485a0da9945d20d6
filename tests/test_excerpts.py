"""Calculations, groups and repeated steps on real endpoints, which kbqa computes on an excerpt."""

from pathlib import Path

import pyoxigraph
import pytest
import yaml

import kbqa
import table_cases
from helpers import PREFIXES, write
from kbqa import forms
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.surveying.opening import open_kb
from random_tables import Forms
from servers import Virtuoso, scripted
from table_rows import agree, random_rows, result, turtle

EXAMPLE = {"kb.namespace": "http://example.org/"}
TABLES = {"kb.prefixes": {"db": "urn:kbqa:schema#", "id": "urn:kbqa:id/"}}
SHAPES = """
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
:ann a :Cook; :next (:bob :cy); :marks (1 2 6); :home [ rdfs:label "Mill"; :rooms 2 ] .
:bob a :Cook; :next (:di); :marks (4); :home [ rdfs:label "Mill"; :rooms 3 ] .
:cy a :Cook; :next :ann; :home [ :rooms 5 ]; :says "a \\"} <b>\\n\\\\u0041" .
:di a :Cook; :next () .
"""


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with Virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(params=["Oxigraph", "Virtuoso"])
def opened(request):
    """Gives a graph's text as a file and as an endpoint."""
    store = pyoxigraph.Store()

    def both(text, options, **remote):
        file, graph, url = write("graph.ttl", text), f"urn:{request.node.originalname}", own_url
        store.load(path=file)
        remote = {f"kb.{name}": value for name, value in remote.items()}
        if request.param == "Virtuoso":
            server = request.getfixturevalue("virtuoso")
            server.load(file, graph)
            url, remote = server.url, remote | {"kb.graph": graph}
        places = (file, options), (url, options | remote)
        return [open_kb(place, Registry(), changes=overriding(given)) for place, given in places]

    with scripted(store) as own_url:
        yield both


def rows(kb, text):
    """A server may spell 1000 as 1000.0."""
    found = result(kb, kb.resolve(forms.parse(text)))
    return [tuple(cell and cell.removesuffix(".0") for cell in row) for row in found]


def test_the_fixed_cases_give_their_rows(opened):
    _, endpoint = opened(turtle(table_cases.ROWS), TABLES)
    for name, (text, expected) in table_cases.CASES.items():
        assert rows(endpoint, text) == expected, name


def test_random_forms_give_what_they_do_on_the_file(opened):
    (file, endpoint), writer = opened(turtle(random_rows(2)), TABLES), Forms(2)
    # Virtuoso's index skips facts for the first two. It tells typed strings from plain ones.
    texts = [
        "(ge db:person.age 1)",
        "(TABLE (le db:sale.day 2000-02-29) IT db:sale.quantity)",
        "(JOIN rdfs:label (JOIN (R db:team.city) db:team))",
        *(writer.form() for _ in range(40)),
    ]
    expected = [rows(file, text) for text in texts]
    assert sum(map(bool, expected)) > 20
    for text, own in zip(texts, expected, strict=True):
        assert agree(rows(endpoint, text), own), text


def test_lists_blank_nodes_and_odd_texts_come_through(opened):
    lists = [f"http://example.org/{name}" for name in ("next", "marks")]
    file, endpoint = opened(PREFIXES + SHAPES, EXAMPLE, list_predicates=lists)
    expected = {
        "(JOIN (R marks) ann)": [("1",), ("2",), ("6",)],
        "(TABLE Cook (MEDIAN IT marks))": [(None,), (None,), ("2",), ("4",)],
        "(JOIN (R (PLUS next)) cy)": [("ann",), ("bob",), ("cy",), ("di",)],
        "(SUM (JOIN (R home) Cook) (MUL rooms 2))": [("20",)],
        "(GROUP cy (BY says))": [('a "} <b>\n\\u0041',)],
    }
    for text, own in expected.items():
        assert rows(file, text) == rows(endpoint, text) == own, text
    mills = "(GROUP (OR ann bob) (BY home) (SUM (JOIN (R home) IT) rooms))"
    (first, _), _ = found = rows(endpoint, mills)
    assert found == rows(file, mills) and first.startswith("_:named:Mill/")
    assert rows(endpoint, f"(SUM {first} (ADD rooms 1))") == [("3",)]


def test_only_the_facts_that_a_form_comes_to_are_fetched(opened):
    many = "".join(f":o{n} a :Order; :by :c{n // 2}; :size {n} .\n" for n in range(600))
    _, endpoint = opened(PREFIXES + many, EXAMPLE, max_facts=20)
    assert rows(endpoint, "(MEDIAN (AND Order (JOIN by c3)) size)") == [("6.5",)]
    assert rows(endpoint, "(TABLE c3 (MEDIAN (AND Order (JOIN by IT)) size))") == [("6.5",)]
    assert rows(endpoint, "(PERCENT (COUNT (lt size 150)) (COUNT Order))") == [("25",)]
    assert rows(endpoint, "(AVG Order size)") == [("299.5",)]
    with pytest.raises(FormError, match=r"kb.max_facts \(20\)"):
        rows(endpoint, "(MEDIAN Order size)")


def test_a_nested_difference_is_never_left_to_virtuoso(opened, request):
    many = "".join(f":o{n} a :Order; :size {n} .\n" for n in range(50))
    _, endpoint = opened(PREFIXES + many, EXAMPLE, max_facts=20)
    assert rows(endpoint, "(COUNT (MINUS Order (lt size 10)))") == [("40",)]
    nested = "(COUNT (MINUS Order (MINUS Order (lt size 10))))"
    if request.node.callspec.params["opened"] == "Virtuoso":
        with pytest.raises(FormError, match=r"kb.max_facts \(20\)"):
            rows(endpoint, nested)
    else:
        assert rows(endpoint, nested) == [("10",)]


def test_the_owners_terms_hold_on_an_endpoint_and_in_its_sparql():
    orders = ":a a :Order; :size 2; :price 1.5 . :b a :Order; :size 9; :price 2.5 ."
    store = pyoxigraph.Store()
    store.load(path=write("graph.ttl", PREFIXES + orders))
    kbqa.init("graph.ttl", "data", overrides=EXAMPLE, questions=10)
    schema = Path("data/schema.yaml")
    terms = {"big": {"form": "(gt size 5)"}, "cost": {"of": "Order", "form": "(MUL size price)"}}
    schema.write_text(yaml.safe_dump(yaml.safe_load(schema.read_text()) | {"terms": terms}))
    with scripted(store) as url:
        kb = open_kb(url, Registry(), schema)
        form, big = (kb.resolve(forms.parse(t)) for t in ("(SUM term:big term:cost)", "term:big"))
        assert kb.execute(form) == ("22.5",) and kb.have_answers([big]) == [True]
        assert kb.classes(big) == ("Order",) and len(kb.paths(big, 1)) == 2
        assert [x.value for (x,) in store.query(kb.sparql(form))] == ["22.5"]
