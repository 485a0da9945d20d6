"""Random forms that are well typed, for the tables of `table_rows`."""

import random
from typing import NamedTuple

from table_rows import CELLS, COLUMNS, KEYS, LINKS

OPERATORS = """COUNT SUM AVG MIN MAX MEDIAN OR MINUS lt le gt ge CONTAINS WITHIN HAVING ARGMAX
ARGMIN ASC DESC FIRST NTH TABLE ROW ASK GROUP PER ADD SUB MUL DIV PERCENT ABS ROUND ELSE YEAR
QUARTER MONTH WEEK DAY WEEKDAY MONTHNAME DAYS YEARS SHIFT""".split()
PERIODS = {
    "year": ["1999", "2000"],
    "quarter": ["1999-Q1", "2000-Q1"],
    "month": ["1999-01", "2000-02"],
    "week": ["1998-W53", "2000-W09", "2002-W01"],
    "weekday": ['"Friday"', '"Sunday"', '"Tuesday"'],
    "monthname": ['"February"', '"June"'],
}
"""The kinds of value that only calculations give, as a form writes them."""


class Step(NamedTuple):
    start: str
    end: str
    text: str


def _steps():
    for source, target in LINKS.items():
        table, name, other = (
            source.partition(".")[0],
            source.partition("+")[0],
            target.split(".")[0],
        )
        yield Step(table, other, f"db:{name}")
        yield Step(other, table, f"(R db:{name})")
    yield Step("person", "person", "(PLUS db:person.boss_id)")
    yield Step("person", "person", "(R (PLUS db:person.boss_id))")
    for table, columns in COLUMNS.items():
        yield from (Step(table, kind, f"db:{table}.{name}") for name, kind in columns.items())
    yield from (Step(table, "text", "rdfs:label") for table in ("team", "person"))


STEPS = list(_steps())
NUMBERS, DATES = ("whole", "number", "money"), ("day", "moment")
ORDERED, VALUES = (*NUMBERS, *DATES, *PERIODS), (*CELLS, *PERIODS)
TESTS = ("eq", "lt", "le", "gt", "ge")


def _flipped(text):
    return text[3:-1] if text.startswith("(R") else f"(R {text})"


