"""Gathers a run's loss curves, and announces each epoch to the hooks once."""

from pathlib import Path

from kbqa.discovery.registry import Registry
from kbqa.files import read_json_values, write_json
from kbqa.interfaces.epochs import Curves, curves_under

_FILE = "curves.json"


class CurveBook:
    def __init__(self, registry: Registry) -> None:
        self.curves: Curves = {}
        self._registry = registry

    def _add(self, place: str, curves: Curves, *, live: bool) -> None:
        for network, points in curves.items():
            name = f"{place}/{network}" if network else place
            for point in points[len(self.curves.get(name, ())) :]:
                self._registry.announce("epoch_finished", curve=name, live=live, **point)
            self.curves[name] = points

    def follow(self, place: str, checkpoints: Path) -> None:
        self._add(place, curves_under(checkpoints), live=True)

    def store(self, checkpoints: Path, stage: Path) -> None:
        write_json(stage / _FILE, curves_under(checkpoints))

    def recall(self, place: str, stage: Path) -> None:
        """Of a stage that may have been cached, or trained on another machine."""
        if (stage / _FILE).exists():
            self._add(place, read_json_values(stage / _FILE)[0], live=False)
