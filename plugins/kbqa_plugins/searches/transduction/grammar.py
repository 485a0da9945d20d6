"""An automaton that accepts only the token sequences of well-formed, well-typed forms.

Each node of a query has types: the classes stated for it, and those that its relations expect.
They must agree in pairs, which they do if one is the other or an ancestor of it.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from kbqa.errors import FormError
from kbqa.forms import COMPARATORS, EXTREMES, Literal, parse
from kbqa.forms.literals import DATE_TYPES
from kbqa.schema import ORDERED_KINDS, Schema
from kbqa_plugins.common.english.values_in_text import fitted_to

_MOST_PENDING = 16
_VALUE = "value of kind "


class Want(Enum):
    FORM = auto()
    FORM_OPERATOR = auto()
    SET = auto()
    OPERATOR = auto()
    OPERAND = auto()
    STEP = auto()
    NODE_STEP = auto()
    REVERSED = auto()
    NODE_REVERSED = auto()
    CHAIN = auto()
    DATE_STEP = auto()
    VALUE = auto()
    YEAR = auto()
    LEAVE_NODE = auto()


class State(NamedTuple):
    """What must still be written, next first; and the types of each open node, innermost first."""

    pending: tuple[Want | str, ...] = (Want.FORM,)
    nodes: tuple[frozenset[str], ...] = (frozenset(),)

    def then(self, *wanted: Want | str) -> "State":
        pending, nodes = (*wanted, *self.pending[1:]), self.nodes
        while pending and pending[0] is Want.LEAVE_NODE:
            pending, nodes = pending[1:], nodes[1:]
        return State(pending, nodes)


_EXPANSIONS: dict[str, tuple[Want | str, ...]] = {
    "AND": (Want.SET, Want.SET, ")"),
    "JOIN": (Want.STEP, Want.OPERAND, Want.LEAVE_NODE, ")"),
    "TC": (Want.SET, Want.DATE_STEP, Want.LEAVE_NODE, Want.YEAR, ")"),
    **dict.fromkeys(EXTREMES, (Want.SET, Want.CHAIN, Want.LEAVE_NODE, ")")),
    **dict.fromkeys(COMPARATORS, (Want.CHAIN, Want.VALUE, Want.LEAVE_NODE, ")")),
}


_STEPS = (Want.STEP, Want.REVERSED, Want.NODE_STEP, Want.NODE_REVERSED, Want.CHAIN, Want.DATE_STEP)
_BACKWARDS = (Want.REVERSED, Want.NODE_REVERSED)


class Typing:
    """What the grammars of all questions know of a schema."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._children: dict[str, list[str]] = {}
        for name, parents in schema.parents.items():
            for parent in parents:
                self._children.setdefault(parent, []).append(name)
        self.kin, self.ends = cache(self._kin), cache(self._ends)

    def _kin(self, name: str) -> frozenset[str | None]:
        """The types that agree with this one. None is the type of a node that has no class."""
        found: set[str | None] = {None, name}
        for links in (self.schema.parents, self._children):
            pending, seen = [name], {name}
            while pending:
                fresh = set(links.get(pending.pop(), ())) - seen
                seen |= fresh
                pending += fresh
            found |= seen
        return frozenset(found)

    def _ends(self, relation: str, backwards: bool) -> tuple[str | None, str | None]:
        info = self.schema.relations[relation]
        ends = (info.domain, _VALUE + info.value if info.value else info.range)
        return (ends[1], ends[0]) if backwards else ends


