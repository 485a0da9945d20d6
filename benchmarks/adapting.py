"""Adapts the bundled parser to twelve questions of each graph, and scores the graph's others."""

import argparse
import json
import os
import random
import shutil
import tempfile
from functools import partial
from pathlib import Path

from measuring import timed

import kbqa
from kbqa import console
from kbqa.data.folders import graph_in

EXAMPLES = 12


def adapted(folder, scratch, overrides):
    """A rewording of a learnt question does not count among the others."""
    records = json.loads((folder / "questions.json").read_text())
    with_forms = [record for record in records if record["s_expression"]]
    learnt = random.Random(0).sample(with_forms, min(EXAMPLES, len(with_forms)))
    forms = {record["s_expression"] for record in learnt}
    others = [record for record in records if record["s_expression"] not in forms]
    if len(others) < EXAMPLES:
        return None
    (data := scratch / folder.name).mkdir()
    shutil.copy(graph_in(folder), data)
    (data / "train.json").write_text(json.dumps([r | {"reworded": []} for r in learnt]))
    (data / "dev.json").write_text(json.dumps(others))
    with console.quiet():
        train = partial(kbqa.run, data=data, overrides=overrides, out=scratch / "runs" / data.name)
        run, seconds = timed(train, "general")
    return run.metrics["adaptation"], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="Such as those of graphs/dev.")
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KBQA_CACHE"] = f"{scratch}/cache"
        runs = [run for f in given.folders if (run := adapted(f, Path(scratch), given.set))]
    print("| Questions | Number | Right before | Right after |\n|---|---|---|---|")
    for title, part in (("Learnt", "train"), ("Others", "dev")):
        listed = [changes[part] for changes, _ in runs]
        count = sum(each["n"] for each in listed)
        before, after = (sum(e["n"] * e[k] for e in listed) / count for k in ("before", "after"))
        print(f"| {title} | {count} | {before:.1f} | {after:.1f} |")
    print(f"\n{len(runs)} graphs; the slowest run took {max(s for _, s in runs):.0f} s")


if __name__ == "__main__":
    main()
