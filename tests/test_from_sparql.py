"""Converted queries against the queries themselves, on Oxigraph."""

import random
import re

import pyoxigraph
import pytest
import yaml

from helpers import write
from kbqa import forms
from kbqa.discovery.registry import Registry
from kbqa.forms.literals import XSD
from kbqa.surveying.opening import open_kb
from kbqa_plugins.readers.from_sparql import converted

PROLOGUE = f"PREFIX : <urn:> PREFIX xsd: <{XSD}> "
# Books share authors, pages and titles; some have several authors, tags or scores, and some none.
BOOKS = """
:ann a :Author; :name "Ann Lee"; :from :uk; :born "1950-03-01"^^xsd:date; :knows :bob, :cy .
:bob a :Author; :name "Bob Ray"; :from :us; :born "1961-12-31"^^xsd:date; :knows :ann .
:cy a :Author; :name "Cy Poe"; :from :uk; :born "1962-01-01"^^xsd:date; :knows :di, :cy .
:di a :Author; :name "Di Lee"; :mail "di@a.org", "lee@b.com" .
:uk a :Land; :name "Britain" . :us a :Land; :name "America" . :fr a :Land; :name "France" .
:b1 a :Book; :title "Salt"; :by :ann; :pages 100; :read 120; :tag "sea", "war"; :score 1, 5;
    :price [ :amount 9.5 ]; :inPrint true .
:b2 a :Book; :title "Sand OR Snow"; :by :ann, :bob; :pages 300; :read 20; :tag "sea"; :score 5;
    :price [ :amount 4.0 ]; :inPrint false .
:b3 a :Book; :title "Iron"; :by :bob; :pages 100; :tag "love"; :score 3, 4; :price [ :amount 7.0 ] .
:b4 a :Book; :title "Iron"; :by :cy; :pages 250; :read 250; :editor :ann .
:b5 a :Book; :title "Moss"; :by :ann; :pages 410; :editor :ann .
:b6 a :Book .
:f1 a :Film; :title "Rust"; :by :cy; :tag "war" .
:Film <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Book .
"""

