"""How the SQL of one database differs from the next. sqlglot knows the rest.

Each text is a template in its own dialect, whose arguments are _0, _1 and so on.
"""

from dataclasses import dataclass
from typing import Literal

from sqlglot import exp

from kbqa_plugins.kbs.sql.engines import calendars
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
    calendar: calendars.Calendar
    significant: str
    """The number _0, rounded to 13 significant digits."""
    half_up: str
    """_0 rounded to _1 places, with halves away from zero. It is right to `{places}` places.

    `{scale}` is 10 to the power of _1, and `{spare}` is the places beyond _1.
    """
    median: str = ""
    """The aggregate, if there is one."""
    rounded: str = "ROUND(_0, _1)"
    quotient: str = "_0 / NULLIF(_1, 0)"
    quotient_of_wholes: str = "CAST(_0 AS DOUBLE) / NULLIF(_1, 0)"
    has_number_types: bool = True
    """Whether it has exact decimals, and whole numbers of fewer than 64 bits."""
    has_short_decimals: bool = False
    """Whether a product of decimals may overflow."""
    not_distinct: str = "_0 IS NOT DISTINCT FROM _1"
    """Spelt so that a join on it is as quick as one on `=`."""
    caseless: str = "LOWER(_0)"
    """What equals a text in lower case, whatever its own case."""
    exact_sum: str = ""
    """A sum of floats that makes up for its own roundings, if there is one."""
    has_row_values: bool = True
    """Whether `(a, b) IN (SELECT ...)` may stand anywhere."""
    dates: Literal["native", "text"] = "native"

    def adapted(self, query: Expression) -> Expression:
        def respelt(node: Expression) -> Expression | None:
            is_one = isinstance(node, exp.NullSafeEQ) and not node.find(exp.Select)
            return self.sql(self.not_distinct, node.this, node.expression) if is_one else None

        found = {type(node) for node in query.find_all(exp.Tuple, exp.NullSafeEQ)}
        if exp.Tuple in found and not self.has_row_values:
            query = rebuilt(query, without_row_values)
        return rebuilt(query, respelt) if exp.NullSafeEQ in found else query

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
    calendar=calendars.SQLITE,
    significant="CAST(PRINTF('%.13g', _0) AS REAL) + 0 * _0",  # It prints NULL as 0.
    half_up="ROUND(ROUND(_0 * {scale}, {spare})) / {scale}",
    quotient="CAST(_0 AS REAL) / _1",  # Any column may hold whole numbers. x / 0 is NULL.
    quotient_of_wholes="CAST(_0 AS REAL) / _1",
    has_number_types=False,
    not_distinct="_0 IS _1",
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
    calendar=calendars.DUCKDB,
    significant="CAST(PRINTF('%.13g', CAST(_0 AS DOUBLE)) AS DOUBLE)",
    half_up="ROUND(TRY_CAST(_0 AS DECIMAL(38, {places})), _1)",
    median="MEDIAN(CAST(_0 AS DOUBLE))",  # That of decimals is cut to their places.
    quotient_of_wholes="_0 / NULLIF(_1, 0)",
    has_short_decimals=True,
    exact_sum="FSUM(_0)",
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
    calendar=calendars.POSTGRES,
    significant="CAST(TO_CHAR(_0, '9.999999999999EEEE') AS DOUBLE PRECISION)",
    half_up="ROUND(ROUND(CAST(_0 AS NUMERIC), {places}), _1)",
    median="PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY _0)",
    rounded="ROUND(CAST(_0 AS NUMERIC), _1)",
    not_distinct="ARRAY[_0] = ARRAY[_1]",
)
