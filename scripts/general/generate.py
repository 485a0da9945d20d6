"""Writes data folders of made-up graphs and databases with generated questions.

A world is a subject in worlds.yaml or tables.yaml, such as a library. For a new kind of question,
add a method to questions.py or analyst.py, and its weight to drawing.py. For a new kind of
condition, which every question can then have, add one to further_conditions.py.

The `templates` generator cannot serve here: it knows only GrailQA's operators and a graph's labels.
"""

from functools import partial

from drawing import Drawer
from folders import write_once, write_questions, write_schema
from made_up_terms import add_terms
from tables import TABLES, SyntheticTables
from worlds import WORLDS, SyntheticGraph

from kbqa import console
from kbqa.discovery.registry import Registry
from kbqa.surveying.opening import open_kb
from kbqa_plugins.generators.templates.choosing import Chooser

STYLES, TABLE_STYLES = 3, 6
QUESTIONS, TABLE_QUESTIONS = 240, 340
_WIDE, _WITH_TERMS = (1, 4), (2, 4)  # styles


def records(drawer, name, count):
    found = {}
    while len(found) < count:
        record = drawer.record()
        found.setdefault(
            (record["question"], record.get("after")), {"qid": f"{name}-{len(found)}"} | record
        )
    return list(found.values())


def write_world(key, style, folder):
    name = f"{key}-{style}"
    chance = Chooser(name)
    graph = SyntheticGraph(key, chance)
    (folder / "kb.nt").write_text(graph.as_text())
    write_questions(folder, records(Drawer(graph, chance, 0.25), name, QUESTIONS))


def write_world_of_tables(key, style, folder):
    chance, file = Chooser(f"{key}-{style}"), folder / "kb.sqlite"
    graph = SyntheticTables(key, chance, is_wide=style in _WIDE)
    graph.write(file)
    if style in _WITH_TERMS:
        terms = add_terms(graph, chance)
        with console.quiet():
            write_schema(
                folder, open_kb(file.absolute(), Registry()), lambda d: d.update(terms=terms)
            )
    drawer = Drawer(graph, chance, 0.78, graph.events)
    write_questions(folder, records(drawer, f"{key}-{style}", TABLE_QUESTIONS))


def write_worlds(target):
    """The same files every time."""
    for key in WORLDS:
        for style in range(STYLES):
            write_once(target / f"{key}-{style}", partial(write_world, key, style))


def write_tables(target):
    for key in TABLES:
        for style in range(TABLE_STYLES):
            write_once(target / f"{key}-{style}", partial(write_world_of_tables, key, style))
