"""Scores, levels and the analysis of errors."""
