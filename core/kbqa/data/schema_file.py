"""schema.yaml: the description of a graph that `kbqa init` writes and its owner may edit."""

import re
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field

from kbqa import forms
from kbqa.config.document import Node, dump_yaml, parse_yaml
from kbqa.config.options import Settings
from kbqa.data.schema_entries import ClassEntry, RelationEntry, TermEntry
from kbqa.errors import FormError, InputError, suggest
from kbqa.files import read_text
from kbqa.forms.terms import term_id
from kbqa.rdf import Dialect
from kbqa.schema import RelationInfo, Schema, included_steps
from kbqa.text import fold

__all__ = ["SchemaFile", "drafted"]

SCHEMA_FILE = "schema.yaml"
MAX_BYTES = 1 << 26
SECTIONS = ("classes", "relations")

_HEADER = """\
# What kbqa knows of the graph. Edit it freely, then repeat `kbqa init` to word the
# training questions anew; that keeps your edits.
#   label    the words for an item        also     other words that people use for it
#   hidden   never use this item          guessed  the keys that the graph does not declare
#   value    integer, float, date, duration, time, boolean or text, if it leads to values
#   units    of its numbers               uses     [class of subject, class of object] pairs
#   cardinality   subjects to objects; where facts show "many", that holds
#   parents  have this item's instances or facts too
#   inverse, symmetric   its facts also count the other way round, unless that is guessed
# Delete one of the last three, on every line that has it, to turn it off.
#   values   names for its codes, as in {R: returned, S: [shipped, sent]}
# For words of your own, add the key `terms` at the end, with lines such as
#   revenue: {also: [sales], of: 'db:line', is: price * quantity}
#   late order: {of: 'db:orders', where: shipped > due}
"""


class SchemaFile(Settings):
    """Names are written as in forms, with the prefixes and namespace of the `kb` block."""

    format: typing.Literal[1, 2, 3] = 3
    kb: dict[str, Any] = Field({})
    classes: dict[str, ClassEntry] = Field({})
    relations: dict[str, RelationEntry] = Field({})
    terms: dict[str, TermEntry] = Field({})

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.kb.get("namespace") or "", prefixes=self.kb.get("prefixes") or {})

    def id(self, name: str) -> str:
        return self.dialect.id(self.dialect.iri(name))

    def _opposites(self, *, guessed: bool) -> Iterator[tuple[str, str]]:
        """A guess is made only where the facts mirror each other, so it need not join them."""
        for name, entry in self.relations.items():
            stated = (("inverse", entry.inverse), ("symmetric", entry.symmetric and name))
            for key, other in stated:
                if other and (guessed or key not in entry.guessed):
                    yield self.id(name), self.id(other)

    def as_schema(self) -> Schema:
        schema = self.without_terms()
        relations, parents = dict(schema.relations), dict(schema.parents)
        terms = {term_id(name): entry for name, entry in self.terms.items()}
        for name, entry in terms.items():
            if entry.is_measure:
                relations[name] = RelationInfo(self.id(entry.of), None, "float", "many-to-one")
            else:
                parents[name] = tuple(filter(None, [self.class_of(entry, schema)]))
        return replace(
            schema,
            relations=relations,
            parents=parents,
            labels={**schema.labels, **{term_id(name): name for name in self.terms}},
            wordings={**schema.wordings, **{n: e.also for n, e in terms.items() if e.also}},
            units={**schema.units, **{n: e.units for n, e in terms.items() if e.units}},
            descriptions={
                **schema.descriptions,
                **{n: e.description for n, e in terms.items() if e.description},
            },
        )

    def class_of(self, term: TermEntry, schema: Schema) -> str | None:
        """Of the things in a set, where `of` or the form tells it."""
        if term.of:
            return self.id(term.of)
        written = forms.rewrite(
            term.parsed_form,
            lambda leaf: leaf if isinstance(leaf, forms.Literal) else type(leaf)(self.id(leaf.id)),
            lambda step: step._replace(id=self.id(step.id)),
        )
        return schema.answer_class(written)

    def without_terms(self) -> Schema:
        classes = {self.id(name): e for name, e in self.classes.items() if not e.hidden}
        relations = {self.id(name): e for name, e in self.relations.items() if not e.hidden}

        def shown(name: str | None) -> str | None:
            return self.id(name) if name and self.id(name) in classes else None

        items = (*classes.items(), *relations.items())
        inverses: dict[str, str] = {}
        for name, other in self._opposites(guessed=True):
            if name in relations and other in relations:
                inverses |= {name: other, other: name}
        broader = {
            self.id(n): (*map(self.id, e.parents),) for n, e in self.relations.items() if e.parents
        }
        return Schema(
            {
                n: RelationInfo(shown(e.domain), shown(e.range), e.value, e.cardinality)
                for n, e in relations.items()
            },
            {name: tuple(filter(None, map(shown, e.parents))) for name, e in classes.items()},
            inverses,
            {name: entry.label for name, entry in items if entry.label},
            wordings={name: entry.also for name, entry in items if entry.also},
            uses={
                name: tuple((shown(first), shown(second)) for first, second in entry.uses)
                for name, entry in relations.items()
                if entry.uses
            },
            units={name: entry.units for name, entry in relations.items() if entry.units},
            descriptions={name: entry.description for name, entry in items if entry.description},
            codes={name: entry.values for name, entry in relations.items() if entry.values},
            derived=tuple(name for name, entry in classes.items() if entry.derived),
            broader=broader,
            includes=included_steps(broader, self._opposites(guessed=False)),
        )

    def lines(self, section: str) -> list[str]:
        """One for each class, relation or term, without its indentation."""
        found = []
        for name, entry in getattr(self, section).items():
            keys = entry.model_dump(mode="json", exclude_defaults=True)
            keys = dict(sorted(keys.items(), key=lambda item: item[0] == "guessed"))
            found.append(f"{_flow([name])[1:-1]}: {_flow(keys)}")
        return found

    def as_text(self, remarks: Iterable[str] = ()) -> str:
        comments = _HEADER + "".join(f"# {remark}\n" for remark in remarks)
        lines = [comments + dump_yaml({"format": self.format, "kb": self.kb}).rstrip()]
        # An empty `terms` would clash with one that the owner pastes in.
        for section in (*SECTIONS, "terms") if self.terms else SECTIONS:
            entries = self.lines(section)
            lines += [f"{section}:{'' if entries else ' {}'}", *(f"  {line}" for line in entries)]
        return "\n".join(lines) + "\n"


