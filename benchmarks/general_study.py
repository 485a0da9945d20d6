"""What each source of the general parser's data contributes. Short runs of a small network."""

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

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "general"))
from bird import SET_ASIDE
from calibrate import opened
from sources import sources
from train import trained

SMALL = ["model.encoder.layers=3", "model.encoder.width=96", "model.decoder.size=128"]
SHORT = [
    *("train.share=0.3", "train.epochs=4", "train.accumulate=2", "train.early_stopping.limit=1"),
    *("model.workers=0", "model.per_graph=60", "model.generated_per_graph=30", *SMALL),
]
HELD_OUT, ASKED = 0.1, 300


def right_share(weights, graphs):
    """Of the network's own best forms, with no checks, on a sample of the graphs' questions."""
    marks = []
    for graph, file in graphs:
        system = system_of(graph)
        spec, kb = system.spec, system.env.kb
        (model := system.env.build(spec.model)).load(weights)
        examples = [e for e in system.labelled(file) if e.form or e.gold.rows]
        examples = (
            [e for e in examples if e.question.after] if "dialogues" in graph.name else examples
        )
        for example in random.Random(0).sample(examples, min(len(examples), ASKED // len(graphs))):
            links = system.link(example.question, spec.linker)
            found = model.propose(system.context(example.question, links, spec.vocabulary), 1)
            try:
                gold = example.gold.rows or Rows(tuple(kb.glimpse(example.form, MAX_ROWS).rows))
                rows = (kb.glimpse(best.form, MAX_ROWS).rows for best in found.hypotheses)
                marks.append(any(is_right(each, gold, kb) for each in rows))
            except FormError:
                marks.append(False)
    return fmean(marks)


@cache
def system_of(graph):
    return opened(graph, SMALL, without=("model", "search"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The measuring data.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_training"))
    given = parser.parse_args()
    data = given.data.resolve()
    patterns = sources(data, (given.out / "data").resolve())
    del patterns["webqsp"]
    folders = {name: sorted(Path(text).parent.iterdir()) for name, text in patterns.items()}
    aside = {name: [f for f in each if is_held_out(f, HELD_OUT)] for name, each in folders.items()}
    tests = {
        name: [(f, questions_in(f) or f / "train.json") for f in aside[name]] for name in aside
    }
    real = (data / "databases" / "train" / name for name in SET_ASIDE)
    tests["databases"] = [(folder / "db.sqlite", folder / "questions.json") for folder in real]
    print(f"| Trained | {' | '.join(tests)} |\n|---|{'---|' * len(tests)}")
    for dropped in ("", *folders):
        kept = [
            f for name in folders if name != dropped for f in folders[name] if f not in aside[name]
        ]
        # Every third folder, but all the databases, which are few.
        kept = [str(f) for n, f in enumerate(kept) if n % 3 == 0 or f in folders["databases"]]
        with console.quiet():
            weights, _ = trained(Path(kept[0]), kept[1:], SHORT)
            shares = [right_share(weights, graphs) for graphs in tests.values()]
        title = f"without {dropped}" if dropped else "on all"
        print(f"| {title} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
