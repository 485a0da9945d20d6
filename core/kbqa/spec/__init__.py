"""Specs: the validated description of a system."""

from kbqa.spec.loading import load_spec
from kbqa.spec.model import Spec

__all__ = ["Spec", "load_spec"]
