"""Frozen sentence encoders, and the likeness of a question's words to a schema's."""
