"""What `best` must not depend on, and the training settings that it must follow."""

import json
import re
import shutil
from pathlib import Path

import pytest

import kbqa
from helpers import PREFIXES, QUICK_BEST, library, read, write

BOOKS = PREFIXES + "\n".join(library())
BRIEF = QUICK_BEST | {"train.share": 0.15, "train.epochs": 6}
SHIPS = "".join(
    f''':ship{n} a :Vessel; rdfs:label "{name}"; :tonnage {500 + n}; :mooredAt :quay{n % 2} .
    :quay{n % 2} a :Quay .'''
    for n, name in enumerate(("Zephyr", "Kestrel", "Vanguard", "Nautilus"))
)
# More facts of the kinds that the questions are about, so that counts and degrees change.
SEQUELS = ':g7 a :Genre; rdfs:label "Zzyzx" . :a7 a :Author; rdfs:label "Qux Vroom" .' + "".join(
    f":sequel{n} :writtenBy :a7; :genre :g7 ." for n in range(200)
)
ASKED = {
    "Who wrote Glass Harbour?": {"Mira Okafor"},
    "what is the genre of Salt Roads?": {"Thriller"},
    "which books were written by Helena Duarte?": {"Salt Roads", "Hollow Crown"},
    "which authors are from Lisbon?": {"Mira Okafor", "Ravi Menon"},
    "what is the cheapest book?": {"Glass Harbour"},
    "what is the price of Copper Moon?": {"14.5"},
    "how many books were written by Ravi Menon?": {"2"},
}


def answers(run, turtle):
    """By name, with each confidence."""
    folder = Path(f"graph-{abs(hash(turtle))}")
    kbqa.init(write(f"{folder}.ttl", turtle), folder, questions=10)
    loaded = kbqa.load(run, data=folder)
    found = {question: loaded.ask(question) for question in ASKED}
    named = {q: {a.names.get(value, value) for value in a.answer} for q, a in found.items()}
    return named, [answer.confidence for answer in found.values()]


def test_renaming_every_entity_changes_no_answer_and_no_confidence(trained):
    renamed = re.sub(r":([abg])(\d)\b", lambda m: f":x{9 - int(m[2])}{ord(m[1])}", BOOKS)
    before, after = answers(trained / "run", BOOKS), answers(trained / "run", renamed)
    assert renamed != BOOKS and after[0] == before[0] == ASKED
    assert after[1] == pytest.approx(before[1], abs=1e-3)


def test_renaming_the_schema_as_well_changes_no_answer(trained):
    elsewhere = BOOKS.replace("http://example.org/", "urn:elsewhere:")
    assert answers(trained / "run", elsewhere)[0] == ASKED


@pytest.mark.parametrize("more", [SHIPS, SEQUELS], ids=["ships", "sequels"])
def test_unrelated_facts_change_no_answer(trained, more):
    assert answers(trained / "run", BOOKS + more)[0] == ASKED


def test_training_and_predictions_do_not_see_the_labels_of_dev(trained, monkeypatch):
    labelled = kbqa.run("best", data=trained / "data", overrides=BRIEF, out="labelled")
    monkeypatch.setenv("KBQA_CACHE", str(Path("another").resolve()))
    data = Path(shutil.copytree(trained / "data", "data"))
    bare = [{key: r[key] for key in ("qid", "question")} for r in read(data / "dev.json")]
    write(data / "dev.json", bare)
    run = kbqa.run("best", data=data, overrides=BRIEF)
    assert "overall" not in run.metrics
    assert read(run.path / "predictions.json") == read(labelled.path / "predictions.json")


def test_no_epochs_train_nothing_and_need_no_training_file(trained, small, cli):
    write("d/dev.json", read(small / "dev.json"))
    shutil.copy(small / "kb.ttl.gz", "d")
    start = ("--set", f"train.init_from={trained}/run", "--set", "train.epochs=0")
    done = cli("run", "best", "--data", "d", *start, "--out", "run", "--limit", 3)
    assert done.status == 0 and "Epoch" not in done.err
    stored = [path for path in (trained / "run" / "components").rglob("*") if path.is_file()]
    assert {path.parent.name for path in stored} == {"linker", "model"}
    for path in stored:
        assert Path("run", path.relative_to(trained / "run")).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("linker", ["joint", "ner_facc1"])
def test_no_epochs_and_no_weights_is_reported(trained, linker, cli):
    changes = ("--set", "train.epochs=0", "--set", f"linker.use={linker}")
    done = cli("run", "best", "--data", trained / "data", *changes, "--limit", 2)
    assert done.status == 0 and "Epoch" not in done.err
    assert "The linker had no epoch" in done.out and "The model had no epoch" in done.out


def test_patience_and_the_metric_are_followed(trained, cli):
    def held_out_scores(*changes):
        settings = [f"{key}={value}" for key, value in BRIEF.items()] + [*changes]
        flags = [part for setting in settings for part in ("--set", setting)]
        done = cli("run", "best", "--data", trained / "data", *flags, "--limit", 1)
        return list(map(float, re.findall(r"held-out score (\S+)", done.err)))

    by_loss = held_out_scores("train.epochs=3")
    assert len(by_loss) == 3 and all(score < 0 for score in by_loss)
    impatient = ("train.epochs=40", "train.patience=1", "train.early_stopping.metric=exact_match")
    by_match = held_out_scores(*impatient)
    assert 1 < len(by_match) < 40 and all(0 <= score <= 1 for score in by_match)
    assert by_match[-1] <= by_match[-2]


@pytest.mark.parametrize(("place", "table"), [("model", "forms"), ("linker", "spans")])
def test_weights_for_other_features_are_refused(trained, place, table):
    file = Path(shutil.copytree(trained / "run", "run"), "components", place, "features.json")
    stored = json.loads(file.read_text())
    stored["features"][table][1] = "phase of the moon"
    write(file, stored)
    with pytest.raises(kbqa.InputError, match=f"other features .*{table}: .*phase of the moon"):
        kbqa.load("run").ask("who wrote Glass Harbour?")


def test_a_second_opinion_changes_close_calls_and_keeps_the_answers(trained):
    changes = QUICK_BEST | {"search.margin": 20}
    judged = kbqa.run("best_judged", data=trained / "data", overrides=changes, limit=1, out="run")
    assert answers("run", BOOKS)[0] == ASKED
    question = "which books were written by Helena Duarte?"
    first, second = (run.ask(question) for run in (kbqa.load(trained / "run"), judged))
    assert second.confidence > first.confidence
    assert second.confidence + sum(other.confidence for other in second.alternatives) <= 1.001
