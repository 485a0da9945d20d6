"""Model-written questions and graphs, on which a plausible plan gives a wrong answer."""

import re
from contextlib import contextmanager

import pyoxigraph
import pytest

import kbqa
from helpers import ROOT, write
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.forms import Entity, parse
from kbqa.pipeline.graphs import open_kb
from kbqa_plugins.common.surfaces import SurfaceIndex
from kbqa_plugins.common.value_index import ValueIndex
from kbqa_plugins.kbs.embedded.backend import Embedded
from servers import Virtuoso, scripted

CASES = ROOT / "tests" / "cases"
PREFIXES = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


def rows(answer):
    assert not answer.declined, answer.reason
    found = answer.rows or [[cell] for cell in answer.answer]
    return [" ".join(answer.names.get(cell, cell) or "-" for cell in row) for row in found]


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with Virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(params=["embedded", "Oxigraph", "Virtuoso"])
def backend(request, tmp_path, empty_cache):
    """Opens Turtle as a knowledge base."""

    @contextmanager
    def opened(turtle):
        file = write(tmp_path / "graph.ttl", PREFIXES + turtle)
        if request.param == "embedded":
            yield open_kb(str(file), Registry())
        elif request.param == "Virtuoso":
            server, graph = request.getfixturevalue("virtuoso"), f"urn:{tmp_path.name}"
            server.load(file, graph)
            yield open_kb(server.url, Registry(), changes=overriding({"kb.graph": graph}))
        else:
            store = pyoxigraph.Store()
            store.load(path=file)
            with scripted(store) as url:
                yield open_kb(url, Registry())

    return opened


def form(text):
    return parse(re.sub(r"(?<![\w>]):(\w+)", r"<urn:x:\1>", text))


def run(kb, text):
    return kb.execute(kb.resolve(form(text)))


NAMESAKES = """
[] a :Person ; rdfs:label "Ann Lee" ; :salary 10 ; :city "Lima" .
[] a :Person ; rdfs:label "Ann Lee" ; :salary 500 ; :city "Oslo" .
[] a :Person ; rdfs:label "Ann Lee" ; :salary 10 ; :city "Oslo" .
[] a :Person ; rdfs:label "Bob Ray" ; :salary 7 .
[] a :Person ; rdfs:label "Cy/Poe" ; :home [ :street "Elm" ] .
[] a :Person ; rdfs:label "Cy/Poe" ; :home [ :street "Oak" ] .
:salt :director [ a :Person ; rdfs:label "Di Fox" ] .
:cold :director [ a :Person ; rdfs:label "Di Fox" ] .
[] a :Person ; rdfs:label "Ed Twin" ; :salary 3 .
[] a :Person ; rdfs:label "Ed Twin" ; :salary 3 .
"""


def test_blank_namesakes_have_an_id_each(backend):
    with backend(NAMESAKES) as kb:

        def of_each(name, text):
            return sorted(run(kb, text.format(node)) for node in kb.bearers(name))

        people = run(kb, ":Person")
        assert run(kb, "(COUNT :Person)") == (str(len(people)),) == ("10",)
        assert {node for node, _, _ in kb.names()} == set(people) == kb.contains(people)
        assert list(kb.labels(people).values()).count("Cy/Poe") == 2
        assert len(kb.rows(form("(TABLE :Person IT :salary)"))) == 10
        assert of_each("Ann Lee", "(JOIN (R :salary) {})") == [("10",), ("10",), ("500",)]
        assert of_each("Ann Lee", "(COUNT {})") == [("1",)] * 3
        assert of_each("Cy/Poe", "(JOIN (R :street) (JOIN (R :home) {}))") == [
            ("Elm",),
            ("Oak",),
        ]
        assert of_each("Di Fox", "(JOIN :director {})") == [("urn:x:cold",), ("urn:x:salt",)]
        assert of_each("Ed Twin", "(JOIN (R :salary) {})") == [("3",), ("3",)]
        assert kb.bearers("Bob Ray") == {"_:named:Bob%20Ray"}


def test_a_name_alone_stands_for_all_its_blank_nodes(backend):
    with backend(NAMESAKES) as kb:
        assert run(kb, "(JOIN (R :salary) _:named:Ann%20Lee)") == ("10", "500")
        assert set(kb.execute(Entity("_:named:Ann%20Lee"))) == kb.bearers("Ann Lee")
        with pytest.raises(kbqa.KbqaError, match="not the id of a blank node"):
            run(kb, "(JOIN (R :salary) _:named:Cy/Poe)")


def test_a_question_about_one_blank_namesake_must_say_which():
    parser = kbqa.load(CASES / "blank_namesakes.ttl")
    assert rows(parser.ask("How many people are there?")) == ["3"]
    assert rows(parser.ask("List the people")) == ["Ann Lee", "Ann Lee", "Bob Ray"]
    assert rows(parser.ask("What is the salary of Ann Lee in Oslo?")) == ["500"]
    answer = parser.ask("What is the salary of Ann Lee?")
    assert answer.declined and "Lima" in answer.reason and "Oslo" in answer.reason


def test_an_index_that_joined_blank_namesakes_is_not_reused(empty_cache, monkeypatch):
    def bearers():
        env = open_kb(str(CASES / "blank_namesakes.ttl"), Registry()).env
        return len(ValueIndex.of(env).with_key("ann lee")), len(
            SurfaceIndex.of(env).senses("ann lee")
        )

    with monkeypatch.context() as earlier:
        earlier.setattr(Embedded, "shared_blank_names", lambda _: frozenset())
        assert bearers() == (1, 1)
    assert bearers() == (2, 2)


PARCELS = """
:a a :Parcel ; :floor 10 ; :boxes "10" ; :price "$1,200" ; :bin "b10" ; :weight 1 .
:b a :Parcel ; :floor 9 ; :boxes "9" ; :price "$900" ; :bin "b9" ; :weight 1 .
:c a :Parcel ; :floor -2.5 ; :boxes "100" ; :price "$95" ; :weight 1 .
:d a :Parcel ; :floor -10 ; :boxes "none" ; :weight 1 .
"""


def test_numbers_in_a_table_sort_as_numbers(backend):
    with backend(PARCELS) as kb:

        def column(members, measure):
            return [row[0] for row in kb.rows(form(f"(TABLE {members} {measure} IT)"))]

        floors = ["-10", "-2.5", "9", "10"]
        assert column(":Parcel", ":floor") == floors
        assert column(":Parcel", "(SUM IT :floor)") == floors
        assert column("(DESC :Parcel :weight)", ":floor") == floors
        assert column(":Parcel", ":boxes") == ["9", "10", "100", "none"]
        assert column("(DESC :Parcel :boxes)", ":boxes") == ["100", "10", "9", "none"]
        assert column(":Parcel", ":price") == [None, "$95", "$900", "$1,200"]
        assert column(":Parcel", ":bin") == [None, None, "b10", "b9"]
