"""Fits the confidence of the bundled parser, on questions that its network did not train on."""

import argparse
import json
import tempfile
from pathlib import Path

import kbqa
from kbqa import console
from kbqa.data.folders import questions_in
from kbqa.interfaces import Corpus, Training
from kbqa.spec.loading import SpecSource
from kbqa.training.corpus import is_held_out

BUNDLED = Path(__file__).parents[2] / "specs" / "general"


def opened(graph):
    """All but the search is loaded, as its stored weights may be for other signs."""
    with console.quiet():
        system = kbqa.load(graph)._system
        system.prepare(pair for pair in system.spec.inference_parts() if pair[0] != "search")
    return system


def corpus(system, questions, most=None):
    spec, examples = system.spec, system.labelled(questions)[:most]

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


def calibrate(data, worlds):
    stopping = SpecSource.read("general_training").validated().train.early_stopping
    folders = [*sorted(data.glob("graphs/train/*")), *sorted(worlds.iterdir())]
    corpora = [
        corpus(opened(folder), questions_in(folder) or folder / "train.json", stopping.limit)
        for folder in folders
        if is_held_out(folder, stopping.graphs)
    ]
    for file in sorted(data.glob("databases/train/*/db.sqlite")):
        corpora.append(corpus(opened(file), file.with_name("questions.json")))
    system = opened("demo")
    search, spec = system.env.build(system.spec.search), system.spec
    search.fit(Training((), (), spec.train, spec.seed, Path(), None, other_graphs=corpora))
    components = BUNDLED / "components"
    search.save(components / "search")
    manifest = json.loads((BUNDLED / "run.json").read_text())
    manifest["sizes"] = {name: (components / name).stat().st_size for name in manifest["sizes"]}
    (BUNDLED / "run.json").write_text(json.dumps(manifest, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="It holds graphs/train and databases/train.")
    with tempfile.TemporaryDirectory() as worlds:
        data = parser.parse_args().data
        write_worlds(Path(worlds))
        calibrate(data, Path(worlds))


if __name__ == "__main__":
    main()
