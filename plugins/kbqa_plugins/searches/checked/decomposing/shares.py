"""Questions such as "what share of orders were late?", which are two counts or two totals."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kbqa import forms
from kbqa.errors import FormError
from kbqa.forms import Calculation, Form
from kbqa.forms.terms import is_term
from kbqa.values import Context, Phrase
from kbqa_plugins.common.schemas.outline import Outline
from kbqa_plugins.common.schemas.term_phrases import TermPhrase
from kbqa_plugins.searches.checked.account.parts import classes_of_members
from kbqa_plugins.searches.checked.decomposing.edits import Edit

_SHARE = re.compile(
    r"\b(?:(?:what(?: is| was|'s)? |calculate |give |show )?(?:me )?(?:the )?)"
    r"(?:percentage|percent|per cent|share|proportion|fraction) of(?: all)?(?: the| our| total)*"
    r"(?= (?P<whole>.+?)(?P<part> (?:that |which |who )?(?:are|is|were|was|have|has|had|do|does|"
    r"did|comes?|came|lives?|works?|belongs?|went|got)\b.+))"
)
_FIGURE = forms.Count | forms.Aggregate


class Share(NamedTuple):
    edit: Edit
    """It makes the question for the part."""
    cut: Edit
    """With it too, the question is for the whole."""


def share_in(context: Context, terms: Sequence[TermPhrase], outline: Outline) -> Share | None:
    found = _SHARE.search(context.question.text)
    if not found or any(each.span[0] <= found.end() - 1 < each.span[1] for each in terms):
        return None
    totals = (each.span[0] for each in terms if outline.is_totalled(each.item))
    figure = "how much" if found.start("whole") in totals else "how many"
    cut = Edit((found.start("part") + 1, found.end("part")), "", "", "")
    return Share(Edit(found.span(), figure, "PERCENT", "a percentage"), cut)


def has_one_condition(account: Sequence[Phrase], whole: Sequence[Phrase]) -> bool:
    """In "what share were late in 2024?", the year may be meant of the whole too."""

    def conditions(phrases: Sequence[Phrase]) -> set[str]:
        return {
            p.part for p in phrases if p.role == "value" or (p.role == "class" and is_term(p.part))
        }

    return len(conditions(account) - conditions(whole)) <= 1


def as_share(part: Form, whole: Form, outline: Outline) -> Form:
    """Raises `FormError` unless the first figure is the second, taken of fewer things."""
    if not (isinstance(part, _FIGURE) and isinstance(whole, _FIGURE)) or part == whole:
        raise FormError("a share needs two figures")
    is_alike = part.function == whole.function in ("COUNT", "SUM") and part.steps() == whole.steps()
    # A ratio that the owner defined has no parts.
    terms = (outline.kb.terms.get(step.id) for step in part.steps())
    if not is_alike or any(term and not term.adds_up for term in terms):
        raise FormError("the part and the whole are not one figure")
    if not classes_of_members(whole.operand, outline):
        raise FormError("a share is of things")
    if outline.kb.have_answers([forms.Minus(part.operand, whole.operand)])[0]:
        raise FormError("the part is not within the whole")
    return Calculation("PERCENT", (part, whole))
