"""The SQL that people see. It gives names in place of ids, and runs as it stands."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import sqlglot
from sqlglot import exp

from kbqa_plugins.kbs.sql.catalog import Table
from kbqa_plugins.kbs.sql.compiler.sets import Output
from kbqa_plugins.kbs.sql.compiler.sharing import with_groups_once, with_recursion_first
from kbqa_plugins.kbs.sql.compiler.statements import Statement
from kbqa_plugins.kbs.sql.compiler.unwrapping import unwrapped
from kbqa_plugins.kbs.sql.engines.differences import Differences
from kbqa_plugins.kbs.sql.expressions import Expression, literal, name, rebuilt, sql
from kbqa_plugins.kbs.sql.rows import Rows
from kbqa_plugins.kbs.sql.selects import giving, sources_of
from kbqa_plugins.kbs.sql.storage import as_text

_WIDTH, _SHORT = 100, 60
_PHRASES = (exp.Case, exp.Window, exp.Subquery, exp.Paren)
# Besides those that sqlglot knows as keywords.
_RESERVED = (
    "add analyse analyze asymmetric authorization autoincrement both cast check column "
    "concurrently constraint current_catalog current_role current_schema current_user "
    "deferrable do foreign freeze grant initially isnull leading localtime localtimestamp nothing "
    "notnull only placing primary raise session_user symmetric system_user to trailing "
    "transaction user variadic verbose"
)


@cache
def _keywords(dialect: str) -> frozenset[str]:
    known = sqlglot.Dialect.get_or_raise(dialect)
    phrases = (*known.tokenizer_class.KEYWORDS, *known.generator_class.RESERVED_KEYWORDS, _RESERVED)
    return frozenset(word for phrase in phrases for word in phrase.lower().split())


def _shown(output: Output, rows: Rows) -> list[Expression]:
    """A thing's name; or else its key; or else all its values."""
    if not isinstance(table := output.of, Table):
        return output.values[:1]
    values = dict(zip(rows.columns(table), output.values, strict=False))
    if not (names := rows.name_columns(table)):
        return [values[column] for column in rows.key(table) or table.columns]
    found = values[names[0]]
    for column in names[1:]:
        found = sql("COALESCE(_0 || ' ' || _1, _0, _1)", found, values[column])
    return [found]


def _as_one(values: Sequence[Expression], template: str) -> Expression:
    found = as_text(values[0]) if values else exp.null()
    for value in values[1:]:
        found = sql(template, found, as_text(value))
    return found


def _select(statement: Statement, rows: Rows, *, as_texts: bool) -> exp.Select:
    columns: list[Expression] = []
    for outputs in statement.columns:
        shown = [_shown(output, rows) for output in outputs]
        if len(shown) == 1 and not as_texts:
            columns += shown[0]
        else:
            each = [
                _as_one(values, "_0 || ', ' || _1") if values[1:] else values[0] for values in shown
            ]
            columns.append(_as_one(each, "COALESCE(_0, _1)"))
    select = giving(exp.Select(**statement.select.args), *columns)
    return select if as_texts else statement.ordering(select)


def _with_short_aliases(tree: Expression) -> None:
    """A table that is alone in its SELECT, and is not mentioned inside a subquery, needs none."""
    initials, short = Counter[str](), dict[str, str]()
    for select in list(tree.find_all(exp.Select)):
        sources = sources_of(select)
        for source in sources:
            columns = [c for c in select.find_all(exp.Column) if c.table == source.alias]
            is_alone = len(sources) == 1 and all(c.parent_select is select for c in columns)
            if is_alone:
                for column in columns:
                    column.set("table", None)
            if is_alone and isinstance(source, exp.Table):
                source.set("alias", None)
                continue
            if source.alias not in short:
                title = source.name if isinstance(source, exp.Table) else ""
                letter = (*re.findall("[a-z]", title.lower()), "x")[0]
                initials[letter] += 1
                short[source.alias] = f"{letter}{initials[letter] if initials[letter] > 1 else ''}"
            for column in () if is_alone else columns:
                column.set("table", name(short[source.alias]))
            source.args["alias"].set("this", name(short[source.alias]))


def _with_positions(tree: Expression, dialect: str) -> None:
    """A long key that is also a column is given by its position."""
    for group in list(tree.find_all(exp.Group)):
        columns = [each.unalias() for each in group.parent.expressions] if group.parent else []
        keys = [
            literal(columns.index(key) + 1)
            if key in columns and len(key.sql(dialect)) > _SHORT
            else key
            for key in group.expressions
        ]
        group.set("expressions", keys)


def _laid_out(tree: Expression, dialect: str) -> str:
    """On one line if it is short, and else with a line for each clause."""
    text = tree.sql(dialect)
    if len(text) <= _WIDTH or "\n" in text:
        return text

    def on_one_line(node: Expression) -> Expression | None:
        if not isinstance(node, _PHRASES) or node.alias:
            return None
        line = node.sql(dialect)
        return exp.Var(this=line) if not node.find(exp.Select) or len(line) <= _SHORT else None

    lines = rebuilt(tree, on_one_line).sql(dialect, pretty=True, max_text_width=_WIDTH)
    return re.sub(r"(SELECT|DISTINCT|WHERE|BY|HAVING|,)\n +", r"\1 ", lines)


def _files(tree: Expression, tables: Mapping[str, Table]) -> Iterator[str]:
    """For each table that is a file, the query that reads the columns in use."""
    used = {column.name for column in tree.find_all(exp.Column)}
    for title in dict.fromkeys(source.name for source in tree.find_all(exp.Table)):
        if (table := tables.get(title)) and table.definition:
            columns = [c for c in table.columns if c.title in used] or table.columns[:1]
            values = [column.definition for column in columns]
            values += [f"ROW_NUMBER() OVER () - 1 AS {table.position}"] * (table.position in used)
            listed = ", ".join(values)
            query = f"  SELECT {listed}\n  FROM {table.definition}"
            yield f"{name(title).sql('duckdb')} AS (\n{query}\n)"


def readable_sql(
    statements: Sequence[Statement],
    rows: Rows,
    tables: Mapping[str, Table],
    differences: Differences,
) -> str:
    selects = [_select(each, rows, as_texts=len(statements) > 1) for each in statements]
    tree: Expression = selects[0] if selects else sql("SELECT NULL WHERE FALSE")
    for select in selects[1:]:
        tree = exp.Union(this=tree, expression=select, distinct=False)
    tree = with_recursion_first(unwrapped(with_groups_once(tree)))
    tree, dialect = differences.adapted(tree), differences.dialect
    tree = rebuilt(
        tree, lambda node: node.this.copy() if isinstance(node, exp.Placeholder) else None
    )
    _with_short_aliases(tree)
    plain = "[a-z_][a-z0-9_]*" if dialect == "postgres" else "[A-Za-z_][A-Za-z0-9_]*"
    for word in tree.find_all(exp.Identifier):
        is_plain = re.fullmatch(plain, word.name) and word.name.lower() not in _keywords(dialect)
        word.set("quoted", not is_plain)
    _with_positions(tree, dialect)
    files, text = list(_files(tree, tables)), _laid_out(tree, dialect)
    if not files:
        return text
    start = re.match("WITH (RECURSIVE )?", text)
    rest = f", {text[start.end() :]}" if start else f"\n{text}"
    return f"{start[0] if start else 'WITH '}{', '.join(files)}{rest}"
