"""From the syntax tree that sqlglot gives to a `Selection`."""
