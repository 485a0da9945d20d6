"""The cache folder, and digests that name things by their content."""

import glob
import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs

from kbqa import console
from kbqa.errors import InputError
from kbqa.files import make_folder, staged_folder, write_text

__all__ = ["Cache", "digest"]

_REMEMBER_ABOVE_BYTES = 1 << 23
_SETTLED_SECONDS = 2
_SECONDS = ".seconds"


def digest(*values: object) -> str:
    """A short stable name for JSON-like values."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


class Cache:
    """Results kept between runs, in `$KBQA_CACHE` or the user's cache folder."""

    def __init__(self, root: Path | None = None) -> None:
        default = os.environ.get("KBQA_CACHE") or platformdirs.user_cache_dir("kbqa")
        self.root = (root or Path(default)).expanduser().absolute()

    def content_digest(self, path: Path) -> str:
        """The digest of a file, or of every visible file under a folder."""
        if path.is_dir():
            inside = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
            visible = [file for file in inside if not any(p.startswith(".") for p in file.parts)]
            return digest([(file.as_posix(), self.content_digest(path / file)) for file in visible])
        try:
            status = path.stat()
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            memo = self.root / "digests" / digest(path.resolve(), stamp)
            if memo.exists():
                return memo.read_text()
            with path.open("rb") as stream:
                result = hashlib.file_digest(stream, "sha256").hexdigest()[:24]
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        # A file changed a moment ago could change again without a new time stamp.
        settled = time.time() - status.st_ctime > _SETTLED_SECONDS
        if settled and status.st_size > _REMEMBER_ABOVE_BYTES:
            write_text(memo, result)
        return result

    def path(self, stage: str, key: str) -> Path:
        """Where a stage keeps the result for a key. It may not exist."""
        return self.root / stage.replace(" ", "-") / key

    def folder(self, stage: str, key: str, build: Callable[[Path], None]) -> Path:
        """The folder for `key`, which `build` fills unless a complete one is there already."""
        folder = self.path(stage, key)
        if not folder.exists():
            with self._lock(folder):
                if not folder.exists():
                    for abandoned in folder.parent.glob(f".{glob.escape(key)}.*.tmp"):
                        shutil.rmtree(abandoned, ignore_errors=True)
                    with console.stage(stage), staged_folder(folder) as temporary:
                        start = time.perf_counter()
                        build(temporary)
                        (temporary / _SECONDS).write_text(str(time.perf_counter() - start))
                    return folder
        took = folder / _SECONDS
        console.reused(stage, float(took.read_text()) if took.exists() else 0.0)
        return folder

    @contextmanager
    def _lock(self, folder: Path) -> Iterator[None]:
        make_folder(folder.parent)
        lock = filelock.FileLock(folder.with_name(f"{folder.name}.lock"))
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            console.info(f"Waiting for another process that is building {folder}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
