"""Links questions against a generated surface map of FACC1's size."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from measuring import in_own_process, peak_gigabytes, timed

import kbqa
from kbqa.files import read_lines
from kbqa.values import Question


def link(folder, facc1, questions):
    system = kbqa.load(folder, overrides={"data.facc1": facc1})._system
    linker = system.env.build(system.spec.linker)
    linker.load(system.trained["linker"])
    linker.tagger.predict(["warm", "up"])
    with_model = peak_gigabytes()
    opening = timed(lambda: linker.surfaces)[1]
    seconds = timed(lambda: [linker.link(Question("", text)) for text in questions])[1]
    return opening, 1000 * seconds / len(questions), peak_gigabytes() - with_model


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="A run with the ner_facc1 linker.")
    parser.add_argument("data", type=Path, help="Its data folder, with facc1/.")
    parser.add_argument("--lines", type=int, default=20_000_000)
    given = parser.parse_args()
    questions = [record["question"] for record in json.loads((given.data / "dev.json").read_text())]
    real = [line for _, line in read_lines(next((given.data / "facc1").glob("surface_map*")))]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KBQA_CACHE"] = f"{scratch}/cache"
        (facc1 := Path(scratch, "facc1")).mkdir()
        with (facc1 / "surface_map").open("w") as stream:
            for number in range(given.lines):
                copy, line = divmod(number, len(real))
                stream.write(real[line].replace("\t", f" x{copy}\t" if copy else "\t", 1) + "\n")
        print("| Surface map | Seconds to open | ms a question | GB above the model |")
        print("|---|---|---|---|")
        for title in ("first use, which indexes it", "later"):
            opening, each, memory = in_own_process(link, given.run, facc1, questions[:300])
            print(f"| {given.lines:,} lines, {title} | {opening:.2f} | {each:.1f} | {memory:.2f} |")


if __name__ == "__main__":
    main()
