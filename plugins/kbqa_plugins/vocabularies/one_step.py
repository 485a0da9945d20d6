"""The `one_step` vocabulary."""

from kbqa_plugins.vocabularies.nearby import Nearby


class OneStep(Nearby):
    """Schema items within one hop of a linked entity; all of them if none is linked."""

    hops = 1
