"""Answers a file of questions, and follows their gold labels through the stages."""
