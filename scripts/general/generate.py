"""Writes data folders of made-up graphs with generated questions."""

import json
import random

from questions import Questions
from worlds import WORLDS, World

from kbqa import forms

STYLES = 5
QUESTIONS = 260


def records(world, chance, name):
    asker, found = Questions(world, chance), {}
    while len(found) < QUESTIONS:
        form, text = asker.draw()
        labels = {"s_expression": forms.to_text(form)} if form else {"answerable": False}
        found.setdefault(text, {"qid": f"{name}-{len(found)}", "question": text, **labels})
    return [record | {"generated": True} for record in found.values()]


def write_worlds(folder, styles=STYLES):
    """The same files every time."""
    for key in WORLDS:
        for style in range(styles):
            name = f"{key}-{style}"
            chance, target = random.Random(name), folder / name
            world = World(key, chance)
            target.mkdir(parents=True, exist_ok=True)
            (target / "kb.nt").write_text(world.as_text())
            lines = ",\n".join(map(json.dumps, records(world, chance, name)))
            (target / "train.json").write_text(f"[\n{lines}\n]\n")
