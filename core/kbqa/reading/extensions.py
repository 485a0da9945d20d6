"""Tables that only hold more columns of another, as "economy" does of "country".

Their columns are read as the other's own: "the inflation of Greece".
"""

from dataclasses import replace
from functools import lru_cache

from kbqa.forms import tree
from kbqa.forms.traversal import follow, is_open, path_of, relations_of
from kbqa.forms.tree import And, Chain, Class, Form, It, Join, Relation
from kbqa.reading.conditions import Ranking, combined, conditions_of, first_step, measure_of
from kbqa.reading.facts import Facts
from kbqa.reading.glossary import Glossary
from kbqa.reading.routes import Routes

_REMEMBERED = 10_000


class Extensions:
    """Keep one a graph, as it remembers what it finds."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._routes, self._facts = glossary.shared(Routes), glossary.shared(Facts)
        self._possible_link = lru_cache(_REMEMBERED)(self._find_link)

    def link_of(self, name: str | None) -> Relation | None:
        """If the class is an extension, the link from a row to its owner."""
        link = self._possible_link(name) if name else None
        return link if link and self._facts.is_one_to_one(link) else None

    def is_link(self, step: Relation) -> bool:
        return not step.reverse and self.link_of(self._glossary.implied_class(step)) == step

    def starts_with_column(self, chain: Chain) -> bool:
        """Whether its first two steps lead from an owner to a value in an extension."""
        if not (chain[1:] and self._glossary.kind(chain[1]) and self.is_link(chain[0].flipped())):
            return False
        return self._glossary.implied_class(chain[1]) == self._glossary.schema.end_class(chain[0])

    def _columns(self, name: str) -> set[str]:
        glossary = self._glossary
        own = (each for each in glossary.relations_of(name) if glossary.kind(Relation(each)))
        return set(map(glossary.relation_text, own))

    def _find_link(self, name: str) -> Relation | None:
        """Its rows have no identity of their own, and no column could pass for another's."""
        glossary, routes, columns = self._glossary, self._routes, self._columns(name)
        links = [step for step in routes.links(name) if step.reverse or routes.is_plain(step)]
        has_identity = any(text.split()[-1] in ("id", "name", "title") for text in columns)
        if len(links) != 1 or links[0].reverse or has_identity or not columns:
            return None
        owner = glossary.schema.end_class(links[0]) or ""
        classes = glossary.lineage(owner)
        others = {glossary.schema.end_class(step) or "" for step in routes.links(owner)} - {name}
        is_taken = any(glossary.is_taken(c, classes) or glossary.is_class(c) for c in columns)
        is_shared = any(not columns.isdisjoint(self._columns(other)) for other in others)
        return None if is_taken or is_shared else links[0]

    def about_owners(self, form: Form) -> Form:
        """A form that takes rows of an extension to their owners, as one about the owners."""
        if not isinstance(form, Join | tree.Aggregate | tree.Table | tree.Count):
            return form
        if not (link := self._link_from(form.operand)):
            return form
        if link.id not in {step.id for step in relations_of(form)}:
            return form
        if isinstance(form, tree.Table):
            owners, columns = self._owners(form.operand, link), _all_moved(form.measures, link)
            return tree.Table(owners, columns) if owners and columns else form
        if isinstance(form, tree.Count):
            owners = self._owners(form.operand, link)
            return tree.Count(owners) if owners else form
        chain = (form.relation.flipped(),) if isinstance(form, Join) else form.chain
        is_column = self.starts_with_column((link.flipped(), *chain))
        owners = self._owners(form.operand, link, needs_a_row=is_column)
        if not owners or not (is_column or chain == (link,)):
            return form
        if isinstance(form, Join):
            return follow(owners, _moved_path(chain, link))
        return (
            tree.Aggregate(form.operator, owners, _moved_path(chain, link)) if is_column else form
        )

    def _link_from(self, rows: Form) -> Relation | None:
        while isinstance(rows, Ranking | tree.Ordered):
            rows = rows.operand
        first = conditions_of(rows).required[0]
        step = first_step(first)
        name = first.id if isinstance(first, Class) else step and self._glossary.implied_class(step)
        return self.link_of(name)

    def _owners(self, rows: Form, link: Relation, *, needs_a_row: bool = False) -> Form | None:
        """With `needs_a_row`, owners that have none may be among them, as they will drop out."""
        if isinstance(rows, tree.First | tree.Nth):
            order = rows.operand
            extremes = self._owners(tree.Extremes("ARGMAX", order.operand, order.measure), link)
            if not isinstance(extremes, tree.Extremes):
                return None
            return replace(
                rows, operand=tree.Ordered(order.operator, extremes.operand, extremes.measure)
            )
        if isinstance(rows, tree.Superlative | tree.Extremes):
            operand, measure = rows.operand, measure_of(rows)
            is_column = self.starts_with_column((link.flipped(), *(path_of(measure) or ())))
            owners, moved = (
                self._owners(operand, link, needs_a_row=is_column),
                _moved(measure, link),
            )
            if not (owners and moved) or isinstance(owners, tree.Entity):
                return None
            return tree.Extremes(rows.operator, owners, moved)
        conditions, own = conditions_of(rows), Class(self._glossary.implied_class(link) or "")
        links = [p for p in conditions.required if isinstance(p, Join) and p.relation == link]
        rest = conditions.without(own, *links)
        if is_open(rows) or not all(map(first_step, rest.required)):
            return None
        if not links and not self._facts.is_always_linked(link):
            return None
        parts = [each.operand for each in links]
        if rest.size:
            kept = rest._replace(required=rest.required or (own,))
            parts.append(Join(link.flipped(), kept.form()))
        elif not needs_a_row:
            return None
        return combined(And, parts or [Class(self._glossary.schema.end_class(link) or "")])


def _moved_path(chain: Chain, link: Relation) -> Chain:
    return chain[1:] if chain[0] == link else (link.flipped(), *chain)


def _moved(measure: Form, link: Relation) -> Form | None:
    """A measure of a row as one of its owner, if it is made of paths."""
    if chain := path_of(measure):
        return follow(It(), _moved_path(chain, link))
    if isinstance(measure, tree.Calculation) and is_open(measure):
        operands = _all_moved(measure.operands, link)
        return replace(measure, operands=operands) if operands else None
    return None if is_open(measure) else measure


def _all_moved(measures: tuple[Form, ...], link: Relation) -> tuple[Form, ...]:
    moved = tuple(filter(None, (_moved(each, link) for each in measures)))
    return moved if len(moved) == len(measures) else ()
