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
SUMMING = ("SUM", "AVG", "MEDIAN", "MIN", "MAX")
MIXED = [f'"{text}"^^xsd:{kind}' for text, kind in NUMBERS + DATES]
MIXED += [
    '"2000-02-29T23:00:00-05:00"^^xsd:dateTime',
    '"2002-08:00"^^xsd:gYear',
    '"4"',
    '"a"',
    '"Ab"@en',
    '"b"@fr',
]
# Few values each, so that members tie. Only r.v and r.w are mixed.
STORED = {
    "v": MIXED,
    "w": MIXED,
    "n": ["0", "1", "2", "3", "2.5"],
    "d": [f'"{day}"^^xsd:date' for day in ("1999-01-01", "1999-08-31", "2000-02-29")],
    "t": ['"a"', '"Ab"', '"ba"'],
}

pick = st.sampled_from
nodes, links, classes = (
    pick([f"m.n{n}" for n in range(5)]),
    pick(("r.p", "r.q")),
    pick(("c.a", "c.b")),
)
steps = st.builds(Relation, links, st.booleans())
any_steps = st.builds(Relation, links, st.booleans(), pick((False, False, True)))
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
        st.builds(forms.Aggregate, pick(SUMMING), inner, chains),
    )


def _calculated(operators, *operands, units=("",)):
    return st.builds(forms.Calculation, pick(operators), st.tuples(*operands), pick(units))


def _whole(*numbers):
    return pick([Literal(str(number), XSD + "integer") for number in numbers])


def _paths(*names):
    ends = pick([Relation(f"r.{name}") for name in names])
    chain = _among(st.tuples(ends), st.tuples(ends), st.tuples(any_steps, ends))
    return chain.map(lambda steps: follow(It(), steps))


def _shifted(dates):
    return _calculated(["SHIFT"], dates, _whole(-1, 1, 6), units=("DAY", "MONTH", "YEAR"))


def _arithmetic(numbers):
    # Oxigraph's decimals have no product of 0 and a fraction, so one factor is whole.
    return _among(
        _calculated(("ADD", "SUB", "DIV", "PERCENT", "ELSE"), numbers, _among(numbers, _whole(2))),
        _calculated(["MUL"], _whole(-1, 3), numbers),
        _calculated(["ABS"], numbers),
        _calculated(["ROUND"], numbers, _whole(0, 1)),
    )


_numbers, _dates = _paths("n", "n", "v"), _paths("d", "d", "v")
_days = _among(_dates, _dates, _shifted(_dates))
_today = st.just(forms.Calculation("TODAY"))
_periods = _calculated(("QUARTER", "MONTH", "WEEK", "WEEKDAY", "MONTHNAME"), _days)
_computed_numbers = _among(
    _arithmetic(_numbers),
    _arithmetic(_among(_numbers, _arithmetic(_numbers), st.deferred(lambda: scalars(0, True)))),
    _calculated(["YEAR"], _days),
    _calculated(("DAYS", "YEARS"), _days, _among(_days, _today)),
)
calculations = _among(_computed_numbers, _periods, _calculated(["DAY"], _dates), _shifted(_dates))
"""Measures of a thing."""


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
        st.builds(forms.Nth, st.integers(1, 2), ordered),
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
        st.builds(forms.Join, any_steps, inner),
        st.builds(forms.Join, valued, values(size - 1, measured)),
        st.builds(forms.Versus, pick(COMPARATORS), chains, values(size - 1, measured)),
        st.builds(forms.Superlative, pick(EXTREMES), inner, chains),
        st.builds(forms.During, inner, valued, _whens),
        *_ranked(inner, size - 1, measured),
    )


_tests, _orders = pick((*COMPARATORS, "eq")), pick(("ASC", "DESC"))
_simple = _among(st.builds(forms.Class, classes), things(0), things(1))
_summaries = _among(
    st.builds(forms.Summary, pick(SUMMING), _simple, _computed_numbers),
    st.builds(forms.Summary, pick(("MIN", "MAX")), _simple, calculations),
    st.builds(forms.Summary, pick(SUMMING), _simple, scalars(0, True)),
)
_latest = st.builds(forms.Aggregate, st.just("MAX"), things(0), st.just((Relation("r.d"),)))
_measured = _among(
    st.builds(forms.Compared, _simple, _tests, _numbers, _among(_numbers, _computed_numbers)),
    st.builds(forms.Compared, _simple, _tests, _days, _days),
    st.builds(forms.Having, _simple, _tests, _computed_numbers, pick(ORDERED[:2])),
    st.builds(forms.Extremes, pick(EXTREMES), _simple, calculations),
    st.builds(forms.First, st.just(2), st.builds(forms.Ordered, _orders, _simple, calculations)),
    st.builds(
        forms.PeriodTest,
        pick(("WITHIN", "BEFORE", "AFTER")),
        chains,
        _calculated(("YEAR", "MONTH", "WEEK"), _among(_latest, _shifted(_today))),
    ),
)
_totals = _among(
    st.just(forms.Count(It())),
    st.builds(forms.Aggregate, pick(SUMMING), st.just(It()), chains),
    st.builds(forms.Summary, pick(SUMMING), st.just(It()), _computed_numbers),
    scalars(0, True),
)


@st.composite
def groups(draw):
    key = _among(_paths("t", "n", "d", "v"), steps.map(lambda step: follow(It(), (step,))))
    keys = st.lists(_among(key, key, calculations), min_size=1, max_size=2, unique=True)
    keys, shown = tuple(draw(keys)), st.lists(_among(_totals, _arithmetic(_totals)), max_size=2)
    found = forms.Group(draw(_simple), keys, tuple(draw(shown)))
    if draw(st.integers(0, 3)) == 0:
        found = forms.Having(found, draw(_tests), draw(_totals), ORDERED[0])
    ordered = st.builds(forms.Ordered, _orders, st.just(found), _among(_totals, pick(keys)))
    ranked = _among(
        st.builds(forms.Extremes, pick(EXTREMES), st.just(found), _totals),
        *(st.builds(node, st.integers(1, 2), ordered) for node in (forms.First, forms.Nth)),
    )
    per = st.builds(forms.Per, st.just(keys[:1]), ranked) if keys[1:] else ranked
    summary = st.builds(forms.Summary, pick(SUMMING), st.just(found), _totals)
    return draw(_among(st.just(found), ordered, ranked, per, summary, st.just(forms.Count(found))))


calculating = _among(
    groups(),
    groups(),
    _measured,
    _summaries,
    _arithmetic(_among(scalars(0, False), values(0, False))),
    st.builds(forms.Table, _simple, st.tuples(st.just(It()), calculations)),
)
_sets = _among(things(1), things(2), values(1, False))
extended = _among(
    calculating,
    calculating,
    calculating,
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
