"""An automaton that accepts only the token sequences of well-formed, well-typed forms.

Each node of a query has types: the classes stated for it, and those that its relations expect.
They must agree in pairs, which they do if one is the other or an ancestor of it.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from kbqa.errors import FormError
from kbqa.forms import COMPARATORS, EXTREMES, Literal, Relation, parse
from kbqa.forms.literals import DATE_TYPES
from kbqa.schema import ORDERED_KINDS, Schema
from kbqa_plugins.common.values_in_text import fitted_to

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


class Grammar:
    def __init__(self, schema: Schema, tokens: Sequence[str], entities: set[str]) -> None:
        self._schema, self._tokens, self._entities = schema, tokens, entities
        self._literals = {t: value for t in tokens if (value := _literal(t))}
        self._ancestors: dict[str, set[str]] = {}
        self._allowed: dict[object, list[int]] = {}

    def allowed(self, state: State) -> list[int]:
        """The numbers of the tokens that may come next. Empty once the form is complete."""
        if not state.pending:
            return []
        key = (state.pending[0], state.nodes[0], len(state.pending) < _MOST_PENDING)
        if key not in self._allowed:
            self._allowed[key] = [n for n, t in enumerate(self._tokens) if self.after(state, t)]
        return self._allowed[key]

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

    def _stepped(self, state: State, want: Want, token: str) -> State | None:
        kind = self._schema.relations[token].value
        possible = {
            Want.STEP: not kind or any(self._fits(value, kind) for value in self._literals),
            Want.REVERSED: True,
            Want.NODE_STEP: not kind,
            Want.NODE_REVERSED: not kind,
            Want.CHAIN: kind in ORDERED_KINDS,
            Want.DATE_STEP: kind == "date",
        }
        if not possible.get(want):
            return None
        step = Relation(token, want in (Want.REVERSED, Want.NODE_REVERSED))
        ends = [self._schema.start_class(step), self._schema.end_class(step)]
        if kind:
            ends[not step.reverse] = _VALUE + kind
        typed = self._typed(state, ends[0])
        entered = frozenset(filter(None, ends[1:]))
        return typed and State(typed.pending, (entered, *typed.nodes)).then()

    def _fits(self, token: str, kind: str) -> bool:
        return fitted_to(self._literals[token], kind) is not None

    def _typed(self, state: State, name: str | None) -> State | None:
        if name is None:
            return state
        types, *outer = state.nodes
        if all(name in self._above(other) or other in self._above(name) for other in types):
            return State(state.pending, (types | {name}, *outer))
        return None

    def _above(self, name: str) -> set[str]:
        if name not in self._ancestors:
            found, pending = {name}, [name]
            while pending:
                parents = set(self._schema.parents.get(pending.pop(), ())) - found
                found |= parents
                pending += parents
            self._ancestors[name] = found
        return self._ancestors[name]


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
