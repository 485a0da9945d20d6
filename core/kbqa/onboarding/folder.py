"""`kbqa init`: a data folder for a graph that has no labelled questions."""

import filecmp
import json
import shutil
from pathlib import Path

from kbqa.config.document import Node
from kbqa.config.merging import Overrides, overriding
from kbqa.data.folders import find_one
from kbqa.data.records import as_record
from kbqa.data.schema_file import SCHEMA_FILE, read_schema_file
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.files import PathLike, make_folder, read_json_values, temporary_name, write_text
from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.findings import describe, summary
from kbqa.onboarding.questions import Generating, generated, train_and_dev
from kbqa.pipeline.graphs import open_kb
from kbqa.spec.backends import kb_block
from kbqa.values import Example

_FEWEST_QUESTIONS = 10


def init(
    graph: PathLike,
    out: PathLike,
    *,
    overrides: Overrides = (),
    questions: int = 2500,
    seed: int = 13,
) -> dict[str, str]:
    """Describe an RDF file or an endpoint in `out`, and generate questions to train on.

    `overrides` sets keys under `kb` and `generator`. A schema.yaml that is there already is kept
    and used. Returns what was found.
    """
    if questions < _FEWEST_QUESTIONS:
        raise InputError(f"--questions {questions}: give {_FEWEST_QUESTIONS} or more.")
    folder, registry = Path(out), Registry()
    block, changes = kb_block(graph, registry).plain(), overriding(overrides)
    chosen = {key: changes.value.pop(key) for key in Generating.model_fields if changes.get(key)}
    part = Node(chosen, "--set").validated(Generating, {"registry": registry}).generator
    file, source = folder / SCHEMA_FILE, Path(graph) if "path" in block else None
    is_packed = source is not None and source.suffix in (".gz", ".zip")
    copy = source and folder / f"kb{''.join(source.suffixes[-1 - is_packed :])}"
    _refuse_to_overwrite(folder, source, copy)
    if is_kept := file.exists():
        if changes.value:
            raise InputError(f"{file}: exists, and is kept. Edit its kb block in place of --set.")
        described, kb = read_schema_file(file).kb, open_kb(graph, registry, file)
        address = _address(kb, block)
        if described.get("use") != address.get("use") or described | address != described:
            raise InputError(f"{file}: describes another graph. Choose another --out.")
    else:
        kb = open_kb(graph, registry, changes=changes, find_ontology=False)
        if not kb.schema.relations:
            raise InputError(
                f"{graph if source else 'the endpoint'}: the graph has no facts besides names and "
                "types, so there is nothing to ask. Give one with relations or values."
            )
        given = changes.plain().get("kb", {})
        settings = {key: kb.options.model_dump(mode="json")[key] for key in given if key != "use"}
        settings |= _address(kb, block)
        write_text(file, describe(kb, settings).as_text())
    if source and copy and not (copy.exists() and filecmp.cmp(source, copy, shallow=False)):
        shutil.copyfile(source, temporary := temporary_name(copy))
        temporary.replace(copy)

    stored, kb = read_schema_file(file), open_kb(graph, registry, file)
    generator = kb.env.build(part)
    generator.check()
    generator.prepare()
    examples = generated(generator, questions, seed)
    if sum(example.form is not None for example in examples) < min(
        _FEWEST_QUESTIONS, questions / 2
    ):
        raise InputError(
            f"{file}: too few questions can be made, since hardly any related node has a name. "
            "List the relation that gives names under kb.name_predicates there."
        )
    train, dev = train_and_dev(examples)
    _write(folder / "train.json", train)
    _write(folder / "dev.json", dev)
    return summary(stored, kb.schema) | {
        "schema": f"{file} ({'kept as it was' if is_kept else 'edit it to correct a guess'})",
        "generated questions": f"{len(train):,} to train on, {len(dev):,} for dev",
    }


def _address(kb: KnowledgeBase, block: dict[str, str]) -> dict[str, str]:
    """Where a service is, as its backend stores that. A file is found in the folder."""
    if "path" in block:
        return {}
    return {"use": block["use"], kb.location_option: getattr(kb.options, kb.location_option)}


def _refuse_to_overwrite(folder: Path, source: Path | None, copy: Path | None) -> None:
    """Only what an earlier `init` wrote may be replaced."""
    make_folder(folder)
    present = find_one(folder, "kb.*")
    is_ours = (folder / SCHEMA_FILE).exists() or (source and present and present.samefile(source))
    if present and not (is_ours and present == copy):
        raise InputError(f"{present}: this folder holds another graph. Choose another --out.")
    for split in ("train", "dev"):
        if (path := find_one(folder, f"{split}.*")) and not _is_generated(path):
            raise InputError(
                f"{path}: these questions were not generated. Move them, or choose another --out."
            )


def _is_generated(path: Path) -> bool:
    records = read_json_values(path)[0] if path.suffix == ".json" else None
    return isinstance(records, list) and all(
        isinstance(record, dict) and record.get("generated") is True for record in records
    )


def _write(path: Path, examples: list[Example]) -> None:
    lines = (json.dumps(as_record(example), ensure_ascii=False) for example in examples)
    write_text(path, "[\n" + ",\n".join(lines) + "\n]\n")
