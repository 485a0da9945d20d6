"""Adds the readings that a user chose to their own file of questions."""

import shutil
import tempfile
from pathlib import Path

from kbqa import forms
from kbqa.answering.system import System
from kbqa.errors import InputError
from kbqa.files import staged_file
from kbqa.forms import Form
from kbqa.interfaces import Reader
from kbqa.question_files import resolved
from kbqa.spec import defaults
from kbqa.values import Example, Question


def _reader(system: System) -> Reader:
    chosen = system.registry.choose("reader", defaults.CORRECTIONS_READER)[1]
    assert issubclass(chosen, Reader)
    return chosen(chosen.Options(), system.env)


def _examples(path: Path, system: System) -> list[Example]:
    is_there = path.exists() and path.stat().st_size
    return resolved(_reader(system).read(path), system.env.kb) if is_there else []


def _extended(path: Path, question: Question, form: Form, system: System) -> bytes:
    """The new content, once it has been read back as the old questions and the new one."""
    content = _reader(system).extended(path, question.original, forms.to_text(form))
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, path.name)).write_bytes(content)
        *others, last = system.read(copy)
    before, after = (
        [(e.question, e.form, e.gold and e.gold.answers) for e in listed]
        for listed in (_examples(path, system), resolved(others, system.env.kb))
    )
    if before != after or resolved([last], system.env.kb)[0].form != form:
        raise InputError(f"{path}: a line cannot be added safely. Give a new .csv or .jsonl file.")
    return content


def check_corrections(path: Path, system: System) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: give a .csv or .jsonl file in a folder that exists.")
    graph = getattr(system.env.kb.options, "path", None)
    if graph and path.resolve().is_relative_to(graph.resolve()):
        raise InputError(f"{path}: this would be read as part of the graph. Keep it elsewhere.")
    _extended(
        path, Question("", "a trial"), system.env.kb.resolve(forms.parse("<urn:trial>")), system
    )


def save_correction(path: Path, question: Question, form: Form, system: System) -> None:
    for example in _examples(path, system):
        if example.question.text == question.text and example.gold:
            if example.form == form:
                return
            raise InputError(
                f"{example.gold.place} has this question already, with another label. Change or "
                "remove that line."
            )
    content, target = _extended(path, question, form, system), path.resolve()
    with staged_file(target) as temporary:
        temporary.write_bytes(content)
        if target.exists():
            shutil.copymode(target, temporary)
