"""TPC-H lineitem at scale 1, as Delta tables whose files deltalake, pyarrow or Spark wrote."""

import os
from pathlib import Path
from typing import Any

import deltalake
import pyarrow.parquet

from bench.data import tpch
from bench.data.cache import cached


def source(data: Path) -> Any:
    """The generator's own output, from which the expected answers come."""
    return tpch.source(data, "lineitem", 1)


def table(data: Path) -> Path:
    return tpch.table(data, "lineitem", 1)


def with_zstd(data: Path) -> Path:
    def write(folder: Path) -> None:
        properties = deltalake.WriterProperties(compression="ZSTD", compression_level=3)
        deltalake.write_deltalake(folder, source(data).to_table(), writer_properties=properties)

    return cached(data / "lineitem-zstd", write)


def by_pyarrow(data: Path) -> Path:
    def write(folder: Path) -> None:
        pyarrow.parquet.write_table(source(data).to_table(), folder / "part-0.parquet")
        deltalake.convert_to_deltalake(folder)

    return cached(data / "lineitem-pyarrow", write)


def by_spark(data: Path) -> Path:
    def write(folder: Path) -> None:
        from scripts.spark.session import DELTA, start_spark

        files = source(data).files
        with start_spark(DELTA) as spark:
            spark.read.parquet(*files).write.format("delta").save(str(folder))

    return cached(data / "lineitem-spark", write)


def repeated(data: Path, times: int) -> Path:
    """The files of `table`, each under several names."""

    def write(folder: Path) -> None:
        for path in table(data).glob("*.parquet"):
            for copy in range(times):
                os.link(path, folder / f"{copy}-{path.name}")
        deltalake.convert_to_deltalake(folder)

    return cached(data / f"lineitem-{times}-times", write)
