"""The `gold` linker."""

from kbqa.forms import literals_of
from kbqa.interfaces import ReadsGold
from kbqa.text import fold
from kbqa.values import Links, LiteralLink, Question
from kbqa_plugins.common.english.values_in_text import find_values, fitted_to
from kbqa_plugins.common.names.mentions import find_span
from kbqa_plugins.common.names.surface_linker import SurfaceLinker
from kbqa_plugins.linkers.gold_entities import gold_entities


class GoldLinker(SurfaceLinker, ReadsGold):
    """The entities and literals of the gold form."""

    def prepare(self) -> None:
        """The names are indexed only if a record omits a mention."""

    def link(self, question: Question) -> Links:
        gold, text = self.gold(question), question.text
        found = find_values(text)
        literals = []
        for value in literals_of(gold.form) if gold.form else ():
            spans = (f.span for f in found if value in (f.value, fitted_to(f.value, "float")))
            span = next(spans, find_span(text, value.text))
            mention = text[slice(*span)] if span else fold(value.text)
            literals.append(LiteralLink(value, mention, span))
        return Links(gold_entities(question, gold, self), tuple(literals))
