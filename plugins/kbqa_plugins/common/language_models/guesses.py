"""Lets a fallback see the forms that the parser before it was unsure of."""

from kbqa.forms import Form
from kbqa.values import Question


def earlier_guesses(question: Question) -> list[Form]:
    return question.shared("earlier guesses", list)
