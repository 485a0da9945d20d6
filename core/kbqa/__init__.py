"""Question answering over knowledge bases, by parsing questions into logical forms."""

from kbqa.answers import Answer
from kbqa.api import Run, ask, check, load, predict, run, serve
from kbqa.catalogue import plugins
from kbqa.errors import InputError, KBError, KbqaError
from kbqa.evaluation.submissions import evaluate
from kbqa.hooks import hookimpl
from kbqa.onboarding.folder import init
from kbqa.querying import query
from kbqa.splitting import split
from kbqa.studies.running import ablate

__all__ = [
    "Answer",
    "InputError",
    "KBError",
    "KbqaError",
    "Run",
    "ablate",
    "ask",
    "check",
    "evaluate",
    "hookimpl",
    "init",
    "load",
    "plugins",
    "predict",
    "query",
    "run",
    "serve",
    "split",
]
