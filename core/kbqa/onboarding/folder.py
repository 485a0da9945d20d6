"""`kbqa init`: a data folder for a graph that has no labelled questions."""

import filecmp
import json
import math
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kbqa.config.document import Node
from kbqa.config.merging import Overrides, merged, overriding
from kbqa.config.secrets import dumped, how_to_give, secrets_in
from kbqa.data.folders import find_one, graph_in
from kbqa.data.records import as_record
from kbqa.data.schema_file import SCHEMA_FILE, SchemaFile, read_schema_file
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, some
from kbqa.files import PathLike, read_json_values, read_text, write_text
from kbqa.inspection.term_check import check_terms
from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.merging import RECORD
from kbqa.onboarding.proposals import with_proposals
from kbqa.onboarding.questions import Generating, generated, train_and_dev
from kbqa.onboarding.summary import summary
from kbqa.onboarding.updating import missing_from, outdated, with_items, with_settings
from kbqa.outputs import Outputs, files_under
from kbqa.redaction import is_secret_name, without_secrets
from kbqa.schema import local_name
from kbqa.spec.backends import is_like_a_url, kb_block, taken_over
from kbqa.surveying.findings import describe, shortened
from kbqa.surveying.opening import open_kb
from kbqa.values import Example

_QUESTIONS, _FEWEST_QUESTIONS = 2500, 10
_SECONDS = 20
_QUESTION_FILES = ("train.json", "dev.json")
_NAMING = ("name_predicates", "alias_predicates")


def init(
    graph: PathLike,
    out: PathLike,
    *,
    overrides: Overrides = (),
    questions: int | None = None,
    seed: int = 13,
    definitions: PathLike | None = None,
) -> dict[str, str]:
    """Describe a graph, a database or an endpoint in `out`, and generate questions to train on.

    `overrides` sets keys under `kb` and `generator`. Edits to a schema.yaml that is there already
    are kept and used. `definitions` is an Apache Ossie file, whose synonyms, descriptions,
    relationships and metrics are merged into schema.yaml. Returns what was found.
    """
    is_by_default, questions = questions is None, _QUESTIONS if questions is None else questions
    if questions < _FEWEST_QUESTIONS:
        raise InputError(f"--questions {questions}: give {_FEWEST_QUESTIONS} or more.")
    registry, changes = Registry(), overriding(overrides)
    chosen = {key: changes.value.pop(key) for key in Generating.model_fields if changes.get(key)}
    part = Node(chosen, "--set").validated(Generating, {"registry": registry}).generator
    secrets = _popped_secrets(changes)
    with tempfile.TemporaryDirectory() as scratch:
        outputs = Outputs(Path(out), "init")
        folder = _Folder(outputs, graph, registry, changes, secrets, Path(scratch))
        notes = folder.set_up() if definitions is None else folder.set_up_with(Path(definitions))
    kb = open_kb(graph, registry, folder.schema_file, secrets)
    check_terms(kb)
    generator = kb.env.build(part)
    generator.check()
    generator.prepare()
    found = summary(read_schema_file(folder.schema_file), kb)
    # Each question takes a few queries, which on a large database add up to many minutes.
    seconds = _SECONDS if is_by_default and kb.follows_changes else math.inf
    examples = generated(generator, questions, seed, seconds)
    if sum(e.form is not None for e in examples) < min(_FEWEST_QUESTIONS, questions / 2):
        raise InputError(
            f"{folder.schema_file}: too few questions can be made, since hardly any related node "
            "has a name. List the relation that gives names under kb.name_predicates there."
        )
    train, dev = train_and_dev(examples)
    for name, listed in zip(_QUESTION_FILES, (train, dev), strict=True):
        folder.outputs.write(name, _records(listed))
    counts = f"{len(train):,} to train on, {len(dev):,} for dev"
    if len(examples) < questions and kb.seconds > seconds:
        counts += ". The database is large; for more, give --questions"
    return found | notes | {"generated questions": counts}


def _popped_secrets(changes: Node) -> Node:
    """Those under `kb`. schema.yaml never holds them, so they may be given each time."""
    block = changes.get("kb")
    given = block.value if block and isinstance(block.value, dict) else {}
    secrets = {key: given.pop(key) for key in list(given) if is_secret_name(key)}
    if secrets and not given:
        del changes.value["kb"]
    return Node({"kb": Node(secrets, "--set")}, "--set")


