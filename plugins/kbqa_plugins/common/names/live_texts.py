"""What a live graph has said of its names and strings for the present question.

An index is only a hint there: it may lack a new name, or still hold an old one.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, cast

from kbqa.interfaces import Environment, Linker, Texts, Uses
from kbqa.values import Links, Question
from kbqa_plugins.common.names.link_scores import EXACT

T = TypeVar("T")


class LiveTexts:
    """On any other graph it stays empty, and doubts nothing."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.names: dict[tuple[str, str, bool], None] = {}
        self.strings: dict[tuple[str, str], None] = {}
        self.confirmed_nodes: set[str] = set()
        """`names` has all of their names."""
        self.confirmed_strings: set[str] = set()
        """`strings` has all the relations that hold them."""
        self._views: dict[Callable[..., object], object] = {}

    def add(self, texts: Texts, nodes: Iterable[str] = (), strings: Iterable[str] = ()) -> None:
        size = len(self.names) + len(self.strings)
        self.names |= dict.fromkeys(texts.names)
        self.strings |= dict.fromkeys(texts.strings)
        self.confirmed_nodes.update(nodes)
        self.confirmed_strings.update(strings)
        if len(self.names) + len(self.strings) > size:
            self._views.clear()

    def view(self, arrange: "Callable[[LiveTexts], T]") -> T:
        """The texts as an index wants them. They are arranged again once there are more."""
        if arrange not in self._views:
            self._views[arrange] = arrange(self)
        return cast(T, self._views[arrange])

    def lacks_name(self, node: str, name: str) -> bool:
        is_known = (node, name, False) in self.names or (node, name, True) in self.names
        return node in self.confirmed_nodes and not is_known

    def lacks_string(self, relation: str, text: str) -> bool:
        return text in self.confirmed_strings and (relation, text) not in self.strings


def live_texts(env: Environment) -> Callable[[], LiveTexts]:
    """For `Uses`: a function that gives the texts of the present question."""
    return env.remembered(LiveTexts)


class IndexLinker(Linker):
    """A linker that reads an index. On a live graph, the graph has the last word."""

    _live = Uses(live_texts)

    def string_relations(self) -> Sequence[str]:
        """Those whose strings it links."""
        return ()

    def link_many(self, questions: Sequence[Question]) -> list[Links]:
        kb = self.env.kb
        if not (kb.is_live or kb.follows_changes):
            return super().link_many(questions)
        if kb.follows_changes:
            self._live().clear()
        return list(map(self._link_live, questions))

    def _link_live(self, question: Question) -> Links:
        kb, live, relations = self.env.kb, self._live(), self.string_relations()
        # A surface map stands for the names of a graph that is too large to read through. It
        # also has names that the graph never had, so the graph cannot refute it.
        has_map = self.env.data.facc1 is not None
        # To search a large table takes long, so what the index knows is not sought there.
        links = self.link(question) if kb.follows_changes else None
        known = [k.value.text for k in links.literals if k.score >= EXACT] if links else []
        found = kb.look_up(question.original, relations, exact=has_map, known=known)
        live.add(found)
        links = self.link(question) if links is None or any(found) else links
        while True:
            nodes = set() if has_map else {link.id for link in links.entities}
            values = (link.value for link in links.literals if relations and kb.is_live)
            strings = {value.text for value in values if not value.datatype}
            nodes -= live.confirmed_nodes
            strings -= live.confirmed_strings
            if not (nodes or strings):
                return links
            live.add(kb.confirm(nodes, strings, relations), nodes, strings)
            links = self.link(question)