class Grammar:
    def __init__(self, typing: Typing, tokens: Sequence[str], entities: set[str]) -> None:
        self._typing, self._tokens, self._entities = typing, tokens, entities
        self._schema = schema = typing.schema
        numbered = list(enumerate(tokens))
        self._classes = {t: [n] for n, t in numbered if t in schema.parents}
        self._relations = [(n, t) for n, t in numbered if t in schema.relations]
        self._others = [
            (n, t)
            for n, t in numbered
            if t in entities or not (t in schema.parents or t in schema.relations)
        ]
        self._literals = {t: value for _, t in self._others if (value := _literal(t))}
        self._by_start, self._may_step = cache(self._grouped), cache(self._kind_suits)
        self._allowed: dict[object, list[int]] = {}

    def allowed(self, state: State) -> list[int]:
        """The numbers of the tokens that may come next. Empty once the form is complete."""
        if not state.pending:
            return []
        want, types = state.pending[0], state.nodes[0]
        key = (want, types, len(state.pending) < _MOST_PENDING)
        if key not in self._allowed:
            groups = self._by_start(want)
            starts = set(groups).intersection(*map(self._typing.kin, types))
            others = [n for n, token in self._others if self.after(state, token)]
            self._allowed[key] = others + [n for start in starts for n in groups[start]]
        return self._allowed[key]

    def _grouped(self, want: Want | str) -> Mapping[Any, list[int]]:
        """The classes or relations that may stand here, by the type that each gives the node."""
        if want is Want.SET:
            return self._classes
        groups: dict[str | None, list[int]] = {}
        for number, token in self._relations if want in _STEPS else ():
            if self._may_step(want, self._schema.relations[token].value):
                groups.setdefault(self._typing.ends(token, want in _BACKWARDS)[0], []).append(
                    number
                )
        return groups

    def after(self, state: State, token: str) -> State | None:
        want, shallow = state.pending[0], len(state.pending) < _MOST_PENDING
        if isinstance(want, str):
            return state.then() if token == want else None
        if token == "(":
            return self._opened(state, want, shallow)
        match want:
            case Want.FORM_OPERATOR if token == "COUNT":
                return state.then(Want.SET, ")")
            case Want.FORM_OPERATOR | Want.OPERATOR if token in _EXPANSIONS:
                return state.then(*_EXPANSIONS[token])
            case Want.SET if token in self._schema.parents:
                typed = self._typed(state, token)
                return typed and typed.then()
            case Want.OPERAND if token in self._entities:
                return None if _value_kind(state) else state.then()
            case Want.OPERAND | Want.VALUE if token in self._literals:
                return state.then() if self._fits(token, _value_kind(state)) else None
            case Want.YEAR if token == "NOW" or (token.isdigit() and len(token) <= 4):
                return state.then()
            case Want.YEAR if token in self._literals:
                return state.then() if self._literals[token].datatype == DATE_TYPES[0] else None
        return self._stepped(state, want, token) if token in self._schema.relations else None

    def _opened(self, state: State, want: Want, shallow: bool) -> State | None:
        match want:
            case Want.FORM:
                return state.then(Want.FORM_OPERATOR)
            case Want.SET | Want.OPERAND if shallow and not (
                want is Want.OPERAND and _value_kind(state)
            ):
                return state.then(Want.OPERATOR)
            case Want.STEP:
                return state.then("R", Want.REVERSED, ")")
            case Want.NODE_STEP:
                return state.then("R", Want.NODE_REVERSED, ")")
            case Want.CHAIN if shallow:
                # The chain's end stays open, for the value that a comparison tests it against.
                closed = state.then("JOIN", Want.NODE_STEP, Want.CHAIN, ")")
                leave = closed.pending.index(Want.LEAVE_NODE)
                pending = (*closed.pending[:leave], Want.LEAVE_NODE, *closed.pending[leave:])
                return State(pending, closed.nodes)
        return None

    def _kind_suits(self, want: Want | str, kind: str) -> bool:
        possible: dict[Want | str, bool] = {
            Want.STEP: not kind or any(self._fits(value, kind) for value in self._literals),
            Want.REVERSED: True,
            Want.NODE_STEP: not kind,
            Want.NODE_REVERSED: not kind,
            Want.CHAIN: kind in ORDERED_KINDS,
            Want.DATE_STEP: kind == "date",
        }
        return possible.get(want, False)

    def _stepped(self, state: State, want: Want, token: str) -> State | None:
        if not self._may_step(want, self._schema.relations[token].value):
            return None
        start, end = self._typing.ends(token, want in _BACKWARDS)
        typed = self._typed(state, start)
        entered = frozenset([end] if end else [])
        return typed and State(typed.pending, (entered, *typed.nodes)).then()

    def _fits(self, token: str, kind: str) -> bool:
        return fitted_to(self._literals[token], kind) is not None

    def _typed(self, state: State, name: str | None) -> State | None:
        if name is None:
            return state
        types, *outer = state.nodes
        if all(name in self._typing.kin(other) for other in types):
            return State(state.pending, (types | {name}, *outer))
        return None


def _value_kind(state: State) -> str:
    return next((t.removeprefix(_VALUE) for t in state.nodes[0] if t.startswith(_VALUE)), "")


def _literal(token: str) -> Literal | None:
    if "^^" not in token and not token.startswith('"'):
        return None
    try:
        value = parse(token)
    except FormError:
        return None
    return value if isinstance(value, Literal) else None
