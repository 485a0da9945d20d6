"""A spec that an earlier version stored keeps its meaning when options and defaults change."""

import pytest

import kbqa
from helpers import write
from kbqa.config.document import dump_yaml
from kbqa.spec import load_spec


@pytest.fixture
def stored():
    """As a run folder holds it: with every key."""
    return load_spec("best").model_dump(mode="json")


def loaded(spec, **changes):
    return load_spec(write("spec.yaml", dump_yaml(spec)), overrides=changes)


def test_todays_stored_spec_is_left_as_it_is(stored):
    assert loaded(stored) == load_spec("best")


def test_a_removed_option_is_dropped_from_a_stored_spec_and_refused_elsewhere(stored):
    for block in ("search", "train"):
        stored[block]["candidates"]["thrifty"] = True
    assert loaded(stored) == load_spec("best")
    assert load_spec(write("own.yaml", "extends: ./spec.yaml")) == load_spec("best")
    with pytest.raises(kbqa.InputError, match=r"candidates\.thrifty: no such key"):
        loaded({"extends": "best", "search": stored["search"]})


@pytest.mark.parametrize("older", ["thrifty was off", "there was no thrifty"])
def test_a_run_with_the_first_search_keeps_it(stored, older):
    block = stored["search"]["candidates"]
    if older == "thrifty was off":
        block["thrifty"] = False
    else:
        del block["longest_bridge"]
    spec = loaded(stored)
    assert spec.search.options.candidates.name == "extended_v1"
    assert loaded(spec.model_dump(mode="json")) == spec


def test_an_option_that_came_later_gets_the_earlier_behaviour_and_can_be_set(stored):
    del stored["model"]["plausible"], stored["search"]["candidates"]["longest_bridge"]
    spec = loaded(stored)
    assert spec.model.options.plausible == -7
    assert spec.search.options.candidates.options.longest_bridge == 4
    assert loaded(stored, **{"model.plausible": -2}).model.options.plausible == -2


def test_a_spec_that_a_person_wrote_gets_todays_defaults():
    spec = loaded({"model": "matcher", "search": "ranking", "train": {"candidates": "extended"}})
    assert spec.model == load_spec("best").model
    assert spec.train.candidates == load_spec("best").train.candidates
