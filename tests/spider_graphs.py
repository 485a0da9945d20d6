"""The folders of graphs/ in the real data: their forms, and their own judge of a result."""

import json
import runpy
from functools import cache
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from kbqa import forms
from servers import PATIENCE


@cache
def _scorer(real_data):
    return runpy.run_path(str(real_data / "graphs" / "score.py"))


def graph_files(real_data, part):
    return sorted((real_data / "graphs" / part).glob("*/kb.ttl.gz"))


def questions(file):
    """One for each distinct form and result. Most forms are listed under two wordings."""
    found = {}
    for record in json.loads(file.with_name("questions.json").read_text()):
        if record["s_expression"]:
            found.setdefault((record["s_expression"], repr(record["result"])), record)
    return list(found.values())


def judge(real_data, file):
    """Tells whether rows are the listed result of a question."""
    scorer = _scorer(real_data)
    labels = scorer["labels_of"](file)
    return lambda rows, record: scorer["is_right"](rows, record["result"], labels)


def rows_of(kb, form):
    is_table = isinstance(form, forms.Table | forms.Row)
    return kb.rows(form) if is_table else [(answer,) for answer in kb.execute(form)]


def shown_rows(url, graph, query):
    """What a user gets who pastes a query into a server."""
    body = urlencode({"query": query, "default-graph-uri": graph}).encode()
    request = Request(url, body, {"Accept": "application/sparql-results+json"})
    with urlopen(request, timeout=PATIENCE) as reply:
        found = json.load(reply)
    if "boolean" in found:
        return [(str(found["boolean"]).lower(),)]
    names, rows = found["head"]["vars"], found["results"]["bindings"]
    if names == ["__ASK_RETVAL"]:  # Virtuoso's way
        return [(str(bool(rows)).lower(),)]
    return [tuple(row.get(name, {}).get("value") for name in names) for row in rows]
