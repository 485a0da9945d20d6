"""Reads SQL into forms: `binding` resolves names and functions, and `writing` gives the form."""
