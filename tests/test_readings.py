"""Forms in plain English."""

import itertools
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import fields, replace
from types import SimpleNamespace

import pyoxigraph
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import form_strategies
from helpers import CASES, PREFIXES, graph, write
from kbqa import forms
from kbqa.config.merging import overriding
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.forms import And, Class, Entity, It, Join, Literal, Or, Relation, parse, to_text
from kbqa.forms.literals import XSD
from kbqa.inspection.describing import descriptions, headings, readings
from kbqa.reading import Glossary, Named, read
from kbqa.reading.labels import class_noun, relation_label
from kbqa.reading.simplifying import Simplifier
from kbqa.schema import RelationInfo, Schema
from kbqa.serving.query_graph import query_graph
from kbqa.surveying.opening import open_kb
from random_tables import Forms
from reading_store import about_an_extension, near_misses, open_store
from servers import scripted
from table_rows import random_rows, turtle

EXAMPLES = [
    (graph_name, *case.splitlines())
    for graph_name, file in (("library", "readings.txt"), ("store", "store_readings.txt"))
    for case in (CASES / file).read_text().split("\n\n")[1:]
]


@pytest.fixture(scope="module")
def library():
    return open_kb(CASES / "library.ttl", Registry())


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return open_store(tmp_path_factory.mktemp("store"))


def reading(text, kb):
    return readings([kb.resolve(parse(text))], kb)[0]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[1])
def test_a_form_reads_as_listed(example, request):
    graph_name, text, expected, *columns = example
    kb = request.getfixturevalue(graph_name)
    assert reading(text, kb) == expected
    listed = columns[0].split(" | ") if columns else None
    assert headings(kb.resolve(parse(text)), kb) == listed


@pytest.mark.parametrize(
    ("label", "one", "many"),
    [
        ("categories", "category", "categories"),
        ("campuses", "campus", "campuses"),
        ("status", "status", "statuses"),
        ("people", "person", "people"),
        ("human", "human", "humans"),
        ("quota", "quota", "quotas"),
        ("research staff", "research staff member", "research staff members"),
        ("superhero", "superhero", "superheroes"),
        ("goalies", "goalie", "goalies"),
        ("subcategories", "subcategory", "subcategories"),
        ("salesperson", "salesperson", "salespeople"),
        ("ranking criteria", "ranking criterion", "ranking criteria"),
        ("camera lens", "camera lens", "camera lenses"),
        ("building", "building", "buildings"),
        ("scoring", "scoring record", "scoring records"),
        ("singer in concert", "'singer in concert' record", "'singer in concert' records"),
        ("unit of density", "unit of density", "units of density"),
        ("products booked", "product booked", "products booked"),
        ("works on", "'works on' record", "'works on' records"),
    ],
)
def test_a_class_has_a_singular_and_a_plural(label, one, many):
    assert class_noun(label) == (one, many)


@pytest.mark.parametrize(
    ("label", "verb"),
    [
        ("teaches", ("teaches", "teach")),
        ("applies to", ("applies to", "apply to")),
        ("is part of", ("is part of", "are part of")),
        ("directed", ("directed", "directed")),
        ("is the capital of", ("is capital of", "are capital of")),
        ("supplies air to", ("supplies air to", "supply air to")),
        ("speaks language", ("speaks language", "speak language")),
        ("consists of", ("consists of", "consist of")),
        ("uses of land", None),
        ("by", None),
        ("cities", None),
        ("has part", None),
        ("place of birth", None),
    ],
)
def test_a_verb_is_told_from_a_noun(label, verb):
    assert relation_label(label, "").verb == verb


