"""Which questions a saved correction serves, on a database and on a graph."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from general_graph import bakeries
from helpers import write
from kbqa.corrections.answers import corrected_answer
from kbqa.wording import words_in
from shop import OWED, owed, shop

STAFF = """
:Baker rdfs:subClassOf :Worker . :Driver rdfs:subClassOf :Worker .
:ann a :Baker; rdfs:label "Ann Lee"; :shift "early"@en; :worksAt :Crumb .
:bob a :Driver; rdfs:label "Bob Ray"; skos:altLabel "Wheels"; :shift "late"@en;
    :worksAt :RyeCorner .
:cy a :Driver; rdfs:label "Cy Poe" .
:Upton a :Town; rdfs:label "Upton"; :county :Belmont; :population 900 .
"""
PLACED = "db:orders.placed"
BY_NAME = '(JOIN db:customer.name "Alder Foods")'
ANN = '(AND (JOIN db:clerk.first_name "Ann") (JOIN db:clerk.last_name "Lee"))'
SAVED = {
    OWED: owed(),
    "Alder Foods' backlog": owed(BY_NAME),
    "tab of Alder": owed(BY_NAME),
    "workload of Ann Lee": f"(COUNT (JOIN db:orders.clerk_id {ANN}))",
    "our reach in France": '(COUNT (JOIN db:customer.country "France"))',
    "our reach around France": '(COUNT (JOIN db:customer.country (OR "France" "Spain")))',
    "the top 2 deals": "(FIRST 2 (DESC db:orders db:orders.total))",
    "the top 3 big deals": "(FIRST 3 (DESC (gt db:orders.total 3) db:orders.total))",
    "deals from 10 to 99": "(COUNT (AND (ge db:orders.total 10) (le db:orders.total 99)))",
    "deals of 50 or double": "(COUNT (AND (ge db:orders.total 50) (le db:orders.total 100)))",
    "intake of 2023": "(SUM (WITHIN db:orders.placed 2023) db:orders.total)",
    "volume of 2023": f"(COUNT (AND (ge {PLACED} 2023-01-01) (lt {PLACED} 2024-01-01)))",
    "load of June 2023": f"(COUNT (AND (ge {PLACED} 2023-06-01) (le {PLACED} 2023-06-30)))",
    "business since 15 June 2023": "(COUNT (ge db:orders.placed 2023-06-15))",
    "growth in 2023": f"(ROW (COUNT (WITHIN {PLACED} 2023)) (COUNT (WITHIN {PLACED} 2022)))",
    "deals of the past 30 days": f"(COUNT (AFTER {PLACED} (SHIFT TODAY -30 DAY)))",
    "pace of Q1 2023": f"(COUNT (WITHIN {PLACED} 2023-Q1))",
    "trend of Alder Foods": "(GROUP (JOIN db:orders.customer_id id:customer=1) "
    f"(BY (YEAR {PLACED})) (COUNT IT))",
    "novelties of 2019": "(JOIN db:product.launched 2019)",
    "worth of order 501": "(JOIN (R db:orders.total) id:orders=501)",
    "split of Alder Foods in 2023": "(ROW (COUNT (JOIN db:orders.customer_id id:customer=1)) "
    "(COUNT (AND (JOIN db:orders.customer_id id:customer=1) (WITHIN db:orders.placed 2023))))",
    "goods like ett": '(CONTAINS db:product.name "ett")',
    "what goes to Thank You": "(JOIN db:orders.customer_id id:customer=6)",
}
ON_THE_GRAPH = {
    "where do I find Ann Lee?": "(JOIN (R :worksAt) :ann)",
    "who is on earlies, the early shift?": '(JOIN :shift "early"@en)',
    "size of Marlow": "(JOIN (R :population) :Marlow)",
    "headcount of Springfield in Belmont": "(JOIN (R :population) :Springfield1)",
}


def corrected(source, saved, file, overrides=()):
    run = kbqa.load(source, questions=file, overrides=overrides)
    for question, form in saved.items():
        assert run.correct(question, form).correction.question == question
    return run


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    shop(folder / "shop.db")
    return corrected(
        folder / "shop.db",
        SAVED,
        folder / "mine.csv",
        {"kb.name_columns": ["customer.name", "product.name"], "kb.today": "2025-01-10"},
    )


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bakeries")
    source = write(folder / "bakeries.ttl", bakeries() + STAFF)
    return corrected(source, ON_THE_GRAPH, folder / "mine.jsonl")


def served(run, question):
    """The cells by name, the reason for a refusal, or None if it is left to the parser."""
    answer = corrected_answer(run._system, question, run._corrections)
    if answer is None or answer.declined:
        return answer and answer.reason
    cells = [cell for row in answer.rows for cell in row] if answer.rows else answer.answer
    return [answer.names.get(cell, cell) for cell in cells]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("what is OUTSTANDING from alder foods", ["350"]),
        ("Hi! Could you please tell me: what's outstanding from Alder Foods? Thanks.", ["350"]),
        ("What is outstanding from Birch Trading?", ["40"]),
        ("what is outstanding, please, from cafe muller", ["12.5"]),
        ("What is outstanding from Birch?", ["40"]),
        ("What is outstanding from Thank You, thank you", ["7"]),
        ("What is outstanding from Idle Imports?", []),
        ("birch trading's backlog", ["40"]),
        ("tab of CAFÉ MÜLLER", ["12.5"]),
        ("tab of birch", ["40"]),
        ("workload of Bob King", ["3"]),
        ("our reach in spain", ["3"]),
        ("the top three deals", ["order 505", "order 502", "order 501"]),
        ("deals from 5.5 to 10", ["3"]),
        ("deals from 99 to 1,000", ["3"]),
        ("intake of 2022", ["115"]),
        ("volume of 2024", ["4"]),
        ("load of Feb 2024", ["1"]),
        ("business since March 4th, 2024", ["2"]),
        ("deals of the past 400 days", ["5"]),
        ("pace of q1 2024", ["3"]),
        ("trend of Birch Trading", ["2023", "1", "2024", "1"]),
        ("novelties of 2020", ["Toaster", "Blender"]),
        ("worth of order #505", ["900"]),
        ("split of Birch Trading in 2024", ["2", "1"]),
        ("goods like ix", ["Mixer"]),
        ("what goes to Birch Trading", ["order 504", "order 505"]),
    ],
)
def test_it_serves_the_same_question_with_another_name_number_or_date(database, question, wanted):
    assert served(database, question) == wanted


@pytest.mark.parametrize(
    "question",
    [
        "What is not outstanding from Alder Foods?",
        "What is outstanding from Alder Foods in 2023?",
        "What is outstanding from Alder Foods and Birch Trading?",
        "What is outstanding from everyone but Birch Trading?",
        "What is outstanding from Atlantis Ltd?",
        "What is outstanding from Kettle?",  # A product.
        "What is outstanding from Spain?",  # A country, though a customer is Spain Direct.
        "What is outstanding from 2?",  # Birch Trading has this key.
        "Atlantis' backlog",
        "tab of Spain",
        "workload of Ann King",
        "our reach in Atlantis",
        "our reach in open",  # A value of another column.
        "our reach around Germany",  # The form has a country that no word says.
        "the top 2.5 deals",
        "the top -2 deals",
        "the top 2 big deals",  # The form has a 3 for "top 3", and one for "big".
        "deals of 40 or double",
        "growth in 2024",  # The form has 2022 too.
        "intake of 500",
        "business since 3/4/2024",
        "worth of order 999",
        "goods like ix and cheap",
        "what goes to",
    ],
)
def test_any_other_question_is_left_to_the_parser(database, question):
    assert served(database, question) is None


def test_namesakes_are_declined_and_can_be_chosen_from(database):
    answer = database.ask("What is outstanding from Twin Oaks?")
    assert answer.declined and "France" in answer.reason and "Spain" in answer.reason
    source = database.path
    assert [kbqa.query(source, a.logical_form) for a in answer.alternatives] == [["5"], ["6"]]
    assert "may mean any of these" in served(database, "Twin Oaks' backlog")


def test_rows_with_no_name_are_found_by_their_column_of_names(database):
    run = corrected(database.path, {OWED: owed()}, "mine.csv")
    assert run.ask(OWED).entities == {"urn:kbqa:id/customer=1": "Alder Foods"}
    assert served(run, "what is outstanding from birch trading") == ["40"]
    assert "may mean any of these" in served(run, "what is outstanding from Twin Oaks")
    assert served(run, "what is outstanding from Spain") is None


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Where do I find Bob Ray", ["Rye Corner"]),
        ("Where do I find Wheels", ["Rye Corner"]),
        ("Where do I find Cy Poe", None),
        ("Where do I find Marlow", None),
        ("who is on earlies, the late shift?", ["Bob Ray"]),
        ("size of Upton", ["900"]),
        ("size of Belmont", None),
        ("headcount of Upton in Belmont", ["900"]),
        ("headcount of Marlow in Belmont", None),
    ],
)
def test_on_a_graph_the_new_thing_must_fit(graph, question, wanted):
    assert served(graph, question) == wanted


def test_the_answer_says_where_it_comes_from_and_accounts_for_every_word(database, cli):
    question = "Please, what is outstanding from Birch?"
    answer = database.ask(question)
    assert (answer.correction.question, answer.correction.place) == (OWED, "mine.csv:2")
    assert "Birch Trading" in answer.reading and "Birch Trading" in answer.notices[-1]
    assert [(p.text, p.role) for p in answer.account] == [
        ("Please, what is outstanding from", "wording"),
        ("Birch", "value"),
    ]
    assert answer.account[1].part in answer.logical_form and answer.confidence is None
    file, question = (
        Path(database.path).with_name("mine.csv"),
        OWED.replace("Alder Foods", "Birch Trading"),
    )
    said = cli("ask", database.path, question, "--questions", file).out
    assert (
        said.startswith("40\n") and f'From a saved correction: "{OWED}" (mine.csv:2, saved' in said
    )


@settings(max_examples=40)
@given(
    st.sampled_from(["not", "no", "only", "except", "never", "<", "2", "and", "paid", "most"]),
    st.sampled_from([OWED, "the top 2 deals", "our reach in France", "intake of 2023"]),
    st.data(),
)
def test_a_question_with_one_more_word_is_never_served(database, word, saved, data):
    place = data.draw(st.sampled_from([0, *(each.end for each in words_in(saved))]))
    assert served(database, f"{saved[:place]} {word} {saved[place:]}") is None
