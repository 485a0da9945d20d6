"""Tells whether an endpoint holds any data besides the server's own."""

from kbqa_plugins.kbs.sparql.results import Results, Select
from kbqa_plugins.kbs.sparql.survey import SERVER_NAMESPACES

_FIRST_FACTS = 20
_W3_VOCABULARIES = tuple(
    f"http://www.w3.org/{path}" for path in ("1999/02/", "2000/01/", "2001/XML", "2002/07/", "ns/")
)
_SERVERS_OWN_CLASSES = "^http://www[.](w3[.]org|openlinksw[.]com)/"


def _has_facts(results: Results, is_live: bool, *housekeeping: str) -> bool:
    subjects = (*SERVER_NAMESPACES, *housekeeping, "http://localhost:8890/")
    if is_live:  # Each command asks, and the filter can take a server seconds.
        first = results.select(Select.distinct("?s ?p", "?s ?p ?o", _FIRST_FACTS))
        if any(
            not s.startswith((*subjects, "_:")) and not p.startswith(SERVER_NAMESPACES)
            for s, p in first
        ):
            return True
    tests = [f'!STRSTARTS(STR(?s), "{namespace}")' for namespace in subjects]
    tests += [f'!STRSTARTS(STR(?p), "{namespace}")' for namespace in SERVER_NAMESPACES]
    pattern = f"?s ?p ?o FILTER(isIRI(?s) && {' && '.join(tests)})"
    return bool(results.select(Select.distinct("?s", pattern, 1), keep_empty=False))


def _has_unusual_facts(results: Results, is_live: bool) -> bool:
    """About blank nodes alone, or about things under w3.org."""
    typed = f'?s a ?c FILTER(isBlank(?s) && !REGEX(STR(?c), "{_SERVERS_OWN_CLASSES}"))'
    blanks = Select.distinct("?c", typed, 1)
    return _has_facts(results, is_live, *_W3_VOCABULARIES) or bool(
        results.select(blanks, keep_empty=False)
    )


def has_data(results: Results, *, is_live: bool) -> bool:
    return _has_facts(results, is_live, "http://www.w3.org/") or _has_unusual_facts(
        results, is_live
    )
