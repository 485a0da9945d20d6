"""An Ossie file, checked against the specification at https://github.com/apache/ossie.

Up to version 0.2 a file lists models under `semantic_model`, and an expression has `dialects`.
Since then a file is one model, and an expression has `sql` or `nonportable_dialects`.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import pydantic
from pydantic import AliasChoices, BaseModel, ConfigDict, model_validator

from kbqa.config.document import Node, parse_yaml
from kbqa.errors import InputError
from kbqa.files import read_text

MAX_CHARACTERS = 1 << 23
KNOWN_VERSIONS = ("0.1", "0.2", "0.3")

_PLACE = "<place>"
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})")
# Keys of the specification and its drafts that change no result, and that kbqa has no use for.
_UNUSED_KEYS = frozenset(
    "primary_key unique_keys label dimension datatype custom_extensions nonportable_extensions "
    "display_label display_format semantic_type measurement default_sort default_aggregation "
    "default_time_granularity desired_direction glossary_references group_labels".split()
)


class _Block(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, coerce_numbers_to_str=True)

    place: str = pydantic.Field("", alias=_PLACE)
    """Its file and line."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        is_block = isinstance(given, dict)
        return {k: v for k, v in given.items() if v is not None} if is_block else given

    @property
    def other_keys(self) -> list[str]:
        return list(self.model_extra or ())


class AiContext(_Block):
    synonyms: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _as_a_block(cls, given: Any) -> Any:
        return {"instructions": given} if isinstance(given, str) else given


class Item(_Block):
    name: str = pydantic.Field(min_length=1)
    description: str = ""
    ai_context: AiContext = AiContext()

    @property
    def key(self) -> str:
        """Names count in any letter case."""
        return self.name.lower()

    @property
    def unknown_keys(self) -> list[str]:
        """One such as `filter` may change what the item means."""
        return [key for key in self.other_keys if key not in _UNUSED_KEYS]


class DialectExpression(_Block):
    dialect: str
    expression: str


class Expression(_Block):
    sql: str = ""
    dialects: tuple[DialectExpression, ...] = pydantic.Field(
        (), validation_alias=AliasChoices("dialects", "nonportable_dialects")
    )

    @model_validator(mode="after")
    def _is_given(self) -> Self:
        if not (self.sql or self.dialects):
            raise ValueError("give `sql`, or a list of `dialects`.")
        return self


class Field(Item):
    expression: Expression

    @property
    def unknown_keys(self) -> list[str]:
        return [*super().unknown_keys, *self.expression.other_keys]


class Metric(Field):
    """Its expression is an aggregate, where a field's is of one row."""


class Dataset(Item):
    source: str | dict[str, Any]
    fields: tuple[Field, ...] = ()
    metrics: tuple[Metric, ...] = ()

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        _refuse_twins((*self.fields, *self.metrics))
        return self


class Relationship(Item):
    from_dataset: str = pydantic.Field(alias="from")
    to_dataset: str = pydantic.Field(alias="to")
    from_columns: tuple[str, ...] = pydantic.Field(min_length=1)
    to_columns: tuple[str, ...] = pydantic.Field(min_length=1)

    @model_validator(mode="after")
    def _has_pairs(self) -> Self:
        if len(self.from_columns) != len(self.to_columns):
            raise ValueError("give `from_columns` and `to_columns` as many columns each.")
        return self


class Model(Item):
    version: str = ""
    datasets: tuple[Dataset, ...] = pydantic.Field(min_length=1)
    relationships: tuple[Relationship, ...] = ()
    metrics: tuple[Metric, ...] = ()

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        for items in (self.datasets, self.relationships, self.metrics):
            _refuse_twins(items)
        return self

    def items(self) -> Iterator[Item]:
        yield from (self, *self.datasets, *self.relationships, *self.metrics)
        yield from (item for each in self.datasets for item in (*each.fields, *each.metrics))


class OssieFile(_Block):
    version: str = ""
    semantic_model: tuple[Model, ...] = pydantic.Field(min_length=1)

    def unused_keys(self) -> Counter[str]:
        """How often it has each key that no entry of schema.yaml takes."""
        found = Counter(self.other_keys)
        for model in self.semantic_model:
            found.update(["the model's description"] * bool(model.description))
            found.update(["the model's synonyms"] * bool(model.ai_context.synonyms))
            for item in model.items():
                found.update(item.other_keys)
                found.update(f"ai_context.{key}" for key in item.ai_context.other_keys)
        return found


def _refuse_twins(items: tuple[Item, ...]) -> None:
    first: dict[str, Item] = {}
    for item in items:
        if (other := first.setdefault(item.key, item)) is not item:
            raise ValueError(
                f"the name '{item.name}' is given twice, at {other.place} and {item.place}. "
                "Keep one."
            )


def _with_places(node: Node) -> Node:
    if isinstance(node.value, list):
        return Node(list(map(_with_places, node.value)), node.place)
    if isinstance(node.value, dict):
        inner = {key: _with_places(value) for key, value in node.value.items()}
        return Node(inner | {_PLACE: Node(node.place, node.place)}, node.place)
    return node


def read_ossie(path: Path) -> OssieFile:
    """From YAML or JSON. Raises `InputError`, with the line of each fault."""
    text = read_text(path, MAX_CHARACTERS)
    if text.lstrip().startswith("{"):  # JSON is YAML, but for how it escapes an emoji.
        text = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    document = _with_places(parse_yaml(text, str(path), path.parent.absolute()))
    if document.get("semantic_model"):
        return document.validated(OssieFile)
    if not document.get("datasets"):
        raise InputError(
            f"{path}: not an Ossie semantic model, as it has neither `datasets` nor "
            "`semantic_model` at the top. Give the file that lists the datasets."
        )
    model = document.validated(Model)
    return OssieFile(version=model.version, semantic_model=(model,))
