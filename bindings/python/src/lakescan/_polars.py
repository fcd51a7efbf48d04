"""A Polars LazyFrame on a scan."""

import threading
from collections.abc import Iterator
from inspect import signature
from typing import Any

import polars
from polars.io.plugins import register_io_source

from lakescan import _polars_filter
from lakescan._source import Source

# The provider rests on what is private to Polars.
RELEASE = "2.2.0"
# Polars works best on about so many rows, and each batch costs a turn in Python.
BATCH_ROWS = "131072"


def lazy_frame(source: Source, give_files: bool, give_rows: bool) -> polars.LazyFrame:
    """Where Polars is given the files, or all rows at once, its queries start no scan."""
    if "batch_rows" not in source.settings:
        source = source.derive(source.query, batch_rows=BATCH_ROWS)
    if reason := _obstacle():
        source.note("polars", f"an I/O source without statistics: {reason}")
        return _io_source(source, reason)
    from lakescan import _polars_provider, _polars_small

    source.note("polars", "a dataset provider with statistics")
    provided = _polars_provider.lazy_frame(source, give_files)
    small = _polars_small.SmallTable(source) if give_rows else None

    def choose(*_: object) -> polars.LazyFrame:
        if small and small.rows is not None:
            return small.rows.lazy()
        obstacle = _obstacle()
        return _io_source(source, obstacle) if obstacle else provided

    return polars.LazyFrame().pipe_with_schema(choose)


def _obstacle() -> str | None:
    if polars.__version__ != RELEASE:
        return f"the faster route needs Polars {RELEASE}, not {polars.__version__}"
    # Polars calls a provider through a pool of threads, which Python then shuts down.
    return None if threading.main_thread().is_alive() else "the main thread has ended"


def _io_source(source: Source, reason: str) -> polars.LazyFrame:
    def read(
        columns: list[str] | None,
        predicate: polars.Expr | None,
        rows: int | None,
        batch_rows: int | None,
    ) -> Iterator[polars.DataFrame]:
        query = source.query if columns is None else source.query.select(columns)
        # Polars counts the rows before it filters them, so a scan with a limit takes no filter.
        pushed = source.derive(query if rows is None else query.head(rows))
        if predicate is not None:
            pushed, _ = _polars_filter.push_down(pushed, [predicate])
        for batch in pushed.batches():
            frame = polars.DataFrame(batch)
            # Even after an exact translation, since the form that it was read from may change.
            yield frame if predicate is None else frame.filter(predicate)

    schema = polars.Schema(source.schema)
    labels: dict[str, Any] = {"explain_name": "lakescan", "explain_detail": reason}
    # Not every release can show them.
    shown = labels if labels.keys() <= signature(register_io_source).parameters.keys() else {}
    return register_io_source(read, schema=schema, is_pure=True, **shown)