CONVERTED = """
SELECT ?x { { ?x :by :bob } UNION { ?x :tag "war" } }
SELECT ?x { ?x a :Book { ?x :by :cy } UNION { ?x :score ?s } UNION { ?x :read ?r FILTER(?r > 99) } }
SELECT ?x { { ?x :by ?a } UNION { ?x :editor ?a } ?a :from :uk; :knows :bob }
SELECT ?x { ?x :pages ?p FILTER(?p < 200 || ?p > 400) }
SELECT ?x { ?x :pages ?p; :tag ?t FILTER(?p > 200 || ?t = "love") }
SELECT ?x { ?x :tag ?t FILTER(?t IN ("war", "love")) }
SELECT ?x { ?x a :Book; :tag ?t FILTER(?t NOT IN ("sea", "love")) }
SELECT ?x { ?x a :Book; :tag ?t FILTER(?t != "sea") }
SELECT ?x { ?x a :Book; :by ?a FILTER(?a != :ann) }
SELECT ?x { ?x a :Book; :pages ?p FILTER(?p != 100 && !(?p > 300) && -5 < ?p) }
SELECT ?x { VALUES ?a { :bob :cy } ?x :by ?a }
SELECT ?x { ?x :by ?a; :tag ?t } VALUES (?a ?t) { (:ann "war") (:bob "love") }
SELECT ?x { VALUES ?c { :Film :Land } ?x a ?c }
SELECT ?x { VALUES ?x { :ann :b1 } ?x a :Author }
SELECT ?x { VALUES ?a { :ann } ?x :by ?a . ?a a :Land }
SELECT ?x { ?x :by ?a FILTER(?a = :ann) FILTER(?a = :bob) }
SELECT ?x { ?x :inPrint ?p FILTER(!?p) }
SELECT ?x { ?x :title 'Sand OR Snow' }
SELECT ?x { ?x a :Book MINUS { ?x :by :ann } }
SELECT ?x { ?x a :Author FILTER NOT EXISTS { [] :by ?x } }
SELECT ?x { ?x a :Book FILTER(!EXISTS { ?x :by ?a FILTER NOT EXISTS { ?a :from :uk } }) }
SELECT ?x { ?x a :Author FILTER EXISTS { ?b :by ?x; :pages ?p FILTER(?p > 280) } }
SELECT ?x { ?x a :Book; :by ?a FILTER NOT EXISTS { ?x :editor ?a } }
SELECT ?x { ?x a :Book; :by ?a MINUS { ?a :from :uk } }
SELECT ?x { ?x a :Book OPTIONAL { ?x :tag ?t } FILTER(!BOUND(?t)) }
SELECT ?x { ?x a :Book OPTIONAL { ?x :tag ?t } FILTER(BOUND(?t)) }
SELECT ?x { ?x a :Book OPTIONAL { ?x :tag ?t } }
SELECT ?x { ?x a :Book; :pages ?p FILTER NOT EXISTS { ?y a :Book; :pages ?q FILTER(?q > ?p) } }
SELECT ?x { ?x a :Book; :price [] }
SELECT ?x { ?x :by ?a; :editor ?a; a :Book }
SELECT ?x { ?x a :Author; :knows ?y . ?y :knows ?x }
SELECT ?x { :b2 :by ?a . ?x :by ?a; a :Book . :ann :knows :bob }
SELECT ?x { ?x :by ?a . ?y :by ?a; :tag "love" FILTER(?x != ?y) ?x a :Book }
SELECT ?x { :ann :knows/:knows ?x }
SELECT ?x { :b1 :by/^:by ?x }
SELECT ?x { :ann ^(:by|:editor)/:title ?x }
SELECT ?x { ?x :price/:amount ?p FILTER(?p >= 7) }
SELECT ?x { ?x a :Book; :pages ?p; :read ?r FILTER(?r >= ?p) }
SELECT ?x { ?x a :Book; :pages ?p; :read ?r FILTER(?r = ?p) }
SELECT ?x { :b4 :pages ?q . ?x :pages ?p FILTER(?p > ?q) }
SELECT ?p { ?x :by :ann; :pages ?p FILTER(?p > 100) }
SELECT ?s { :b1 :score ?s FILTER(?s > 2) }
SELECT ?x { ?x :born ?d FILTER(YEAR(?d) <= 1961) }
SELECT ?x { ?x :born ?d FILTER(YEAR(?d) >= 1961 && YEAR(?d) != 1962) }
SELECT ?x { ?x :born ?d FILTER(YEAR(?d) = 1950 || ?d >= "1962-01-01"^^xsd:date) }
SELECT ?x { ?x :name ?n FILTER CONTAINS(?n, "Lee") }
SELECT ?n { ?x a :Author; :name ?n FILTER STRENDS(LCASE(STR(?n)), "lee") }
SELECT ?x { ?x a :Author; :name ?n FILTER(!STRSTARTS(UCASE(?n), UCASE("a"))) }
SELECT ?x { ?x :mail ?m FILTER REGEX(?m, "\\\\.COM$", "i") }
SELECT ?x { ?x :title ?t FILTER REGEX(?t, "^Sa|oss") }
SELECT (COUNT(*) AS ?n) { ?x a :Book }
SELECT (COUNT(*) AS ?n) { ?x :by :ann; :title ?t }
SELECT (COUNT(DISTINCT ?a) AS ?n) { ?x a :Book; :by ?a; :tag [] }
SELECT (COUNT(?x) AS ?n) { SELECT DISTINCT ?x { { ?x :by :ann } UNION { ?x :by :bob } } }
SELECT (SUM(?p) AS ?n) { ?x a :Book; :pages ?p }
SELECT (SUM(?s) AS ?n) { ?x :score ?s }
SELECT (AVG(?p) AS ?n) { ?x :pages ?p FILTER(?p > 100) FILTER EXISTS { ?x :by [] } }
SELECT (MIN(?p) AS ?l) (MAX(?p) AS ?h) (COUNT(?x) AS ?n) { ?x :by :ann; :pages ?p }
SELECT (MAX(?p) AS ?n) { ?x a :Book; :by ?a; :price/:amount ?p }
SELECT ?a (COUNT(?x) AS ?n) { ?x a :Book; :by ?a } GROUP BY ?a
SELECT ?a (COUNT(?x) AS ?n) { ?a a :Author OPTIONAL { ?x :by ?a } } GROUP BY ?a
SELECT ?m (SUM(?p) AS ?n) { ?x :by ?a; :pages ?p . ?a :name ?m } GROUP BY ?a ?m
SELECT ?m (COUNT(*) AS ?n) { ?x a :Book; :by ?a . ?a :name ?m } GROUP BY ?m
SELECT ?p (COUNT(*) AS ?n) { ?x :pages ?p; a :Book } GROUP BY ?p
SELECT ?x (AVG(?s) AS ?n) { ?x :score ?s } GROUP BY ?x
SELECT (COUNT(?x) AS ?n) { ?x a :Book; :by ?a } GROUP BY ?a
SELECT ?a { ?x a :Book; :by ?a } GROUP BY ?a HAVING(COUNT(?x) > 1 && COUNT(*) != 3)
SELECT ?a { ?x a :Book; :by ?a } GROUP BY ?a HAVING(COUNT(?x) = 1 || COUNT(?x) > 2)
SELECT ?a { ?x :by ?a; :pages ?p } GROUP BY ?a HAVING(MAX(?p) > MIN(?p))
SELECT ?a { ?x a :Book; :by ?a } GROUP BY ?a ORDER BY DESC(COUNT(?x)) LIMIT 2
SELECT ?a (AVG(?p) AS ?n) { ?x :by ?a; :pages ?p } GROUP BY ?a ORDER BY DESC(?n)
SELECT ?x { ?x a :Book; :pages ?p } ORDER BY DESC(?p) LIMIT 3
SELECT ?t { ?x a :Book; :title ?t; :pages ?p } ORDER BY DESC(?p) LIMIT 3
SELECT ?x ?p { ?x a :Book; :price/:amount ?p } ORDER BY ?p LIMIT 2
SELECT DISTINCT ?p { ?x :by :ann; :pages ?p } ORDER BY DESC(?p)
SELECT DISTINCT ?a { ?x :by ?a; :pages ?p; :tag [] . ?a a :Author } ORDER BY ?p ?a
SELECT DISTINCT ?a { ?x a :Book; :by ?a; :pages ?p } ORDER BY DESC(?p) LIMIT 2
SELECT ?n { ?x a :Land; :name ?n } ORDER BY DESC(?n)
SELECT ?x ?r { ?x :by :ann OPTIONAL { ?x :read ?r } } ORDER BY DESC(?r)
ASK { :b1 :by :ann }
ASK { :b1 :by :bob }
ASK { :ann a :Author . :b6 :by [] }
ASK { :b1 :pages ?p . :b2 :pages ?q FILTER(?p < ?q) }
ASK { { :b1 :by :bob } UNION { :b2 :by :bob } }
ASK { ?x a :Land FILTER NOT EXISTS { ?a :from ?x } }
ASK { SELECT ?a { ?x a :Book; :by ?a } GROUP BY ?a HAVING(COUNT(?x) > 3) }
SELECT ?x ?a ?t { ?x a :Book; :by ?a; :tag ?t }
SELECT * { ?x a :Book OPTIONAL { ?x :tag ?t } OPTIONAL { ?x :by/:name ?n } }
SELECT ?n ?k { :ann :name ?n; :knows ?k }
SELECT ?n ?m { :di :name ?n OPTIONAL { :di :mail ?m } }
SELECT ?t ?n { ?x :title ?t; :by ?a . ?a :name ?n . ?x a :Film }
SELECT ?x ?a { ?x :by ?a . ?a :from :uk }
SELECT ?x ?a { ?x :by ?a FILTER(?a = :bob) }
SELECT ?x { ?x a :Author FILTER NOT EXISTS { ?x :knows ?x } }
SELECT ?x ?p ?r { ?x a :Book; :pages ?p; :read ?r FILTER(?p > ?r && ?p < 400) }
SELECT ?x ?n { ?x :name ?n FILTER CONTAINS(?n, "Lee") }
SELECT ?y { ?x :by :ann BIND(?x AS ?y) FILTER EXISTS { ?y :tag [] } }
SELECT ?a { { SELECT ?a { ?x :by ?a; a :Film } } ?x :by ?a; :pages 250 }
SELECT ?x { { SELECT (AVG(?p) AS ?m) { ?x :pages ?p } } ?x :pages ?p FILTER(?p > ?m) }
SELECT ?x { { SELECT (MAX(?p) AS ?m) { ?x :by :bob; :pages ?p } } ?x a :Book; :pages ?m }
SELECT ?x { { SELECT ?x { ?x a :Book; :pages ?p } ORDER BY DESC(?p) LIMIT 1 } ?x :by :bob }
SELECT ?a { { SELECT ?x { ?x :pages ?p } ORDER BY DESC(?p) LIMIT 2 } ?x :by ?a }
SELECT ?m ?n { ?a :name ?m { SELECT ?a (COUNT(*) AS ?n) { ?x a :Book; :by ?a } GROUP BY ?a } }
SELECT ?a { { SELECT ?a (COUNT(*) AS ?n) { ?x a :Book; :by ?a } GROUP BY ?a } FILTER(?n > 1) }
SELECT ?x { ?x :pages ?p FILTER(?p * 2 > 300) }
SELECT ?x { ?x a :Book; :pages ?p; :read ?r FILTER(?r / ?p >= 1 || ABS(?r - ?p) > 200) }
SELECT ?x { ?x a :Book; :pages ?p; :read ?r FILTER(?p / (?p - ?r) != 0) }
SELECT ?x { ?x a :Book; :pages ?p; :read ?r BIND(?p -20 - ?r AS ?l) FILTER(?l NOT IN (260, 3)) }
SELECT ?x { ?x a :Book; :pages ?p OPTIONAL { ?x :read ?r } FILTER(COALESCE(?r, 0) < ?p) }
SELECT ?x { :b4 :pages ?q . ?x a :Book; :pages ?p FILTER(?q / 2 > ?p) }
SELECT ?x { { SELECT (AVG(?p) AS ?m) { ?x :pages ?p } } ?x :pages ?p FILTER(?p > 1.5 * ?m) }
SELECT ?x ?c { ?x a :Book; :pages ?p; :price/:amount ?a BIND(?a / ?p AS ?k) BIND(-?k AS ?c) }
SELECT ?x (?p / (?p - ?r) AS ?c) { ?x a :Book; :pages ?p OPTIONAL { ?x :read ?r } }
SELECT ?t (ROUND(?r / ?p * 100) / 100 AS ?c) { ?x :title ?t; :pages ?p; :read ?r }
SELECT ?x { ?x a :Book; :pages ?p; :price/:amount ?a } ORDER BY DESC(?a / ?p) LIMIT 2
SELECT ?x { { SELECT ?x (?p * 2 AS ?d) { ?x :pages ?p } } FILTER(?d > 550) }
SELECT (?p - ?q AS ?d) { :b2 :pages ?p . :b1 :pages ?q }
ASK { :b1 :pages ?p . :b2 :pages ?q FILTER(?p * 3 = ?q) }
SELECT (SUM(?p * ?a) AS ?n) (MAX(?p - ?a) AS ?m) { ?x a :Book; :pages ?p; :price/:amount ?a }
SELECT (SUM(?r) / SUM(?p) AS ?n) { ?x :pages ?p; :read ?r }
SELECT (SUM(IF(?p > 200, 1, 0)) * 100 / COUNT(*) AS ?n) { ?x :pages ?p }
SELECT (AVG(IF(?r >= ?p, 1, 0)) AS ?n) { ?x :pages ?p; :read ?r }
SELECT (?a/?b AS ?n) {{SELECT (COUNT(*) AS ?a) {?x :by :cy}} {SELECT (COUNT(*) AS ?b) {?x a :Book}}}
SELECT (AVG(?n) AS ?m) { SELECT ?a (COUNT(*) AS ?n) { ?x a :Book; :by ?a } GROUP BY ?a }
SELECT ?a (SUM(?p - ?r) AS ?n) { ?x :by ?a; :pages ?p; :read ?r } GROUP BY ?a
SELECT ?a (SUM(IF(?p > 200, 1, 0)) / COUNT(*) AS ?n) { ?x :by ?a; :pages ?p } GROUP BY ?a
SELECT ?a { ?x :by ?a; :pages ?p } GROUP BY ?a HAVING(SUM(?p) / COUNT(*) > 220)
SELECT ?a { ?x :by ?a; :pages ?p } GROUP BY ?a ORDER BY DESC(MAX(?p) - MIN(?p)) LIMIT 1
SELECT ?x (YEAR(?d) AS ?y) { ?x a :Author; :born ?d }
SELECT ?x { ?x :born ?d FILTER(MONTH(?d) > 2 && MONTH(?d) != 12) }
SELECT ?x { ?x :born ?d FILTER(DAY(?d) = 31) }
SELECT ?x { ?x :born ?d FILTER(DAY(?d) <= 1) }
SELECT ?x { ?x :born ?d FILTER(SUBSTR(STR(?d), 1, 7) >= "1961-12") }
SELECT ?x { ?x :born ?d FILTER(YEAR(?d) < YEAR(NOW()) - 10) }
SELECT ?x (YEAR(NOW()) - YEAR(?d) AS ?n) { ?x :born ?d FILTER(?d < xsd:date(NOW())) }
SELECT ?a ?t (COUNT(?x) AS ?n) { ?x a :Book; :by ?a; :tag ?t } GROUP BY ?a ?t
SELECT ?a ?t (SUM(?p) AS ?n) { ?x :by ?a; :pages ?p OPTIONAL { ?x :tag ?t } } GROUP BY ?a ?t
SELECT (SUM(?p * 2) AS ?n) ?t { ?x :by ?a; :pages ?p; :tag ?t } GROUP BY ?a ?t
SELECT ?y (COUNT(*) AS ?n) { ?x a :Author; :born ?d } GROUP BY (YEAR(?d) AS ?y) ORDER BY ?y
SELECT ?m (COUNT(DISTINCT ?b) AS ?n) { ?x :born ?d; ^:by ?b } GROUP BY (SUBSTR(STR(?d), 1, 7) AS ?m)
SELECT ?a ?t { ?x :by ?a; :pages ?p; :tag ?t } GROUP BY ?a ?t ORDER BY DESC(SUM(?p)) LIMIT 2
SELECT ?a ?t { ?x a :Book; :by ?a; :tag ?t } GROUP BY ?a ?t HAVING(COUNT(*) > 1)
SELECT ?x { :ann :knows+ ?x }
SELECT ?x { :di ^:knows+ ?x }
SELECT ?x { :di :knows* ?x }
SELECT ?x { ?x :by/:knows? :cy }
SELECT ?x (COUNT(?y) AS ?n) { ?x a :Author; :knows+ ?y } GROUP BY ?x
SELECT ?x { ?x a :Author; :knows+ ?x }
SELECT ?x { ?x a/<http://www.w3.org/2000/01/rdf-schema#subClassOf>* :Book }
SELECT ?x { ?x a :Book; :pages ?p } ORDER BY DESC(?p) LIMIT 1 OFFSET 1
SELECT DISTINCT ?p { ?x a :Book; :pages ?p } ORDER BY ?p LIMIT 1 OFFSET 1
SELECT ?a { ?x :by ?a; :pages ?p } GROUP BY ?a ORDER BY DESC(SUM(?p)) OFFSET 2 LIMIT 1
"""

