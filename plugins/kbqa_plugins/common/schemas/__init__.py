"""A schema in the shapes that components work with."""
