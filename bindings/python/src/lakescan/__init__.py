"""Reads Delta Lake, Iceberg and Hudi tables into Arrow, pandas, Polars, DuckDB, DataFusion and Ray.

table = lakescan.open("sales")
table.scan(columns=["id", "amount"], where=lakescan.col("day") >= first_day).to_pandas()
"""

from lakescan import _native
from lakescan._catalog import Catalog
from lakescan._duckdb import connect as connect_duckdb
from lakescan._errors import (
    AccessDeniedError,
    CancelledError,
    CorruptError,
    Error,
    InvalidArgumentError,
    LimitError,
    NoSuchVersionError,
    NotATableError,
    NotFoundError,
    StorageError,
    TableWarning,
    UnsupportedError,
)
from lakescan._filter import Column, Filter, col
from lakescan._listing import Listing, Properties
from lakescan._progress import Progress
from lakescan._register import register
from lakescan._scan import Scan, Split
from lakescan._schema import Field, Schema
from lakescan._statistics import ColumnStatistics, Statistic, Statistics
from lakescan._table import Table, open, scan_polars
from lakescan._tasks import Task

__version__: str = _native.version

__all__ = [
    "AccessDeniedError",
    "CancelledError",
    "Catalog",
    "Column",
    "ColumnStatistics",
    "CorruptError",
    "Error",
    "Field",
    "Filter",
    "InvalidArgumentError",
    "LimitError",
    "Listing",
    "NoSuchVersionError",
    "NotATableError",
    "NotFoundError",
    "Progress",
    "Properties",
    "Scan",
    "Schema",
    "Split",
    "Statistic",
    "Statistics",
    "StorageError",
    "Table",
    "TableWarning",
    "Task",
    "UnsupportedError",
    "col",
    "connect_duckdb",
    "open",
    "register",
    "scan_polars",
]

# Tracebacks and pickles name these by where they are public.
for _name in __all__:
    globals()[_name].__module__ = __name__
