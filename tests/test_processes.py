"""Training and prediction in several processes, and training that is killed."""

import re
import subprocess
import time
from pathlib import Path

import psutil
import pytest

import kbqa
from helpers import KBQA, PREFIXES, library, read, write
from kbqa.interfaces import Linker
from kbqa.values import Links

SETTINGS = ["model.members=2", "model.searches=0", "model.negatives=8", "train.epochs=1"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """With enough questions to be worth sharing out."""
    folder = tmp_path_factory.mktemp("many")
    books = write(folder / "books.ttl", PREFIXES + "\n".join(library()))
    kbqa.init(books, folder / "data", questions=200)
    for name, count in (("train.json", 1200), ("dev.json", 400)):
        records = read(file := folder / "data" / name)
        write(file, [records[n % len(records)] | {"qid": f"{name}{n}"} for n in range(count)])
    return folder / "data"


def test_a_killed_run_resumes_and_ends_as_one_in_a_single_process_does(
    data, cli, empty_cache, monkeypatch
):
    flags = [part for each in (*SETTINGS, "processes=2") for part in ("--set", each)]
    command, log = ["run", "best", "--data", str(data), *flags, "--out", "shared"], Path("log")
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


class Nothing(Linker):
    def link(self, question):
        return Links()


def test_a_component_that_only_this_process_has_is_used_here(data, capsys, monkeypatch):
    monkeypatch.setattr("__main__.Nothing", Nothing, raising=False)
    changes = ["linker.use=__main__:Nothing", "train.epochs=0", "processes=2"]
    run = kbqa.run("best", data=data, overrides=changes, out="run")
    assert run.metrics["failed"] == 0 and "Only one process works" in capsys.readouterr().err
