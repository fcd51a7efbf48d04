"""Tables in DuckDB."""

from typing import TYPE_CHECKING, Any

from lakescan._errors import require
from lakescan._source import Source

if TYPE_CHECKING:
    import duckdb


def connect(*arguments: Any, **keywords: Any) -> "duckdb.DuckDBPyConnection":
    """Takes the arguments of `duckdb.connect`."""
    connection: duckdb.DuckDBPyConnection
    connection = require("duckdb", "connect_duckdb()").connect(*arguments, **keywords)
    return connection


def register(connection: "duckdb.DuckDBPyConnection", name: str, source: Source) -> None:
    from lakescan._dataset import Dataset

    connection.register(name, Dataset(source))
