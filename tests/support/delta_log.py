"""Builds a Delta log action by action, for the tables that deltalake cannot write."""

import json
import os
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

Action = dict[str, Any]
Columns: TypeAlias = dict[str, Any] | pa.Table

TEXT_MAP = pa.map_(pa.string(), pa.string())
TEXTS = pa.list_(pa.string())
VECTOR = pa.struct(
    {
        "storageType": pa.string(),
        "pathOrInlineDv": pa.string(),
        "offset": pa.int32(),
        "sizeInBytes": pa.int32(),
        "cardinality": pa.int64(),
    }
)
FILE_FIELDS = {
    "path": pa.string(),
    "partitionValues": TEXT_MAP,
    "size": pa.int64(),
    "stats": pa.string(),
    "deletionVector": VECTOR,
    "baseRowId": pa.int64(),
    "defaultRowCommitVersion": pa.int64(),
}
OTHER_ACTIONS = {
    "remove": {"path": pa.string()},
    "sidecar": {"path": pa.string()},
    "checkpointMetadata": {"version": pa.int64()},
    "protocol": {
        "minReaderVersion": pa.int32(),
        "minWriterVersion": pa.int32(),
        "readerFeatures": TEXTS,
        "writerFeatures": TEXTS,
    },
    "metaData": {
        "id": pa.string(),
        "format": pa.struct({"provider": pa.string()}),
        "schemaString": pa.string(),
        "partitionColumns": TEXTS,
        "configuration": TEXT_MAP,
    },
}


def field(name: str, kind: Any = "long", metadata: dict[str, Any] | None = None) -> dict[str, Any]:
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata or {}}


def mapped(name: str, kind: Any, number: int) -> dict[str, Any]:
    """A field with this id, and the physical name col-NUMBER."""
    keys = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"col-{number}"}
    return field(name, kind, keys)


def char(name: str, declared: str, kind: Any = "string") -> dict[str, Any]:
    """A field as Spark records one whose declared type has a CHAR or VARCHAR in it."""
    return field(name, kind, {"__CHAR_VARCHAR_TYPE_STRING": declared})


def struct(*fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "struct", "fields": list(fields)}


def numbered(name: str, kind: pa.DataType, number: int) -> pa.Field:
    """A data file's field with a Parquet field id."""
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(number)})


def protocol(*features: str, writer: tuple[str, ...] = ()) -> Action:
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    lists = {"readerFeatures": list(features), "writerFeatures": [*features, *writer]}
    return {"protocol": versions | lists}


def legacy_protocol(reader: int, writer: int) -> Action:
    return {"protocol": {"minReaderVersion": reader, "minWriterVersion": writer}}


def metadata(
    *fields: dict[str, Any],
    partition_by: tuple[str, ...] = (),
    properties: dict[str, str] | None = None,
) -> Action:
    """Without fields, the table has the one column `id`."""
    body = {
        "id": "test-table",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps(struct(*(fields or [field("id")]))),
        "partitionColumns": list(partition_by),
        "configuration": properties or {},
    }
    return {"metaData": body}


def statistics(rows: int, low: Any, high: Any, nulls: Any = None, **more: Any) -> str:
    parts = {"numRecords": rows, "minValues": low, "maxValues": high, "nullCount": nulls or {}}
    return json.dumps(parts | more)


def add_of(path: str, **members: Any) -> Action:
    """The action for a file that need not exist."""
    usual = {"partitionValues": {}, "size": 1, "modificationTime": 0, "dataChange": True}
    return {"add": {"path": path} | usual | members}


def changed(add: Action, **members: Any) -> Action:
    return {"add": add["add"] | members}


def remove(add: Action, **members: Any) -> Action:
    return {"remove": add["add"] | {"extendedFileMetadata": True} | members}


def lines(*actions: Action) -> str:
    return "".join(json.dumps(action, separators=(",", ":")) + "\n" for action in actions)


class Log:
    """A table's folder. Nothing is checked, so it can be as wrong as a test needs."""

    def __init__(self, root: Path):
        self.root = root
        self.folder = root / "_delta_log"
        self.folder.mkdir(parents=True)
        self.version = -1
        self.file_numbers = count()

    def path(self, version: int, ending: str = "json") -> Path:
        return self.folder / f"{version:020}.{ending}"

    def add(
        self,
        columns: Columns,
        name: str | None = None,
        writing: dict[str, Any] | None = None,
        **members: Any,
    ) -> Action:
        """Writes a data file, and returns the action that would add it."""
        name = name or f"part-{next(self.file_numbers)}.parquet"
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), file, **(writing or {}))
        usual: dict[str, Any] = {"path": name, "size": file.stat().st_size}
        return add_of(**usual | members)

    def add_ids(self, *ids: int, **members: Any) -> Action:
        """A file of the column `id`, with true statistics."""
        stats = statistics(len(ids), {"id": min(ids)}, {"id": max(ids)}, {"id": 0})
        members.setdefault("stats", stats)
        return self.add({"id": ids}, **members)

    def commit(self, *actions: Action, time: datetime | None = None) -> None:
        """`time` becomes the modification time of the commit's file."""
        self.version += 1
        self.path(self.version).write_text(lines(*actions))
        if time:
            os.utime(self.path(self.version), (time.timestamp(), time.timestamp()))

    def checkpoint(
        self,
        *actions: Action,
        path: Path | None = None,
        add_fields: dict[str, pa.DataType] = FILE_FIELDS,
    ) -> Path:
        """Writes just these actions as Parquet; by default, as the latest version's checkpoint."""
        path = path or self.path(self.version, "checkpoint.parquet")
        kinds = {"add": add_fields} | OTHER_ACTIONS
        schema = pa.schema({name: pa.struct(fields) for name, fields in kinds.items()})
        path.parent.mkdir(exist_ok=True)
        pq.write_table(pa.Table.from_pylist(list(actions), schema), path, compression="none")
        return path

    def point_at_checkpoint(self, version: int) -> None:
        (self.folder / "_last_checkpoint").write_text(json.dumps({"version": version, "size": 1}))

    def delete_commits(self, *versions: int) -> None:
        for version in versions:
            self.path(version).unlink()
