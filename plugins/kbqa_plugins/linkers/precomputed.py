"""The `precomputed` linker."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pydantic import Field

from kbqa.errors import InputError
from kbqa.files import read_json_values
from kbqa.interfaces import ComponentOptions, Linker
from kbqa.text import fold
from kbqa.values import EntityLink, Links, Question
from kbqa_plugins.common.names.mentions import find_span
from kbqa_plugins.common.names.surface_linker import links_with_values

_LAYOUTS = '{id: mention}, {mention: [id]} or {"entities": {id: {"mention": ...}}}'


class Precomputed(Linker):
    """Entities that another linker wrote to a file, by qid. Literals come from the question."""

    class Options(ComponentOptions):
        path: Path = Field(description=f"JSON from qid to {_LAYOUTS}.")

    options: Options

    def check(self) -> None:
        self._links  # noqa: B018

    @cached_property
    def _links(self) -> dict[str, list[EntityLink]]:
        path, links = self.options.path, {}
        for table in read_json_values(path):
            if not isinstance(table, dict):
                raise InputError(f"{path}: expected a JSON object from qid to {_LAYOUTS}.")
            for qid, entry in table.items():
                try:
                    links[qid.strip()] = [link for link in _entities(entry) if "^^" not in link.id]
                except (AttributeError, KeyError, TypeError, ValueError):
                    raise InputError(f"{path}: qid {qid}: expected {_LAYOUTS}.") from None
        return links

    def link(self, question: Question) -> Links:
        text, kb = question.text, self.env.kb
        entities = [
            replace(
                link,
                id=link.id if link.id.startswith("<") else kb.answer_id(link.id),
                span=link.span
                if link.span and text[slice(*link.span)] == link.mention
                else find_span(text, link.mention),
            )
            for link in self._links.get(question.id, ())
        ]
        links = links_with_values(text, entities)
        return links if question.id in self._links else replace(links, flags=("not in links file",))


def _entities(entry: dict[str, object]) -> Iterator[EntityLink]:
    nested = entry.get("entities")
    if isinstance(nested, dict):
        for entity, found in nested.items():
            span = (int(found["start"]), int(found["end"])) if "start" in found else None
            mention = found.get("mention") or found.get("friendly_name") or ""
            yield EntityLink(entity, fold(mention), span, float(found.get("score", 1.0)))
        return
    for key, value in entry.items():
        if isinstance(value, str):
            yield EntityLink(key, fold(value))
        elif isinstance(value, list):
            yield from (EntityLink(entity.strip(), fold(key)) for entity in value)
        else:
            raise TypeError
