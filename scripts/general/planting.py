"""Gives rows to a database that has only a schema, so that its questions can be linked and run.

Each query gets rows that meet its equalities and its joins. The other cells are made up.
"""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field

import sqlglot
from cells import CellMaker, is_a_name
from sqlglot import exp

_FEWEST_ROWS, _FEWEST_LINKING_ROWS = 24, 70
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like, exp.In, exp.Between)


@dataclass(eq=False)
class Table:
    """Columns go by their names in lower case."""

    name: str
    types: dict
    spellings: dict
    key: list
    links: dict = field(default_factory=dict)
    """For a column, the table and the column that it refers to."""
    compared: dict = field(default_factory=lambda: defaultdict(list))
    """For a column, the values that some query compares it with."""
    rows: list = field(default_factory=list)

    def identifies(self, column):
        return self.key == [column] or is_a_name(column, self.name)

    def has_a_key(self, row):
        """SQLite takes nothing but a whole number for an INTEGER PRIMARY KEY."""
        is_a_number = [self.types[column] for column in self.key] == ["INTEGER"]
        cells = [row.get(column) for column in self.key]
        return None not in cells and (not is_a_number or str(cells[0]).isdecimal())

    def row_with(self, cells):
        """One that has the same key or name, if it agrees with them; or else a new one."""
        telling = [column for column in cells if self.identifies(column)]
        for row in self.rows:
            if any(row.get(column) == cells[column] for column in telling):
                row |= {column: value for column, value in cells.items() if column not in row}
                return row
        self.rows.append(dict(cells))
        return self.rows[-1]


def _tables(client):
    found = {}
    listed = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    for (name,) in client.execute(listed).fetchall():
        columns = client.execute(
            "SELECT name, type, pk FROM pragma_table_info(?)", [name]
        ).fetchall()
        types = {column.lower(): kind.upper() for column, kind, _ in columns}
        spellings = {column.lower(): column for column, *_ in columns}
        found[name.lower()] = Table(
            name, types, spellings, [c.lower() for c, _, pk in columns if pk]
        )
    for table in found.values():
        keys = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'
        for column, parent, target in client.execute(keys, [table.name]):
            parent = found.get(parent.lower())
            target = target.lower() if target else parent and next(iter(parent.key), None)
            if parent and target in parent.types:
                table.links.setdefault(column.lower(), (parent, target))
    return found


def _value(node):
    if isinstance(node, exp.Neg) and isinstance(number := _value(node.this), int | float):
        return -number
    if not isinstance(node, exp.Literal):
        return None
    if node.is_string:
        return node.this
    return int(node.this) if node.this.isdecimal() and len(node.this) < 19 else float(node.this)


def _matching(pattern, maker):
    """A text that a LIKE pattern takes."""
    if found := re.fullmatch(r"%?((?:19|20)\d\d)(-\d\d)?(-\d\d)?-?%", pattern):
        return found[1] + (found[2] or "-06") + (found[3] or "-15")
    return re.sub("%", lambda _: f" {maker.word()} ", pattern.replace("_", "a")).strip()