REFUSED = """
OFFSET | SELECT ?x { ?x a :Book; :pages ?p } ORDER BY ?p LIMIT 2 OFFSET 1
counts rows | SELECT ?x { ?x a :Book; :by ?a; :pages ?p } ORDER BY ?p LIMIT 1 OFFSET 1
more than one relation | SELECT ?x { :ann (:knows/:knows)+ ?x }
may have several | SELECT ?x { ?x :pages ?p; :by/:born ?d FILTER(?p * 10 > YEAR(?d)) }
fraction | SELECT ?x { ?x :pages ?p FILTER(xsd:integer(?p / 200) = 1) }
fraction | SELECT ?x { ?x :pages ?p BIND(?p / 200 AS ?h) FILTER(xsd:integer(?h) = 1) }
fraction | SELECT ?x ?i { ?x :pages ?p BIND(?p / 200 AS ?h) BIND(xsd:integer(?h) AS ?i) }
fraction | SELECT (SUM(xsd:integer(?h)) AS ?n) { ?x :pages ?p BIND(?p / 200 AS ?h) }
stored value | SELECT ?y { ?x a :Book; :pages ?p BIND(?p * 3 AS ?q) ?y :pages ?q }
UNION | SELECT ?x ?d { ?x :pages ?p { ?x :pages ?p BIND(?p * 2 AS ?d) } UNION { ?x :by :cy } }
with a month | SELECT (MONTH(?d) + 1 AS ?n) { :ann :born ?d }
with a month | SELECT (AVG(MONTH(?d)) AS ?n) { ?x :born ?d }
DAY | SELECT (DAY(?d) AS ?n) { :ann :born ?d }
FLOOR | SELECT (FLOOR(?p / 7) AS ?n) { :b1 :pages ?p }
COALESCE | SELECT (COALESCE(?m, ?n) AS ?c) { ?x :name ?n OPTIONAL { ?x :mail ?m } }
IF | SELECT (SUM(IF(?p > 200, ?p, 1)) AS ?n) { ?x :pages ?p }
several times | SELECT (SUM(?p * 2) AS ?n) { ?x a :Book; :by ?a; :pages ?p }
several | SELECT ?y (SUM(?p) AS ?n) { ?x :by/:born ?d; :pages ?p } GROUP BY (YEAR(?d) AS ?y)
is a variable | SELECT ?x { :ann ?r ?x }
STR | SELECT ?x { ?x a :Book; :pages ?p } ORDER BY STR(?p) LIMIT 1
no ORDER BY | SELECT ?x { ?x a :Book } LIMIT 2
more than one key | SELECT ?x { ?x a :Book; :pages ?p; :read ?r } ORDER BY ?p ?r LIMIT 1
no value | SELECT ?x { ?x a :Book } ORDER BY DESC(?x)
several times | SELECT (COUNT(?a) AS ?n) { ?x a :Book; :by ?a }
several times | SELECT (COUNT(*) AS ?n) { { ?x :by :ann } UNION { ?x :by :bob } }
several times | SELECT (SUM(?p) AS ?n) { ?x a :Book; :by ?a; :pages ?p }
several times | SELECT ?c (COUNT(?x) AS ?n) { ?x a :Book; :by/:from ?c } GROUP BY ?c
DISTINCT values | SELECT (SUM(DISTINCT ?p) AS ?n) { ?x :pages ?p }
its column | SELECT ?x ?a { ?x a :Book; :by ?a . ?a :from :uk }
its column | SELECT ?x ?t { ?x a :Book; :tag ?t FILTER(?t != "sea") }
its column | SELECT ?x ?a ?c { ?x a :Book; :by ?a . ?a :from ?c }
its column | SELECT ?x ?t ?r { ?x a :Book OPTIONAL { ?x :tag ?t; :read ?r } }
its column | SELECT ?x ?y { ?x a :Author; :knows ?y FILTER(?x != ?y) }
counts rows | SELECT ?x ?a { ?x a :Book; :by ?a; :pages ?p } ORDER BY ?p LIMIT 3
unbound | SELECT ?x { ?x a :Book OPTIONAL { ?x :read ?r } } ORDER BY ?r LIMIT 2
unbound | SELECT ?x { ?x a :Book; :pages ?p { FILTER(?p > 100) } }
shares no variable | SELECT ?x { ?x a :Book MINUS { ?y :by :ann } }
uses that value again | SELECT ?m { :di :mail ?m FILTER CONTAINS(?m, "org") }
IRI | SELECT ?x { ?x :by ?a FILTER CONTAINS(STR(?a), "ann") }
letter case | SELECT ?x { ?x :name ?n FILTER CONTAINS(LCASE(?n), "Lee") }
REGEX | SELECT ?x { ?x :name ?n FILTER REGEX(?n, "L.e") }
LANG | SELECT ?n { :ann :name ?n FILTER(LANG(?n) = "de") }
class as a thing | SELECT ?x { ?x :by :cy; a ?c FILTER(?c != :Film) }
Give it a class | SELECT ?x { ?x :by ?a }
UNDEF | SELECT ?x { ?x :by ?a VALUES ?a { :ann UNDEF } }
empty | SELECT ?x { ?x :by ?a VALUES ?a { } }
no operator | SELECT ?x { ?x a :Book FILTER(false) }
FROM | SELECT ?x FROM :g { ?x a :Book }
GRAPH | SELECT ?x { GRAPH :g { ?x a :Book } }
neither SELECT nor ASK | DESCRIBE :ann
does not parse | SELECT ?x { ?x a
"""


