"""What a reader is asked, in a form that each of them can translate."""

import operator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

THREADS = 2


@dataclass(frozen=True)
class Comparison:
    column: str
    symbol: Literal["=", "<=", "contains"]
    value: int | str

    def sql(self) -> str:
        if self.symbol == "contains":
            return f"{self.column} LIKE '%{self.value}%'"
        return f"{self.column} {self.symbol} {self.value!r}"

    def applied_to(self, column: Any) -> Any:
        """The comparison as an expression of Polars or of pyarrow, whichever `column` is."""
        if self.symbol != "contains":
            return {"=": operator.eq, "<=": operator.le}[self.symbol](column, self.value)
        if hasattr(column, "str"):
            return column.str.contains(self.value, literal=True)
        import pyarrow.compute

        return pyarrow.compute.match_substring(column, self.value)


@dataclass(frozen=True)
class Below:
    """One column is less than another."""

    column: str
    other: str

    def sql(self) -> str:
        return f"{self.column} < {self.other}"

    def applied_to(self, column: Any) -> Any:
        if hasattr(column, "str"):
            import polars

            return column < polars.col(self.other)
        import pyarrow.dataset

        return column < pyarrow.dataset.field(self.other)


@dataclass(frozen=True)
class Among:
    column: str
    keys: tuple[int, ...]

    def sql(self) -> str:
        return f"{self.column} IN ({','.join(map(str, self.keys))})"

    def applied_to(self, column: Any) -> Any:
        return column.is_in(self.keys) if hasattr(column, "str") else column.isin(self.keys)


@dataclass(frozen=True)
class Export:
    """The rows go to a file as text, instead of to Arrow."""

    format: Literal["csv", "jsonl"]
    path: Path = Path("/dev/null")


@dataclass(frozen=True)
class Query:
    table: Path
    columns: list[str] | None = None
    where: Comparison | Below | Among | None = None
    export: Export | None = None
    # For lakescan alone.
    memory_limit: int | None = None
    threads: int = THREADS
    simd: str = "auto"
    settings: tuple[str, ...] = ()  # Each is KEY=VALUE.

    def sql(self, source: str) -> str:
        where = f" WHERE {self.where.sql()}" if self.where else ""
        return f"SELECT {', '.join(self.columns or ['*'])} FROM {source}{where}"

    def bare_files(self) -> list[str]:
        """The data files of a table that is unpartitioned and has only ever been appended to."""
        return sorted(str(path) for path in self.table.glob("*.parquet"))

    def iceberg_metadata(self) -> str:
        """An Iceberg table's newest metadata file, which the peers cannot find from its folder."""
        return str(max(self.table.glob("metadata/*.metadata.json")))
