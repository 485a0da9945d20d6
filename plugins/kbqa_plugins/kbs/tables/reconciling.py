"""Lets a correction of `kb.links` in schema.yaml decide what its relations lead to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from kbqa.forms.quantities import ValueFormat
from kbqa.schema import RelationInfo, Schema
from kbqa_plugins.kbs.tables.database import SCHEMA


def reconciled(
    schema: Schema, links: Mapping[str, str], decide: Callable[[str, Sequence[str]], ValueFormat]
) -> Schema:
    ranges = {}
    for source, key in links.items():
        column, table = source.lower().partition("+")[0], key.lower().partition(".")[0]
        ranges[f"<{SCHEMA}{column}>"] = f"<{SCHEMA}{table}>"
    changed = {}
    for name, info in schema.relations.items():
        if name in ranges and (info.value or info.range not in (None, ranges[name])):
            target = ranges[name] if ranges[name] in schema.parents else None
            changed[name] = RelationInfo(info.domain, target)
        elif name not in ranges and not info.value:
            changed[name] = RelationInfo(info.domain, value=decide(name[1:-1], [name[1:-1]]).kind)
    uses = {name: pairs for name, pairs in schema.uses.items() if name not in changed}
    return replace(schema, relations={**schema.relations, **changed}, uses=uses)
