"""Adds model-written words to people's questions that the bundled parser answers rightly."""

import itertools
import random
from typing import NamedTuple

import pytest
import yaml

import kbqa
from helpers import CASES
from spider_graphs import graph_files, judge, questions

QUESTIONS = 200


class Asked(NamedTuple):
    run: kbqa.Run
    answer: kbqa.Answer
    noun: kbqa.values.Phrase


def result(answer):
    return answer.rows if answer.rows is not None else [[cell] for cell in answer.answer]


def answered_rightly(data, file):
    run, is_right, records = kbqa.load(file), judge(data, file), questions(file)
    for record in random.Random(0).sample(records, len(records)):
        answer = run.ask(record["question"])
        nouns = [phrase for phrase in answer.account if phrase.role == "class"]
        if nouns and not answer.declined and is_right(result(answer), record):
            yield Asked(run, answer, nouns[0])


def from_each_in_turn(data, files):
    rounds = itertools.zip_longest(*(answered_rightly(data, file) for file in files))
    return list(itertools.islice(filter(None, itertools.chain.from_iterable(rounds)), QUESTIONS))


def in_turn(half, places):
    listed = yaml.safe_load((CASES / "added_words" / f"{half}.yaml").read_text())
    pairs = [(place, words) for place in places for words in listed[place]]
    return itertools.cycle(random.Random(0).sample(pairs, len(pairs)))


def with_added(asked, place, words):
    text, (start, end) = asked.answer.question.strip(), asked.noun.span
    last = len(text.rstrip("?. "))
    return {
        "before_noun": f"{text[:start]}{words} {text[start:]}",
        "after_noun": f"{text[:end]} {words}{text[end:]}",
        "at_end": f"{text[:last]} {words}{text[last:]}",
        "polite_before": f"{words} {text}",
        "polite_after": f"{text} {words}",
    }[place]


def not_declined(asked, half):
    added = zip(asked, in_turn(half, ("before_noun", "after_noun", "at_end")), strict=False)
    answers = [each.run.ask(with_added(each, *addition)) for each, addition in added]
    return [(answer.question, answer.reading) for answer in answers if not answer.declined]


def changed(asked, half):
    added = zip(asked, in_turn(half, ("polite_before", "polite_after")), strict=False)
    pairs = [(each.answer, each.run.ask(with_added(each, *addition))) for each, addition in added]
    return [
        (new.question, new.reason)
        for old, new in pairs
        if new.declined or result(new) != result(old)
    ]


@pytest.fixture(scope="module")
def asked(real_data):
    found = from_each_in_turn(real_data, graph_files(real_data, "dev"))
    assert len(found) == QUESTIONS
    return found


@pytest.mark.parametrize("half", ["tuning", "held_out"])
def test_a_restriction_that_the_graph_cannot_express_is_declined(asked, half):
    missed = not_declined(asked, half)
    print(f"{half}: {QUESTIONS - len(missed)} of {QUESTIONS} declined")
    assert len(missed) <= 0.05 * QUESTIONS, missed


@pytest.mark.parametrize("half", ["tuning", "held_out"])
def test_politeness_and_filler_change_no_answer(asked, half):
    lost = changed(asked, half)
    print(f"{half}: {QUESTIONS - len(lost)} of {QUESTIONS} keep their answer")
    assert len(lost) <= 0.05 * QUESTIONS, lost
