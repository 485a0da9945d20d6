"""Draws questions out of a training set, at each level of generalisation."""

import random
from collections import Counter
from collections.abc import Sequence

from kbqa.evaluation.levels import schema_items, template
from kbqa.forms import Form, classes_of, relations_of
from kbqa.schema import Schema
from kbqa.values import Example


class Pool:
    """The questions still in train, by template. Parts are drawn out of it."""

    def __init__(self, examples: Sequence[Example], schema: Schema, seed: int) -> None:
        self.chance = random.Random(seed)
        self.groups: dict[str, list[Example]] = {}
        self.items: dict[str, frozenset[str]] = {}
        self.domains: dict[str, set[str]] = {}
        for example in self.chance.sample(list(examples), len(examples)):
            assert example.form is not None
            key = template(example.form, schema)
            self.groups.setdefault(key, []).append(example)
            self.items[key] = schema_items(example.form, schema)
            self.domains.setdefault(key, set()).update(_domains(example.form, schema))

    def _take(self, keys: Sequence[str]) -> list[Example]:
        return [example for key in keys for example in self.groups.pop(key)]

    def _size(self, keys: Sequence[str]) -> int:
        return sum(len(self.groups[key]) for key in keys)

    def _in_domain(self, domain: str) -> list[str]:
        return [key for key in self.groups if domain in self.domains[key]]

    def take_domains(self, domains: Sequence[str]) -> list[Example]:
        return [example for domain in domains for example in self._take(self._in_domain(domain))]

    def take_unseen(self, wanted: int) -> tuple[list[Example], list[str]]:
        """Whole domains while they fit, then all uses of single schema items."""
        taken: list[Example] = []
        held_out = []
        domains = sorted({domain for key in self.groups for domain in self.domains[key]})
        for domain in self.chance.sample(domains, len(domains)):
            if 0 < self._size(keys := self._in_domain(domain)) <= wanted - len(taken):
                taken += self._take(keys)
                held_out.append(domain)
        items = sorted({item for key in self.groups for item in self.items[key]})
        for item in self.chance.sample(items, len(items)):
            if len(taken) < wanted:
                keys = [key for key in self.groups if item in self.items[key]]
                taken += self._take(keys) if self._size(keys) <= wanted - len(taken) else []
        return taken, held_out

    def take_compositional(self, wanted: int) -> list[Example]:
        """Whole templates, each of whose items another template in train still has."""
        uses = Counter(item for key in self.groups for item in self.items[key])
        taken: list[Example] = []
        for key in list(self.groups):
            fits = len(self.groups[key]) <= wanted - len(taken)
            if fits and all(uses[item] > 1 for item in self.items[key]):
                uses.subtract(self.items[key])
                taken += self._take([key])
        return taken

    def take_iid(self, wanted: int) -> list[Example]:
        """Single questions, whose templates stay in train."""
        spare = [key for key, group in self.groups.items() for _ in group[1:]]
        return [self.groups[k].pop() for k in self.chance.sample(spare, min(wanted, len(spare)))]


def _domains(form: Form, schema: Schema) -> set[str]:
    return set(map(schema.domain_of, (*classes_of(form), *(r.id for r in relations_of(form)))))
