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
from kbqa.surveying.opening import open_kb
from kbqa.values import Question
from kbqa_plugins.common.names.surfaces import SurfaceIndex
from kbqa_plugins.common.names.value_index import ValueIndex
from kbqa_plugins.kbs.embedded.backend import Embedded
from kbqa_plugins.models.general.derivations import derivation_of
from servers import Virtuoso, scripted

CASES = ROOT / "tests" / "cases"
PREFIXES = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


def load(source):
    """These tests are about the best form, however sure the search is of it."""
    return kbqa.load(source, overrides={"min_confidence": 0})


def rows(answer):
    assert not answer.declined, answer.reason
    found = answer.rows or [[cell] for cell in answer.answer]
    return [" ".join(answer.names.get(cell, cell) or "-" for cell in row) for row in found]


def names(answer):
    return "|".join(rows(answer))


def unordered(table):
    return sorted(sorted(row.split()) for row in table.split("|"))


def matches(answer, expected):
    """A ranking may show the figure that it is by."""
    return re.fullmatch(expected.replace("|", r"(?: \d+)?\|") + r"(?: \d+)?", names(answer))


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


COSTS = ":P1 :cost 200 . :P2 :cost 350 . :P3 :cost 120 . :Robotics :cost 550 . :Soil :cost 90 .\n"
ASSETS = "".join(f":{name} rdfs:subClassOf :Asset .\n" for name in ("Printer", "Lab", "Kitchen"))


@pytest.fixture(scope="module", params=["", ASSETS], ids=["unrelated", "subclasses"])
def campus(request, tmp_path_factory):
    turtle = (CASES / "campus.ttl").read_text() + COSTS + request.param
    return load(write(tmp_path_factory.mktemp("campus") / "campus.ttl", turtle))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many printers are in each building?", "Birch 2|Cedar 1|Maple 1"),
        ("Which building has the most printers?", "Birch"),
        ("Which buildings have more than 1 lab?", "Maple"),
        ("Which buildings have a printer that costs more than 250?", "Birch"),
        ("What is the total cost of the printers in each building?", "Birch 470|Cedar -|Maple 200"),
        ("List each building and the names of its printers", "Birch P2|Birch P3|Cedar P4|Maple P1"),
    ],
)
def test_a_shared_relation_keeps_to_the_class_that_is_named(campus, question, expected):
    assert unordered(names(campus.ask(question))) == unordered(expected)


def test_a_shared_relation_reaches_every_class_if_none_is_named(tmp_path):
    staff = {"Acme": "Engineer Engineer", "Globex": "Engineer Cook Cook"}
    turtle = "".join(
        f':{firm} a :Company ; rdfs:label "{firm}" . :{firm}{n} a :{job} ; :employer :{firm} .\n'
        for firm, jobs in staff.items()
        for n, job in enumerate(jobs.split())
    )
    parser = load(write(tmp_path / "staff.ttl", PREFIXES + turtle))
    assert names(parser.ask("Which company has the most engineers?")) == "Acme"
    assert names(parser.ask("Which company has the most employees?")) == "Globex"


@pytest.mark.parametrize(
    "counted", ["(AND :Printer (JOIN :inBuilding IT))", "(JOIN :inBuilding IT)"]
)
def test_the_teacher_has_a_plan_with_the_class_and_without(campus, counted):
    system, question = campus._system, Question("", "Which building has the most printers?")
    context = system.context(
        question, system.link(question, system.spec.linker), system.spec.vocabulary
    )
    reading = system.env.build(system.spec.model).linked(context)
    gold = system.env.kb.resolve(parse(f"(ARGMAX :Building (COUNT {counted}))"))
    assert {"ARGMAX", "COUNT"} <= set(derivation_of(reading, gold).actions)


POSTERS = ':HarbourLine :designer "Ada Moss" ; :width 40 . :ValleyLine :width 60 .'


@pytest.fixture(scope="module")
def transit(tmp_path_factory):
    turtle = (CASES / "transit.ttl").read_text() + POSTERS
    return load(write(tmp_path_factory.mktemp("transit") / "transit.ttl", turtle))


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which stations are on the Harbour Line?", "Pier|Quay"),
        ("Which stations are on line Harbour?", "Pier|Quay"),
        ('Which stations are on the "Harbour Line"?', "Pier|Quay"),
        ("What is the length of the Valley Line?", "9"),
        ("Which line is Harbour Line Depot on?", "Summit"),
        ("What is the width of the Harbour Line poster?", "40"),
        ("Who is the designer of Harbour Line?", "Ada Moss"),
    ],
)
def test_a_name_with_its_class_word_and_a_longer_name_are_both_found(transit, question, expected):
    assert names(transit.ask(question)) == expected


