"""`kbqa init`: a data folder for a graph that has no labelled questions."""

import filecmp
import json
import shutil
from pathlib import Path

from kbqa.config.merging import Overrides, overriding
from kbqa.data.folders import find_one
from kbqa.data.schema_file import SCHEMA_FILE, read_schema_file
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError
from kbqa.files import PathLike, make_folder, read_json_values, temporary_name, write_text
from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.findings import describe, summary
from kbqa.onboarding.questions import Record, generated_questions
from kbqa.pipeline.graphs import open_kb
from kbqa.spec.backends import kb_block

_DEV_SHARE = 0.06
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

    A schema.yaml that is there already is kept and used. Returns what was found.
    """
    if questions < _FEWEST_QUESTIONS:
        raise InputError(f"--questions {questions}: give {_FEWEST_QUESTIONS} or more.")
    folder, registry = Path(out), Registry()
    block = kb_block(graph, registry).plain()
    file, source = folder / SCHEMA_FILE, Path(graph) if "path" in block else None
    is_packed = source is not None and source.suffix in (".gz", ".zip")
    copy = source and folder / f"kb{''.join(source.suffixes[-1 - is_packed :])}"
    _refuse_to_overwrite(folder, source, copy)
    if is_kept := file.exists():
        if overriding(overrides).value:
            raise InputError(f"{file}: exists, and is kept. Edit its kb block in place of --set.")
        described, kb = read_schema_file(file).kb, open_kb(graph, registry, file)
        address = _address(kb, block)
        if described.get("use") != address.get("use") or described | address != described:
            raise InputError(f"{file}: describes another graph. Choose another --out.")
    else:
        kb = open_kb(graph, registry, overrides=overrides, find_ontology=False)
        if not kb.schema.relations:
            raise InputError(
                f"{graph if source else 'the endpoint'}: the graph has no facts besides names and "
                "types, so there is nothing to ask. Give one with relations or values."
            )
        given = overriding(overrides).plain().get("kb", {})
        settings = {key: kb.options.model_dump(mode="json")[key] for key in given if key != "use"}
        settings |= _address(kb, block)
        write_text(file, describe(kb, settings).as_text())
    if source and copy and not (copy.exists() and filecmp.cmp(source, copy, shallow=False)):
        shutil.copyfile(source, temporary := temporary_name(copy))
        temporary.replace(copy)

    stored, kb = read_schema_file(file), open_kb(graph, registry, file)
    records = list(generated_questions(kb, stored, questions, seed))
    if sum("s_expression" in record for record in records) < _FEWEST_QUESTIONS:
        raise InputError(
            f"{file}: too few questions can be made, since hardly any related node has a name. "
            "List the relation that gives names under kb.name_predicates there."
        )
    held_out = max(1, round(_DEV_SHARE * len(records)))
    dev = [record for record in records if "s_expression" in record][:held_out]
    _write(folder / "train.json", [record for record in records if record not in dev])
    _write(folder / "dev.json", dev)
    return summary(stored, kb.schema) | {
        "schema": f"{file} ({'kept as it was' if is_kept else 'edit it to correct a guess'})",
        "generated questions": f"{len(records) - len(dev):,} to train on, {len(dev):,} for dev",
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


def _write(path: Path, records: list[Record]) -> None:
    lines = (json.dumps(record, ensure_ascii=False) for record in records)
    write_text(path, "[\n" + ",\n".join(lines) + "\n]\n")
