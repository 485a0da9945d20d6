"""Reads, downloads or fits word vectors."""

import itertools
import re
import socket
import statistics
import sys
from collections.abc import Generator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kbqa.errors import InputError
from kbqa.files import open_unpacked, read_lines
from kbqa_plugins.common.english.stems import stem

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

_LINES_THAT_SET_THE_WIDTH = 25
_DOWNLOAD_TIMEOUT_SECONDS = 30
_FITTED_WIDTH = 32
_FITTED_LENGTH = 5.0
_FITTED_WORD_BUDGET = 1_000_000


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def vector_rows(path: Path) -> Generator[tuple[str, np.ndarray], None, None]:
    """The rows of a text file in GloVe's or word2vec's layout."""
    # Split on ASCII blanks only: real files have tokens that are other kinds of space.
    rows = (
        (number, [field for field in line.replace("\t", " ").split(" ") if field])
        for number, line in read_lines(path)
    )
    head = list(itertools.islice(rows, _LINES_THAT_SET_THE_WIDTH))
    if not head:
        raise InputError(f"{path}:1: the file is empty. Download the vectors again.")
    number, first = head[0]
    if first[0].startswith("<") and not _is_number(first[-1]):
        raise InputError(
            f"{path}:{number}: this is an HTML page, not word vectors. Download the file itself."
        )
    if len(first) == 2 and all(map(str.isdigit, first)):
        width, head = int(first[1]), head[1:]
    else:
        width = statistics.mode(len(fields) - 1 for _, fields in head)
    for number, fields in itertools.chain(head, rows):
        token = fields[: len(fields) - width]
        try:
            if not width or len(fields) <= width or (len(token) > 1 and _is_number(token[-1])):
                raise ValueError(f"it has {len(fields) - 1}")
            vector = np.array(fields[-width:], dtype=np.float32)
            if not np.isfinite(vector).all():
                raise ValueError("one is not finite")
        except ValueError as error:
            raise InputError(
                f"{path}:{number}: expected a word and {width or 'its'} numbers, but {error}. "
                "Correct or remove the line."
            ) from None
        yield " ".join(token), vector


def is_binary(path: Path) -> bool:
    """word2vec's two layouts have the same header, and gensim-data names neither."""
    with open_unpacked(path) as stream:
        header, rest = stream.readline(100), stream.read(4096)
    return ".bin" in path.suffixes or bool(
        re.fullmatch(rb"\d+ \d+\n", header) and re.search(rb"[\x00-\x08]", rest)
    )


def read_vectors(path: Path) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    if is_binary(path):
        try:
            return KeyedVectors.load_word2vec_format(str(path), binary=True)
        except (ValueError, EOFError, OSError) as error:
            raise InputError(f"{path}: not word2vec's binary format ({error}).") from None
    rows: dict[str, np.ndarray] = {}
    for word, vector in vector_rows(path):
        rows.setdefault(word, vector)
    if not rows:
        raise InputError(f"{path}: a header, but no vectors. Download the file again.")
    matrix = np.stack(list(rows.values()))
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(list(rows), matrix)
    return vectors


def download_vectors(name: str, *, offline: bool) -> Path:
    """The file of a gensim-data model. Raises `OSError` with the reason if it cannot be had."""
    from gensim import downloader

    path = Path(downloader.BASE_DIR) / name / f"{name}.gz"
    if path.exists():
        return path
    if offline:
        raise OSError("KBQA_OFFLINE is set")
    previous = socket.getdefaulttimeout()
    socket.setdefaulttimeout(_DOWNLOAD_TIMEOUT_SECONDS)
    try:
        with redirect_stdout(sys.stderr):
            return Path(downloader.load(name, return_path=True))
    except Exception as error:  # gensim raises plain Exception, among others
        raise OSError(" ".join(str(error).split())[:200]) from error
    finally:
        socket.setdefaulttimeout(previous)


def fit_vectors(sentences: Sequence[list[str]], seed: int) -> "KeyedVectors":
    """So little text cannot teach that "airports" is like "airport", so they share a vector."""
    from gensim.models import KeyedVectors, Word2Vec

    stems = {word: stem(word) for sentence in sentences for word in sentence}
    stemmed = [[stems[word] for word in sentence] for sentence in sentences]
    epochs = min(30, max(1, _FITTED_WORD_BUDGET // sum(map(len, sentences))))
    # One worker, since threads would make the result differ from run to run.
    fitted = Word2Vec(
        stemmed, vector_size=_FITTED_WIDTH, min_count=1, sg=1, epochs=epochs, workers=1, seed=seed
    ).wv
    # Vectors from so little text all point the same way until their mean is removed.
    centred = fitted.vectors - fitted.vectors.mean(axis=0)
    scaled = _FITTED_LENGTH * centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)
    for word, root in list(stems.items()):
        stems.setdefault(word[:-1] if word.endswith("s") else f"{word}s", root)
    vectors = KeyedVectors(_FITTED_WIDTH)
    vectors.add_vectors(list(stems), scaled[[fitted.get_index(root) for root in stems.values()]])
    return vectors
