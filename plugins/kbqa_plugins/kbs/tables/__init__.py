"""A SQLite file or a folder of CSV files, as a graph for the `embedded` backend."""