@dataclass
class _Folder:
    outputs: Outputs
    graph: PathLike
    registry: Registry
    changes: Node
    secrets: Node
    scratch: Path

    @property
    def schema_file(self) -> Path:
        return self.outputs.folder / SCHEMA_FILE

    def set_up_with(self, definitions: Path) -> dict[str, str]:
        # Only now, as these import sqlglot.
        from kbqa.onboarding.definitions import Importer
        from kbqa.onboarding.ossie.document import read_ossie

        ossie, notes = read_ossie(definitions), self.set_up(needs_tables=True)
        opened = partial(open_kb, self.graph, self.registry, changes=self.secrets)
        return notes | Importer(definitions, self.schema_file, opened, self.scratch).run(ossie)

    def set_up(self, *, needs_tables: bool = False) -> dict[str, str]:
        """Writes the copy of the graph and schema.yaml, once nothing stands in the way."""
        stored = read_schema_file(self.schema_file) if self.schema_file.exists() else None
        if stored and self.changes.value:
            raise InputError(
                f"{self.schema_file}: exists, and is kept. Edit its kb block in place of --set."
            )
        self._claim_questions()
        kb, settings = self._open(stored)
        copy, is_same = self._claim_graph(kb, stored)
        place = self._place(kb, is_copied=bool(copy))
        with kb.consistent():
            found = with_proposals(describe(kb, place | settings), kb)
        if needs_tables and "links" not in found.kb:
            raise InputError(
                "--definitions: an Ossie file describes tables, and this graph has none. Write "
                "its terms in schema.yaml."
            )
        if not found.relations:
            raise InputError(
                f"{'the endpoint' if is_like_a_url(self.graph) else self.graph}: the graph has no "
                "facts besides names and types, so there is nothing to ask. Give one with "
                "relations or values."
            )
        if stored and not _is_same_graph(stored, found, place):
            raise InputError(
                f"{self.schema_file}: describes another graph. Choose another --out, or delete it."
            )
        if copy and not is_same:
            self.outputs.copy(copy.name, copy)
        remarks = [how_to_give(key) for key, _ in secrets_in(kb.options, "kb")]
        notes = self._write_schema(stored, found, is_same, remarks)
        if stored and "path" in place:
            notes |= self._point_to_the_source(place)
        return notes | ({"secrets": " ".join(remarks)} if remarks else {})

    def _claim_questions(self) -> None:
        for split in ("train", "dev"):
            path = find_one(self.outputs.folder, f"{split}.*")
            if path and path.name not in _QUESTION_FILES:
                raise InputError(
                    f"{path}: these questions were not generated. Move them, or choose "
                    "another --out."
                )
            if path and _seems_generated(path):
                self.outputs.inherit([path.name])
        self.outputs.claim(*_QUESTION_FILES)

    def _open(self, stored: SchemaFile | None) -> tuple[KnowledgeBase, dict[str, Any]]:
        """The graph with no schema, and the options that schema.yaml is to hold."""
        block, changes = kb_block(self.graph, self.registry).plain(), self.changes
        if stored:
            if stored.kb.get("use") not in (block["use"], *[None] * ("path" in block)):
                raise InputError(
                    f"{self.schema_file}: describes another graph. Choose another --out."
                )
            # A relation that was found to give names stays a relation, as in the first survey.
            dropped = (*_NAMING, *block, "subclasses")
            kept = {key: value for key, value in stored.kb.items() if key not in dropped}
            place = str(self.schema_file)
            known = taken_over(Node.of(kept, place).value, Node(block["use"], place), self.registry)
            changes = Node({"kb": Node(known, place)}, place)
        given = merged(changes, self.secrets)
        kb = open_kb(self.graph, self.registry, changes=given, find_ontology=False)
        options = dumped(kb.options)
        settings = {key: options[key] for key in changes.plain().get("kb", {}) if key in options}
        return kb, settings

    def _place(self, kb: KnowledgeBase, *, is_copied: bool) -> dict[str, Any]:
        """The keys of schema.yaml that point to a source which the folder does not hold."""
        block, present = kb_block(self.graph, self.registry).plain(), graph_in(self.outputs.folder)
        if is_copied or (present and "path" in block and present.samefile(self.graph)):
            return {}
        (option,) = block.keys() - {"use"}
        return {"use": block["use"], option: dumped(kb.options)[option]}

    def _point_to_the_source(self, place: dict[str, Any]) -> dict[str, str]:
        """The source may have moved, or an earlier release may have copied it."""
        if not place.items() <= read_schema_file(self.schema_file).kb.items():
            write_text(
                self.schema_file,
                with_settings(read_text(self.schema_file), self.schema_file, place),
            )
        copy = graph_in(self.outputs.folder)
        return {"no longer read": f"{copy}, which you can delete"} if copy else {}

    def _claim_graph(
        self, kb: KnowledgeBase, stored: SchemaFile | None
    ) -> tuple[Path | None, bool]:
        """The copy to make, if any, and whether the folder is known to hold just that already."""
        present, is_file = graph_in(self.outputs.folder), not is_like_a_url(self.graph)
        if present and is_file and present.samefile(self.graph):
            self.outputs.disown(present.name)
            return None, False
        copy = kb.copy_into(self.scratch) if is_file else None
        if present and is_file and not copy and stored:
            return None, False  # An earlier release copied tables.
        if present and (copy is None or present.name != copy.name):
            raise InputError(f"{present}: this folder holds another graph. Choose another --out.")
        if present and copy and _are_equal(present, copy):
            return copy, True
        if present and stored and stored.format == 1:
            self.outputs.inherit([present.name])
        self.outputs.claim(folders=[copy.name] if copy else [])
        return copy, False

    def _write_schema(
        self, stored: SchemaFile | None, found: SchemaFile, is_same: bool, remarks: list[str]
    ) -> dict[str, str]:
        file = self.schema_file
        new = missing_from(stored or found, found)
        names = some(map(local_name, (*new.relations, *new.classes)), 12)
        if stored is None or self.outputs.is_untouched(SCHEMA_FILE):
            (file.parent / RECORD).unlink(missing_ok=True)  # It is of the file that is replaced.
            earlier = stored.kb if stored else {}
            for key in filter(earlier.__contains__, _NAMING):
                found.kb[key] = [*dict.fromkeys([*earlier[key], *found.kb.get(key, ())])]
            self.outputs.write(SCHEMA_FILE, shortened(found, found).as_text(remarks))
            notes = {"schema": f"{file} (edit it to correct a guess)", "added": names}
        elif is_same:
            notes = {"schema": f"{file} (kept as it was)", "left out, as it lacks them": names}
        else:
            if names:
                # The one edit of a user's file that kbqa makes. Every line of theirs stays.
                write_text(file, with_items(read_text(file), file, new))
            notes = {
                "schema": f"{file} ({'kept, with lines added' if names else 'kept as it was'})",
                "added": names,
                "kept, though the graph suggests otherwise": some(outdated(stored, found), 12),
            }
        return {key: text for key, text in notes.items() if text}


def _is_same_graph(stored: SchemaFile, found: SchemaFile, place: dict[str, Any]) -> bool:
    """At the same address, and with most of the relations that it had."""
    known = set(map(stored.id, stored.relations))
    is_alike = 2 * len(known & found.relations.keys()) >= len(known)
    addresses = ((stored.kb.get(key, now), now) for key, now in place.items() if key != "path")
    return is_alike and all(
        without_secrets(str(a)) == without_secrets(str(b)) for a, b in addresses
    )


def _are_equal(first: Path, second: Path) -> bool:
    names = [[p.relative_to(root) for p in files_under(root)] for root in (first, second)]
    return names[0] == names[1] and all(
        filecmp.cmp(first / name, second / name, shallow=False) for name in names[0]
    )


def _seems_generated(path: Path) -> bool:
    with suppress(InputError):
        records = read_json_values(path)[0]
        return bool(records) and all(
            isinstance(record, dict) and record.get("generated") is True for record in records
        )
    return False


def _records(examples: list[Example]) -> str:
    lines = (json.dumps(as_record(example), ensure_ascii=False) for example in examples)
    return "[\n" + ",\n".join(lines) + "\n]\n"
