import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kbqa
from helpers import KBQA, process, read, reused, write

# Kills its process at the nth call of a function, as a power cut would.
KILLER = """
import os, pkgutil, sys
from kbqa.cli import main
owner, name, left = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], int(sys.argv[3])
original = getattr(owner, name)
def counted(*arguments):
    global left
    left -= 1
    return original(*arguments) if left else os._exit(9)
setattr(owner, name, counted)
del sys.argv[1:4]
main()
"""


def test_a_run_reports_its_progress_and_a_second_reuses_it(spec, cli, empty_cache):
    first = cli("run", spec, "--out", "run")
    assert first.status == 0 and "zero-shot" in first.out and "kb " in first.out
    assert str(empty_cache) in first.err and "Epoch 1/4" in first.err and "24/24" in first.err
    metrics = read("run/metrics.json")
    assert metrics["overall"]["n"] == 24 and metrics["overall"]["em"] > 0
    assert metrics["ms_by_part"].keys() == {"linking", "kb", "model"}
    assert (
        kbqa.evaluate(spec.parent / "dev.json", "run/predictions.json")["levels"]
        == metrics["levels"]
    )

    second = cli("run", spec, "--out", "run")
    assert "train model: reused" in second.err and "predict: reused" in second.err
    assert all(stage["reused"] for stage in read("run/metrics.json")["stages"])


def test_predictions_depend_on_neither_the_hash_seed_nor_the_labels(data):
    process("run", data / "spec.yaml", "--out", "one", PYTHONHASHSEED=1, KBQA_CACHE="cache-1")
    write(
        data / "dev.json", [{k: r[k] for k in ("qid", "question")} for r in read(data / "dev.json")]
    )
    done = process(
        "run", data / "spec.yaml", "--out", "two", PYTHONHASHSEED=2, KBQA_CACHE="cache-2"
    )
    assert Path("one/predictions.json").read_bytes() == Path("two/predictions.json").read_bytes()
    assert "no labels" in done.stdout and "overall" not in read("two/metrics.json")


def test_a_killed_run_resumes_and_ends_the_same(spec):
    kbqa.run(spec, out="whole")

    def killed(*where):
        command = [sys.executable, "-c", KILLER, *where, "run", spec, "--out", "cut"]
        done = subprocess.run(
            command, env=os.environ | {"KBQA_CACHE": "cache"}, capture_output=True
        )
        assert done.returncode == 9, done.stderr
        return done.stderr.decode()

    killed("kbqa_plugins.networks.training_loop", "_save", "3")
    assert "Resuming after epoch 2" in killed("kbqa.answering.system:System", "answer_many", "11")
    done = process("run", spec, "--out", "cut", KBQA_CACHE="cache")
    assert "10 of 24 questions reused" in done.stderr
    for name in ("predictions.json", "components/model/weights.safetensors"):
        assert Path("cut", name).read_bytes() == Path("whole", name).read_bytes()


def test_only_a_change_to_the_model_trains_it_again(spec):
    kbqa.run(spec)
    for swap in ({"linker.use": "gold", "oracle": True}, {"search.use": "transduction"}):
        stages = reused(kbqa.run(spec, overrides=swap, limit=3))
        assert stages["train model"] and not stages["predict"]
    bert = {"use": "bert", "pretrained": "sentence-transformers/all-MiniLM-L6-v2"}
    swap = {"model.encoder": bert, "train.epochs": 0}
    kbqa.run(spec, overrides={"train.epochs": 0}, limit=1)
    assert not reused(kbqa.run(spec, overrides=swap, limit=1))["train model"]


def test_the_cache_follows_content_and_not_names(spec, data):
    kbqa.run(spec)
    assert all(reused(kbqa.run(data / "spec.yaml")).values())
    write(data / "train.json", read(data / "train.json")[1:])
    assert not reused(kbqa.run(data / "spec.yaml"))["train model"]


def test_questions_that_go_wrong_get_a_reason_and_stay_in_the_mean(data, charts):
    dev = read(data / "dev.json")[:4]
    dev[0]["question"], dev[1]["question"] = "what is it?", "explode"
    write(data / "dev.json", dev)
    write(
        "brittle.py",
        "from kbqa_plugins.linkers.aqqu import Aqqu\nclass Brittle(Aqqu):\n"
        "    def link(self, question):\n"
        "        return 1 / 0 if question.text == 'explode' else super().link(question)\n",
    )
    run = kbqa.run(data / "spec.yaml", overrides=["linker.use=brittle.py:Brittle"])
    details = list(map(json.loads, (run.path / "details.jsonl").read_text().splitlines()))
    assert "no entity" in details[0]["reason"] and "ZeroDivisionError" in details[1]["reason"]
    assert [run.metrics[key] for key in ("unanswered", "failed")] == [2, 1]
    assert run.metrics["overall"]["n"] == 4