def meaning(form, schema):
    """Blind to the order of conditions, to a class that a relation implies, and to where OR is."""
    if isinstance(form, tuple) and not isinstance(form, Relation):
        return tuple(meaning(part, schema) for part in form)
    if not isinstance(form, forms.Form):
        return form
    if isinstance(form, Join) and isinstance(form.operand, Or):
        return meaning(Or(*(Join(form.relation, side) for side in form.operand.children())), schema)
    if isinstance(form, forms.Superlative):
        form = forms.Extremes(form.operator, form.operand, forms.follow(It(), form.chain))
    if isinstance(form, forms.First) and form.count == 1:
        extreme = "ARGMAX" if form.operand.operator == "DESC" else "ARGMIN"
        form = forms.Extremes(extreme, form.operand.operand, form.operand.measure)
    if isinstance(form, forms.Table):
        return forms.Table, meaning(form.operand, schema), frozenset(meaning(form.measures, schema))
    if not isinstance(form, And | Or | forms.Minus):
        return type(form), *(meaning(getattr(form, f.name), schema) for f in fields(form))
    kind, parts, found = Or if isinstance(form, Or) else And, [form], set()
    while part := next((p for p in parts if kind_of(p) is kind), None):
        parts.remove(part)
        parts += part.children()[: 1 if isinstance(part, forms.Minus) else 2]
        found |= {("not", meaning(part.right, schema))} if isinstance(part, forms.Minus) else set()
    if kind is And:
        implied = {schema.answer_class(part) for part in parts if not isinstance(part, Class)}
        parts = [part for part in parts if not (isinstance(part, Class) and part.id in implied)]
    for inner in (meaning(part, schema) for part in parts):
        found |= inner[1] if inner[0] is kind else {inner}
    return found.pop() if len(found) == 1 else (kind, frozenset(found))


def kind_of(form):
    return And if isinstance(form, forms.Minus) else type(form)


def rows_of(form, kb):
    """In a table, so that a classic form leaves nothing out. A row of blanks is no answer."""
    is_set = not (forms.is_table(form) or isinstance(form, forms.Ask))
    rows = kb.glimpse(forms.Table(form, (It(),)) if is_set else form, 10**6).rows
    return {row for row in rows if any(row)}


def collisions(asked, kb):
    """That a simplified form means the same has a test of its own."""
    first, found, simplifier = {}, [], Simplifier(Glossary(kb))
    for form, text in zip(asked, readings(asked, kb), strict=True):
        other = first.setdefault(text, form)
        meanings = (meaning(simplifier.simplified(each), kb.schema) for each in (form, other))
        if other != form and len(set(meanings)) > 1:
            found.append((text, other, form))
    return found


NAMES = {"c.a": "alpaca", "c.b": "bison", "r.v": "volume", "r.w": "worth", "r.t": "title"}
NAMES |= {"r.p": "parent", "r.q": "quoted by", "r.n": "rank", "r.d": "deadline"}
ALIKE = dict.fromkeys(("c.a", "r.p"), "author") | dict.fromkeys(("c.b", "r.q"), "authors")
ALIKE |= {"r.v": "price", "r.w": "hasPrice", "r.n": "age", "r.d": "works for", "r.t": "name"}


def small_graph(names, *, typed):
    """The items of `form_strategies`. If `typed`, each relation implies its classes."""
    lines = [f':{item} rdfs:label "{name}" .' for item, name in names.items()]
    lines += [f':m.n{n} rdfs:label "Node{n}" .' for n in range(5)]
    lines += [":m.n0 a :c.a . :m.n1 a :c.b . :m.n0 :r.p :m.n1 . :m.n1 :r.q :m.n0 ."]
    lines += [":m.n2 a :c.a . :m.n3 a :c.b ."] if typed else [":m.n2 :r.p :m.n3 ; :r.q :m.n3 ."]
    for node in ("m.n0",) if typed else ("m.n0", "m.n2"):
        lines += [f":{node} :r.{r} {', '.join(vs)} ." for r, vs in form_strategies.STORED.items()]
    return graph("\n".join(lines))


def nodes_in(asked):
    return {type(part) for form in asked for part in forms.walk(form)}


def without_hidden_columns(form):
    """The values of groups count only where the groups are the answer."""
    shown = forms.group_of(form)

    def change(part):
        is_hidden = isinstance(part, forms.Group) and part != shown
        return replace(part, values=()) if is_hidden else part

    return forms.transform(form, change)


def values_in(form):
    """Less those that may become words: "no", "one", "last year", "percentage"."""
    texts = [value.text.lstrip("-") for value in forms.literals_of(form)]
    texts += [part.when for part in forms.walk(form) if isinstance(part, forms.DateTest)]
    return [text for text in texts if text not in ("0", "1", "100")]


GRAPHS = pytest.mark.parametrize(("names", "typed"), [(NAMES, False), (ALIKE, True)])


