"""Writes the data and delete files of an Iceberg table, with the metrics that manifests hold.

Values are the plain ones of values.py. Bounds are encoded by pyiceberg.
"""

import json
import math
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
from pyiceberg.conversions import to_bytes
from pyiceberg.types import IcebergType

from .delta_vectors import serialize

Field = dict[str, Any]

METRICS = "lower_bounds", "upper_bounds", "value_counts", "null_value_counts", "nan_value_counts"
ARROW_TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "timestamp_ns": pa.timestamp("ns"),
    "string": pa.string(),
    "binary": pa.binary(),
    "uuid": pa.binary(16),
}


def field(number: int | None, name: str, kind: Any = "long", **members: Any) -> Field:
    extra = {key.replace("_", "-"): value for key, value in members.items()}
    return {"id": number, "name": name, "type": kind, "required": False} | extra


def struct_of(*fields: Field) -> dict[str, Any]:
    return {"type": "struct", "fields": list(fields)}


def arrow_type(kind: Any) -> pa.DataType:
    if isinstance(kind, dict):
        return pa.struct([arrow_field(child) for child in kind["fields"]])
    if kind.startswith("decimal"):
        return pa.decimal128(*map(int, kind[len("decimal(") : -1].split(",")))
    return ARROW_TYPES[kind]


def arrow_field(column: Field) -> pa.Field:
    """A field whose id is None has none in the file."""
    keys = ("PARQUET:field_id", "iceberg.id") if column["id"] else ()
    metadata = dict.fromkeys(keys, str(column["id"]))
    return pa.field(column["name"], arrow_type(column["type"]), metadata=metadata)


def parse_type(kind: str) -> Any:
    return IcebergType.model_validate(kind)


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def bounds(kind: str, values: Iterable[Any]) -> list[bytes | None]:
    ordered = sorted(value for value in values if value is not None and not is_nan(value))
    return [to_bytes(parse_type(kind), ordered[end]) if ordered else None for end in (0, -1)]


def metrics(fields: list[Field], rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    maps: dict[str, Any] = {name: [] for name in METRICS}
    for column, values in zip(fields, zip(*rows, strict=True), strict=True):
        if column["id"] and isinstance(column["type"], str):
            counts = len(values), values.count(None), sum(map(is_nan, values))
            figures = (*bounds(column["type"], values), *counts)
            for name, value in zip(METRICS, figures, strict=True):
                maps[name] += [] if value is None else [{"key": column["id"], "value": value}]
    return maps


def write_rows(
    path: Path, fields: list[Field], rows: list[tuple[Any, ...]], **writing: Any
) -> None:
    """The path's suffix chooses the format. `writing` goes to pyarrow's writer."""
    records = [dict(zip((column["name"] for column in fields), row, strict=True)) for row in rows]
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".avro":
        members = [
            {"name": column["name"], "type": ["null", column["type"]], "field-id": column["id"]}
            for column in fields
        ]
        with path.open("wb") as file:
            fastavro.writer(file, {"type": "record", "name": "row", "fields": members}, records)
    else:
        table = pa.Table.from_pylist(records, pa.schema(map(arrow_field, fields)))
        (orc if path.suffix == ".orc" else pq).write_table(table, path, **writing)


def write_puffin(path: Path, data_file: str, positions: set[int]) -> tuple[int, int]:
    """Writes one deletion vector, and returns its offset and size."""
    magic, data = b"PFA1", serialize(positions)
    blob = struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
    described = {
        "type": "deletion-vector-v1",
        "fields": [],
        "snapshot-id": -1,
        "sequence-number": -1,
        "offset": len(magic),
        "length": len(blob),
        "properties": {"referenced-data-file": data_file, "cardinality": str(len(positions))},
    }
    footer = json.dumps({"blobs": [described]}).encode()
    path.write_bytes(magic + blob + magic + footer + struct.pack("<II", len(footer), 0) + magic)
    return len(magic), len(blob)
