"""What a graph holds, and questions that a system is seen to answer on it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kbqa import forms
from kbqa.answering.answers import answer_question
from kbqa.answering.system import System
from kbqa.evaluation.levels import template
from kbqa.forms import Relation
from kbqa.inspection.execution import execute_all
from kbqa.interfaces import KnowledgeBase, QuestionGenerator
from kbqa.question_files import resolved
from kbqa.spec import defaults
from kbqa.text import fold, words
from kbqa.values import Example

_MOST_CLASSES = 40
_MOST_RELATIONS = 60
_EXAMPLES = 6
_OPENING_ALIKE = 2
_DRAWN = 150
_MOST_TRIED = 40
_MOST_WORDS = 10
_SURE = 0.8


@dataclass(frozen=True)
class RelationSummary:
    id: str
    label: str
    to: str
    """A class or a kind of value; empty if it is not known."""
    description: str = ""


@dataclass(frozen=True)
class ClassSummary:
    id: str
    label: str
    count: int
    relations: list[RelationSummary]
    description: str = ""


@dataclass(frozen=True)
class Overview:
    classes: list[ClassSummary]
    other_relations: list[RelationSummary]
    """Those that belong to no class."""
    left_out: int
    """How many more classes and relations there are."""


def overview(kb: KnowledgeBase, about: str = "") -> Overview:
    """With `about`, only the items that have one of its words, and those classes' relations."""
    schema, short, wanted = kb.schema, kb.shortened, words(fold(about))
    said = schema.descriptions.get

    def fits(item: str | None) -> bool:
        return not wanted or (item is not None and any(w in schema.text(item) for w in wanted))

    classes = [name for name in schema.parents if not name.startswith(schema.excluded_prefixes)]
    owned: dict[str | None, list[RelationSummary]] = {name: [] for name in filter(fits, classes)}
    for name in schema.offered_relations:
        step, info = Relation(name), schema.relations[name]
        for start in schema.start_classes(step) or (info.domain,):
            if fits(name) or fits(start):
                ends = schema.end_classes(step, start) or filter(None, [info.range])
                to = info.value or " or ".join(map(short, ends))
                summary = RelationSummary(short(name), schema.own_name(name), to, said(name, ""))
                owned.setdefault(start, []).append(summary)
    ranked = sorted(filter(None, owned), key=lambda name: (-len(owned[name]), name))
    chosen = ranked[:_MOST_CLASSES]
    counts = kb.execute_many([forms.Count(forms.Class(name)) for name in chosen])
    found = [
        ClassSummary(
            short(name),
            schema.own_name(name),
            int(count),
            owned[name][:_MOST_RELATIONS],
            said(name, ""),
        )
        for name, (count,) in zip(chosen, counts, strict=True)
        if int(count) or owned[name]
    ]
    cut = sum(len(owned.get(name, [])[_MOST_RELATIONS:]) for name in (*chosen, None))
    return Overview(
        sorted(found, key=lambda summary: -summary.count),
        owned.get(None, [])[:_MOST_RELATIONS],
        len(ranked) - len(chosen) + cut,
    )


def _drawn(system: System) -> Iterable[Example]:
    if (path := system.env.data.dev or system.env.data.train) and path.is_file():
        yield from resolved(system.read(path)[: _DRAWN // 2], system.env.kb)
    generator = system.registry.choose("generator", defaults.GENERATOR)[1]
    assert issubclass(generator, QuestionGenerator)
    options = generator.Options.model_validate(defaults.EXAMPLE_OPTIONS)
    yield from generator(options, system.env).generate(_DRAWN, system.spec.seed)


def example_questions(system: System) -> Iterator[str | None]:
    """Yields None after each that will not do, so that the caller can do other work between."""
    if system.spec.needs_one_process():
        return  # Each try could cost money.
    kb, shapes, tried = system.env.kb, set(), 0
    openings = Counter[str]()
    for example in _drawn(system):
        text, form = example.question.original, example.form
        shape = form and template(form, kb.schema)
        opening = text.partition(" ")[0]
        is_new = shape not in shapes and openings[opening] < _OPENING_ALIKE
        if not form or not is_new or len(text.split()) > _MOST_WORDS:
            yield None
            continue
        answer, wanted = answer_question(system, text), execute_all([form], kb)[0].answers
        is_sure = answer.confidence is None or answer.confidence >= _SURE
        is_right = is_sure and bool(wanted) and {*answer.answer} == {*wanted}
        if is_right:
            shapes.add(shape)
            openings[opening] += 1
        yield text if is_right else None
        if len(shapes) == _EXAMPLES or (tried := tried + 1) == _MOST_TRIED:
            return
