"""Trains the weights of specs/general.yaml. If it is stopped, the same command resumes."""

import argparse
import json
import shutil
from pathlib import Path

from calibrate import BUNDLED, calibrate
from generate import write_worlds

import kbqa


def sources(data, worlds):
    """The folders under `train.graphs`. GrailQA is the run's own data."""
    return {
        "graphs": f"{data}/graphs/train/*",
        "webqsp": f"{data}/webqsp",
        "worlds": f"{worlds}/*",
    }


def bundle(run):
    """Only the weights, without what the run says of its own data."""
    shutil.rmtree(BUNDLED, ignore_errors=True)
    shutil.copytree(run / "components", BUNDLED / "components")
    manifest = json.loads((run / "run.json").read_text()) | {"notices": []}
    (BUNDLED / "run.json").write_text(json.dumps(manifest, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="It holds graphs/train, grailqa and webqsp.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_training"))
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    parser.add_argument("--bundle", action="store_true", help="Replace the bundled weights.")
    given = parser.parse_args()
    data, worlds = given.data.resolve(), (given.out / "worlds").resolve()
    write_worlds(worlds)
    graphs = f"train.graphs={json.dumps([*sources(data, worlds).values()])}"
    run = given.out / "run"
    kbqa.run(
        "general_training",
        data=data / "grailqa",
        overrides=[graphs, *given.set],
        limit=200,
        out=run,
    )
    if given.bundle:
        bundle(run)
        calibrate(data, worlds)


if __name__ == "__main__":
    main()
