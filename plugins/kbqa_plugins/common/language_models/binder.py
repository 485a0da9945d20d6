"""Turns a language model's draft, which has names, into a form in a graph's own ids."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kbqa import forms
from kbqa.errors import FormError, some
from kbqa.forms import Class, Entity, Form, Literal
from kbqa.inspection import why_inapplicable
from kbqa.interfaces import Environment, Uses
from kbqa.values import Links
from kbqa_plugins.common.language_models.client import quoted
from kbqa_plugins.common.language_models.item_names import ItemNames
from kbqa_plugins.common.names.plain_words import name_key
from kbqa_plugins.common.names.value_index import ValueIndex

_MOST_BINDINGS = 60
_MOST_NAMESAKES = 12

Leaf = Class | Entity | Literal


@dataclass(frozen=True)
class Binding:
    """The well-typed forms that a draft may mean, or the `problem` that leaves none."""

    forms: tuple[Form, ...] = ()
    """Those with answers, if any has. Several mean that a name is ambiguous."""
    problem: str = ""


class Binder:
    """A draft is a form with short names for classes and relations, and "names" for things."""

    _index = Uses(ValueIndex)

    def __init__(self, env: Environment) -> None:
        self.env, self._kb = env, env.kb
        kb, schema = env.kb, env.kb.schema
        naming = (path[0].id for path in kb.name_paths if not path[1:])
        classes = [name for name in schema.parents if not name.startswith(schema.excluded_prefixes)]
        self._classes = ItemNames(kb, classes)
        self._relations = ItemNames(kb, list(dict.fromkeys((*schema.offered_relations, *naming))))

    def name(self, item: str) -> str:
        """A class or a relation as a draft has it."""
        short = self._relations.short.get(item) or self._classes.short.get(item)
        return short or self._kb.shortened(item)

    def draft(self, form: Form) -> str:
        """A form as a model should write it, for an example in a prompt."""
        names = self._kb.labels(forms.entities_of(form))
        texts = {node: quoted(name) for node, name in names.items()}
        for value in forms.literals_of(form):
            bare = value.text if value.datatype and _is_bare(value.text) else None
            texts[forms.literal_token(value)] = bare or quoted(value.text)
        return forms.to_text(form, lambda token: texts.get(token) or self.name(token))

    def bind(self, draft: str, links: Links) -> Binding:
        """Only ids of the graph reach the result. `links` settle what the names mean first."""
        try:
            form = forms.parse(draft)
            leaves = [part for part in dict.fromkeys(forms.walk(form)) if isinstance(part, Leaf)]
            names = list(dict.fromkeys(step.id for step in forms.relations_of(form)))
            choices: list[Sequence[object]] = [self._leaves(leaf, form, links) for leaf in leaves]
            choices += [self._meant(name, self._relations, "relation") for name in names]
        except FormError as error:
            return Binding(problem=str(error).rstrip("."))
        combinations = list(itertools.islice(itertools.product(*choices), _MOST_BINDINGS + 1))
        if len(combinations) > _MOST_BINDINGS:
            return Binding(problem=f"its names can be read in more than {_MOST_BINDINGS} ways")
        meanings = (dict(zip((*leaves, *names), each, strict=True)) for each in combinations)
        return self._checked(list(dict.fromkeys(_bound(form, meaning) for meaning in meanings)))

    def _meant(self, name: str, items: ItemNames, kind: str) -> list[str]:
        if found := items.meant_by(name):
            return found
        raise FormError(f"there is no {kind} {name}. The nearest are: {some(items.like(name))}")

    def _leaves(self, leaf: Leaf, form: Form, links: Links) -> Sequence[Leaf]:
        if isinstance(leaf, Literal):
            is_fixed = any(
                isinstance(part, forms.Comparison | forms.TextTest) and part.value == leaf
                for part in forms.walk(form)
            )
            return [leaf] if leaf.datatype or is_fixed else self._named(leaf.text, links)
        if classes := self._classes.meant_by(leaf.id):
            return list(map(Class, classes))
        if any(link.id == leaf.id for link in links.entities):
            return [Entity(leaf.id)]
        return list(map(Class, self._meant(leaf.id, self._classes, "class")))

    def _named(self, text: str, links: Links) -> Sequence[Leaf]:
        key, labels = name_key(text), self._kb.labels([link.id for link in links.entities])
        linked = [
            link.id
            for link in links.entities
            if key in (name_key(link.mention), name_key(labels.get(link.id, "")))
        ]
        entries = self._index.with_key(key)
        things = linked or [entry.target for entry in entries if entry.is_name]
        strings = [entry.text for entry in entries if not entry.is_name]
        if not things and not strings:
            raise FormError(f"nothing in the graph has the name or the value {quoted(text)}")
        entities = list(map(Entity, dict.fromkeys(things)))
        if len(entities) > _MOST_NAMESAKES:
            raise FormError(f"more than {_MOST_NAMESAKES} things have the name {quoted(text)}")
        return [*entities, *map(Literal, dict.fromkeys(strings))]

    def _checked(self, bound: list[Form]) -> Binding:
        """Facts outrank the schema: a form that has answers is well typed."""
        kb = self._kb
        try:
            answered = list(itertools.compress(bound, kb.have_answers(list(map(_core, bound)))))
        except FormError as error:
            return Binding(problem=str(error).rstrip("."))
        problems = {form: self._problem(form, form in answered) for form in answered or bound}
        sound = tuple(form for form, problem in problems.items() if not problem)
        return Binding(sound) if sound else Binding(problem=next(iter(problems.values())))

    def _problem(self, form: Form, has_answers: bool) -> str:
        nothing = {forms.Count: ["0"], forms.Ask: ["false"]}.get(type(form), [])
        return why_inapplicable(form, ["some"] if has_answers else nothing, self._kb)


def _is_bare(text: str) -> bool:
    try:
        return isinstance(forms.parse(text), Literal)
    except FormError:
        return False


def _bound(form: Form, meaning: Mapping[Leaf | str, object]) -> Form:
    def leaf(written: Leaf) -> Leaf:
        found = meaning[written]
        assert isinstance(found, Leaf)
        return found

    return forms.rewrite(form, leaf, lambda step: step._replace(id=str(meaning[step.id])))


def _core(form: Form) -> Form:
    """The set that a count, a table or a question of yes or no is about."""
    while isinstance(form, forms.Count | forms.Ask | forms.Table | forms.Row):
        form = form.children()[0]
    return form
