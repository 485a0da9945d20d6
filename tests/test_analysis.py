"""An analyst's questions and conversations, to the bundled parser. They are model-written."""

import json

import pytest

import kbqa
from helpers import process, write
from kbqa.forms import Literal
from kbqa.forms.literals import XSD
from kbqa.values import EntityLink, Links, LiteralLink
from kbqa_plugins.common.english.periods import periods_in
from nursery import TODAY, nursery, rows_of, rows_of_sql

MONTH = "strftime('%Y-%m', delivery_date)"
YEAR = "strftime('%Y', delivery_date)"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return nursery(tmp_path_factory.mktemp("nursery") / "nursery.db")


@pytest.fixture(scope="module")
def run(file):
    return kbqa.load(file, overrides={"kb.today": TODAY})


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("quantity by family", "SELECT family, SUM(quantity) FROM ALL GROUP BY 1"),
        ("deliveries per month", f"SELECT {MONTH}, COUNT(*) FROM ALL GROUP BY 1"),
        (
            "number of deliveries by year and status",
            f"SELECT {YEAR}, status, COUNT(*) FROM ALL GROUP BY 1, 2",
        ),
        ("How many deliveries last year?", f"SELECT COUNT(*) FROM ALL WHERE {YEAR} = '2024'"),
        (
            "total quantity in the last 30 days",
            "SELECT SUM(quantity) FROM ALL WHERE delivery_date > '2025-04-20'",
        ),
        (
            "How many deliveries were there in March?",
            "SELECT COUNT(*) FROM ALL WHERE delivery_date LIKE '%-03-%'",
        ),
        (
            "What percentage of deliveries were cancelled?",
            "SELECT 100 * AVG(status = 'cancelled') FROM ALL",
        ),
        (
            "How many more deliveries were there in 2024 than in 2025?",
            f"SELECT SUM({YEAR} = '2024') - SUM({YEAR} = '2025') FROM ALL",
        ),
        ("What is the median height of the plants?", "SELECT 92.5"),
        ("Which plant has the second highest height?", "SELECT 'Medlar'"),
        (
            "the tallest plant in each family",
            "VALUES ('flower', 'Dahlia'), ('herb', 'Fennel'), ('shrub', 'Hazel')",
        ),
        ("revenue by town", "SELECT town, SUM(quantity * unit_price) FROM ALL GROUP BY 1"),
        ("average number of deliveries per gardener", "SELECT COUNT(*) / 6.0 FROM ALL"),
    ],
)
def test_questions(run, file, question, sql):
    assert rows_of(run.ask(question)) == rows_of_sql(file, sql)


def test_a_product_that_no_word_spells_out_is_told(run):
    notices = run.ask("total revenue").notices
    assert any('"revenue" was taken to mean "unit price" times "quantity"' in n for n in notices)


@pytest.mark.parametrize(
    "question",
    [
        "profit by town",
        "deliveries per hour",
        "What percentage of deliveries were organic?",
        "standard deviation of the quantity",
        "quantity by family last summer",
        "average number of deliveries per day",
    ],
)
def test_what_the_data_cannot_say_is_declined(run, question):
    assert run.ask(question).declined


def test_a_link_is_followed_to_any_depth_only_if_that_is_asked():
    bosses = "Ada:|Ben:1|Cleo:2|Dev:3|Eva:1|Finn:".split("|")
    lines = [f"{n},{pair.replace(':', ' Stone,')}" for n, pair in enumerate(bosses, 1)]
    write("firm/employees.csv", "\n".join(["id,name,manager_id", *lines]))
    run = kbqa.load("firm", overrides={"kb.links": {"employees.manager_id": "employees.id"}})
    assert len(rows_of(run.ask("Which employees report to Ada Stone?"))) == 2
    assert (
        len(rows_of(run.ask("Which employees report to Ada Stone, directly or indirectly?"))) == 4
    )


