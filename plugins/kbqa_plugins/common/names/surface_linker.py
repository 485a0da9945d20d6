"""What the linkers that look names up have in common."""

from collections.abc import Sequence

from kbqa.interfaces import Uses
from kbqa.values import EntityLink, Links
from kbqa_plugins.common.english.values_in_text import find_values
from kbqa_plugins.common.names.live_texts import IndexLinker
from kbqa_plugins.common.names.surfaces import Span, SurfaceIndex, facc1_files, surfaces_fingerprint


class SurfaceLinker(IndexLinker):
    """A linker that has the index of names, as `surfaces`."""

    surfaces = Uses(SurfaceIndex)

    def check(self) -> None:
        facc1_files(self.env)

    def fingerprint(self) -> str:
        return surfaces_fingerprint(self.env)


def links_with_values(
    text: str,
    entities: Sequence[EntityLink],
    *,
    names: Sequence[Span] | None = None,
    cut: bool = False,
) -> Links:
    """Each entity once, and the values that are not just part of a name (by default, a mention)."""
    distinct: dict[str, EntityLink] = {}
    for link in entities:
        distinct.setdefault(link.id, link)
    if names is None:
        names = [link.span for link in entities if link.span]
    values = tuple(
        value
        for value in find_values(text)
        if value.span
        and not any(
            s != value.span and s[0] <= value.span[0] <= value.span[1] <= s[1] for s in names
        )
    )
    return Links(tuple(distinct.values()), values, ("entity budget",) if cut else ())
