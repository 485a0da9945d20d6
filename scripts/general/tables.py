"""Builds a SQLite database from an entry of tables.yaml, in one of the styles that real ones have.

It offers what a `SyntheticGraph` does, so that the same questions can be drawn on it.
"""

import datetime
import sqlite3
from contextlib import closing
from pathlib import Path

import names
import yaml
from worlds import ATTRIBUTES, Attribute, Kind, Link, Thing, drawn_number

from kbqa import forms
from kbqa.forms import Class, Entity, Literal, Relation
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import RDFS
from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.english import plural
from kbqa_plugins.generators.templates.sampling import backwards

TABLES = yaml.safe_load(Path(__file__).with_name("tables.yaml").read_text())

_SPELLINGS = (
    lambda words: "_".join(words),
    lambda words: "".join(map(str.title, words)),
    lambda words: " ".join(map(str.title, words)),
)
_EVENTS, _OTHER_NAMELESS_ROWS = 260, 110


class Table:
    """`cells` has a list for each column, by its name."""

    def __init__(self, words, size, spell):
        self._spell, self.size, self.cells, self.references = spell, size, {}, {}
        self.name = spell(words.replace("-", " ").split())
        self.id = self.name.lower().replace(" ", "_")

    def add(self, label, cells):
        """The new column's relation."""
        while (name := self._spell(label.replace("-", " ").split())) in self.cells:
            label = f"other {label}"
        self.cells[name] = cells
        return Relation(f"db:{self.id}.{name.lower().replace(' ', '_')}")

    def create(self, client):
        def declared(number, name):
            example = next(cell for cell in self.cells[name] if cell is not None)
            kind = {int: "INTEGER", float: "REAL", str: "TEXT"}[type(example)]
            parent = self.references.get(name)
            ending = f' REFERENCES "{parent.name}"' if parent else " PRIMARY KEY" * (not number)
            return f'"{name}" {kind}{ending}'

        columns = ", ".join(declared(*each) for each in enumerate(self.cells))
        client.execute(f'CREATE TABLE "{self.name}" ({columns})')
        marks = ", ".join("?" * len(self.cells))
        rows = zip(*self.cells.values(), strict=True)
        client.executemany(f'INSERT INTO "{self.name}" VALUES ({marks})', rows)


