"""Builds a graph from an entry of worlds.yaml, in one of the many styles that real graphs have."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import names
import yaml

from kbqa.forms import Class, Entity, Form, Literal, Relation
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import OWL, RDF, RDFS
from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.concepts import concept_of
from kbqa_plugins.generators.templates.sampling import backwards


def _completed(entry):
    """With the phrases of the concept that it is `like`, where it has none of its own."""
    concept = vars(concept_of(entry.get("like", ""))[0])
    shared = (key for key in ("ask", "verbs", "high", "low") if concept[key])
    return {key: "|".join(concept[key]) for key in shared} | entry


_ENTRIES = yaml.safe_load(Path(__file__).with_name("attributes.yaml").read_text())
ATTRIBUTES = {name: _completed(entry) for name, entry in _ENTRIES.items()}
WORLDS = yaml.safe_load(Path(__file__).with_name("worlds.yaml").read_text())


def drawn_number(entry, chance):
    low, high = entry["range"]
    return int((low + 1) * ((high + 1) / (low + 1)) ** chance.random())


@dataclass(eq=False)
class Thing:
    form: Form
    name: str


@dataclass(eq=False)
class Attribute:
    """`values` maps each way to write a value to its term."""

    entry: dict
    label: str
    chain: tuple
    values: dict = field(default_factory=dict)
    is_year: bool = False

    def said(self, key):
        return split(self.entry.get(key, ""))


@dataclass(eq=False)
class Link:
    """One direction of a link. `nouns` name what it leads to."""

    chain: tuple
    end: "Kind"
    verbs: list
    nouns: list
    prepositions: list
    questions: list
    fans_out: bool
    back: "Link" = None


@dataclass(eq=False)
class Kind:
    form: Class
    nouns: list
    name_kind: str
    things: list = field(default_factory=list)
    attributes: list = field(default_factory=list)
    links: list = field(default_factory=list)
    below: list = field(default_factory=list)
    sets: list = field(default_factory=list)
    """The owner's, each as its adjective and its class."""

    @property
    def family(self):
        return [self, *(kind for each in self.below for kind in each.family)]

    @property
    def members(self):
        return [thing for kind in self.family for thing in kind.things]


