"""Lets DuckDB's Parquet reader reach the store. pyarrow's S3 client stands in for httpfs, which
DuckDB would have to download."""

import threading
from typing import Any

import pyarrow.fs
from fsspec.implementations.arrow import ArrowFSWrapper

from bench import store


class _File(threading.local):
    """DuckDB's threads seek and read in one file at once, so each has a position of its own."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._position = 0

    def seek(self, position: int) -> None:
        self._position = position

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        data: bytes = self._file.read_at(size, self._position)
        self._position += len(data)
        return data

    def close(self) -> None:
        pass


class _Store(ArrowFSWrapper):  # type: ignore[misc]
    """Remembers each file's size and time, as httpfs can, so opening one takes no request."""

    def __init__(self, client: Any) -> None:
        super().__init__(client)
        self._facts: dict[str, Any] = {}
        self._files: dict[str, Any] = {}

    def info(self, path: str, **_: Any) -> Any:
        if path not in self._facts:
            self._facts[path] = super().info(path)
        return self._facts[path]

    def modified(self, path: str) -> Any:
        return self.info(path)["mtime"]

    def open(self, path: str, *_: Any, **__: Any) -> _File:
        if path not in self._files:
            self._files[path] = self.fs.open_input_file(self._strip_protocol(path))
        return _File(self._files[path])


def reach(connection: Any) -> None:
    options = store.options()
    client = pyarrow.fs.S3FileSystem(
        endpoint_override=options["aws_endpoint_url"],
        region=options["aws_region"],
        access_key=options["aws_access_key_id"],
        secret_key=options["aws_secret_access_key"],
    )
    connection.register_filesystem(_Store(client))
    # As with the other readers, footers are kept and pages are fetched on every run.
    connection.execute("SET enable_external_file_cache = false")
    connection.execute("SET parquet_metadata_cache = true")
