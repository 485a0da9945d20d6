"""The `two_step` vocabulary."""

from kbqa_plugins.vocabularies.nearby import Nearby


class TwoStep(Nearby):
    """Schema items within two hops of a linked entity; all of them if none is linked."""

    hops = 2
