"""The symbols that a decoder chooses among."""

from collections.abc import Iterable

from kbqa.forms import literal_token
from kbqa.interfaces import Environment
from kbqa.values import Links, Symbol, Vocabulary
from kbqa_plugins.common.english.values_in_text import fitted_to

END = "<end>"

_MENTION_WORDS = 5
_SYNTAX_WORDS = {
    END: "end",
    "(": "(",
    ")": ")",
    "AND": "and",
    "JOIN": "join",
    "R": "reverse",
    "COUNT": "count",
    "ARGMAX": "maximum",
    "ARGMIN": "minimum",
    "lt": "less",
    "le": "at most",
    "gt": "greater",
    "ge": "at least",
    "TC": "during",
    "NOW": "now",
}
SYNTAX = tuple(Symbol(token, text, "syntax") for token, text in _SYNTAX_WORDS.items())


class Symbols:
    """Makes each schema item's symbol once."""

    def __init__(self, env: Environment) -> None:
        self._schema = env.kb.schema
        self._items: dict[str, Symbol] = {}

    def item(self, name: str) -> Symbol:
        if name not in self._items:
            kind = "relation" if name in self._schema.relations else "class"
            self._items[name] = Symbol(name, self._schema.text(name), kind)
        return self._items[name]

    def vocabulary(self, links: Links, items: Iterable[str], truncated: bool = False) -> Vocabulary:
        """The syntax, the linked entities and literals, then the items in order of their names."""
        return self.ranked(links, sorted(set(items)), truncated)

    def ranked(self, links: Links, items: Iterable[str], truncated: bool = False) -> Vocabulary:
        """`vocabulary`, with distinct items in the order given."""
        linked = [
            Symbol(link.id, " ".join(link.mention.split()[:_MENTION_WORDS]), "entity")
            for link in links.entities
        ]
        for link in links.literals:
            spellings = (link.value, fitted_to(link.value, "float") or link.value)
            linked += [Symbol(literal_token(v), link.mention, "literal") for v in spellings]
        head = {symbol.token: symbol for symbol in (*SYNTAX, *linked)}
        rest = (self.item(name) for name in items if name not in head)
        return Vocabulary((*head.values(), *rest), truncated)

    def including(self, vocabulary: Vocabulary, tokens: Iterable[str]) -> Vocabulary:
        """The vocabulary with a symbol for each token that it lacks."""
        base = vocabulary.symbols or SYNTAX
        missing = sorted(set(tokens).difference(symbol.token for symbol in base))
        return Vocabulary((*base, *map(self._unlisted, missing)), vocabulary.truncated)

    def _unlisted(self, token: str) -> Symbol:
        if "^^" in token or token.startswith('"') or token.isdigit():
            return Symbol(token, token.partition("^^")[0].strip('"').lower(), "literal")
        return self.item(token)
