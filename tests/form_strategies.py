"""Random graphs, and random forms with every operator."""

from functools import cache
from typing import get_args

from hypothesis import strategies as st

from kbqa import forms
from kbqa.forms import COMPARATORS, EXTREMES, It, Literal, Relation, follow
from kbqa.forms.literals import XSD

# test_operators.py has those that plugins add.
NODES = set(get_args(forms.Form)) - {forms.Operator}
NUMBERS = [
    ("1", "integer"),
    ("2", "integer"),
    ("3.0", "float"),
    ("0.75", "float"),
    ("2.5", "decimal"),
]
DATES = [("1999", "gYear"), ("1999-01-01", "date"), ("1999-06", "gYearMonth"), ("2001", "gYear")]
ORDERED = [Literal(text, XSD + kind) for text, kind in NUMBERS + DATES]
MIXED = [f'"{text}"^^xsd:{kind}' for text, kind in NUMBERS + DATES]
MIXED += ['"2002-08:00"^^xsd:gYear', '"4"', '"a"', '"Ab"@en', '"b"@fr']
# Few values each, so that members tie. Only r.v and r.w are mixed.
STORED = {
    "v": MIXED,
    "w": MIXED,
    "n": ["1", "2", "3", "2.5"],
    "d": [f'"{day}"^^xsd:date' for day in ("1999-01-01", "1999-06-30", "2001-02-03")],
    "t": ['"a"', '"Ab"', '"ba"'],
}

pick = st.sampled_from
nodes, links, classes = (
    pick([f"m.n{n}" for n in range(5)]),
    pick(("r.p", "r.q")),
    pick(("c.a", "c.b")),
)
steps = st.builds(Relation, links, st.booleans())
valued = pick([Relation(f"r.{name}") for name in STORED])
chains = st.tuples(valued) | st.tuples(steps, valued)
literals = pick([*ORDERED, Literal("a")])
facts = st.lists(
    st.builds(":{} :{} :{} .".format, nodes, links, nodes)
    | st.builds(":{} a :{} .".format, nodes, classes)
    | st.one_of(
        st.builds(":{} :r.{} {} .".format, nodes, st.just(name), pick(values))
        for name, values in STORED.items()
    ),
    min_size=25,
    max_size=60,
)

_first_sets = (
    st.builds(forms.Class, classes)
    | st.builds(forms.Join, steps, st.builds(forms.Entity, nodes))
    | st.builds(forms.Join, valued, literals)
    | st.builds(forms.Comparison, pick(COMPARATORS), chains, pick(ORDERED))
)
_whens = pick(["1999", "2000", "NOW"])
_classic_sets = st.recursive(
    _first_sets,
    lambda inner: (
        st.builds(forms.And, inner, inner)
        | st.builds(forms.Join, steps, inner)
        | st.builds(forms.Superlative, pick(EXTREMES), inner, chains)
        | st.builds(forms.During, inner, valued, _whens)
    ),
    max_leaves=3,
)
_backwards = valued.map(Relation.flipped)
classic = (
    _classic_sets
    | st.builds(forms.Count, _classic_sets)
    | st.builds(forms.Join, _backwards, _classic_sets)
)


def _among(*choices):
    """Unlike `|`, which flattens, this gives each choice the same chance."""
    return pick(choices).flatmap(lambda choice: choice)


@cache
def scalars(size, measured):
    inner = things(size, measured)
    if measured:
        inner = _among(inner, st.builds(forms.Join, steps | valued, st.just(It())))
    return _among(
        st.builds(forms.Count, _among(inner, st.builds(forms.Join, _backwards, inner))),
        st.builds(forms.Aggregate, pick(("SUM", "AVG", "MIN", "MAX")), inner, chains),
    )


@cache
def measures(size):
    paths = (chains | st.tuples(steps)).map(lambda chain: follow(It(), chain))
    return _among(paths, paths, st.just(It()), scalars(size, True), scalars(size, True))


def _ranked(inner, size, measured):
    ordered = st.builds(forms.Ordered, pick(("ASC", "DESC")), inner, measures(size))
    bounds = _among(pick(ORDERED[:2]), pick(ORDERED), scalars(size, measured))
    return (
        st.builds(forms.Having, inner, pick((*COMPARATORS, "eq")), measures(size), bounds),
        st.builds(
            forms.Having,
            inner,
            st.just("eq"),
            measures(size),
            literals | st.builds(forms.Entity, nodes),
        ),
        st.builds(
            forms.Extremes, pick(EXTREMES), inner, _among(st.just(It()), scalars(size, True))
        ),
        st.builds(forms.First, st.integers(1, 3), ordered),
        ordered,
    )


@cache
def values(size, measured):
    stored = st.builds(forms.Join, _backwards, things(max(size - 1, 0), measured))
    if not size:
        return stored
    other = _among(stored, literals, scalars(size - 1, measured))
    joined = st.builds(
        lambda node, *sides: node(*sides), pick((forms.And, forms.Or, forms.Minus)), stored, other
    )
    return _among(
        stored, stored, joined, scalars(size - 1, measured), *_ranked(stored, size - 1, measured)
    )


@cache
def things(size, measured=False):
    """`measured` if they stand in a measure, and so may have an IT."""
    if not size:
        own = [st.just(It()), st.builds(forms.Join, steps, st.just(It()))] * measured
        tests = (
            st.builds(
                forms.TextTest,
                pick(("CONTAINS", "STARTS", "ENDS")),
                chains,
                pick([Literal("A"), Literal("b")]),
            ),
            st.builds(
                forms.DateTest,
                pick(("WITHIN", "BEFORE", "AFTER")),
                chains,
                pick(("1999", "1999-06", "1999-01-01")),
            ),
        )
        return _among(*[st.builds(forms.Class, classes)] * 3, _first_sets, *tests, *own)
    inner = things(size - 1, measured)
    return _among(
        inner,
        inner,
        *(st.builds(node, inner, inner) for node in (forms.And, forms.Or, forms.Minus)),
        st.builds(forms.Join, steps, inner),
        st.builds(forms.Join, valued, values(size - 1, measured)),
        st.builds(forms.Versus, pick(COMPARATORS), chains, values(size - 1, measured)),
        st.builds(forms.Superlative, pick(EXTREMES), inner, chains),
        st.builds(forms.During, inner, valued, _whens),
        *_ranked(inner, size - 1, measured),
    )


_sets = _among(things(1), things(2), values(1, False))
extended = _among(
    _sets,
    _sets,
    scalars(1, False),
    st.builds(
        forms.Table,
        _sets,
        st.lists(_among(measures(0), measures(1)), min_size=1, max_size=3).map(tuple),
    ),
    st.builds(forms.Row, st.lists(scalars(0, False), min_size=1, max_size=3).map(tuple)),
    st.builds(forms.Ask, things(1)),
)
