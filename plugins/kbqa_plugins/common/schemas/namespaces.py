"""Namespaces that both readers and backends know."""

FREEBASE = "http://rdf.freebase.com/ns/"
