"""What an Ossie file says, as entries of schema.yaml; and what is left out, and why."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlglot import exp

from kbqa.data.schema_file import SchemaFile
from kbqa.interfaces import KnowledgeBase
from kbqa.onboarding.ossie.document import Dataset, Field, Item, Metric, Model, Relationship
from kbqa.onboarding.ossie.expressions import Resolver, tables_in, text_of
from kbqa.onboarding.ossie.tables import LeftOutError, Table, as_in_ids, check_keys, table_of
from kbqa.schema import local_name
from kbqa.text import name_words

Keys = dict[str, Any]


class Link(NamedTuple):
    """`source` and `target` are as in `kb.links`."""

    item: Relationship
    source: str
    target: str


class Term(NamedTuple):
    item: Field
    keys: Keys
    """With an id under `of`."""


@dataclass
class Entries:
    """Classes and relations go by id."""

    classes: dict[str, Keys] = field(default_factory=dict)
    relations: dict[str, Keys] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    terms: dict[str, Term] = field(default_factory=dict)
    left_out: list[tuple[Item, str]] = field(default_factory=list)

    @contextmanager
    def trying(self, item: Item) -> Iterator[None]:
        try:
            yield
        except LeftOutError as error:
            self.left_out.append((item, str(error)))


def _words(name: str) -> str:
    return " ".join(name_words(name))


def add_words(item: Item, keys: Keys, label: str = "") -> Keys:
    """`label` is the item's name, where that is not the name of its table or column."""
    synonyms = [" ".join(text.split()) for text in (*item.ai_context.synonyms, label)]
    if label and keys.setdefault("label", label) == label:
        synonyms.pop()
    if also := list(dict.fromkeys(filter(None, (*keys.get("also", ()), *synonyms)))):
        keys["also"] = also
    if description := " ".join(item.description.split()):
        keys.setdefault("description", description)
    return keys


class ModelReader:
    """Adds one model to `entries`. Its links come first, as terms may follow them."""

    def __init__(
        self, model: Model, survey: SchemaFile, kb: KnowledgeBase, entries: Entries
    ) -> None:
        self._model, self._entries = model, entries
        classes = {local_name(name): name for name in survey.classes}
        self._tables: dict[str, Table] = {}
        for dataset in model.datasets:
            with entries.trying(dataset):
                check_keys(dataset)
                self._tables[dataset.key] = table_of(dataset, classes)
        self._for_links = Resolver(model, dict(self._tables), kb)
        self._leave_out_roles()
        self._resolver = Resolver(model, self._tables, kb)

    def _leave_out_roles(self) -> None:
        """Where buyers and sellers are one table, neither word means all its rows."""
        uses = Counter(table.id for table in self._tables.values())
        for dataset in self._model.datasets:
            table = self._tables.get(dataset.key)
            if table and uses[table.id] > 1 and _words(dataset.name) != _words(table.title):
                reason = f"several datasets have the table {table.title}, so only links are taken"
                self._entries.left_out.append((dataset, reason))
                del self._tables[dataset.key]

    def add_links(self) -> None:
        for item in self._model.relationships:
            with self._entries.trying(item):
                check_keys(item)
                source = self._key(item.from_dataset, item.from_columns)
                self._entries.links.append(
                    Link(item, source, self._key(item.to_dataset, item.to_columns))
                )

    def _key(self, name: str, names: tuple[str, ...]) -> str:
        dataset = self._for_links.dataset(name)
        columns = [self._for_links.column(each, dataset) for each in names]
        tables = {table for column in columns for table in tables_in(column)}
        if len(tables) > 1:
            raise LeftOutError("its columns are of several tables")
        return f"{tables.pop().name}.{'+'.join(as_in_ids(column.name) for column in columns)}"

    def add_words_and_terms(self, survey: SchemaFile) -> None:
        """`survey` has the model's links."""
        for dataset in self._model.datasets:
            if table := self._tables.get(dataset.key):
                is_renamed = as_in_ids(dataset.name) not in (table.name, as_in_ids(table.title))
                keys = self._entries.classes.setdefault(table.id, {})
                add_words(dataset, keys, _words(dataset.name) * is_renamed)
        # A metric comes before a field of the same name.
        for item in self._model.metrics:
            self._add(item, None, survey)
        for dataset in (each for each in self._model.datasets if each.key in self._tables):
            for member in (*dataset.metrics, *dataset.fields):
                self._add(member, dataset, survey)

    def _add(self, item: Field, dataset: Dataset | None, survey: SchemaFile) -> None:
        with self._entries.trying(item):
            tree = self._resolver.resolved(item, dataset)
            own = [self._tables[dataset.key]] if dataset else []
            if isinstance(item, Metric) != bool(tree.find(exp.AggFunc)):
                needed = "must have" if isinstance(item, Metric) else "cannot have"
                raise LeftOutError(f"it {needed} an aggregate, such as SUM")
            if isinstance(tree, exp.Column) and tables_in(tree) == own:
                self._add_column(item, own[0], tree.name, survey)
            else:
                self._add_term(item, tree, own, survey)

    def _add_column(self, item: Field, table: Table, title: str, survey: SchemaFile) -> None:
        label = _words(item.name) * (as_in_ids(item.name) != as_in_ids(title))
        if table.column_id(title) in survey.relations:
            add_words(item, self._entries.relations.setdefault(table.column_id(title), {}), label)
        elif add_words(item, {}, label):
            raise LeftOutError(
                f"{title} has no line in schema.yaml for its words: it gives the rows' names, "
                "or is empty or binary"
            )

    def _add_term(self, item: Field, tree: exp.Expr, own: list[Table], survey: SchemaFile) -> None:
        tables = tables_in(tree) or own or list(self._tables.values())
        bases = [t for t in own or tables if {o.id for o in tables} <= _reached(t.id, survey)]
        if not bases or (len(tables) > 1 and not tables_in(tree)):
            titles = " and ".join(table.title for table in tables)
            raise LeftOutError(
                f"no links lead from one of {titles} to the others"
                if tables_in(tree)
                else "it does not say which dataset it is of"
            )
        _refuse_other_rows(tree, bases[0])
        is_a_set = isinstance(tree, exp.Predicate | exp.Connector | exp.Not)
        keys = {"of": bases[0].id, "where" if is_a_set else "is": text_of(tree, bases[0])}
        name = _words(item.name).removeprefix("is " * is_a_set)
        name = f"{_words(bases[0].title)} {name}" if name in self._entries.terms else name
        if name in self._entries.terms or not name:
            raise LeftOutError("its name is taken, or has no word")
        self._entries.terms[name] = Term(item, add_words(item, {}) | keys)


def _refuse_other_rows(tree: exp.Expr, base: Table) -> None:
    """Ossie takes an aggregate over all the rows of its own table, and a term would miss some."""
    for aggregate in tree.find_all(exp.AggFunc):
        tables = tables_in(aggregate)
        if tables and all(table.id != base.id for table in tables):
            raise LeftOutError(
                f"it takes every row of {tables[0].title}, and a term of {base.title} sees only "
                "those that it refers to. If those are meant, write the term in schema.yaml"
            )


def _reached(start: str, survey: SchemaFile) -> set[str]:
    """A class, and those that its links lead to."""
    links = [(entry.domain, entry.range) for entry in survey.relations.values() if entry.range]
    found = {start}
    while new := {end for owner, end in links if owner in found} - found:
        found |= new
    return found
