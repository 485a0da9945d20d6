"""Questions as the records of a data folder's files."""

from dataclasses import asdict
from typing import Any

from kbqa.forms import to_text
from kbqa.values import Example


def as_record(example: Example) -> dict[str, Any]:
    """An example in GrailQA's layout."""
    record: dict[str, Any] = {"qid": example.question.id, "question": example.question.original}
    if (gold := example.gold) is None:
        return record
    nodes = [{"node_type": "entity", "id": e, "friendly_name": m} for e, m in gold.mentions.items()]
    optional = {
        "level": gold.level,
        "domains": list(gold.domains),
        "graph_query": not gold.generated and nodes and {"nodes": nodes},
        "mentions": gold.generated and dict(gold.mentions),
        "generated": gold.generated,
        "reworded": list(gold.reworded),
    }
    if not gold.answerable:
        record["answerable"] = False
    if gold.answers is not None:
        record["answer"] = [{"answer_argument": answer} for answer in gold.answers]
    if gold.rows is not None:
        record["result"] = asdict(gold.rows)
    if gold.form or gold.problem:
        record["s_expression"] = gold.form and to_text(gold.form)
    return record | {key: value for key, value in optional.items() if value}
