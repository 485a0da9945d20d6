"""The prompt of `kbqa ask`, which also takes questions from a pipe."""

import sys
from collections.abc import Callable
from contextlib import suppress

from kbqa import console
from kbqa.answering.answers import Answer
from kbqa.errors import KbqaError


def converse(respond: Callable[[str, Answer | None], Answer]) -> None:
    """A question that fails does not end the conversation. From a pipe, it fails the command."""
    is_typed, failures = sys.stdin.isatty(), 0
    previous: Answer | None = None
    if is_typed:
        with suppress(ImportError):
            import readline  # noqa: F401 (importing it gives `input` line editing and history)
        console.info(
            'Ask a question, or follow one up, as with "by month". An empty line starts afresh. '
            "To leave, type quit or press Ctrl-D."
        )
    with suppress(EOFError, KeyboardInterrupt):
        while (text := input("\n? " if is_typed else "").strip()).lower() not in ("quit", "exit"):
            try:
                previous = respond(text, previous) if text else None
            except KbqaError as error:
                console.info(str(error))
                previous, failures = None, failures + 1
            sys.stdout.flush()
    if failures and not is_typed:
        raise KbqaError(f"{failures} of the questions failed.")
