"""A table: its rows, its columns and its order."""

from kbqa.forms import tree
from kbqa.forms.traversal import columns_of, group_of, is_open, path_of
from kbqa.forms.tree import Form, Group, It, Ordered
from kbqa.reading.attributes import Subject
from kbqa.reading.calculations import is_infix
from kbqa.reading.conditions import (
    Aggregation,
    Plain,
    Ranking,
    Scalar,
    conditions_of,
    measure_of,
    scalars_in,
)
from kbqa.reading.english import listing
from kbqa.reading.groups import each
from kbqa.reading.labels import Label
from kbqa.reading.phrases import Phrases
from kbqa.reading.said import EACH, THE, Said, cells, plain

_NO_IT = Subject()
_RESULTS = {"COUNT": "number", "SUM": "total", "AVG": "average", "PERCENT": "percentage"}


def mentioned_in(form: Form) -> Form | None:
    """The one set that the tests and the ranking of a form's members count or sum up."""
    measures = []
    while isinstance(form, Ranking | Ordered):
        measures += [] if isinstance(form, Ordered) else [measure_of(form)]
        form = form.operand
    measures += [f.measure for f in conditions_of(form).filters if not isinstance(f, tree.During)]
    sets = {scalar.operand for measure in measures for scalar in scalars_in(measure)}
    return sets.pop() if len(sets) == 1 else None


