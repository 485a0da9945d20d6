"""What a graph declares about its own classes and relations, in RDFS, OWL or Wikidata's terms."""

from collections.abc import Iterator

from kbqa.rdf.dialect import OWL, RDF, RDFS
from kbqa_plugins.kbs.rdf.survey import Survey

WIKIDATA = "http://www.wikidata.org/prop/direct/"
DIRECT_CLAIM = "http://wikiba.se/ontology#directClaim"

_LONGEST_LIST = 12

Pairs = list[tuple[str, str]]


def is_ordinary(iri: str) -> bool:
    return not iri.startswith((RDF, RDFS, OWL, "_:"))


def _both_ways(pairs: Pairs) -> Pairs:
    return [*pairs, *((second, first) for first, second in pairs)]


class Vocabulary:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def pairs(self, *chain: str) -> Pairs:
        if not all(iri.removeprefix("^") in self._survey.usage for iri in chain):
            return []
        found = self._survey.links(" ".join(chain))
        return sorted({pair for pair in found if all(map(is_ordinary, pair))})

    def _members(self, *chain: str) -> Iterator[tuple[str, str]]:
        """Each class with the members of the list that the chain leads to."""
        for place in range(_LONGEST_LIST):
            yield from self.pairs(*chain, *[RDF + "rest"] * place, RDF + "first")

    def subclasses(self) -> Pairs:
        """Each class with a class that has all of its instances. Equivalents have each other."""
        same, below = OWL + "equivalentClass", RDFS + "subClassOf"
        found = self.pairs(below) + self.pairs(WIKIDATA + "P279") + _both_ways(self.pairs(same))
        for definition in ((), (same,), (f"^{same}",)):
            found += self._members(*definition, OWL + "intersectionOf")
            found += (pair[::-1] for pair in self._members(*definition, OWL + "unionOf"))
        return [*found, *self._members(below, OWL + "intersectionOf")]

    def subproperties(self) -> Pairs:
        same = _both_ways(self.pairs(OWL + "equivalentProperty"))
        return self.pairs(RDFS + "subPropertyOf") + same

    def inverses(self) -> Pairs:
        """A symmetric relation is its own inverse."""
        typed = self._survey.links(RDF + "type")
        own = sorted((name, name) for name, kind in typed if kind == OWL + "SymmetricProperty")
        return self.pairs(OWL + "inverseOf") + own


def keeps_its_lists(predicate: str) -> bool:
    """In RDF's, OWL's and SHACL's own vocabulary, a list is one thing, as a union of classes is."""
    return predicate.startswith(
        (RDF, OWL, "http://www.w3.org/ns/shacl#", "http://www.w3.org/2003/11/swrl#")
    )