def loaded(path):
    store = pyoxigraph.Store()
    store.load(path=path)
    return open_kb(path, Registry()), store


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return loaded(write(tmp_path_factory.mktemp("books") / "books.ttl", PROLOGUE + BOOKS))


def distinct(rows):
    def plain(cell):
        return f"{float(cell):.6g}" if cell and re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell

    return list(dict.fromkeys(tuple(map(plain, row)) for row in rows))


def rows_of_query(store, query, names=None):
    found = store.query(query)
    if isinstance(found, pyoxigraph.QueryBoolean):
        return [(str(bool(found)).lower(),)]
    names = names or found.variables
    return distinct([row[name] and row[name].value for name in names] for row in found)


def rows_of_form(kb, form):
    form = kb.resolve(form)
    return distinct(kb.rows(form) if forms.is_table(form) else zip(kb.execute(form)))


@pytest.mark.parametrize("query", CONVERTED.strip().splitlines())
def test_a_form_gives_its_querys_rows(books, query):
    kb, store = books
    form, problem = converted(PROLOGUE + query)
    assert form, problem
    found = rows_of_form(kb, form)
    expected = rows_of_query(store, PROLOGUE + query, "xtn" if "SELECT *" in query else None)
    assert found == expected if "ORDER BY" in query else set(found) == set(expected)


