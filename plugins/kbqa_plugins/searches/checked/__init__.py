"""The search that runs proposed forms, and holds each against the words of the question."""
