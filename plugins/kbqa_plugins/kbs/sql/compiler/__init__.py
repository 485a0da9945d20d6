"""Turns a query of `kbqa.algebra` into SQL, as a sqlglot tree."""
