"""The part of a graph that the parser sees for one question, and the ways through it."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from kbqa.values import Vocabulary
from kbqa_plugins.common.schemas.outline import ANYTHING, Item, Outline, Step
from kbqa_plugins.models.general.earlier import EarlierPart
from kbqa_plugins.models.general.mentions import Mention
from kbqa_plugins.models.general.plan import Path

LONGEST_ROUTE = 4
_DETOUR = 2  # steps more than the shortest route has
_MOST_ROUTES = 40


def items_in(vocabulary: Vocabulary, outline: Outline) -> list[Item]:
    """In the vocabulary's order. Of a shared relation, the uses by its classes."""
    ids = [symbol.token for symbol in vocabulary.symbols if symbol.kind in ("class", "relation")]
    listed, found = {*ids, ""}, list[Item]()
    for name in ids:
        uses = outline.by_relation.get(name, [])
        fitting = [
            item
            for item in uses
            if all(end in listed or end.startswith(ANYTHING) for end in (item.owner, item.end))
        ]
        found += fitting or uses[:1]
        found += [outline.classes[name]] if name in outline.classes else []
    return found


class SchemaView:
    """The given items, and the classes that their relations connect."""

    def __init__(
        self,
        outline: Outline,
        items: Iterable[Item],
        mentions: Sequence[Mention],
        earlier: Sequence[EarlierPart] = (),
    ) -> None:
        self.outline, self.mentions, self.earlier = outline, mentions, earlier
        ends = (
            (item, *(outline.classes[c] for c in (item.owner, item.end) if c)) for item in items
        )
        self.items = list(dict.fromkeys(item for listed in ends for item in listed))
        self.classes = [item.id for item in self.items if item.kind == "class"]
        columns = [Step(item) for item in self.items if item.is_column]
        self.markers = [step for step in columns if step.item.id in outline.markers]
        """They can only be tested."""
        self.values = [step for step in columns if step not in self.markers]
        links = [Step(item) for item in self.items if item.kind == "link"]
        self.links = list(dict.fromkeys([*links, *(step.flipped() for step in links)]))
        self._distances: dict[str, dict[str, int]] = {}
        self._routes: dict[object, list[Path]] = {}

    @cached_property
    def meeting(self) -> dict[str, list[str]]:
        """For each class, those that its things may also have."""
        above, listed = self.outline.above, set(self.classes)
        found = {name: dict.fromkeys([name]) for name in self.classes}
        for name in self.classes:
            for other in sorted(listed if name == ANYTHING else above(name) & listed):
                found[name][other] = found[other][name] = None
        return {name: list(others) for name, others in found.items()}

    @cached_property
    def _leaving(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {name: [] for name in self.classes}
        for step in self.links:
            for name in self.meeting[step.start]:
                found[name].append(step)
        return found

    def distances(self, start: str) -> dict[str, int]:
        """In steps, to each class that a route can reach."""
        if start not in self._distances:
            found, reached, seen = dict[str, int](), [start], {start}
            for distance in range(LONGEST_ROUTE + 1):
                for name in reached:
                    for other in self.meeting[name]:
                        found.setdefault(other, distance)
                ends = dict.fromkeys(step.end for name in reached for step in self._leaving[name])
                reached = [name for name in ends if name not in seen]
                seen.update(reached)
            self._distances[start] = found
        return self._distances[start]

    def distance(self, start: str, goals: Iterable[str]) -> int | None:
        known = self.distances(start)
        return min((known[goal] for goal in goals if goal in known), default=None)

    def routes(self, start: str, goal: Step | Mention) -> list[Path]:
        """Those that a plan may take to where the step starts or the entity is, shortest first."""
        if (start, goal) not in self._routes:
            then = goal if isinstance(goal, Step) else None
            goals = [goal.start] if isinstance(goal, Step) else list(goal.classes)
            self._routes[start, goal] = self._search(start, goals, then)
        return self._routes[start, goal]

    def way(self, start: str, end: str) -> Path | None:
        """The shortest route from one class to another."""
        if (start, end) not in self._routes:
            self._routes[start, end] = self._search(start, [end], None)
        return next(iter(self._routes[start, end]), None)

    def _search(self, start: str, goals: list[str], then: Step | None) -> list[Path]:
        left: dict[str, int] = {}
        for goal in (goal for goal in goals if goal in self.meeting):
            for name, distance in self.distances(goal).items():
                left[name] = min(distance, left.get(name, distance))
        if start not in left:
            return []
        longest, found = min(left[start] + _DETOUR, LONGEST_ROUTE), list[Path]()
        level: list[Path] = [()]
        for length in range(longest + 1):
            following = []
            for path in level:
                here = path[-1].end if path else start
                if left[here] == 0 and not (then and _turns_back(path, then)):
                    found.append(path)
                following += [
                    (*path, step)
                    for step in self._leaving[here]
                    if length + 1 + left.get(step.end, longest) <= longest
                    and not _turns_back(path, step)
                ]
            if len(found) >= _MOST_ROUTES // 2:
                break
            level = following[: 10 * _MOST_ROUTES]
        return found[: 4 * _MOST_ROUTES]


def _turns_back(path: Path, step: Step) -> bool:
    return bool(path) and path[-1].item.id == step.item.id and path[-1].reverse != step.reverse
