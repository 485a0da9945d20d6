"""A kbqa linker that tolerates typos."""

from functools import cached_property

from pydantic import Field
from rapidfuzz import process
from rapidfuzz.distance import OSA

from kbqa.hooks import Registration, hookimpl
from kbqa.interfaces import ComponentOptions
from kbqa.text import word_spans, words
from kbqa.values import EntityLink, Links, Question
from kbqa_plugins.toolkit import STOP_WORDS, SurfaceLinker, links_with_values


@hookimpl
def kbqa_components() -> list[Registration]:
    return [Registration("linker", "fuzzy", "kbqa_fuzzy:Fuzzy")]


class Fuzzy(SurfaceLinker):
    """Links the spans that are spelt almost like a name."""

    class Options(ComponentOptions):
        min_similarity: float = Field(0.83, gt=0, le=1, description="1 allows no typo.")
        max_words: int = Field(8, ge=1, description="The longest mention.")

    options: Options

    @cached_property
    def _names_by_initial(self) -> dict[str, list[str]]:
        # Typos rarely hit the first letter, and comparing fewer names is much faster.
        groups: dict[str, list[str]] = {}
        for name in self.surfaces.all_keys():
            groups.setdefault(name[:1], []).append(name)
        return groups

    def link(self, question: Question) -> Links:
        tokens, places = words(question.text), word_spans(question.text)
        matches = []
        for first in range(len(tokens)):
            for last in range(first, min(first + self.options.max_words, len(tokens))):
                if STOP_WORDS.issuperset(tokens[first : last + 1]):
                    continue
                phrase = " ".join(tokens[first : last + 1])
                nearest = process.extractOne(
                    phrase,
                    self._names_by_initial.get(phrase[0], []),
                    scorer=OSA.normalized_similarity,
                    score_cutoff=self.options.min_similarity,
                )
                if nearest:
                    name, similarity, _ = nearest
                    span = (places[first][0], places[last][1])
                    matches.append((len(phrase) * similarity**3, span, name, similarity))

        entities, taken = [], set()
        for _, (start, end), name, similarity in sorted(matches, reverse=True):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                entity = self.surfaces.senses(name)[0].id
                mention = question.text[start:end]
                entities.append(EntityLink(entity, mention, (start, end), similarity))
        return links_with_values(question.text, entities)
