"""The `mix1` vocabulary."""

from kbqa_plugins.vocabularies.mixed import Mixed


class Mix1(Mixed):
    """The gold form's items, and those within one hop that share its domains."""

    hops = 1
