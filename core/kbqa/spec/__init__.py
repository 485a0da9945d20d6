"""Specs: the validated description of a system."""

from kbqa.spec.loading import bundled_specs, load_spec
from kbqa.spec.model import Spec

__all__ = ["Spec", "bundled_specs", "load_spec"]
