"""Brings a schema.yaml that its owner may have edited up to date, by adding lines alone."""

import re
from collections.abc import Mapping
from pathlib import Path

from kbqa.config.document import dump_yaml
from kbqa.data.schema_file import SECTIONS, SchemaFile, parse_schema_file
from kbqa.errors import InputError
from kbqa.schema import local_name
from kbqa.surveying.findings import shortened


def missing_from(stored: SchemaFile, found: SchemaFile) -> SchemaFile:
    """The items of a survey that the stored file lacks."""
    lacking = {}
    for section in SECTIONS:
        known = set(map(stored.id, getattr(stored, section)))
        lacking[section] = {n: e for n, e in getattr(found, section).items() if n not in known}
    return found.model_copy(update=lacking)


def outdated(stored: SchemaFile, found: SchemaFile) -> list[str]:
    """The relations whose classes or values are no longer as the stored file says."""
    differing = []
    for name, entry in stored.relations.items():
        if (now := found.relations.get(stored.id(name))) and not entry.hidden:
            ends = [end and stored.id(end) for end in (entry.domain, entry.range)]
            if [*ends, entry.value] != [now.domain, now.range, now.value]:
                differing.append(local_name(stored.id(name)))
    return differing


def with_settings(text: str, path: Path, settings: Mapping[str, object]) -> str:
    """The file's text, with these keys at the top of its `kb` block."""
    lines = dump_yaml(dict(settings)).splitlines()
    block = re.search(r"^kb: *(?:#.*)?\n(( +).*\n(?:(?: .*|#.*|)\n)*)", text, re.M)
    if block is None:
        raise InputError(f"{path}: add these under kb: {'; '.join(lines)}")
    kept = re.sub(rf"(?m)^{block[2]}({'|'.join(settings)}):.*\n", "", block[1])
    added = "".join(f"{block[2]}{line}\n" for line in lines)
    text = f"{text[: block.start(1)]}{added}{kept}{text[block.end(1) :]}"
    parse_schema_file(text, path)
    return text


def with_items(text: str, path: Path, new: SchemaFile) -> str:
    """The file's text, with each new item at the top of its section."""
    new = shortened(new, parse_schema_file(text, path))
    for section in SECTIONS:
        if not (lines := new.lines(section)):
            continue
        if not re.search(f"^{section}:", text, re.M):
            text = f"{text.rstrip()}\n{section}:\n"
        heading = re.search(rf"^{section}: *(?:\{{ *\}})?( *(?:#.*)?)(?:\n|$)", text, re.M)
        if heading is None:
            raise InputError(f"{path}: add these under {section}: {'; '.join(lines)}")
        following = re.match(r"(?:\s*#.*\n|\s*\n)*( +)\S", text[heading.end() :])
        added = "".join(f"{following[1] if following else '  '}{line}\n" for line in lines)
        text = f"{text[: heading.start()]}{section}:{heading[1]}\n{added}{text[heading.end() :]}"
    parse_schema_file(text, path)
    return text
