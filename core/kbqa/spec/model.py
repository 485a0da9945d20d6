"""The keys of a spec."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt, ValidationInfo, field_validator

from kbqa.config.options import Settings, locate
from kbqa.config.parts import Part, parts_in, use
from kbqa.config.secrets import secrets_in
from kbqa.interfaces import (
    CandidateGenerator,
    KnowledgeBase,
    Linker,
    Model,
    Reader,
    ReadsGold,
    Schedule,
    Search,
    VocabularyBuilder,
)
from kbqa.spec import defaults

INFERENCE_SLOTS = ("linker", "vocabulary", "model", "search")


class Data(Settings):
    """A folder that is recognised by its names, with any file named on its own."""

    folder: str | None = Field(None, description="A data folder, or a bundled data set's name.")
    reader: Part[Reader] | None = Field(None, description="By default, told from each file.")
    kb: Path | None = None
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    ontology: Path | None = None
    facc1: Path | None = None
    survey: bool = Field(
        False, description="With no ontology, read the graph as `kbqa init` would describe it."
    )

    @field_validator("folder", mode="before")
    @classmethod
    def _keep_bundled_name(cls, given: object, info: ValidationInfo) -> object:
        bundled = info.context["registry"].datasets if info.context else {}
        if not isinstance(given, str | int) or given in bundled:
            return given
        return str(locate(given, Path(str(given))))


class Train(Schedule):
    linker: Part[Linker] = use(defaults.TRAINING_LINKER)
    vocabulary: Part[VocabularyBuilder] | None = use(defaults.VOCABULARY)
    candidates: Part[CandidateGenerator] | None = Field(
        None, description="The source of wrong forms, for a model that learns to tell them apart."
    )
    share: float = Field(1.0, gt=0, le=1, description="Train on this share of the questions.")
    init_from: Path | None = Field(None, description="A run whose weights are the start.")
    adapt: bool = Field(
        False,
        description="Compare with the weights of `init_from`; with no train file, keep them.",
    )
    graphs: tuple[Path, ...] = Field(
        (), description="More data folders to train on, each with its graph. `*` lists several."
    )

    @field_validator("graphs", mode="before")
    @classmethod
    def _list_folders(cls, given: object) -> object:
        listed = [given] if isinstance(given, str) else given
        if not isinstance(listed, list | tuple) or not all(
            isinstance(x, str | Path) for x in listed
        ):
            return given
        return [folder for written in listed for folder in _folders(written)]


def _folders(written: str | Path) -> list[Path]:
    path = Path(written)
    if "*" not in path.name:
        return [locate(written, path)]
    found = sorted(p for p in locate(written, path.parent).glob(path.name) if p.is_dir())
    if not found:
        raise ValueError(f"no folder matches {written}. Check the path.")
    return found


class Spec(Settings):
    """A whole system: its data, components and training."""

    seed: int = 13
    oracle: bool = Field(False, description="Allow components that read labels at inference.")
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    data: Data = Field(default={"folder": "demo"}, validate_default=True)
    kb: Part[KnowledgeBase] = use(defaults.KB)
    linker: Part[Linker] = use(defaults.LINKER)
    vocabulary: Part[VocabularyBuilder] | None = use(defaults.VOCABULARY)
    model: Part[Model]
    search: Part[Search]
    train: Train = Field(default={}, validate_default=True)
    min_confidence: float = Field(
        0.0, ge=0, le=1, description="Below this confidence, `ask` says that it does not know."
    )
    batch_size: PositiveInt = Field(
        1, description="Questions that `run` and `predict` give each stage at once."
    )
    processes: PositiveInt | Literal["all"] = Field(
        1, description="That share long predictions and training. `all` is one a core, up to 16."
    )
    published: dict[str, Any] | None = Field(
        None, description="Figures to compare with. Never read."
    )

    def inference_parts(self) -> Iterator[tuple[str, Part[Any]]]:
        """Each part that answers a question, after the parts that it nests."""
        for slot in INFERENCE_SLOTS:
            yield from parts_in(getattr(self, slot), slot)

    def needs_one_process(self) -> bool:
        return any(part.component.one_process for _, part in self.inference_parts())

    def secrets(self) -> dict[str, str]:
        """By their dotted keys. A dump of the spec leaves them out."""
        found = (secrets_in(part.options, place) for place, part in parts_in(self))
        return {key: secret for each in found for key, secret in each}

    def misfits(self) -> Iterator[tuple[str, str]]:
        """The place and the reason, for each part that cannot work with the rest."""
        needs = self.search.component.needs
        if not issubclass(self.model.component, needs):
            ability = {
                "Stepper": "step through tokens",
                "Scorer": "score forms",
                "Proposer": "propose whole forms",
            }
            yield (
                "search.use",
                f"'{self.search.name}' needs a model that can "
                f"{ability.get(needs.__name__, f'act as a {needs.__name__}')}, and "
                f"'{self.model.name}' cannot. Choose another search or model.",
            )
        if self.train.graphs and not self.model.component.many_graphs:
            yield (
                "train.graphs",
                f"the model '{self.model.name}' cannot learn from more than one graph. Remove "
                "this key, or choose another model.",
            )
        if self.train.adapt and self.train.init_from is None:
            yield (
                "train.adapt",
                "there are no weights to adapt. Set train.init_from, or this to false.",
            )
        for key in self.model.component.requires:
            block, _, name = key.rpartition(".")
            if getattr(getattr(self, block) if block else self, name) is None:
                yield key, f"the model '{self.model.name}' needs this component. Name one."
        for place, part in self.inference_parts():
            if issubclass(part.component, ReadsGold) and not self.oracle:
                yield (
                    f"{place}.use",
                    f"'{part.name}' reads the gold labels, so it is valid under train: only. "
                    "To measure a ceiling, set `oracle: true`, which marks every output.",
                )
