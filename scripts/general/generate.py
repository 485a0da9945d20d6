"""Writes data folders of made-up graphs with generated questions, to train the general parser.

A world is a subject in worlds.yaml, such as a library. For a new kind of question, add a method to
questions.py and its weight to `draw`. For a new kind of condition, which every question can then
have, add one to conditions.py and its weight to `condition`.

The `templates` generator cannot serve here: it knows only GrailQA's operators and a graph's labels.
"""

import json

from questions import QuestionWriter
from worlds import WORLDS, SyntheticGraph

from kbqa import forms
from kbqa_plugins.generators.templates.choosing import Chooser

STYLES = 5
QUESTIONS = 260


def records(graph, chance, name):
    writer, found = QuestionWriter(graph, chance), {}
    while len(found) < QUESTIONS:
        form, text = writer.draw()
        labels = {"s_expression": forms.to_text(form)} if form else {"answerable": False}
        found.setdefault(text, {"qid": f"{name}-{len(found)}", "question": text, **labels})
    return [record | {"generated": True} for record in found.values()]


def write_worlds(folder, styles=STYLES):
    """The same files every time."""
    for key in WORLDS:
        for style in range(styles):
            name = f"{key}-{style}"
            chance, target = Chooser(name), folder / name
            graph = SyntheticGraph(key, chance)
            target.mkdir(parents=True, exist_ok=True)
            (target / "kb.nt").write_text(graph.as_text())
            lines = ",\n".join(map(json.dumps, records(graph, chance, name)))
            (target / "train.json").write_text(f"[\n{lines}\n]\n")
