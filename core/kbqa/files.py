"""Reading files as people really save them, and writing files that are never half there."""

import codecs
import gzip
import io
import json
import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

from kbqa.errors import InputError

__all__ = [
    "make_folder",
    "open_binary",
    "read_json_values",
    "read_lines",
    "read_text",
    "staged_folder",
    "write_text",
]

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 1 << 30
MAX_LINE_CHARACTERS = 1 << 24
_BLANK = re.compile(r"\s*")


@contextmanager
def open_binary(path: Path) -> Iterator[IO[bytes]]:
    """Open a plain, gzipped or zipped file as UTF-8 without a byte-order mark.

    The packing is told from the content, as browsers unpack downloads without renaming them.
    """
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
        except FileNotFoundError:
            raise InputError(f"{path}: no such file. Check the path.") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Give a readable file.") from None
        try:
            yield _as_utf8(_unpacked(stream, path, stack))
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path}: the archive is damaged or cut short ({error}). Fetch it again."
            ) from None


def _peek(stream: IO[bytes]) -> bytes:
    return cast(io.BufferedReader, stream).peek(4)[:4]


def _unpacked(stream: IO[bytes], path: Path, stack: ExitStack) -> IO[bytes]:
    magic = _peek(stream)
    if magic.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
    if magic != b"PK\x03\x04":
        return stream
    archive = stack.enter_context(zipfile.ZipFile(stream))
    members = [
        name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name
    ]
    if len(members) != 1:
        raise InputError(
            f"{path}: the archive holds {len(members)} files ({', '.join(members[:6])}). "
            "Unpack it and give the one to use."
        )
    return stack.enter_context(archive.open(members[0]))


def _as_utf8(stream: IO[bytes]) -> IO[bytes]:
    magic = _peek(stream)
    if magic.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    elif magic.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return io.BytesIO(stream.read(MAX_TEXT_BYTES).decode("utf-16", "replace").encode())
    return stream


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


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step."""
    make_folder(path.parent)
    temporary = temporary_name(path)
    try:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        temporary.replace(path)
    except OSError as error:
        temporary.unlink(missing_ok=True)
        raise InputError(f"{path}: cannot write ({error.strerror}). Choose another path.") from None


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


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


def check_writable(target: Path, *inputs: Path) -> None:
    """Refuse an output path that cannot be written or would destroy an input."""
    if target.is_dir() or any(target.resolve() == source.resolve() for source in inputs):
        raise InputError(f"{target}: this is a folder, or an input file. Choose another output.")
    make_folder(target.parent)