@pytest.mark.parametrize("line", REFUSED.strip().splitlines())
def test_a_query_with_no_exact_form_is_refused_with_its_reason(line):
    reason, query = line.split(" | ", 1)
    form, problem = converted(PROLOGUE + query)
    assert form is None and reason in problem


@pytest.mark.parametrize(
    "query",
    [
        'SELECT ?x { ?x :title ?t; :pages ?p FILTER(xsd:string(?t) = "Iron" && ?p > 100) }',
        "SELECT ?x { :b1 :by ?a . ?x :by ?a FILTER(?x != :b1) }",
        "SELECT ?a { ?x :by ?a; :price [ :amount ?p ] . ?a :from :uk } ORDER BY ?p LIMIT 1",
        "SELECT ?x { SELECT ?x { ?x a :Book; :pages ?p } ORDER BY DESC(?p) LIMIT 1 }",
        "SELECT ?x { { SELECT (MIN(?p) AS ?m) { ?y a :Book; :pages ?p } } ?x a :Book; :pages ?m }",
    ],
)
def test_a_tree_shaped_query_gets_only_grailqas_operators(books, query):
    (kb, store), form = books, converted(PROLOGUE + query)[0]
    assert forms.is_classic(form)
    assert set(rows_of_form(kb, form)) == set(rows_of_query(store, PROLOGUE + query))


