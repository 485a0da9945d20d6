"""The parts of the built-in components that other plugins may build on. No torch is imported."""

from kbqa_plugins.common.stop_words import STOP_WORDS
from kbqa_plugins.common.surface_linker import SurfaceLinker, links_with_values
from kbqa_plugins.common.surfaces import Sense, SurfaceIndex, surface_key
from kbqa_plugins.common.values_in_text import find_values

__all__ = [
    "STOP_WORDS",
    "Sense",
    "SurfaceIndex",
    "SurfaceLinker",
    "find_values",
    "links_with_values",
    "surface_key",
]
