"""Surveys a graph, and writes a data folder for it."""