def test_a_month_is_shown_by_its_name(books):
    query = "SELECT ?m (COUNT(*) AS ?n) { ?x :born ?d } GROUP BY (MONTH(?d) AS ?m) ORDER BY ?m"
    rows = rows_of_form(books[0], converted(PROLOGUE + query)[0])
    assert rows == [("January", "1"), ("March", "1"), ("December", "1")]


def test_a_benchmark_keeps_to_grailqas_operators():
    assert "UNION" in converted("SELECT ?x { {?x a <urn:A>} UNION {} }", benchmark=True)[1]


def test_a_form_that_would_be_huge_is_refused():
    ways = "".join(f"{{ ?x :by ?a }} UNION {{ ?x :p{n} ?a }} " for n in range(20))
    assert "too many" in converted(f"{PROLOGUE} SELECT ?x {{ {ways} ?a :from :uk }}")[1]
    steps = "".join(f"?v{n} :knows ?v{n + 1} FILTER(?v{n + 1} != :cy) " for n in range(25))
    assert "limit" in converted(f"{PROLOGUE} SELECT ?v0 {{ ?v0 a :Author . {steps} }}")[1]


def random_group(rng, depth):
    def some():
        return rng.choice(["?x", "?x", "?a", "?a", "?y", "?b"])

    def triple():
        book, author = rng.choice(["?x", "?x", "?y"]), rng.choice(["?a", "?a", "?b", ":bob"])
        facts = [":by " + author, ":editor " + author, "a :Book", ":tag ?t", ':tag "sea"']
        about_authors = [":from :uk", "a :Author", ":knows ?b", ":knows ?a", ":from []"]
        subject, about = rng.choice([(book, facts), (book, facts), (author, about_authors)])
        return f"{subject} {rng.choice(about)} ."

    def inner():
        return f"{{ {random_group(rng, depth - 1)} }}"

    others = [
        lambda: f"{inner()} UNION {inner()}",
        lambda: f"{rng.choice(['MINUS', 'OPTIONAL', 'FILTER EXISTS'])} {inner()}",
        lambda: f"FILTER NOT EXISTS {inner()}",
        lambda: f"FILTER({some()} {rng.choice(['=', '!='])} {rng.choice([some(), ':bob'])})",
        lambda: f"{{ SELECT {rng.choice(['', 'DISTINCT'])} {some()} {inner()} }}",
    ]
    parts = [triple() for _ in range(rng.randint(1, 2))]
    return " ".join(parts + [rng.choice(others)() for _ in range(rng.randint(0, depth))])


