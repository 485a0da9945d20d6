"""The base of the knowledge bases that hold RDF."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

from kbqa.errors import FormError
from kbqa.forms import Chain, Class, Entity, Form, Join, Literal, Relation, transform
from kbqa.forms.quantities import ValueFormat
from kbqa.forms.terms import terms_of
from kbqa.interfaces.kb import KnowledgeBase
from kbqa.rdf import Dialect, to_sparql
from kbqa.rdf.dialect import OWL, RDFS, blank_name, predicate_steps

_CLASS_MARKS = frozenset({f"<{RDFS}Class>", f"<{OWL}Class>"})


class RdfKnowledgeBase(KnowledgeBase):
    """Its ids, names, languages and SPARQL all follow from one `dialect`."""

    @property
    @abstractmethod
    def dialect(self) -> Dialect:
        """How ids map to IRIs, and which predicates give types and names."""

    def sparql(self, form: Form) -> str:
        """The query for a form, in standard SPARQL 1.1."""
        return to_sparql(form, self.dialect, self.terms)

    def shared_blank_names(self) -> frozenset[str]:
        """The names that several blank nodes have. Each of those nodes has an id of its own."""
        return frozenset()

    def native_queries(self, form: Form) -> Mapping[str, str]:
        return {"sparql": self.sparql(form)}

    def _path(self, predicate: str) -> Chain:
        steps = predicate_steps(predicate)
        return tuple(Relation(self.dialect.id(iri), reverse) for iri, reverse in steps)

    @property
    def name_paths(self) -> Sequence[Chain]:
        return list(map(self._path, self.dialect.name_predicates))

    @property
    def alias_paths(self) -> Sequence[Chain]:
        return list(map(self._path, self.dialect.alias_predicates))

    def names_version(self) -> Sequence[str]:
        # On a live graph, blank nodes come and go between questions.
        return [repr(self.dialect), *sorted(() if self.is_live else self.shared_blank_names())]

    def speaks(self, language: str) -> bool:
        return self.dialect.speaks(language)

    def value_format(self, step: Relation) -> ValueFormat:
        return self.dialect.value_format(step)

    @property
    def today(self) -> str:
        return self.dialect.now

    def id(self, name: str) -> str:
        return self.dialect.id(self.dialect.iri(name))

    def shortened(self, name: str) -> str:
        return self.dialect.shortened(name)

    def answer(self, name: str) -> str:
        return self.dialect.answer(self.dialect.iri(name))

    def answer_id(self, answer: str) -> str:
        return self.dialect.answer_id(answer)

    def may_be_thing(self, answer: str) -> bool:
        return ":" in answer or bool(self.dialect.namespace)

    def resolve(self, form: Form) -> Form:
        return transform(super().resolve(form), self._joined_to_entity)

    def _typed(self, written: Class | Entity) -> Class | Entity:
        try:
            name = self.id(written.id)
        except FormError:
            # An answer such as mailto:ann@example.org looks like a prefixed name.
            if ":" not in written.id or not self.contains([name := f"<{written.id}>"]):
                raise
        if blank_name(name):
            return Entity(name)
        # A dotted name says what it is, as Freebase's do. That saves asking the graph.
        if "." in name and not name.startswith("<"):
            if isinstance(written, Entity):
                return Entity(name)
            if self.env.data.ontology and name in self.schema.parents:
                return Class(name)
        if self.have_answers([Class(name)])[0]:
            return Class(name)
        is_entity = isinstance(written, Entity) or (
            self.contains([name])
            and name not in self.schema.parents
            and _CLASS_MARKS.isdisjoint(self.classes(Entity(name)))
        )
        return Entity(name) if is_entity else Class(name)

    def _joined_to_entity(self, part: Form) -> Form:
        """A class, or a bare id such as 12, is an entity where only that reading has facts."""
        if not isinstance(part, Join):
            return part
        end = part.operand
        if isinstance(end, Class) and end.id.startswith("<") and not terms_of(part):
            own = Join(part.relation, Entity(end.id))
        elif isinstance(end, Literal) and self._may_be_id(end, part.relation):
            own = Join(part.relation, Entity(end.text))
        else:
            return part
        return own if self.have_answers([part, own]) == [False, True] else part

    def _may_be_id(self, value: Literal, step: Relation) -> bool:
        dialect = self.dialect
        is_bare = value.datatype and dialect.id(dialect.namespace + value.text) == value.text
        if not is_bare or (self.env.data.ontology and self.schema.value_kind(step)):
            return False
        return bool(self.contains([value.text]))
