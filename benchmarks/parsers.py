"""Accuracy against latency for the shipped specs and a word-overlap baseline.

Each system is trained or reused, and then answers every question afresh in this one process.
"""

import argparse
import gc
import json
import time
from pathlib import Path

import numpy as np

import kbqa
from kbqa.files import write_json, write_text
from kbqa.reports.pages import COLOURS, Plot

REFERENCE = "ranking_glove"
QUICK = ("word_overlap", REFERENCE, "best", "best_judged")


def systems(vectors):
    glove = {"model.encoder.vectors": vectors}
    baseline = {"model": {"use": f"{Path(__file__).with_name('word_overlap.py')}:WordOverlap"}}
    return {
        "word_overlap": ("ranking_glove", baseline),
        "ranking_glove": ("ranking_glove", glove),
        "transduction_glove": ("transduction_glove", glove),
        "ranking_bert": ("ranking_bert", {}),
        "transduction_bert": ("transduction_bert", {}),
        "best": ("best", {}),
        "best_judged": ("best_judged", {}),
    }


def measure(run, records, gold, out):
    run.ask("what is this?")  # loads the model
    submission, seconds = {}, []
    for record in records:
        start = time.perf_counter()
        answer = run.ask(record["question"])
        seconds.append(time.perf_counter() - start)
        submission[record["qid"]] = {"logical_form": answer.logical_form, "answer": answer.answer}
    write_json(out, submission)
    scores = kbqa.evaluate(gold, out, per_question=True)["per_question"]
    exact = np.mean([scores[str(qid)]["em"] for qid in submission])
    return 100 * exact, 1000 * np.mean(seconds), 1000 * np.percentile(seconds, 95)


def draw(results, path):
    with (plot := Plot()).drawing(6.4, 3.4) as axes:
        for name, (exact, mean, _) in results.items():
            axes.scatter(mean, exact, 40, COLOURS[name.startswith("best")])
            rise = -13 if name == "word_overlap" else 7
            axes.annotate(name, (mean, exact), (0, rise), textcoords="offset points", ha="center")
        axes.set(
            xlim=(0, 1.15 * max(mean for _, mean, _ in results.values())),
            ylim=(0, 100),
            ylabel="Exact match",
        )
        axes.set_xlabel("Milliseconds a question")
    write_text(path, plot.svg.decode())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vectors", required=True, help="A GloVe file, or a gensim-data name.")
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--all", action="store_true", help="Also those that are slow to train.")
    parser.add_argument("--out", type=Path, default=Path("runs/parsers"))
    parser.add_argument("--plot", type=Path, default=Path("runs/parsers.svg"))
    given = parser.parse_args()
    gold, results = given.data / "dev.json", {}
    records = json.loads(gold.read_text())[: given.questions]
    for name, (spec, overrides) in systems(given.vectors).items():
        if not (given.all or name in QUICK):
            continue
        if not (folder := given.out / name).exists():
            kbqa.run(spec, data=given.data, overrides=overrides, limit=1, out=folder)
        run = kbqa.load(folder, overrides={"min_confidence": 0})
        results[name] = measure(run, records, gold, given.out / f"{name}.json")
        del run
        gc.collect()
    print(f"| Spec | EM | Mean ms | 95th percentile | Time as a share of {REFERENCE} |")
    print("|---|---|---|---|---|")
    for name, (exact, mean, slow) in results.items():
        share = mean / results[REFERENCE][1]
        print(f"| {name} | {exact:.1f} | {mean:.0f} | {slow:.0f} | {share:.2f} |")
    draw(results, given.plot)


if __name__ == "__main__":
    main()
