"""The `mix1` and `mix2` vocabularies: small ones for training, which read the gold form."""

import random

from pydantic import Field, NonNegativeInt

from kbqa.forms import classes_of, relations_of
from kbqa.interfaces import ReadsGold
from kbqa.values import Context
from kbqa_plugins.vocabularies.nearby import Nearby


class Mixed(Nearby, ReadsGold):
    class Options(Nearby.Options):
        random_items: NonNegativeInt = Field(200, description="For a question with no entity.")

    options: Options

    def _items(self, context: Context) -> tuple[list[str], bool]:
        schema, gold = self.env.kb.schema, self.gold(context.question)
        form = gold.form
        needed = sorted({*classes_of(form), *(r.id for r in relations_of(form))}) if form else []
        others, truncated = super()._items(context)
        if context.links.entities:
            domains = set(gold.domains or map(schema.domain_of, needed))
            others = [item for item in others if schema.domain_of(item) in domains]
        else:
            chance = random.Random(f"{self.env.seed} {context.question.text}")
            others = chance.sample(others, min(len(others), self.options.random_items))
        return list(dict.fromkeys([*needed, *others])), truncated


class Mix1(Mixed):
    """The gold form's items, and those within one hop that share its domains."""

    hops = 1


class Mix2(Mixed):
    """The gold form's items, and those within two hops that share its domains."""

    hops = 2
