"""Does what clients ask, one request at a time, on the graph as its files now are."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from kbqa import console, forms
from kbqa.errors import FormError, InputError, KBError
from kbqa.interfaces import KnowledgeBase
from kbqa.outputs import files_under
from kbqa.pipeline.answers import answer_question
from kbqa.pipeline.processes import Processes
from kbqa.pipeline.system import System
from kbqa.serving.answered import Answered, answer_form, for_display
from kbqa.serving.names import Names
from kbqa.serving.overview import Overview, example_questions, overview

R = TypeVar("R")

FORM_SECONDS = 10
FORM_ROWS = 10_000


class Edition:
    """A system on one state of the graph, with what has been worked out about that."""

    def __init__(self, system: System) -> None:
        system.prepare(system.spec.inference_parts())
        self.system = system
        self.examples: list[str] = []
        self._tries = example_questions(system)
        self.apart = Processes(system, 1)

    @property
    def kb(self) -> KnowledgeBase:
        return self.system.env.kb

    @cached_property
    def names(self) -> Names:
        return Names(self.kb)

    @cached_property
    def overview(self) -> Overview:
        return overview(self.kb)

    def try_an_example(self) -> bool:
        """Whether there are more to try."""
        try:
            self.examples += filter(None, [next(self._tries)])
        except StopIteration:
            return False
        except Exception:
            self.examples, self._tries = [], example_questions(self.system)
            raise
        return True

    def ask(self, question: str) -> Answered:
        return for_display(answer_question(self.system, question), self.kb)

    def run(self, form: str, most: int = FORM_ROWS) -> Answered:
        """In another process, as nothing else stops a form on any backend."""
        try:
            return self.apart.within(FORM_SECONDS, partial(answer_form, forms.parse(form), most))
        except TimeoutError:
            raise FormError(
                f"the form was stopped after {FORM_SECONDS} seconds. Ask for less, or run it with "
                "`kbqa query`."
            ) from None


def _stamps(system: System) -> dict[Path, tuple[int, int, int]]:
    data, stamps = system.env.data, {}
    graph = getattr(system.env.kb.options, "path", None) or data.kb
    # SQLite keeps recent changes in a log beside its file. Reading may leave an empty one.
    for root in filter(None, (graph, graph and f"{graph}-wal", data.ontology)):
        for path in files_under(Path(root).resolve()):
            with suppress(OSError):
                if (status := path.stat()).st_size:
                    stamps[path] = (status.st_ino, status.st_size, status.st_mtime_ns)
    return stamps


class Desk:
    def __init__(self, system: System, reopen: Callable[[], System]) -> None:
        self._reopen, self._stamps = reopen, _stamps(system)
        self._edition = Edition(system)
        # Components need not be safe for threads, so one does all the work in turn.
        self._worker = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._edition.apart.stop()

    def _current(self) -> Edition:
        """While a changed graph cannot be read, nothing is answered: the old one is outdated."""
        if (stamps := _stamps(self._edition.system)) != self._stamps:
            console.info("The graph has changed, and is being read again.")
            try:
                edition = Edition(self._reopen())
            except InputError as error:
                raise KBError(f"the graph has changed, and cannot be read: {error}") from None
            self._edition.apart.stop()
            now = _stamps(edition.system)
            # A file that changed again meanwhile keeps its earlier stamp, and is read once more.
            self._edition, self._stamps = edition, {p: stamps.get(p, now[p]) for p in now}
        return self._edition

    async def do(self, work: Callable[[Edition], R]) -> R:
        return await asyncio.wrap_future(self._worker.submit(lambda: work(self._current())))

    async def examples(self) -> list[str]:
        while await self.do(Edition.try_an_example):
            pass
        return list(self._edition.examples)
