"""What each part of the general parser, and each source of its data, contributes. Short runs."""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean

from unseen_graphs import asked

import kbqa
from kbqa.training.corpus import is_held_out

sys.path.append(str(Path(__file__).parents[1] / "scripts" / "general"))
from generate import write_worlds
from train import sources

SHORT = [
    *("train.share=0.2", "train.epochs=3", "train.accumulate=2", "train.early_stopping.limit=1"),
    *("model.per_graph=320", "model.generated_per_graph=18"),
]
HELD_OUT = 0.1
# These share the base's weights.
AT_INFERENCE = {
    "base": [],
    "no checking of forms": ["search={use: proposal}"],
    "no beam": ["model.beam=1"],
    "whole names only": ["linker.inexact=false"],
    "a vocabulary of 16": ["vocabulary.size=16"],
}
IN_TRAINING = {
    "no edges": ["model.encoder.edges=false"],
    "Adam alone": ["model.orthogonal=false", "train.learning_rate=1.5e-3"],
    "no coverage": ["model.decoder.coverage=false"],
    "no rewordings": ["model.reworded=false"],
    "no missing relations": ["model.unanswerable=0"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="It holds graphs/train, grailqa and webqsp.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_study"))
    given = parser.parse_args()
    data, worlds = given.data.resolve(), (given.out / "worlds").resolve()
    write_worlds(worlds, styles=2)
    folders = sources(data, worlds) | {"grailqa": f"{data}/grailqa"}
    aside = [f for f in sorted((data / "graphs" / "train").iterdir()) if is_held_out(f, HELD_OUT)]
    tests = {
        "Graphs set aside": (aside, None),
        "Worlds set aside": ([f for f in sorted(worlds.iterdir()) if is_held_out(f, HELD_OUT)], 30),
        "WebQSP dev": ([data / "webqsp"], 150),
    }

    def trained(name, changes, dropped=()):
        graphs = json.dumps([folder for key, folder in folders.items() if key not in dropped])
        overrides = [*SHORT, f"train.graphs={graphs}", *changes]
        out = given.out / name.replace(" ", "_")
        return kbqa.run(
            "general_training", data=aside[0], overrides=overrides, limit=1, out=out
        ).path

    def report(name, run, changes=()):
        shares = (
            fmean(each.is_right for f in listed for each in asked(f, run, changes, limit))
            for listed, limit in tests.values()
        )
        print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |", flush=True)

    print(f"| Variant | {' | '.join(tests)} |\n|---|{'---|' * len(tests)}")
    base = trained("base", [])
    for name, changes in AT_INFERENCE.items():
        report(name, base, changes)
    for dropped in (["worlds"], ["grailqa", "webqsp"], ["graphs"]):
        name = f"without {' and '.join(dropped)}"
        report(name, trained(name, [], dropped))
    for name, changes in IN_TRAINING.items():
        report(name, trained(name, changes))


if __name__ == "__main__":
    main()
