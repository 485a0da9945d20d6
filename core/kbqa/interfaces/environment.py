"""What is given to the components that work with a graph."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from kbqa.cache import Cache
from kbqa.config.parts import Part
from kbqa.data.folders import DataFiles
from kbqa.errors import InputError
from kbqa.interfaces.component import Component, Resources
from kbqa.interfaces.kb import KnowledgeBase
from kbqa.values import Example


class Environment(Resources):
    """The data, graph, cache and settings that the components of one system share."""

    def __init__(
        self,
        data: DataFiles,
        kb: Part[KnowledgeBase] | None,
        cache: Cache,
        seed: int = 0,
        device: str = "cpu",
        read: Callable[[Path], Sequence[Example]] | None = None,
        snapshot: str = "",
    ) -> None:
        super().__init__(data, cache, seed, device, snapshot)
        self._kb_part, self._read = kb, read

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The graph."""
        if self._kb_part is None:
            raise InputError("this step needs a graph. Give one with --kb.")
        return self.build(self._kb_part)

    @cached_property
    def training_examples(self) -> Sequence[Example]:
        """Those with a form in `data.train`, for a component that consults them as it answers.

        Its `fingerprint` must then cover that file.
        """
        listed = self._read(self.data.train) if self._read and self.data.train else ()
        return [example for example in listed if example.form]

    def refresh(self) -> None:
        """Forget what was `remembered` of a live graph. The pipeline does so before a question."""
        if self.kb.is_live:
            self.forget()


class GraphComponent(Component):
    """Base of the kinds that work with a graph, which is `self.env.kb`."""

    env: Environment

    def on(self, env: Environment) -> Self:
        """An untrained component with the same options, for the graph of a `Corpus`."""
        return type(self)(self.options, env)
