"""The rules of lowering, one a file. Each takes a query and gives a query."""
