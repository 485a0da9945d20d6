"""The KB layer: two-hop candidates against the paper's way on Virtuoso, and scaling."""

import argparse
import gzip
import os
import sys
import tempfile
from pathlib import Path

from measuring import in_own_process, peak_gigabytes, timed
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from kbqa.answering.system import System
from kbqa.forms import entities_of
from kbqa.spec.loading import SpecSource
from kbqa.values import Context, EntityLink, Links, Question

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Virtuoso

FREEBASE = "http://rdf.freebase.com/ns/"
GRAPH = "urn:benchmark"


def system_for(data, kb=None, **overrides):
    source = SpecSource.read("ranking_glove").overridden(data, kb, overrides)
    return System(source.validated(), source.registry)


def context(entities):
    return Context(Question("", ""), Links(tuple(EntityLink(name, "") for name in entities)))


def gold_contexts(data, count):
    examples = system_for(data).read(Path(data, "dev.json"))
    return [context(names) for e in examples if (names := entities_of(e.form))][:count]


def generate(system, contexts, *, trees=False):
    """The candidates of all questions, and the milliseconds for one."""
    generator = system.env.build(system.spec.search.options.candidates)
    system.env.kb.prepare()
    count = (lambda found: len(list(found))) if trees else len
    total, seconds = timed(lambda: sum(count(generator.generate(each)) for each in contexts))
    return total, 1000 * seconds / len(contexts)


def the_papers_way(url, contexts):
    """Two queries for one hop and four for two, over any predicate, filtered by a regex."""
    client = SPARQLWrapper(url, returnFormat=JSON, defaultGraph=GRAPH)
    client.setMethod(POST)
    for link in (link for each in contexts for link in each.links.entities):
        node = f"<{FREEBASE}{link.id}>"
        firsts, seconds = (f"{node} ?r0 ?x .", f"?x ?r0 {node} ."), ("?x ?r1 ?y .", "?y ?r1 ?x .")
        for pattern in (*firsts, *(f"{a} {b}" for a in firsts for b in seconds)):
            columns = ("?r0", "?r1") if "?r1" in pattern else ("?r0",)
            tests = " ".join(f'FILTER regex({column}, "{FREEBASE}")' for column in columns)
            client.setQuery(f"SELECT DISTINCT {' '.join(columns)} WHERE {{ {pattern} {tests} }}")
            client.queryAndConvert()


def compare_backends(data, contexts, scratch):
    with Virtuoso(scratch) as server:
        server.load(Path(data, "kb.nt.gz"), GRAPH)
        the_papers_way(server.url, contexts[:10])  # warms the server
        baseline = 1000 * timed(the_papers_way, server.url, contexts)[1] / len(contexts)
        print("| Backend | Candidates a question | ms a question | Times faster | Requests |")
        print(f"|---|---|---|---|---|\n| the paper's way, on Virtuoso | | {baseline:.0f} | 1 | |")
        remote = {"kb.graph": GRAPH, "kb.snapshot": "benchmark"}
        for title, system, trees in (
            ("`sparql`, cold cache", system_for(data, server.url, **remote), False),
            ("`sparql`, warm cache", system_for(data, server.url, **remote), False),
            ("`embedded`", system_for(data), False),
            ("`embedded`, building every tree", system_for(data), True),
        ):
            total, each = generate(system, contexts, trees=trees)
            sent = system.env.kb.statistics().get("requests_sent", "")
            cells = f"{total / len(contexts):,.0f} | {each:.2f} | {baseline / each:.1f} | {sent}"
            print(f"| {title} | {cells} |", flush=True)


def index(data, file):
    return timed(system_for(data, file).env.kb.prepare)[1], peak_gigabytes()


def compare_sizes(data, contexts, scratch, copies):
    original, larger = Path(data, "kb.nt.gz"), scratch / "larger.nt.gz"
    triples = gzip.decompress(original.read_bytes())
    with gzip.open(larger, "wb", compresslevel=1) as stream:
        for copy in range(copies):
            renamed = triples.replace(b"/ns/m.", b"/ns/m.c%d" % copy).replace(
                b"/ns/g.", b"/ns/g.c%d" % copy
            )
            stream.write(renamed if copy else triples)
    print("| Graph | Seconds to index | Peak GB | Seconds to reopen | ms a question |")
    print("|---|---|---|---|---|")
    for title, file in (("as it is", original), (f"{copies} copies", larger)):
        seconds, memory = in_own_process(index, data, file)
        reopening = in_own_process(index, data, file)[0]
        each = min(generate(system_for(data, file), contexts)[1] for _ in range(3))
        print(
            f"| {title} | {seconds:.0f} | {memory:.2f} | {reopening:.2f} | {each:.2f} |", flush=True
        )


def measure_hub(data, scratch):
    relation, file = f"<{FREEBASE}people.person.nationality>", scratch / "hub.nt"
    with file.open("w") as stream:
        stream.writelines(
            f"<{FREEBASE}m.{n}> {relation} <{FREEBASE}m.hub> .\n" for n in range(10**6)
        )
    system = system_for(data, file)
    generator = system.env.build(system.spec.search.options.candidates)
    system.env.kb.prepare()
    found, seconds = timed(generator.generate, context(["m.hub"]))
    print(f"A million neighbours: {1000 * seconds:.1f} ms, reported as cut: {found.truncated}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="A Freebase data folder with kb.nt.gz.")
    parser.add_argument("--questions", type=int, default=200, help="Those with entities.")
    parser.add_argument("--copies", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KBQA_CACHE"] = f"{scratch}/cache"
        contexts = gold_contexts(given.data, given.questions)
        compare_sizes(given.data, contexts, Path(scratch), given.copies)
        compare_backends(given.data, contexts, Path(scratch))
        measure_hub(given.data, Path(scratch))


if __name__ == "__main__":
    main()
