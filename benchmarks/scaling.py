"""Trains one member of `best` on a data folder's questions, and on ten times as many.

The larger run is killed in the middle of its search, and then resumed.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

import kbqa
from kbqa import forms
from kbqa.question_files import resolved

TIMES = 10
KILLED_AT = "Search 2: "


def repeated(data, times):
    """Each repeat is about another entity, where one fits."""
    system = kbqa.load(data)._system
    kb, chance = system.env.kb, random.Random(0)
    facts = cache(lambda relation: kb.facts(relation, 40))

    def varied(text, form, mentions):
        joins = (part for part in forms.walk(form) if isinstance(part, forms.Join))
        join = next((part for part in joins if isinstance(part.operand, forms.Entity)), None)
        mention = join and (kb.labels([join.operand.id]) | mentions).get(join.operand.id)
        found = mention and re.search(re.escape(mention), text, re.IGNORECASE)
        if not (found and facts(join.relation.id)):
            return text, form
        subject, other = chance.choice(facts(join.relation.id))
        new = forms.Entity(subject) if join.relation.reverse else other
        changed = forms.rewrite(form, lambda leaf: new if leaf == join.operand else leaf)
        name = isinstance(new, forms.Entity) and kb.labels([new.id]).get(new.id)
        fits = name and kb.have_answers([changed])[0]
        return (text.replace(found[0], name), changed) if fits else (text, form)

    for example in resolved(system.read(system.env.data.train), kb):
        own = example.question.original, example.form
        for text, form in (own, *(varied(*own, example.gold.mentions) for _ in range(times - 1))):
            yield {"question": text, "form": forms.to_text(form)}


def trained(data, questions, log, killed_at=None):
    """Wall and CPU seconds, and the most memory that all its processes held at once."""
    settings = ("model.members=1", f"data.train={questions}")
    command = [sys.executable, "-m", "kbqa", "run", "best", "--data", data, "--limit", "1"]
    command += ["--out", log.with_suffix(""), *(x for key in settings for x in ("--set", key))]
    start, busy, peak = time.perf_counter(), Counter(), 0
    with log.open("w") as stream:
        run = psutil.Popen(command, stdout=stream, stderr=subprocess.STDOUT)
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
                busy |= Counter({each.pid: sum(each.cpu_times()[:2]) for each in family})
            if killed_at and log.read_text().count(killed_at) > 2:
                run.kill()
            time.sleep(0.5)
    if run.returncode != (-9 if killed_at else 0):
        sys.exit(log.read_text())
    return time.perf_counter() - start, busy.total(), peak / 2**30


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["KBQA_CACHE"] = f"{scratch}/cache"
        few, many = scratch / "few.jsonl", scratch / "many.jsonl"
        for file, times in ((few, 1), (many, TIMES)):
            records = list(repeated(data, times))
            file.write_text("".join(json.dumps(record) + "\n" for record in records))
            print(f"{len(records):,} questions, {len({r['question'] for r in records}):,} distinct")
        kbqa.run("best", data=data, overrides=["train.epochs=0"], limit=1, out=scratch / "indexes")
        small = trained(data, few, scratch / "small.log")
        killed = trained(data, many, scratch / "killed.log", KILLED_AT)
        resumed = trained(data, many, log := scratch / "resumed.log")
        print(*(line for line in log.read_text().splitlines() if " reused " in line), sep="\n")
    large = (killed[0] + resumed[0], killed[1] + resumed[1], max(killed[2], resumed[2]))
    print("| Questions | Seconds | CPU seconds | Peak GB |\n|---|---|---|---|")
    for title, (wall, cpu, peak) in (("All", small), (f"{TIMES} times as many", large)):
        print(f"| {title} | {wall:.0f} | {cpu:.0f} | {peak:.1f} |")
    print(f"| Ratio | {large[0] / small[0]:.1f} | {large[1] / small[1]:.1f} | |")


if __name__ == "__main__":
    main()
