import json
import os
import subprocess
import sys
from pathlib import Path

from kbqa.querying import open_kb
from kbqa.registry import Registry

ROOT = Path(__file__).parents[1]
KBQA = [sys.executable, "-m", "kbqa"]
PREFIXES = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def read(path):
    return json.loads(Path(path).read_text())


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def graph(turtle, **options):
    overrides = {f"kb.{key}": value for key, value in options.items()}
    overrides.setdefault("kb.namespace", "http://example.org/")
    return open_kb(write("graph.ttl", PREFIXES + turtle), Registry(), overrides=overrides)


def process(*arguments, command=KBQA, **variables):
    """Runs to the end in a process of its own, and must succeed."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def reused(run):
    return {stage["name"]: stage["reused"] for stage in run.metrics["stages"]}
