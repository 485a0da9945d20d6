"""An operator that a plugin adds works everywhere, and the core knows nothing of it."""

import pyoxigraph
import pytest

import kbqa
from helpers import PREFIXES, ROOT, write
from kbqa.discovery.registry import Registry
from kbqa.errors import FormError
from kbqa.evaluation.matching import exact_match
from kbqa.forms import Chain, Form, Operator, parse, to_text
from kbqa.schema import Schema
from kbqa.serving.query_graph import query_graph
from kbqa.surveying.opening import open_kb
from servers import scripted

EXAMPLE = (ROOT / "examples" / "kbqa-without" / "kbqa_without.py").read_text()
OTHERS = """
from kbqa.forms import *
from kbqa.hooks import hookimpl
class Above(Operator):
    members: Form
    path: Chain
    least: Literal
    operator = "ABOVE"
    reading = "the number of {members} whose {path} is above {least}"
    def lowered(self):
        return Count(And(self.members, Comparison("gt", self.path, self.least)))
class Twice(Operator):
    members: Form
    operator, reading = "TWICE", "{members}"
    def lowered(self):
        return Or(self.members, self.members)
class Mine(Twice):
    operator = "COUNT"
@hookimpl
def kbqa_operators():
    return [Above, Twice, Mine, int]
"""
BOOKS = """
:emma a :Book; rdfs:label "Emma"; :author :austen; :pages 400; :publisher :murray .
:sanditon a :Book; rdfs:label "Sanditon"; :author :austen; :pages 120 .
:beowulf a :Book; rdfs:label "Beowulf"; :pages 90 .
:austen a :Author; rdfs:label "Jane Austen" . :murray a :Publisher .
"""


@pytest.fixture(params=["file", "endpoint"])
def books(request, install):
    install("kbqa_without", EXAMPLE)
    install("other_operators", OTHERS)
    file = write("books.ttl", PREFIXES + BOOKS)
    if request.param == "file":
        yield file
    else:
        (store := pyoxigraph.Store()).load(path=file)
        with scripted(store) as url:
            yield url


def query(books, form):
    found = kbqa.query(books, form, overrides={"kb.namespace": "http://example.org/"})
    return found.rows or found


def test_it_runs_wherever_a_set_or_a_scalar_may_stand(books):
    assert query(books, "(WITHOUT Book publisher)") == ["beowulf", "sanditon"]
    assert query(books, "(COUNT (without Book (JOIN author rdfs:label)))") == ["1"]
    assert query(books, "(ARGMAX (WITHOUT Book publisher) pages)") == ["sanditon"]
    assert query(books, "(ABOVE (WITHOUT Book publisher) pages 100)") == ["1"]
    per_author = "(TABLE Author IT (ABOVE (JOIN author IT) pages 100))"
    assert query(books, per_author) == [["austen", "2"]]


def test_its_types_are_checked(books):
    with pytest.raises(kbqa.InputError, match="pages leads from things of class Book"):
        query(books, "(WITHOUT Author pages)")


@pytest.mark.parametrize("books", ["file"], indirect=True)
def test_it_is_read_printed_drawn_and_matched(books, cli):
    def reading(form):
        return cli("query", "--kb", books, "--reading", form).out.strip()

    assert reading("(WITHOUT :Book :publisher)") == "the books with no publisher"
    counted = reading("(COUNT (WITHOUT (JOIN :author :austen) :publisher))")
    assert counted == "the number of books (by Jane Austen) with no publisher"
    form = parse(text := "(WITHOUT c.a (JOIN r.p (R r.q)))")
    assert to_text(form) == text
    assert exact_match(form, form.lowered(), Schema())
    assert not exact_match(form, parse("(WITHOUT c.a r.p)"), Schema())
    kb = open_kb(books, Registry())
    drawn = query_graph(kb.resolve(parse("(WITHOUT :Book :publisher)")), kb)
    assert "publisher" in [edge.label for edge in drawn.edges]


@pytest.mark.parametrize("books", ["file"], indirect=True)
@pytest.mark.parametrize(
    ("form", "error"),
    [
        ("(WITHOUT c.a)", "takes 2 argument"),
        ("(WITHOUT 3 r.p)", "needs a set here"),
        ("(ABOVE c.a r.p c.b)", "needs a value here"),
        ("(WITOUT c.a r.p)", "no operator 'WITOUT'.*WITHOUT"),
        ("(TWICE " * 30 + "c.a" + ")" * 30, "expand past the limit"),
    ],
)
def test_a_wrong_use_is_refused(books, form, error):
    with pytest.raises(FormError, match=error):
        parse(form)


@pytest.mark.parametrize("books", ["file"], indirect=True)
def test_a_plugin_cannot_take_over_a_name(books, cli):
    done = cli("query", "--kb", books, "(COUNT (TWICE :Book))")
    assert done.out == "3\n"
    assert "kbqa has COUNT too" in done.err and "must be a subclass" in done.err


def test_a_reading_must_say_every_argument():
    with pytest.raises(TypeError, match="for each argument"):

        class Silent(Operator):
            members: Form
            path: Chain
            reading = "{members}"


def test_the_docs_show_the_example():
    assert EXAMPLE in (ROOT / "docs" / "plugins.md").read_text()
