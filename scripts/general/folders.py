"""Writes the files of a data folder to train on."""

import json
import shutil

import yaml

from kbqa.surveying.findings import describe, shortened


def write_once(target, write):
    """A folder that is there is whole, so a command that was stopped goes on with the next."""
    if not target.exists():
        draft = target.parent.with_name(f"{target.parent.name}-draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        write(draft)
        target.parent.mkdir(exist_ok=True)
        draft.rename(target)


def write_questions(folder, records):
    lines = ",\n".join(map(json.dumps, records))
    (folder / "train.json").write_text(f"[\n{lines}\n]\n")


def write_schema(folder, kb, change):
    """As `kbqa init` would, and then as `change` edits its content."""
    with kb.consistent():
        found = describe(kb, {})
    document = yaml.safe_load(shortened(found, found).as_text())
    change(document)
    (folder / "schema.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
