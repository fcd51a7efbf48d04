"""Writes small files into folders."""

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
from support import cli


def write(path, rows=None, /, **columns):
    """A Parquet file, or an ORC file if its name says so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = pa.table(columns) if rows is None else rows
    (pyarrow.orc.write_table if path.suffix == ".orc" else pq.write_table)(rows, path)
    return path


def write_avro(path, fields, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    fields = [{"name": name, "type": kind} for name, kind in fields.items()]
    with path.open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "row", "fields": fields}, records)


def write_ids(root, *names):
    """One file for each name, whose only row has its number as `id`."""
    for number, name in enumerate(names):
        write(root / name, id=[number])
    return root


def ids(tool, location, **options):
    return cli.read(tool, location, **options)["id"].to_pylist()
