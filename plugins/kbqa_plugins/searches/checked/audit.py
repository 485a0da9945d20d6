"""What a form leaves unexplained in its question, and what it says that the question does not."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from kbqa import forms
from kbqa.forms import Form, Literal
from kbqa.forms.literals import as_number
from kbqa.text import fold, words
from kbqa.values import Context, EntityLink, LiteralLink
from kbqa_plugins.common.affinity import Labels, Wording, telling_words
from kbqa_plugins.common.lexicon import stem
from kbqa_plugins.common.link_scores import ABSENT, INFLECTED, LIKE
from kbqa_plugins.common.plain_words import NEGATIONS

Link = EntityLink | LiteralLink

UNMATCHED = 0.6

_NOT_A_DENIAL = re.compile(
    r"\b(no|not) (more|less|fewer|later|earlier|\w+er than|exceed\w*|over|under|above|below)\b|"
    r"\b(or not|not only|no matter|no\.)"
)
_LIKE_A_NAME = re.compile(r"""(?<=[\w,] )(?:[A-Z]\w+|"[^"]+"|'[^']+')""")
_NO_VALUES = frozenset({"no", "n", "false", "f", "0"})
_UNRELATED, _RELATED = 0.25, 0.6  # cosines of words


@dataclass(frozen=True)
class Audit:
    unused_names: list[str]
    unused_numbers: list[str]
    unused_negations: list[str]
    unknown_names: list[str]
    """Those that the form asks for, though the graph lacks them."""
    ignored_names: list[str]
    """Words in capitals or quotes that the graph lacks, and that the form passes over."""
    ignores_rare_word: bool
    unused_relations: list[str]
    """Words that are the whole name of a relation, and that nothing in the form is like."""
    inexact_names: list[Link]
    unexplained: dict[str, float]
    """For each word of substance, how far the form fails to account for it: 0 to 1."""
    unmatched: dict[str, float]
    """The same, of the whole schema."""
    unsupported: list[float]
    """For each relation that gives values, how far the question fails to mention it."""
    adds_negation: bool
    drops_choice: bool


def _is_used(link: Link, form: Form, written: list[Literal]) -> bool:
    if isinstance(link, EntityLink):
        return link.id in forms.entities_of(form)
    number = as_number(link.value) if link.value.datatype else None
    counts = (part.count for part in forms.walk(form) if isinstance(part, forms.First))
    periods = (part.when for part in forms.walk(form) if isinstance(part, forms.DateTest))
    texts = {fold(link.value.text), link.mention}
    return (
        not texts.isdisjoint((*periods, *(fold(value.text) for value in written)))
        or (number is not None and number in (*counts, *map(as_number, written)))
        or (number == 1 and not link.mention.isdigit())  # "the one that", "at least one"
    )


def _denies(form: Form, written: list[Literal]) -> bool:
    has_minus = any(isinstance(part, forms.Minus) for part in forms.walk(form))
    return has_minus or any(fold(value.text) in _NO_VALUES for value in written)


