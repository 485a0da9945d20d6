"""Ablations: variants of a spec, run and compared."""
