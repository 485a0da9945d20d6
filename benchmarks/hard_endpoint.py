"""Asks a run on a Virtuoso that holds the GrailQA stand-in, and what real Freebase adds."""

import argparse
import gzip
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from measuring import timed

import kbqa
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import RDF

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Virtuoso

FREEBASE = "http://rdf.freebase.com/ns/"
GRAPH = "urn:hard"
SERVER_SECONDS = 10
ODD_DATES = (
    ("T10:30", "dateTime"),
    ("0000", "gYear"),
    ("1990-02-30", "date"),
    ("12000", "gYear"),
    ("1582-10-10", "date"),
    ("-0383", "gYear"),
)


def line(*names):
    terms = (name if name[0] in '<"' else f"<{FREEBASE}{name}>" for name in names)
    return " ".join(terms) + " .\n"


def typed(node, name):
    yield line(node, f"<{RDF}type>", name)
    yield line(name, "type.type.instance", node)


def housekeeping(graph):
    """Also odd dates for each date relation, on things that no question is about."""
    seen, dated = set(), set()
    with gzip.open(graph, "rt", encoding="utf-8") as stream:
        for fact in stream:
            node, predicate, rest = fact.split(maxsplit=2)
            if predicate == f"<{FREEBASE}type.object.type>":
                name = rest.split()[0]
                yield from typed(node, name)
                if node not in seen:
                    seen.add(node)
                    yield line(node, "common.topic.notable_types", name)
                    yield line(node, "type.object.permission", "m.all_users")
                    yield line("m.all_users", "type.permission.controls", node)
            elif f"{XSD}date" in rest or f"{XSD}gYear" in rest:
                dated.add(predicate)
    for predicate in sorted(dated):
        for number, (text, datatype) in enumerate(ODD_DATES):
            yield line(f"m.odd{number}", predicate, f'"{text}"^^<{XSD}{datatype}>')


def crowd(size):
    """People who share a class, a gender and a country. These are Freebase's real ids."""
    chance = random.Random(0)
    for number in range(size):
        node = f"m.crowd{number}"
        yield line(node, "type.object.type", "people.person")
        yield from typed(node, "people.person")
        yield line(node, "common.topic.notable_types", "people.person")
        yield line(node, "people.person.gender", chance.choice(["m.05zppz"] * 9 + ["m.02zsn"]))
        yield line(node, "people.person.nationality", "m.09c7w0")


def measure(title, parser, gold, count, scratch):
    kb, submission, times = parser._system.env.kb, {}, []
    records = json.loads(gold.read_text())[:count]
    parser.ask("what is there?")  # opens the indexes
    before = kb.statistics().get("requests_sent", 0)
    for record in records:
        try:
            answer, seconds = timed(parser.ask, record["question"])
        except kbqa.KBError as error:
            print(f"{record['qid']}: {error}", file=sys.stderr)
            continue
        submission[record["qid"]] = {"logical_form": answer.logical_form, "answer": answer.answer}
        times.append(seconds)
    (file := scratch / "submission.json").write_text(json.dumps(submission))
    scores = kbqa.evaluate(gold, file, per_question=True)["per_question"]
    exact, counts = fmean(scores[str(record["qid"])]["em"] for record in records), kb.statistics()
    requests = (counts.get("requests_sent", 0) - before) / len(records)
    print(
        f"| {title} | {100 * exact:.1f} | {len(records) - len(times)} | "
        f"{counts.get('listings_timed_out', 0)} | {requests:.1f} | {1000 * fmean(times):.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="It was trained on the data.")
    parser.add_argument("data", type=Path, help="A Freebase data folder with kb.nt.gz.")
    parser.add_argument("--questions", type=int, default=200)
    parser.add_argument("--crowd", type=int, default=1_200_000)
    given = parser.parse_args()
    graph, gold = given.data / "kb.nt.gz", given.data / "dev.json"
    changes = {"min_confidence": 0}
    with tempfile.TemporaryDirectory() as folder, Virtuoso(scratch := Path(folder)) as server:
        with gzip.open(added := scratch / "added.nt.gz", "wt", 1, "utf-8") as stream:
            stream.writelines(housekeeping(graph))
            stream.writelines(crowd(given.crowd))
        server.load(graph, GRAPH)
        server.load(added, GRAPH)
        server.start(max_seconds=SERVER_SECONDS)
        print("| Graph | EM | Failures | Listings timed out | Requests a question | Mean ms |")
        print("|---|---|---|---|---|---|")
        plain = kbqa.load(given.run, overrides=changes)
        measure("Plain, from the file", plain, gold, given.questions, scratch)
        changes |= {"kb.graph": GRAPH}
        hard = kbqa.load(given.run, kb=server.url, overrides=changes)
        measure("Hard, on Virtuoso", hard, gold, given.questions, scratch)


if __name__ == "__main__":
    main()
