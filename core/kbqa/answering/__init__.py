"""Puts a spec's components together, and answers one question with them."""
