"""Builds the bundled demo data. Its README says how to run this."""

import gzip
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyoxigraph
import yaml
from demo_facts import PREFIXES, collect, node

from kbqa.data.records import as_record
from kbqa.discovery.registry import Registry
from kbqa.evaluation.levels import Seen
from kbqa.forms import Count, parse
from kbqa.interfaces import KnowledgeBase
from kbqa.surveying.opening import open_kb
from kbqa.values import Example, Gold, Question

HERE = Path(__file__).parent
DEMO = HERE.parent / "plugins" / "kbqa_plugins" / "demo"
SLOT = re.compile(r"\{([\w:]+)\}")
TRAIN_COUNT, DEV_COUNT, IID_SHARE = 26, 12, 0.1
MOST_ANSWERS, TRIES = 60, 3000


def slot_fillers(triples: list[pyoxigraph.Triple]) -> dict[str, list[tuple[str, str]]]:
    """For each class and each relation: how its things or values are written, and said."""
    labels = {t.subject: t.object.value for t in triples if t.predicate == node("rdfs:label")}
    fillers: dict[str, list[tuple[str, str]]] = {}
    for subject, predicate, value in triples:
        if predicate == node("rdf:type"):
            name = value.value.rsplit("/", 1)[1]
            fillers.setdefault(name, []).append((str(subject), labels[subject]))
        elif isinstance(value, pyoxigraph.Literal):
            name = ":".join(predicate.value.split("/")[-2:])
            written = f"{value.value}^^{value.datatype.value}"
            fillers.setdefault(name, []).append((written, value.value))
    return fillers | {"Country2": fillers["Country"]}


def examples(pattern: dict, fillers: dict, kb: KnowledgeBase) -> Iterator[Example]:
    chance, seen = random.Random(pattern["form"]), set()
    wanted = pattern.get("count", DEV_COUNT if "dev" in pattern else TRAIN_COUNT)
    for _ in range(TRIES):
        chosen = {slot: chance.choice(fillers[slot]) for slot in SLOT.findall(pattern["form"])}
        text, written = chance.choice(pattern["say"]), pattern["form"]
        for slot, (name, said) in chosen.items():
            written, text = written.replace(f"{{{slot}}}", name), text.replace(f"{{{slot}}}", said)
        form = kb.resolve(parse(written))
        members = kb.execute(form.operand if isinstance(form, Count) else form)
        distinct = len(set(chosen.values())) == len(chosen)
        if (
            0 < len(members) <= MOST_ANSWERS
            and distinct
            and text not in seen
            and len(seen) < wanted
        ):
            seen.add(text)
            mentions = {name: said for name, said in chosen.values() if name.startswith("<")}
            yield Example(Question("", text), Gold(form, kb.execute(form), mentions=mentions))


def write(name: str, listed: list[Example], last: Sequence[Example] = ()) -> None:
    """`last` is not shuffled in, so that the other questions keep their qids when it grows."""
    random.Random(name).shuffle(listed)
    records = (as_record(e) | {"qid": f"{name}-{n}"} for n, e in enumerate((*listed, *last), 1))
    lines = ",\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    (DEMO / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def main() -> None:
    triples = collect()
    turtle = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.TURTLE, prefixes=PREFIXES)
    (DEMO / "kb.ttl.gz").write_bytes(gzip.compress(turtle, mtime=0))
    kb, fillers = open_kb(DEMO / "kb.ttl.gz", Registry()), slot_fillers(triples)
    train, dev, train_only = [], [], []
    for pattern in yaml.safe_load((HERE / "demo_questions.yaml").read_text()):
        made = list(examples(pattern, fillers, kb))
        level = pattern.get("dev", "i.i.d.")
        if level == "never":
            train_only += made
            continue
        cut = len(made) if "dev" in pattern else round(len(made) * IID_SHARE)
        dev += [replace(example, gold=replace(example.gold, level=level)) for example in made[:cut]]
        train += made[cut:]
    seen = Seen((example.form for example in (*train, *train_only)), kb.schema)
    if mislabelled := [e.question.text for e in dev if seen.level(e.form) != e.gold.level]:
        raise SystemExit(f"These questions are not at the level their pattern gives: {mislabelled}")
    write("train", train, train_only)
    write("dev", dev)
    print(f"{len(triples)} triples, {len(train + train_only)} train and {len(dev)} dev questions")


if __name__ == "__main__":
    main()
