"""The command line."""

import io
import sys

from kbqa import console
from kbqa.cli.commands import app
from kbqa.errors import KbqaError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What the terminal's encoding lacks is shown as its escape, not lost or fatal.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="kbqa")
    except KbqaError as error:
        console.info(str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        console.info(f"{error.filename or 'kbqa'}: {error.strerror or error}")
        sys.exit(1)
