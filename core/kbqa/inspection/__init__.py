"""What a component can find out about a form on a graph, besides its answers."""

from kbqa.inspection.describing import readings
from kbqa.inspection.type_check import why_inapplicable

__all__ = ["readings", "why_inapplicable"]
