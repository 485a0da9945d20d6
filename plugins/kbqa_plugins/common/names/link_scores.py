"""What the score of a link says of how its words match the graph's."""

EXACT = 1.0
INFLECTED = 0.9
"""But for a plural or an accent."""
PART = 0.6
"""The words are some of a name's."""
LIKE = 0.45
"""A misspelling, an abbreviation or another form of the word."""
DOUBTFUL = 0.3
"""The words are ones that any question may have."""
ABSENT = 0.1
"""The graph has no such name or string."""
