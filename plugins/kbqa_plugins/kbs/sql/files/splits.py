"""Finds the files that are parts of one table, such as sales_2022 and sales_2023."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_PERIOD = re.compile(rf"(\d+|[qh]\d|{_MONTH}|part|sheet|[-_ .])+", re.I)
# These are the same rows again.
_A_COPY = re.compile(
    r"copy|kopie|backup|bak|old|new|final|clean|raw|orig|draft|\bv\d|\(\d+\)", re.I
)
_WORD = re.compile(r"[^\W\d_]+|\d+")


class Piece(NamedTuple):
    title: str
    path: Path
    columns: tuple[str, ...]


class Split(NamedTuple):
    title: str
    column: str
    """It tells the parts apart, and holds their `parts`."""
    parts: dict[Piece, str]


def _stem(piece: Piece) -> str:
    """A sheet or a file that is named for its period alone goes by what holds it."""
    if _PERIOD.fullmatch(piece.title):
        return (
            piece.path.parent.name
            if piece.title == piece.path.name.split(".")[0]
            else piece.path.stem
        )
    return next((word for word in _WORD.findall(piece.title) if not _PERIOD.fullmatch(word)), "")


def _split(pieces: Sequence[Piece], taken: set[str]) -> Split | None:
    words = [_WORD.findall(piece.title) for piece in pieces]
    shared = [
        w for w in words[0] if all(w in others for others in words) and not _PERIOD.fullmatch(w)
    ]
    parts = {
        piece: " ".join(w for w in own if w not in shared)
        for piece, own in zip(pieces, words, strict=True)
    }
    title = " ".join(shared) or _stem(pieces[0])
    are_copies = any(_A_COPY.search(p.title.replace("_", " ")) for p in pieces)
    are_periods = all(map(_PERIOD.fullmatch, parts.values()))
    # movie_actor and movie_director may have the same columns, and two lists of codes often do.
    is_telling = are_periods or (
        len(pieces[0].columns) > 2 and bool(re.search("s$|data", title, re.I))
    )
    if (
        are_copies
        or not is_telling
        or title.lower() in taken
        or len({*parts.values()} - {""}) < len(parts)
    ):
        return None
    column = (
        "year" if all(re.fullmatch(r"(19|20)\d\d", part) for part in parts.values()) else "part"
    )
    is_free = column not in map(str.lower, pieces[0].columns)
    return Split(title, column if is_free else f"{column} of file", parts)


def splits(pieces: Sequence[Piece]) -> list[Split]:
    alike: dict[tuple[str, frozenset[str]], list[Piece]] = {}
    for piece in pieces:
        alike.setdefault((_stem(piece).lower(), frozenset(piece.columns)), []).append(piece)
    taken, found = {piece.title.lower() for piece in pieces}, []
    for listed in alike.values():
        if listed[1:] and (split := _split(listed, taken)):
            found.append(split)
            taken.add(split.title.lower())
    return found
