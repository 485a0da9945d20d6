"""Reads an ontology: a folder in GrailQA's layout, or a schema.yaml."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from kbqa.data.schema_file import read_schema_file
from kbqa.errors import InputError
from kbqa.files import read_json_values, read_lines
from kbqa.schema import RelationInfo, Schema

_VALUE_RANGES = {
    "type.int": "integer",
    "type.float": "float",
    "type.datetime": "date",
    "type.boolean": "boolean",
} | dict.fromkeys(("type.text", "type.rawstring", "type.enumeration", "type.uri"), "text")


def read_ontology(path: Path) -> Schema:
    """The schema in a schema.yaml, or in a folder in GrailQA's layout."""
    return read_schema_file(path).as_schema() if path.is_file() else _read_folder(path)


def _read_folder(folder: Path) -> Schema:
    """`fb_roles` is needed. `fb_types`, `reverse_properties` and `domain_info` are optional."""
    roles = _find(folder, "fb_roles")
    if roles is None:
        raise InputError(f"{folder}: no fb_roles file here. Give GrailQA's ontology folder.")
    relations = {
        relation: RelationInfo(domain, range_, _VALUE_RANGES.get(range_, ""))
        for domain, relation, range_ in _triples(roles, "domain relation range")
    }
    if not relations:
        raise InputError(f"{roles}: the file is empty. Fetch it again.")
    parents: dict[str, tuple[str, ...]] = {}
    if types := _find(folder, "fb_types"):
        for child, _, parent in _triples(types, "child meta.subclassOf parent"):
            parents[child] = (*parents.get(child, ()), parent)
            parents.setdefault(parent, ())
    else:
        for info in relations.values():
            names = (info.domain, None if info.value else info.range)
            parents.update((name, ()) for name in names if name)
    return Schema(relations, parents, _inverses(folder), domains=_domains(folder))


def _find(folder: Path, name: str) -> Path | None:
    spellings = (folder / f"{name}{suffix}" for suffix in ("", ".txt", ".json", ".gz"))
    return next((path for path in spellings if path.is_file()), None)


def _triples(path: Path, layout: str) -> Iterator[list[str]]:
    """The published files hold a few lines that are two records run together."""
    rows = [(number, line.strip().removesuffix(" .").split()) for number, line in read_lines(path)]
    names: Counter[str] = Counter()
    for _, fields in rows:
        if len(fields) == 3:
            names.update(fields[::2])
    for number, fields in rows:
        if len(fields) == 6 and fields[3].startswith("."):
            fields = [*fields[:3], fields[3][1:], *fields[4:]]
        elif len(fields) == 5:
            fields = [*fields[:2], *_pull_apart(fields[2], fields[3], names), *fields[3:]]
        if len(fields) not in (3, 6):
            raise InputError(f"{path}:{number}: expected '{layout}'. Correct or remove the line.")
        yield from (fields[start : start + 3] for start in range(0, len(fields), 3))


def _pull_apart(joined: str, next_field: str, names: Counter[str]) -> list[str]:
    owner = next_field.rpartition(".")[0]
    if owner and joined.endswith(owner):
        return [joined.removesuffix(owner), owner]
    cut = max(range(len(joined)), key=lambda end: names[joined[:end]])
    return [joined[:cut], joined[cut:]] if cut else [joined]


def _inverses(folder: Path) -> dict[str, str]:
    inverses: dict[str, str] = {}
    if path := _find(folder, "reverse_properties"):
        for number, line in read_lines(path):
            fields = line.split()
            if len(fields) != 2:
                raise InputError(f"{path}:{number}: expected two relations. Correct the line.")
            inverses[fields[0]] = fields[1]
            inverses.setdefault(fields[1], fields[0])
    return inverses


def _domains(folder: Path) -> dict[str, str]:
    path = _find(folder, "domain_info")
    if path is None:
        return {}
    domains = read_json_values(path)[0]
    if not isinstance(domains, dict) or not all(isinstance(d, str) for d in domains.values()):
        raise InputError(f"{path}: expected a JSON object from schema item to domain.")
    return domains
