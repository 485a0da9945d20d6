"""The terms and variables of one query."""

import itertools
import re

from kbqa.errors import FormError
from kbqa.forms.literals import XSD
from kbqa.rdf.dialect import OWL, RDF, RDFS, SKOS, Dialect

PROLOGUE = f"PREFIX xsd: <{XSD}>\n"
"""The prefixes that patterns rely on."""
MAX_VARIABLES = 2000

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\]')
# Oxigraph cannot parse a prefixed name with two dots.
_PARTS = re.compile(r"(.*[/#:])([A-Za-z_][\w-]*(?:\.[\w-]+)?)(?<!-)", re.ASCII)
_PREFIX = re.compile(r"([A-Za-z]([\w-]*\w)?)?", re.ASCII)
# Virtuoso gives these a meaning of its own.
_RESERVED = ("xsd", "bif", "sql")


def iri_term(iri: str) -> str:
    """An IRI as a SPARQL term, escaped so that it cannot end early."""
    if iri.startswith("_:"):
        raise FormError(f"SPARQL cannot name the blank node {iri}. Reach it through a relation.")
    return "<" + _NOT_IN_IRI.sub(lambda match: f"%{ord(match[0]):02X}", iri) + ">"


class Names:
    """Full IRIs and numbered variables. Stored results are keyed by queries that have these."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)

    def variable(self, hint: str) -> str:
        if (number := next(self._numbers)) > MAX_VARIABLES:
            raise FormError(
                f"the form's SPARQL passes the limit of {MAX_VARIABLES:,} variables. Nest fewer "
                "superlatives and measures."
            )
        return f"?x{number}"

    def term(self, iri: str) -> str:
        return iri_term(iri)


class ReadableNames(Names):
    """The graph's prefixes, and variables named for what they hold."""

    def __init__(self, dialect: Dialect) -> None:
        super().__init__()
        declared = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, **dialect.prefixes}
        self._declared = {
            iri: prefix
            for prefix, iri in sorted(declared.items(), reverse=True)
            if _PREFIX.fullmatch(prefix) and prefix not in _RESERVED
        }
        self._used: dict[str, str] = {}
        self._taken = {"?x", "?none"}

    def variable(self, hint: str) -> str:
        super().variable(hint)
        last = re.split(r"[/#:.]", hint.rstrip("/#>"))[-1]
        word = re.sub(r"^[^A-Za-z]+|\W", "", last, flags=re.ASCII)[:24] or "thing"
        name = _unused(f"?{word[0].lower()}{word[1:]}", self._taken)
        self._taken.add(name)
        return name

    def term(self, iri: str) -> str:
        whole, parts = iri_term(iri), _PARTS.fullmatch(iri)
        if iri == RDF + "type" or parts is None:
            return whole
        if parts[1] not in self._declared:
            self._declared[parts[1]] = _unused("ns", set(self._declared.values()))
        self._used[prefix := self._declared[parts[1]]] = parts[1]
        return f"{prefix}:{parts[2]}"

    def prologue(self, query: str) -> list[str]:
        used = self._used | ({"xsd": XSD} if "xsd:" in query else {})
        return [f"PREFIX {prefix}: {iri_term(iri)}" for prefix, iri in sorted(used.items())]


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}{number if number > 1 else ''}" for number in itertools.count(1))
    return next(each for each in numbered if each not in taken)
