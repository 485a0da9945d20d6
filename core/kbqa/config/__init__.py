"""YAML with line numbers, and the options and parts that it describes."""
