"""When a server may be asked again. Every thread and every client of a process keeps to it."""

import threading
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit


def seconds_asked(retry_after: str) -> float:
    """The header holds a number of seconds or a date. Anything else asks for no wait."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0.0
    return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())


class Pause:
    def __init__(self) -> None:
        self._end = 0.0
        self._lock = threading.Lock()

    def last_at_least(self, seconds: float) -> None:
        with self._lock:
            self._end = max(self._end, time.monotonic() + seconds)

    def wait(self, longest: float) -> float:
        """Sleeps to the end, unless that is more than `longest` away. Returns the seconds left."""
        # Another thread may lengthen the pause meanwhile.
        while 0 < (left := self._end - time.monotonic()) <= longest:
            time.sleep(left)
        return max(left, 0.0)


_of_server: dict[str, Pause] = {}


def pause_of(url: str) -> Pause:
    return _of_server.setdefault(urlsplit(url).netloc.lower(), Pause())
