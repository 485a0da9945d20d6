"""schema.yaml: the description of a graph that `kbqa init` writes and its owner may edit."""

import typing
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from kbqa.config.document import Node, dump_yaml, parse_yaml
from kbqa.config.options import Settings
from kbqa.errors import FormError, InputError, suggest
from kbqa.files import read_text
from kbqa.forms import Dialect
from kbqa.schema import RelationInfo, Schema

SCHEMA_FILE = "schema.yaml"
MAX_BYTES = 1 << 23

_HEADER = """\
# What kbqa knows of the graph. Edit it freely, then repeat `kbqa init` to word the
# training questions anew; that keeps this file.
#   label    the words for an item        also     other words that people use for it
#   hidden   never use this item          guessed  the keys that the graph does not declare
#   value    integer, float, date, boolean or text, if the relation leads to values
"""


class _Entry(Settings):
    label: str = ""
    also: tuple[str, ...] = ()
    hidden: bool = False
    guessed: tuple[str, ...] = ()


class ClassEntry(_Entry):
    parents: tuple[str, ...] = ()


class RelationEntry(_Entry):
    domain: str | None = None
    range: str | None = None
    value: typing.Literal["", "integer", "float", "date", "boolean", "text"] = ""
    inverse: str | None = None


class SchemaFile(Settings):
    """Names are written as in forms, with the prefixes and namespace of the `kb` block."""

    format: typing.Literal[1] = 1
    kb: dict[str, Any] = Field({})
    classes: dict[str, ClassEntry] = Field({})
    relations: dict[str, RelationEntry] = Field({})

    def id(self, name: str) -> str:
        dialect = Dialect(self.kb.get("namespace") or "", prefixes=self.kb.get("prefixes") or {})
        return dialect.id(dialect.iri(name))

    def as_schema(self) -> Schema:
        classes = {self.id(name): e for name, e in self.classes.items() if not e.hidden}
        relations = {self.id(name): e for name, e in self.relations.items() if not e.hidden}

        def shown(name: str | None) -> str | None:
            return self.id(name) if name and self.id(name) in classes else None

        items = (*classes.items(), *relations.items())
        inverses: dict[str, str] = {}
        for name, entry in relations.items():
            if entry.inverse and (other := self.id(entry.inverse)) in relations:
                inverses |= {name: other, other: name}
        return Schema(
            {
                n: RelationInfo(shown(e.domain), shown(e.range), e.value)
                for n, e in relations.items()
            },
            {name: tuple(filter(None, map(shown, e.parents))) for name, e in classes.items()},
            inverses,
            {name: entry.label for name, entry in items if entry.label},
            wordings={name: entry.also for name, entry in items if entry.also},
        )

    def as_text(self) -> str:
        """One line an item."""
        stored = self.model_dump(mode="json", exclude_defaults=True)
        lines = [_HEADER + dump_yaml({"format": self.format, "kb": self.kb}).rstrip()]
        for section in ("classes", "relations"):
            entries = stored.get(section, {})
            lines.append(f"{section}:{'' if entries else ' {}'}")
            for name, entry in entries.items():
                entry = dict(sorted(entry.items(), key=lambda item: item[0] == "guessed"))
                lines.append(f"  {_flow([name])[1:-1]}: {_flow(entry)}")
        return "\n".join(lines) + "\n"


def _flow(value: object) -> str:
    return dump_yaml(value, flow=True).strip()


def schema_document(path: Path) -> Node:
    return _parsed(read_text(path, MAX_BYTES), path)[0]


def read_schema_file(path: Path) -> SchemaFile:
    return _parsed(read_text(path, MAX_BYTES), path)[1]


@lru_cache(maxsize=1)
def _parsed(text: str, path: Path) -> tuple[Node, SchemaFile]:
    document = parse_yaml(text, str(path), path.parent.absolute())
    stored = document.validated(SchemaFile)
    known = {"classes": stored.classes.keys(), "relations": stored.relations.keys()}
    references = [
        (("classes", n, "parents"), p) for n, e in stored.classes.items() for p in e.parents
    ]
    for name, entry in stored.relations.items():
        named = ((key, getattr(entry, key)) for key in ("domain", "range", "inverse"))
        references += [(("relations", name, key), other) for key, other in named if other]
    for keys, other in references:
        section = "relations" if keys[-1] == "inverse" else "classes"
        if other not in known[section]:
            hint = suggest(other, known[section])[:300]
            raise InputError(document.problem(keys, f"'{other}' is not under {section}. {hint}"))
    for section, names in known.items():
        for name in names:
            try:
                stored.id(name)
            except FormError as error:
                raise InputError(document.problem((section, name), str(error))) from None
    return document, stored