def random_query(rng):
    where = f"{{ ?x a :Book; :by ?a . {random_group(rng, 2)} }}"
    return rng.choice(
        [
            f"SELECT ?x {where}",
            f"SELECT ?a {where}",
            f"SELECT ?x {rng.choice(['?a', '?a', '?t', '?a ?b'])} {where}",
            f"SELECT (COUNT(*) AS ?n) {where}",
            f"SELECT ?a (COUNT({rng.choice(['', 'DISTINCT'])} ?x) AS ?n) {where} GROUP BY ?a",
            f"ASK {where}",
        ]
    )


def test_random_queries_are_converted_whole_or_refused(books):
    (kb, store), rng, compared = books, random.Random(0), 0
    for query in (PROLOGUE + random_query(rng) for _ in range(100)):
        form = converted(query)[0]
        if form and not forms.is_classic(form):
            assert set(rows_of_form(kb, form)) == set(rows_of_query(store, query)), query
            compared += 1
    assert compared > 15


def random_calculation(rng):
    def formula(leaves, depth=2):
        if not depth or rng.random() < 0.3:
            return rng.choice(leaves)
        left, right = formula(leaves, depth - 1), formula([*leaves, "2", "50"], depth - 1)
        # Oxigraph's decimals have no product of two long fractions.
        return rng.choice([f"({left} + {right})", f"ABS({left} - {right})", f"({left} / 4)"])

    def test():
        return f"{formula(['?p', '?r'])} {rng.choice(['<', '>=', '!='])} {formula(['?r', '120'])}"

    more = ["?x :by ?a .", "?x :tag ?t .", "OPTIONAL { ?x :tag ?t }", "?x :by ?a . ?a :from :uk ."]
    more += [f"FILTER({test()})", "FILTER NOT EXISTS { ?x :editor [] }", "?x :by ?a; :tag ?t ."]
    where = f"{{ ?x a :Book; :pages ?p; :read ?r . {' '.join(rng.sample(more, 2))} }}"
    own = formula(["?p", "?r"])
    totals = [f"{rng.choice(['SUM', 'AVG', 'MAX'])}({own})", "COUNT(*)", f"SUM(IF({test()}, 1, 0))"]
    total = formula([*totals, "COUNT(DISTINCT ?a)"], 1)
    keys = rng.choice(["?a", "?a ?t", "?t ?p", "?x ?a"])
    return rng.choice(
        [
            f"SELECT ?x ({own} AS ?n) {where}",
            f"SELECT ({total} AS ?n) {where}",
            f"SELECT {keys} ({total} AS ?n) {where} GROUP BY {keys}",
            f"SELECT {keys} {where} GROUP BY {keys} HAVING({total} > 1)",
            f"SELECT ?k ({total} AS ?n) {where} GROUP BY (?p / 100 AS ?k)",
        ]
    )