def test_a_class_word_before_a_name_in_tables(tmp_path):
    write(tmp_path / "db/hotels.csv", "name,stars\nCalifornia,4\nAstoria,3\nHotel Astoria,5\n")
    write(tmp_path / "db/songs.csv", "title,year\nHotel California,1976\nDesperado,1973\n")
    parser = load(tmp_path / "db")
    assert names(parser.ask("How many stars does Hotel California have?")) == "4"
    assert names(parser.ask("What is the year of Hotel California?")) == "1976"
    assert names(parser.ask("How many stars does Hotel Astoria have?")) == "5"


LINES = """invoice_no,customer,city,product,quantity,unit_price,amount
1,Acme,Lima,Bolt,20,2,40
1,Acme,Lima,Nut,15,3,45
2,Globex,Lima,Bolt,20,2,40
3,Globex,Lima,Nut,10,3,30
4,Initech,Oslo,Clamp,25,4,100
5,Hooli,Cairo,Bolt,5,2,10
5,Hooli,Cairo,Nut,10,3,30
5,Hooli,Cairo,Hinge,6,5,30
5,Hooli,Cairo,Clamp,10,4,40
5,Hooli,Cairo,Washer,5,1,5
"""


@pytest.fixture(scope="module", params=["invoices", "sales"])
def lines(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    return load(write(folder / f"{request.param}.csv", LINES).parent)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Top 2 cities by amount", "Lima|Cairo"),
        ("Top 10 cities by amount", "Lima|Cairo|Oslo"),
        ("Show the top 2 cities by amount and their amounts", "Lima 155|Cairo 115"),
        ("Which city has the highest total amount?", "Lima"),
        ("Which product has the highest quantity?", "Bolt"),
        ("Which invoice has the highest amount?", "5"),
        ("Which product has the highest unit price?", "Hinge"),
        ("Which city has the largest single amount?", "Oslo"),
        ("Which city has the largest single order?", "Oslo"),
        ("Which city has the largest invoice?", "Cairo"),
        ("Which customer has the smallest single invoice?", "Globex"),
        ("What is the amount of the largest invoice?", "115"),
        ("How many invoices?", "5"),
        ("How many invoices are there in Lima?", "3"),
        ("Number of invoices per city", "Cairo 1|Lima 3|Oslo 1"),
        ("Which city has the most invoices?", "Lima"),
        ("How many invoice lines are there?", "10"),
    ],
)
def test_a_table_of_lines_is_ranked_by_totals_and_counted_by_numbers(lines, question, expected):
    assert matches(lines.ask(question), expected)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write(folder / "customers.csv", "id,name,city\n1,Acme,Lima\n2,Globex,Oslo\n3,Hooli,Oslo\n")
    orders = "1,1,60\n2,1,60\n3,1,10\n4,2,100\n5,3,20\n6,3,25\n"
    write(folder / "orders.csv", f"id,customer_id,amount\n{orders}")
    write(folder / "rooms.csv", "room_number,wing\n1,East\n2,East\n1,West\n")
    return load(folder)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Top 2 customers by amount", "Acme|Globex"),
        ("Top 2 cities by order amount", "Oslo|Lima"),
        ("Which city has the highest total amount?", "Oslo"),
        ("Which customer placed the largest order?", "Globex"),
        ("Which customer has the order with the highest amount?", "Globex"),
        ("How many rooms are there?", "3"),
    ],
)
def test_totals_follow_links_and_rows_stay_rows(shop, question, expected):
    assert matches(shop.ask(question), expected)


def test_a_figure_that_every_line_repeats_is_not_added_up(tmp_path):
    table = "invoice_no,customer,product,invoice_total\n"
    table += "1,Acme,Bolt,60\n1,Acme,Nut,60\n2,Globex,Bolt,100\n3,Hooli,Nut,20\n"
    parser = load(write(tmp_path / "db/sales.csv", table).parent)
    assert rows(parser.ask("Top 2 customers by invoice total"))[0].startswith("Globex")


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
        return len(ValueIndex(env).with_key("ann lee")), len(SurfaceIndex(env).senses("ann lee"))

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