@GRAPHS
def test_random_forms_read_differently_and_say_every_part(names, typed):
    kb, seen = small_graph(names, typed=typed), []

    @settings(phases=[Phase.generate], max_examples=50)
    @given(st.lists(form_strategies.extended | form_strategies.classic, min_size=8, max_size=8))
    def collect(asked):
        seen.extend(asked)

    collect()
    assert len(nodes_in(seen)) > 20
    # `meaning` does not know all that is the same, such as a product in either order.
    for text, *alike in collisions(seen, kb):
        with suppress(FormError):
            assert rows_of(alike[0], kb) == rows_of(alike[1], kb), text
    for whole, text in zip(seen, readings(seen, kb), strict=True):
        form = without_hidden_columns(whole)
        words = [*values_in(form), *(f"Node{node[-1]}" for node in forms.entities_of(form))]
        if not typed:
            items = [*forms.classes_of(form), *(step.id for step in forms.relations_of(form))]
            words += [names[item] for item in items]
        assert [word for word in words if word not in text] == [], to_text(form)
        assert text.count("(") == text.count(")")
        if columns := headings(whole, kb):
            assert len(set(columns)) == len(columns) == len(forms.columns_of(whole))


def around(inner, others):
    """Each operator on each inner form: near misses, which random forms seldom are."""
    link, number, one = Relation("r.p"), (Relation("r.n"),), Literal("1", XSD + "integer")
    linked = forms.Count(Join(link, It()))
    for form in inner:
        for step in (link, link.flipped(), Relation("r.q"), Relation("r.q", reverse=True)):
            yield Join(step, form)
        for node, other in itertools.product((And, Or, forms.Minus), others):
            yield from (node(form, other), node(other, form))
        yield forms.Superlative("ARGMAX", form, number)
        yield forms.Extremes("ARGMAX", form, linked)
        yield forms.Extremes("ARGMAX", others[0], forms.Count(And(form, Join(link, It()))))
        yield forms.Having(form, "ge", linked, one)
        yield forms.Having(others[0], "ge", forms.Count(And(form, Join(link, It()))), one)
        yield forms.First(1, forms.Ordered("DESC", form, forms.follow(It(), number)))
        yield forms.Versus("gt", number, forms.follow(form, number))
        yield forms.Versus("gt", number, forms.Aggregate("MAX", form, number))


@GRAPHS
def test_forms_that_differ_only_in_their_brackets_read_differently(names, typed):
    atoms = [Class("c.a"), Entity("m.n1"), parse("(gt r.n 1)")]
    once = list(around(atoms, atoms))
    twice = list(around(once, atoms))
    outer = [node(form) for form in atoms + once for node in (forms.Count, forms.Ask)]
    assert not collisions([*atoms, *once, *twice, *outer], small_graph(names, typed=typed))


def test_forms_that_read_alike_have_the_same_rows(store):
    """What a reading leaves out, as a junction table or a link, changes no result."""
    alike = defaultdict(list)
    with store.consistent():
        asked = [store.resolve(parse(text)) for text in dict.fromkeys(near_misses())]
        for form, text in zip(asked, readings(asked, store), strict=True):
            alike[text].append(form)
        shared = {text: group for text, group in alike.items() if group[1:]}
        assert len(shared) > 100
        for text, (first, *others) in shared.items():
            expected = rows_of(first, store)
            assert [to_text(f) for f in others if rows_of(f, store) != expected] == [], text
    assert not [text for text in alike if "thing" in text]


def test_a_form_about_an_extension_is_simplified_to_one_with_the_same_rows(store):
    simplifier, changed = Simplifier(Glossary(store)), 0
    with store.consistent():
        for form in (store.resolve(parse(text)) for text in about_an_extension()):
            simple = simplifier.simplified(form)
            assert rows_of(simple, store) == rows_of(form, store), to_text(form)
            changed += simple != form
    assert changed > 50


@pytest.fixture(scope="module")
def random_tables(tmp_path_factory):
    """Four tables as a graph, and well-typed forms with every operator."""
    path = write(tmp_path_factory.mktemp("tables") / "tables.ttl", turtle(random_rows(1)))
    kb = open_kb(path, Registry())
    return kb, [kb.resolve(parse(Forms(seed).form())) for seed in range(400)]


