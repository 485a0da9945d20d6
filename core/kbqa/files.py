"""Reading files as people really save them, and writing files that are never half there."""

import io
import json
import lzma
import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

import webencodings
from xopen import xopen

from kbqa.errors import InputError

__all__ = [
    "PACKED_SUFFIXES",
    "make_folder",
    "open_binary",
    "open_unpacked",
    "read_json_values",
    "read_lines",
    "read_text",
    "staged_folder",
    "write_text",
]

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 30
MAX_LINE_CHARACTERS = 1 << 24
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
"""The endings of the files that `open_unpacked` unpacks."""
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_BLANK = re.compile(r"\s*")


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a plain file, or of one packed with gzip, bzip2, xz, zstd or zip.

    The packing is told from the content, as browsers unpack downloads without renaming them.
    """
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
        except FileNotFoundError:
            raise InputError(f"{path}: no such file. Check the path.") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Give a readable file.") from None
        try:
            if file.peek(4).startswith(b"PK\x03\x04"):
                yield stack.enter_context(_only_member(zipfile.ZipFile(file), path))
            else:
                nameless = io.BufferedReader(
                    _Chunks(_chunks(file))
                )  # or xopen would go by the name
                yield stack.enter_context(xopen(nameless, "rb", threads=0))
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:
                raise
            raise InputError(
                f"{path}: the archive is damaged or cut short ({error}). Fetch it again."
            ) from None


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """`open_unpacked`, as UTF-8 without a byte-order mark. Bytes that are no text pass through."""
    with open_unpacked(path) as stream:
        try:
            texts, _ = webencodings.iter_decode(_chunks(stream), "utf-8", "surrogateescape")
            yield io.BufferedReader(_Chunks(t.encode("utf-8", "surrogateescape") for t in texts))
        except UnicodeDecodeError as error:
            raise InputError(
                f"{path}: this is not valid {error.encoding.upper()}. Save the file as UTF-8."
            ) from None


class _Chunks(io.RawIOBase):
    """A stream of what an iterator yields."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 18), b"")


def _only_member(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    members = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(members) != 1:
        raise InputError(
            f"{path}: the archive holds {len(members)} files ({', '.join(members[:6])}). "
            "Unpack it and give the one to use."
        )
    return archive.open(members[0])


def _not_utf8(path: Path, line: int) -> InputError:
    return InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.")


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    """The whole text of a file, with Unix line ends."""
    with open_binary(path) as stream:
        chunks, size = [], 0
        while size <= max_bytes and (chunk := stream.read(1 << 20)):
            chunks.append(chunk)
            size += len(chunk)
    if size > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes. Split it.")
    data = b"".join(chunks).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise _not_utf8(path, data.count(b"\n", 0, error.start) + 1) from None


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Stream the lines that are not blank, each with its number and without its line end."""
    with open_binary(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS), ""), 1):
            if len(line) >= MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{path}:{number}: the line passes the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Check that this is the right file."
                )
            if not line.isascii():
                try:
                    line.encode()
                except UnicodeEncodeError:
                    raise _not_utf8(path, number) from None
            if not line.isspace():
                yield number, line.rstrip("\n")


def read_json_values(path: Path) -> list[Any]:
    """Every top-level value of a file: one for JSON, one a line for JSON Lines."""
    text = read_text(path)

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if found.setdefault(key, value) is not value and found[key] != value:
                raise InputError(f"{path}: the key '{key}' is given twice in one object. Keep one.")
        return found

    decoder = json.JSONDecoder(object_pairs_hook=without_repeats)
    values, position = [], 0
    while (position := cast(re.Match[str], _BLANK.match(text, position)).end()) < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}:{error.lineno}:{error.colno}: not valid JSON ({error.msg}). "
                "Correct it, or fetch the file again if it was cut short."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{path}: the JSON is nested too deeply or holds an endless number. "
                "Check that this is the right file."
            ) from None
        values.append(value)
    if not values:
        raise InputError(f"{path}: the file is empty. Give a JSON or JSON Lines file.")
    return values


def temporary_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")


def make_folder(folder: Path) -> None:
    """Create a folder and its parents, or raise `InputError`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot create this folder ({error.strerror}). Choose another."
        ) from None


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Fill a temporary file that replaces `path` only if the block ends well."""
    make_folder(path.parent)
    temporary = temporary_name(path)
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write ({error.strerror}). Free some space, or choose another path."
        ) from None
    finally:
        temporary.unlink(missing_ok=True)


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step. It is for a component's own folder, and asks no questions."""
    with staged_file(path) as temporary:
        temporary.write_bytes(encoded(text))


def json_text(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def write_json(path: Path, value: object) -> None:
    write_text(path, json_text(value))


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Fill a temporary folder that replaces `folder` only if the block ends well."""
    temporary = temporary_name(folder)
    make_folder(temporary)
    try:
        yield temporary
        outdated = temporary_name(folder)
        if folder.exists():
            folder.rename(outdated)
        temporary.rename(folder)
        shutil.rmtree(outdated, ignore_errors=True)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
