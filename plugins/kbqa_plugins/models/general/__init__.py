"""The parser that answers on any graph with no training. docs/general.md describes it."""
