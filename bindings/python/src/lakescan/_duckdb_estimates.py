"""Row counts for what DuckDB reads through Arrow. Without one it plans a table as a single row."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from lakescan._errors import Error


def _with_counts(rows: Callable[[Any], int | None]) -> Callable[[Any], int | None]:
    def rows_of(source: Any) -> int | None:
        if type(source.obj).__module__.partition(".")[0] != "lakescan":
            return rows(source)
        try:
            count: int | None = getattr(source.obj, "_most_rows", lambda: None)()
        except Error:  # the read will raise it
            return None
        return count

    return rows_of


@cache
def _extend(sources: Any) -> None:
    """The classes are DuckDB's private ones, so a release may lack them."""
    for module, name in ("pyarrow", "PyArrowDatasetSource"), ("arrow", "ArrowStreamSource"):
        kind: Any = getattr(getattr(sources, module, None), name, None)
        if hasattr(kind, "rows"):
            kind.rows = _with_counts(kind.rows)


def offer() -> None:
    """From now on DuckDB, if it has been imported, asks lakescan's objects for `_most_rows()`."""
    if sources := sys.modules.get("duckdb._sources"):
        _extend(sources)
