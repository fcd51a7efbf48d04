"""Giving a table to a query engine under a name."""

from typing import Any

from lakescan import _datafusion, _duckdb
from lakescan._errors import InvalidArgumentError
from lakescan._scan import Scan
from lakescan._table import Table


def _packages_of(engine: object) -> set[str]:
    """Where its class and their bases come from, or its own name if it is a module."""
    names = [getattr(engine, "__name__", ""), *(kind.__module__ for kind in type(engine).__mro__)]
    return {name.partition(".")[0].lstrip("_") for name in names}


def register(engine: Any, name: str, table_or_scan: Table | Scan) -> None:
    """Lets SQL read a table or a scan as `name`, in a DuckDB connection or a DataFusion context."""
    if not isinstance(table_or_scan, Table | Scan):
        kind = type(table_or_scan).__name__
        raise InvalidArgumentError(
            f"register takes a Table from lakescan.open or a Scan, not {kind}"
        )
    scan = table_or_scan.scan() if isinstance(table_or_scan, Table) else table_or_scan
    packages = _packages_of(engine)
    if "duckdb" in packages:
        _duckdb.register(engine, name, scan._for_pushdown())
    elif "datafusion" in packages:
        _datafusion.register(engine, name, scan._for_pushdown())
    else:
        raise InvalidArgumentError(
            "register takes a DuckDB connection or a DataFusion SessionContext, "
            f"not {type(engine).__name__}"
        )
