"""The tables of TPC-H: as tpchgen-cli generates them, and as deltalake writes those by default."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import deltalake
import pyarrow.dataset
import pyarrow.parquet

from bench.data.cache import cached

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")


def source(data: Path, name: str, scale: float) -> Any:
    """The generator's own output, as a dataset."""

    def generate(folder: Path) -> None:
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = [f"--scale-factor={scale}", f"--tables={name}", f"--output-dir={folder}"]
        subprocess.run([generator, "parquet", "--quiet", *options], check=True)

    path = cached(data / f"tpch-{scale}-{name}-source", generate) / f"{name}.parquet"
    # The file asks for string views, which pyarrow cannot filter.
    fields = [
        (field.name, pyarrow.string() if field.type == pyarrow.string_view() else field.type)
        for field in pyarrow.parquet.read_schema(path)
    ]
    return pyarrow.dataset.dataset(path, schema=pyarrow.schema(fields))


def table(data: Path, name: str, scale: float) -> Path:
    def write(folder: Path) -> None:
        deltalake.write_deltalake(folder, source(data, name, scale).to_table())

    return cached(data / f"tpch-{scale}-{name}", write)
