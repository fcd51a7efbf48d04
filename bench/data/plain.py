"""A table's live rows as plain Parquet files, for readers that know nothing of its deletes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow.parquet

from bench.data.cache import cached


def copy(table: Path, files: Iterable[Any], codec: str) -> Path:
    """`files` has the live rows of each of the table's files, and `codec` is the table's."""

    def write(folder: Path) -> None:
        for number, rows in enumerate(files):
            pyarrow.parquet.write_table(rows, folder / f"{number}.parquet", compression=codec)

    return cached(table.with_name(f"{table.name}-plain"), write)