def test_bad_gold_is_counted_and_named(data, cli, charts):
    dev = read(data / "dev.json")[:4]
    dev[0]["s_expression"], dev[1]["s_expression"] = None, "(AND (JOIN"
    dev[2]["answer"] = [{"answer_argument": "not in the graph"}]
    write(data / "dev.json", dev)
    done = cli("run", data / "spec.yaml", "--out", "run")
    metrics = read("run/metrics.json")
    assert "2 of 4 records" in done.err
    assert list(metrics["gold_problems"]["dev"]) == [dev[0]["qid"], dev[1]["qid"]]
    assert metrics["gold"]["forms_reproduced"] == 50 and metrics["overall"]["n"] == 4


def test_questions_that_meet_a_budget_are_counted(spec):
    run = kbqa.run(spec, overrides={"search.candidates.max_candidates": 4}, limit=5)
    assert run.metrics["flags"]["candidate budget"] >= 1


def test_a_dev_set_without_levels_gets_them(data):
    write(data / "dev.json", [record | {"level": None} for record in read(data / "train.json")[:5]])
    assert kbqa.run(data / "spec.yaml").metrics["levels"]["i.i.d."]["n"] == 5


def test_an_oracle_marks_every_output_and_answers_no_new_question(spec, charts):
    run = kbqa.run(spec, overrides={"linker.use": "gold", "oracle": True}, limit=2)
    for name in ("spec.yaml", "metrics.json", "report.html", "predictions.json"):
        assert "oracle" in (run.path / name).read_text().lower()
    with pytest.raises(kbqa.InputError, match="gold labels"):
        run.ask("what is the capital of peru?")


def test_fitted_vectors_are_reported_and_only_used_when_allowed(spec, cli, monkeypatch):
    monkeypatch.setattr("kbqa_plugins.encoders.glove.word_vectors._FITTED_WORD_BUDGET", 1)
    absent = ("--set", "model.encoder.vectors=no-such-vectors", "--set", "train.epochs=1")
    assert "not GloVe" in cli("run", spec, *absent, "--limit", 2, "--out", "run").out
    assert "not GloVe" in cli("ask", "run", "what is the capital of peru?").out
    assert cli("run", spec, *absent, "--set", "model.encoder.if_unavailable=error").status == 2


def test_a_run_folder_can_be_moved_and_needs_no_cache(data, small, cli, monkeypatch):
    kbqa.run(data / "spec.yaml", out="run")
    shutil.move("run", "moved")
    shutil.rmtree(data)
    monkeypatch.setenv("KBQA_CACHE", "another-cache")
    done = cli("predict", "moved", small / "dev.json", "--out", "out.json", "--data", small)
    assert done.status == 0 and read("out.json") == read("moved/predictions.json")
    answer = json.loads(cli("ask", "moved", "Capital of Peru?", "--json", "--data", small).out)
    assert "Peru" in answer["names"].values() and answer["sparql"].startswith("PREFIX")


def test_a_run_of_a_later_format_is_refused(spec):
    run = kbqa.run(spec, limit=1)
    write(run.path / "run.json", read(run.path / "run.json") | {"format": 99})
    with pytest.raises(kbqa.InputError, match="Upgrade kbqa"):
        kbqa.load(run.path)


def test_exported_links_are_read_back(spec):
    first = kbqa.run(spec, out="first")
    linker = {"use": "precomputed", "path": str(first.path / "links.json")}
    kbqa.run(spec, overrides={"linker": linker}, out="second")
    assert read("second/predictions.json") == read("first/predictions.json")


def test_training_can_start_from_another_run(spec):
    kbqa.run(spec, out="first")
    kbqa.run(spec, overrides={"train.init_from": "first", "train.epochs": 0}, out="second")
    assert read("second/predictions.json") == read("first/predictions.json")


def test_the_prompt_answers_until_the_input_ends(spec):
    run = kbqa.run(spec, limit=1)
    asked = "capital of peru?\n\n" + "x" * 2000 + "\ncapital of chile?\n"
    done = subprocess.run(
        [*KBQA, "ask", run.path, "--json"], input=asked, capture_output=True, text=True
    )
    questions = [json.loads(line)["question"] for line in done.stdout.splitlines()]
    assert questions == ["capital of peru?", "capital of chile?"]
    assert done.returncode == 1 and "1,000 characters" in done.stderr


def test_the_report_keeps_markup_as_text_and_can_be_searched(data, page, charts):
    dev = read(data / "dev.json")
    dev[0]["question"] += ' <img src=x onerror="document.title=1">'
    write(data / "dev.json", dev)
    run, requested = kbqa.run(data / "spec.yaml"), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((run.path / "report.html").resolve().as_uri())
    assert f"{run.metrics['overall']['em']:.2f}" in page.inner_text("#scores")
    page.fill("#search", "onerror")
    assert page.inner_text("#shown") == "1 of 24" and page.title() != "1"
    assert dev[0]["question"] in page.inner_text("#predictions")
    widths = page.eval_on_selector_all("figure img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) >= 5 and all(widths)
    assert all(url.startswith(("file:", "data:")) for url in requested)
