"""English words, numbers and dates in a question."""
