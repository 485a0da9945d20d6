"""What the endpoint client costs a question, against the client of another checkout.

The same trained system answers the demo's questions from one Virtuoso, with each client in turn.
The other checkout is a release whose client was built on `requests`, which must be installed.
"""

import argparse
import importlib.util
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from unittest.mock import patch

from measuring import timed

import kbqa
from kbqa.testing import demo_folder
from kbqa_plugins.kbs.sparql.client import Client

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import Virtuoso

GRAPH = "urn:demo"
PACKAGE = "kbqa_plugins.kbs.sparql"


def module_in(checkout, name):
    file = Path(checkout, "plugins", *PACKAGE.split("."), f"{name}.py")
    spec = importlib.util.spec_from_file_location(f"released_{name}", file)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def released_send(checkout, url):
    """A stand-in for `Client.send`."""
    with patch.dict(sys.modules, {f"{PACKAGE}.credentials": module_in(checkout, "credentials")}):
        client = module_in(checkout, "client").Client(url, GRAPH, 300, None, 3, 0.5, "basic")
    return lambda _, query: client.send(query)


def asked(parser, question, send):
    """The answers, the seconds and the number of requests."""
    queries = []

    def counted(client, query):
        queries.append(query)
        return send(client, query)

    with patch.object(Client, "send", counted):
        answer, seconds = timed(parser.ask, question)
    return answer.answer, seconds, len(queries)


def one_round(parser, questions, sends):
    """Seconds and requests a question, by client. They take turns to go first."""
    seconds, requests = Counter(), Counter()
    for number, question in enumerate(questions):
        answers = []
        for name in sorted(sends, reverse=number % 2 == 1):
            found, taken, sent = asked(parser, question, sends[name])
            answers.append(found)
            seconds[name] += taken / len(questions)
            requests[name] += sent / len(questions)
        assert answers[0] == answers[1], question
    return seconds, requests


def main(checkout, count, rounds, scratch):
    os.environ["KBQA_CACHE"] = str(scratch / "cache")
    run = kbqa.run("best", overrides={"train.share": 0.1}, limit=1, out=scratch / "run")
    records = json.loads((demo_folder() / "dev.json").read_text())[:count]
    questions = [record["question"] for record in records]
    with Virtuoso(scratch) as server:
        server.load(demo_folder() / "kb.ttl.gz", GRAPH)
        uncached = {"kb.graph": GRAPH, "kb.cache": False}
        parser = kbqa.load(run.path, kb=server.url, overrides=uncached)
        sends = {"released": released_send(checkout, server.url), "today's": Client.send}
        one_round(parser, questions, sends)  # warms the server and opens the indexes
        measured = [one_round(parser, questions, sends) for _ in range(rounds)]
    print("| Client | ms a question | Requests a question |\n|---|---|---|")
    for name in sends:
        seconds, requests = (median(each[part][name] for each in measured) for part in (0, 1))
        print(f"| {name} | {1000 * seconds:.1f} | {requests:.1f} |")
    ratios = sorted(seconds["today's"] / seconds["released"] for seconds, _ in measured)
    print(f"\nRatio: {median(ratios):.2f}, from {ratios[0]:.2f} to {ratios[-1]:.2f} in the rounds")


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("checkout", type=Path)
    options.add_argument("--questions", type=int, default=60)
    options.add_argument("--rounds", type=int, default=5)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(given.checkout, given.questions, given.rounds, Path(folder))
