"""How the SQL of one database differs from the next. sqlglot knows the rest.

Each text is a template in its own dialect, whose arguments are _0, _1 and so on.
"""

from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from kbqa_plugins.kbs.sql.expressions import Expression, Value, rebuilt, sql
from kbqa_plugins.kbs.sql.selects import without_row_values


@dataclass(frozen=True)
class Differences:
    dialect: str
    """sqlglot's name for it."""
    parameter: str
    """How its driver spells the parameter with the name `{}`."""
    matches: str
    """Whether all of the text _0 matches the regular expression _1."""
    like: str
    """LIKE, in any letter case."""
    text_order: str
    """What sorts text by its code points, whatever its case."""
    unix_time: str
    """The moment _0 seconds after 1970 began."""
    time_of_text: str
    pieces: str
    """A table of the parts of the text _0, between the separators _1."""
    rounded: str = "ROUND(_0, _1)"
    caseless: str = "LOWER(_0)"
    """What equals a text in lower case, whatever its own case."""
    float_sum: str = "SUM(_0)"
    has_row_values: bool = True
    """Whether `(a, b) IN (SELECT ...)` may stand anywhere."""
    dates: Literal["native", "text"] = "native"

    def adapted(self, query: Expression) -> Expression:
        is_fit = self.has_row_values or not query.find(exp.Tuple)
        return query if is_fit else rebuilt(query, without_row_values)

    def sql(self, template: str, *arguments: Expression | Value) -> Expression:
        return sql(template, *arguments, dialect=self.dialect)


SQLITE = Differences(
    dialect="sqlite",
    parameter=":{}",
    matches="_0 REGEXP ('^(' || _1 || ')$')",
    like="_0 LIKE _1",
    text_order="LOWER(_0)",
    unix_time="DATETIME(_0, 'unixepoch')",
    time_of_text="COALESCE(TIME(_0), TIME('0' || _0))",
    pieces="""JSON_EACH('[' || REPLACE(JSON_QUOTE('' || _0), _1, '","') || ']')""",
    caseless="_0 COLLATE NOCASE",
    dates="text",
)
DUCKDB = Differences(
    dialect="duckdb",
    parameter="${}",
    matches="REGEXP_FULL_MATCH(_0, _1)",
    like="_0 ILIKE _1",
    text_order="LOWER(_0)",
    unix_time="MAKE_TIMESTAMP(CAST(CAST(_0 AS DOUBLE) * 1000000 AS BIGINT))",
    time_of_text="TRY_CAST(_0 AS TIME)",
    pieces="UNNEST(STRING_SPLIT(_0, _1))",
    float_sum="FSUM(_0)",
    has_row_values=False,
)
POSTGRES = Differences(
    dialect="postgres",
    parameter="%({})s",
    matches="_0 ~ ('^(' || _1 || ')$')",
    like="_0 ILIKE _1",
    text_order='LOWER(_0) COLLATE "C"',
    unix_time="CAST(TO_TIMESTAMP(_0) AT TIME ZONE 'UTC' AS TIMESTAMP)",
    time_of_text="CAST(_0 AS TIME)",
    pieces="UNNEST(STRING_TO_ARRAY(_0, _1))",
    rounded="ROUND(CAST(_0 AS NUMERIC), _1)",
)
