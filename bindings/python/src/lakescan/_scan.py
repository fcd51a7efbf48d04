"""Scans and their splits, each of which gives the other, and the ways to read them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from lakescan import (
    _datafusion,
    _display,
    _native,
    _parts,
    _probe,
    _progress,
    _settings,
    _statistics,
)
from lakescan._errors import InvalidArgumentError, require
from lakescan._filter import Column, Filter, col
from lakescan._listing import Listing, Properties
from lakescan._parts import Parts
from lakescan._probe import Probe
from lakescan._progress import ProgressChoice
from lakescan._query import Query, Where
from lakescan._schema import Schema
from lakescan._settings import Credentials, Options, Settings
from lakescan._source import Source
from lakescan._statistics import Statistics
from lakescan._tasks import Task, Tasks

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow
    import pyarrow.dataset
    import ray.data

    from lakescan._native import ScanHandle

Result = TypeVar("Result")

# What shapes the output travels with a split. Nothing else may: it could be a secret.
_CARRIED = (
    "strings",
    "dictionaries",
    "decimal_bits",
    "batch_rows",
    "ordered",
    "engine",
    "filter_mode",
)
_PLAIN = {"strings": "plain", "dictionaries": "none", "decimal_bits": "128"}


class _Stream:
    """One read, for a consumer of Arrow streams."""

    def __init__(self, handle: "ScanHandle") -> None:
        self._handle = handle

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.stream(self._handle, "rows")


class Scan:
    """A table with columns, a filter and a limit. It can be read any number of times."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def _with(self, **settings: str) -> "Scan":
        if settings.items() <= (_PLAIN | self._source.settings).items():
            return self
        return Scan(self._source.derive(self._source.query, **settings))

    def _for_polars(self) -> "Scan":
        """Polars keeps strings as views and decimals in 128 bits, and would convert others."""
        return self._with(strings=self._source.settings.get("strings", "view"), decimal_bits="128")

    def _for_pushdown(self) -> Source:
        """An engine takes the schema first, and its filter could change the stored dictionaries."""
        return self._with(dictionaries="none")._source

    @property
    def schema(self) -> Schema:
        return self._source.schema

    @property
    def metrics(self) -> dict[str, int]:
        """The counters of the read that started last, be it running or ended, and by any engine."""
        return _metrics_of(self._source.latest)

    def cancel(self) -> None:
        """Makes the read that started last fail with CancelledError. Any thread may call it."""
        _native.cancel(self._source.latest)

    def tighten(self, where: Where) -> None:
        """Promises that only the rows of this filter are needed. Any thread may call it.

        The read that started last and all later ones may leave other rows out, but need not.
        """
        if not isinstance(where, str | Filter):
            raise InvalidArgumentError(f"tighten takes a filter, not {type(where).__name__}")
        built = (Filter.parse(where) if isinstance(where, str) else where)._handle
        self._source.tighten(lambda scan: _native.tighten(scan, built))

    def tighten_by_probe(self, column: str | Column, probe: Probe) -> None:
        """The same promise, for the rows whose value in `column` the probe keeps.

        `probe` takes a pyarrow array and gives a boolean for each value. Several threads call it.
        """
        operand = (column if isinstance(column, Column) else col(column))._operand
        test = _probe.adapt(probe)
        self._source.tighten(lambda scan: _native.tighten_by_probe(scan, operand, test))

    def statistics(self) -> Statistics:
        """The rows, and each column's minimum, maximum and null count, from metadata alone."""
        return _statistics.of(self._source.fresh())

    def tasks(self, threads: int | None = None) -> Iterator[Task]:
        """Starts a read that the caller's `threads` do: each takes the next task and decodes it."""
        return Tasks(self._source, threads)

    def count(self, *, progress: ProgressChoice = False) -> int:
        """The number of rows; from metadata alone where that is exact."""
        handle = self._source.start()
        with _progress.reporting(progress, partial(_metrics_of, handle)):
            return _native.count(handle)

    def explain(self) -> Properties:
        """The plan: the engine, the filter, and the files kept and pruned."""
        return self._source.explain()

    def files(self) -> Listing:
        """The data files that the filter keeps: path, size, rows, partition."""
        return Listing(lambda: _native.stream(self._source.fresh(), "files"))

    def splits(self, count: int | None = None) -> "list[Split]":
        """Picklable pieces of the scan: one for each file, or at most `count` of equal size."""
        return [Split(parts, self._source.settings) for parts in _parts.plan(self._source, count)]

    def _most_rows(self) -> int | None:
        return self._source.most_rows()

    def __arrow_c_schema__(self) -> object:
        return self._source.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._source.__arrow_c_stream__(requested_schema)

    def __datafusion_table_provider__(self, session: object) -> object:
        return _datafusion.table_provider(self._for_pushdown(), session)

    def _collect(self, consume: Callable[[_Stream], Result], progress: ProgressChoice) -> Result:
        handle = self._source.start()
        with _progress.reporting(progress, partial(_metrics_of, handle)):
            try:
                return consume(_Stream(handle))
            except Exception:
                # The consumer knows only an errno and a message.
                _native.check_stream(handle)
                raise

    def to_batches(self) -> "Iterator[pyarrow.RecordBatch]":
        """The rows a batch at a time, in bounded memory."""
        return map(require("pyarrow", "to_batches()").record_batch, self._source.batches())

    def to_arrow(self, *, progress: ProgressChoice = False) -> "pyarrow.Table":
        """`progress` is True for a bar on standard error, or a function that takes a Progress."""
        reader = require("pyarrow", "to_arrow()").RecordBatchReader
        return self._collect(lambda stream: reader.from_stream(stream).read_all(), progress)

    def to_pandas(self, *, progress: ProgressChoice = False, **options: Any) -> "pandas.DataFrame":
        """Columns keep their Arrow types, so no value is copied or rounded.

        `options` go to `pyarrow.Table.to_pandas`: `types_mapper=None` gives NumPy's types.
        """
        pandas, arrow = require("pandas", "to_pandas()"), require("pyarrow", "to_pandas()")

        def dtype_of(kind: "pyarrow.DataType") -> object:
            return None if arrow.types.is_dictionary(kind) else pandas.ArrowDtype(kind)

        # pandas cannot compute with views or narrow decimals.
        strings = self._source.settings.get("strings", "plain").replace("view", "plain")
        scan = self._with(strings=strings, decimal_bits="128")
        return scan.to_arrow(progress=progress).to_pandas(**{"types_mapper": dtype_of} | options)

    def to_polars(self, *, progress: ProgressChoice = False) -> "polars.DataFrame":
        frame: type[polars.DataFrame] = require("polars", "to_polars()").DataFrame
        return self._for_polars()._collect(frame, progress)

    def to_lazy_frame(self) -> "polars.LazyFrame":
        """A Polars LazyFrame, whose columns, filters and limit reach the scan."""
        return self._lazy_frame(give_files=False, give_rows=False)

    def _lazy_frame(self, give_files: bool, give_rows: bool) -> "polars.LazyFrame":
        require("polars", "a LazyFrame")
        from lakescan._polars import lazy_frame

        return lazy_frame(self._for_polars()._for_pushdown(), give_files, give_rows)

    def to_dataset(self) -> "pyarrow.dataset.Dataset":
        """A source for DuckDB and DataFusion, whose columns and filters reach the scan."""
        require("pyarrow", "to_dataset()")
        from lakescan._dataset import Dataset

        return Dataset(self._for_pushdown())

    def to_ray(self, tasks: int | None = None, **options: Any) -> "ray.data.Dataset":
        """A Ray dataset that at most `tasks` tasks read. `options` go to `read_datasource`."""
        require("ray", "to_ray()")
        from lakescan._ray import dataset

        return dataset(self._source, tasks, options)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lakescan.Scan cannot be pickled; send scan.splits() instead")

    def __repr__(self) -> str:
        return repr(self._source)

    def _repr_html_(self) -> str:
        return self.schema._repr_html_(self._source.heading())


class Split:
    """Some of a scan's files, or ranges of them, with its columns and filter but no secret."""

    def __init__(self, parts: Parts, settings: Settings) -> None:
        # Stored pickles hold these two names.
        self._parts = parts
        self._settings = {key: settings[key] for key in _CARRIED if key in settings}

    @property
    def paths(self) -> list[str]:
        """The data files that it reads, wholly or in part."""
        return _parts.paths(self._parts)

    @property
    def size(self) -> int | None:
        """The bytes that it covers, if they are known."""
        return _parts.size(self._parts)

    def scan(
        self, options: Options | None = None, *, credentials: Credentials | None = None
    ) -> Scan:
        """Its rows. The arguments are those of `lakescan.open`, and bring the storage's keys."""
        provider = _settings.provider_of(credentials)
        settings = self._settings | _settings.of_options(options)
        return Scan(_parts.source(self._parts, settings, provider, Query()))

    def __arrow_c_schema__(self) -> object:
        return self.scan().__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.scan().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        size = "" if self.size is None else f", {self.size:,} bytes"
        return f"<lakescan.Split {_display.printable(_parts.title(self._parts))}{size}>"


def _metrics_of(handle: "ScanHandle") -> dict[str, int]:
    return dict(_native.metrics(handle))
