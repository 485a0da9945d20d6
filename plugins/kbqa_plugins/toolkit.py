"""The parts of the built-in components that other plugins may build on. No torch is imported."""

from kbqa_plugins.common.embeddings.uses_lexicon import LexiconOptions, UsesLexicon
from kbqa_plugins.common.english.stop_words import STOP_WORDS
from kbqa_plugins.common.english.values_in_text import find_values, fitted_to
from kbqa_plugins.common.language_models.binder import Binder, Binding
from kbqa_plugins.common.language_models.client import (
    ChatClient,
    Prompt,
    UsesChat,
    quoted,
)
from kbqa_plugins.common.language_models.options import ChatOptions
from kbqa_plugins.common.language_models.replies import Reply
from kbqa_plugins.common.language_models.retriever import ExampleRetriever
from kbqa_plugins.common.names.mentions import overlap
from kbqa_plugins.common.names.surface_linker import SurfaceLinker, links_with_values
from kbqa_plugins.common.names.surfaces import Sense, SurfaceIndex, surface_key

__all__ = [
    "STOP_WORDS",
    "Binder",
    "Binding",
    "ChatClient",
    "ChatOptions",
    "ExampleRetriever",
    "LexiconOptions",
    "Prompt",
    "Reply",
    "Sense",
    "SurfaceIndex",
    "SurfaceLinker",
    "UsesChat",
    "UsesLexicon",
    "find_values",
    "fitted_to",
    "links_with_values",
    "overlap",
    "quoted",
    "surface_key",
]
