"""Reads the `terms` of a schema.yaml into forms."""

from collections.abc import Callable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Protocol

from kbqa import forms
from kbqa.data.schema_entries import TermEntry
from kbqa.data.schema_file import SchemaFile, read_schema_file, schema_document
from kbqa.errors import FormError, InputError, suggest
from kbqa.forms import Calculation, Form
from kbqa.forms.syntax import MAX_PARTS
from kbqa.forms.terms import Term, is_term, term_id, terms_of
from kbqa.schema import Schema

MAX_NESTED_TERMS = 8


class Resolver(Protocol):
    def resolve(self, form: Form) -> Form: ...

    def read_expression(self, text: str, of: str, *, is_condition: bool = False) -> Form: ...


def term_error(path: Path, term: str, message: str) -> InputError:
    """It names the line of the term with this id."""
    terms = read_schema_file(path).terms
    name = next(name for name in terms if term_id(name) == term)
    keys = ("terms", name, terms[name].defining_key)
    return InputError(schema_document(path).problem(keys, f"{message.removesuffix('.')}."))


def read_terms(path: Path, kb: Resolver) -> Mapping[str, Term]:
    """By id. Raises `InputError` for one that cannot be read, or that is circular."""
    stored, terms = read_schema_file(path), {}
    for name, entry in stored.terms.items():
        try:
            terms[term_id(name)] = read_term(entry, stored, kb)
        except FormError as error:
            raise term_error(path, term_id(name), str(error)) from None
    _check_nesting(terms, path, {term_id(name): name for name in stored.terms})
    return terms


def check_use(form: Form, schema: Schema, shortened: Callable[[str], str]) -> None:
    """Raises `FormError` if the form has a term that is not defined, or is of the other kind."""
    as_sets = [name for name in forms.classes_of(form) if name not in schema.parents]
    as_measures = [step.id for step in forms.relations_of(form) if step.id not in schema.relations]
    for name in filter(is_term, (*as_sets, *as_measures)):
        short, known = shortened(name), map(shortened, filter(is_term, schema.items))
        if name in schema.relations:
            raise FormError(f"{short} is a measure, and stands where a relation does.")
        if name in schema.parents:
            raise FormError(f"{short} is a set, and stands where a class does.")
        raise FormError(f"schema.yaml has no term {short}. {suggest(short, known)[:300]}")


def read_term(entry: TermEntry, stored: SchemaFile, kb: Resolver) -> Term:
    of = entry.of and stored.id(entry.of)
    if entry.form:
        form = kb.resolve(entry.parsed_form)
    else:
        text = entry.where or entry.expression
        form = kb.read_expression(text, of, is_condition=bool(entry.where))
    if entry.is_measure:
        return Term(form, of, _adds_up(form) if entry.total is None else entry.total)
    is_within = not of or forms.Class(of) in forms.conjuncts(_unfiltered(form))
    return Term(form if is_within else forms.And(forms.Class(of), form))


def _unfiltered(form: Form) -> Form:
    return _unfiltered(form.operand) if isinstance(form, forms.Having | forms.Compared) else form


def _factors(measure: Form) -> Iterator[Form]:
    """Those that vary from one thing to another."""
    if isinstance(measure, Calculation) and measure.operator == "MUL":
        for operand in measure.operands:
            yield from _factors(operand)
    elif forms.is_open(measure):
        yield measure


def _adds_up(measure: Form) -> bool:
    """A ratio, an age or a delay does not. An amount at a rate of exchange does."""
    if not isinstance(measure, Calculation):
        return measure.function not in ("AVG", "MEDIAN", "MIN", "MAX")
    first, *rest = measure.operands or (measure,)
    match measure.operator:
        case "ADD" | "SUB":
            return all(map(_adds_up, measure.operands))
        case "ROUND" | "ABS" | "ELSE":
            return _adds_up(first)
        case "MUL":
            factors = list(_factors(measure))
            return len(factors) > 1 or all(map(_adds_up, factors))
        case "DIV":
            return len(list(_factors(first))) > 1 or (
                not forms.is_open(rest[0]) and _adds_up(first)
            )
    return False


def _check_nesting(terms: Mapping[str, Term], path: Path, names: Mapping[str, str]) -> None:
    uses = {name: terms_of(term.form) for name, term in terms.items()}
    try:
        inner_first = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        circle = " uses ".join(f"'{names[name]}'" for name in reversed(error.args[1]))
        message = f"the definition is circular: {circle}. Define one of them without the others"
        raise term_error(path, error.args[1][-1], message) from None
    depths, sizes = dict[str, int](), dict[str, int]()
    for name in inner_first:
        parts = list(forms.walk(terms[name].form, lowered=True))
        used = [part.id for part in parts if isinstance(part, forms.Class)]
        used += (step.id for part in parts for step in part.steps())
        depths[name] = 1 + max((depths[other] for other in uses[name]), default=0)
        sizes[name] = len(parts) + sum(sizes.get(other, 0) for other in used)
        if depths[name] > MAX_NESTED_TERMS or sizes[name] > MAX_PARTS:
            raise term_error(
                path,
                name,
                f"terms are nested past the limit of {MAX_NESTED_TERMS} levels or {MAX_PARTS:,} "
                "parts. Define this one from the data itself",
            )
