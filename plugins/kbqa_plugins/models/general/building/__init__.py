"""Turns a plan into a logical form."""
