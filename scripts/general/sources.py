"""The sources of training data. Those that are derived or generated are written into a folder."""

from bird import write_databases
from dialogues import write_dialogues
from generate import write_tables, write_worlds


def sources(data, folder):
    """For each, the folders under `train.graphs`. GrailQA is the run's own data."""
    write_databases(data, folder / "databases")
    write_dialogues(data, folder / "dialogues")
    write_worlds(folder / "worlds")
    write_tables(folder / "tables")
    written = {
        name: f"{folder}/{name}/*" for name in ("databases", "dialogues", "worlds", "tables")
    }
    return {"graphs": f"{data}/graphs/train/*", "webqsp": f"{data}/webqsp", **written}
