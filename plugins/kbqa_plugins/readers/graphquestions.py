"""The `graphquestions` reader."""

from pathlib import Path

from kbqa.forms import Form
from kbqa_plugins.readers.from_sparql import converted
from kbqa_plugins.readers.grailqa import GrailQA
from kbqa_plugins.readers.records import Record, is_null


class GraphQuestions(GrailQA):
    """GraphQuestions in GrailQA's layout. A record with no form gets one from its SPARQL."""

    @classmethod
    def recognises(cls, path: Path, start: str) -> bool:
        return '"sparql_query"' in start

    def _form(self, record: Record) -> tuple[Form | None, str]:
        if is_null(record.get("s_expression")) and "sparql_query" in record:
            return converted(record["sparql_query"], benchmark=True)
        return super()._form(record)
