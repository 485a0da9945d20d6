"""What `kbqa init` reports: what it found, what it guessed, and what looks wrong."""

import re
from collections import Counter

from kbqa import console
from kbqa.data.schema_file import SchemaFile
from kbqa.errors import some
from kbqa.interfaces import KnowledgeBase
from kbqa.schema import Schema, local_name

_SAMPLE = 50
_FEW_NAMES = 1 / 3


def _twins(schema: Schema) -> list[str]:
    alike: dict[tuple[bool, str], list[str]] = {}
    for item in (*schema.relations, *schema.parents):
        plain = re.sub(r"[\W_]", "", item.lower())
        alike.setdefault((item in schema.relations, plain), []).append(local_name(item))
    return [" and ".join(names) for names in alike.values() if len(names) > 1]


def _vocabulary(schema: Schema) -> list[str]:
    joined = [(a, b) for a, b in schema.inverses.items() if a <= b and a in schema.includes]
    found = [
        f"{local_name(a)} is " + ("symmetric" if a == b else f"the inverse of {local_name(b)}")
        for a, b in joined
    ]
    found += [
        f"{local_name(name)} is a kind of {' and '.join(map(local_name, wider))}"
        for name, wider in schema.broader.items()
    ]
    found += [
        f"{local_name(name)} and {local_name(other)} are the same class"
        for name, parents in schema.parents.items()
        for other in parents
        if name < other and name in schema.parents.get(other, ())
    ]
    below = sum(map(bool, schema.parents.values()))
    return [f"{below:,} classes lie below another"] * bool(below) + found


def _named_share(kb: KnowledgeBase) -> float:
    relations = kb.schema.offered_relations
    things = sorted({subject for name in relations for subject, _ in kb.facts(name, _SAMPLE)})
    return len(kb.labels(things)) / max(len(things), 1)


def summary(stored: SchemaFile, kb: KnowledgeBase) -> dict[str, str]:
    schema, entries = kb.schema, (*stored.classes.values(), *stored.relations.values())
    guesses = Counter(key for entry in entries if not entry.hidden for key in entry.guessed)
    hidden = [n for s in (stored.classes, stored.relations) for n, e in s.items() if e.hidden]
    kinds = Counter(info.value for info in schema.relations.values() if info.value)
    named_by = [*stored.kb.get("name_predicates", ()), *stored.kb.get("alias_predicates", ())]
    if (share := _named_share(kb)) < _FEW_NAMES:
        console.warn(
            f"only {share:.0%} of the things have a name, and a question cannot mention the rest. "
            "If a relation gives names, list it under kb.name_predicates in schema.yaml."
        )
    shown = {local_name(stored.id(n)): e for n, e in stored.relations.items() if not e.hidden}
    guessed_units = [
        f"{n} ({e.units[0]})" for n, e in shown.items() if e.units and "units" in e.guessed
    ]
    unnamed = [name for name, e in shown.items() if e.values and not any(e.values.values())]
    noted = {
        "values": ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items())),
        "vocabulary": some(_vocabulary(schema), 12),
        "shared by several classes": some(map(local_name, schema.uses), 12),
        "units that do not compare": some(local_name(r) for r, u in schema.units.items() if u[1:]),
        "units in names": some(guessed_units, 12),
        "codes to name under `values`": some(unnamed, 12),
        "near twins, which may be typos": some(_twins(schema), 12),
    }
    return {
        "classes": f"{len(schema.parents):,}"
        if schema.parents
        else "none, so questions can use relations only. If a relation gives the types, "
        "set it as kb.type_predicate",
        "relations": f"{len(schema.relations):,}, of which {kinds.total():,} lead to values "
        f"and {len(schema.inverses):,} have an inverse",
        **{key: text for key, text in noted.items() if text},
        "names from": ", ".join([*named_by, "or else the IRIs"]),
        **kb.findings(),
        "guessed": ", ".join(f"{key} of {count:,}" for key, count in guesses.items()) or "nothing",
        "hidden": some(map(local_name, hidden), 20) or "nothing",
    }
