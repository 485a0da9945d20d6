"""Fits the confidence of the bundled parser, on questions that its network did not train on."""

import argparse
import json
from pathlib import Path

from bird import SET_ASIDE
from sources import sources

import kbqa
from kbqa import console
from kbqa.data.folders import questions_in
from kbqa.interfaces import Corpus, Training
from kbqa.spec.loading import SpecSource
from kbqa.training.corpus import is_held_out

BUNDLED = Path(__file__).parents[2] / "specs" / "general"

_MOST_GENERATED = 50


def opened(graph, overrides=(), without=("search",)):
    """The search is not loaded, as its stored weights may be for other signs."""
    with console.quiet():
        system = kbqa.load(graph, overrides=overrides)._system
        system.prepare(pair for pair in system.spec.inference_parts() if pair[0] not in without)
    return system


def corpus(system, questions, most=None):
    spec, examples = system.spec, system.labelled(questions)
    examples = examples[: _MOST_GENERATED if examples[0].gold.generated else most]

    def context(question):
        links = system.link(question, spec.linker)
        return system.context(question.afresh(), links, spec.vocabulary)

    return Corpus(
        system.env,
        examples=(),
        validation=[each for each in examples if each.form or each.gold.rows],
        context=context,
        unanswerable=[each.question for each in examples if not each.gold.answerable],
        model=system.env.build(spec.model),
    )


def write_sizes():
    """A run folder lists them, so that a file which was cut short is noticed."""
    components, manifest = BUNDLED / "components", json.loads((BUNDLED / "run.json").read_text())
    files = sorted(components.glob("*/*"))
    manifest["sizes"] = {
        file.relative_to(components).as_posix(): file.stat().st_size for file in files
    }
    (BUNDLED / "run.json").write_text(json.dumps(manifest, indent=1) + "\n")


def calibrate(data, written):
    """`written` is the folder of the data that is derived or generated."""
    write_sizes()
    stopping = SpecSource.read("general_training").validated().train.early_stopping
    # Planted rows are too tidy to show how often a form is right.
    parents = (
        Path(f).parent
        for name, f in sources(data, written).items()
        if name not in ("webqsp", "databases")
    )
    corpora = [
        corpus(opened(folder), questions_in(folder) or folder / "train.json", stopping.limit)
        for parent in parents
        for folder in sorted(parent.iterdir())
        if is_held_out(folder, stopping.graphs)
    ]
    for folder in (data / "databases" / "train" / name for name in SET_ASIDE):
        corpora.append(corpus(opened(folder / "db.sqlite"), folder / "questions.json"))
    system = opened("demo")
    search, spec = system.env.build(system.spec.search), system.spec
    search.fit(Training((), (), spec.train, spec.seed, Path(), None, other_graphs=corpora))
    search.save(BUNDLED / "components" / "search")
    write_sizes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The measuring data.")
    parser.add_argument("--out", type=Path, default=Path("runs/general_training"))
    given = parser.parse_args()
    calibrate(given.data.resolve(), (given.out / "data").resolve())


if __name__ == "__main__":
    main()
