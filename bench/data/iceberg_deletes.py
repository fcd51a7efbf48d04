"""lineitem as an Iceberg table with about 5% of its rows deleted, by position or by key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
import pyarrow
import pyarrow.parquet

from bench.data import lineitem
from bench.data.cache import cached
from bench.data.iceberg_cache import cached_in_place
from bench.data.iceberg_writer import DATA, EQUALITY_DELETES, POSITION_DELETES, Record, TableWriter

_FILE_ROWS = 1_500_000
_KEY = "l_orderkey"
_TYPES = {"int32": "int", "int64": "long", "date32[day]": "date", "string": "string"}
_POSITION_SCHEMA = pyarrow.schema(
    pyarrow.field(name, kind, nullable=False, metadata={"PARQUET:field_id": str(field_id)})
    for name, kind, field_id in [("file_path", "string", 2147483546), ("pos", "int64", 2147483545)]
)


def _files(data: Path) -> Iterator[tuple[Any, Any]]:
    """Each file's rows, and a flag for each that is set if its order is deleted."""
    rows = lineitem.source(data).to_table()
    keys = rows[_KEY].to_numpy()
    deleted = (numpy.random.default_rng(0).random(keys.max() + 1) < 0.05)[keys]
    for start in range(0, len(rows), _FILE_ROWS):
        yield rows.slice(start, _FILE_ROWS), deleted[start : start + _FILE_ROWS]


def surviving_rows(data: Path) -> Iterator[Any]:
    return (rows.filter(~deleted) for rows, deleted in _files(data))


def _entry(path: Path, content: int, rows: int) -> Record:
    return {
        "content": content,
        "file_path": str(path),
        "file_format": "PARQUET",
        "partition": {},
        "record_count": rows,
        "file_size_in_bytes": path.stat().st_size,
    }


def _write_deletes(
    writer: TableWriter, path: Path, rows: Any, deleted: Any, content: int
) -> Record:
    target = path.with_stem(f"{path.stem}-deletes")
    if content == POSITION_DELETES:
        positions = numpy.flatnonzero(deleted)
        deletes = pyarrow.table([[str(path)] * len(positions), positions], schema=_POSITION_SCHEMA)
        pyarrow.parquet.write_table(deletes, target, compression="zstd")
        name = [{"key": 2147483546, "value": str(path).encode()}]
        return _entry(target, content, len(deletes)) | {"lower_bounds": name, "upper_bounds": name}
    deletes = pyarrow.table({_KEY: rows[_KEY].filter(deleted).unique()})
    writer.write_parquet(target, deletes)
    return _entry(target, content, len(deletes)) | {"equality_ids": [writer.field_id(_KEY)]}


def table(data: Path, by_key: bool) -> Path:
    def write(folder: Path) -> None:
        schema = lineitem.source(data).schema
        writer = TableWriter(
            folder,
            {column.name: _TYPES.get(str(column.type), "decimal(15, 2)") for column in schema},
        )
        added, deletes = [], []
        for number, (rows, deleted) in enumerate(_files(data)):
            path = folder / "data" / f"{number}.parquet"
            writer.write_parquet(path, rows)
            added.append(_entry(path, DATA, len(rows)))
            content = EQUALITY_DELETES if by_key else POSITION_DELETES
            deletes.append(_write_deletes(writer, path, rows, deleted, content))
        writer.add_manifest(1, added)
        writer.add_manifest(2, deletes)
        writer.finish("delete")

    return cached_in_place(data / f"iceberg-deletes-by-{'key' if by_key else 'position'}", write)


def plain(data: Path) -> Path:
    """The surviving rows alone, in files like the table's."""

    def write(folder: Path) -> None:
        for number, rows in enumerate(surviving_rows(data)):
            pyarrow.parquet.write_table(rows, folder / f"{number}.parquet", compression="zstd")

    return cached(data / "iceberg-surviving", write)
