"""CSV files, workbooks and Parquet files, as tables of DuckDB."""
