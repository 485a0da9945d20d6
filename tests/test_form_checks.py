"""What is refused before or after a form runs, and the SPARQL that users are shown."""

from pathlib import Path

import pyoxigraph
import pytest

import kbqa
from helpers import PREFIXES, graph, write
from kbqa.config.merging import overriding
from kbqa.data.schema_file import read_schema_file
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.forms import Relation, parse
from kbqa.inspection.type_check import why_inapplicable
from kbqa.surveying.opening import open_kb
from kbqa_plugins.kbs.sparql import rows
from servers import scripted

BOOKS = """
:emma a :Book; rdfs:label "Emma"; :author :austen; :pages 400; :price "€9"; :fee "$3";
    :cost "9"^^:euro; :published "1815-12-23"^^xsd:date; :code 7; :reads "PT9H"^^xsd:duration .
:sanditon a :Book; rdfs:label "Sanditon"; :author :austen; :pages 120; :price "€7"; :fee "$4";
    :cost "900"^^:yen; :published "1817-03-18"^^xsd:date; :code "n/a", "none" .
:austen a :Author; rdfs:label "Jane Austen" .
:bronte a :Author . :eliot a :Critic . :woolf a :Critic, :Author; :award :femina .
:weight a owl:DatatypeProperty .
"""


@pytest.fixture
def books():
    return write("books.ttl", PREFIXES + BOOKS)


@pytest.mark.parametrize(
    ("form", "reason"),
    [
        ("(SUM :Book rdfs:label)", "are text, .* no sum or average. If they are numbers"),
        ("(AVG :Book :published)", "are dates, .* a relation that gives numbers"),
        ("(SUM :Book :reads)", "are durations, .* no sum"),
        ("(ROW (COUNT :Book) (SUM :Book :author))", "leads to things, .* Add the relation"),
        ("(TABLE :Author IT (AVG (JOIN :author IT) rdfs:label))", "no sum or average"),
        ("(WITHIN :pages 1996)", "not dates. Compare a year that is a number with"),
        ("(COUNT (BEFORE rdfs:label 1996))", "are text, .* not dates"),
        ("(ASK (AFTER :author 1996))", "leads to things"),
        ('(MINUS :Book (CONTAINS :author "Jane"))', "leads to things, .* rdfs:label"),
        ("(ASC :Book :author)", "leads to things"),
        ("(DESC :Book IT)", "IT leads to things"),
        ("(MAX :Author (R :author))", r"\(R :author\) leads to things"),
        ("(MINUS :Book (ARGMAX :Book rdfs:label))", "are text"),
        ("(SUM :Book :cost)", r"different units \(euro, yen\)"),
        ("(FIRST 1 (ASC :Book :cost))", "different units"),
        ("(gt :price (AVG :Book :fee))", r"different units \(€, \$\)"),
        ("(gt :published (AVG :Book :pages))", r"are dates, and those of \(AVG ...\) are numbers"),
        ("(gt :pages (JOIN :author :austen))", "are things, so they do not compare"),
        ("(OR :Author (gt :published 1816))", "1816 is not one. .* AFTER"),
        ("(HAVING :Author (gt (COUNT (JOIN :author IT)) 1816-01-01))", "numbers, and 1816-01-01"),
        ('(HAVING :Book (eq :author "Jane Austen"))', "things, and Jane Austen is not one"),
        ('(HAVING :Book (eq :pages "many"))', "numbers, and many is not one"),
        ("(HAVING (JOIN (R :published) :Book) (lt IT 3))", "dates, and 3 is not one"),
        ("(SUM :Book :pagse)", "no facts of :pagse"),
        ("(JOIN :pages :emma)", "are numbers, and :emma is not one"),
        ("(COUNT (JOIN :pages :Author))", ":pages leads to numbers, and is joined to things"),
        ('(JOIN :author "Jane Austen")', "are things, and Jane Austen is not one"),
        ("(JOIN :published 1815)", "are dates, and 1815 is not one"),
        ("(JOIN (R :author) (JOIN (R :pages) :Book))", "leads to things, and is joined to numbers"),
        ("(JOIN :author :emma)", "leads to things of class :Author, and :emma is of class :Book"),
        ("(JOIN (R :author) :austen)", "from things of class :Book.* Turn the relation round"),
        ("(MINUS :Book (JOIN :author :emma))", ":emma is of class :Book"),
        ("(ASK (AND :Author (gt :pages 3)))", "this set is of class :Author. Use another"),
        ("(TABLE :Author IT :pages)", ":pages leads from things of class :Book"),
        ("(SUM :Book (JOIN :author :pages))", "this set is of class :Author"),
    ],
)
def test_an_operator_that_cannot_apply_is_an_error_with_its_fix(books, form, reason):
    with pytest.raises(kbqa.InputError, match=reason):
        kbqa.query(books, form)


