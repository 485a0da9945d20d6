"""Asks a live endpoint for the few names and strings that matter to one question."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import pyoxigraph

from kbqa.forms import Relation
from kbqa.rdf import Dialect
from kbqa.rdf.sparql import Patterns, iri_term
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.kbs.sparql.client import Rows
from kbqa_plugins.kbs.sparql.results import NO_LIMIT, Results, Select
from kbqa_plugins.kbs.sparql.survey import SERVER_NAMESPACES

MOST_TEXTS = 1000
"""Of one source, for one question. A source that has fewer is read whole."""

_COLUMNS = "?s ?text"
_WORD = re.compile(r"[^\W_]+")
_START = 4  # letters of a word, which its plural and most of its misspellings share
_MOST_WORDS = 24
_LONGEST_PHRASE = 6  # words
_TERMS_A_QUERY = 200


class Found(NamedTuple):
    names: list[tuple[str, str, bool]]
    unnamed: list[str]
    """Nodes that only their IRIs can name."""
    strings: list[tuple[str, str]]


class _Source(NamedTuple):
    """`pattern` binds ?text, and ?s to the node that has it, or for a string to its predicate."""

    kind: str
    """name, alias, unnamed or string."""
    pattern: str


def spellings(text: str, dialect: Dialect) -> list[str]:
    """The terms that a text is likely to be stored as."""
    own, plain = dialect.language, _quoted(text)
    tags = (own, f"{own}-US", f"{own}-GB", *dialect.shared_languages) if own else ()
    return [plain, f"{plain}^^xsd:string", *(f"{plain}@{tag}" for tag in tags)]


def _quoted(text: str) -> str:
    return str(pyoxigraph.Literal(text))


def _phrases(text: str) -> Iterator[str]:
    """Those that could be names: as typed, and with capitals."""
    words = list(_WORD.finditer(text))
    for number, first in enumerate(words):
        for last in words[number : number + _LONGEST_PHRASE]:
            opening, closing = first[0].lower(), last[0].lower()
            if closing not in STOP_WORDS and (opening == "the" or opening not in STOP_WORDS):
                yield (phrase := text[first.start() : last.end()])
                yield _WORD.sub(_capitalised, phrase)


def _capitalised(word: re.Match[str]) -> str:
    is_small = word.start() and word[0] in STOP_WORDS
    return word[0] if is_small else word[0][0].upper() + word[0][1:]


def _likest(source: _Source, text: str) -> Select:
    """The texts that stand whole in this one, and then those that have most of its words."""
    lowered = text.lower()
    words = _WORD.findall(lowered)
    # The last word may be the start of a longer one that is being typed.
    telling = [word for word in words[:-1] if word not in STOP_WORDS][-_MOST_WORDS:] + words[-1:]
    parts = sorted({part for word in telling for part in (word, word[:_START])})
    own = "LCASE(STR(?text))"
    whole = f"CONTAINS({_quoted(lowered)}, {own})"
    has = {part: f"CONTAINS({own}, {_quoted(part)})" for part in parts}
    wanted = " || ".join([whole, *(has[part] for part in parts if len(part) <= _START)])
    merit = " + ".join([f"IF({whole}, 100, 0)", *(f"IF({test}, 1, 0)" for test in has.values())])
    matching = Select.distinct(_COLUMNS, f"{source.pattern} FILTER({wanted})")
    return Select(
        _COLUMNS,
        f"SELECT {_COLUMNS} WHERE {{ {{ {matching.text} }} }} "
        f"ORDER BY DESC({merit}) STRLEN(STR(?text)) LIMIT {MOST_TEXTS}",
    )


def _once_each(columns: str, pattern: str) -> str:
    return f"{{ {Select.distinct(columns, pattern, NO_LIMIT).text} }}"


def _among(variable: str, terms: Sequence[str], source: _Source) -> list[tuple[_Source, Select]]:
    batches = (terms[n : n + _TERMS_A_QUERY] for n in range(0, len(terms), _TERMS_A_QUERY))
    patterns = (f"VALUES {variable} {{ {' '.join(batch)} }} {source.pattern}" for batch in batches)
    return [(source, Select.distinct(_COLUMNS, pattern)) for pattern in patterns]


class Lookup:
    def __init__(self, results: Results, dialect: Dialect, *, names_from_iris: bool) -> None:
        self._results, self._dialect, self._names_from_iris = results, dialect, names_from_iris
        self._large: set[_Source] = set()
        patterns = Patterns(dialect)
        self._is_text = f"FILTER(isLiteral(?text) && {patterns.spoken('?text')})"
        self._naming = [
            _Source(kind, f"{patterns.along('?s', predicate, '?text')} {self._is_text}")
            for kind, listed in (
                ("name", dialect.name_predicates),
                ("alias", dialect.alias_predicates),
            )
            for predicate in listed
        ]
        self._any_string = _Source("string", f"?holder ?s ?text {self._is_text}")

    def like(self, text: str, relations: Sequence[str]) -> Found:
        """The server has to read every name for this."""
        sources = [*self._naming, *self._unnamed()]
        if predicates := " ".join(map(iri_term, self._holding(relations))):
            held = _once_each(_COLUMNS, f"VALUES ?s {{ {predicates} }} ?holder ?s ?text")
            sources.append(_Source("string", f"{held} {self._is_text}"))

        def query(source: _Source) -> Select:
            if source in self._large:
                return _likest(source, text)
            return Select.distinct(_COLUMNS, source.pattern, MOST_TEXTS)

        replies = self._fetched([(source, query(source)) for source in sources])
        if large := {source for source, rows in replies if len(rows) == MOST_TEXTS} - self._large:
            self._large |= large
            return self.like(text, relations)
        return self._found(replies, relations)

    def phrases_of(self, text: str, relations: Sequence[str]) -> Found:
        """The server finds these in its indexes, however large the graph."""
        terms = self._terms(_phrases(text))
        sources = [*self._naming, *([self._any_string] if relations else [])]
        asked = [each for source in sources for each in _among("?text", terms, source)]
        return self._found(self._fetched(asked), relations)

    def about(
        self, iris: Collection[str], strings: Collection[str], relations: Sequence[str]
    ) -> Found:
        nodes = sorted(map(iri_term, iris))
        asked = [each for source in self._naming for each in _among("?s", nodes, source)]
        asked += _among("?text", self._terms(strings), self._any_string)
        return self._found(self._fetched(asked), relations)

    def _terms(self, texts: Iterable[str]) -> list[str]:
        return [term for text in sorted(set(texts)) for term in spellings(text, self._dialect)]

    def _unnamed(self) -> Iterator[_Source]:
        if not self._names_from_iris:
            return
        named = Patterns(self._dialect).named("?s", "?name")
        ends = "{ ?s ?p ?o } UNION { ?o ?p ?s FILTER(!isLiteral(?s)) }"
        lacking = f"OPTIONAL {{ {named} }} FILTER(isIRI(?s) && !BOUND(?name))"
        ending = 'BIND(REPLACE(STR(?s), "^.*[/#:]", "") AS ?text)'
        yield _Source("unnamed", f"{_once_each('?s', ends)} {lacking} {ending}")

    def _holding(self, relations: Sequence[str]) -> dict[str, list[str]]:
        """For each predicate, the relations that have its facts."""
        found: dict[str, list[str]] = {}
        for relation in relations:
            for way in self._dialect.ways(Relation(relation)):
                if not way.reverse:
                    found.setdefault(self._dialect.iri(way.id), []).append(relation)
        return found

    def _fetched(self, asked: list[tuple[_Source, Select]]) -> list[tuple[_Source, Rows]]:
        replies = self._results.select_many([query for _, query in asked], joined=True)
        return [(source, rows) for (source, _), rows in zip(asked, replies, strict=True)]

    def _found(self, replies: list[tuple[_Source, Rows]], relations: Sequence[str]) -> Found:
        found, holding = Found([], [], []), self._holding(relations)
        for source, rows in replies:
            for iri, text in sorted(rows):
                if iri.startswith(SERVER_NAMESPACES):
                    continue
                if source.kind == "string":
                    found.strings.extend((relation, text[0]) for relation in holding.get(iri, ()))
                elif source.kind == "unnamed":
                    found.unnamed.append(self._dialect.id(iri))
                else:
                    found.names.append((self._dialect.id(iri), text[0], source.kind == "alias"))
        return found
