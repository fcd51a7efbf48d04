"""A scan in the shape of a pyarrow dataset, which is how DuckDB and DataFusion push work down."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

import pyarrow
import pyarrow.dataset
from pyarrow.fs import LocalFileSystem

from lakescan import _arrow_filter, _datafusion_filter, _duckdb_estimates, _pushdown
from lakescan._errors import InvalidArgumentError, UnsupportedError
from lakescan._source import Source

Projection = Sequence[str] | Mapping[str, Any] | None

_REFUSAL = "lakescan's dataset has only scanner, to_table, to_batches and count_rows"


class Scanner:
    """Reads when it is asked to and not ahead, so memory stays bounded and a LIMIT ends it."""

    def __init__(
        self, source: Source, columns: Projection, expression: Any, sql_logic: bool
    ) -> None:
        exact, needed, tree = True, set[str](), None
        if expression is not None:
            condition, used, tree = _arrow_filter.translate(
                expression, source.schema, sql_logic=sql_logic
            )
            source, exact = _pushdown.filtered(source, condition)
            needed = set() if exact else set(source.schema.names) if used is None else used
        # What the scan cannot do is left to pyarrow, a batch at a time.
        self._rest = {} if exact else {"filter": expression}
        self._tree = tree if sql_logic and not exact else None
        if self._tree:
            self._rest["filter"] = None
        if isinstance(columns, Mapping):
            self._rest["columns"] = dict(columns)
        elif columns is not None:
            names = list(dict.fromkeys([*columns, *sorted(needed)]))
            if unknown := [name for name in names if name not in source.schema]:
                raise InvalidArgumentError(f"the scan has no column {unknown[0]!r}")
            source = source.derive(source.query.select(names))
            if self._rest or names != list(columns):
                self._rest["columns"] = list(columns)
        self._source = source
        schema = source.schema.to_arrow()
        self.projected_schema = self._finish([], schema).schema if self._rest else schema

    def _finish(self, batches: list[pyarrow.RecordBatch], schema: pyarrow.Schema) -> pyarrow.Table:
        if self._tree:
            batches = [_datafusion_filter.filtered(batch, self._tree) for batch in batches]
        rows = pyarrow.dataset.InMemoryDataset(batches, schema)
        return rows.to_table(**self._rest, use_threads=False)

    def to_batches(self) -> Iterator[pyarrow.RecordBatch]:
        for batch in map(pyarrow.record_batch, self._source.batches()):
            yield from self._finish([batch], batch.schema).to_batches() if self._rest else [batch]

    def to_reader(self) -> pyarrow.RecordBatchReader:
        if self._rest:
            return pyarrow.RecordBatchReader.from_batches(self.projected_schema, self.to_batches())
        return pyarrow.RecordBatchReader.from_stream(self._source)

    def to_table(self) -> pyarrow.Table:
        return pyarrow.Table.from_batches(self.to_batches(), self.projected_schema)

    def count_rows(self) -> int:
        return sum(map(len, self.to_batches())) if self._rest else self._source.count()


class Fragment:
    """What DataFusion reads. It hands over SQL filters as pyarrow's nearest words, which alone
    would give null rows for NOT IN and lose NaN from a `>`."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def scanner(
        self, schema: Any = None, columns: Projection = None, filter: Any = None, **_: Any
    ) -> Scanner:
        return Scanner(self._source, columns, filter, sql_logic=True)


class Dataset(pyarrow.dataset.UnionDataset):  # type: ignore[misc]
    """The engines want a subclass of pyarrow's, though they call only these methods."""

    def __init__(self, source: Source) -> None:
        # pyarrow cannot filter views, or compare narrow decimals.
        source = source.derive(source.query, strings="plain", decimal_bits="128")
        # pyarrow's C++ would crash on a dataset with nothing behind it, and take an empty one's
        # word. So what lies behind this is a file that cannot exist.
        schema = source.schema.to_arrow()
        unreadable = pyarrow.dataset.FileSystemDataset.from_paths(
            [f"/dev/null/{_REFUSAL}"], schema, pyarrow.dataset.IpcFileFormat(), LocalFileSystem()
        )
        super().__init__(schema, [unreadable])
        self._source = source
        _duckdb_estimates.offer()

    def _most_rows(self) -> int | None:
        return self._source.most_rows()

    def scanner(self, columns: Projection = None, filter: Any = None, **_: Any) -> Scanner:
        """The other arguments of pyarrow's only tune it."""
        return Scanner(self._source, columns, filter, sql_logic=False)

    def get_fragments(self, filter: Any = None) -> Iterator[Fragment]:
        """Just one: the scan has threads of its own."""
        return iter([Fragment(self._source)])

    def to_batches(
        self, columns: Projection = None, filter: Any = None, **_: Any
    ) -> Iterator[pyarrow.RecordBatch]:
        return self.scanner(columns, filter).to_batches()

    def to_table(self, columns: Projection = None, filter: Any = None, **_: Any) -> pyarrow.Table:
        return self.scanner(columns, filter).to_table()

    def count_rows(self, filter: Any = None, **_: Any) -> int:
        return self.scanner([], filter).count_rows()

    def __repr__(self) -> str:
        return f"pyarrow dataset on {self._source!r}"

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise UnsupportedError(_REFUSAL)

    filter = head = join = join_asof = replace_schema = sort_by = take = _refuse
    __reduce__ = _scanner_options = _refuse
