"""What a release stored keeps opening, and predicts as it did.

tests/released/ holds a sample from each release. scripts/record_release.py makes one.
"""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pyoxigraph
import pytest
import yaml

import kbqa
from helpers import PREFIXES, ROOT, read
from kbqa.values import Question
from kbqa_plugins.kbs.sparql.client import Client
from servers import scripted

RELEASED = ROOT / "tests" / "released"
RUNS = ("glove", "bert", "best", "reranking")


@pytest.fixture(params=["1cccee8"])
def release(request):
    return RELEASED / request.param


@pytest.fixture
def recorded(release, tmp_path, monkeypatch):
    """Unpacks what the release stored into the working folder, its cache included."""
    with tarfile.open(release.with_suffix(".tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("KBQA_CACHE", str(tmp_path / "cache"))
    return read("recorded.json")


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_run_gives_its_recorded_predictions(recorded, name):
    run = kbqa.load(f"runs/{name}", data="data")
    assert run.predict("data/dev.json") == read(f"runs/{name}/predictions.json")
    assert run.metrics["overall"]["n"] == len(read("data/dev.json"))
    for expected in recorded["answers"][name]:
        answer = run.ask(expected["question"])
        for key in ("answer", "logical_form", "declined", "entities"):
            assert getattr(answer, key) == expected[key]
        assert answer.confidence == pytest.approx(expected["confidence"], abs=2e-3)
        scores = [other["score"] for other in expected["alternatives"]]
        assert [other.score for other in answer.alternatives] == pytest.approx(scores, abs=0.01)


def test_the_stored_runs_cover_every_trained_component(recorded):
    used = "".join(Path("runs", name, "spec.yaml").read_text() for name in RUNS)
    for name in ("seq2seq", "glove", "bert", "lstm", "ner_facc1", "joint", "matcher", "reranking"):
        assert f"use: {name}\n" in used


def test_a_stored_run_is_a_start_for_training_and_can_be_replaced(recorded):
    overrides = {"train.init_from": "runs/best", "train.epochs": 1, "train.share": 0.1}
    run = kbqa.run("runs/best/spec.yaml", data="data", overrides=overrides, out="runs/glove")
    assert run.metrics["overall"]["em"] > 50


def test_stored_indexes_are_used_as_they_are(recorded, cli):
    (names,) = Path("cache/index-names").glob("*/surfaces.sqlite")
    with closing(sqlite3.connect(names)) as database, database:
        database.execute("UPDATE surfaces SET key = 'planted' WHERE key = 'glass harbour'")
    done = cli("ask", "runs/glove", "who wrote planted?", "--data", "data")
    assert "index graph: reused" in done.err and "index names: reused" in done.err
    assert "<http://example.org/b0>" in done.out


def test_stored_endpoint_results_need_no_endpoint_once_they_are_pinned(recorded, monkeypatch):
    monkeypatch.setattr(Client, "send", lambda *_: pytest.fail("a request"))
    url, form, answers = (recorded["endpoint"][key] for key in ("url", "form", "answers"))
    assert kbqa.query(url, form, overrides={"kb.snapshot": "unnamed"}) == answers != []
    with pytest.raises(pytest.fail.Exception, match="a request"):
        kbqa.query(url, form)


def test_a_stored_run_on_an_endpoint_answers_from_the_data_as_it_is_now(recorded):
    store, file = pyoxigraph.Store(), Path("runs/best/spec.yaml")
    store.load(path="books.ttl")
    with scripted(store) as url:
        spec = yaml.safe_load(file.read_text())
        spec["kb"] = {"use": "sparql", "url": url, "cache": True, "snapshot": ""}
        file.write_text(yaml.safe_dump(spec, sort_keys=False))
        run = kbqa.load("runs/best", data="data")

        def linked(text):
            links = run._system.link(Question("", text), run._system.spec.linker)
            return {link.id for link in links.entities} | {v.value.text for v in links.literals}

        old, new = (f"who is {title} written by?" for title in ("Glass Harbour", "Zephyr Gate"))
        authors = run.ask(old).answer
        assert authors and not run.ask(new).entities
        store.update(
            PREFIXES.replace("@prefix", "PREFIX").replace(" .\n", "\n")
            + 'DELETE DATA { :b0 rdfs:label "Glass Harbour" . :a2 :homeCity "Quito" };'
            + 'INSERT DATA { :b0 rdfs:label "Zephyr Gate" . :a2 :homeCity "Tromso" }'
        )
        assert run.ask(new).answer == authors and not run.ask(old).entities
        assert linked("which authors have the home city Tromso?") == {"Tromso"}
        assert not linked("which authors have the home city Quito?")


def test_a_stored_cache_is_closed_to_other_users(recorded):
    cache = Path("cache")
    for path in (cache, *cache.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    kbqa.query("data/kb.ttl", ":Book")
    used = (cache, cache / "index-graph", *cache.glob("index-graph/**/*"))
    assert not [path for path in used if path.stat().st_mode & 0o077]


def test_a_stored_data_folder_is_read_and_can_be_made_anew(recorded):
    assert kbqa.query("data/kb.ttl", "(ARGMAX :Book :price)") == ["http://example.org/b9"]
    assert kbqa.check("best", data="data")["gold entities present"] == "100.0%"
    kbqa.init("books.ttl", "data", questions=20)
    assert len(read("data/train.json")) + len(read("data/dev.json")) == 20


def test_a_stored_submission_scores_as_its_run_did(recorded):
    scored = kbqa.evaluate("data/dev.json", "submission.json")
    assert scored["overall"]["em"] == read("runs/glove/metrics.json")["overall"]["em"]


def test_a_stored_study_can_be_repeated_in_its_folder(recorded):
    before = read("study/comparison.json")
    overrides = {"model.encoder.vectors": "./words.txt"}
    after = kbqa.ablate("study.yaml", data="data", overrides=overrides, out="study", limit=8)
    assert before.keys() <= after.keys()
    assert before["variants"]["one"].keys() <= after["variants"]["one"].keys()
