"""How the time of `kbqa init` grows with the number of classes, and with their depth."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import kbqa

PREFIXES = "@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"


def seconds(classes: int, parent: Callable[[int], int]) -> float:
    """With a cold cache. Every tenth class has a thing."""
    lines = [f":C{n} rdfs:subClassOf :C{parent(n)} ." for n in range(1, classes)]
    for n in range(0, classes, 10):
        lines.append(
            f':x{n} a :C{n}; rdfs:label "thing {n}"; :weight {n}; :near :x{n // 20 * 10} .'
        )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["KBQA_CACHE"] = f"{folder}/cache"
        (graph := Path(folder, "graph.ttl")).write_text(PREFIXES + "\n".join(lines))
        start = time.perf_counter()
        kbqa.init(graph, f"{folder}/data", questions=200)
        return time.perf_counter() - start


if __name__ == "__main__":
    seconds(50, lambda n: 0)  # imports
    print("| Classes | Seconds | Seconds at ten times | Ratio |\n|---|---|---|---|")
    for name, size, parent in (
        ("2,600, each with 50 below it", 2600, lambda n: n // 50),
        ("A chain of 200", 200, lambda n: n - 1),
    ):
        small, large = seconds(size, parent), seconds(10 * size, parent)
        print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.1f} |")
