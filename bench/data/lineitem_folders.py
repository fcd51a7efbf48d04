"""lineitem as plain Parquet files in a folder: a few large ones, or very many small ones."""

from pathlib import Path

import pyarrow.parquet

from bench.data import lineitem
from bench.data.cache import cached


def folder(data: Path, files: int, rows_per_file: int) -> Path:
    def write(target: Path) -> None:
        rows = lineitem.source(data).head(files * rows_per_file)
        for number in range(files):
            part = rows.slice(number * rows_per_file, rows_per_file).combine_chunks()
            pyarrow.parquet.write_table(part, target / f"part-{number:05}.parquet")

    return cached(data / f"lineitem-{files}-files-of-{rows_per_file}", write)
