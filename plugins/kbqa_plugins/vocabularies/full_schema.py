"""The `full_schema` vocabulary."""

from kbqa.interfaces import VocabularyBuilder
from kbqa.values import Context, Vocabulary
from kbqa_plugins.common.schemas.symbols import Symbols


class FullSchema(VocabularyBuilder):
    """Every schema item, whatever the question: no pruning."""

    def build(self, context: Context) -> Vocabulary:
        return Symbols.of(self.env).vocabulary(context.links, self.env.kb.schema.items)
