"""Whole queries in DuckDB, DataFusion and Polars: through lakescan and without it."""
