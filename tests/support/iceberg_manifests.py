"""Writes manifests and manifest lists, after the tables of fields in Iceberg's specification."""

from pathlib import Path
from typing import Any

import fastavro

Member = tuple[int, str, Any]

# Fields that format version 1 lacks.
NEWER = {3, 134, 135, 142, 143, 144, 145, 515, 517, 520}
PARTITION_TYPES = {
    "string": "string",
    "binary": "bytes",
    "date": {"type": "int", "logicalType": "date"},
    "timestamp": {"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": False},
    "timestamptz": {"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": True},
    "decimal(9,2)": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
}


def record(name: str, members: list[Member], style: str) -> dict[str, Any]:
    """Every field is nullable. The style is "plain", "v1", "no ids", "renamed" or "wrapped"."""
    fields = []
    for number, member, kind in members:
        wrapped = {"type": kind} if style == "wrapped" and isinstance(kind, str) else kind
        described = {"name": member, "type": ["null", wrapped], "default": None}
        if style != "v1" or number not in NEWER:
            fields.append(described | ({} if style == "no ids" else {"field-id": number}))
    return {"type": "record", "name": name, "fields": fields}


def map_of(key: int, kind: str, style: str) -> dict[str, Any]:
    pair = record(f"k{key}", [(key, "key", "int"), (key + 1, "value", kind)], style)
    pair["fields"][0] |= {"type": "int", "default": 0}
    return {"type": "array", "logicalType": "map", "items": pair}


def write(
    path: Path, schema: dict[str, Any], rows: list[Any], style: str, /, **header: str
) -> None:
    if style == "renamed":
        for member in schema["fields"]:
            name = member["name"]
            member["name"] = f"old_{name}"
            rows = [row | {member["name"]: row.get(name)} for row in rows]
    with path.open("wb") as file:
        fastavro.writer(file, schema, rows, metadata=header)


def write_manifest(
    path: Path, spec: int, partition: list[Member], entries: list[Any], style: str
) -> None:
    stored = [(number, name, PARTITION_TYPES.get(kind, kind)) for number, name, kind in partition]
    file = [
        (134, "content", "int"),
        (100, "file_path", "string"),
        (101, "file_format", "string"),
        (102, "partition", record("r102", stored, style)),
        (103, "record_count", "long"),
        (104, "file_size_in_bytes", "long"),
        (109, "value_counts", map_of(119, "long", style)),
        (110, "null_value_counts", map_of(121, "long", style)),
        (137, "nan_value_counts", map_of(138, "long", style)),
        (125, "lower_bounds", map_of(126, "bytes", style)),
        (128, "upper_bounds", map_of(129, "bytes", style)),
        (131, "key_metadata", "bytes"),
        (132, "split_offsets", {"type": "array", "items": "long", "element-id": 133}),
        (135, "equality_ids", {"type": "array", "items": "int", "element-id": 136}),
        (142, "first_row_id", "long"),
        (143, "referenced_data_file", "string"),
        (144, "content_offset", "long"),
        (145, "content_size_in_bytes", "long"),
    ]
    entry = [
        (0, "status", "int"),
        (1, "snapshot_id", "long"),
        (3, "sequence_number", "long"),
        (2, "data_file", record("r2", file, style)),
    ]
    header = {"partition-spec-id": str(spec), "schema": "not to be trusted"}
    write(path, record("manifest_entry", entry, style), entries, style, **header)


def write_manifest_list(path: Path, manifests: list[Any], style: str) -> None:
    summary = [
        (509, "contains_null", "boolean"),
        (518, "contains_nan", "boolean"),
        (510, "lower_bound", "bytes"),
        (511, "upper_bound", "bytes"),
    ]
    summaries = {"type": "array", "items": record("r508", summary, style), "element-id": 508}
    manifest = [
        (500, "manifest_path", "string"),
        (502, "partition_spec_id", "int"),
        (517, "content", "int"),
        (515, "sequence_number", "long"),
        (503, "added_snapshot_id", "long"),
        (504, "added_files_count", "int"),
        (505, "existing_files_count", "int"),
        (507, "partitions", summaries),
        (519, "key_metadata", "bytes"),
        (520, "first_row_id", "long"),
    ]
    write(path, record("manifest_file", manifest, style), manifests, style)
