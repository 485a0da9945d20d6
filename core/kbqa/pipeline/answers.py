"""The answer to one question, as a person wants to read it."""

from dataclasses import dataclass

from kbqa.errors import InputError, KbqaError
from kbqa.forms import Count, Form, to_text
from kbqa.pipeline.system import System
from kbqa.values import MAX_QUESTION_CHARACTERS, Question

_MOST_NAMED = 200
_NOT_TEXT = "The question has bytes that are not text, which were read as '?'."


@dataclass(frozen=True)
class Alternative:
    """Another form that the question might mean."""

    logical_form: str
    score: float
    confidence: float | None


@dataclass(frozen=True)
class Answer:
    """`answer` holds ids and values, and `names` the display names of ids.

    If `declined`, `answer` is empty, `reason` says why, and any guess is in `alternatives`.
    """

    question: str
    answer: list[str]
    names: dict[str, str]
    logical_form: str
    sparql: str
    confidence: float | None
    declined: bool
    reason: str
    entities: dict[str, str]
    alternatives: list[Alternative]
    notices: list[str]


def answer_question(system: System, text: str) -> Answer:
    question = Question("", text.encode(errors="replace").decode())
    if not 0 < len(question.text) <= MAX_QUESTION_CHARACTERS:
        raise InputError(f"a question must have 1 to {MAX_QUESTION_CHARACTERS:,} characters.")
    system.prepare(system.spec.inference_parts())
    kb, outcome = system.env.kb, system.answer(question)
    if outcome.failed:
        raise KbqaError(f"the question {outcome.reason}")
    hypotheses, reason = outcome.result.hypotheses, outcome.reason
    confidence = hypotheses[0].confidence if hypotheses else None
    if confidence is not None and confidence < system.spec.min_confidence:
        reason = f"the confidence is {confidence:.2f}, below {system.spec.min_confidence:g}"
    form: Form | None = None if reason else hypotheses[0].form
    answers = list(outcome.answers) if form else []
    entities = {link.id: link.mention for link in outcome.links.entities}
    nodes = [] if isinstance(form, Count) else answers[:_MOST_NAMED]
    labels = kb.labels([*map(kb.dialect.answer_id, nodes), *entities])
    return Answer(
        question=question.original,
        answer=answers,
        names={kb.dialect.answer(kb.dialect.iri(name)): label for name, label in labels.items()},
        logical_form=to_text(form) if form else "",
        sparql=kb.sparql(form) if form else "",
        confidence=confidence,
        declined=form is None,
        reason=reason,
        entities={kb.dialect.answer(kb.dialect.iri(name)): m for name, m in entities.items()},
        alternatives=[
            Alternative(to_text(h.form), h.score, h.confidence) for h in hypotheses[bool(form) :]
        ],
        notices=[
            *[_NOT_TEXT] * (question.original != text),
            *system.env.notices,
            *(f for f in outcome.flags if f != "no entity"),
        ],
    )
