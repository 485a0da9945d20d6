"""How often questions that use an owner's terms are answered rightly, with no training.

Each file of benchmarks/terms/ has a database, lines for its schema.yaml, and model-written
questions with their SQL. In that SQL, {name} stands for one of the file's `macros`.
"""

import argparse
import dataclasses
import runpy
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import yaml

import kbqa
from kbqa import console


def data_folder(database, case, folder):
    kbqa.init(database, folder, questions=10)
    schema = yaml.safe_load((folder / "schema.yaml").read_text())
    schema["terms"] = case["terms"]
    for name, keys in case.get("relations", {}).items():
        schema["relations"][name] |= keys
    (folder / "schema.yaml").write_text(yaml.safe_dump(schema, sort_keys=False))
    return folder


def cell_text(cell):
    """SQLite adds in binary, and so leaves noise in a sum of money."""
    return cell if cell is None else str(round(cell, 6) if isinstance(cell, float) else cell)


def gold_rows(database, sql):
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
        rows = connection.execute(sql).fetchall()
    return {"rows": [list(map(cell_text, row)) for row in set(rows)]}


def marks(file, data, folder):
    """Each question with `right`, `wrong` or `declined`, and its answer."""
    case = yaml.safe_load(file.read_text())
    database = data / case["database"]
    mark_of = runpy.run_path(str(data / "databases/score.py"))["mark_of"]
    with console.quiet():
        run = kbqa.load(data_folder(database, case, folder), overrides=case.get("set", ()))
    for question, sql in case["questions"].items():
        gold = sql and gold_rows(database, sql.format_map(case.get("macros", {})))
        answer = run.ask(question)
        yield question, mark_of(dataclasses.asdict(answer), gold), answer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The measuring data.")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="List those that are not right.")
    given = parser.parse_args()
    print("| Questions | Right | Wrong | Declined |\n|---|---|---|---|")
    for file in given.files:
        with tempfile.TemporaryDirectory() as scratch:
            marked = list(marks(file, given.data, Path(scratch, "data")))
        counts = Counter(mark for _, mark, _ in marked)
        print(f"| {file.stem} | {counts['right']} | {counts['wrong']} | {counts['declined']} |")
        for question, mark, answer in marked if given.show else ():
            if mark != "right":
                print(f"    {mark}: {question}\n        {answer.reason or answer.reading}")


if __name__ == "__main__":
    main()
