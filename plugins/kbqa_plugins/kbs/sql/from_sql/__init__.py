"""Reads SQL into forms: `binding` resolves its names and functions, and `writing` gives the form."""