def test_a_condition_may_be_on_the_class_of_a_neighbour():
    turtle = """@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :Alarm rdfs:subClassOf :Device . :SmokeAlarm rdfs:subClassOf :Alarm .
    :FloodAlarm rdfs:subClassOf :Alarm . :Heater rdfs:subClassOf :Device .
    :a a :Cabin; rdfs:label "Alder"; :hasDevice :s1, :h1 . :s1 a :SmokeAlarm; rdfs:label "S1" .
    :b a :Cabin; rdfs:label "Birch"; :hasDevice :f1 . :f1 a :FloodAlarm; rdfs:label "F1" .
    :c a :Cabin; rdfs:label "Cedar"; :hasDevice :h2 . :h1 a :Heater; rdfs:label "H1" .
    :h2 a :Heater; rdfs:label "H2" ."""
    run = kbqa.load(write("cabins.ttl", turtle))
    assert rows_of(run.ask("cabins with no smoke alarm")) == {
        frozenset([n]) for n in ("Birch", "Cedar")
    }
    assert rows_of(run.ask("Which cabins have no alarm?")) == {frozenset(["Cedar"])}


CANCELLED = f"FROM ALL WHERE {YEAR} = '2023' AND status = 'cancelled'"


@pytest.mark.parametrize(
    "turns",
    [
        {
            "How many deliveries were there in 2024?": f"SELECT SUM({YEAR} = '2024') FROM ALL",
            "And in 2023?": f"SELECT SUM({YEAR} = '2023') FROM ALL",
            "only the cancelled ones": f"SELECT COUNT(*) {CANCELLED}",
            "by month": f"SELECT {MONTH}, COUNT(*) {CANCELLED} GROUP BY 1",
            "How many plants are there?": "SELECT 8",
        },
        {
            "gardeners in Ghent": "SELECT name FROM gardener WHERE town = 'Ghent'",
            "their emails": "SELECT email FROM gardener WHERE town = 'Ghent'",
            "what about Lille?": "SELECT email FROM gardener WHERE town = 'Lille'",
        },
        {
            "Which plants are herbs?": "SELECT name FROM plant WHERE family = 'herb'",
            "how many?": "SELECT 3",
        },
    ],
)
def test_a_follow_up_changes_the_previous_form_and_a_new_question_does_not(run, file, turns):
    answer = None
    for question, sql in turns.items():
        answer = run.ask(question, after=answer)
        assert rows_of(answer) == rows_of_sql(file, sql), question
        assert kbqa.query(file, answer.logical_form)


def test_a_fragment_needs_an_answer_to_build_on(run):
    for previous in (None, run.ask("Which gardeners are left-handed?")):
        assert "no earlier answer" in run.ask("and in 2023?", after=previous).reason
        assert run.ask("What is the email of this gardener?", after=previous).declined


def test_a_follow_up_with_an_unknown_word_is_declined(run):
    assert run.ask("only the organic ones", after=run.ask("list the plants")).declined


def test_nothing_is_built_on_an_answer_about_other_data_or_on_a_text(run):
    answer = run.ask("how many?", after=kbqa.load("demo").ask("Which countries border Peru?"))
    assert "no earlier answer" in answer.reason
    with pytest.raises(kbqa.InputError, match="after: "):
        run.ask("how many?", after="gardeners in Ghent")


def test_ask_holds_a_conversation_that_an_empty_line_ends(file):
    lines = "gardeners in Ghent\nhow many?\n\nhow many?\n"
    done = process("ask", file, "--json", typed=lines)
    _, counted, alone = map(json.loads, done.stdout.splitlines())
    assert counted["answer"] == ["3"] and alone["declined"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("sales last year", "2024"),
        ("sales in q3 2023", "2023-Q3"),
        ("sales year to date", "after 2024, up to 2025-05-20"),
        ("sales in the past 3 months", "after 2025-02-20, up to 2025-05-20"),
        ("sales in the 1990s", "after 1989, up to 1999"),
        ("sales in the second half of 2023", "after 2023-06, up to 2023-12"),
        ("sales at weekends", "Saturday or Sunday"),
        ("sales in may", "May"),
        ("may i see the sales", None),
        ("the last year of the war", None),
        ("songs by june carter", None),
    ],
)
def test_periods(text, meant):
    three = LiteralLink(Literal("3", XSD + "integer"), "3", (18, 19))
    links = Links((EntityLink("x", "june carter", (9, 20)),) * ("carter" in text), (three,))
    found = [period.in_words(TODAY) for period in periods_in(text, links).values()]
    assert found == [meant] * bool(meant)