class _Query:
    """Adds the rows for one query, and notes which of their cells must be equal."""

    def __init__(self, tree, tables, maker):
        self._maker = maker
        named = (each for each in tree.find_all(exp.Table) if each.name.lower() in tables)
        self._tables = {each.alias_or_name.lower(): tables[each.name.lower()] for each in named}
        self._cells, self._joins = defaultdict(dict), []
        for test in tree.find_all(*_COMPARISONS):
            self._note(test)

    def _place(self, node):
        if not isinstance(node, exp.Column):
            return None
        column = node.name.lower()
        aliases = (a for a, table in self._tables.items() if column in table.types)
        return next(((a, column) for a in aliases if node.table.lower() in ("", a)), None)

    def _note(self, test):
        if not (place := self._place(test.this)):
            return
        alias, column = place
        if isinstance(test, exp.EQ) and (other := self._place(test.expression)):
            self._joins.append((place, other))
        others = [test.args.get(name) for name in ("expression", "low", "high")] + test.expressions
        values = [value for value in map(_value, others) if value is not None and value != ""]
        if isinstance(test, exp.Like):
            values = [_matching(str(value), self._maker) for value in values]
        self._tables[alias].compared[column] += values
        if values and isinstance(test, exp.EQ | exp.Like | exp.In | exp.Between):
            self._cells[alias].setdefault(column, values[0])
            for value in values if isinstance(test, exp.EQ | exp.Like | exp.In) else ():
                if value != self._cells[alias][column]:
                    self._tables[alias].row_with({column: value})

    def equal_cells(self):
        """Pairs of a row and a column. A join that the schema does not declare becomes a link."""
        rows = {
            a: table.row_with(self._cells[a]) for a, table in self._tables.items() if self._cells
        }
        for pair in self._joins:
            ends = [(self._tables[alias], column) for alias, column in pair]
            ends.sort(key=lambda end: (end[1] not in end[0].links, end[0].key == [end[1]]))
            (child, column), (parent, target) = ends
            if column not in child.links and target not in parent.links and child is not parent:
                child.links[column] = parent, target
            if rows and child.links.get(column, (None,))[0] is parent:
                own, theirs = (
                    next(rows[a] for a, c in pair if (self._tables[a], c) == e) for e in ends
                )
                yield own, column, theirs, target


def _fill_keys(tables, maker):
    """Every value that a link has is then in the table that it refers to."""
    for table in tables:
        for column, (parent, target) in table.links.items():
            known = {row.get(target) for row in parent.rows}
            wanted = dict.fromkeys(row[column] for row in table.rows if column in row)
            parent.rows += [{target: value} for value in wanted if value not in known]
    for table in tables:
        is_linking = any(table.key != [column] for column in table.links)
        fewest = _FEWEST_LINKING_ROWS if is_linking else _FEWEST_ROWS
        table.rows += [{} for _ in range(max(fewest - len(table.rows), len(table.rows) // 3))]
    targets = {(parent.name, target) for table in tables for parent, target in table.links.values()}
    for table in tables:
        for column in table.types:
            is_a_target = (table.name, column) in targets
            if column not in table.links or (is_a_target and _refers_back(table, column)):
                maker.fill(table, column, is_unique=is_a_target or table.identifies(column))


def _refers_back(table, column):
    """As where two tables each declare that their key refers to the other's."""
    parent, target = table.links[column]
    other, back = parent.links.get(target, (None, None))
    return other is table and back == column and table.name <= parent.name


def _fill_links(tables, equal_cells, chance):
    for _ in range(3):  # A key may itself be a link.
        for row, column, other, target in equal_cells:
            if target in other:
                row.setdefault(column, other[target])
        for table in tables:
            for column, (parent, target) in table.links.items():
                taken = {row.get(column) for row in table.rows} if table.key == [column] else ()
                free = [
                    row[target] for row in parent.rows if target in row and row[target] not in taken
                ]
                for row in (row for row in table.rows if free and column not in row):
                    row[column] = free.pop() if taken else chance.choice(free)


def plant(schema, questions, file, chance):
    maker = CellMaker([each["question"] for each in questions], chance)
    with closing(sqlite3.connect(file)) as client, client:
        client.executescript(schema + "; PRAGMA ignore_check_constraints = 1")
        tables, equal_cells = _tables(client), []
        for question in questions:
            try:
                tree = sqlglot.parse_one(question["sql"], "sqlite")
            except sqlglot.ParseError:
                continue  # The SQL reader will refuse it, and say so.
            equal_cells += _Query(tree, tables, maker).equal_cells()
        _fill_keys(tables.values(), maker)
        _fill_links(tables.values(), equal_cells, chance)
        for table in tables.values():
            marks = ", ".join("?" * len(table.types))
            rows = filter(table.has_a_key, table.rows)
            client.executemany(
                f'INSERT OR IGNORE INTO "{table.name}" VALUES ({marks})',
                [[row.get(column) for column in table.types] for row in rows],
            )