def test_a_simplified_form_has_the_same_rows(random_tables):
    kb, asked = random_tables
    simplifier, compared = Simplifier(Glossary(kb)), 0
    for form in asked:
        if (simple := simplifier.simplified(form)) != form:
            with suppress(FormError):
                expected = rows_of(form, kb)
                assert rows_of(simple, kb) == expected, to_text(form)
                compared += bool(expected)
    assert compared > 50


def test_every_operator_is_read_headed_and_drawn(random_tables):
    kb, asked = random_tables
    assert nodes_in(asked) | {forms.During} == form_strategies.NODES
    first = {}
    for form, text in zip(asked, readings(asked, kb), strict=True):
        if (other := first.setdefault(text, form)) != form:
            assert rows_of(form, kb) == rows_of(other, kb), text
        assert text.count("(") == text.count(")")
        unsaid = [value for value in values_in(without_hidden_columns(form)) if value not in text]
        assert not unsaid, to_text(form)
        columns = headings(form, kb) or []
        assert len(set(columns)) == len(forms.columns_of(form))
        drawn = query_graph(form, kb)
        labels = " ".join(node.label for node in drawn.nodes)
        assert all(value.text in labels for value in forms.literals_of(form)), to_text(form)


@pytest.mark.parametrize("operator", ["AND", "OR"])
def test_the_longest_and_deepest_forms_are_read(operator, library):
    def nested(numbers):
        half = len(numbers) // 2
        if not half:
            return f"(JOIN :age {numbers[0]})"
        return f"({operator} {nested(numbers[:half])} {nested(numbers[half:])})"

    wide = reading(f"(MINUS :Person {nested(range(1000, 1750))})", library)
    assert all(str(number) in wide for number in range(1000, 1750))
    deep = reading("(JOIN (R :hasManager) " * 38 + ":austen" + ")" * 38, library)
    assert deep.count("manager") == 38


ODD_WORDS = "a id is has of in no number name date by the 2 % été 名 categories ref".split()


@pytest.mark.parametrize("seed", range(6))
def test_any_label_gives_a_reading(seed):
    chance = random.Random(seed)
    names = {item: " ".join(chance.sample(ODD_WORDS, chance.randint(1, 3))) for item in NAMES}
    kb, atoms = small_graph(names, typed=True), [Class("c.a"), parse("(JOIN r.n 1)")]
    tables = ["(GROUP c.a (BY r.t (YEAR r.d)) (SUM IT r.n))", "(TABLE c.b IT (JOIN r.q r.t))"]
    asked = [*around(atoms, atoms), *map(parse, tables)]
    assert not collisions(asked, kb)
    assert [len(set(headings(form, kb))) for form in asked[-2:]] == [3, 2]


def test_a_name_cannot_pass_for_the_words_of_a_reading():
    kb = graph(
        """:m.b a :c.book ; :r.topic :m.1, :m.2, :m.3, :m.4, :m.5, :m.6 ; rdfs:label "B" .
        :m.1 rdfs:label "War" . :m.2 rdfs:label "Peace" . :m.3 rdfs:label "War or Peace" .
        :m.4 rdfs:label "a book" . :m.5 rdfs:label "1984" . :c.book rdfs:label "book" .
        :r.topic rdfs:label "topic" ."""
    )
    ends = ["(OR m.1 m.2)", "m.3", "m.4", "c.book", "m.5", "1984", "m.6"]
    assert [reading(f"(JOIN r.topic {end})", kb).partition(" is ")[2] for end in ends] == [
        "War or Peace",
        "'War or Peace'",
        "'a book'",
        "a book",
        "'1984'",
        "1984",
        "[m.6]",
    ]


