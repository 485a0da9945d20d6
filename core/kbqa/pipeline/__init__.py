"""Puts a spec's components together, trains them, and answers with them."""
