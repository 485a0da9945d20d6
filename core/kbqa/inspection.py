"""What a component can find out about a form on a graph, besides its answers."""

from kbqa.pipeline.comparisons import why_inapplicable
from kbqa.pipeline.readings import readings

__all__ = ["readings", "why_inapplicable"]
