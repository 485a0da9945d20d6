"""The graphs of test_graphs.py behind real servers give what their files give."""

import gzip
import re
from pathlib import Path

import pyoxigraph
import pytest

import kbqa
from graph_cases import AFTER_INIT, ALWAYS, graph_file, local_names
from kbqa.config.merging import overriding
from kbqa.data import read_ontology
from kbqa.discovery.registry import Registry
from kbqa.forms import Aggregate, Count, parse
from kbqa.surveying.opening import open_kb
from servers import Virtuoso, oxigraph, scripted
from spider_graphs import graph_files, judge, questions, rows_of, shown_rows

CASES = AFTER_INIT + ALWAYS
NAMES = sorted({case[0] for case in CASES} | {"skosxl", "thesaurus", "w3names"})


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with Virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(params=["Oxigraph", "Virtuoso"])
def served(request, name, empty_cache):
    """The URL, and the options that it needs."""
    file = graph_file(name)
    options = {"kb.prefixes": dict(re.findall(r"@prefix (\w*): <(.*?)>", file.read_text()))}
    if request.param == "Virtuoso":
        server = request.getfixturevalue("virtuoso")
        server.load(file, f"urn:{name}")
        yield server.url, options | {"kb.graph": f"urn:{name}"}
        return
    store = pyoxigraph.Store()
    store.load(path=file)
    with scripted(store) as url:
        yield url, options


@pytest.mark.parametrize("name", NAMES)
def test_an_endpoint_gives_what_its_file_gives(name, served):
    url, options = served
    kbqa.init(url, "remote", overrides=options, questions=10)
    kbqa.init(graph_file(name), "local", questions=10)
    remote, local = (Path(folder, "schema.yaml") for folder in ("remote", "local"))
    if name == "values":  # A server stores 1.50 and 1.5 as one value, which two things then share.
        for file in (remote, local):
            file.write_text(file.read_text().replace("many-to-one", "one-to-one"))
    assert read_ontology(remote) == read_ontology(local)

    described, file = open_kb(url, Registry(), remote), open_kb("local/kb.ttl", Registry())
    assert {*described.names()} == {*file.names()}
    bare = open_kb(url, Registry(), changes=overriding(options))
    for case in (case for case in CASES if case[0] == name):
        for kb in (described, bare)[: 1 + (case in ALWAYS)]:
            form = kb.resolve(parse(case[1]))
            assert local_names(kb.execute(form)) == case[2], case[1]
        source = form.operand if isinstance(form, Count | Aggregate) else form
        assert list(described.paths(source, 2)) == list(file.paths(source, 2))


@pytest.fixture(params=["Oxigraph", "Virtuoso"])
def dev_server(request, real_data, tmp_path):
    """The URL of a real server that has each dev graph under its folder's name."""
    quads = [
        pyoxigraph.Quad(*fact.triple, pyoxigraph.NamedNode(f"urn:{file.parent.name}"))
        for file in graph_files(real_data, "dev")
        for fact in pyoxigraph.parse(
            gzip.decompress(file.read_bytes()), pyoxigraph.RdfFormat.TURTLE
        )
    ]
    pyoxigraph.serialize(quads, file := tmp_path / "dev.nq")
    if request.param == "Virtuoso":
        server = request.getfixturevalue("virtuoso")
        server.load(file, "urn:dev")
        yield server.url
        return
    with oxigraph(file, tmp_path) as url:
        yield url


def test_every_dev_form_gives_its_listed_rows_as_sent_and_as_shown(dev_server, real_data):
    wrong, count = [], 0
    for file in graph_files(real_data, "dev"):
        name, is_right = f"urn:{file.parent.name}", judge(real_data, file)
        prefixes = dict(open_kb(file, Registry()).dialect.prefixes)
        options = overriding({"kb.graph": name, "kb.prefixes": prefixes})
        kb = open_kb(dev_server, Registry(), changes=options)
        for record in questions(file):
            form, count = kb.resolve(parse(record["s_expression"])), count + 1
            found = {
                "sent": rows_of(kb, form),
                "shown": shown_rows(dev_server, name, kb.sparql(form)),
            }
            wrong += [(record["qid"], how) for how in found if not is_right(found[how], record)]
    assert count > 500 and not wrong
