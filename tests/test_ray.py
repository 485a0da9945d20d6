import threading
import time
from pathlib import Path

import psutil
import pytest

import kbqa
from helpers import read, write

# The first Ray worker to link a question says so, and waits to be killed.
LINKER = """
import os, time
from pathlib import Path
import ray
from kbqa_plugins.linkers.aqqu import Aqqu

class Doomed(Aqqu):
    def link(self, question):
        mark = Path(__file__).with_name("victim")
        if ray.is_initialized() and not mark.exists():
            mark.write_text(str(os.getpid()))
            time.sleep(300)
        return super().link(question)
"""


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    """Two nodes on loopback, with a cache apart from the driver's."""
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or other tests would starve the workers
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("KBQA_CACHE", str(tmp_path / "nodes-cache"))
    cluster_utils = pytest.importorskip("ray.cluster_utils")
    # The dashboard process asks cloud metadata addresses where it runs, even with statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    settings = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
    cluster = cluster_utils.Cluster()
    try:
        cluster.add_node(num_cpus=1, include_dashboard=False, **settings)
        cluster.add_node(num_cpus=1, **settings)
        monkeypatch.setenv("KBQA_CACHE", str(tmp_path / "driver-cache"))
        yield cluster
    finally:
        cluster.shutdown()


def test_a_study_on_two_nodes_survives_a_lost_worker_and_equals_a_local_one(
    spec, cluster, monkeypatch
):
    write("doomed.py", LINKER)
    variants = {"doomed": {"linker.use": "doomed.py:Doomed"}}
    study, victim = write("study.yaml", {"base": str(spec), "variants": variants}), Path("victim")
    killed = []

    def kill_the_worker():
        while not (victim.exists() and victim.read_text()):
            time.sleep(0.1)
        ours = {child.pid: child for child in psutil.Process().children(recursive=True)}
        killed.append(ours[int(victim.read_text())].kill())

    threading.Thread(target=kill_the_worker, daemon=True).start()
    assert not kbqa.ablate(study, out="cluster", ray=cluster.address)["failures"]
    assert killed and Path("nodes-cache/train-model").exists()
    monkeypatch.setenv("KBQA_CACHE", "local-cache")
    kbqa.ablate(study, out="local")
    for name in ("base", "doomed"):
        predictions = f"{name}/seed-13/predictions.json"
        assert read(f"cluster/{predictions}") == read(f"local/{predictions}")
