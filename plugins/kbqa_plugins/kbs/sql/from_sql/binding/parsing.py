"""Parses the text, within limits. It takes the syntax of SQLite, DuckDB and PostgreSQL alike."""

from collections.abc import Collection
from itertools import accumulate, pairwise

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from kbqa.errors import FormError
from kbqa_plugins.kbs.sql.expressions import Expression

MAX_CHARACTERS = 20_000
MAX_PARENTHESES = 20
MAX_DEPTH = 100
"""Of the syntax tree, in which each AND or + of a chain is a level."""

_PLAIN = "kbqa_plain_"
_SHOWN = 80
_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}


def parsed(text: str, functions: Collection[str]) -> Expression:
    """Dialects disagree on the arguments of `functions`, so those stay as they are written."""
    if len(text) > MAX_CHARACTERS:
        raise FormError(f"the SQL passes the limit of {MAX_CHARACTERS:,} characters.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise FormError("the SQL has a character that is not text. Remove it.")
    too_deep = FormError(f"the SQL is nested past the limit of {MAX_DEPTH} operators.")
    try:
        statements = _statements(text.removeprefix("\ufeff"), functions)
    except RecursionError:
        raise too_deep from None
    if len(statements) != 1:
        raise FormError(
            f"the SQL has {'several statements' if statements else 'no statement'}. Give one."
        )
    level = statements
    for _ in range(MAX_DEPTH):
        for node in level:
            node.comments = None
            if isinstance(node, exp.Anonymous):
                node.set("this", node.name.removeprefix(_PLAIN).upper())
        level = [child for node in level for child in node.iter_expressions()]
    if level:
        raise too_deep
    return statements[0]


def _statements(text: str, functions: Collection[str]) -> list[Expression]:
    dialect = Dialect.get_or_raise("sqlite")
    try:
        tokens = dialect.tokenize(text)
        if (
            max(accumulate(_NESTING.get(t.token_type, 0) for t in tokens), default=0)
            > MAX_PARENTHESES
        ):
            raise FormError(f"the SQL is nested past the limit of {MAX_PARENTHESES} parentheses.")
        _keep_plain(tokens, functions)
        found = dialect.parser().parse(tokens, text)
    except ParseError as error:
        if "recursion" in str(error):  # sqlglot gives its own error for Python's.
            raise RecursionError from None
        fault = error.errors[0] if error.errors else {}
        raise FormError(
            f"line {fault.get('line', 1)}, column {fault.get('col', 1)} of the SQL: it cannot be "
            f"read at '{fault.get('highlight', ''):.40}'. Check the syntax there."
        ) from None
    except SqlglotError:
        raise FormError("the SQL cannot be read. Check that every quote is closed.") from None
    return [each for each in found if each and not isinstance(each, exp.Semicolon)]


def _keep_plain(tokens: list[Token], functions: Collection[str]) -> None:
    for token, following in pairwise(tokens):
        is_quoted = token.token_type in (TokenType.STRING, TokenType.IDENTIFIER)
        is_called = following.token_type == TokenType.L_PAREN and not is_quoted
        if is_called and token.text.upper() in functions:
            token.token_type, token.text = TokenType.VAR, _PLAIN + token.text


def shown(node: Expression) -> str:
    """For a message."""
    text = node.sql()
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."


def unsaid(node: Expression, fix: str = "Write the query without it.") -> FormError:
    return FormError(f"a form cannot say `{shown(node)}`. {fix}")


def only(node: Expression, *known: str) -> None:
    """Refuses a node with any other part, which would else be passed over in silence."""
    for name, held in node.args.items():
        if held and name not in known:
            part = held[0] if isinstance(held, list) else held
            raise unsaid(part if isinstance(part, Expression) else node)


def bare(node: Expression) -> Expression:
    """Without its parentheses."""
    while isinstance(node, exp.Paren):
        node = node.this
    return node
