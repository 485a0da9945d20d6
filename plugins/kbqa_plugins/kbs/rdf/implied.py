"""Turns chains of stated relations into the chains that they imply."""

import itertools
from dataclasses import replace

from kbqa.forms import Relation
from kbqa.interfaces import Paths
from kbqa.schema import RelationInfo, Schema


class ImpliedPaths:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._implied: dict[Relation, list[Relation]] = {}
        for name, ways in schema.includes.items():
            for way in ways if schema.offers(name) else ():
                self._implied.setdefault(way, []).append(Relation(name))
                self._implied.setdefault(way.flipped(), []).append(Relation(name, True))

    @property
    def walked(self) -> Schema:
        """The schema with the hidden relations whose facts count for one that is offered."""
        hidden = {way.id: RelationInfo() for way in self._implied}
        return replace(self._schema, relations=hidden | dict(self._schema.relations))

    def _names(self, step: Relation) -> list[Relation]:
        return [step] * self._schema.offers(step.id) + self._implied.get(step, [])

    def __call__(self, stated: Paths) -> Paths:
        if not self._implied:
            return stated
        chains = (new for chain in stated for new in itertools.product(*map(self._names, chain)))
        return Paths.of(chains, stated.rows.shape[1], stated.truncated)
