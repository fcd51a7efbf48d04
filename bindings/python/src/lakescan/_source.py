"""A scan as the adapters of other engines see it. `Scan` is its public face."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from lakescan import _duckdb_estimates, _native
from lakescan._listing import Properties
from lakescan._query import Query
from lakescan._schema import Schema
from lakescan._settings import Settings

if TYPE_CHECKING:
    from lakescan._native import FilterHandle, Provider, ScanHandle


class Batch:
    """One batch, which its first consumer takes."""

    def __init__(self, schema: object, array: object) -> None:
        self._capsules = schema, array

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._capsules


def batches_of(scan: "ScanHandle", stream: object) -> Iterator[Batch]:
    while (array := _native.next_batch(stream)) is not None:
        yield Batch(_native.scan_schema(scan), array)


class Source:
    """A query on a table or on a split. It starts reads, and derives narrower sources."""

    def __init__(
        self,
        bind: "Callable[[Settings, FilterHandle | None], ScanHandle]",
        title: str,
        settings: Settings,
        query: Query,
        provider: "Provider | None",
        table_schema: Callable[[], Schema] | None = None,
    ) -> None:
        self.settings = settings
        self.query = query
        self.provider = provider
        self._bind = bind
        self._title = title
        self._table_schema = table_schema
        # The schema of plain files grows with the files that scans have seen, until this is called.
        self.settle_schema: Callable[[], object] | None = None
        self._idle = self._bound()
        # Sources that are derived from this one share these: a cell that holds the latest read,
        # the calls that tighten each new one, and the adapters' rows of `explain`.
        self._latest = [self._idle]
        self._tightenings: list[Callable[[ScanHandle], None]] = []
        self._notes: dict[str, str] = {}

    def derive(self, query: Query, **settings: str) -> "Source":
        derived = Source(self._bind, self._title, self.settings | settings, query, self.provider)
        derived._latest, derived._tightenings = self._latest, self._tightenings
        derived._notes, derived.settle_schema = self._notes, self.settle_schema
        return derived

    def takes_filters(self) -> bool:
        """Whether a further filter, added to its own, would choose from exactly its rows."""
        return self.query.limit is None and self.settings.get("filter_mode") != "prune"

    def _bound(self) -> "ScanHandle":
        built = self.query.built
        settings = self.settings | self.query.settings()
        return self._bind(settings, None if built is None else built._handle)

    @cached_property
    def _settled(self) -> "ScanHandle":
        """A scan with the schema that every later read will have."""
        if self.settle_schema is None:
            return self._idle
        self.settle_schema()
        return self._bound()

    def _tightened(self, handle: "ScanHandle") -> "ScanHandle":
        for tighten in self._tightenings:
            tighten(handle)
        return handle

    def fresh(self) -> "ScanHandle":
        """Cancelling is for good, so each piece of work has a scan of its own in the library."""
        return self._tightened(self._bound())

    def start(self) -> "ScanHandle":
        return self._started(self._bound())

    def _started(self, handle: "ScanHandle") -> "ScanHandle":
        self._latest[0] = handle
        return self._tightened(handle)

    def share(self) -> object:
        """The capsule from which a compiled adapter derives its scans."""
        if self.settle_schema:
            self.settle_schema()
        return _native.share(self._bound(), self._started)

    def note(self, key: str, text: str) -> None:
        """Adds a row to `explain`."""
        self._notes[key] = text

    def tighten(self, tighten: "Callable[[ScanHandle], None]") -> None:
        """Calls it for the latest read, which raises if it is wrong, and for all later ones."""
        handle = self.latest
        tighten(handle)
        self._tightenings.append(tighten)
        if self.latest is not handle:  # another thread has started one meanwhile
            tighten(self.latest)

    @property
    def latest(self) -> "ScanHandle":
        return self._latest[0]

    @cached_property
    def schema(self) -> Schema:
        columns = self._table_schema() if self._table_schema else ()
        partitions = {field.name for field in columns if field.partition}
        return Schema(partial(_native.scan_schema, self._settled), partitions)

    def explain(self) -> Properties:
        return Properties(Properties._read(_native.stream(self.fresh(), "explain")) | self._notes)

    def count(self) -> int:
        return _native.count(self.start())

    def most_rows(self) -> int | None:
        """From metadata alone."""
        (rows, precision), _ = _native.statistics(self.fresh())
        return rows if precision else None

    def batches(self) -> Iterator[Batch]:
        handle = self.start()
        yield from batches_of(handle, _native.stream(handle, "rows"))

    def __arrow_c_schema__(self) -> object:
        _duckdb_estimates.offer()  # DuckDB asks for the schema first
        return _native.scan_schema(self._settled)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.stream(self.start(), "rows")

    def heading(self) -> str:
        return f"lakescan.Scan: {self._title}{self.query.describe()}"

    def __repr__(self) -> str:
        return self.schema._repr_below(self.heading())
