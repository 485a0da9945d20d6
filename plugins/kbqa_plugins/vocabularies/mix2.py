"""The `mix2` vocabulary."""

from kbqa_plugins.vocabularies.mixed import Mixed


class Mix2(Mixed):
    """The gold form's items, and those within two hops that share its domains."""

    hops = 2
