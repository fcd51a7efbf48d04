"""Giving a table or a catalog to a query engine under a name."""

from typing import Any

from lakescan import _datafusion, _duckdb, _foreign
from lakescan._catalog import Catalog
from lakescan._errors import InvalidArgumentError
from lakescan._foreign import ForeignTable
from lakescan._scan import Scan
from lakescan._table import Table, open


def _packages_of(engine: object) -> set[str]:
    """Where its class and their bases come from, or its own name if it is a module."""
    names = [getattr(engine, "__name__", ""), *(kind.__module__ for kind in type(engine).__mro__)]
    return {name.partition(".")[0].lstrip("_") for name in names}


def _scan_of(given: Table | Scan | ForeignTable) -> Scan:
    if isinstance(given, Scan):
        return given
    if isinstance(given, Table):
        return given.scan()
    if _foreign.is_table(given):
        return open(given).scan()
    raise InvalidArgumentError(
        f"register takes a Table from lakescan.open or a Scan, not {type(given).__name__}"
    )


def register(engine: Any, name: str, table_or_scan: Table | Scan | Catalog | ForeignTable) -> None:
    """Lets SQL read a table or a scan as `name`, in a DuckDB connection or a DataFusion context.

    In DataFusion, a catalog's tables become `name.namespace.table`.
    """
    packages = _packages_of(engine)
    if not packages & {"duckdb", "datafusion"}:
        raise InvalidArgumentError(
            "register takes a DuckDB connection or a DataFusion SessionContext, "
            f"not {type(engine).__name__}"
        )
    if not isinstance(table_or_scan, Catalog):
        adapter = _duckdb if "duckdb" in packages else _datafusion
        adapter.register(engine, name, _scan_of(table_or_scan)._for_pushdown())
    elif "duckdb" in packages:
        raise InvalidArgumentError(
            "DuckDB takes a catalog through ATTACH 'URL' AS name (TYPE lakescan)"
        )
    else:
        from lakescan import _datafusion_catalog

        _datafusion_catalog.register(engine, name, table_or_scan)
