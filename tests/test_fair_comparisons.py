"""A run or a table does not claim less training, or a smaller change, than there was."""

import kbqa
from helpers import ROOT, read, write
from kbqa.spec import load_spec

MEMORISER = """import json
from kbqa.interfaces import Model, Proposer
from kbqa.values import SearchResult

class Memoriser(Model, Proposer):
    def fit(self, training):
        self.seen = [e.question.id for e in (*training.examples, *training.validation)]

    def save(self, folder):
        (folder / "seen.json").write_text(json.dumps(self.seen))

    def load(self, folder):
        pass

    def propose(self, context, count):
        return SearchResult()
"""


def test_with_no_epochs_a_plugin_that_ignores_them_learns_nothing(small):
    write("memoriser.py", MEMORISER)
    parts = {"model": {"use": "memoriser.py:Memoriser"}, "search": {"use": "proposal"}}
    spec = write("spec.yaml", parts)
    for epochs in (1, 0):
        run = kbqa.run(spec, data=small, overrides={"train.epochs": epochs}, limit=1)
        seen = read(run.path / "components" / "model" / "seen.json")
        is_said = any("no epoch of training" in notice for notice in run.metrics["notices"])
        assert (len(seen), is_said) == ((80, False) if epochs else (0, True))


def test_all_that_best_judged_changes_besides_the_judge_is_stated():
    best, judged = (
        dict(load_spec(name).search.options.candidates.options) for name in ("best", "best_judged")
    )
    differing = [key for key in best if best[key] != judged[key]]
    for file in ("specs/best_judged.yaml", "docs/best.md"):
        text = (ROOT / file).read_text().rpartition("## Second opinions")[2]
        assert [key for key in differing if f"`{key}`" not in text] == []


def test_the_general_parser_can_be_run_untrained(small):
    untrained = {"train.epochs": 0, "train.init_from": None, "train.adapt": False}
    run = kbqa.run("general", data=small, overrides=untrained, limit=1)
    assert run.metrics["overall"]["n"] == 1 and not run.metrics["failed"]
