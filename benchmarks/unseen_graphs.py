"""Asks a parser the questions of graphs that it never saw, such as those of graphs/dev."""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import pyoxigraph

import kbqa
from kbqa import console, forms
from kbqa.data.folders import graph_in
from kbqa.evaluation.cells import compare_rows
from kbqa.files import open_unpacked
from kbqa.prediction.gold_check import check_gold
from kbqa.question_files import resolved

SURE = 0.9


class Asked(NamedTuple):
    example: object
    answer: kbqa.Answer
    is_right: bool
    seconds: float


def opened(folder, run, overrides):
    with console.quiet():
        if run is None:
            return kbqa.load(folder, overrides=overrides)
        return kbqa.load(run, data=folder, overrides=overrides)


def examples_in(parser):
    system = parser._system
    listed = resolved(system.read(system.env.data.dev or system.env.data.train), system.env.kb)
    return [example for example in listed if example.gold and example.gold.answerable]


def is_right(answer, gold, kb):
    if answer.declined:
        return False
    if gold.rows:
        return compare_rows(answer.answer, answer.rows, gold, kb)[0]
    return set(answer.answer) == set(gold.answers)


def asked(folder, run=None, overrides=(), limit=None):
    """With no refusals for want of confidence."""
    parser = opened(folder, run, ["min_confidence=0", *overrides])
    with console.quiet():
        examples = check_gold(parser._system, examples_in(parser)[:limit]).examples
        parser.ask("what is there?")  # opens the indexes
    for example in examples:
        start = time.perf_counter()
        answer = parser.ask(example.question.original)
        seconds = time.perf_counter() - start
        yield Asked(example, answer, is_right(answer, example.gold, parser._system.env.kb), seconds)


def without(graph, predicate, target):
    with open_unpacked(graph) as stream:
        triples = pyoxigraph.parse(stream.read(), pyoxigraph.RdfFormat.TURTLE)
        kept = [t for t in triples if predicate not in (t.predicate.value, t.subject.value)]
    pyoxigraph.serialize(kept, target, pyoxigraph.RdfFormat.TURTLE, prefixes=triples.prefixes)


def declined(folder, run, overrides):
    """For each question: whether it is declined as it is, and with one of its relations gone."""
    parser, chance, needing = opened(folder, run, overrides), random.Random(0), defaultdict(list)
    examples, kb = examples_in(parser), parser._system.env.kb
    for example in (example for example in examples if example.form):
        used = {step.id for step in forms.relations_of(example.form)} & kb.schema.relations.keys()
        if used:
            needing[chance.choice(sorted(used))].append(example.question.original)
    intact, damaged = [parser.ask(e.question.original).declined for e in examples], []
    for relation, questions in needing.items():
        with tempfile.TemporaryDirectory() as scratch:
            without(graph_in(folder), kb.dialect.iri(relation), Path(scratch, "kb.ttl"))
            lacking = opened(scratch, run, overrides)
            damaged += [lacking.ask(question).declined for question in questions]
    return intact, damaged


def row(title, outcomes):
    print(f"| {title} | {len(outcomes)} | {100 * fmean(outcomes or [0]):.1f} |")


def report(found):
    row("Right", [each.is_right for each in found])
    for level in sorted({each.example.gold.level for each in found} - {None}):
        row(f"Right, {level}", [e.is_right for e in found if e.example.gold.level == level])
    rows = [(each.example.gold.rows, each.is_right) for each in found]
    row("Right, of those with an empty result", [ok for gold, ok in rows if gold and not gold.rows])
    row(f"Confidence of {SURE} or more", [(each.answer.confidence or 0) >= SURE for each in found])
    row("Right, of those", [e.is_right for e in found if (e.answer.confidence or 0) >= SURE])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="Data folders.")
    parser.add_argument("--run", help="By default, the bundled weights.")
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    parser.add_argument("--limit", type=int, help="Of the questions of each folder.")
    parser.add_argument("--damage", action="store_true", help="Also remove needed relations.")
    parser.add_argument("--out", type=Path, help="Write the predictions here.")
    given = parser.parse_args()
    found = [each for f in given.folders for each in asked(f, given.run, given.set, given.limit)]
    if given.out:
        keys = ("logical_form", "answer", "rows", "declined", "confidence")
        entries = {e.example.question.id: {k: getattr(e.answer, k) for k in keys} for e in found}
        given.out.write_text(json.dumps(entries))
    print("| Measure | Questions | Percent |\n|---|---|---|")
    report(found)
    if given.damage:
        pairs = [declined(folder, given.run, given.set) for folder in given.folders]
        row("Declined, at the default threshold", [x for intact, _ in pairs for x in intact])
        row(
            "Declined, with a needed relation removed", [x for _, damaged in pairs for x in damaged]
        )
    print(f"\n{1000 * fmean(each.seconds for each in found):.1f} ms a question")


if __name__ == "__main__":
    main()
