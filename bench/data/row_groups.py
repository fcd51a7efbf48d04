"""TPC-H lineitem as one Parquet file whose row groups are far too large, or far too small."""

from pathlib import Path

import pyarrow.parquet

from bench.data import lineitem
from bench.data.cache import cached


def _file(data: Path, rows: int, group_rows: int) -> Path:
    def write(folder: Path) -> None:
        table = lineitem.source(data).head(rows)
        pyarrow.parquet.write_table(table, folder / "rows.parquet", row_group_size=group_rows)

    return cached(data / f"row-groups-of-{group_rows}", write) / "rows.parquet"


def one(data: Path) -> Path:
    return _file(data, 6_000_000, 6_000_000)


def tiny(data: Path) -> Path:
    return _file(data, 500_000, 100)
