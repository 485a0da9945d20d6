"""Finds a graph's names and strings in a question."""
