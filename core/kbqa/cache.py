"""The cache folder, and digests that name things by their content."""

import glob
import hashlib
import json
import os
import re
import shutil
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import filelock
import numpy as np
import platformdirs
from safetensors import SafetensorError, safe_open

from kbqa import console
from kbqa.errors import InputError, KbqaError
from kbqa.files import make_folder, staged_folder, write_text

__all__ = ["Cache", "digest"]

_REMEMBER_ABOVE_BYTES = 1 << 23
_SETTLED_SECONDS = 2
_SECONDS = ".seconds"
_SIZES = ".sizes"
_DIGITS = 24
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
# As the system, SQLite and numpy each say it.
_NO_ROOM = re.compile(
    "No space left|quota exceeded|File too large|disk is full|disk I/O|requested and"
)


def digest(*values: object) -> str:
    """A short stable name for JSON-like values."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Says so if the cache's disk is full, whichever library found out."""
    try:
        yield
    except Exception as error:
        if not _NO_ROOM.search(str(error)):
            raise
        raise KbqaError(
            f"{folder}: there is no room to write the cache. Free some space, or move the cache "
            "with KBQA_CACHE, and repeat the command: finished work is kept."
        ) from None


def is_damaged(path: Path) -> bool:
    """Whether a file fails to open, if its name tells its format."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".npy":
            np.load(path, mmap_mode="r")
        elif path.suffix == ".safetensors":
            safe_open(path, "numpy")
        elif path.suffix == ".sqlite":
            uri = f"{path.as_uri()}?immutable=1"
            with closing(sqlite3.connect(uri, uri=True)) as database:
                pages, size = (
                    database.execute(f"PRAGMA page_{k}").fetchone()[0] for k in ("count", "size")
                )
            return bool(not pages or pages * size != path.stat().st_size)
    except (OSError, ValueError, EOFError, SafetensorError, sqlite3.Error):
        return True
    return False


def _sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def _damage(folder: Path, check: Callable[[Path], Path | None] | None) -> Path | None:
    """A file that is not as it was built. An earlier release kept no sizes."""
    if not (folder / _SIZES).exists():
        return next(filter(is_damaged, folder.rglob("*")), None) or (check and check(folder))
    try:
        built = json.loads((folder / _SIZES).read_bytes())["sizes"]
    except ValueError:
        return folder / _SIZES
    present = _sizes(folder)
    return next((folder / name for name in built if present.get(name) != built[name]), None)


def _is_open_to_others(path: Path) -> bool:
    """Windows has no such modes. There, a user's cache folder is private already."""
    return os.name == "posix" and bool(path.stat().st_mode & _OTHERS)


def _close_to_others(path: Path) -> None:
    path.chmod(stat.S_IMODE(path.stat().st_mode) & ~_OTHERS)


def _make_private(folder: Path) -> None:
    """With all that is in it, so that a copy of a part is private too."""
    _close_to_others(folder)
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # Another process may be moving its work into place.
            if not path.is_symlink():
                _close_to_others(path)


class Cache:
    """Results kept between runs, in `$KBQA_CACHE` or the user's cache folder.

    They hold parts of graphs, so no other user can read them.
    """

    def __init__(self, root: Path | None = None) -> None:
        default = os.environ.get("KBQA_CACHE") or platformdirs.user_cache_dir("kbqa")
        self.root = (root or Path(default)).expanduser().absolute()
        self._close_root()

    def _close_root(self) -> None:
        """A root that is another user's, or shared as /tmp is, stays. Its stages are closed."""
        with suppress(OSError):
            if _is_open_to_others(self.root) and not self.root.stat().st_mode & stat.S_ISVTX:
                _close_to_others(self.root)

    def _stage_folder(self, stage: str) -> Path:
        folder = self.root / stage.replace(" ", "-")
        if not folder.is_dir():
            make_folder(folder)
            self._close_root()
        try:
            if _is_open_to_others(folder):
                _make_private(folder)
        except OSError as error:
            raise InputError(
                f"{folder}: other users can read this part of the cache, and that cannot be "
                f"changed ({error.strerror}). Set KBQA_CACHE to a folder of your own."
            ) from None
        return folder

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
            if memo.exists() and len(known := memo.read_text()) == _DIGITS:
                return known
            with path.open("rb") as stream:
                result = hashlib.file_digest(stream, "sha256").hexdigest()[:_DIGITS]
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        # A file changed a moment ago could change again without a new time stamp.
        settled = time.time() - status.st_ctime > _SETTLED_SECONDS
        if settled and status.st_size > _REMEMBER_ABOVE_BYTES:
            write_text(self.path("digests", memo.name), result)
        return result

    def path(self, stage: str, key: str) -> Path:
        """Where a stage keeps the result for a key. It may not exist."""
        return self._stage_folder(stage) / key

    def has(self, stage: str, key: str) -> bool:
        """Whether `folder` would find a whole result."""
        return self.path(stage, key).exists() and not _damage(self.path(stage, key), None)

    def folder(
        self,
        stage: str,
        key: str,
        build: Callable[[Path], None],
        check: Callable[[Path], Path | None] | None = None,
        owner: str = "",
    ) -> Path:
        """The folder for `key`, which `build` fills unless a whole one is there already.

        `check` names a damaged file, in a folder that was stored without its files' sizes. Of the
        folders with one `owner`, such as the indexes of one file, only the newest is kept.
        """
        folder = self.path(stage, key)
        if not folder.exists() or _damage(folder, check):
            with writing_to(folder.parent), self._lock(folder):
                damaged = folder.exists() and _damage(folder, check)
                if damaged:
                    console.warn(f"{damaged}: damaged, so its folder is built again.")
                if damaged or not folder.exists():
                    self._build(stage, folder, build)
                    if owner:
                        self._replace_earlier(folder, owner)
                    return folder
        try:
            seconds = float((folder / _SECONDS).read_text())
        except (OSError, ValueError):
            seconds = 0.0  # It only feeds the report of times.
        console.reused(stage, seconds)
        return folder

    def _replace_earlier(self, folder: Path, owner: str) -> None:
        marker = self.path("newest", digest(folder.parent.name, owner))
        with suppress(OSError):
            if (earlier := folder.with_name(marker.read_text())) != folder:
                shutil.rmtree(earlier)
                earlier.with_name(f"{earlier.name}.lock").unlink()
        write_text(marker, folder.name)

    def _build(self, stage: str, folder: Path, build: Callable[[Path], None]) -> None:
        for abandoned in folder.parent.glob(f".{glob.escape(folder.name)}.*.tmp"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with console.stage(stage), staged_folder(folder) as temporary:
            start = time.perf_counter()
            build(temporary)
            (temporary / _SECONDS).write_text(str(time.perf_counter() - start))
            (temporary / _SIZES).write_text(json.dumps({"format": 1, "sizes": _sizes(temporary)}))
            _make_private(temporary)

    @contextmanager
    def _lock(self, folder: Path) -> Iterator[None]:
        lock = filelock.FileLock(folder.with_name(f"{folder.name}.lock"), mode=0o600)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            console.info(f"Waiting for another process that is building {folder}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