TOWNS = """
:a a :City ; rdfs:label "Springfield"@en ; :country :usa ; :state :il .
:b a :City ; rdfs:label "Springfield" ; :country :usa ; :state :oh .
:c a :Band ; rdfs:label "Springfield" .
:d a :City ; rdfs:label "Salem" ; :county :clark1 ; :zip "97301" .
:e a :City ; rdfs:label "Salem" ; :county :clark2 ; :zip "01970" .
:f a :City ; rdfs:label "Twin" ; :state :oh . :g a :City ; rdfs:label "Twin" ; :state :oh .
:h a :City ; rdfs:label "Dover" . :i a :City ; rdfs:label "Dover" .
:il a :State ; rdfs:label "Illinois" ; :capital :h . :oh a :State ; rdfs:label "Ohio" .
:usa rdfs:label "USA" . :clark1 rdfs:label "Clark" . :clark2 rdfs:label "Clark" .
:j a :City ; rdfs:label "Akron" ; :state :oh .
"""


@pytest.fixture(params=["file", "endpoint"])
def towns(request):
    kb, queries = graph(TOWNS), []
    if request.param == "file":
        yield kb, queries
        return
    store = pyoxigraph.Store()
    store.load(path="graph.ttl")
    with scripted(store, lambda _, query: queries.append(query)) as url:
        options = {"kb.namespace": "http://example.org/", "kb.cache": False}
        yield open_kb(url, Registry(), changes=overriding(options)), queries


def test_namesakes_are_told_apart_by_class_and_neighbour(towns):
    kb, queries = towns
    asked = [Entity(node) for node in "abcdefhij"]
    expected = [
        "Springfield (the city with state Illinois)",
        "Springfield (the city with state Ohio)",
        "Springfield (the band)",
        'Salem (the city with zip "97301")',
        'Salem (the city with zip "01970")',
        "Twin (the city [f])",
        "Dover (the city that is the capital of Illinois)",
        "Dover (the city [i])",
        "Akron",
    ]
    assert [readings([form], kb)[0] for form in asked] == expected
    sent = len(queries)
    assert readings(asked, kb) == expected
    assert len(queries) == sent


def test_every_entity_is_described_unlike_the_others(towns):
    found = descriptions([*"abcdefghij", "absent"], towns[0])
    assert len(set(found.values())) == 11
    assert found["a"] == "Springfield (the city with state Illinois)"
    assert (found["j"], found["absent"]) == ("Akron (the city with state Ohio)", "[absent]")


def test_names_that_are_made_from_iris_are_told_apart_among_those_given():
    facts = "<urn:fr:Paris> a :City ; :country :France . <urn:us:Paris> a :City ; :country :Usa ."
    path = write("iris.ttl", PREFIXES + facts)
    kb = open_kb(path, Registry(), changes=overriding({"kb.names_from_iris": True}))
    assert readings([Entity("<urn:fr:Paris>"), Entity("<urn:us:Paris>")], kb) == [
        "'paris' (the city with country 'france')",
        "'paris' (the city with country 'usa')",
    ]


def test_a_table_that_is_named_by_a_verb_is_no_namesake_of_its_object():
    kb = graph(""":a a :pets . :b a :has_pet . :has_pet rdfs:label "has pet" .""")
    assert [reading(name, kb) for name in (":pets", ":has_pet")] == [
        "the pets",
        "the 'has pet' records",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(AND film.film (JOIN film.film.directed_by m.1))", "the films directed by Ann"),
        ("(AND film.film (JOIN film.film.genre m.1))", "the films whose genre is Ann"),
        ("(JOIN film.film.genre m.1)", "the things whose genre [of films] is Ann"),
        (
            "(JOIN (R film.film.genre) (JOIN film.film.directed_by m.1))",
            "the genres [of films] of the things directed by Ann",
        ),
        ("(OR film.genre music.genre)", "the genres [film] or the genres [music]"),
        ("base.reviews.film", "the films [base.reviews]"),
    ],
)
def test_dotted_ids_are_qualified_only_where_they_collide(text, expected):
    classes = ["film.film", "film.genre", "music.album", "music.genre", "base.reviews.film"]
    relations = {
        "film.film.directed_by": RelationInfo("film.film"),
        "film.film.genre": RelationInfo("film.film", "film.genre"),
        "music.album.genre": RelationInfo("music.album", "music.genre"),
    }
    schema = Schema(relations, dict.fromkeys(classes, ()), domains={"film.film": "film"})
    glossary = Glossary(SimpleNamespace(schema=schema, shortened=str))
    found = read(parse(text), glossary, {"m.1": Named("Ann")})
    assert found.removesuffix(", leaving out Ann") == expected
