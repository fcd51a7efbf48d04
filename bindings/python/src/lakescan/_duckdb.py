"""Tables in DuckDB: through the compiled extension, or else as Arrow datasets."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lakescan import _duckdb_extension as extension
from lakescan import _duckdb_macros
from lakescan._errors import require
from lakescan._settings import Settings
from lakescan._source import Source

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(*arguments: Any, **keywords: Any) -> "DuckDBPyConnection":
    """Takes the arguments of `duckdb.connect`. The connection has `lakescan(...)` in its SQL."""
    duckdb = require("duckdb", "connect_duckdb()")
    with suppress(extension.Unavailable):
        extension.link()
    connection: DuckDBPyConnection = duckdb.connect(*arguments, **keywords)
    try:
        extension.load(connection)
    except extension.Unavailable as reason:
        _duckdb_macros.define(connection, str(reason))
    return connection


def register(connection: "DuckDBPyConnection", name: str, source: Source) -> None:
    try:
        extension.load(connection)
    except extension.Unavailable as reason:
        require("pyarrow", "register() without the extension")
        from lakescan._dataset import Dataset

        source.note("duckdb", f"as an Arrow dataset, which is slower, because {reason}")
        connection.register(name, Dataset(source))
        return
    source.note("duckdb", "through the extension")
    with extension.lent(source) as token:
        connection.register(name, connection.sql(f"FROM lakescan_registered('{token}')"))
        connection.execute("CALL lakescan_hand_over(?, ?)", [token, name])


def set_defaults(connection: "DuckDBPyConnection", settings: Settings) -> None:
    """Gives `settings` to every `lakescan(...)` of the connection, without their being in SQL."""
    connection.execute(
        "CALL lakescan_set_defaults(map(?::VARCHAR[], ?::VARCHAR[]))",
        [list(settings), list(settings.values())],
    ).fetchall()


def use_default_catalog(connection: "DuckDBPyConnection") -> None:
    """Makes the tables of the default `catalog` plain names. It is not called until one is used.

    The database in memory is replaced, so it must still be empty. May raise Unavailable.
    """
    extension.load(connection)
    connection.execute("""
        ATTACH '' AS lakescan (TYPE lakescan, lazy true);
        ATTACH OR REPLACE 'lakescan' AS memory (TYPE lakescan_overlay);
    """)
