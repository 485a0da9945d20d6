"""The words for one graph's classes and relations, told apart where their labels collide."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

from kbqa.forms.hierarchy import reached
from kbqa.forms.terms import is_term
from kbqa.forms.tree import Relation
from kbqa.interfaces import KnowledgeBase
from kbqa.rdf.dialect import RDFS
from kbqa.reading import column_names
from kbqa.reading.english import Word, parts_of_speech
from kbqa.reading.labels import Label, class_noun, is_adjective, relation_label, sound
from kbqa.schema import RelationInfo, local_name

Classes: TypeAlias = frozenset[str]
"""What is known of some things: classes that they have, with all above those."""

T = TypeVar("T")

THING, VALUE = Word("thing", "things"), Word("value", "values")
_LABEL = f"<{RDFS}label>"
_CONTENTLESS = ("list", "lookup", "master", "table")
_REMEMBERED = 10_000
_SHORTEST_PART = 4  # letters


class Named(NamedTuple):
    """An entity as a reading calls it, and its classes."""

    name: str
    classes: Classes = frozenset()
    brief: str = ""
    """Its name when it comes up again, if the first mention says more."""


@lru_cache(_REMEMBERED * 5)
def _key(text: str) -> str:
    """Without spaces, as a compound may be read as two words."""
    return sound(text.lower()).replace(" ", "")


def _class_key(text: str) -> str:
    """A row of "has pet" is a record, which cannot pass for a pet."""
    return _key(f"'{text}" if text.startswith(("has ", "is ")) else text)


class Glossary:
    """The words for a graph's classes and relations. Keep one a graph, as it remembers them."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb, self.schema = kb, kb.schema
        self.noun = lru_cache(_REMEMBERED)(self._noun)
        self.label = lru_cache(_REMEMBERED)(self._label_between)
        self.plain_label = lru_cache(_REMEMBERED)(self._plain_label)
        self.own_label = lru_cache(_REMEMBERED)(self._own_label)
        self.text = lru_cache(_REMEMBERED)(self._text)
        self.relation_text = lru_cache(_REMEMBERED)(self._relation_text)
        self.keyed_thing = lru_cache(_REMEMBERED)(self._keyed_thing)
        self.lineage = lru_cache(_REMEMBERED)(self._lineage)
        self._uses = lru_cache(_REMEMBERED)(self._count_uses)
        self._shared: dict[object, Any] = {}

    def shared(self, create: "Callable[[Glossary], T]") -> T:
        """What is made from the glossary, once for all readings."""
        if create not in self._shared:
            self._shared[create] = create(self)
        return cast(T, self._shared[create])

    @property
    def now(self) -> str:
        """The day that `NOW` and `TODAY` stand for."""
        return self.kb.today

    def kind(self, step: Relation) -> str:
        """The kind of value that a step leads to; empty if it leads to things."""
        if not step.reverse and self._table_of(step.id):
            return "text" if self.text(step.id).endswith(("name", "title")) else "value"
        return "text" if step == Relation(_LABEL) else self.schema.value_kind(step)

    def _table_of(self, column: str) -> str | None:
        """A form may use a column that the schema leaves out, as it is empty or names the rows."""
        table = f"{column.rpartition('.')[0]}>"
        return (
            table if column not in self.schema.relations and table in self.schema.parents else None
        )

    def _start(self, step: Relation) -> str | None:
        table = None if step.reverse else self._table_of(step.id)
        return self.schema.start_class(step) or table

    def starts(self, step: Relation) -> Classes:
        """The classes of whatever a step leads from."""
        start = self._start(step)
        return self.lineage(start) if start else frozenset()

    def implied_class(self, step: Relation) -> str | None:
        """The class that goes without saying for whatever a step leads from."""
        # An ontology with subject areas is declared apart from the facts, which may not keep to it.
        return None if self.schema.domains else self._start(step)

    def narrowest(self, classes: Classes) -> list[str]:
        """Those of the classes that are above no other, sorted."""
        above = {wide for name in classes for wide in self.lineage(name) - {name}}
        return sorted(classes - above or classes)

    def is_taken(self, text: str, classes: Classes) -> bool:
        """Whether these words could pass for a relation of things of those classes."""
        if not classes:
            return _key(text) in self._relations_by_sound
        return self._uses(classes)[_key(text)] > 0

    def is_class(self, text: str) -> bool:
        return _key(text) in self._classes_by_sound

    def is_name(self, step: Relation, classes: Classes) -> bool:
        """Whether it gives what things of those classes are called."""
        return self.kind(step) == "text" and self.own_label(step, classes).written in (
            "name",
            "text",
        )

    def _lineage(self, name: str) -> Classes:
        return frozenset(reached([name], self.schema.parents))

    def _text(self, item: str) -> str:
        text = self.schema.own_name(item) or "unnamed"
        if local_name(item).lower().startswith(("ref_", "tbl_")) and item in self.schema.parents:
            text = (
                text.partition(" ")[2] if text.startswith(("ref ", "reference ", "tbl ")) else text
            )
        if item in self.schema.parents and text.partition(" ")[2] in _CONTENTLESS:
            # A row of "model list" that has a "model id" is a model.
            thing = text.rpartition(" ")[0]
            columns = map(self.schema.own_name, self.relations_of(item))
            rivals = map(_key, map(self.schema.own_name, self.schema.parents))
            text = thing if f"{thing} id" in columns and _key(thing) not in rivals else text
        return text if is_term(item) else column_names.spelt_out(text)

    @cached_property
    def _classes_by_sound(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.schema.parents:
            found.setdefault(_class_key(self.text(name)), []).append(name)
        return found

    def class_text(self, name: str) -> str:
        return self._parted(self.text(name))

    def _parted(self, text: str) -> str:
        """Beside a class of orders, "orderdetails" are "order details"."""
        ends = range(_SHORTEST_PART, len(text) - _SHORTEST_PART + 1) if text.isalpha() else ()
        for end in ends:
            is_compound = text[:end] in self._classes_by_sound and not parts_of_speech(text)
            if is_compound and "NOUN" in parts_of_speech(text[end:]):
                return f"{text[:end]} {text[end:]}"
        return text

    def _noun(self, name: str) -> Word:
        text = self.class_text(name)
        thing = self.keyed_thing(name) if text in _CONTENTLESS else ""
        if thing and not self.is_class(thing):
            return class_noun(thing)
        noun, alike = class_noun(text), self._classes_by_sound.get(_class_key(text), [])
        parent = next(iter(self.schema.parents.get(name, ())), None)
        if parent and is_term(name) and is_adjective(text):
            noun = self.noun(parent).around(f"{text} ")
        rivals = [other for other in alike if other != name]
        is_dotted = not name.startswith("<")
        # Of film.film and base.x.film, the first is the one that people mean.
        is_first = all(is_dotted and other.count(".") > name.count(".") for other in rivals)
        if name in alike and is_first and noun not in (THING, VALUE):
            return noun
        area = name.rpartition(".")[0]
        is_telling = is_dotted and all(other.rpartition(".")[0] != area for other in rivals)
        note = area if area and is_telling and name in alike else self.kb.shortened(name)
        return noun.around("", f" [{note}]")

    @cached_property
    def _links_between(self) -> Counter[frozenset[str | None]]:
        return Counter(frozenset((i.domain, i.range)) for i in self.schema.relations.values())

    def _keyed_thing(self, name: str) -> str:
        """A table whose key is called "book title", here and where it is used, is about books."""
        relations, words = self.schema.relations, sound(self.text(name)).split()
        values = (each for each in self.relations_of(name) if relations[each].value)
        columns = [self.text(each) for each in values if relations[each].cardinality[:4] != "many"]
        keys = [text.rpartition(" ") for text in columns if text.split()[-1] in ("id", "title")]
        if any(not thing or thing.split()[-1] in words for thing, *_ in keys):
            return ""
        links = {self.text(each) for each, info in relations.items() if info.range == name}
        return next((key[0] for key in keys if not links.isdisjoint((key[0], "".join(key)))), "")

    def _relation_text(self, relation: str) -> str:
        text, step = self.text(relation), Relation(relation)
        if kind := self.kind(step):
            return (
                column_names.as_count(text) if kind == "integer" and not is_term(relation) else text
            )
        owner, target = self.implied_class(step), self.schema.end_class(step)
        text = column_names.without_key(text, self.text(target) if target else "")
        is_only = self._links_between[frozenset((owner, target))] == 1
        if not (owner and target and owner != target and is_only):
            return text
        name = self.keyed_thing(target) or sound(self.text(target)) or text
        if text == sound(self.text(target)) or self.text(relation) == f"{name} title":
            return name
        is_own = column_names.without_owner(text, self.class_text(owner)) == name
        # A link by a key of several columns has the label of the first, such as "year".
        columns = (each for each in self.relations_of(target) if self.kind(Relation(each)))
        is_key = text == self.text(relation) and text in map(self.text, columns)
        return name if is_own or is_key or column_names.is_cryptic(text) else text

    def _plain_label(self, relation: str) -> Label:
        text, kind = self.relation_text(relation), self.kind(Relation(relation))
        if relation == _LABEL and "name" not in self._relations_by_sound:
            text = "name"
        if kind:
            return relation_label(column_names.as_initials(text), kind)
        label = relation_label(self._parted(text), "")
        is_to_one = self.schema.relations.get(relation, RelationInfo()).cardinality.endswith("one")
        return label._replace(is_plural=label.is_plural and not is_to_one)

    def _short_text(self, relation: str) -> str:
        """A product's "product name" is its "name", and so is a colour's "colour"."""
        text, step = self.relation_text(relation), Relation(relation)
        owner, kind = self.implied_class(step), self.kind(step)
        if not (owner and kind) or is_term(relation):
            return text
        short = column_names.without_owner(text, self.class_text(owner))
        if short == "date" and self.dates_of(frozenset([owner])) != [step]:
            return text
        if not short and text not in (self.class_text(owner), sound(text)):
            return text  # The "mountains" of a mountain are not its name.
        return short or column_names.for_own_name(text, kind)

    def dates_of(self, classes: Classes) -> list[Relation]:
        steps = (Relation(each) for name in (*classes, None) for each in self.relations_of(name))
        return [step for step in steps if self.kind(step) == "date"]

    @cached_property
    def _relations_by_owner(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for relation in self.schema.relations.keys() - {_LABEL}:
            found.setdefault(self.schema.start_class(Relation(relation)), []).append(relation)
        return found

    def relations_of(self, name: str | None) -> list[str]:
        return self._relations_by_owner.get(name, [])

    def _count_uses(self, classes: Classes) -> Counter[str]:
        """How many relations of things of those classes may go by each sound."""
        relations = (each for owner in (*classes, None) for each in self.relations_of(owner))
        texts = ({self.relation_text(each), self._short_text(each)} for each in relations)
        return Counter(_key(text) for own in texts for text in own)

    def _own_label(self, step: Relation, classes: Classes) -> Label:
        """As it is said next to the noun of its class, which it need not repeat."""
        if step == Relation(_LABEL) and classes and not self.is_taken("name", classes):
            return relation_label("name", "text")
        short = self._short_text(step.id)
        is_shorter = short != self.relation_text(step.id) and not step.reverse
        rivals = self._uses(classes)[_key(short)] - (step.id in self.schema.relations)
        if is_shorter and self.implied_class(step) in classes and not rivals:
            return relation_label(column_names.as_initials(short), self.kind(step))
        return self.label(step, classes, frozenset())

    @cached_property
    def _relations_by_sound(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for relation in dict.fromkeys([*self.schema.relations, _LABEL]):
            found.setdefault(_key(self.relation_text(relation)), []).append(relation)
        return found

    def _fit(self, step: Relation, start: Classes, end: Classes) -> int:
        schema = self.schema
        return sum(
            schema.start_class(way) in known or not known.isdisjoint(schema.start_classes(way))
            for way, known in ((step, start), (step.flipped(), end))
        )

    def _label_between(self, step: Relation, start: Classes, end: Classes) -> Label:
        """Of the relations that sound alike, the one that best fits the classes needs no note."""
        label = self.plain_label(step.id)
        label = label.repeated() if step.repeats else label
        alike = self._relations_by_sound.get(_key(self.relation_text(step.id)))
        table = self._table_of(step.id)
        if table and table in start | end and not self.is_taken(label.written, self.lineage(table)):
            return label
        if not alike or step.id not in alike:
            return label.qualified(f" [{self.kb.shortened(step.id)}]")
        rivals = [Relation(other, step.reverse) for other in alike if other != step.id]
        fit = self._fit(step, start, end)
        if all(self._fit(rival, start, end) < fit for rival in rivals):
            return label
        owner, *others = (self.schema.start_class(Relation(way.id)) for way in (step, *rivals))
        if owner and owner not in others:
            return label.qualified(f" [of {self.noun(owner).many}]")
        return label.qualified(f" [{self.kb.shortened(step.id)}]")
