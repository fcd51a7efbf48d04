"""Opening tables."""

import datetime
import os
import re
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from lakescan import _display, _foreign, _native, _settings
from lakescan._errors import Error, InvalidArgumentError
from lakescan._foreign import ForeignTable
from lakescan._listing import Listing, Properties
from lakescan._query import Columns, Query, Where
from lakescan._scan import Scan
from lakescan._schema import Schema
from lakescan._settings import Credentials, Options, Settings
from lakescan._source import Source
from lakescan._sql import Parameters

if TYPE_CHECKING:
    import polars

    from lakescan._native import CatalogHandle, Provider, TableHandle

Location: TypeAlias = str | os.PathLike[str]
Version: TypeAlias = int | str
Moment: TypeAlias = str | datetime.date


class Table:
    """One version of a table, or plain files, from `lakescan.open`. It never changes."""

    def __init__(
        self,
        location: str,
        settings: Settings,
        provider: "Provider | None",
        catalog: "CatalogHandle | None" = None,
        handle: "TableHandle | None" = None,
    ) -> None:
        self._location = location
        self._settings = settings
        self._provider = provider
        self._catalog = catalog
        arguments = os.fsencode(location), settings, provider
        if handle is not None:
            self._handle = handle
        elif catalog is None:
            self._handle = _native.open_table(_settings.context_for(settings), *arguments)
        else:
            self._handle = _native.open_catalog_table(catalog, *arguments)
        self._format, self._version = _native.describe_table(self._handle)

    @property
    def location(self) -> str:
        """The path, the name in a catalog, or the URL without a password or a signature."""
        return _display.without_secrets(self._location)

    @property
    def format(self) -> str:
        """Such as "delta", "iceberg", "hudi", "folder" or "parquet"."""
        return self._format

    @property
    def version(self) -> int | None:
        """The version, snapshot id or instant; None for plain files or a table without one."""
        return self._version if self._version >= 0 else None

    @cached_property
    def schema(self) -> Schema:
        columns = Listing(partial(_native.stream, self._handle, "columns"))
        partitions = {column["name"] for column in columns if column["partition"]}
        return Schema(partial(_native.table_schema, self._handle), partitions)

    def info(self) -> Properties:
        """The table's features, and its files, size and rows."""
        return Properties._read(_native.stream(self._handle, "info"))

    def history(self) -> Listing:
        """The commits up to this version, newest first: version, timestamp, operation, details."""
        return Listing(partial(_native.stream, self._handle, "history"))

    def files(self) -> Listing:
        """The live data files: path, size, rows, partition."""
        return self.scan(columns=[]).files()

    def scan(
        self,
        columns: Columns | None = None,
        where: Where | None = None,
        limit: int | None = None,
        *,
        params: Parameters | None = None,
        start: Version | None = None,
        after: Version | None = None,
        end: Version | None = None,
        options: Options | None = None,
    ) -> Scan:
        """Checks the columns and the filter, and reads nothing yet.

        `where` is a filter from `lakescan.col`, or SQL text with the values of each `?` or `:name`
        in `params`. With `start` (inclusive), `after` (exclusive) or `end` (inclusive), only what
        that range of commits wrote is read.
        The range ends at this table's version unless `end` names another.
        """
        table = self._commit_range({"from": start, "after": after, "to": end})
        return table._scan(columns, where, limit, params, options)

    def changes(
        self,
        start: Version | None = None,
        end: Version | None = None,
        *,
        after: Version | None = None,
        columns: Columns | None = None,
        where: Where | None = None,
        limit: int | None = None,
        params: Parameters | None = None,
        options: Options | None = None,
    ) -> Scan:
        """A scan of the rows that a range of commits changed. The arguments are those of `scan`.

        It adds the columns `_change_type`, `_commit_version` and `_commit_timestamp`.
        """
        table = self._commit_range({"from": start, "after": after, "to": end, "changes": True})
        return table._scan(columns, where, limit, params, options)

    def _commit_range(self, bounds: Options) -> "Table":
        """A commit range is opened once, so that all reads of its scan see the same commits."""
        settings = _settings.format_values(bounds)
        if not settings:
            return self
        kept = {key: value for key, value in self._settings.items() if key not in ("at", "as_of")}
        # An end may be newer than this table, and then only its catalog knows it.
        handle = None if "to" in settings else _native.reopen_table(self._handle, settings)
        return Table(self._location, kept | settings, self._provider, self._catalog, handle)

    def _scan(
        self,
        columns: Columns | None,
        where: Where | None,
        limit: int | None,
        params: Parameters | None,
        options: Options | None,
    ) -> Scan:
        query = Query.of(columns, where, limit, params, lambda: self.schema.names)
        settings = self._settings | _settings.of_options(options)
        bind = partial(_native.scan_table, self._handle)
        source = Source(bind, self._title(), settings, query, self._provider, lambda: self.schema)
        if self.format == "folder":
            source.settle_schema = lambda: self.schema
        return Scan(source)

    def _most_rows(self) -> int | None:
        return self.scan()._most_rows()

    def __arrow_c_schema__(self) -> object:
        return self.scan().__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.scan().__arrow_c_stream__(requested_schema)

    def __datafusion_table_provider__(self, session: object) -> object:
        return self.scan().__datafusion_table_provider__(session)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lakescan.Table cannot be pickled; send scan.splits() instead")

    def _title(self) -> str:
        version = "" if self.version is None else f" at version {self.version}"
        return f"{self.format} {self.location}{version}"

    def __repr__(self) -> str:
        heading = f"lakescan.Table: {self._title()}"
        try:
            return self.schema._repr_below(heading)
        except Error as error:
            return f"{_display.printable(heading)}\n  {error}"

    def _repr_html_(self) -> str | None:
        try:
            return self.schema._repr_html_(f"lakescan.Table: {self._title()}")
        except Error:
            return None


