"""A Polars LazyFrame on a scan."""

from collections.abc import Iterator

import polars
from polars.io.plugins import register_io_source

from lakescan import _polars_filter, _pushdown
from lakescan._source import Source


def lazy_frame(source: Source) -> polars.LazyFrame:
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
            condition = _polars_filter.translate(predicate, source.schema)
            pushed, _ = _pushdown.filtered(pushed, condition)
        for batch in pushed.batches():
            frame = polars.DataFrame(batch)
            # Even after an exact translation, since the form that it was read from may change.
            yield frame if predicate is None else frame.filter(predicate)

    schema = polars.Schema(source.schema)
    return register_io_source(read, schema=schema, is_pure=True)
