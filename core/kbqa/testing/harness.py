"""Puts one component into a small system on the demo data, and runs its kind's contract."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from kbqa.answering.system import System
from kbqa.cache import Cache
from kbqa.config.document import Node
from kbqa.config.parts import Part, parts_in
from kbqa.discovery.registry import Registry
from kbqa.errors import InputError, suggest
from kbqa.files import PathLike
from kbqa.interfaces import ReadsGold, Search
from kbqa.onboarding.questions import Generating
from kbqa.question_files import resolved
from kbqa.spec.loading import SpecSource
from kbqa.testing.contracts import CONTRACTS, Subject, require
from kbqa.training.stages import Trainer

_PLACES = {
    "reader": "data.reader",
    "candidates": "search.candidates",
    "encoder": "model.encoder",
    "decoder": "model.decoder",
    "graph_encoder": "model.encoder",
    "action_decoder": "model.decoder",
}
_HOSTS = dict.fromkeys(("graph_encoder", "action_decoder"), "graph_host.yaml")
_QUESTIONS = 12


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
    block, nested = {"use": use, **(options or {})}, {"registry": registry}
    changes: dict[str, Any] = {"oracle": issubclass(component, ReadsGold)}
    changes |= {} if kind == "generator" else {place: block}
    source = SpecSource.read(demo_folder() / "checks" / _HOSTS.get(kind, "host.yaml"), registry)
    if kind == "model":
        changes["search"] = {"use": _search_for(component, registry)}
    # The demo is asked for by name, as a `kb` under test would otherwise go without its questions.
    source = source.overridden(data="demo", overrides=changes).overridden(overrides=overrides or {})
    spec = source.validated()
    if kind == "generator":
        part = Node.of({place: block}, "check_component").validated(Generating, nested).generator
    else:
        part = dict(parts_in(spec))[place]
    with tempfile.TemporaryDirectory() as scratch:
        observed = []
        for order in (1, -1):
            system = System(spec, registry, Cache(Path(scratch, "cache")))
            observed.append(_observe(system, part, place, order, sample))
    require(
        observed[0] == observed[1],
        f"'{use}' gave other results when built afresh and asked in another order",
    )


def _search_for(model: type, registry: Registry) -> str:
    """The first built-in search that can use the model."""
    searches = [entry for entry in registry.of_kind("search") if entry.origin == "kbqa"]
    fitting = [e for e in searches if issubclass(model, cast(type[Search], e.load()).needs)]
    require(fitting, "a model must be a Scorer, a Stepper or a Proposer")
    return f"kbqa/{fitting[0].registration.name}"


def _observe(
    system: System, part: Part[Any], place: str, order: int, sample: PathLike | None
) -> object:
    """Runs the contract, and returns what the component produced."""
    env, kind = system.env, part.component.kind
    system.check()
    examples = []
    if kind != "reader":
        assert env.data.dev is not None
        examples = resolved(system.read(env.data.dev), env.kb)
        uses_model = place.startswith(("model", "search")) and kind != "candidates"
        prefixes = ("linker", "vocabulary", place, *(("model", "search") if uses_model else ()))
        used = [(p, part) for p, part in system.spec.inference_parts() if p.startswith(prefixes)]
        trainer = Trainer(system)
        trainer.train(trainer.leading_to(dict(used).keys()))
        system.reveal(used, examples)
        system.prepare(used)
    chosen = examples if kind == "kb" else examples[:_QUESTIONS]
    subject = Subject(system, env.build(part), chosen[::order], Path(sample or env.data.dev or ""))
    return CONTRACTS[kind](subject)
