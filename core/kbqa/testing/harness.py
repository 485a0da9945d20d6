"""Puts one component into a small system on the demo data, and runs its kind's contract."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kbqa.cache import Cache
from kbqa.config.document import Node
from kbqa.config.parts import parts_in
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, suggest
from kbqa.files import PathLike
from kbqa.interfaces import ReadsGold, Scorer
from kbqa.pipeline.examples import resolved
from kbqa.pipeline.system import System
from kbqa.pipeline.training import Trainer
from kbqa.spec.loading import SpecSource
from kbqa.testing.contracts import CONTRACTS, Subject, require

_PLACES = {
    "reader": "data.reader",
    "candidates": "search.candidates",
    "encoder": "model.encoder",
    "decoder": "model.decoder",
}
_QUESTIONS = 12
_VECTORS = "".join(f"{word} {n} 1 0 -1\n" for n, word in enumerate(("what", "city", "country")))


def demo_folder() -> Path:
    """The data that the checks use. A `kb` under test must serve this folder's kb.ttl.gz."""
    return Registry().datasets["demo"]


def check_component(
    kind: str,
    use: str,
    options: Mapping[str, Any] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    sample: PathLike | None = None,
) -> None:
    """Raise `ContractError` unless the component keeps the contract of its kind.

    `use` and `options` are as in a spec. A trainable component is fitted briefly, and must behave
    the same once loaded elsewhere. `overrides` changes the spec around it. A reader needs a
    `sample` file.
    """
    if kind not in CONTRACTS:
        raise InputError(f"no kind of component '{kind}'. {suggest(kind, CONTRACTS)}")
    registry, place = Registry(), _PLACES.get(kind, kind)
    component = registry.choose(kind, use)[1]
    with tempfile.TemporaryDirectory() as scratch:
        vectors = Path(scratch, "vectors.txt")
        vectors.write_text(_VECTORS)
        steps_only = kind == "model" and not issubclass(component, Scorer)
        host = {
            "oracle": issubclass(component, ReadsGold),
            "device": "cpu",
            "data": {"folder": "demo"},
            "model": {"use": "seq2seq", "encoder": {"use": "glove", "vectors": vectors}},
            "search": {"use": "transduction" if steps_only else "ranking"},
            "train": {"epochs": 1, "share": 0.06, "candidates": "two_hop"},
        }
        source = SpecSource(Node.of(host, "check_component"), registry)
        source = source.overridden(overrides={place: {"use": use, **(options or {})}})
        spec = source.overridden(overrides=overrides or {}).validated()
        observed = []
        for order in (1, -1):
            system = System(spec, registry, Cache(Path(scratch, "cache")))
            observed.append(_observe(system, kind, place, order, sample))
    require(
        observed[0] == observed[1],
        f"'{use}' gave other results when built afresh and asked in another order",
    )


def _observe(system: System, kind: str, place: str, order: int, sample: PathLike | None) -> object:
    """Runs the contract, and returns what the component produced."""
    env, parts = system.env, dict(parts_in(system.spec))
    system.check()
    examples = []
    if kind != "reader":
        assert env.data.dev is not None
        examples = resolved(system.read(env.data.dev), env.kb)
        uses_model = kind in ("encoder", "decoder", "model", "search")
        prefixes = ("linker", "vocabulary", place, *(("model", "search") if uses_model else ()))
        used = [(p, part) for p, part in system.spec.inference_parts() if p.startswith(prefixes)]
        trainer = Trainer(system)
        trainer.train(trainer.leading_to(dict(used).keys()))
        system.reveal(used, examples)
        system.prepare(used)
    chosen = examples if kind == "kb" else examples[:_QUESTIONS]
    subject = Subject(
        system, env.build(parts[place]), chosen[::order], Path(sample or env.data.dev or "")
    )
    return CONTRACTS[kind](subject)
