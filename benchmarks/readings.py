"""Readings of real questions, drawn at random, each with its gold SQL and nothing else.

They are for a judge who says whether a reading is faithful to the SQL and easy to read.
"""

import argparse
import json
import random
from functools import cache
from itertools import islice
from pathlib import Path

from kbqa import console
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.forms import parse
from kbqa.inspection import readings
from kbqa.surveying.opening import open_kb


def questions_in(folders):
    """Each question with the file of its data. A database that has no rows is passed over."""
    for folder in folders:
        for file in sorted(folder.glob("*/questions.json")):
            sources = [file.with_name(name) for name in ("db.sqlite", "kb.ttl.gz")]
            if source := next((each for each in sources if each.exists()), None):
                yield from ((source, question) for question in json.loads(file.read_text()))


@cache
def opened(source):
    with console.quiet():
        return open_kb(source, Registry())


def gold_form(source, question):
    """From the SQL on a database, and as given on a graph. None if the question has none."""
    if source.suffix != ".sqlite":
        text = question.get("s_expression")
        return text and opened(source).resolve(parse(text))
    try:
        return opened(source).read_query("sql", question["sql"], is_lasting=False)
    except FormError:
        return None


def sample(folders, seed):
    """The readings and the SQL of the questions that have a form, in a random order."""
    questions = list(questions_in(folders))
    random.Random(seed).shuffle(questions)
    for source, question in questions:
        if form := gold_form(source, question):
            yield readings([form], opened(source))[0], " ".join(question["sql"].split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="databases/dev and graphs/dev.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=50)
    given = parser.parse_args()
    drawn = list(islice(sample(given.folders, given.seed), given.count))
    if len(drawn) < given.count:
        parser.error(f"only {len(drawn)} questions in these folders have a form.")
    for number, (reading, sql) in enumerate(drawn, 1):
        print(f"{number}. Reading: {reading}\n   SQL: {sql}\n")


if __name__ == "__main__":
    main()
