"""Reads CSV, TSV and workbooks."""
