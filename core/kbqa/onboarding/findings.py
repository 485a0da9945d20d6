"""Describes a graph for schema.yaml: what it declares, and what its facts suggest."""

from collections import Counter
from dataclasses import replace
from typing import Any

from kbqa.data.schema_file import ClassEntry, RelationEntry, SchemaFile
from kbqa.forms import Class, Entity
from kbqa.forms.dialect import OWL, RDFS
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import Schema, local_name

_SAMPLE = 200
_ALL = 1_000_000
_ABOUT_THE_FILE = (f"<{RDFS}", f"<{OWL}Ontology", f"<{OWL}Class", "<http://rdfs.org/ns/void#")


class _Surveyor:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._schema = kb, kb.schema
        self._facts = {name: kb.facts(name, _SAMPLE) for name in kb.schema.relations}
        self._below = self._schema.descendants()
        self._declared = {
            key: {
                (subject, other.id)
                for subject, other in kb.facts(f"<{predicate}>", _ALL)
                if isinstance(other, Entity)
            }
            for key, predicate in (
                ("domain", RDFS + "domain"),
                ("range", RDFS + "range"),
                ("inverse", OWL + "inverseOf"),
            )
        }
        self._declared["inverse"] |= {(b, a) for a, b in self._declared["inverse"]}

    def _short(self, name: str | None) -> str | None:
        return name and self._kb.dialect.shortened(name)

    def _is_about_the_file(self, relation: str) -> bool:
        """Whether it describes the vocabulary or the data set, and not the things in it."""
        schema = self._schema
        return all(
            subject in schema.parents
            or subject in schema.relations
            or (
                not subject.startswith("_:")
                and any(
                    name.startswith(_ABOUT_THE_FILE) or name.endswith("Property>")
                    for name in self._kb.classes(Entity(subject))
                )
            )
            for subject, _ in self._facts[relation]
        )

    def _superclass(self, relation: str, key: str) -> str | None:
        """The smallest class that has every end of the relation, once its subclasses count."""
        if not self._below:
            return None
        facts, dialect = self._kb.facts(relation, _ALL), self._kb.dialect
        ends = {s if key == "domain" else o.id if isinstance(o, Entity) else "" for s, o in facts}
        for name in sorted(self._below, key=lambda name: (len(self._below[name]), name)):
            listed = self._kb.execute_many([Class(each) for each in (name, *self._below[name])])
            if ends <= {dialect.answer_id(member) for members in listed for member in members}:
                return name
        return None

    def _entry(self, item: str, stated: dict[str, Any]) -> dict[str, Any]:
        guessed = [] if item in self._schema.labels else ["label"]
        guessed += [
            key
            for key, other in stated.items()
            if other and key in self._declared and (item, other) not in self._declared[key]
        ]
        short = {key: self._short(other) for key, other in stated.items()}
        return {"label": self._schema.own_name(item), "guessed": guessed, **short}

    def relations(self) -> dict[str, RelationEntry]:
        found = {}
        for name, info in self._schema.relations.items():
            hidden = self._is_about_the_file(name)
            info = replace(info, domain=info.domain or self._superclass(name, "domain"))
            stated = {
                "domain": info.domain,
                "range": None if info.value else info.range or self._superclass(name, "range"),
                "inverse": self._schema.inverses.get(name),
            }
            entry = self._entry(name, stated) | {"value": info.value, "hidden": hidden}
            found[self._short(name) or name] = RelationEntry(**entry)
        return found

    def classes(self) -> dict[str, ClassEntry]:
        return {
            self._short(name) or name: ClassEntry(
                **self._entry(name, {}),
                parents=tuple(self._short(parent) or parent for parent in parents),
                hidden=name.startswith(_ABOUT_THE_FILE),
            )
            for name, parents in self._schema.parents.items()
        }


def describe(kb: KnowledgeBase, settings: dict[str, Any]) -> SchemaFile:
    """`settings` is the `kb` block that the graph was opened with. It wins over any guess."""
    surveyor = _Surveyor(kb)
    classes, relations = surveyor.classes(), surveyor.relations()
    entries = zip(kb.schema.relations, relations.values(), strict=True)
    shown = [name for name, entry in entries if not entry.hidden]
    used = {name.partition(":")[0] for name in (*classes, *relations)}
    prefixes = {p: iri for p, iri in sorted(kb.dialect.prefixes.items()) if p in used}
    found = {"namespace": kb.dialect.namespace, "prefixes": prefixes, **kb.suggest_options(shown)}
    block = {key: value for key, value in found.items() if value} | settings
    if prefixes := prefixes | settings.get("prefixes", {}):
        block["prefixes"] = prefixes
    return SchemaFile(kb=block, classes=classes, relations=relations)


def summary(stored: SchemaFile, schema: Schema) -> dict[str, str]:
    """What was found and what was guessed, for the terminal."""
    entries = (*stored.classes.values(), *stored.relations.values())
    guesses = Counter(key for entry in entries if not entry.hidden for key in entry.guessed)
    hidden = [n for s in (stored.classes, stored.relations) for n, e in s.items() if e.hidden]
    valued = sum(bool(info.value) for info in schema.relations.values())
    named_by = [*stored.kb.get("name_predicates", ()), *stored.kb.get("alias_predicates", ())]
    return {
        "classes": f"{len(schema.parents):,}"
        if schema.parents
        else "none, so questions can use relations only. If a relation gives the types, "
        "set it as kb.type_predicate",
        "relations": f"{len(schema.relations):,}, of which {valued:,} lead to values "
        f"and {len(schema.inverses):,} have an inverse",
        "names from": ", ".join([*named_by, "or else the IRIs"]),
        "guessed": ", ".join(f"{key} of {count:,}" for key, count in guesses.items()) or "nothing",
        "hidden": ", ".join(map(local_name, hidden[:20])) + "..." * (len(hidden) > 20) or "nothing",
    }
