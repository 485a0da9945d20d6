"""Splits a question into one that the network can read, and what is done with its form.

"Revenue by month last year" is the form for "revenue in 2025", grouped by month, with the year
taken from today's date.
"""
