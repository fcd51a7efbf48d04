"""Hands a scan's files to Polars' own Parquet reader, where the library finds them plain."""

import json
import os
from functools import partial
from typing import TYPE_CHECKING

import polars

from lakescan import _native
from lakescan._errors import Error
from lakescan._listing import Listing
from lakescan._polars_statistics import Promises
from lakescan._source import Source

if TYPE_CHECKING:
    from lakescan._native import StreamKind


class Files:
    def __init__(self, source: Source, schema: polars.Schema) -> None:
        self._source = source
        self._schema = schema
        self._typed: set[tuple[object, ...]] = set()

    def scan(self, promises: Promises, most_files: int) -> polars.LazyFrame | None:
        """None leaves the scan to the library, which also reports what is wrong with it."""
        try:
            # The first listing opens no file.
            few = len(self._listing("files")) <= most_files
            files = list(self._listing("plain_files")) if few else []
            if not files:
                return None
            values = [json.loads(file["values"]) for file in files]
            partitions = [
                _parsed(name, [each[name] for each in values], self._schema[name])
                for name in values[0]
                if all(name in each for each in values)
            ]
            if len(partitions) != max(map(len, values)):
                return None
            if not all(self._has_our_types(file["path"], values[0]) for file in files):
                return None
        except (Error, OSError, polars.exceptions.PolarsError):
            return None
        rows = [file["rows"] for file in files]
        return polars.scan_parquet(
            [file["path"] for file in files],
            glob=False,
            hive_partitioning=False,
            credential_provider=None,
            extra_columns="ignore",
            _expand_paths=False,
            _source_sizes=[file["size"] for file in files],
            _row_count=(sum(rows), 0),
            _hive_partitions=polars.DataFrame(partitions) if partitions else None,
            _table_statistics=promises.of_files(rows),
            _table_statistics_tight=promises.tight,
        )

    def _listing(self, kind: "StreamKind") -> Listing:
        return Listing(partial(_native.stream, self._source.fresh(), kind))

    def _has_our_types(self, path: str, partitions: dict[str, str | None]) -> bool:
        """Polars, unlike the library, goes by an Arrow schema in the footer."""
        status = os.stat(path)
        identity = path, status.st_ino, status.st_size, status.st_mtime_ns
        if identity not in self._typed:
            stored = polars.scan_parquet(path, glob=False, hive_partitioning=False).collect_schema()
            columns = self._schema.items()
            if any(stored.get(name) != kind for name, kind in columns if name not in partitions):
                return False
            self._typed.add(identity)
        return True


def _parsed(name: str, texts: list[str | None], kind: polars.DataType) -> polars.Series:
    values = polars.Series(name, texts, polars.String)
    if kind == polars.Date:
        return values.str.to_date("%Y-%m-%d")
    if kind == polars.String or kind.is_integer():
        return values.cast(kind)
    raise Error(f"Polars may parse a partition value of type {kind} in another way")
