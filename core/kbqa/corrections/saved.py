"""A saved question, what is kept of its answer, and whether it still holds."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from kbqa import forms
from kbqa.answering.form_answers import answer_from, result_of, size_of
from kbqa.corrections.nameless import names_for
from kbqa.corrections.slots import amounts_in, name_words, unaccented
from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa.inspection.execution import Execution
from kbqa.interfaces import KnowledgeBase
from kbqa.question_files import resolved
from kbqa.values import Example, Gold, Question, Saved
from kbqa.wording import bare, texts

_ROWS_KEPT = 3
_LONGEST_ROW = 60
_DIGEST = re.compile(r" ?\[([0-9a-f]{12})\]$")


@lru_cache(maxsize=1 << 14)
def _fixed_words(question: str, names: str) -> frozenset[str]:
    """Those that no slot can have."""
    words = unaccented(texts(bare(question)))
    amounts = (word for _, said in amounts_in(words, set()) for word in said)
    return frozenset(words) - {*name_words(names), *amounts}


@dataclass(frozen=True, eq=False)
class Correction:
    """A line of the file that has a form or a query. `place` has no folder, as clients see it."""

    question: Question
    gold: Gold
    place: str

    def may_serve(self, words: frozenset[str]) -> bool:
        """A quick test, which passes every question with these `name_words` that it does serve."""
        if not (self.gold.saved and self.gold.form):
            return True
        names = [literal.text for literal in forms.literals_of(self.gold.form)]
        names += (text for pair in self.gold.saved.names.items() for text in pair)
        return _fixed_words(self.question.original, " ".join(names)) <= words

    def form(self, kb: KnowledgeBase) -> Form:
        """In the graph's own ids. Raises `FormError` if there is none."""
        (example,) = resolved([Example(self.question, self.gold)], kb)
        if example.form is None:
            raise FormError(example.gold.problem if example.gold else "")
        return example.form

    def names(self, form: Form, kb: KnowledgeBase) -> Mapping[str, str]:
        """Of the form's entities: as they were when it was saved, if the file says."""
        kept, nodes = self.gold.saved.names if self.gold.saved else {}, forms.entities_of(form)
        return names_for([n for n in nodes if n not in kept], kb) | {
            node: kept[node] for node in nodes if node in kept
        }

    def result(self, form: Form, kb: KnowledgeBase) -> Execution:
        """Of its form, or of one made from it. Raises `FormError` if that no longer holds."""
        result, then = result_of(form, kb), self.names(form, kb)
        # A database may give the key of a deleted row to a new one.
        for node, name in names_for(list(then), kb).items():
            old, new = {*name_words(then[node])}, {*name_words(name)}
            if not (old <= new or new <= old):
                raise FormError(
                    f'{kb.shortened(node)} was called "{then[node]}", and is now "{name}"'
                )
        return result


def digest_of(summary: str) -> str:
    match = _DIGEST.search(summary)
    return match[1] if match else summary


def without_digest(summary: str) -> str:
    return _DIGEST.sub("", summary)


def saved_now(form: Form, result: Execution, kb: KnowledgeBase) -> Saved:
    """Its `result` has the first rows for people, and a digest of all for `kbqa check`."""
    answer, count = answer_from(form, result, kb, _ROWS_KEPT), size_of(result)
    rows = answer.rows or [[cell] for cell in answer.answer]
    shown = [", ".join(answer.names.get(c, c) for c in row if c)[:_LONGEST_ROW] for row in rows]
    listed = " | ".join(shown + ["..."] * (count > _ROWS_KEPT))
    counted = f"{count} {'answer' if result.rows is None else 'row'}{'s' * (count != 1)}"
    whole = json.dumps([list(row) for row in result.rows] if result.rows else result.answers)
    digest = hashlib.sha256(whole.encode()).hexdigest()[:12]
    return Saved(
        time=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        reading=" ".join(answer.reading.split()),
        result=" ".join(f"{counted}{': ' * bool(listed)}{listed} [{digest}]".split()),
        names=names_for(forms.entities_of(form), kb),
    )
