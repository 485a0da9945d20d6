"""The `timeout` parameter of a request, which servers read in different units."""

import math
import threading
from collections.abc import Callable
from enum import Enum, auto

from kbqa_plugins.kbs.sparql.transport import Response

# Only Virtuoso has this function. A proxy may hide the header that names the server.
VIRTUOSO_PROBE = 'SELECT (<bif:upper>("virtuoso") AS ?server) WHERE { }'


def is_from_virtuoso(probed: Response) -> bool:
    is_named = probed.headers.get("Server", "").startswith("Virtuoso")
    return is_named or b'"VIRTUOSO"' in probed.body or probed.body.startswith(b"Virtuoso ")


class _Spelling(Enum):
    SECONDS = auto()
    """Fuseki, RDF4J, GraphDB and Blazegraph, which take whole numbers only."""
    MILLISECONDS = auto()
    """Virtuoso."""
    WITH_UNIT = auto()
    """QLever."""
    LEFT_OUT = auto()
    """QLever, if its own limit is lower. It refuses to raise that."""


class TimeLimit:
    """`is_virtuoso` is called once, before the first request that has a limit."""

    def __init__(self, seconds: float | None, is_virtuoso: Callable[[], bool]) -> None:
        self._seconds, self._is_virtuoso = seconds, is_virtuoso
        self._spelling: _Spelling | None = None
        self._lock = threading.Lock()

    def parameter(self) -> str | None:
        if self._seconds is None:
            return None
        with self._lock:
            if self._spelling is None:
                is_virtuoso = self._is_virtuoso()
                self._spelling = _Spelling.MILLISECONDS if is_virtuoso else _Spelling.SECONDS
        milliseconds = math.ceil(1000 * self._seconds)
        return {
            _Spelling.SECONDS: str(math.ceil(self._seconds)),
            _Spelling.MILLISECONDS: str(milliseconds),
            _Spelling.WITH_UNIT: f"{milliseconds}ms",
            _Spelling.LEFT_OUT: None,
        }[self._spelling]

    def is_respelt_after(self, sent: str | None, response: Response) -> bool:
        """Whether the server refused the parameter as it was sent, and another way is left."""
        if sent is None or response.status < 400:
            return False
        if sent.isdigit() and b"to duration type" in response.body:
            self._spelling = _Spelling.WITH_UNIT
            return True
        if b"submitted timeout was higher" in response.body:
            self._spelling = _Spelling.LEFT_OUT
            return True
        return False

    def is_passed_by(self, response: Response) -> bool:
        return self._seconds is not None and response.seconds >= self._seconds
