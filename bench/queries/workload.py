"""Queries and tables, in a form that each engine can translate."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from polars import LazyFrame


@dataclass(frozen=True)
class Query:
    sql: str
    # Polars takes the SQL if there is none.
    frame: Callable[[Mapping[str, LazyFrame]], LazyFrame] | None = None


@dataclass(frozen=True)
class Table:
    location: Path
    plain: Path  # A folder of Parquet files that hold just the table's live rows.

    def plain_files(self) -> list[str]:
        return sorted(str(path) for path in self.plain.glob("*.parquet"))


@dataclass(frozen=True)
class Group:
    title: str
    tables: Callable[[Path], Mapping[str, Table]]  # Builds them in that folder.
    queries: Mapping[str, Query]
