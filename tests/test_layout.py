"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
import graphlib
import importlib
import typing
from dataclasses import dataclass

import grimp
import pytest

import kbqa
from helpers import ROOT, graph
from kbqa import forms
from kbqa.algebra import Query
from kbqa.evaluation.matching import exact_match
from kbqa.forms.tree import Node
from kbqa.schema import Schema
from kbqa.serving.query_graph import query_graph
from kbqa_plugins.models.matcher.shapes import shape_of

NODES = {node.__name__ for node in typing.get_args(forms.Form | Query)}


def sources(folder):
    return {p.relative_to(ROOT): ast.parse(p.read_text()) for p in (ROOT / folder).rglob("*.py")}


def test_no_modules_import_each_other_in_a_circle():
    imports = grimp.build_graph("kbqa", "kbqa_plugins", cache_dir=None)
    edges = {name: imports.find_modules_directly_imported_by(name) for name in imports.modules}
    assert len(list(graphlib.TopologicalSorter(edges).static_order())) > 100


def private_core_names(tree):
    """Imported by name, or reached through an imported module."""
    used, modules = [], {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {a.asname or a.name: a.name for a in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "kbqa":
            for alias in node.names:
                found = getattr(importlib.import_module(node.module), alias.name)
                if isinstance(found, type(ast)):
                    modules[alias.asname or alias.name] = found.__name__
                else:
                    used.append((node.module, alias.name))
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (owner := ast.unparse(node.value)) in modules:
            used.append((modules[owner], node.attr))
    return [
        f"{module}.{name}"
        for module, name in used
        if module.partition(".")[0] == "kbqa"
        and name not in getattr(importlib.import_module(module), "__all__", ())
    ]


@pytest.mark.parametrize("folder", ["plugins", "examples", "tests/plugins"])
def test_plugins_use_only_public_names_of_the_core(folder):
    found = {path: private_core_names(tree) for path, tree in sources(folder).items()}
    assert found and not {path: names for path, names in found.items() if names}


def test_a_private_name_is_noticed():
    source = "from kbqa import console\nfrom kbqa.cache import Cache, is_damaged\nconsole.quiet()"
    assert private_core_names(ast.parse(source)) == ["kbqa.cache.is_damaged", "kbqa.console.quiet"]


def test_the_core_names_plugins_only_in_its_defaults():
    # The rest are also ordinary words, or the names of fields.
    names = {c.name for c in kbqa.plugins()} - set(
        "gold graphs sparql sql table templates values".split()
    )
    naming = {
        path.name
        for path, tree in sources("core").items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in names
    }
    assert naming == {"defaults.py", "migration.py"}


def is_for_a_node(case):
    pattern = ast.unparse(case.pattern)
    return pattern.partition("(")[0].rpartition(".")[2] in NODES


def test_every_match_over_forms_fails_on_a_node_that_it_lacks():
    endings = {
        f"{path}:{node.lineno}": ast.unparse(node.cases[-1])
        for path, tree in (sources("core") | sources("plugins")).items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Match) and sum(map(is_for_a_node, node.cases)) > 2
    }
    assert len(endings) > 5
    loud = ("case _:\n    assert_never(", "case _:\n    raise ")
    assert not [place for place, last in endings.items() if not last.startswith(loud)]


@dataclass(frozen=True)
class Not(Node):
    operand: forms.Form

    child_fields = ("operand",)


A, B = forms.parse("c.a"), forms.parse("(JOIN r.p m.1)")


def test_a_new_node_is_walked_and_rewritten_by_what_it_declares():
    form = forms.And(A, Not(B))
    assert (forms.entities_of(form), forms.relations_of(form)) == (["m.1"], [forms.Relation("r.p")])
    turned = forms.rewrite(form, relation=forms.Relation.flipped)
    assert turned == forms.And(A, Not(forms.parse("(JOIN (R r.p) m.1)")))


def test_a_node_that_declares_nothing_is_not_taken_for_a_leaf():
    with pytest.raises(AttributeError, match="child_fields"):
        forms.entities_of(forms.And(A, type("Silent", (Node,), {})()))


@pytest.mark.parametrize(
    "use",
    [
        lambda form, kb: exact_match(form, A, Schema()),
        lambda form, kb: forms.to_text(form),
        lambda form, kb: kb.sparql(form),
        lambda form, kb: kb.execute(form),
        lambda form, kb: kb.schema.answer_class(form.right),
        lambda form, kb: shape_of(form, Schema()),
        query_graph,
    ],
)
def test_an_unknown_node_is_never_skipped(use):
    with pytest.raises(AssertionError, match="unreachable"):
        use(forms.And(A, Not(B)), graph(":m.2 a :c.a; :r.p :m.1 ."))
