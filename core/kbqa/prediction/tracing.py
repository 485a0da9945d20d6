"""Follows the gold form through the stages, once a question has been answered without it."""

from collections.abc import Sequence

from kbqa.evaluation.matching import match_key
from kbqa.forms import Form, classes_of, relations_of
from kbqa.schema import Schema
from kbqa.values import Candidates, Hypothesis, SearchResult, Vocabulary

_FIRST_LOOK = 50


def gold_among(candidates: Candidates, gold: Form, schema: Schema) -> set[Form]:
    used = {relation.id for relation in relations_of(gold)}
    used |= {schema.inverses[name] for name in used if name in schema.inverses}
    wanted = match_key(gold, schema)
    return {form for form in candidates.using_only(used) if match_key(form, schema) == wanted}


def gold_rank(result: SearchResult, gold: Form, listed: set[Form], schema: Schema) -> int | None:
    """`listed` are the candidates that match. Ranking them all is slow, so it comes last."""
    wanted = match_key(gold, schema)
    right = listed | {h.form for h in result.hypotheses if match_key(h.form, schema) == wanted}

    def place(ranking: Sequence[Hypothesis]) -> int | None:
        return next((n for n, each in enumerate(ranking, 1) if each.form in right), None)

    rank = place(result.hypotheses)
    if rank or not listed or result.candidates is None:
        return rank
    return place(result.best(_FIRST_LOOK)) or place(result.best(len(result.candidates)))


def not_in(vocabulary: Vocabulary, gold: Form, schema: Schema) -> list[str]:
    """A relation's inverse does as well."""
    tokens = {symbol.token for symbol in vocabulary.symbols}
    relations = (step.id for step in relations_of(gold) if step.id in schema.relations)
    items = dict.fromkeys((*(c for c in classes_of(gold) if c in schema.parents), *relations))
    return [item for item in items if tokens.isdisjoint((item, schema.inverses.get(item)))]
