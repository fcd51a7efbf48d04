"""Queries and tables, in a form that each engine can translate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from polars import LazyFrame


@dataclass(frozen=True)
class Query:
    sql: str
    # Polars takes the SQL if there is none.
    frame: Callable[[Mapping[str, LazyFrame]], LazyFrame] | None = None


@dataclass(frozen=True)
class Table:
    location: Path
    plain: tuple[Path, ...]  # Parquet files that hold just the live rows, and fill one folder.
    format: Literal["delta", "iceberg", "hudi"] = "delta"


@dataclass(frozen=True)
class Group:
    title: str
    tables: Callable[[Path], Mapping[str, Table]]  # Builds them in that folder.
    queries: Mapping[str, Query]
    polars_reads: bool = False  # Whether Polars' reader of the table format takes part.
    reopened: bool = False  # Whether each run opens its tables anew.
    delay: float | None = None  # Of the store that the tables are in, if they are.
