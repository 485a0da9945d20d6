"""Executes forms on a graph, without a spec."""

from collections.abc import Iterator, Sequence
from typing import Any

from kbqa import console
from kbqa.answering.answers import remarks_on
from kbqa.config.merging import Overrides, overriding
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.files import PathLike
from kbqa.forms import Form, parse
from kbqa.inspection.describing import headings
from kbqa.inspection.execution import execute_all
from kbqa.inspection.term_check import check_terms
from kbqa.inspection.type_check import why_inapplicable
from kbqa.interfaces import KnowledgeBase
from kbqa.surveying.opening import open_kb


class Results(list[str]):
    """A form's answers. Those of a table are the distinct values of its first column."""

    rows: list[list[str | None]] | None = None
    """Those of a `TABLE` or a `ROW`. A missing value is None."""
    columns: list[str] | None = None
    """The headings of `rows`."""
    notices: Sequence[str] = ()
    """What is ambiguous or left out in the tables that the form reads."""


def parsed_forms(texts: Sequence[tuple[str, str]], kb: KnowledgeBase) -> list[Form]:
    """Each text comes with its place. All are parsed before the graph is opened."""

    def each(convert: Any, items: Sequence[Any]) -> Iterator[Form]:
        for (place, _), item in zip(texts, items, strict=True):
            try:
                yield convert(item)
            except FormError as error:
                raise FormError(f"{place}: {error}") from None

    return list(each(kb.resolve, list(each(parse, [text for _, text in texts]))))


def executed(forms: Sequence[Form], places: Sequence[str], kb: KnowledgeBase) -> list[Results]:
    check_terms(kb)
    with kb.consistent():
        return _executed(forms, places, kb)


def _executed(forms: Sequence[Form], places: Sequence[str], kb: KnowledgeBase) -> list[Results]:
    results = []
    for form, place, found in zip(forms, places, execute_all(forms, kb), strict=True):
        if reason := found.refusal or why_inapplicable(form, found.answers, kb):
            raise FormError(f"{place}: {reason}.")
        results.append(Results(found.answers))
        results[-1].notices = remarks_on(form, kb)
        for notice in results[-1].notices:
            console.warn(notice)
        if found.rows is not None:
            results[-1].rows, results[-1].columns = list(map(list, found.rows)), headings(form, kb)
    return results


def query(kb: PathLike, form: str, *, overrides: Overrides = ()) -> Results:
    """The answers of a logical form on a graph or a database, sorted unless it orders them."""
    graph = open_kb(kb, Registry(), changes=overriding(overrides))
    return executed(parsed_forms([("the form", form)], graph), ["the form"], graph)[0]
