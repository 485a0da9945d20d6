"""Converts SPARQL into logical forms, whole or not at all."""

from contextlib import suppress

from kbqa.errors import FormError
from kbqa.forms import Form
from kbqa_plugins.readers.from_sparql.classic import classic_form
from kbqa_plugins.readers.from_sparql.queries import extended_form


def converted(sparql: object, *, benchmark: bool = False) -> tuple[Form | None, str]:
    """The form for a query, or the reason that there is none.

    The queries of a `benchmark` on Freebase hold conditions that its own forms leave out, such as
    that all variables differ, and its forms keep to GrailQA's operators. Any other query is
    converted whole, or not at all.
    """
    if not isinstance(sparql, str) or not sparql.strip():
        return None, "there is neither a form nor SPARQL"
    try:
        if benchmark:
            return classic_form(sparql, benchmark=True), ""
        # More models can learn a form that has GrailQA's operators only.
        with suppress(FormError):
            return classic_form(sparql, benchmark=False), ""
        return extended_form(sparql), ""
    except FormError as error:
        return None, f"its SPARQL has no S-expression: {error}"
    except RecursionError:
        return None, "its SPARQL has no S-expression: it is nested too deeply"
