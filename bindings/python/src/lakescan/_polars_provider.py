"""A scan as one of Polars' dataset providers, which it asks for statistics while it optimizes."""

import polars
from polars._plr import PyLazyFrame
from polars._utils.wrap import wrap_ldf

from lakescan import _polars_choice, _polars_reader
from lakescan._errors import Error
from lakescan._polars_choice import Choice, Request
from lakescan._polars_files import Files
from lakescan._polars_statistics import Promises, Statistics
from lakescan._source import Source


def lazy_frame(source: Source, give_files: bool) -> polars.LazyFrame:
    return wrap_ldf(PyLazyFrame.new_from_dataset_object(Provider(source, give_files)))


class Provider:
    def __init__(self, source: Source, give_files: bool) -> None:
        self._source = source
        self._give_files = give_files
        self._schema = polars.Schema(source.schema)
        self._statistics = Statistics(source, self._schema)
        self._choice = Choice(source, self._schema)
        self._files = Files(source, self._schema)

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
        request = Request(
            limit,
            projection,
            filter_columns or [],
            statistics_columns or [],
            pyarrow_predicate or "",
        )
        try:
            promises = self._promises(request)
            frame = self._by_polars(request, promises) if self._give_files else None
        except Error:
            # The read says what is wrong, unless its filter or limit spares it the fault.
            promises, frame = Promises(), None
        if frame is None:
            frame = _polars_reader.scan(self._source, self._schema, promises)
        return frame, ""

    def _promises(self, request: Request) -> Promises:
        # A count that someone may watch is left to the reader, for the sake of the metrics.
        counted = self._give_files and request.columns == [] and request.limit is None
        if request.described or counted:
            return self._statistics.promises(request.described + request.filtered)
        return self._statistics.estimate if request.may_be_joined else Promises()

    def _by_polars(self, request: Request, promises: Promises) -> polars.LazyFrame | None:
        if not self._choice.prefers_polars(request, promises):
            return None
        rows = promises.most_rows or self._statistics.estimate.most_rows
        if rows is None or rows < _polars_choice.LEAST_ROWS:
            return None
        return self._files.scan(promises, most_files=rows // _polars_choice.LEAST_FILE_ROWS)
