"""Winds up readers. Polars returns from a query that ends early without waiting for them."""

import concurrent.futures.thread  # Its exit handler must run after ours.
import threading
import time
import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars

from lakescan import _native

if TYPE_CHECKING:
    from lakescan._native import ScanHandle

_EXIT_SECONDS = 2
_running: "set[Lifetime]" = set()


class _Query:
    """Polars keeps it for as long as a query runs, and gives no other sign of the end."""


class Lifetime:
    """Of one reader. `context` is the dictionary that Polars has for its scan."""

    def __init__(self, context: dict[Any, Any]) -> None:
        self._query = weakref.ref(context.setdefault(_Query, _Query()))
        self.thread: threading.Thread | None = None  # that sends its rows
        _running.add(self)

    def cancel_after_query(self, scan: "ScanHandle") -> None:
        """Otherwise a filter that finds no more rows would read on to the table's end."""
        weakref.finalize(self._query() or _Query(), _native.cancel, scan)

    def sending(self, frames: Iterator[polars.DataFrame]) -> Iterator[polars.DataFrame]:
        self.thread = threading.current_thread()
        yield from frames

    def end(self) -> None:
        _running.discard(self)


def _wait_for_readers() -> None:
    """A thread of Polars that calls Python while that shuts down aborts the process."""
    deadline = time.monotonic() + _EXIT_SECONDS
    while _running and time.monotonic() < deadline:
        polars.thread_pool_size()  # Any call makes Polars let go of what its threads have dropped.
        time.sleep(0.001)
    # The rest wait for an iterator that is still alive, and Python would wait for them for ever.
    for reader in _running.copy():
        concurrent.futures.thread._threads_queues.pop(reader.thread, None)  # type: ignore[attr-defined]


# With atexit it would run only after Python has waited for the threads that read.
threading._register_atexit(_wait_for_readers)  # type: ignore[attr-defined]