class TableReading:
    """The order of the columns is left to their headings."""

    def __init__(self, form: Form, phrases: Phrases) -> None:
        self._phrases, columns = phrases, dict.fromkeys(columns_of(form))
        self._whole = rows = form.operand if isinstance(form, tree.Table) else form
        self._rows = rows.operand if isinstance(rows, Ordered) else rows
        self._group = group_of(rows)
        self._keys = phrases.main_keys(self._group) if self._group else [It()]
        said = [*self._keys, *(rows.keys if isinstance(rows, tree.Per) else ())]
        self._shows_keys = all(key in columns for key in said)
        self._columns = [c for c in columns if not (self._shows_keys and c in said)]
        self._subject = phrases.subjects.of(self._rows, _NO_IT)

    def text(self) -> str:
        phrases, rows, subject, notes = self._phrases, self._rows, self._subject, []
        scalars = [scalar for column in self._columns for scalar in scalars_in(column)]
        own = next(iter(scalars), None)
        if isinstance(rows, Plain | Group):
            members = phrases.members(rows, subject, own)
            everyone, one = (phrases.listed(rows, members, style, _NO_IT) for style in (THE, EACH))
            subject = members.subject
            if own and not self._group and self._may_have_none(own):
                notes.append("including those with none")
        else:
            everyone = phrases.outermost(rows)
            one = phrases.phrase(rows, THE, _NO_IT).after("each of ")
        one = everyone if subject.is_single else one
        self._subject = subject._replace(mentioned=mentioned_in(rows))

        if isinstance(rows, Group) and (said := self._of_all_groups(rows, one)):
            self._subject = self._subject._replace(members=None)
        else:
            said = self._with_columns(everyone, one)
            basis, noun = phrases.basis(self._whole, self._columns), subject.noun.many
            is_last = said.endswith(f" {noun}") and basis.startswith(f"counting only the {noun} wh")
            notes.append(basis.replace(f"the {noun}", "those", 1) if is_last else basis)
        if isinstance(self._whole, Ordered):
            sets = {scalar.operand for scalar in scalars}
            mentioned = sets.pop() if len(sets) == 1 and not self._subject.mentioned else None
            notes.append(phrases.order(self._whole, self._subject._replace(mentioned=mentioned)))
        return ", ".join(filter(None, [said, *notes]))

    def _may_have_none(self, scalar: Scalar) -> bool:
        """Whether rows are kept for which there is nothing to count."""
        simplifier = self._phrases.simplifier
        owners = simplifier.owners(scalar.operand)
        is_tested = mentioned_in(self._rows) == scalar.operand
        hook = simplifier.hook(scalar.operand)
        if hook and not hook.chain:  # It is the member itself, as in a branch of a CASE.
            return False
        return bool(owners and not is_tested and not simplifier.entails(self._rows, owners))

    def _of_all_groups(self, group: Group, one: Said) -> str:
        """Where the things that are grouped can be said in passing."""
        if not self._shows_keys:
            return ""
        if not self._columns:
            return f"{one.text} of {self._phrases.phrase(group.operand, THE, _NO_IT).text}"
        if not all(isinstance(c, Scalar) and c.operand == It() for c in self._columns):
            return ""
        self._subject = self._subject._replace(members=group.operand)
        return self._with_columns(one, one)

    def _with_columns(self, everyone: Said, one: Said) -> str:
        phrases, subject = self._phrases, self._subject
        if not self._columns:
            return everyone.text if self._group else f"a table of {everyone.text}"
        if not self._shows_keys and (owned := self._of_one_owner()):
            return f"the {owned} of {one.text}"
        # In "the book's title and price", the price would seem to be the book's.
        own_first = sorted(self._columns, key=lambda column: len(path_of(column) or ()) > 1)
        labels = [label for column in own_first if (label := self._attribute(column))]
        if len(labels) == len(self._columns):
            if not self._shows_keys:
                return f"the {listing([label.written for label in labels])} of {one.text}"
            if subject.is_single:
                return f"{everyone.text}, with its {listing([label.written for label in labels])}"
            many = (
                label.written if "'s " in label.written else label.noun.many for label in labels
            )
            return f"{everyone.text}, with their {listing(list(many))}"
        if self._shows_keys and (word := self._word_for_ranking()):
            return f"{everyone.text}, {'' if subject.is_single else 'each '}with that {word}"
        said = self._cells()
        is_short = all(cell.is_closed for cell in said) and not any(map(is_infix, self._columns))
        if not self._shows_keys:
            has_aggregate = any(isinstance(column, Aggregation) for column in self._columns)
            is_apart = has_aggregate or isinstance(self._rows, Ranking)
            if is_short and not is_apart:
                return f"the {cells(said)} of {one.text}"
            return f"for {one.text}: {cells([cell.determined() for cell in said])}"
        is_listed = isinstance(self._rows, Plain | Group) and not (
            subject.mentioned or subject.is_single
        )
        if is_listed and is_short and not labels:
            noun = phrases.noun_of(self._rows, subject).one
            return f"the {cells(said)} {each(noun)} {one.text}"
        if is_listed and not labels:
            return f"for {one.text}, {cells([cell.determined() for cell in said])}"
        own = f"{'its' if any(map(is_open, self._columns)) else 'the'} {cells(said)}"
        if is_listed or subject.is_single:
            return f"{one.text if is_listed else everyone.text}, with {own}"
        return f"{everyone.text}, each with {own}"

    def _of_one_owner(self) -> str:
        """As in "first name and last name of the actor"."""
        subjects, chains = self._phrases.subjects, [path_of(column) for column in self._columns]
        owner = (
            None if self._group or not chains[1:] else subjects.shared_owner(chains, self._subject)
        )
        labels = owner and subjects.last_nouns([chain for chain in chains if chain])
        if not (owner and labels):
            return ""
        return f"{listing([label.written for label in labels])} of the {owner.written}"

    def _word_for_ranking(self) -> str:
        """If the one column is what the rows are ranked by, a word that refers back to it."""
        rows = self._rows.operand if isinstance(self._rows, tree.Per) else self._rows
        if not isinstance(rows, Ranking) or self._columns != [measure_of(rows)]:
            return ""
        return _RESULTS.get(self._columns[0].function or "", "value")

    def _attribute(self, column: Form) -> Label | None:
        """A column of a group is an attribute of its key."""
        subjects, subject = self._phrases.subjects, self._subject
        if not self._group:
            return subjects.attribute(path_of(column), subject)
        key, *more = self._keys
        if not more and (rest := self._phrases.beyond(column, key)):
            return subjects.attribute(rest, subjects.of(key, subject)._replace(is_group=False))
        chain = path_of(column)
        is_key = column in self._group.keys and not is_infix(column)
        if (
            more
            and column in self._keys
            and chain
            and self._phrases.owner_of_keys(self._keys, subject)
        ):
            return next(iter(subjects.last_nouns([chain]) or ()), None)
        return Label(self._phrases.key_noun(column, subject)) if is_key else None

    def _cells(self) -> list[Said]:
        """Attributes first, and statistics of one set together."""
        phrases, subject = self._phrases, self._subject
        labels = {column: self._attribute(column) for column in self._columns}
        said = [plain(label.written) for label in labels.values() if label]
        rest = [column for column, label in labels.items() if not label]
        if said and isinstance(self._rows, Ranking) and rest == [measure_of(self._rows)]:
            word = _RESULTS.get(rest[0].function or "")
            if word and (not self._shows_keys or not phrases.quantity(rest[0], subject).is_closed):
                return [*said, plain(f"that {word}")]
        if together := phrases.own_statistics(rest, subject):
            return [*said, together]
        return [*said, *(phrases.quantity(column, subject) for column in rest)]
