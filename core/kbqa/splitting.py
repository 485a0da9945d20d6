"""Splits a labelled set into train, dev and test, at the three levels of generalisation."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kbqa import console
from kbqa.errors import InputError, suggest
from kbqa.evaluation.levels import Seen, schema_items, template
from kbqa.evaluation.submissions import read_labelled
from kbqa.files import write_json
from kbqa.forms import Form, classes_of, relations_of, to_text
from kbqa.schema import Schema
from kbqa.spec.loading import PathLike
from kbqa.values import LEVELS, Example

_ZERO_SHOT_SHARE = 0.5
_COMPOSITIONAL_SHARE = 0.25


class _Pool:
    """The questions still in train, by template. Parts are drawn out of it."""

    def __init__(self, examples: Sequence[Example], schema: Schema, seed: int) -> None:
        self.chance = random.Random(seed)
        self.groups: dict[str, list[Example]] = {}
        self.items: dict[str, frozenset[str]] = {}
        self.domains: dict[str, set[str]] = {}
        for example in self.chance.sample(list(examples), len(examples)):
            assert example.form is not None
            key = template(example.form, schema)
            self.groups.setdefault(key, []).append(example)
            self.items[key] = schema_items(example.form, schema)
            self.domains.setdefault(key, set()).update(_domains(example.form, schema))

    def _take(self, keys: Sequence[str]) -> list[Example]:
        return [example for key in keys for example in self.groups.pop(key)]

    def _size(self, keys: Sequence[str]) -> int:
        return sum(len(self.groups[key]) for key in keys)

    def _in_domain(self, domain: str) -> list[str]:
        return [key for key in self.groups if domain in self.domains[key]]

    def take_domains(self, domains: Sequence[str]) -> list[Example]:
        return [example for domain in domains for example in self._take(self._in_domain(domain))]

    def take_unseen(self, wanted: int) -> tuple[list[Example], list[str]]:
        """Whole domains while they fit, then all uses of single schema items."""
        taken: list[Example] = []
        held_out = []
        domains = sorted({domain for key in self.groups for domain in self.domains[key]})
        for domain in self.chance.sample(domains, len(domains)):
            if 0 < self._size(keys := self._in_domain(domain)) <= wanted - len(taken):
                taken += self._take(keys)
                held_out.append(domain)
        items = sorted({item for key in self.groups for item in self.items[key]})
        for item in self.chance.sample(items, len(items)):
            if len(taken) < wanted:
                keys = [key for key in self.groups if item in self.items[key]]
                taken += self._take(keys) if self._size(keys) <= wanted - len(taken) else []
        return taken, held_out

    def take_compositional(self, wanted: int) -> list[Example]:
        """Whole templates, each of whose items another template in train still has."""
        uses = Counter(item for key in self.groups for item in self.items[key])
        taken: list[Example] = []
        for key in list(self.groups):
            fits = len(self.groups[key]) <= wanted - len(taken)
            if fits and all(uses[item] > 1 for item in self.items[key]):
                uses.subtract(self.items[key])
                taken += self._take([key])
        return taken

    def take_iid(self, wanted: int) -> list[Example]:
        """Single questions, whose templates stay in train."""
        spare = [key for key, group in self.groups.items() for _ in group[1:]]
        return [self.groups[k].pop() for k in self.chance.sample(spare, min(wanted, len(spare)))]


def _domains(form: Form, schema: Schema) -> set[str]:
    return set(map(schema.domain_of, (*classes_of(form), *(r.id for r in relations_of(form)))))


def split(
    questions: PathLike,
    out: PathLike,
    *,
    dev: float = 0.1,
    test: float = 0.2,
    hold_out: Sequence[str] = (),
    seed: int = 13,
    ontology: PathLike | None = None,
) -> dict[str, Any]:
    """Write train.json, dev.json and test.json to `out`, and return their counts by level.

    `dev` and `test` are shares. Each aims at a quarter i.i.d., a quarter compositional and half
    zero-shot. `hold_out` names the domains to keep out of train; by default they are drawn.
    """
    if min(dev, test) < 0 or not 0 < dev + test < 1:
        raise InputError(f"--dev {dev} and --test {test} must add up to between 0 and 1.")
    targets = {name: Path(out, f"{name}.json") for name in ("train", "dev", "test")}
    if taken := [path for path in targets.values() if path.exists()]:
        raise InputError(f"{taken[0]}: exists already. Remove it, or choose another --out.")
    labelled = read_labelled(Path(questions), ontology)
    usable = [example for example in labelled.examples if example.form]
    pool = _Pool(usable, labelled.schema, seed)
    known = set().union(*pool.domains.values())
    for domain in set(hold_out) - known:
        raise InputError(
            f"--hold-out: no domain '{domain}' in {questions}. {suggest(domain, known)}"
        )

    wanted = round(len(usable) * (dev + test))
    if hold_out:
        unseen, domains = pool.take_domains(hold_out), list(hold_out)
    else:
        unseen, domains = pool.take_unseen(round(wanted * _ZERO_SHOT_SHARE))
    quarter = round(wanted * _COMPOSITIONAL_SHARE)
    drawn = (unseen, pool.take_compositional(quarter), pool.take_iid(quarter))
    train = [example for group in pool.groups.values() for example in group]
    if not train or not any(drawn):
        raise InputError(f"{questions}: too few questions with forms to split. Add more.")

    seen = Seen((example.form for example in train if example.form), labelled.schema)
    # A record with no usable form cannot be given a level. It stays in train, so none is lost.
    train += [example for example in labelled.examples if not example.form]
    parts = {"train": [_with_level(example, None) for example in train], "dev": [], "test": []}
    for group in drawn:
        levelled = [_with_level(e, seen.level(e.form)) for e in group if e.form]
        pool.chance.shuffle(levelled)
        cut = round(len(levelled) * dev / (dev + test))
        parts["dev"] += levelled[:cut]
        parts["test"] += levelled[cut:]

    counts: dict[str, Any] = {"held_out_domains": sorted(domains)}
    for name, examples in parts.items():
        if examples:
            pool.chance.shuffle(examples)
            write_json(targets[name], [as_record(example) for example in examples])
            levels = Counter(e.gold.level for e in examples if e.gold and e.gold.level)
            counts[name] = {"n": len(examples), **{k: levels[k] for k in LEVELS if levels}}
    if (got := sum(map(len, drawn))) < 0.9 * wanted:
        console.warn(f"the templates allow only {got} of the {wanted} dev and test questions.")
    return counts


def _with_level(example: Example, level: str | None) -> Example:
    return replace(example, gold=example.gold and replace(example.gold, level=level))


def as_record(example: Example) -> dict[str, Any]:
    """An example in GrailQA's layout."""
    record: dict[str, Any] = {"qid": example.question.id, "question": example.question.original}
    if (gold := example.gold) is None:
        return record
    nodes = [{"node_type": "entity", "id": e, "friendly_name": m} for e, m in gold.mentions.items()]
    optional = {
        "level": gold.level,
        "domains": list(gold.domains),
        "graph_query": nodes and {"nodes": nodes},
    }
    if gold.answers is not None:
        record["answer"] = [{"answer_argument": answer} for answer in gold.answers]
    if gold.form or gold.problem:
        record["s_expression"] = gold.form and to_text(gold.form)
    return record | {key: value for key, value in optional.items() if value}
