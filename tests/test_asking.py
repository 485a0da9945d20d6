"""Model-written questions to `best`, trained on generated ones about an untidy graph."""

import pytest

import kbqa
from helpers import CASES, write

LANDS = ("United States", "United Kingdom", "Poland", "Norway", "France")
SHOPS = ("Blue Kettle", "Iron Gate", "Fern Corner", "Tin Drum", "Moss Yard", "Plum Tree")
OFFICES = ("Harbour House", "Mill Court", "Crane Tower", "Dock Lodge", "Vine Hall")
FARMS = {"Oak Farm": "northwest", "Elm Farm": "southeast", "Ash Farm": "northwest"}


def facts():
    yield (CASES / "people.ttl").read_text()
    for n, land in enumerate(LANDS):
        yield f':land{n} a :Country; rdfs:label "{land}" . :t{n} :country :land{n} .'
    for n, name in enumerate(SHOPS):
        yield f':shop{n} a :Shop; rdfs:label "{name}"; :locatedIn :t{n % 5};'
        yield f":shipsTo :t{(n + 2) % 5};"
        yield f':turnover {400_000 * n + 100_000}; :version "1.{(1, 10, 9, 2, 3, 4)[n]}" .'
    for n, name in enumerate(OFFICES):
        yield f':office{n} a :Office; rdfs:label "{name}"; :locatedIn :t{n};'
        yield f':built "{1990 - 7 * n}-05-01"^^xsd:date .'
    for n, (name, region) in enumerate(FARMS.items()):
        yield f':farm{n} a :Farm; rdfs:label "{name}"; :locatedIn :t{n}; :region "{region}";'
        yield f":harvest {30 + n}; :forest {9 - n} ."
    for n, name in enumerate(("Lee", "Ray", "Poe", "Fox", "Hart"), 3):
        yield f':p{n} :lastName "{name}" .'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asking")
    kbqa.init(write(folder / "g.ttl", "\n".join(facts())), folder / "d", questions=600)
    overrides = {"model.members": 1, "model.searches": 0, "train.epochs": 8}
    return kbqa.run("best", data=folder / "d", overrides=overrides, out=folder / "run", limit=1)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("which shops are in Tromsø?", "Iron Gate"),
        ("which offices are in Eastby?", "Dock Lodge"),
        ("which shop has version 1.10?", "Iron Gate"),
        ("which shop has version 1.1?", "Blue Kettle"),
        ("which city has the postcode 06800?", "Eastby"),
        ("which city has the postcode 6800?", "Westby"),
        ("who lives in Lodz?", "Mia O'Dell|Cy Poe"),
        ("what is the age of Duc Tran?", "28"),
        ("which cities are in the US?", "Łódź"),
        ("which cities are in the UK?", "Tromsø"),
        ("which shops have a turnover under 500k?", "Blue Kettle"),
        ("which shops have a turnover over 1.5M?", "Moss Yard|Plum Tree"),
        ("what is the last name of Ann Lee?", "Lee"),
        ("what is the harvest of Elm Farm?", "31"),
        ("what is the forest of Elm Farm?", "8"),
        ("which farms are in the northwest?", "Oak Farm|Ash Farm"),
        ("who is older than 44?", "Eli Hart|Søren Bak"),
        ("which people are younger than 30?", "Mia O'Dell|Đức Tran"),
        ("who is the oldest person?", "Søren Bak"),
        ("which is the oldest office?", "Vine Hall"),
        ("which company has the highest revenue?", "Alder Works"),
        ("who works for Birch Mills?", "Đức Tran|Bob Ray|Eli Hart"),
    ],
)
def test_questions(run, question, expected):
    answer = run.ask(question)
    assert {answer.names.get(value, value) for value in answer.answer} == set(expected.split("|"))
