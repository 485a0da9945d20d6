"""Does what clients ask, one request at a time, on the graph as it is now."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import TypeVar

from kbqa.answering.answers import question_asked
from kbqa.answering.following import Follower
from kbqa.answering.processes import Processes
from kbqa.answering.system import System
from kbqa.corrections.answers import answer_with_corrections
from kbqa.corrections.file import CorrectionsFile
from kbqa.corrections.saving import tried
from kbqa.errors import FormError
from kbqa.interfaces import KnowledgeBase
from kbqa.serving.answered import Answered, answer_query, for_display
from kbqa.serving.names import NameSearch
from kbqa.serving.overview import example_questions, overview

R = TypeVar("R")

FORM_SECONDS = 10
FORM_ROWS = 10_000


class ServedSystem:
    """A system, with the names, overview and examples of its graph until that changes."""

    def __init__(self, system: System, corrections: CorrectionsFile | None = None) -> None:
        system.prepare(system.spec.inference_parts())
        self.system, self.corrections = system, corrections
        self.examples: list[str] = []
        self._tries = example_questions(system)
        self.form_process = Processes(system, 1)
        self.overview = system.env.remembered(partial(overview, self.kb))

    @property
    def kb(self) -> KnowledgeBase:
        return self.system.env.kb

    @cached_property
    def names(self) -> NameSearch:
        return NameSearch(self.kb)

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

    def ask(self, question: str, after: str = "", *, with_corrections: bool = True) -> Answered:
        file = self.corrections if with_corrections else None
        with self.kb.consistent():
            return for_display(answer_with_corrections(self.system, question, file, after), self.kb)

    def run(self, text: str, most: int = FORM_ROWS, language: str = "form") -> Answered:
        return self._in_time(partial(answer_query, language, text, most))

    def correct(self, question: str, language: str, text: str) -> None:
        assert self.corrections is not None
        asked = question_asked(question)
        self.corrections.add(asked, *self._in_time(partial(tried, language, text)), self.system)

    def _in_time(self, task: Callable[[System], R]) -> R:
        """In another process, as nothing else stops a form on any backend."""
        try:
            return self.form_process.within(FORM_SECONDS, task)
        except TimeoutError:
            raise FormError(
                f"the form was stopped after {FORM_SECONDS} seconds. Ask for less, or run it with "
                "`kbqa query`."
            ) from None


class RequestQueue:
    """Gives each request a `ServedSystem`, and makes a new one when the graph has changed."""

    def __init__(self, follower: Follower, corrections: CorrectionsFile | None) -> None:
        self._follower, self._served = follower, ServedSystem(follower.system, corrections)
        # Components need not be safe for threads, so one does all the work in turn.
        self._worker = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        self._served.form_process.stop()

    def _current(self, check_schema: bool) -> ServedSystem:
        system = self._follower.current(check_schema=check_schema)
        if system is not self._served.system:
            self._served.form_process.stop()
            self._served = ServedSystem(system, self._served.corrections)
        return self._served

    async def do(self, work: Callable[[ServedSystem], R], *, check_schema: bool = True) -> R:
        """Work that only makes suggestions can spare an endpoint the check of its schema."""
        task = self._worker.submit(lambda: work(self._current(check_schema)))
        return await asyncio.wrap_future(task)

    async def examples(self) -> list[str]:
        while await self.do(ServedSystem.try_an_example, check_schema=False):
            pass
        return list(self._served.examples)
