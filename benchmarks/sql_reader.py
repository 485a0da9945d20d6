"""How often the form that is read from a question's SQL gives that question's rows."""

import argparse
import json
import re
import runpy
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from kbqa.discovery.registry import Registry
from kbqa.errors import FormError, KBError
from kbqa.forms import to_text
from kbqa.inspection.execution import execute_all
from kbqa.inspection.type_check import why_inapplicable
from kbqa.surveying.opening import open_kb

RIGHT, READ, REFUSED, OTHER_ROWS, FAILED = "right", "read", "refused", "other rows", "does not run"


def opened(folder, scratch):
    """A database that has only a schema is made anew, with no rows."""
    database = folder / "db.sqlite"
    if not database.exists():
        database = scratch / f"{folder.name}.sqlite"
        with closing(sqlite3.connect(database)) as client:
            client.executescript((folder / "schema.sql").read_text())
    return open_kb(database.absolute(), Registry())


def result_of(form, kb):
    """As `Run.ask` would give it."""
    (found,) = execute_all([form], kb)
    if reason := found.refusal or why_inapplicable(form, found.answers, kb):
        raise FormError(reason)
    rows = found.rows if found.rows is not None else [[answer] for answer in found.answers]
    things = {cell for row in rows for cell in row if cell and kb.may_be_thing(cell)}
    labels = kb.labels([kb.answer_id(thing) for thing in things])
    return {"rows": rows, "names": {kb.answer(name): label for name, label in labels.items()}}


def outcome(question, kb, is_right):
    try:
        form = kb.read_query("sql", question["sql"])
    except FormError as error:
        return {"mark": REFUSED, "reason": str(error)}
    found = {"form": re.sub(r"\^\^\S*#(integer|float)", "", to_text(form, kb.shortened))}
    if "result" not in question:
        return found | {"mark": READ}
    try:
        result = result_of(form, kb)
    except (FormError, KBError) as error:
        return found | {"mark": FAILED, "reason": str(error)}
    if is_right(result, question["result"]):
        return found | {"mark": RIGHT}
    return found | {"mark": OTHER_ROWS, "rows": result["rows"][:5]}


def outcomes(folder, names, has_rows):
    is_right = runpy.run_path(str(folder.parent / "score.py"))["is_right"]
    with tempfile.TemporaryDirectory() as scratch:
        for file in sorted(folder.glob("*/questions.json")):
            if file.with_name("db.sqlite").exists() != has_rows:
                continue
            if not names or file.parent.name in names:
                kb = opened(file.parent, Path(scratch))
                for question in json.loads(file.read_text()):
                    with kb.consistent():
                        yield question | outcome(question, kb, is_right)


def kind_of(reason):
    """The reason, without the names and values of one question."""
    sentence = re.split(r"\.( |$)", re.sub(r"`(\w*).*`", r"\1", reason))[0]
    sentence = re.sub(r"^the join of .* pairs", "the join pairs", sentence)
    return re.sub(r"'.*'|\S+(?= (may differ|is read))|(?<=no column ).*", "...", sentence)


def report(found):
    marks = [
        mark
        for mark in (RIGHT, READ, REFUSED, OTHER_ROWS, FAILED)
        if any(each["mark"] == mark for each in found)
    ]
    print(f"| Percent | {' | '.join(marks)} |\n|{'---|' * (len(marks) + 1)}")
    arithmetic = [each for each in found if "arithmetic" in each["needs"]]
    for title, some in (("questions", found), ("that need arithmetic", arithmetic)):
        counts = Counter(each["mark"] for each in some)
        shares = " | ".join(f"{100 * counts[mark] / max(len(some), 1):.1f}" for mark in marks)
        print(f"| {len(some):,} {title} | {shares} |")
    reasons = defaultdict(Counter)
    for each in found:
        if "reason" in each:
            reasons[each["mark"]][kind_of(each["reason"])] += 1
    for mark, counts in reasons.items():
        print(f"\n{mark}: {counts.total()}")
        for reason, count in counts.most_common():
            print(f"{count:5}  {reason}")
    if others := [each["qid"] for each in found if each["mark"] == OTHER_ROWS]:
        print(f"\n{OTHER_ROWS}: {len(others)}. --out has their forms.\n{' '.join(others)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="databases/train or databases/dev.")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="Of the databases.")
    parser.add_argument("--no-rows", action="store_true", help="Those that have only a schema.")
    parser.add_argument("--out", type=Path, help="Write each question's form or reason here.")
    given = parser.parse_args()
    found = list(outcomes(given.folder, given.only, has_rows=not given.no_rows))
    if given.out:
        given.out.write_text(json.dumps(found))
    report(found)


if __name__ == "__main__":
    main()
