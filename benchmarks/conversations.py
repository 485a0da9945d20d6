"""How often the later turns of conversations are answered rightly, after kbqa's own answers."""

import argparse
import json
import runpy
from collections import Counter
from pathlib import Path

import kbqa
from kbqa import console


def later_turns(folder, overrides):
    """Each that has a result, with its answer."""
    with console.quiet():
        run = kbqa.load(folder, overrides=overrides)
        run.ask("what is there?")  # opens the indexes
    for dialogue in json.loads((folder / "dialogues.json").read_text()):
        previous = None
        for number, turn in enumerate(dialogue["turns"]):
            answer = run.ask(turn["question"], after=previous)
            if number and "result" in turn:
                yield turn, answer, previous
            previous = answer


def mark_of(turn, answer, is_right):
    rows = answer.rows if answer.rows is not None else [[cell] for cell in answer.answer]
    if answer.declined:
        return "declined"
    return "right" if is_right(rows, turn["result"], answer.names) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="graphs/dev.")
    parser.add_argument("--set", action="append", default=[], metavar="a.b=v")
    given = parser.parse_args()
    is_right = runpy.run_path(str(given.folder.parent / "score.py"))["is_right"]
    every, after_an_answer = Counter(), Counter()
    for file in sorted(given.folder.glob("*/dialogues.json")):
        for turn, answer, previous in later_turns(file.parent, given.set):
            every[mark := mark_of(turn, answer, is_right)] += 1
            after_an_answer[mark] += not previous.declined
    print("| Percent | Right | Wrong | Declined |\n|---|---|---|---|")
    for title, marks in (("later turns", every), ("after one that was answered", after_an_answer)):
        shares = (100 * marks[mark] / marks.total() for mark in ("right", "wrong", "declined"))
        print(f"| {marks.total()} {title} | {' | '.join(f'{share:.1f}' for share in shares)} |")


if __name__ == "__main__":
    main()
