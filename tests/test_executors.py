"""The embedded executor and the generated SPARQL are two implementations of one language."""

import re
from collections import Counter

import pyoxigraph
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import form_strategies
from helpers import graph
from kbqa import forms
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.forms import Literal, to_text
from kbqa.forms.dates import DATE_PARTS
from kbqa.forms.literals import NUMBER_PATTERN, plain_text
from kbqa.surveying.opening import open_kb
from kbqa_plugins.kbs.sparql.computing import needs_excerpt
from servers import scripted

# Shrinking would index thousands of graphs.
UNSHRUNK = settings(phases=[Phase.explicit, Phase.generate])
# Which forms are drawn changes with the code, so these make sure of each operator and hard case.
TIED = [
    f':m.n{n} a :c.a; :r.n {n // 2}; :r.v {v}; :r.t "Ab"; :r.d "199{n}-06-30"^^xsd:date .'
    for n, v in enumerate(("1", "1.0", '"a"', "2"))
]
EACH_OPERATOR = [
    forms.parse(text)
    for text in (
        *(f"({test} r.v (AVG c.a r.v))" for test in forms.COMPARATORS),
        *(f'({test} r.t "aB")' for test in ("CONTAINS", "STARTS", "ENDS")),
        *(f"({test} r.d 1991)" for test in ("WITHIN", "BEFORE", "AFTER")),
        *(f"({name} c.a r.v)" for name in ("SUM", "MIN", "MAX", "ARGMIN")),
        *(f"(FIRST 1 ({order} c.a r.n))" for order in ("ASC", "DESC")),
        "(ARGMAX c.a (COUNT (JOIN (R r.n) IT)))",
        "(HAVING (TC c.a r.d 1991) (eq r.n 0))",
        "(TABLE (MINUS (OR c.a (gt r.n 0)) (AND c.a m.n0)) IT r.w)",
        "(ROW (COUNT c.a) (SUM c.a r.w))",
        "(ASK c.a)",
        *(
            f"(SUM c.a ({name} r.n r.v))"
            for name in ("ADD", "SUB", "MUL", "DIV", "PERCENT", "ELSE")
        ),
        *(f"(MAX c.a ({name} r.d))" for name in DATE_PARTS),
        *(f"(MEDIAN c.a ({name} (SHIFT r.d 8 MONTH) TODAY))" for name in ("DAYS", "YEARS")),
        "(NTH 2 (ASC c.a (ROUND (ABS r.v) 1)))",
        "(HAVING c.a (gt r.v r.n))",
        "(WITHIN r.d (YEAR (MAX c.a r.d)))",
        "(PER (BY r.n) (ARGMAX (GROUP c.a (BY r.n r.v r.w)) (MAX IT r.d)))",
    )
]


def by_value(cell):
    """A store may respell 2.0 as 2, and the least of "a" and "A" is either."""
    return round(float(cell), 5) if cell and re.fullmatch(NUMBER_PATTERN, cell) else cell


def result(kb, form):
    rows = kb.rows(form) if forms.is_table(form) else [(answer,) for answer in kb.execute(form)]
    return [tuple(map(by_value, row)) for row in rows]


def shown(store, kb, form):
    """What the query that users see gives."""
    rows = store.query(kb.sparql(form))
    if isinstance(rows, pyoxigraph.QueryBoolean):
        return [(str(bool(rows)).lower(),)]

    def text(term):
        if isinstance(term, pyoxigraph.Literal):
            return plain_text(Literal(term.value, term.datatype.value))
        return term and kb.dialect.answer(term.value)

    return [tuple(by_value(text(term)) for term in row) for row in rows]


def same(first, second, form):
    count = Counter if forms.is_table(form) else set
    return count(first) == count(second)


def hard_cases(kb, form, rows):
    """Those that this form and its result show."""
    followed = {step.id for step in forms.relations_of(form)}
    is_extreme = isinstance(form, forms.Superlative | forms.Extremes)
    cases = {
        "a missing value": any(None in row for row in rows),
        "a tied extreme": is_extreme and len(rows) > 1,
        "a tie at the cut": isinstance(form, forms.First) and len(rows) > form.count,
        "mixed kinds": rows and any(not kb.dialect.storage(name) for name in followed),
    }
    return {name: int(bool(holds)) for name, holds in cases.items()}


def test_every_operator_gives_the_same_on_the_index_and_in_sparql():
    answered, empty, hard = Counter(), Counter(), Counter()

    @settings(UNSHRUNK, max_examples=50)
    @given(form_strategies.facts, st.lists(form_strategies.extended, min_size=8, max_size=8))
    @example(TIED, EACH_OPERATOR)
    @example([":m.n0 a :c.b ."], EACH_OPERATOR)
    def agree(triples, asked):
        kb, store = graph("\n".join(triples)), pyoxigraph.Store()
        store.load(path="graph.ttl")
        with scripted(store) as url:
            options = {"kb.namespace": "http://example.org/", "kb.cache": False}
            # With no room for an excerpt, the server computes all that it may.
            roomy, tight = (
                open_kb(url, Registry(), changes=overriding(options | more))
                for more in ({}, {"kb.max_facts": 1})
            )
            for form in asked:
                endpoint = roomy if needs_excerpt(kb.lower(form)) else tight
                rows = result(kb, form)
                assert same(rows, shown(store, kb, form), form), to_text(form)
                assert result(endpoint, form) == rows or (
                    not forms.order_of(form) and same(result(endpoint, form), rows, form)
                ), to_text(form)
                names = {*forms.functions_of(form), *map(type, forms.walk(form))}
                (answered if rows else empty).update(names)
                hard.update(hard_cases(kb, form, rows))

    agree()
    operators = (
        "COUNT SUM AVG MIN MAX OR MINUS lt le gt ge CONTAINS STARTS ENDS WITHIN BEFORE AFTER "
        "HAVING ARGMAX ARGMIN ASC DESC FIRST TABLE TC MEDIAN NTH GROUP PER "
        "ADD SUB MUL DIV PERCENT ELSE ABS ROUND DAYS YEARS SHIFT"
    ).split()
    operators += DATE_PARTS
    assert not [name for name in (*operators, *form_strategies.NODES) if not answered[name]]
    assert not [name for name in operators if not empty[name]]
    assert all(hard.values()), hard


@settings(UNSHRUNK, max_examples=60)
@given(form_strategies.facts, st.lists(form_strategies.classic, min_size=10, max_size=10))
def test_classic_forms_give_the_same_on_the_index_and_in_sparql(triples, asked):
    kb, store = graph("\n".join(triples)), pyoxigraph.Store()
    store.load(path="graph.ttl")
    for form in asked:
        assert same(result(kb, form), shown(store, kb, form), form), to_text(form)
