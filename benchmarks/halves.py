"""Scores runs on two halves of dev that share no form template: one to tune on, one to report."""

import argparse
import json
from pathlib import Path
from statistics import fmean

import kbqa
from kbqa.cache import digest
from kbqa.evaluation.levels import template
from kbqa.question_files import resolved

HALVES = ("tuning", "reporting")


def halves(system):
    found = {name: [] for name in HALVES}
    for example in resolved(system.read(system.env.data.dev), system.env.kb):
        half = int(digest(template(example.form, system.env.kb.schema)), 16) % 2
        found[HALVES[half]].append(example)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="Each answered all of the same dev.")
    given = parser.parse_args()
    split = halves(kbqa.load(given.runs[0])._system)
    print("| Run |", " | ".join(f"EM, {name} half ({len(split[name])})" for name in HALVES), "|")
    print("|---|---|---|")
    for run in given.runs:
        lines = (run / "details.jsonl").read_text().splitlines()
        exact = {record["qid"]: record["em"] for record in map(json.loads, lines)}
        scores = (fmean(exact[e.question.id] for e in split[name]) for name in HALVES)
        print(f"| {run.name} |", " | ".join(f"{100 * score:.1f}" for score in scores), "|")


if __name__ == "__main__":
    main()
