"""Changes some values in YAML text, and keeps its comments and all its other lines."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from kbqa.config.document import dump_yaml, parse_yaml
from kbqa.errors import InputError

_LINE_END = re.compile("[\n\x85\u2028\u2029]")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def _flow(value: object) -> str:
    return dump_yaml([value], flow=True).strip()[1:-1]


def _lines(values: dict[str, Any], indent: int) -> str:
    return "".join(f"\n{' ' * indent}{_flow(key)}: {_flow(new)}" for key, new in values.items())


def _has_keys(value: object) -> bool:
    return isinstance(value, dict) and bool(value)


def _is_a_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


def _parts(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [part for pair in node.value for part in pair]
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _scalars(node: yaml.Node) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.ScalarNode):
        yield node
    for part in _parts(node):
        yield from _scalars(part)


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text
        self._line_starts = [0, *(found.end() for found in _LINE_END.finditer(text))]

    def _at(self, mark: Any) -> int:
        return int(self._line_starts[mark.line] + mark.column)

    def _end(self, node: yaml.Node) -> int:
        """Of its last character. A block's own mark lies past the comments that follow it."""
        if _is_a_block(node):
            return self._end(_parts(node)[-1])
        return len(self._text[: self._at(node.end_mark)].rstrip())

    def _line_end(self, place: int) -> int:
        return self._text.index("\n", place)

    def _comments(self, key: yaml.Node, value: yaml.Node) -> list[str]:
        """Those inside a value that is to be replaced."""
        found, start = [], self._at(key.end_mark)
        for scalar in _scalars(value):
            found += re.findall("#.*", self._text[start : self._at(scalar.start_mark)])
            start = self._at(scalar.end_mark)
        return found + re.findall("#.*", self._text[start : self._end(value)])

    def edits(self, block: yaml.Node, old: dict[str, Any], new: dict[str, Any]) -> Iterator[_Edit]:
        indent = block.value[0][0].start_mark.column
        for key, value in block.value:
            name = key.value
            if name not in old or (name in new and old[name] == new[name]):
                continue
            if _has_keys(old[name]) and _has_keys(new.get(name)) and _is_a_block(value):
                yield from self.edits(value, old[name], new[name])
                continue
            start, end = self._at(key.start_mark), self._end(value)
            kept = "".join(f"{text}\n{' ' * indent}" for text in self._comments(key, value))
            head = f"{kept}{self._text[start : self._at(key.end_mark)]}:"
            if name not in new:
                yield _Edit(start, end, kept)
            elif not old[name] and _has_keys(new[name]):
                rest = self._text[end : self._line_end(end)]
                yield _Edit(start, end + len(rest), head + rest + _lines(new[name], indent + 2))
            else:
                yield _Edit(start, end, f"{head} {_flow(new[name])}")
        end = self._line_end(self._end(block))
        for name in (name for name in new if name not in old):
            if not indent and _has_keys(new[name]):
                yield _Edit(end, end, f"\n{_flow(name)}:{_lines(new[name], 2)}")
            else:
                yield _Edit(end, end, _lines({name: new[name]}, indent))


def with_values(text: str, new: dict[str, Any]) -> str | None:
    """Text that reads as `new`. None if it is written in a way that cannot be edited."""
    text = text if text.endswith("\n") else f"{text}\n"
    root, old = yaml.compose(text, Loader=yaml.CBaseLoader), parse_yaml(text, "").plain()
    if old == new or root is None or not _is_a_block(root):
        return text if old == new else None
    pieces, place = [], 0
    for edit in _Editor(text).edits(root, old, new):
        pieces += [text[place : edit.start], edit.text]
        place = edit.end
    edited = "".join((*pieces, text[place:]))
    try:
        # An edit inside an alias would change its other uses too.
        return edited if parse_yaml(edited, "").plain() == new else None
    except InputError:
        return None
