"""A scan as tasks, which the caller's threads take and decode."""

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lakescan import _native
from lakescan._errors import InvalidArgumentError, require
from lakescan._source import Source, batches_of

if TYPE_CHECKING:
    import pyarrow

    from lakescan._native import ScanHandle


class Task:
    """A run of a scan's rows, decoded by the thread that reads it. It can be read once.

    The tasks' rows in the order of `index` are those of the scan.
    """

    def __init__(self, scan: "ScanHandle", index: int, stream: object) -> None:
        self.index = index
        self._scan = scan
        self._unread = [stream]

    def __arrow_c_schema__(self) -> object:
        return _native.scan_schema(self._scan)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        try:
            return self._unread.pop()
        except IndexError:
            raise InvalidArgumentError(f"task {self.index} has been read already") from None

    def __iter__(self) -> "Iterator[pyarrow.RecordBatch]":
        record_batch = require("pyarrow", "iterating over a task").record_batch
        return map(record_batch, batches_of(self._scan, self.__arrow_c_stream__()))

    def to_arrow(self) -> "pyarrow.Table":
        arrow = require("pyarrow", "to_arrow()")
        return arrow.Table.from_batches(self, arrow.schema(self))

    def __repr__(self) -> str:
        return f"<lakescan.Task {self.index}>"


class Tasks(Iterator[Task]):
    """Gives each task once, to whichever thread asks next."""

    def __init__(self, source: Source, threads: int | None) -> None:
        if threads is not None and operator.index(threads) < 1:
            raise InvalidArgumentError(f"tasks are taken by at least one thread, not {threads}")
        self._scan = source.start()
        self._handle = _native.start_tasks(self._scan, threads or 0)

    def __next__(self) -> Task:
        taken = _native.next_task(self._handle)
        if taken is None:
            raise StopIteration
        return Task(self._scan, *taken)
