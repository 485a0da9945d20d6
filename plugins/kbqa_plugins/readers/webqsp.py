"""The `webqsp` reader."""

from dataclasses import replace
from pathlib import Path

from kbqa.errors import InputError
from kbqa.interfaces import Reader
from kbqa.values import Example, Gold
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.records import Record, answers_in, form_in, question_in, records


class WebQSP(Reader):
    """WebQSP's official JSON, with or without `SExpr`. A prediction may match any parse."""

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        return '"QuestionId"' in start

    def read(self, path: Path, *, labels: bool = True) -> list[Example]:
        return [
            Example(
                question_in(record, place, "QuestionId", "RawQuestion"),
                _gold(record, place) if labels else None,
            )
            for place, record in records(path, wrapper="Questions")
        ]


def _gold(record: Record, place: str) -> Gold | None:
    listed = record.get("Parses") or []
    if not isinstance(listed, list) or not all(isinstance(parse, dict) for parse in listed):
        raise InputError(f"{place}: Parses must be a list of objects. Correct or remove it.")
    parses = sorted((_parse(parse, place) for parse in listed), key=lambda gold: gold.form is None)
    return replace(parses[0], alternatives=tuple(parses[1:])) if parses else None


def _parse(parse: Record, place: str) -> Gold:
    written = parse.get("SExpr")
    form, problem = form_in(written)
    # A time_macro names neither the relation nor NOW, and the SPARQL names both.
    if form is None or "time_macro" in str(written):
        exact, reason = converted(parse.get("Sparql"), benchmark=True)
        form = exact or form
        problem = "" if form else reason
    entity, mention = parse.get("TopicEntityMid"), parse.get("PotentialTopicEntityMention")
    return Gold(
        form=form,
        answers=answers_in(parse.get("Answers"), place, "AnswerArgument"),
        mentions={str(entity): str(mention)} if entity and mention else {},
        problem=problem,
    )
