"""An answer comes from the data as it is now, and what is kept of that data is private."""

import os
from pathlib import Path

import pyoxigraph
import pytest

import kbqa
from general_graph import bakeries
from helpers import PREFIXES, read, reused, write
from kbqa.cache import Cache, digest
from kbqa.forms import Relation
from kbqa.prediction.batches import Journal
from kbqa.serving.names import NameSearch
from kbqa_plugins.common.schemas.outline import Outline
from servers import scripted

EX = "http://example.org/"
PRICE = "what is the price of the {}?"
BAGEL = f"(JOIN (R <{EX}price>) <{EX}PlainBagel>)"
NEW_LOAF = """:Stollen a :Loaf; rdfs:label "Festive Stollen"; :bakedBy :Crumb; :price 12;
    :flour "einkorn" ."""

pytestmark = pytest.mark.usefixtures("empty_cache")


class Shop:
    def __init__(self):
        self.store, self.url = pyoxigraph.Store(), ""
        self.store.load(bakeries(), pyoxigraph.RdfFormat.TURTLE)

    def change(self, old="", new=""):
        self.store.load(PREFIXES + new, pyoxigraph.RdfFormat.TURTLE)
        for fact in pyoxigraph.parse(PREFIXES + old, pyoxigraph.RdfFormat.TURTLE):
            assert fact in self.store
            self.store.remove(fact)

    def raise_the_price(self):
        self.change(":PlainBagel :price 2 .", ":PlainBagel :price 999 .")

    def rename_the_bagel(self):
        self.change(':PlainBagel rdfs:label "Plain Bagel" .', ':PlainBagel rdfs:label "Simit" .')


@pytest.fixture
def shop():
    shop = Shop()
    with scripted(shop.store) as shop.url:
        yield shop


@pytest.fixture(params=["read whole", "searched"])
def either_size(request, monkeypatch):
    if request.param == "searched":
        monkeypatch.setattr("kbqa_plugins.kbs.sparql.lookup.MOST_TEXTS", 3)


@pytest.fixture
def labelled(shop):
    """A data folder for the shop, with a spec that needs no training."""
    record = {"qid": 1, "question": PRICE.format("Plain Bagel"), "s_expression": BAGEL}
    records = [record, record | {"qid": 2}]
    write("data/dev.json", records)
    keys = {"data": "./data", "linker": {"use": "aqqu"}, "vocabulary": None}
    search = {"use": "ranking", "candidates": {"use": "two_hop"}}
    kb = {"use": "sparql", "url": shop.url}
    return write("spec.yaml", keys | {"kb": kb, "model": {"use": "resemblance"}, "search": search})


def test_a_query_sees_a_change_unless_a_snapshot_is_pinned(shop):
    def prices():
        snapshots = ({}, {"kb.snapshot": "monday"})
        return [kbqa.query(shop.url, BAGEL, overrides=each) for each in snapshots]

    assert prices() == [["2"], ["2"]]
    shop.raise_the_price()
    assert prices() == [["999"], ["2"]]


def test_results_of_format_2_from_before_snapshots_had_names_can_be_pinned(shop, empty_cache):
    kbqa.query(shop.url, BAGEL, overrides={"kb.snapshot": "monday"})
    (file,) = empty_cache.glob("sparql/*.sqlite")
    file.rename(file.with_name(f"v2-{digest(shop.url, None, '')}.sqlite"))
    shop.raise_the_price()
    assert kbqa.query(shop.url, BAGEL) == ["999"]
    assert kbqa.query(shop.url, BAGEL, overrides={"kb.snapshot": "unnamed"}) == ["2"]


