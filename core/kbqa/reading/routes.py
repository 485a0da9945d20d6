"""The routes between classes that go without saying.

"The orders of a customer" need not name the link, nor "the actors of a film" the table between
them. Two classes have at most one such route each way, so leaving it out loses nothing.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from kbqa.forms.tree import (
    Chain,
    Relation,
)
from kbqa.reading.conditions import backwards
from kbqa.reading.english import Word, listed
from kbqa.reading.glossary import Classes, Glossary
from kbqa.reading.labels import sound

_LONGEST = 3  # steps
_LINKING = listed("and for has in link map mapping member of on to with xref")
_BOOKKEEPING = listed("id key last update updated modified created")
_REMEMBERED = 10_000


class Routes:
    """Keep one a graph, as it remembers what it finds."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary, self._schema = glossary, glossary.schema
        self._from = lru_cache(_REMEMBERED)(self._find_routes)
        self.other_end = lru_cache(_REMEMBERED)(self._other_end)
        self.noun = lru_cache(_REMEMBERED)(self._noun)

    def is_obvious(self, chain: Chain, start: Classes) -> bool:
        """Whether it is the one route from things of those classes to the class at its end."""
        end = self._schema.end_class(chain[-1]) if chain else None
        if not end or self._schema.domains:
            return False
        return [self._from(name)[end] for name in start if end in self._from(name)] == [chain]

    def leg(self, chain: Chain, start: Classes) -> Chain:
        """The longest obvious route that the chain starts with, if any."""
        lengths = range(min(len(chain), _LONGEST), 0, -1)
        return next((chain[:n] for n in lengths if self.is_obvious(chain[:n], start)), ())

    def is_passage(self, chain: Chain, end: Classes) -> bool:
        """Whether it is the obvious route, through a junction table, to things of those classes."""
        return chain[0].reverse != chain[-1].reverse and self.is_obvious(backwards(chain), end)

    def _words(self, name: str) -> set[str]:
        return set(sound(self._glossary.class_text(name)).split())

    @cached_property
    def _links(self) -> dict[str, list[Relation]]:
        """For each class, the steps from it to another."""
        found: dict[str, list[Relation]] = {}
        for name, info in self._schema.relations.items():
            if info.domain and info.range and not info.value:
                found.setdefault(info.domain, []).append(Relation(name))
                found.setdefault(info.range, []).append(Relation(name, reverse=True))
        return found

    def links(self, name: str) -> list[Relation]:
        return self._links.get(name, [])

    def _end(self, step: Relation) -> str:
        return self._schema.end_class(step) or ""

    def is_plain(self, step: Relation) -> bool:
        """Whether the link is named after the class that it leads to or its key, and no more."""
        label, target = self._glossary.plain_label(step.id), self._end(Relation(step.id))
        starts = {word[:end] for word in self._words(target) for end in range(3, len(word))}
        words = sound(label.noun.one).split()
        is_named = (starts | self._words(target)).issuperset(words)
        return not label.verb and (is_named or label.noun.one == self._glossary.keyed_thing(target))

    def _other_end(self, step: Relation) -> Relation | None:
        """If the step is one of the two links of a junction table, the other."""
        name, glossary = self._glossary.implied_class(step), self._glossary
        links = self._links.get(name or "", [])
        if not name or any(way.reverse for way in links):
            return None
        if links[2:]:
            # A "customer address" with a link to its status still pairs customers and addresses.
            named = (k for k in links if sound(glossary.relation_text(k.id)) in self._words(name))
            links = [link for link in named if self.is_plain(link)]
        if len(links) != 2 or step not in links:
            return None
        if self._end(links[0]) == self._end(links[1]):
            return None
        ends = [{*glossary.relation_text(k.id).split(), *self._words(self._end(k))} for k in links]
        words = self._words(name) - _LINKING
        # Any other word in its name, as in "favourite film", is a condition that must be said.
        if not words <= ends[0] | ends[1]:
            return None
        has_both = all(not words.isdisjoint(end) for end in ends)
        is_relation = not _LINKING.isdisjoint(glossary.class_text(name).split())
        return links[links[0] == step] if has_both or is_relation or self._is_bare(name) else None

    def _is_bare(self, name: str) -> bool:
        """Whether its rows hold nothing but links and bookkeeping."""
        glossary = self._glossary
        columns = (each for each in glossary.relations_of(name) if glossary.kind(Relation(each)))
        return all(_BOOKKEEPING.intersection(glossary.text(each).split()) for each in columns)

    def _noun(self, name: str) -> Word:
        """The rows of a table that links others are pairs if that is all they are."""
        glossary, step = self._glossary, next(iter(self._links.get(name, ())), None)
        other = step and not step.reverse and self.other_end(step)
        if step and other and self._is_bare(name) and not self._links[name][2:]:
            start = glossary.lineage(self._end(step))
            if self.is_obvious((step.flipped(), other), start):
                ends = [glossary.plain_label(each.id).noun.one for each in (step, other)]
                return Word("pair", "pairs").around(f"{'-'.join(ends)} ")
        # A row of "geo mountain" is no mountain.
        *rest, last = sound(text := glossary.class_text(name)).split() or [""]
        targets = (self._end(each) for each in self._links.get(name, ()) if not each.reverse)
        is_misnamed = rest and any(glossary.noun(target).one == last for target in targets)
        if is_misnamed and glossary.noun(name).one.endswith(last):
            return Word("record", "records").around(f"{text} ")
        return glossary.noun(name)

    def _runs(self, start: str) -> Iterator[Chain]:
        """Plain links that all point one way, and passages through junction tables."""
        runs: list[Chain] = [(s,) for s in self._links.get(start, ()) if self.is_plain(s)]
        for run in runs:
            yield run
            if len(run) < _LONGEST:
                steps = self._links.get(self._end(run[-1]), ())
                runs += [
                    (*run, s) for s in steps if s.reverse == run[0].reverse and self.is_plain(s)
                ]
        for step in self._links.get(start, ()):
            if step.reverse and (onward := self.other_end(step.flipped())):
                yield step, onward

    def _find_routes(self, start: str) -> dict[str, Chain]:
        """To each class, the shortest route, unless it has a rival or could pass for a relation."""
        found: dict[str, list[Chain]] = {}
        for run in self._runs(start):
            found.setdefault(self._end(run[-1]), []).append(run)
        routes, classes = {}, self._glossary.lineage(start)
        for end, runs in found.items():
            best, *others = sorted(runs, key=len)
            is_free = self._is_free(best, start) and self._is_free(backwards(best), end)
            if end not in classes and is_free and all(len(run) > len(best) for run in others):
                routes[end] = best
        return routes

    def _is_free(self, route: Chain, start: str) -> bool:
        """Whether the noun of its end names no other relation of its start."""
        glossary, noun = self._glossary, self._glossary.noun(self._end(route[-1]))
        is_labelled = len(route) == 1 and not route[0].reverse
        return is_labelled or not glossary.is_taken(noun.one, glossary.lineage(start))