def test_random_calculations_are_converted_whole_or_refused(books):
    (kb, store), rng, compared = books, random.Random(0), 0
    for query in (PROLOGUE + random_calculation(rng) for _ in range(60)):
        where = re.search("{.*}", query)[0]
        # A sum of nothing is 0 in SPARQL, and has no value in a form.
        if store.query(f"{PROLOGUE} ASK {where}") and (form := converted(query)[0]):
            assert set(rows_of_form(kb, form)) == set(rows_of_query(store, query)), query
            compared += 1
    assert compared > 15


def test_ck25s_queries_give_their_rows(real_data):
    kb, store = loaded(real_data / "ck25" / "prod-inst.ttl")
    records = yaml.safe_load((real_data / "ck25" / "questions.yml").read_text())["questions"]
    count = 0
    for record in records:
        if not (form := converted(query := record["query"]["sparql"])[0]):
            continue
        count += 1
        # Oxigraph has no cast to xsd:int.
        query = query.replace("xsd:int(", "xsd:integer(")
        found, expected = set(rows_of_form(kb, form)), rows_of_query(store, query)
        if "LIMIT" in query and found != set(expected):
            uncut = rows_of_query(store, re.sub(r"LIMIT \d+", "", query))
            expected += [row for row in uncut if row[-1] == expected[-1][-1]]
        assert found == set(expected), record["id"]
    assert count >= 43
