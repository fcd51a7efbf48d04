"""A scan as one of Polars' external readers, which is given the columns, filters and slice."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import polars
from polars._plr import PyLazyFrame
from polars._utils.wrap import wrap_ldf
from polars.io.external_reader import FileReader, FileReaderBuilder, FilterExpr, ReaderCapabilities
from polars.io.scan_options._options import ScanOptions

from lakescan import _native, _polars_filter
from lakescan._polars_lifetime import Lifetime
from lakescan._polars_statistics import Promises
from lakescan._source import Batch, Source, batches_of

_MOST_ROWS = 2**63 - 1


def scan(source: Source, schema: polars.Schema, promises: Promises) -> polars.LazyFrame:
    """The whole scan is one file to Polars, since the library's threads read ahead and in order."""
    options = ScanOptions(
        expand_paths=False,
        hive_partitioning=False,
        table_statistics=promises.of_scan(),
        table_statistics_tight=promises.tight,
        row_count=None if promises.rows is None else (promises.rows, 0),
    )
    builder = _Builder(source, schema)
    return wrap_ldf(
        PyLazyFrame.new_from_external_reader_builder(["lakescan"], builder, schema, options)
    )


class _Builder(FileReaderBuilder):
    def __init__(self, source: Source, schema: polars.Schema) -> None:
        self._source = source
        self._schema = schema

    def reader_capabilities(self) -> ReaderCapabilities:
        return ReaderCapabilities(pre_slice=True, supported_filter="full")

    def build_file_reader(
        self, source: str | bytes, multi_scan_context: dict[Any, Any]
    ) -> FileReader:
        return _Reader(self._source, self._schema, Lifetime(multi_scan_context))


class _Reader(FileReader):
    def __init__(self, source: Source, schema: polars.Schema, lifetime: Lifetime) -> None:
        self._source = source
        self._schema = schema
        self._lifetime = lifetime

    def on_drop(self) -> None:
        self._lifetime.end()

    def schema(self) -> polars.Schema:
        return self._schema

    def n_rows_in_file(self, limit: int | None = None) -> int:
        query = self._source.query.select([])
        return self._source.derive(query if limit is None else query.head(limit)).count()

    def collect_batches(
        self,
        *,
        columns: Sequence[str],
        row_index: tuple[str, int] | None,
        pre_slice: tuple[int, int | None] | None,
        filters: Sequence[FilterExpr],
        num_pipelines: int,
    ) -> Iterator[polars.DataFrame]:
        skipped, length = pre_slice or (0, None)
        source = self._source
        if pre_slice is not None:
            # Polars slices before it filters, and a scan with a limit takes no filter.
            end = _MOST_ROWS if length is None else min(skipped + length, _MOST_ROWS)
            source = source.derive(source.query.head(end))
        source, left = _polars_filter.push_down(source, (each.expr for each in filters))
        source = source.derive(source.query.select(columns))
        if not columns and not left:
            return iter([polars.DataFrame(height=max(source.count() - skipped, 0))])
        # Not in a generator, which Polars runs on a thread where Ctrl-C would not cancel the read.
        handle = source.start()
        stream = _native.stream(handle, "rows")
        self._lifetime.cancel_after_query(handle)
        frames = _frames(batches_of(handle, stream), skipped)
        return self._lifetime.sending(_filtered(frames, left, num_pipelines) if left else frames)


def _frames(batches: Iterator[Batch], skipped: int) -> Iterator[polars.DataFrame]:
    for batch in batches:
        frame = polars.DataFrame(batch)
        if skipped:
            frame, skipped = frame.slice(skipped), max(skipped - frame.height, 0)
        yield frame


def _filtered(
    frames: Iterator[polars.DataFrame], filters: list[polars.Expr], threads: int
) -> Iterator[polars.DataFrame]:
    """In order, and several at a time. Polars leaves a reader all of its filters or none."""
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[polars.DataFrame]] = deque()
        for frame in frames:
            pending.append(pool.submit(frame.filter, filters))
            while pending and (len(pending) > threads or pending[0].done()):
                yield pending.popleft().result()
        yield from map(Future.result, pending)
