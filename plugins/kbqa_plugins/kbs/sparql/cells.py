"""The cells of an endpoint's reply, as values and as answers."""

from collections.abc import Sequence

import numpy as np
import pyoxigraph

from kbqa.forms import Literal, literals
from kbqa.forms.quantities import clock_kind
from kbqa.rdf import Dialect
from kbqa_plugins.kbs.sparql.client import Cell
from kbqa_plugins.kbs.sparql.results import Select


def literal_in(cell: Cell, digits: Cell = None) -> Literal:
    text, datatype, language = cell
    if datatype in (literals.FLOAT, literals.XSD + "double") and digits and digits[0]:
        single = datatype == literals.FLOAT
        text = repr(float(str(np.float32(digits[0])) if single else digits[0]))
    # Virtuoso gives a duration as a float of seconds, or an integer of months.
    if clock_kind(Literal(text, datatype)) == "duration" and "P" not in text:
        sign, amount = "-" * text.startswith("-"), text.lstrip("-")
        text = f"{sign}P{amount}M" if amount.isdigit() else f"{sign}PT{float(amount):.15g}S"
    return Literal(text, "" if datatype == literals.XSD + "string" else datatype, language)


def text_in(dialect: Dialect, cell: Cell, digits: Cell = None) -> str:
    if isinstance(cell, str):
        return dialect.answer(cell)
    return literals.plain_text(literal_in(cell, digits))


def digits_of(column: str, name: str) -> str:
    """Virtuoso rounds a number in a result to six digits, but not its STR."""
    return f'(IF(isNumeric({column}), STR({column}), "") AS {name})'


def with_digits(columns: Sequence[str], rows: Select, names: Sequence[str]) -> Select:
    digits = map(digits_of, columns, names)
    text = f"SELECT {' '.join([*columns, *digits])} WHERE {{ {{ {rows.text} }} }}"
    return Select(" ".join([*columns, *names]), text)


def is_iri(text: str) -> bool:
    try:
        pyoxigraph.NamedNode(text)
    except ValueError:
        return False
    return True