class Forms:
    """`it` is the table or the kind of value that IT stands for, inside a measure."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice

    def path(self, start, ends):
        """With the kind that it leads to."""
        direct = [step for step in STEPS if step.start == start and step.end in ends]
        if direct and self.chance.random() < 0.6:
            return (step := self.pick(direct)).text, step.end
        first = self.pick([step for step in STEPS if step.start == start and step.end in COLUMNS])
        rest, end = self.path(first.end, ends)
        return f"(JOIN {first.text} {rest})", end

    def value(self, kind):
        if kind in PERIODS:
            return self.pick(PERIODS[kind])
        cell = self.pick(CELLS[kind])
        return f'"{cell}"' if kind == "text" else str(cell).replace(" ", "T")

    def values(self, kind, size, it):
        if it == kind and self.chance.random() < 0.6:
            return "IT"
        step = self.pick([step for step in STEPS if step.end == kind])
        found = f"(JOIN (R {step.text}) {self.things(step.start, size - 1, it)})"
        if size < 1 or self.chance.random() < 0.7:
            return found
        return f"({self.pick(('AND', 'OR', 'MINUS'))} {found} {self.values(kind, size - 1, it)})"

    def scalar(self, size, it):
        """With its kind. Inside a measure, it has an IT."""
        table = self.pick(list(COLUMNS))
        members = self.things(table, size - 1, it)
        if it:
            step = self.pick([step for step in STEPS if step.end == it])
            table, members = step.start, f"(JOIN {step.text} IT)"
            if self.chance.random() < 0.4:
                step = self.pick([step for step in STEPS if step.end == table])
                table, members = step.start, f"(JOIN {step.text} {members})"
            if self.chance.random() < 0.5:
                operator = self.pick(("AND", "AND", "MINUS", "OR"))
                members = f"({operator} {members} {self.things(table, size - 1, it)})"
        return self.aggregate(members, table, size)

    def aggregate(self, members, table, size):
        function = self.pick(("COUNT", "COUNT", "values", "SUM", "AVG", "MIN", "MAX", "MEDIAN"))
        if function in ("COUNT", "values"):
            step = self.pick([step for step in STEPS if step.start == table])
            counted = members if function == "COUNT" else f"(JOIN {_flipped(step.text)} {members})"
            return f"(COUNT {counted})", "whole"
        kinds = VALUES if function in ("MIN", "MAX") else NUMBERS
        is_path = size < 0 or self.chance.random() < 0.6
        measure, kind = self.path(table, kinds) if is_path else self.measure(table, size - 1, kinds)
        return f"({function} {members} {measure})", kind if kinds is VALUES else "number"

    def calculation(self, kinds, operand):
        """`operand` gives one of some kinds of value. It is None if those cannot be calculated."""
        if not (fitting := [kind for kind in kinds if kind in ORDERED and kind != "moment"]):
            return None
        kind = self.pick(fitting)
        if kind in PERIODS:
            return f"({kind.upper()} {operand(DATES)})", kind
        if kind == "day":
            shift = self.pick(
                ("1 MONTH", "-1 YEAR", "1 YEAR", "-1 QUARTER", "1 DAY", "-2 WEEK", "")
            )
            return f"({'SHIFT' if shift else 'DAY'} {operand(DATES)} {shift}".strip() + ")", kind
        function = self.pick("ADD SUB MUL MUL DIV DIV PERCENT ELSE ABS ROUND DAYS YEARS".split())
        takes = DATES if function in ("DAYS", "YEARS") else NUMBERS
        operands = [operand(takes)]
        if function == "ROUND":
            operands.append(self.pick("0112"))
        elif function != "ABS":
            is_written = self.chance.random() < 0.3
            operands.append(self.value(self.pick(takes)) if is_written else operand(takes))
            self.chance.shuffle(operands)
        return f"({function} {' '.join(operands)})", kind

    def operand(self, of, size, kinds):
        found, kind = self.measure(of, size - 1, kinds)
        return found if kind in kinds else self.value(self.pick(kinds))

    def measure(self, of, size, kinds):
        for _ in range(20):
            if set(kinds) <= set(PERIODS) or (size > -2 and self.chance.random() < 0.3):
                found = self.calculation(kinds, lambda takes: self.operand(of, size, takes))
            elif of in CELLS and self.chance.random() < 0.3:
                found = "IT", of
            elif of in CELLS or self.chance.random() < 0.35:
                found = self.scalar(size, of)
            else:
                found = self.path(of, kinds)
            if found and found[1] in kinds:
                return found
        return f"(COUNT (JOIN {next(s.text for s in STEPS if s.end == of)} IT))", "whole"

    def bound(self, kind, size, it):
        if kind in PERIODS or self.chance.random() < 0.6:
            return self.value(kind)
        if kind in NUMBERS and (scalar := self.scalar(size, None))[1] in NUMBERS:
            return scalar[0]
        return self.values(kind, size, it)

    def ranked(self, members, measure, bound):
        """`measure` gives one of some kinds, and `bound` a set of one kind."""
        direction, choice = self.pick(("ASC", "DESC")), self.chance.random()
        if choice < 0.2:
            return f"({self.pick(('ARGMAX', 'ARGMIN'))} {members} {measure(ORDERED)[0]})"
        own, kind = measure(VALUES)
        if choice < 0.6:
            other, alike = measure(next((k for k in (NUMBERS, DATES) if kind in k), (kind,)))
            is_fit = alike == kind or any({kind, alike} <= {*k} for k in (NUMBERS, DATES))
            other = f"(ITS {other})" if choice < 0.4 and is_fit else bound(kind)
            test = self.pick(TESTS) if kind != "text" else "eq"
            return f"(HAVING {members} ({test} {own} {other}))"
        ordered = f"({direction} {members} {own})"
        keep = self.pick(("FIRST", "FIRST", "NTH"))
        return ordered if choice < 0.75 else f"({keep} {self.pick((1, 2, 3))} {ordered})"

    def ranked_set(self, members, of, size, it):
        return self.ranked(
            members,
            lambda kinds: self.measure(of, size, kinds),
            lambda kind: self.bound(kind, size, it),
        )

    def tested(self, table, size, it):
        path, kind = self.path(table, CELLS)
        choice = self.chance.random()
        if choice < 0.3:
            found = f"(JOIN {path} {self.bound(kind, size, it)})"
        elif kind == "text":
            text = self.pick(("A", "e", "%", "'", "é", "_", "ir"))
            found = f'({self.pick(("CONTAINS", "STARTS", "ENDS"))} {path} "{text}")'
        elif kind in NUMBERS or choice < 0.6:
            found = f"({self.pick(('lt', 'le', 'gt', 'ge'))} {path} {self.bound(kind, size, it)})"
        else:
            periods = ("1999", "1999-06", "1999-01-01", "1999-06-30", "2000-Q1", "1998-W53")
            latest = (
                f"({self.pick(('YEAR', 'QUARTER', 'MONTH', 'WEEK'))} (MAX db:sale db:sale.day))"
            )
            period = self.pick((*periods, latest, latest))
            found = f"({self.pick(('WITHIN', 'BEFORE', 'AFTER'))} {path} {period})"
        return f"(AND db:{table} {found})" if "rdfs:label" in path else found

    def things(self, table, size, it=None):
        choice = self.chance.random()
        if size < 0 or choice < 0.15:
            named = [f"id:{table}={key}" for key in KEYS[table][:2]]
            return self.pick([*[f"db:{table}"] * 4, *named, *["IT"] * 3 * (it == table)])
        if choice < 0.4:
            return self.tested(table, size - 1, it)
        if choice < 0.6:
            step = self.pick([s for s in STEPS if s.start == table and s.end in COLUMNS])
            return f"(JOIN {step.text} {self.things(step.end, size - 1, it)})"
        first = self.things(table, size - 1, it)
        if choice < 0.8:
            return (
                f"({self.pick(('AND', 'OR', 'MINUS'))} {first} {self.things(table, size - 1, it)})"
            )
        return self.ranked_set(first, table, size - 1, it)

    def of_group(self, of, keys, kinds, size=1):
        """A measure of a group that has these keys, each with its kind."""

        def operand(takes):
            found, kind = self.of_group(of, keys, takes, size - 1)
            return found if kind in takes else self.value(self.pick(takes))

        for _ in range(20):
            choice = self.chance.random()
            if choice < 0.15:
                found = self.pick(keys)
            elif choice < 0.35 and size > 0:
                found = self.calculation(kinds, operand)
            elif choice < 0.6 or of in CELLS:
                found = self.scalar(0, of if choice < 0.55 else None)
            else:
                some = f"({self.pick(('AND', 'MINUS'))} IT {self.things(of, 0)})"
                found = self.aggregate("IT" if choice < 0.85 else some, of, 0)
            if found and found[1] in kinds:
                return found
        return "(COUNT IT)", "whole"

    def groups(self, members, of):
        """A table of them, or a scalar."""
        listed = (self.measure(of, -1, [*VALUES, *COLUMNS]) for _ in range(self.pick((1, 2, 2))))
        keys = [*dict(listed).items(), *[("IT", of)] * (self.chance.random() < 0.1)]
        keys = list(dict(keys).items())

        def measure(kinds):
            return self.of_group(of, keys, kinds)

        values = " ".join(measure(VALUES)[0] for _ in range(self.pick((0, 1, 1, 2))))
        found = f"(GROUP {members} (BY {' '.join(key for key, _ in keys)}) {values}".strip() + ")"
        for _ in range(self.pick((0, 1, 1, 2))):
            found = self.ranked(found, measure, self.value)
            if keys[1:] and found.startswith(("(ARG", "(FIRST", "(NTH")) and self.pick((0, 1, 1)):
                found = f"(PER (BY {self.pick(keys)[0]}) {found})"
        function = self.pick(("COUNT", "SUM", "AVG", "MEDIAN", "MAX", "TABLE", *[""] * 12))
        if function == "TABLE":
            return f"(TABLE {found} {measure(VALUES)[0]} {self.pick(keys)[0]})"
        measured = f" {measure(NUMBERS)[0]}" * (function != "COUNT")
        return f"({function} {found}{measured})" if function else found

    def closed_operand(self, kinds):
        found, kind = self.scalar(0, None)
        return found if kind in kinds else self.values(self.pick(kinds), 0, None)

    def form(self):
        of, size = self.pick([*COLUMNS, *COLUMNS, "person", "sale", *CELLS]), self.pick((1, 1, 2))
        if self.chance.random() < 0.3:
            is_table = of in COLUMNS
            return self.groups(
                self.things(of, size - 2) if is_table else self.values(of, 0, None), of
            )
        members = self.things(of, size) if of in COLUMNS else self.values(of, size, None)
        if self.chance.random() < 0.3:
            members = self.ranked_set(members, of, 0, None)
        choice = self.chance.random()
        if choice < 0.35:
            kinds = [*VALUES, *COLUMNS]
            columns = (self.measure(of, 0, kinds)[0] for _ in range(self.pick((1, 2))))
            return f"(TABLE {members} IT {' '.join(columns)})"
        if choice < 0.5:
            return self.scalar(size + 1, None)[0]
        if choice < 0.55:
            return f"(ROW {self.scalar(size, None)[0]} {self.scalar(size, None)[0]})"
        if choice < 0.65:
            return self.calculation(ORDERED, self.closed_operand)[0]
        return f"(ASK {members})" if choice < 0.7 else members
