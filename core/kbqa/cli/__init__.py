"""The command line."""

import io
import sys
import traceback

from kbqa import console
from kbqa.cli import commands, research  # noqa: F401 (importing them adds their commands)
from kbqa.cli.app import app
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
    except Exception:
        console.info(traceback.format_exc())  # Python would print any secret that it quotes.
        sys.exit(1)
