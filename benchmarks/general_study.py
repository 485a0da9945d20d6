"""What each source of data adds to older weights of the general parser, in short runs."""

import argparse
import random
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

from kbqa import console
from kbqa.data.folders import questions_in
from kbqa.errors import FormError
from kbqa.forms import MAX_ROWS
from kbqa.training.corpus import is_held_out
from kbqa.values import Rows
from kbqa_plugins.searches.checked.marking import is_right

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "general"))
from bird import SET_ASIDE
from calibrate import opened
from sources import sources
from train import trained

SHORT = [
    "model.grow=true",
    "model.workers=0",
    "model.per_graph=60",
    "model.generated_per_graph=30",
    "train.share=0.18",
    "train.epochs=2",
    "train.accumulate=2",
    "train.learning_rate=2e-3",
]
HELD_OUT, ASKED = 0.1, 240


@cache
def asked_of(graph, file, count):
    """Labelled questions with their contexts. Of dialogues, only the later turns."""
    system = opened(graph, without=("model", "search"))
    examples = [each for each in system.labelled(file) if each.form or each.gold.rows]
    if "dialogues" in graph.name:
        examples = [each for each in examples if each.question.after]
    return system, random.Random(0).sample(examples, min(len(examples), count))


def is_guessed(system, model, example):
    """By the network's own best form, with no checks."""
    spec, kb, question = system.spec, system.env.kb, example.question
    context = system.context(question, system.link(question, spec.linker), spec.vocabulary)
    try:
        gold = example.gold.rows or Rows(tuple(kb.glimpse(example.form, MAX_ROWS).rows))
        guesses = model.propose(context, 1).hypotheses
        return any(is_right(kb.glimpse(best.form, MAX_ROWS).rows, gold, kb) for best in guesses)
    except FormError:
        return False


def right_share(weights, graphs):
    marks = []
    for graph, file in graphs:
        system, examples = asked_of(graph, file, ASKED // len(graphs))
        model = system.env.build(system.spec.model)
        model.load(weights)
        marks += (is_guessed(system, model, example) for example in examples)
    return fmean(marks)


def print_row(title, weights, tests):
    shares = (f"{100 * right_share(weights, graphs):.1f}" for graphs in tests.values())
    print(f"| {title} | {' | '.join(shares)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The measuring data.")
    parser.add_argument("start", type=Path, help="The run folder of the older weights.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_training"))
    given = parser.parse_args()
    data, start = given.data.resolve(), given.start.resolve()
    patterns = sources(data, (given.out / "data").resolve())
    del patterns["webqsp"]
    folders = {name: sorted(Path(text).parent.iterdir()) for name, text in patterns.items()}
    tests, taught = {}, {}
    for name, listed in folders.items():
        aside = [folder for folder in listed if is_held_out(folder, HELD_OUT)]
        tests[name] = [(folder, questions_in(folder) or folder / "train.json") for folder in aside]
        # Every third folder, but all the databases, which are few.
        kept = [folder for folder in listed if folder not in aside]
        taught[name] = kept if name == "databases" else kept[::3]
    real = (data / "databases" / "train" / name for name in SET_ASIDE)
    tests["databases"] = [(folder / "db.sqlite", folder / "questions.json") for folder in real]

    print(f"| Trained | {' | '.join(tests)} |\n|---|{'---|' * len(tests)}")
    print_row("no further", start / "components" / "model", tests)
    for dropped in ("", *reversed(taught)):
        own, *others = (folder for name in taught if name != dropped for folder in taught[name])
        weights, _ = trained(own, [*map(str, others)], [*SHORT, f"train.init_from={start}"])
        print_row(f"without {dropped}" if dropped else "on all", weights, tests)


if __name__ == "__main__":
    with console.quiet():
        main()