def test_values_names_and_strings_are_those_of_now(shop, either_size):
    parser = kbqa.load(shop.url)
    assert parser.ask(PRICE.format("Plain Bagel")).answer == ["2"]
    assert parser.ask(PRICE.format("Festive Stollen")).declined
    shop.raise_the_price()
    shop.rename_the_bagel()
    shop.change(new=NEW_LOAF)
    for asked in (parser, kbqa.load(shop.url)):  # The second finds the first one's index.
        assert asked.ask(PRICE.format("Plain Bagel")).declined
        renamed = asked.ask(PRICE.format("simit"))
        assert renamed.answer == ["999"] and "Simit" in renamed.reading
        assert asked.ask(PRICE.format("festive stollen")).answer == ["12"]
    assert parser.ask("which loaves have the flour einkorn?").answer == [f"{EX}Stollen"]
    shop.change(old=NEW_LOAF)
    assert parser.ask(PRICE.format("Festive Stollen")).declined


def test_a_new_class_and_relation_can_be_asked_about(shop):
    parser = kbqa.load(shop.url)
    assert parser.ask("how many vans are there?").declined
    shop.change(new=':v1 a :Van; rdfs:label "Rusty"; :mileage 70 . :v2 a :Van; :mileage 20 .')
    assert parser.ask("how many vans are there?").answer == ["2"]
    assert parser.ask("what is the mileage of Rusty?").answer == ["70"]


def test_the_schema_is_read_again_only_when_its_shape_changes(shop):
    env = kbqa.load(shop.url)._system.env

    def is_noticed(old="", new=""):
        before = env.kb.schema_stamp()
        shop.change(old, new)
        env.refresh()
        return env.kb.schema_stamp() != before

    assert not is_noticed(new=NEW_LOAF)
    assert is_noticed(new=":Crumb :price 3 ."), "another class has the relation"
    assert is_noticed(new=':MilkBun :price "free" .'), "another kind of value"
    assert is_noticed(new=":Town rdfs:subClassOf :Place .")
    assert is_noticed(new=':Town rdfs:label "borough" .')
    assert is_noticed(new=":Crumb :sells :MilkBun . :MilkBun :soldBy :Crumb .")
    assert is_noticed(new=":Crumb :sells :Stollen ."), "the two no longer mirror each other"


def test_what_is_known_of_a_relation_or_a_thing_lasts_for_one_question(shop):
    env = kbqa.load(shop.url)._system.env
    outline = Outline(env)
    (baked,), (price,) = (outline.steps(Relation(f"<{EX}{n}>")) for n in ("bakedBy", "price"))

    def known():
        return (
            outline.fans_out(baked),
            outline.sample(price.item).high,
            f"<{EX}Bakery>" in outline.facts_about(f"<{EX}Marlow>")[0],
            env.kb.dialect.storage(f"<{EX}price>") == "",
        )

    assert known() == (False, 7, False, False)
    shop.change(new=':MilkBun :bakedBy :RyeCorner; :price 50, "free" . :Marlow a :Bakery .')
    env.refresh()
    assert known() == (True, 50, True, True)


@pytest.mark.parametrize("has_surface_map", [False, True])
def test_a_linker_of_surfaces_finds_a_new_name(shop, labelled, has_surface_map):
    if has_surface_map:
        write("data/facc1/surface_map", f"plain bagel\t1.0\t<{EX}PlainBagel>\n")
    parser = kbqa.run(labelled)
    assert parser.ask(PRICE.format("plain bagel")).entities == {f"{EX}PlainBagel": "plain bagel"}
    shop.change(new=NEW_LOAF)
    shop.rename_the_bagel()
    assert [*parser.ask(PRICE.format("festive stollen")).entities] == [f"{EX}Stollen"]
    assert bool(parser.ask(PRICE.format("plain bagel")).entities) == has_surface_map


def test_things_without_an_iri_or_without_a_label_are_followed_too(shop):
    parser = kbqa.load(shop.url)
    parser.ask(PRICE.format("Plain Bagel"))
    shop.change(new='[] a :Loaf; rdfs:label "Ciabatta"; :price 8 . :SodaFarl a :Loaf; :price 9 .')
    assert parser.ask(PRICE.format("Ciabatta")).answer == ["8"]
    assert parser.ask(PRICE.format("soda farl")).answer == ["9"]


