"""Reads Apache Ossie (Open Semantic Interchange) files, as entries of schema.yaml."""
