"""The `one_step` and `two_step` vocabularies: the schema items near a question's entities."""

from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveInt

from kbqa.forms import Entity
from kbqa.interfaces import ComponentOptions, Uses, VocabularyBuilder
from kbqa.schema import ORDERED_KINDS
from kbqa.values import Context, Vocabulary
from kbqa_plugins.common.schemas.symbols import Symbols


class Nearby(VocabularyBuilder):
    hops: ClassVar[int]

    class Options(ComponentOptions):
        max_items: PositiveInt | None = Field(None, description="Keep the nearest items only.")
        without_entity: Literal["full_schema", "valued"] = Field(
            "full_schema",
            description="`valued` keeps only the number and date relations, and their classes.",
        )

    options: Options
    symbols = Uses(Symbols)

    @cached_property
    def _without_entity(self) -> list[str]:
        schema = self.env.kb.schema
        if self.options.without_entity == "full_schema":
            return list(schema.items)
        valued = [r for r in schema.offered_relations if schema.relations[r].value in ORDERED_KINDS]
        return [*valued, *sorted({c for r in valued if (c := schema.relations[r].domain)})]

    def build(self, context: Context) -> Vocabulary:
        items, truncated = self._items(context)
        most = self.options.max_items or len(items)
        return self.symbols.vocabulary(context.links, items[:most], truncated or len(items) > most)

    def _items(self, context: Context) -> tuple[list[str], bool]:
        """Nearest first, and whether the graph's budget cut the walk short."""
        kb = self.env.kb
        if not context.links.entities:
            return self._without_entity, False
        requests = [
            (Entity(link.id), hops, None)
            for hops in range(1, self.hops + 1)
            for link in context.links.entities
        ]
        found = kb.paths_many(requests)
        items: dict[str | None, None] = {}
        for paths in found:
            for number in np.unique(paths.rows[:, -1]).tolist():
                step = paths.steps[number]
                items[step.id] = items[kb.schema.end_class(step)] = None
        return [item for item in items if item], any(paths.truncated for paths in found)


class OneStep(Nearby):
    """Schema items within one hop of a linked entity; all of them if none is linked."""

    hops = 1


class TwoStep(Nearby):
    """Schema items within two hops of a linked entity; all of them if none is linked."""

    hops = 2
