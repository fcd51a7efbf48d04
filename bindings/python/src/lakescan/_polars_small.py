"""Gives Polars a small table from memory: starting a scan would take longer than all the rest."""

from functools import cached_property
from typing import NamedTuple

import polars
from polars._plr import PyArrowCStreamReader
from polars._utils.wrap import wrap_df

from lakescan import _native
from lakescan._errors import Error
from lakescan._source import Source

MOST_STORED_BYTES = 2 << 20
_MOST_FILES = 64
_MOST_DECODED_BYTES = 16 << 20


class _Files(NamedTuple):
    source: Source

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.stream(self.source.fresh(), "files")


class SmallTable:
    """Has `rows` if the first query finds it small. A version's rows never change."""

    def __init__(self, source: Source) -> None:
        self._source = source

    @cached_property
    def rows(self) -> polars.DataFrame | None:
        try:
            return self._read() if self._is_small() else None
        except (Error, polars.exceptions.PolarsError):
            return None  # A query need not touch what is at fault.

    def _is_small(self) -> bool:
        """A large table's files are listed no further than the first batch."""
        listed = PyArrowCStreamReader(_Files(self._source)).next_batch(["size"])
        if listed is None or listed.height() > _MOST_FILES:
            return False
        sizes = wrap_df(listed)["size"]
        return not sizes.has_nulls() and sizes.sum() <= MOST_STORED_BYTES

    def _read(self) -> polars.DataFrame | None:
        frames, size = [], 0.0
        for batch in self._source.batches():
            frames.append(polars.DataFrame(batch))
            size += frames[-1].estimated_size()
            if size > _MOST_DECODED_BYTES:
                return None
        return polars.concat(frames) if frames else None
