"""The day that NOW stands for."""

import datetime
from types import SimpleNamespace

import pyoxigraph
import pytest

import kbqa
from helpers import PREFIXES, graph, write
from kbqa.forms import parse
from kbqa.rdf import dialect
from servers import scripted
from test_rows import listed_run

TERMS = """
:past a :c.term; :r.from "2010-01-01"^^xsd:date; :r.to "2016-01-01"^^xsd:date .
:present a :c.term; :r.from "2020-01-01"^^xsd:date; :r.to "2990-01-01"^^xsd:date .
"""
CURRENT = "(TC c.term r.from NOW)"
OWN, FREEBASE = "http://example.org/", "http://rdf.freebase.com/ns/"


def set_clock(monkeypatch, day):
    clock = SimpleNamespace(today=lambda: datetime.date.fromisoformat(day))
    monkeypatch.setattr(dialect, "datetime", SimpleNamespace(date=clock))


@pytest.mark.parametrize(
    ("namespace", "pinned", "answer"),
    [
        (OWN, None, "present"),
        (OWN, "2012-06-30", "past"),
        (FREEBASE, None, "past"),
        (FREEBASE, "2021-06-30", "present"),
    ],
)
def test_now_is_today_unless_it_is_pinned_or_the_graph_is_freebase(namespace, pinned, answer):
    file, store = write("kb.ttl", (PREFIXES + TERMS).replace(OWN, namespace)), pyoxigraph.Store()
    store.load(path=file)
    options = {"kb.namespace": namespace} | ({"kb.today": pinned} if pinned else {})
    with scripted(store) as url:
        for place in (file, url):
            assert kbqa.query(place, CURRENT, overrides=options) == [answer]


def test_a_reading_gives_the_day(cli):
    options = ("--set", f"kb.namespace={OWN}", "--set", "kb.today=2012-06-30")
    done = cli("query", "--kb", write("kb.ttl", PREFIXES + TERMS), CURRENT, "--reading", *options)
    assert "on 2012-06-30" in done.out


def test_an_open_graph_follows_the_clock(monkeypatch):
    kb = graph(TERMS)
    assert kb.execute(parse(CURRENT)) == ("present",)
    set_clock(monkeypatch, "2012-06-30")
    assert kb.execute(parse(CURRENT)) == ("past",)


def test_a_run_reuses_no_answer_and_no_gold_of_another_day(monkeypatch):
    write("data/kb.ttl", PREFIXES + TERMS)
    gold = "(AND :c.term (TC :c.term :r.from NOW))"
    write("data/dev.json", [{"qid": "q", "question": "now?", "s_expression": gold}])
    for day in ("2012-06-30", "2021-06-30"):
        set_clock(monkeypatch, day)
        run = listed_run("data", {"now?": "(TC (JOIN :r.to (JOIN (R :r.to) :c.term)) :r.to NOW)"})
        assert run.metrics["overall"]["f1"] == 100
    assert "example.org/present" in (run.path / "predictions.json").read_text()
