"""What a server says of a query that it did not finish. Each has its own way to say so."""

import json
import re
from dataclasses import dataclass

from kbqa.redaction import redacted
from kbqa_plugins.kbs.sparql.transport import Response

BUSY_STATUSES = (429, 502, 503, 504)

_LONGEST_READ = 1 << 20  # bytes
_LONGEST_SHOWN = 300  # characters

# These servers may send status 200 and some rows first, and then one of these and the error.
_FUSEKI_TRAILER = b"##  Query cancelled due to timeout"
_QLEVER_TRAILER = b"!!!!>># An error has occurred"
_BLAZEGRAPH_ECHO = b"SPARQL-QUERY: queryStr="

_VIRTUOSO_ECHO = "SPARQL query:"
_JAVA_ERROR = re.compile(r"^(\w+\.)+[\w$]*(Exception|Error)\b.*", re.M)
_JAVA_WRAPPER = re.compile(r"java\.[\w.]*\.(Execution|Runtime)Exception: ")

_OUT_OF_TIME = re.compile(r"timed out|TimeoutException|execution time .* exceeds the limit")
# The words of Fuseki, RDF4J and GraphDB. A gateway's "connection timed out" is a passing fault.
_QUERY_OUT_OF_TIME = re.compile(r"query timed out|query evaluation took too long", re.I)


@dataclass(frozen=True)
class Complaint:
    text: str
    """Short, and without the query, which many servers repeat."""
    is_time_out: bool


def _complaint(said: str, is_time_out: object) -> Complaint:
    # Redacted first, as a secret that is cut in two would not be found.
    return Complaint(" ".join(redacted(said).split())[:_LONGEST_SHOWN], bool(is_time_out))


def _text_from(marker: bytes, body: bytearray) -> str:
    start = body.rfind(marker)
    return body[start : start + _LONGEST_READ].decode(errors="replace") if start >= 0 else ""


def in_trailer(body: bytearray) -> Complaint | None:
    """For a body that is no whole result. In one that is, the same words would be data."""
    if _FUSEKI_TRAILER in body:
        return Complaint("Query cancelled due to timeout", True)
    if trailer := _text_from(_QLEVER_TRAILER, body):
        said = trailer.rpartition("The error message was:")[2]
        return _complaint(said, _OUT_OF_TIME.search(said))
    if error := _JAVA_ERROR.search(_text_from(_BLAZEGRAPH_ECHO, body)):
        trace = error.string[error.start() :]
        return _complaint(_JAVA_WRAPPER.sub("", error[0]), _OUT_OF_TIME.search(trace))
    return None


def _qlever_exception(text: str) -> str | None:
    try:
        report = json.loads(text)
    except (ValueError, RecursionError):
        return None
    is_qlevers = isinstance(report, dict) and {"query", "exception"} <= report.keys()
    return str(report["exception"]) if is_qlevers else None


def in_refusal(response: Response, query: str) -> Complaint:
    """For a status that is no success."""
    if complaint := in_trailer(response.body):
        return complaint
    text = response.body[:_LONGEST_READ].decode(errors="replace")
    if said := _qlever_exception(text):
        # QLever's 429 means that it cancelled the query, whatever the words.
        return _complaint(said, response.status == 429 or _OUT_OF_TIME.search(said))
    said = text.partition(_VIRTUOSO_ECHO)[0].replace(query, "").strip() or response.reason
    is_time_out = _QUERY_OUT_OF_TIME.search(f"{response.reason} {said}") or (
        response.status not in BUSY_STATUSES and _OUT_OF_TIME.search(said)
    )
    return _complaint(said, is_time_out)
