"""Works out a schema from what a graph declares and from what its facts show."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from kbqa.forms import Dialect
from kbqa.forms.dialect import OWL, RDF, RDFS
from kbqa.forms.literals import BOOLEAN, DATE_TYPES, INTEGER_TYPES, NUMBER_TYPES
from kbqa.schema import RelationInfo, Schema

_META_NAMESPACES = (RDF, RDFS, OWL)
_FEWEST_MIRRORED_FACTS = 3


@dataclass
class Usage:
    """Of one predicate's facts: how many have a subject or object of each class or value kind."""

    facts: int = 0
    subjects: Counter[str] = field(default_factory=Counter)
    objects: Counter[str] = field(default_factory=Counter)
    values: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Survey:
    """In IRIs. `mirrors` pairs the predicates whose facts are each other's, reversed."""

    class_sizes: dict[str, int]
    usage: dict[str, Usage]
    mirrors: list[tuple[str, str]]
    links: Callable[[str], Iterable[tuple[str, str]]]


def value_kind(datatype: str, *, numeric_text: bool = False, whole: bool = False) -> str:
    if datatype in INTEGER_TYPES or (numeric_text and whole):
        return "integer"
    if datatype in NUMBER_TYPES or numeric_text:
        return "float"
    return "date" if datatype in DATE_TYPES else "boolean" if datatype == BOOLEAN else "text"


def _ordinary(iri: str) -> bool:
    return not iri.startswith((*_META_NAMESPACES, "_:"))


def infer_schema(
    survey: Survey, dialect: Dialect, labels: Callable[[list[str]], dict[str, str]]
) -> Schema:
    def declared(predicate: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for subject, other in sorted(survey.links(predicate)):
            if _ordinary(subject) and _ordinary(other):
                found.setdefault(subject, []).append(other)
        return found

    def covering(counts: Counter[str], facts: int, preferred: list[str]) -> str | None:
        # Only a class that every fact has can be added to a form without losing answers.
        whole = [name for name, count in counts.items() if count == facts and _ordinary(name)]
        whole.sort(key=lambda name: (name not in preferred, survey.class_sizes[name], name))
        return dialect.id(whole[0]) if whole else None

    domains, ranges = declared(RDFS + "domain"), declared(RDFS + "range")
    naming = {dialect.type_predicate, *dialect.name_predicates, *dialect.alias_predicates}
    relations = {}
    for iri, usage in sorted(survey.usage.items()):
        if _ordinary(iri) and iri not in naming:
            relations[dialect.id(iri)] = RelationInfo(
                covering(usage.subjects, usage.facts, domains.get(iri, [])),
                covering(usage.objects, usage.facts, ranges.get(iri, [])),
                _main_value_kind(usage),
            )

    superclasses = declared(RDFS + "subClassOf")
    classes = {*filter(_ordinary, survey.class_sizes), *superclasses}
    classes.update(*superclasses.values())
    parents = {
        dialect.id(name): tuple(map(dialect.id, superclasses.get(name, ())))
        for name in sorted(classes)
    }
    # A declared inverse holds only under reasoning, so it counts where the facts bear it out.
    stated = {
        frozenset((a, b)) for a, others in declared(OWL + "inverseOf").items() for b in others
    }
    inverses: dict[str, str] = {}
    for pair in sorted(survey.mirrors, key=lambda pair: (frozenset(pair) not in stated, pair)):
        first, second = map(dialect.id, pair)
        sure = frozenset(pair) in stated or survey.usage[pair[0]].facts >= _FEWEST_MIRRORED_FACTS
        if sure and all(name in relations and name not in inverses for name in (first, second)):
            inverses |= {first: second, second: first}
    return Schema(relations, parents, inverses, labels([*relations, *parents]))


def _main_value_kind(usage: Usage) -> str:
    kinds = usage.values.copy()
    if 2 * kinds.total() <= usage.facts:
        return ""
    if kinds["float"]:
        kinds["float"] += kinds.pop("integer", 0)
    return max(sorted(kinds), key=kinds.__getitem__)
