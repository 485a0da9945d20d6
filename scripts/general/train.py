"""Trains the weights of specs/general.yaml. If it is stopped, the same command resumes."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from calibrate import BUNDLED, calibrate
from sources import sources

from kbqa.api.opening import specified
from kbqa.cache import digest
from kbqa.training.stages import Trainer

RECORD = "training.json"


def _commit():
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(describe, cwd=BUNDLED, capture_output=True, text=True).stdout.strip()


def _digest_of(folders):
    """Of all the labelled questions that are read."""
    files = (file for folder in folders for file in sorted(folder.glob("[qt]*.json")))
    return digest(sorted(digest(file.read_text()) for file in files))


def trained(own, graphs, overrides):
    """On the folder `own` and the `graphs`: the folder of the weights, and their record."""
    system = specified(
        "general_training",
        own,
        None,
        [f"train.graphs={json.dumps(graphs)}", *overrides],
    )
    trainer, spec = Trainer.of(system), system.spec
    record = {
        "commit": _commit(),
        "seed": spec.seed,
        "data": _digest_of([own, *spec.train.graphs]),
        "command": shlex.join(
            [
                "python",
                "scripts/general/train.py",
                "DATA",
                *(w for each in overrides for w in ("--set", each)),
            ]
        ),
    }
    trainer.train(trainer.leading_to({"model"}))
    return system.trained["model"], record


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The measuring data.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_training"))
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    parser.add_argument("--bundle", action="store_true", help="Replace the bundled weights.")
    given = parser.parse_args()
    data, folder = given.data.resolve(), (given.out / "data").resolve()
    weights, record = trained(data / "grailqa", [*sources(data, folder).values()], given.set)
    target = BUNDLED / "components" / "model" if given.bundle else given.out / "model"
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(weights, target)
    (target / RECORD).write_text(json.dumps(record, indent=1) + "\n")
    print(f"The weights are in {target}.", file=sys.stderr)
    if given.bundle:
        calibrate(data, folder)


if __name__ == "__main__":
    main()