class Auditor:
    """Of one question."""

    def __init__(self, context: Context, wording: Wording, labels: Labels) -> None:
        self._text, self._wording, self._labels = context.question.text, wording, labels
        self._links: list[Link] = [*context.links.entities, *context.links.literals]
        shown = (s.token for s in context.vocabulary.symbols if s.kind in ("class", "relation"))
        typed = context.question.original
        marked = [] if typed.isupper() or typed.istitle() else _LIKE_A_NAME.findall(typed)
        self._like_names = set(words(fold(" ".join(marked))))
        schema = labels.outline.schema
        offered = (s.token for s in context.vocabulary.symbols if s.kind == "relation")
        named = (telling_words(schema.own_name(name)) for name in offered)
        self._relation_stems = {stem(listed[0]) for listed in named if len(listed) == 1}
        self._in_schema = self._likeness(shown).max(0, initial=0)

    def _label_words(self, name: str) -> list[str]:
        outline = self._labels.outline
        steps = outline.steps(forms.Relation(name))
        item = steps[0].item if steps else outline.classes.get(name)
        if item is None:
            return []
        ends = (outline.classes[end].label for end in (item.owner, item.end) if end)
        texts = (item.label, item.back, *item.wordings, *ends)
        return [word for text in texts if text for word in telling_words(text)]

    def _alike(self, listed: list[str]) -> np.ndarray:
        """[these words, the question's]: 0 to 1."""
        cosines = self._labels.vectors(listed) @ self._wording.alone.T
        same = np.array(list(map(stem, listed)), str)[:, None] == np.array(self._wording.stems)
        return np.asarray(
            np.maximum(same, ((cosines - _UNRELATED) / (_RELATED - _UNRELATED)).clip(0, 1))
        )

    def _likeness(self, ids: Iterable[str]) -> np.ndarray:
        return self._alike(list({word for name in ids for word in self._label_words(name)}))

    def _covered(self, links: Iterable[Link]) -> np.ndarray:
        covered = np.zeros(len(self._wording.words), bool)
        for link in links:
            covered |= self._wording.within(link.span)
        return covered

    def _unsupported(self, form: Form) -> list[float]:
        """A value that the question gives is support enough for its relation."""
        joins = (part for part in forms.walk(form) if isinstance(part, forms.Join))
        valued = {join.relation.id for join in joins if isinstance(join.operand, Literal)}
        found = []
        for name in {step.id for step in forms.relations_of(form)} - valued:
            for item in self._labels.outline.by_relation.get(name, [])[:1]:
                if item.kind != "link":
                    listed = [
                        w for text in (item.label, *item.wordings) for w in telling_words(text)
                    ]
                    found.append(1 - float(self._alike(listed).max()))
        return found

    def audit(self, form: Form) -> Audit:
        wording, written = self._wording, forms.literals_of(form)
        used = [link for link in self._links if _is_used(link, form, written)]
        covered, ids = (
            self._covered(used),
            [*forms.classes_of(form), *(r.id for r in forms.relations_of(form))],
        )
        explained = np.maximum(covered, self._likeness(ids).max(0, initial=0))
        sure = [link for link in self._links if link.score >= INFLECTED]
        left = [link for link in sure if (explained[wording.within(link.span)] < 1).any()]
        left = [link for link in left if not covered[wording.within(link.span)].any()]
        numbers = [link for link in left if isinstance(link, LiteralLink) and link.value.datatype]
        known = self._covered(link for link in self._links if link.score > ABSENT)
        plain = _NOT_A_DENIAL.sub(lambda found: " " * len(found[0]), self._text)
        free = [
            word
            for word, (start, _), is_name in zip(
                wording.words, wording.places, covered, strict=True
            )
            if not is_name and plain[start] != " "
        ]
        negations = ["n't" if word == "t" else word for word in free if word in NEGATIONS]
        negations = [word for word in negations if word != "n't" or "n't" in plain]
        operators = set(forms.functions_of(form))
        unmatched = {
            n: 1 - float(max(self._in_schema[n], known[n], covered[n])) for n in wording.content
        }
        ignored = [n for n, share in unmatched.items() if share > UNMATCHED]
        return Audit(
            unused_names=list(dict.fromkeys(link.mention for link in left if link not in numbers)),
            unused_numbers=list(dict.fromkeys(link.mention for link in numbers)),
            unused_negations=[] if _denies(form, written) else negations,
            unknown_names=self._unknown(form, used),
            ignored_names=[
                wording.words[n]
                for n, share in unmatched.items()
                if share > UNMATCHED / 2 and wording.words[n] in self._like_names
            ],
            ignores_rare_word=any(map(wording.is_rare, ignored)),
            unused_relations=[
                wording.words[n]
                for n in wording.content
                if wording.stems[n] in self._relation_stems and explained[n] < 1 - UNMATCHED
            ],
            inexact_names=[
                link
                for link in used
                if ABSENT < link.score < INFLECTED and not self._is_searched(form, link)
            ],
            unexplained={wording.words[n]: 1 - float(explained[n]) for n in wording.content},
            unmatched={wording.words[n]: share for n, share in unmatched.items()},
            unsupported=self._unsupported(form),
            adds_negation="MINUS" in operators and not negations,
            drops_choice="or" in free and operators.isdisjoint({"OR", "ge", "le"}),
        )

    def _is_searched(self, form: Form, link: Link) -> bool:
        tests = (part for part in forms.walk(form) if isinstance(part, forms.TextTest))
        return any(fold(test.value.text) == link.mention for test in tests)

    def _unknown(self, form: Form, used: list[Link]) -> list[str]:
        known = {link.span for link in self._links if link.score > LIKE}
        absent = (link for link in used if link.score <= ABSENT and link.span not in known)
        return list(
            dict.fromkeys(link.mention for link in absent if not self._is_searched(form, link))
        )
