import json
import os
import subprocess
import sys
from pathlib import Path

from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
KBQA = [sys.executable, "-m", "kbqa"]
PREFIXES = """@prefix : <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
MARKUP = "<img src=x onerror=document.title=1>"
TOWNS = ("Lisbon", "Oslo", "Quito")
AUTHORS = ("Mira Okafor", "Tomas Lindqvist", "Helena Duarte", "Ravi Menon", MARKUP)
TITLES = (
    "Glass Harbour|Winter Orchard|Salt Roads|Paper Lanterns|Copper Moon|Quiet Engines|Red Meridian|"
    "Hollow Crown|Amber Tide|Silent Atlas"
).split("|")
GENRES = ("Mystery", "Romance", "Thriller")
QUICK_BEST = {"model.members": 1, "model.searches": 0}


def library():
    yield from (f':g{n} a :Genre; rdfs:label "{name}" .' for n, name in enumerate(GENRES))
    for n, name in enumerate(AUTHORS):
        yield f':a{n} a :Author; rdfs:label "{name}"; :homeCity "{TOWNS[n % 3]}" .'
    for n, title in enumerate(TITLES):
        yield f':b{n} a :Book; rdfs:label "{title}"; :writtenBy :a{n % 5}; :genre :g{n % 3};'
        yield f':price "{10 + n}.5" .'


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
    return open_kb(write("graph.ttl", PREFIXES + turtle), Registry(), changes=overriding(overrides))


def process(*arguments, command=KBQA, typed=None, **variables):
    """Runs to the end in a process of its own, and must succeed."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        input=typed,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def reused(run):
    return {stage["name"]: stage["reused"] for stage in run.metrics["stages"]}
