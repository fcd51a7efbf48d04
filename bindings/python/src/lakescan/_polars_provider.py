"""A scan as one of Polars' dataset providers, which it asks for statistics while it optimizes."""

import polars
from polars._plr import PyLazyFrame
from polars._utils.wrap import wrap_ldf

from lakescan import _polars_reader, _polars_statistics
from lakescan._polars_files import Files
from lakescan._polars_statistics import Promises
from lakescan._source import Source

# Polars gives no join's keys to a smaller scan, and a top-N's threshold would save little.
LEAST_ROWS = 1 << 20


def lazy_frame(source: Source, hand_over: bool) -> polars.LazyFrame:
    return wrap_ldf(PyLazyFrame.new_from_dataset_object(Lakescan(source, hand_over)))


class Lakescan:
    """Polars shows the name of this class in a plan."""

    def __init__(self, source: Source, hand_over: bool) -> None:
        self._source = source
        self._schema = polars.Schema(source.schema)
        self._files = Files(source, self._schema) if hand_over else None

    def schema(self) -> polars.Schema:
        return self._schema

    def has_tight_statistics(self) -> bool:
        return True

    def to_dataset_scan(
        self,
        *,
        existing_resolved_version_key: str | None = None,
        limit: int | None = None,
        projection: list[str] | None = None,
        filter_columns: list[str] | None = None,
        statistics_columns: list[str] | None = None,
        pyarrow_predicate: str | None = None,
    ) -> tuple[polars.LazyFrame, str]:
        """It never lets Polars keep an earlier answer: a table can be replaced, or tightened."""
        filtered, keys = filter_columns or [], statistics_columns or []
        # Joins are ordered before columns are chosen.
        may_be_joined = projection is None and limit is None
        # Polars tells only its own reader what it learns while a query runs. That beats the
        # library's faster decoding, unless the scan has a filter to skip rows by.
        files = self._files if limit is None else None
        if not self._may_be_top_n(filtered, pyarrow_predicate or "") and (
            filtered or not keys or not may_be_joined
        ):
            files = None
        promises = Promises()
        if keys or may_be_joined or files:
            promises = _polars_statistics.of(self._source, self._schema, {*keys, *filtered})
        frame = files.scan(promises) if files and (promises.rows or 0) >= LEAST_ROWS else None
        if frame is None:
            frame = _polars_reader.scan(self._source, self._schema, promises)
        return frame, ""

    def _may_be_top_n(self, filtered: list[str], predicate: str) -> bool:
        """Its threshold shows only as a filter on one column, which the predicate leaves out.

        So do a pattern on a string, and any comparison of a decimal.
        """
        hidden = [self._schema[name] for name in filtered if f"field('{name}')" not in predicate]
        if len(hidden) != 1 or (hidden[0].is_decimal() and predicate):
            return False
        return hidden[0].is_numeric() or hidden[0].is_temporal()
