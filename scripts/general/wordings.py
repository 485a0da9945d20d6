"""Fills in the lines of wordings.yaml."""

import re
from pathlib import Path

import yaml

_LINES = yaml.safe_load(Path(__file__).with_name("wordings.yaml").read_text())
_CHOICE, _PART = re.compile(r"\[([^]]*)]"), re.compile(r"{(\w+)}")
_ADVERBS = {
    "day": "daily",
    "week": "weekly",
    "month": "monthly",
    "quarter": "quarterly",
    "year": "yearly|annual",
}


def say(chance, kind, /, **parts):
    """One of the lines for which all the parts are given."""
    parts["ask"] = say(chance, "ask") if kind != "ask" else ""
    lines = (line for line in _LINES[kind] if None not in map(parts.get, _PART.findall(line)))
    chosen = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), chance.pick(lines))
    return chosen.format(**parts).strip()


def adverb_for(key, chance):
    """ "Monthly" for a key of months, and None for one that is no period."""
    return chance.pick(_ADVERBS[key.noun]) if key.noun in _ADVERBS else None


def provided(condition, text):
    return text if condition else None