class SyntheticGraph:
    """Its `kinds` are its classes, each with its things, attributes and links and their words."""

    def __init__(self, key, chance):
        self._chance, self._base = chance, f"https://example.org/{key}/"
        self._triples, self._used_names, self._count = [], set(), 0
        self._relations, self._nodes = {}, {}
        self._has_prefix = chance.choice((0, 0, 0.3, 0.8))
        self._shares_relations = chance.maybe(0.6)
        is_labelled = chance.maybe(0.75)
        self.naming = Relation(f"<{RDFS}label>" if is_labelled else f"<{self._base}name>")
        self.kinds = {}
        rows = [[cell.strip() for cell in row.split(";")] for row in WORLDS[key]["classes"]]
        for row in rows:
            self._add_kind(*row)
        for row in rows:
            for name in (name for name in row[2].split() if chance.maybe(0.85)):
                self._add_attribute(self.kinds[split(row[0])[0]], ATTRIBUTES[name])
        for row in WORLDS[key]["links"]:
            self._add_link(*(cell.strip() for cell in row.split(";")))

    def as_text(self):
        return "".join(f"{s} {p} {o} .\n" for s, p, o in self._triples)

    def _iri(self, label, *, capital=False, folder=""):
        first, *rest = label.replace("-", "").split()
        local = (first.title() if capital else first) + "".join(map(str.title, rest))
        return f"<{self._base}{folder}{local}>"

    def _state(self, subject, relation, term):
        if isinstance(term, Literal):
            term = json.dumps(term.text) + (f"^^<{term.datatype}>" if term.datatype else "")
        elif not isinstance(term, str):
            term = term.id
        self._triples.append(
            (term, relation.id, subject) if relation.reverse else (subject, relation.id, term)
        )

    def _node(self, kind=None, name=""):
        self._count += 1
        node = f"<{self._base}id/{self._count}>"
        if kind:
            self._state(node, Relation(f"<{RDF}type>"), kind)
        if name:
            self._state(node, self.naming, Literal(name))
        return node

    def _relation(self, label, owner, *, shareable=True):
        is_noun = " " not in label and not label.endswith(("s", "ed"))
        label = f"has {label}" if is_noun and self._chance.maybe(self._has_prefix) else label
        is_shared = self._shares_relations and shareable
        iri = self._iri(label, folder="" if is_shared else f"{owner.nouns[0].split()[0]}/")
        if owner in self._relations.setdefault(iri, []):
            iri = self._iri(label, folder=f"more{len(self._relations)}/")
        self._relations.setdefault(iri, []).append(owner)
        return Relation(iri)

    def fresh_name(self, kind):
        while (name := names.name(kind, self._chance)) in self._used_names:
            kind = kind if self._chance.maybe(0.8) else "pet"
        # A few things share a name with one of another class.
        if self._chance.maybe(0.95):
            self._used_names.add(name)
        return name

    def _add_kind(self, words, name_kind, _, parent=""):
        nouns = split(words)
        label = self._chance.choice([nouns[0]] * 3 + nouns)
        taken = {kind.form.id for kind in self.kinds.values()}
        iri = next(
            i for i in (self._iri(w, capital=True) for w in (label, *nouns)) if i not in taken
        )
        kind = Kind(Class(iri), [label, label, *nouns], name_kind)
        for name in dict.fromkeys(
            self.fresh_name(name_kind) for _ in range(self._chance.randint(7, 16))
        ):
            kind.things.append(Thing(Entity(self._node(kind.form, name)), name))
        if parent:
            self.kinds[parent].below.append(kind)
            self._state(iri, Relation(f"<{RDFS}subClassOf>"), self.kinds[parent].form)
        self.kinds[nouns[0]] = kind

    def _value(self, attribute):
        chance, entry = self._chance, attribute.entry
        if "range" in entry:
            return Literal(str(drawn_number(entry, chance)), XSD + "integer")
        if "years" in entry:
            year = str(chance.randint(*entry["years"]))
            day = f"{year}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            return (
                Literal(year, XSD + "integer") if attribute.is_year else Literal(day, XSD + "date")
            )
        if "code" in entry:
            word = names.word(chance)
            parts = {"word": word.lower(), "Word": word, "WORD": word[:2].upper()}
            value = Literal(entry["code"].format(number=chance.randint(100, 9999), **parts))
            attribute.values[value.text] = value
            return value
        return chance.choice(list(attribute.values.values()))

    def _list_values(self, attribute):
        chance, entry = self._chance, attribute.entry
        if "flag" in entry:
            texts = chance.choice([("true", "false")] * 3 + [("yes", "no"), ("Y", "N")])
            datatype = XSD + "boolean" if texts[0] == "true" else ""
            attribute.values = {n == 0: Literal(t, datatype) for n, t in enumerate(texts)}
        are_things, is_typed = chance.maybe(0.45), chance.maybe(0.8)
        kind = (
            Class(self._iri(attribute.said("nouns")[0], capital=True, folder="kinds/"))
            if "values" in entry
            else None
        )
        for written in attribute.said("values"):
            text = written.partition(":")[0]
            if are_things and (kind, text) not in self._nodes:
                self._nodes[kind, text] = Entity(
                    self._node(kind if is_typed else None, text.title())
                )
            attribute.values[written] = self._nodes[kind, text] if are_things else Literal(text)

    def _add_attribute(self, kind, entry):
        chance = self._chance
        label = chance.choice(split(entry["labels"]))
        attribute = Attribute(entry, label, (), is_year="year" in label or chance.maybe(0.1))
        attribute.chain = (
            self._relation(label, kind, shareable="range" in entry or "code" in entry),
        )
        self._list_values(attribute)
        holder = None
        if "range" in entry and chance.maybe(0.08):
            holder = Class(self._iri(label, capital=True, folder="values/"))
            attribute.chain = (
                self._relation(label, kind, shareable=False),
                Relation(
                    self._iri(
                        chance.choice(("value", "amount", "numeric value")),
                        folder=f"of{len(self._relations)}/",
                    )
                ),
            )
        for thing in (thing for thing in kind.members if chance.maybe(0.92)):
            subject = thing.form.id
            if holder:
                self._state(subject, attribute.chain[0], subject := self._node(holder))
            self._state(subject, attribute.chain[-1], self._value(attribute))
        for member in kind.family:
            member.attributes.append(attribute)

    def _pairs(self, start, end, several):
        chance = self._chance
        for thing in (thing for thing in start.members if chance.maybe(0.85)):
            others = [other for other in end.members[:-1] if other is not thing]
            for other in chance.sample(others, chance.choice((1, 2, 2, 3, 4)) if several else 1):
                yield thing.form.id, other.form.id

    def _add_link(self, ends, labels, back_labels, *words):
        chance, several, is_symmetric = self._chance, ">>" in ends, back_labels == "="
        start, end = (self.kinds[name.strip()] for name in ends.replace(">>", ">").split(">"))
        label, style = chance.choice(split(labels)), chance.random()
        chain, inverse, junction = (self._relation(label, start),), None, None
        if not is_symmetric and style < 0.3:
            reverse = self._relation(chance.choice(split(back_labels)), end, shareable=False)
            if style < 0.2:
                chain = (reverse.flipped(),)
            else:
                chain, inverse = (self._relation(label, start, shareable=False),), reverse
                self._state(chain[0].id, Relation(f"<{OWL}inverseOf>"), inverse.id)
        elif several and start is not end and style > 0.85:
            junction = Class(self._iri(f"{start.nouns[0]} {label}", capital=True, folder="links/"))
            folder = f"link{len(self._relations)}/"
            first, second = (Relation(self._iri(k.nouns[0], folder=folder)) for k in (start, end))
            chain = (first.flipped() if style > 0.92 else chain[0], second)
        for subject, other in self._pairs(start, end, several):
            if junction:
                self._state(subject, chain[0], subject := self._node(junction))
            self._state(subject, chain[-1], other)
            if inverse or is_symmetric:
                self._state(other, inverse or chain[0], subject)
        verbs, back_verbs, nouns, back_nouns, near, back_near, asks = map(
            split, (*words, "", "")[:7]
        )
        link = Link(chain, end, verbs, nouns, near, asks, several)
        link.back = link
        if not is_symmetric:
            link.back = Link(
                backwards(chain), start, back_verbs, back_nouns, back_near, [], True, link
            )
        for kind, way in ((start, link), (end, link.back))[: 2 - is_symmetric]:
            for member in kind.family:
                member.links.append(way)