def test_a_whole_name_is_still_found_if_the_search_of_names_times_out(shop):
    def slow(server, query):
        return "?text" in query and "LIMIT" in query and server.reply(500, b"Transaction timed out")

    with scripted(shop.store, slow) as url:
        env = kbqa.load(url)._system.env
        found = env.kb.look_up(PRICE.format("plain bagel"))
    assert [name for _, name, _ in found.names] == ["Plain Bagel"]
    assert "timed out on a search of its names" in " ".join(env.notices)


def test_completion_and_find_thing_have_the_names_of_now(shop, either_size):
    env = kbqa.load(shop.url)._system.env
    names = NameSearch(env.kb)

    def found():
        completed = [each.name for text in ("the plain b", "fest") for each in names.complete(text)]
        return completed, names.find("bagel", 5) + names.find("stollen", 5)

    assert found() == (["Plain Bagel"], [f"<{EX}PlainBagel>"])
    shop.change(new=NEW_LOAF)
    shop.rename_the_bagel()
    env.refresh()
    assert found() == (["Festive Stollen"], [f"<{EX}Stollen>"])


def test_a_loaded_parser_follows_its_file():
    parser = kbqa.load(graph := write("shop.ttl", bakeries()))
    assert parser.ask(PRICE.format("Plain Bagel")).answer == ["2"]
    write(graph, bakeries().replace(":price 2", ":price 999"))
    assert parser.ask(PRICE.format("Plain Bagel")).answer == ["999"]


def answers_of(submission):
    return [prediction["answer"] for prediction in read(submission).values()]


def test_a_later_run_starts_afresh_unless_it_pins_an_earlier_ones_snapshot(shop, labelled):
    first = kbqa.run(labelled, out="run")
    snapshot = first.metrics["snapshot"]
    shop.raise_the_price()
    assert first.ask(PRICE.format("Plain Bagel")).answer == ["999"]
    first.predict("data/dev.json", "submission.json")
    assert answers_of("submission.json") == [["999"]] * 2
    assert "snapshot run-" in Path("submission.json.notices.txt").read_text()

    second = kbqa.run(labelled, out="run")
    assert answers_of("run/predictions.json") == [["999"]] * 2
    assert second.metrics["snapshot"] != snapshot and not reused(second)["check gold"]
    pinned = kbqa.run(labelled, out="run", overrides={"kb.snapshot": snapshot})
    assert answers_of("run/predictions.json") == [["2"]] * 2
    assert pinned.metrics["kb"]["requests_sent"] == 0 and all(reused(pinned).values())


def test_an_interrupted_run_resumes_once_and_says_so(shop, labelled, cli, monkeypatch):
    def interrupted(*arguments):
        add(*arguments)
        raise KeyboardInterrupt

    add = Journal.add
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, "add", interrupted)
        kbqa.run(labelled, out="run")
    resumed = cli("run", labelled, "--out", "run").err
    assert "1 of 2 questions reused" in resumed
    assert f"resumes {read('run/metrics.json')['snapshot']}" in resumed
    assert "resumes" not in cli("run", labelled, "--out", "run").err


def open_to_others(root):
    return [path for path in (root, *root.rglob("*")) if path.stat().st_mode & 0o077]


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_no_other_user_can_read_the_cache(shop, labelled, empty_cache, usual_umask):
    kbqa.run(labelled)
    assert [*empty_cache.glob("sparql/*.sqlite")] and not open_to_others(empty_cache)


def test_a_shared_folder_keeps_its_mode_and_holds_private_stages(empty_cache, usual_umask):
    empty_cache.mkdir()
    empty_cache.chmod(0o1777)
    Cache().folder("index names", "key", lambda folder: write(folder / "names.json", []))
    assert open_to_others(empty_cache) == [empty_cache]
