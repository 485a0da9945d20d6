"""The shares of questions that the defaults answer rightly, answer wrongly and decline."""

import argparse
import dataclasses
import json
import runpy
import time
from pathlib import Path

import kbqa
from kbqa import console

THRESHOLDS = (0.3, 0.7, 0.9)


def answered(folder, overrides):
    """Every answer by its qid, the seconds that they took, and those of them in queries."""
    answers, seconds, querying = {}, 0.0, 0.0
    for file in sorted(folder.glob("*/questions.json")):
        database = file.with_name("db.sqlite")
        with console.quiet():
            run = kbqa.load(database if database.exists() else file.parent, overrides=overrides)
            run.ask("what is there?")  # opens the indexes
        kb = run._system.env.kb
        before = kb.seconds
        for question in json.loads(file.read_text()):
            start = time.perf_counter()
            answer = run.ask(question["question"])
            seconds += time.perf_counter() - start
            answers[question["qid"]] = dataclasses.asdict(answer)
        querying += kb.seconds - before
    return answers, seconds, querying


def marks(folder, answers, need=None):
    """By the scorer that comes with the data. That of the graphs says only whether one is right."""
    outcomes = runpy.run_path(str(folder.parent / "score.py"))["outcomes"](folder, answers)
    return [
        (answers[question["qid"]], mark in (True, "right"))
        for question, mark, *_ in outcomes
        if need is None or need in question["needs"]
    ]


def row(title, marked, least=0.0):
    given = [
        ok for answer, ok in marked if not answer["declined"] and answer["confidence"] >= least
    ]
    counts = sum(given), len(given) - sum(given), len(marked) - len(given)
    print(f"| {title} | {' | '.join(f'{100 * count / len(marked):.1f}' for count in counts)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="databases/dev or graphs/dev.")
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    parser.add_argument("--thresholds", action="store_true", help="Also at other confidences.")
    parser.add_argument("--out", type=Path, help="Write the answers here.")
    given = parser.parse_args()
    answers, seconds, querying = answered(given.folder, given.set)
    if given.out:
        given.out.write_text(json.dumps(answers))
    print("| Percent | Right | Wrong | Declined |\n|---|---|---|---|")
    row(f"{len(answers)} questions", marks(given.folder, answers))
    if calculating := marks(given.folder, answers, "arithmetic"):
        row(f"The {len(calculating)} that need arithmetic", calculating)
    if given.thresholds:
        lax = [*given.set, f"min_confidence={THRESHOLDS[0]}", "search.max_unfit=1"]
        marked = marks(given.folder, answered(given.folder, lax)[0])
        for least in THRESHOLDS:
            row(f"`min_confidence: {least}`", marked, least)
    print(f"\n{1000 * seconds / len(answers):.1f} ms a question")
    print(f"{1000 * querying / len(answers):.1f} ms of those in queries")


if __name__ == "__main__":
    main()
