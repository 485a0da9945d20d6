"""Training and prediction in several processes, and training that is killed."""

import re
import subprocess
import time
from pathlib import Path

import psutil

import kbqa
from helpers import KBQA, PREFIXES, library, read, write

SETTINGS = ["model.members=2", "model.searches=1", "model.negatives=8", "train.epochs=1"]


def test_a_killed_run_resumes_and_ends_as_one_in_a_single_process_does(
    cli, empty_cache, monkeypatch
):
    kbqa.init(write("books.ttl", PREFIXES + "\n".join(library())), data := "data", questions=100)
    flags = [part for each in (*SETTINGS, "processes=2") for part in ("--set", each)]
    command, log = ["run", "best", "--data", data, *flags, "--out", "shared"], Path("log")
    with log.open("w") as stream:
        run = psutil.Popen([*KBQA, *command], stdout=stream, stderr=subprocess.STDOUT)
        while run.poll() is None and not re.search(r"Search 1 .*(\d+)/\1 ", log.read_text()):
            time.sleep(0.1)
        workers = [child for child in run.children() if "loky" in " ".join(child.cmdline())]
        run.kill()
    assert len(workers) >= 2, log.read_text()
    left = psutil.wait_procs(workers, timeout=10)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)

    resumed = cli(*command)
    assert resumed.status == 0 and re.search(r"Search 1: (\S+) of \1 reused", resumed.err)
    monkeypatch.setenv("KBQA_CACHE", str(Path("another").resolve()))
    kbqa.run("best", data=data, overrides=[*SETTINGS, "processes=1"], out="alone")
    assert read("shared/predictions.json") == read("alone/predictions.json")
