import itertools
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbqa
from helpers import read
from kbqa import forms
from kbqa.discovery.registry import Registry
from kbqa.forms.literals import XSD
from kbqa.interfaces import Decoding
from kbqa.surveying.opening import open_kb
from kbqa.testing import demo_folder
from kbqa_plugins.common.schemas.symbols import SYNTAX
from kbqa_plugins.models.seq2seq.trie import rank_sequences
from kbqa_plugins.searches.transduction.grammar import Grammar, State, Typing
from kbqa_plugins.searches.transduction.search import beam_search


class Random(Decoding):
    """Chances that depend on the whole prefix."""

    tokens, end = ("a", "b", "c", "<end>"), 3

    def __init__(self, seed, prefixes=((),)):
        self._seed, self._prefixes = seed, prefixes

    def _after(self, prefix):
        chance = np.random.default_rng([self._seed, zlib.crc32(bytes(prefix))])
        return np.log(chance.dirichlet(np.ones(4)))

    def log_probabilities(self):
        return np.array([self._after(prefix) for prefix in self._prefixes])

    def advance(self, parents, tokens):
        pairs = zip(parents, tokens, strict=True)
        return Random(self._seed, [(*self._prefixes[parent], token) for parent, token in pairs])

    def total(self, output):
        whole = (*output, self.end)
        return sum(self._after(whole[:n])[token] for n, token in enumerate(whole))


outputs = st.lists(st.lists(st.integers(0, 2), max_size=6).map(tuple), min_size=1, unique=True)


@given(st.integers(0, 99), outputs, st.integers(1, 5), st.booleans())
def test_trie_ranking_agrees_with_brute_force(seed, listed, count, mean):
    model = Random(seed)
    scores = [model.total(output) / (len(output) + 1 if mean else 1) for output in listed]
    ranked = rank_sequences(model, [["abc"[n] for n in o] for o in listed], count, mean=mean)
    assert [number for number, _ in ranked] == np.argsort(scores)[::-1][:count].tolist()
    assert [score for _, score in ranked] == pytest.approx(sorted(scores, reverse=True)[:count])


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_agrees_with_brute_force(seed):
    model = Random(seed)
    every = [output for size in range(4) for output in itertools.product(range(3), repeat=size)]
    found = beam_search(model, width=200, max_steps=4)
    assert [output.tokens for output in found] == sorted(every, key=model.total, reverse=True)


def test_constrained_outputs_parse_and_type_check_even_from_a_weak_model(spec):
    search = {"use": "transduction", "constrained": True, "executable": True}
    run = kbqa.run(spec, overrides={"search": search, "train.epochs": 1}, limit=12)
    kb = run._system.env.kb
    written = [e["logical_form"] for e in read(run.path / "predictions.json").values()]
    assert sum(map(bool, written)) >= 6 and "best output malformed" not in run.metrics["flags"]
    for form in (kb.resolve(forms.parse(text)) for text in written if text):
        for part in forms.walk(form):
            if isinstance(part, forms.Join) and isinstance(part.operand, forms.Join):
                inner = part.operand.relation
                assert kb.schema.end_class(part.relation) == kb.schema.start_class(inner)


@pytest.fixture(scope="module")
def grammar():
    kb = open_kb(demo_folder() / "kb.ttl.gz", Registry())
    values = [f"5^^{XSD}integer", f"1999^^{XSD}gYear", '"H"', "m.1"]
    tokens = [*(symbol.token for symbol in SYNTAX), *kb.schema.items, *values]
    return Grammar(Typing(kb.schema), tokens, {"m.1"}), tokens


@given(st.randoms(use_true_random=False))
def test_the_grammar_lists_just_the_tokens_that_it_accepts(grammar, chance):
    (rules, tokens), state = grammar, State()
    for _ in range(30):
        accepted = [
            n for n, token in enumerate(tokens) if state.pending and rules.after(state, token)
        ]
        assert sorted(rules.allowed(state)) == accepted
        if accepted:
            state = rules.after(state, tokens[chance.choice(accepted)])
