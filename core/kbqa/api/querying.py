"""Executes forms on a graph, without a spec."""

from collections.abc import Iterator, Sequence
from typing import Any

from kbqa.config.merging import Overrides, overriding
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.files import PathLike
from kbqa.forms import Form, parse
from kbqa.interfaces import KnowledgeBase
from kbqa.pipeline.comparisons import why_inapplicable
from kbqa.pipeline.graphs import open_kb


def parsed_forms(texts: Sequence[tuple[str, str]], kb: KnowledgeBase) -> list[Form]:
    """Each text comes with its place. All are parsed before the graph is opened."""

    def each(convert: Any, items: Sequence[Any]) -> Iterator[Form]:
        for (place, _), item in zip(texts, items, strict=True):
            try:
                yield convert(item)
            except FormError as error:
                raise FormError(f"{place}: {error}") from None

    return list(each(kb.resolve, list(each(parse, [text for _, text in texts]))))


def executed(
    forms: Sequence[Form], places: Sequence[str], kb: KnowledgeBase
) -> list[tuple[str, ...]]:
    results = kb.execute_many(forms)
    for form, place, answers in zip(forms, places, results, strict=True):
        if reason := why_inapplicable(form, answers, kb):
            raise FormError(f"{place}: {reason}.")
    return results


def query(kb: PathLike, form: str, *, overrides: Overrides = ()) -> list[str]:
    """The sorted answers of a logical form on an RDF file or an endpoint."""
    graph = open_kb(kb, Registry(), changes=overriding(overrides))
    return list(executed(parsed_forms([("the form", form)], graph), ["the form"], graph)[0])
