"""Works out a schema from what a graph declares and from what its facts show."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kbqa.forms import Hierarchy, Relation
from kbqa.forms.quantities import ValueFormat
from kbqa.rdf import Dialect
from kbqa.rdf.dialect import OWL, RDFS
from kbqa.schema import RelationInfo, Schema, included_steps
from kbqa_plugins.kbs.rdf.survey import ClassPair, Survey, Usage
from kbqa_plugins.kbs.rdf.vocabulary import Pairs, Vocabulary, is_ordinary

MOST_USES = 40

_FEWEST_MIRRORED_FACTS = 3


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, dict[str, None]] = {}
    for key, value in pairs:
        if key != value:
            found.setdefault(key, {})[value] = None
    return {key: tuple(sorted(values)) for key, values in found.items()}


class Inference:
    """With `reasoning`, the facts that the vocabulary implies count beside the stated ones.

    It works in IRIs, and turns them into ids at the end.
    """

    def __init__(self, survey: Survey, dialect: Dialect, *, reasoning: bool) -> None:
        self._survey, self._dialect, self._reasoning = survey, dialect, reasoning
        self._vocabulary = declared = Vocabulary(survey)
        self._parents = _grouped(
            declared.subclasses() if reasoning else declared.pairs(RDFS + "subClassOf")
        )
        self._hierarchy = Hierarchy(self._parents)
        self._opposites = declared.inverses() if reasoning else declared.pairs(OWL + "inverseOf")
        narrower = declared.subproperties() if reasoning else []
        # Two inverses of one relation are equivalent, as a schema gives a relation only one.
        both = _grouped([*self._opposites, *(pair[::-1] for pair in self._opposites)])
        narrower += [(a, b) for same in both.values() if reasoning for a in same for b in same]
        self._broader = _grouped(narrower)
        self._includes = included_steps(self._broader, self._opposites if reasoning else ())
        self._preferred = [_grouped(declared.pairs(RDFS + end)) for end in ("domain", "range")]

    def _ways(self, iri: str) -> list[Relation]:
        ways = (Relation(iri), *self._includes.get(iri, ()))
        return [way for way in ways if way.id in self._survey.usage]

    def _usage(self, iri: str) -> Usage:
        total = Usage()
        for way in self._ways(iri):
            own = self._survey.usage[way.id]
            total.facts += own.facts
            total.values += 0 if way.reverse else own.values
            total.subjects.update(own.objects if way.reverse else own.subjects)
            total.objects.update(own.subjects if way.reverse else own.objects)
        return total

    def _class_pairs(self, iri: str) -> set[ClassPair]:
        return {
            (second, first) if way.reverse else (first, second)
            for way in self._ways(iri)
            for first, second in self._survey.class_pairs(way.id)
        }

    def _covering(self, counts: Counter[str], facts: int, preferred: Sequence[str]) -> str | None:
        """Only a class that every fact has can be added to a form without losing answers."""
        sizes = self._survey.class_sizes
        whole = [name for name, count in counts.items() if count == facts and is_ordinary(name)]
        return min(whole, key=lambda n: (n not in preferred, sizes[n], n), default=None)

    def _superclass(self, classes: set[str | None]) -> str | None:
        """The lowest class above all of these."""
        left = sorted(name for name in classes if name and is_ordinary(name))
        if None in classes or not left or not self._reasoning:
            return None
        listed, common = left, self._hierarchy.above(left[:1])
        while common:
            covered = {common[0], *self._hierarchy.get(common[0], ())}
            if not (left := [name for name in listed if name not in covered]):
                return common[0]
            # Halving keeps the rounds few, in a chain of thousands of classes.
            above = set(self._hierarchy.above([left[len(left) // 2]]))
            common = [name for name in common if name in above]
        return None

    def _ends(self, iri: str, usage: Usage) -> tuple[ClassPair, list[ClassPair]]:
        """The domain and the range; and, if one class does not cover an end, those that use it."""
        domain, range_ = (
            self._covering(counts, usage.facts, preferred.get(iri, ()))
            for counts, preferred in zip(
                (usage.subjects, usage.objects), self._preferred, strict=True
            )
        )
        if (domain or not usage.subjects) and (range_ or not usage.objects):
            return (domain, range_), []
        pairs = self._class_pairs(iri)
        uses = {
            (domain or first, range_ or second)
            for first, second in pairs
            if all(is_ordinary(name) for name in (first, second) if name)
        } - {(None, None)}
        commonest = sorted(
            uses, key=lambda p: (-usage.subjects[p[0] or ""], -usage.objects[p[1] or ""], repr(p))
        )
        domain = domain or self._superclass({first for first, _ in pairs})
        range_ = range_ or self._superclass({second for _, second in pairs})
        return (domain, range_), sorted(commonest[:MOST_USES], key=repr)

    def _inverses(self, relations: set[str]) -> Pairs:
        """Without reasoning, a declared inverse counts only where the facts bear it out."""
        stated, usage = set(map(frozenset, self._opposites)), self._survey.usage
        mirrors = sorted(self._survey.mirrors, key=lambda p: (frozenset(p) not in stated, p))
        sure = [
            pair
            for pair in mirrors
            if frozenset(pair) in stated
            or (
                usage[pair[0]].facts >= _FEWEST_MIRRORED_FACTS
                and self._includes.keys().isdisjoint(pair)
            )
        ]
        found: dict[str, str] = {}
        for first, second in [*(self._opposites if self._reasoning else ()), *sure]:
            if {first, second} <= relations and found.keys().isdisjoint((first, second)):
                found |= {first: second, second: first}
        return list(found.items())

    def schema(self, read: Callable[[str, list[str]], ValueFormat]) -> Schema:
        """`read` decides the values of a relation, which has those of these predicates."""
        dialect, survey, name = self._dialect, self._survey, self._dialect.id
        naming = {dialect.type_predicate, *dialect.name_predicates, *dialect.alias_predicates}
        listed = sorted(
            iri
            for iri in {*survey.usage, *self._includes}
            if is_ordinary(iri) and iri not in naming and self._ways(iri)
        )
        relations, uses, units = {}, {}, {}
        for iri in listed:
            usage, value_format = self._usage(iri), ValueFormat()
            if 2 * usage.values > usage.facts:
                value_format = read(iri, [way.id for way in self._ways(iri) if not way.reverse])
            ends, pairs = self._ends(iri, usage)
            relations[name(iri)] = replace(RelationInfo(*self._ids(ends)), value=value_format.kind)
            uses[name(iri)], units[name(iri)] = tuple(map(self._ids, pairs)), value_format.units
        classes = {*filter(is_ordinary, survey.class_sizes), *self._parents, *self._hierarchy}
        shown = set(listed)
        broader = {
            name(iri): tuple(name(wide) for wide in self._broader.get(iri, ()) if wide in shown)
            for iri in listed
        }
        return Schema(
            relations,
            {name(c): tuple(map(name, self._parents.get(c, ()))) for c in sorted(classes)},
            {name(first): name(second) for first, second in self._inverses(shown)},
            uses={key: pairs for key, pairs in uses.items() if pairs},
            units={key: listed for key, listed in units.items() if listed},
            broader={key: listed for key, listed in broader.items() if listed},
            includes={
                name(iri): tuple(Relation(name(way.id), way.reverse) for way in ways)
                for iri, ways in self._includes.items()
                if iri in shown
            },
        )

    def _ids(self, pair: ClassPair) -> ClassPair:
        first, second = pair
        return first and self._dialect.id(first), second and self._dialect.id(second)
