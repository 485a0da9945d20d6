"""Finds the installed plugins, and describes their components."""