def open(
    location: Location | Iterable[Location] | ForeignTable,
    at: Version | None = None,
    as_of: Moment | None = None,
    options: Options | None = None,
    *,
    credentials: Credentials | None = None,
) -> Table:
    """Opens a Delta, Iceberg or Hudi table, or plain Parquet, ORC or Avro files.

    Those are one file, a folder, a glob, or a list of any of these.
    `at` is a version, snapshot id, branch, tag or instant. `as_of` is a time, in UTC unless it has
    a zone. `options` holds the library's settings, such as `threads` or the storage's keys.
    `credentials` gives such keys for a bucket's URL, and is called again when they expire.

    A table of deltalake or pyiceberg brings its version and storage options. The arguments win.
    """
    inherited: Settings = {}
    if _foreign.is_table(location):
        location, inherited = _foreign.locate(location, options, credentials is not None)
    if as_of is not None:
        inherited.pop("at", None)
    settings = _settings.of_options(options) | _settings.format_values({"at": at, "as_of": as_of})
    provider = _settings.provider_of(credentials)
    if isinstance(location, Iterable) and not isinstance(location, str | bytes):
        return _open_list([_absolute(each) for each in location], settings, provider)
    return Table(_absolute(location), inherited | settings, provider)


def _absolute(location: Location) -> str:
    """A commit range with an end opens the table again, perhaps from another working directory."""
    text = _settings.location(location)
    if not text or re.match(r"(?i)file:|[a-z][a-z0-9+.-]*://", text):
        return text
    text = os.path.expanduser(text)
    return text if os.path.isabs(text) else os.path.join(os.getcwd(), text)


def _open_list(locations: list[str], settings: Settings, provider: "Provider | None") -> Table:
    if not all(locations):
        raise InvalidArgumentError("a path in the list is empty")
    joined = b"".join(os.fsencode(each) + b"\0" for each in locations)
    handle = _native.open_list(_settings.context_for(settings), joined, settings, provider)
    more = f" and {len(locations) - 1} more" if locations[1:] else ""
    return Table(locations[0] + more, settings, provider, handle=handle)


def scan_polars(
    location: Location | Iterable[Location] | ForeignTable,
    at: Version | None = None,
    as_of: Moment | None = None,
    options: Options | None = None,
    *,
    credentials: Credentials | None = None,
) -> "polars.LazyFrame":
    """Opens a table as a LazyFrame, whose columns, filters and limit reach the scan."""
    table = open(location, at, as_of, options, credentials=credentials)
    local = "://" not in table.location or table.location.startswith("file:")
    # Nobody else holds the scan, to look at its metrics or cancel it. A single file can change.
    return table.scan()._lazy_frame(give_files=local, give_rows=local and table.version is not None)
