"""Finds the plan of a logical form: a gold one to learn from, or one that is followed up."""
