"""Executes forms of any shape, each once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from kbqa.errors import FormError
from kbqa.forms import Form, is_table
from kbqa.interfaces import KnowledgeBase
from kbqa.values import Cells, first_column


@dataclass(frozen=True)
class Execution:
    """`rows` are a table's. `refusal` says why a form has no result, as when it passes a limit."""

    answers: tuple[str, ...] = ()
    rows: Sequence[Cells] | None = None
    refusal: str = ""


def _execute(form: Form, kb: KnowledgeBase) -> Execution:
    try:
        if is_table(form):
            rows = kb.rows(form)
            return Execution(first_column(rows), rows)
        return Execution(kb.execute(form))
    except FormError as error:
        return Execution(refusal=str(error).removesuffix("."))


def execute_all(forms: Sequence[Form], kb: KnowledgeBase) -> list[Execution]:
    sets: list[Form] = [form for form in forms if not is_table(form)]
    found: dict[Form, Execution] = {}
    # If the batch is refused, one form at a time shows which is at fault.
    with suppress(FormError):
        found = dict(zip(sets, map(Execution, kb.execute_many(sets)), strict=True))
    return [found.get(form) or _execute(form, kb) for form in forms]