def drafted(
    schema: Schema,
    is_declared: Callable[[str, str, str], bool] = lambda item, key, other: False,
    is_hidden: Callable[[str], bool] = lambda item: False,
) -> SchemaFile:
    """The file for a schema. A key is marked as guessed unless the graph itself declares it."""

    def entry(item: str, **stated: str | None) -> dict[str, Any]:
        guessed = [] if item in schema.labels else ["label"]
        guessed += [k for k, other in stated.items() if other and not is_declared(item, k, other)]
        said = {
            "also": schema.wordings.get(item, ()),
            "description": schema.descriptions.get(item, ""),
        }
        return dict(
            label=schema.own_name(item), guessed=guessed, hidden=is_hidden(item), **said, **stated
        )

    relations = {}
    for name, info in schema.relations.items():
        is_symmetric = schema.inverses.get(name) == name
        keys = entry(
            name,
            domain=info.domain,
            range=None if info.value else info.range,
            inverse=None if is_symmetric else schema.inverses.get(name),
        )
        keys["guessed"] += ["cardinality"] * bool(info.cardinality)
        if is_symmetric and name not in schema.includes:
            keys["guessed"].append("symmetric")
        relations[name] = RelationEntry(
            **keys,
            value=info.value,
            cardinality=info.cardinality,
            units=schema.units.get(name, ()),
            uses=schema.uses.get(name, ()),
            parents=schema.broader.get(name, ()),
            symmetric=is_symmetric,
        )
    classes = {
        n: ClassEntry(**entry(n), parents=above, derived=n in schema.derived)
        for n, above in schema.parents.items()
    }
    return SchemaFile(classes=classes, relations=relations)


def _flow(value: object) -> str:
    return dump_yaml(value, flow=True).strip()


def schema_document(path: Path) -> Node:
    return _parsed(read_text(path, MAX_BYTES), path)[0]


def read_schema_file(path: Path) -> SchemaFile:
    return _parsed(read_text(path, MAX_BYTES), path)[1]


def parse_schema_file(text: str, path: Path) -> SchemaFile:
    return _parsed(text, path)[1]


def _references(stored: SchemaFile) -> Iterator[tuple[tuple[str, ...], str, str | None]]:
    """The place of each mention of an item, and the section that must have that item."""
    for section in SECTIONS:
        for name, entry in getattr(stored, section).items():
            yield from (((section, name, "parents"), section, other) for other in entry.parents)
    for name, entry in stored.relations.items():
        yield ("relations", name, "inverse"), "relations", entry.inverse
        yield ("relations", name, "domain"), "classes", entry.domain
        yield ("relations", name, "range"), "classes", entry.range
        yield from (
            (("relations", name, "uses"), "classes", c) for pair in entry.uses for c in pair
        )


@lru_cache(maxsize=4)
def _parsed(text: str, path: Path) -> tuple[Node, SchemaFile]:
    document = parse_yaml(text, str(path), path.parent.absolute())
    stored = document.validated(SchemaFile)
    known = {"classes": stored.classes.keys(), "relations": stored.relations.keys()}
    for keys, section, other in _references(stored):
        if other and other not in known[section]:
            hint = suggest(other, known[section])[:300]
            raise InputError(document.problem(keys, f"'{other}' is not under {section}. {hint}"))
    for section, names in known.items():
        for name in names:
            try:
                stored.id(name)
            except FormError as error:
                raise InputError(document.problem((section, name), str(error))) from None
    _check_terms(document, stored)
    return document, stored


def _check_terms(document: Node, stored: SchemaFile) -> None:
    """What can be told without the data. `kbqa.data.terms` does the rest."""
    schema, names = stored.without_terms() if stored.terms else Schema(), dict[str, str]()
    words: dict[str, str] = {}
    for name, entry in stored.terms.items():
        key = entry.defining_key if entry.form else "of"
        try:
            if not re.search(r"[^\W_]", name):
                raise FormError("a term's name needs a letter or a digit.")
            if (other := names.setdefault(term_id(name), name)) != name:
                raise FormError(f"this is the term '{other}' again. Keep one.")
            for word in map(fold, (name, *entry.also)):
                if (other := words.setdefault(word, name)) != name:
                    raise FormError(f"'{word}' is a word for the term '{other}' too. Keep one.")
            is_bare = ":" not in entry.of and not stored.dialect.namespace
            if entry.of and (is_bare or stored.id(entry.of) not in schema.parents):
                hint, key = suggest(entry.of, stored.classes)[:300], "of"
                raise FormError(f"'{entry.of}' is not under classes, or is hidden. {hint}")
            if entry.form and entry.parsed_form and not stored.class_of(entry, schema):
                raise FormError("the form does not show the class of its things. Add it as `of`.")
        except FormError as error:
            raise InputError(document.problem(("terms", name, key), str(error))) from None