class SyntheticTables:
    """A wide one is a single table of events, which repeats what it knows of the other classes."""

    naming = Relation(f"<{RDFS}label>")

    def __init__(self, key, chance, *, is_wide=False):
        self._chance, self._spell = chance, chance.choice(_SPELLINGS)
        self._is_plural, self._used_names = chance.maybe(0.6), set()
        self._tables, self._others, self.kinds = {}, [], {}
        rows = [[cell.strip() for cell in row.split(";")] for row in TABLES[key]["classes"]]
        links = [[cell.strip() for cell in row.split(";")] for row in TABLES[key]["links"]]
        for row in rows[:1] if is_wide else rows:
            self._add_kind(*row)
        self.events = next(iter(self.kinds.values()))
        if is_wide:
            self._flatten({split(row[0])[0]: row for row in rows}, links)
        for row in () if is_wide else links:
            self._add_link(*row)

    def write(self, file):
        with closing(sqlite3.connect(file)) as client, client:
            for table in (*self._tables.values(), *self._others):
                table.create(client)

    def fresh_name(self, kind):
        while (name := names.name(kind, self._chance)) in self._used_names:
            kind = kind if self._chance.maybe(0.8) else "pet"
        self._used_names.add(name)
        return name

    def _table(self, noun, size, first=1):
        table = Table(plural(noun) if self._is_plural else noun, size, self._spell)
        label = self._chance.pick(("id", f"{noun} id", f"{noun} id", f"{noun} number"))
        return table, table.add(label, list(range(first, first + size)))

    def _add_kind(self, words, name_kind, attributes):
        chance, nouns = self._chance, split(words)
        label, is_named = chance.choice([nouns[0]] * 3 + nouns), name_kind != "none"
        size = (
            chance.randint(9, 22) if is_named else _OTHER_NAMELESS_ROWS if self.kinds else _EVENTS
        )
        first = 1 if is_named else chance.pick((1, 101, 5001))
        table, key = self._table(label, size, first)
        kind = Kind(Class(f"db:{table.id}"), [label, label, *nouns], name_kind)
        for number in range(first, first + size):
            if is_named:
                kind.things.append(
                    Thing(Entity(f"id:{table.id}={number}"), self.fresh_name(name_kind))
                )
            else:
                row = forms.And(kind.form, forms.Join(key, Literal(str(number), XSD + "integer")))
                word = chance.pick(("", "", "id ", "number ", "no. ", "#"))
                kind.things.append(Thing(row, f"{label} {word}{number}"))
        said = [thing.name for thing in kind.things]
        if name_kind == "person" and all(" " in name for name in said) and chance.maybe(0.5):
            table.add("first name", [name.split()[0] for name in said])
            table.add("last name", [name.split(" ", 1)[1] for name in said])
        elif is_named:
            table.add(chance.pick(("name", f"{label} name")), said)
        self.kinds[nouns[0]], self._tables[kind] = kind, table
        for name in attributes.split():
            if not is_named or chance.maybe(0.85):
                self._add_attribute(kind, ATTRIBUTES[name] | {"name": name})

    def _dates(self, kind, entry):
        chance, table = self._chance, self._tables[kind]
        first, last = (datetime.date(year, 1, 1).toordinal() for year in entry["years"])
        days = [chance.randint(first, last + 364) for _ in range(table.size)]
        if "follows" in entry:
            is_open = [("done" in entry and chance.maybe(0.12)) for _ in days]
            days = [
                None if no else d + chance.randint(1, 30)
                for d, no in zip(table.days, is_open, strict=True)
            ]
        table.days = getattr(table, "days", days)
        return [day and datetime.date.fromordinal(day).isoformat() for day in days]

    def _cells(self, kind, attribute):
        chance, entry, size = self._chance, attribute.entry, self._tables[kind].size
        if "years" in entry:
            return self._dates(kind, entry)
        if "range" in entry:
            return [drawn_number(entry, chance) for _ in range(size)]
        if "flag" in entry:
            yes, no = chance.pick([(1, 0), (1, 0), ("Y", "N"), ("Yes", "No")])
            datatype = XSD + "integer" if yes == 1 else ""
            attribute.values = {
                True: Literal(str(yes), datatype),
                False: Literal(str(no), datatype),
            }
            return chance.choices((yes, no), k=size)
        if "code" in entry:
            words = (names.word(chance) for _ in range(size))
            parts = ({"word": w.lower(), "Word": w, "WORD": w[:2].upper()} for w in words)
            cells = [
                entry["code"].format(number=chance.randint(100, 9999), **each) for each in parts
            ]
            attribute.values = {cell: Literal(cell) for cell in cells}
            return cells
        written = chance.choices(attribute.said("values"), k=size)
        attribute.values = {each: Literal(each.partition(":")[0]) for each in sorted(set(written))}
        return [attribute.values[each].text for each in written]

    def _add_attribute(self, kind, entry, label=""):
        chance, table = self._chance, self._tables[kind]
        labels = [text for text in split(entry["labels"]) if "year" not in text]
        label = label or chance.choice(labels)
        if label == "date" and chance.maybe(0.6):
            label = f"{kind.nouns[0]} date"
        attribute = Attribute({"nouns": label} | entry, label, ())
        attribute.chain = (table.add(label, self._cells(kind, attribute)),)
        kind.attributes.append(attribute)

    def _flatten(self, classes, links):
        """What the events lead to becomes a column of names, and its traits further columns."""
        reached = [next(iter(classes))]
        for ends, labels, _, verbs, _, nouns, _, near, _ in links:
            start, _, end = ends.partition(" > ")
            if start not in reached or end in reached:
                continue
            reached.append(end)
            words, name_kind, attributes = classes[end]
            if name_kind != "none":
                listed = "|".join(
                    self.fresh_name(name_kind) for _ in range(self._chance.randint(5, 14))
                )
                said = (
                    "|".join(f"{verb} {{}}" for verb in split(verbs)) if start == reached[0] else ""
                )
                entry = {
                    "values": listed,
                    "labels": labels,
                    "nouns": nouns or words,
                    "near": near,
                    "verbs": said,
                }
                self._add_attribute(
                    self.events, entry, self._chance.pick((end, f"{end} name", *split(labels)))
                )
            own = [
                n for n in attributes.split() if name_kind == "none" or "values" in ATTRIBUTES[n]
            ]
            for name in own[: 4 if name_kind == "none" else 1]:
                self._add_attribute(self.events, ATTRIBUTES[name] | {"name": name})

    def _add_reference(self, table, label, parent, size):
        keys = next(iter(parent.cells.values()))
        cells = self._chance.choices(keys[:-1], k=size)
        if parent is table:
            cells = [None, *(self._chance.choice(keys[: (n + 1) // 2]) for n in range(1, size))]
        relation = table.add(label if label.endswith((" by", " to")) else f"{label} id", cells)
        table.references[list(table.cells)[-1]] = parent
        return relation

    def _add_link(self, ends, labels, _, *words):
        start, end = (self.kinds[name.strip()] for name in ends.replace(">>", ">").split(">"))
        own, other, several = self._tables[start], self._tables[end], ">>" in ends
        if several:
            junction, _ = self._table(f"{start.nouns[0]} {end.nouns[0]}", 2 * own.size)
            self._others.append(junction)
            first, second = (
                self._add_reference(junction, k.nouns[0], self._tables[k], junction.size)
                for k in (start, end)
            )
            chain = (first.flipped(), second)
        else:
            chain = (self._add_reference(own, self._chance.pick(labels), other, own.size),)
        verbs, back_verbs, nouns, back_nouns, near, back_near = map(split, (*words, "")[:6])
        link = Link(chain, end, verbs, nouns, near, [], several)
        link.back = Link(backwards(chain), start, back_verbs, back_nouns, back_near, [], True, link)
        start.links.append(link)
        end.links.append(link.back)
