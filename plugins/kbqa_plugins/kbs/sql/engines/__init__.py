"""Connections: each reads one kind of database, within a snapshot and a time limit."""
