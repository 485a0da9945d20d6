"""YAML that remembers where each value was written, so that errors can name the line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from kbqa.config.options import SpecText
from kbqa.errors import InputError
from kbqa.files import read_text
from kbqa.redaction import HIDDEN, is_secret_name, without_secrets

M = TypeVar("M", bound=BaseModel)

MAX_BYTES = 1 << 20
MAX_DEPTH = 30
MAX_VALUES = 100_000

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,30})")
_FLOAT = re.compile(r"[-+]?([0-9]*\.[0-9]+|[0-9]+\.|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Node:
    """A scalar, a list of nodes or a dict of nodes, with its place."""

    value: Any
    place: str

    @classmethod
    def of(cls, value: object, place: str) -> "Node":
        if isinstance(value, dict):
            return cls({key: cls.of(item, place) for key, item in value.items()}, place)
        if isinstance(value, list | tuple):
            return cls([cls.of(item, place) for item in value], place)
        return cls(str(value) if isinstance(value, Path) else value, place)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def get(self, key: str) -> "Node | None":
        return self.value.get(key) if isinstance(self.value, dict) else None

    def problem(self, keys: Sequence[str | int], message: str) -> str:
        """A message that starts with the file, the line and the dotted key."""
        node = self
        for key in keys:
            if isinstance(node.value, list) and str(key).isdigit():
                node = node.value[int(key)] if int(key) < len(node.value) else node
            else:
                node = node.get(str(key)) or node
        return ": ".join(filter(None, (node.place, ".".join(map(str, keys)), message)))

    def validated(self, model: type[M], context: dict[str, Any] | None = None) -> M:
        try:
            return model.model_validate(self.plain(), context=context)
        except ValidationError as error:
            problems = []
            for detail in error.errors():
                message = detail["msg"].removeprefix("Value error, ")
                if detail["type"] == "missing":
                    is_secret = is_secret_name(detail["loc"][-1])
                    message = (
                        f"this key is needed. {'Give it with --set' if is_secret else 'Add it'}."
                    )
                elif detail["type"] not in ("spec", "value_error"):
                    message += f", not {_shown(detail['loc'], detail['input'])}."
                problems.append(self.problem(detail["loc"], message))
            raise InputError("\n".join(problems)) from None


def _shown(keys: Sequence[str | int], given: object) -> str:
    """A block may hold a secret."""
    if isinstance(given, dict | list):
        return "a block" if isinstance(given, dict) else "a list"
    if isinstance(given, str) and "/" in given:
        given = without_secrets(given)  # now, as a URL that is cut short is not recognised
    return HIDDEN if any(map(is_secret_name, keys)) else f"{given!r:.60}"


def read_yaml(path: Path) -> Node:
    node = parse_yaml(read_text(path, MAX_BYTES), str(path), path.parent.absolute())
    if not isinstance(node.value, dict):
        raise InputError(f"{path}:1: expected lines of the form `key: value`.")
    return node


def parse_yaml(text: str, source: str, folder: Path | None = None) -> Node:
    """Scalars follow YAML 1.2, so `2e-5` is a number and `no` is a word."""
    try:
        depth = 0
        for event in yaml.parse(text, Loader=yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise InputError(f"{source}: nested past the limit of {MAX_DEPTH} levels.")
        root = yaml.compose(text, Loader=yaml.CBaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark and folder else source
        problem = getattr(error, "problem", None) or error
        raise InputError(
            f"{place}: not valid YAML ({problem}). Check the quotes, and indent with spaces."
        ) from None
    return (
        Node(None, source)
        if root is None
        else _Converter(source, folder, len(text)).convert(root, 0)
    )


class _Converter:
    def __init__(self, source: str, folder: Path | None, characters: int) -> None:
        self._most = max(MAX_VALUES, characters)
        self._source = source
        self._folder = folder
        self._values = 0

    def _place(self, node: yaml.Node) -> str:
        return f"{self._source}:{node.start_mark.line + 1}" if self._folder else self._source

    def convert(self, node: yaml.Node, depth: int) -> Node:
        place = self._place(node)
        self._values += 1
        if depth > MAX_DEPTH or self._values > self._most:
            raise InputError(
                f"{place}: aliases expand past the limit of {self._most:,} values or "
                f"{MAX_DEPTH} levels. Write the values out."
            )
        if isinstance(node, yaml.ScalarNode):
            return Node(self._scalar(node), place)
        if isinstance(node, yaml.SequenceNode):
            return Node([self.convert(item, depth + 1) for item in node.value], place)
        items: dict[str, Node] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{self._place(key)}: a key must be a plain name.")
            if key.value in items:
                raise InputError(
                    f"{self._place(key)}: the key '{key.value}' is given twice "
                    f"(first at {items[key.value].place}). Keep one."
                )
            items[key.value] = replace(self.convert(value, depth + 1), place=self._place(key))
        return Node(items.pop("<<").value | items if _merges(items) else items, place)

    def _scalar(self, node: yaml.ScalarNode) -> object:
        text = node.value
        if not node.style:
            if text.lower() in _WORDS:
                return _WORDS[text.lower()]
            if _INTEGER.fullmatch(text):
                return int(text.replace("_", ""))
            if _FLOAT.fullmatch(text):
                return float(text)
        return SpecText.written_in(text, self._folder) if self._folder else text


def _merges(items: dict[str, Node]) -> bool:
    return "<<" in items and isinstance(items["<<"].value, dict)


class _Dumper(yaml.CSafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        ambiguous = _FLOAT.fullmatch(text) or text.lower() in _WORDS
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), "'" if ambiguous else None)


_Dumper.add_multi_representer(str, _Dumper.represent_text)
_Dumper.add_representer(str, _Dumper.represent_text)


def dump_yaml(value: object, *, flow: bool = False) -> str:
    """With `flow`, on one line."""
    return yaml.dump(
        value,
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=flow,
        width=1 << 30 if flow else 100,
    )
