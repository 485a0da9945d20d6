"""The `full_schema` vocabulary."""

from kbqa.interfaces import Uses, VocabularyBuilder
from kbqa.values import Context, Vocabulary
from kbqa_plugins.common.schemas.symbols import Symbols


class FullSchema(VocabularyBuilder):
    """Every schema item, whatever the question: no pruning."""

    symbols = Uses(Symbols)

    def build(self, context: Context) -> Vocabulary:
        return self.symbols.vocabulary(context.links, self.env.kb.schema.items)