@pytest.mark.parametrize(
    ("form", "answers"),
    [
        ("(SUM :Book :weight)", []),
        ("(JOIN :author :bronte)", []),
        ("(JOIN :author :unheard_of)", []),
        ("(JOIN (R :award) :bronte)", []),
        ("(JOIN :author :eliot)", []),
        ('(JOIN :pages "n/a")', []),
        ("(ASK (AND :austen (gt :pages 3)))", ["false"]),
        ("(ASK (gt :weight 3))", ["false"]),
        ("(COUNT (AFTER :published 1900))", ["0"]),
        ("(SUM :Book :code)", ["7"]),
        ("(MIN :Book rdfs:label)", ["Emma"]),
        ('(COUNT (STARTS :pages "4"))', ["1"]),
        ('(COUNT (HAVING :Book (eq :pages "400")))', ["1"]),
        ("(COUNT (HAVING :Book (eq :author :austen)))", ["2"]),
        ("(COUNT (gt :price (AVG :Book :price)))", ["1"]),
    ],
)
def test_an_operator_that_applies_is_answered(books, form, answers):
    assert kbqa.query(books, form) == answers


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        ("<http://other.org/Emma_(novel)>", {}),
        ("<urn:isbn:0141439580>", {}),
        ("<mailto:ann@example.org>", {}),
        ("<http://example.org/emma>", {"kb.namespace": "http://example.org/"}),
        ("<http://example.org/st.louis>", {"kb.namespace": "http://example.org/"}),
        ("<http://example.org/0012>", {"kb.namespace": "http://example.org/"}),
    ],
)
def test_an_id_in_a_result_can_be_pasted_into_a_form(node, settings):
    file = write("ids.ttl", f"{PREFIXES}{node} a :Book; :pages 400 . :ann :likes {node} .")
    (found,) = kbqa.query(file, ":Book", overrides=settings)
    (ann,) = kbqa.query(file, f"(JOIN :likes {found})", overrides=settings)
    assert ann.endswith("ann")
    assert kbqa.query(file, f"(JOIN (R :pages) {found})", overrides=settings) == ["400"]


def test_the_size_of_a_relation_does_not_change_its_cardinality():
    facts = [f":n{n} :code {n}; :tag {n} ." for n in range(10_050)]
    kb, store = graph("\n".join([*facts, ":n9999 :tag -1 ."])), pyoxigraph.Store()
    store.load(path="graph.ttl")
    steps = [Relation(name, reverse) for name in ("code", "tag") for reverse in (False, True)]
    with scripted(store) as url:
        settings = overriding({"kb.namespace": "http://example.org/"})
        for backend in (kb, open_kb(url, Registry(), changes=settings)):
            assert list(map(backend.fans_out, steps)) == [False, False, True, False]


def test_init_writes_cardinality_and_its_owner_may_widen_it(books):
    kbqa.init(books, out="data", questions=10)
    file = Path("data/schema.yaml")
    stated = {name: e.cardinality for name, e in read_schema_file(file).relations.items()}
    assert (stated[":author"], stated[":code"]) == ("many-to-one", "one-to-many")
    file.write_text(file.read_text().replace("many-to-one", "many-to-many"))
    kb = open_kb("data/kb.ttl", Registry())
    assert kb.fans_out(Relation(kb.id(":author"))) and not kb.fans_out(Relation(kb.id(":pages")))


def test_the_usual_check_reads_no_facts(monkeypatch):
    kb = graph(BOOKS)
    form = kb.resolve(parse("(DESC (gt pages (AVG Book pages)) published)"))
    monkeypatch.setattr(kb, "facts", lambda *_: pytest.fail("facts were read"))
    assert not why_inapplicable(form, kb.execute(form), kb)


def test_a_superlative_over_integers_is_short_and_one_over_mixed_values_keeps_its_casts():
    kb = graph(BOOKS)
    plain, mixed = (kb.sparql(parse(f"(ARGMAX Book {name})")) for name in ("pages", "code"))
    assert len(plain) < 500 and "xsd:" not in plain and ":pages ?pages" in plain
    assert "xsd:double(" in mixed and "isNumeric(" in mixed


def test_names_with_several_dots_are_shown_so_that_oxigraph_reads_them():
    kb, store = graph("<http://example.org/a> a <http://example.org/x.y.z> ."), pyoxigraph.Store()
    store.load(path="graph.ttl")
    assert len(list(store.query(kb.sparql(parse("x.y.z"))))) == 1


def nested(depth):
    form = "c.a"
    for _ in range(depth):
        form = f"(ARGMAX c.a (COUNT (AND (JOIN r.p IT) {form})))"
    return form


@pytest.mark.parametrize(
    ("within", "past", "limit"),
    [
        (nested(3), nested(4), "limit of 3"),
        (f"(TABLE c.a{' r.p' * 30})", f"(TABLE c.a{' r.p' * 31})", "1 to 30 columns"),
        (f"(ROW{' (COUNT c.a)' * 30})", f"(ROW{' (COUNT c.a)' * 31})", "1 to 30 columns"),
        ("(FIRST 1000000 (ASC c.a r.v))", "(FIRST 1000001 (ASC c.a r.v))", "1 to 1,000,000"),
    ],
    ids=["measures", "table", "row", "first"],
)
def test_a_form_past_a_limit_is_refused_without_a_graph(within, past, limit):
    parse(within)
    with pytest.raises(FormError, match=limit):
        parse(past)


def test_a_table_of_too_many_rows_is_refused_before_any_is_built(monkeypatch):
    kb = graph(f":m.1 a :c.a; :r.v {', '.join(map(str, range(100)))} .")
    with pytest.raises(FormError, match="limit of 1,000,000 rows"):
        kb.rows(parse(f"(TABLE c.a{' r.v' * 30})"))

    store = pyoxigraph.Store()
    store.load(path="graph.ttl")
    monkeypatch.setattr(rows, "MAX_ROWS", 100)
    with scripted(store) as url:
        kb = open_kb(url, Registry(), changes=overriding({"kb.namespace": "http://example.org/"}))
        assert len(kb.rows(parse("(TABLE c.a r.v)"))) == 100
        with pytest.raises(FormError, match="limit of 100 rows"):
            kb.rows(parse("(TABLE c.a r.v r.v)"))
