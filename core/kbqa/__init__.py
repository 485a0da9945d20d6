"""Question answering over knowledge bases, by parsing questions into logical forms."""

from kbqa.answering.answers import Answer
from kbqa.api.checking import Findings, check
from kbqa.api.comparing import compare
from kbqa.api.evaluating import evaluate
from kbqa.api.querying import Results, query
from kbqa.api.runs import Run, ask, correct, explain, export, load, mcp, predict, run, serve
from kbqa.api.splitting import split
from kbqa.discovery.catalogue import plugins
from kbqa.errors import InputError, KBError, KbqaError, ServiceError
from kbqa.onboarding.folder import init
from kbqa.studies.running import ablate

__all__ = [
    "Answer",
    "Findings",
    "InputError",
    "KBError",
    "KbqaError",
    "Results",
    "Run",
    "ServiceError",
    "ablate",
    "ask",
    "check",
    "compare",
    "correct",
    "evaluate",
    "explain",
    "export",
    "init",
    "load",
    "mcp",
    "plugins",
    "predict",
    "query",
    "run",
    "serve",
    "split",
]
