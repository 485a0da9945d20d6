"""The `two_hop` candidate generator."""

from dataclasses import replace
from functools import cached_property

from pydantic import Field, PositiveInt

from kbqa.forms import Entity, Form, Literal, Relation
from kbqa.interfaces import CandidateGenerator, ComponentOptions, Paths, Scoring
from kbqa.schema import ORDERED_KINDS
from kbqa.values import Candidates, Context
from kbqa_plugins.candidates.two_hop.path_forms import PathForms
from kbqa_plugins.common.english.values_in_text import fitted_to


class TwoHop(CandidateGenerator):
    """The paper's candidates: paths of one or two hops from an entity, or one from a value."""

    class Options(ComponentOptions):
        max_candidates: PositiveInt = Field(100_000, description="Shorter paths are kept first.")

    options: Options

    @cached_property
    def _from_values(self) -> dict[str, Paths]:
        schema = self.env.kb.schema
        return {
            kind: Paths.of(
                [
                    (Relation(name, reverse=True),)
                    for name in schema.offered_relations
                    if schema.relations[name].value == kind
                ],
                hops=1,
            )
            for kind in ORDERED_KINDS
        }

    def generate(self, context: Context, guide: Scoring | None = None) -> Candidates:
        kb = self.env.kb
        entities = dict.fromkeys(link.id for link in context.links.entities)
        requests = [(Entity(name), hops, None) for hops in (1, 2) for name in entities]
        blocks: list[tuple[Form, Paths]] = [
            (request[0], paths)
            for request, paths in zip(requests, kb.paths_many(requests), strict=True)
        ]
        values: dict[tuple[Literal, str], None] = {
            (value, kind): None
            for link in context.links.literals
            for kind in self._from_values
            if (value := fitted_to(link.value, kind))
        }
        blocks += [(value, self._from_values[kind]) for value, kind in values]
        blocks.sort(key=lambda block: block[1].rows.shape[1])

        room = self.options.max_candidates // 2
        for position, (start, paths) in enumerate(blocks):
            if len(paths) > room:
                blocks[position] = (start, replace(paths, rows=paths.rows[:room], truncated=True))
            room = max(0, room - len(paths))
        return PathForms(blocks, kb.schema)
