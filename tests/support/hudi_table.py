"""Builds a Hudi table write by write, including what Spark will not write.

Rows are tuples or an Arrow table; the first column is the key, and meta columns are added. A file
group is named `PARTITION/FILEID`. The clock starts at 2024-01-01 and each step takes a second.
"""

import io
import json
import os
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeAlias

import fastavro
import pyarrow as pa
import pyarrow.parquet

from . import hudi_blocks as blocks
from .hudi_blocks import Header

Rows: TypeAlias = Sequence[tuple[Any, ...]] | pa.Table

META_COLUMNS = [
    f"_hoodie_{name}"
    for name in ("commit_time", "commit_seqno", "record_key", "partition_path", "file_name")
]
GROUP = "f0-0"
PAYLOADS = "org.apache.hudi.common.model."
_AVRO_TYPES = {"int32": "int", "int64": "long", "bool": "boolean", "binary": "bytes"}


def _record(name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    members = [
        {"name": key, "type": ["null", kind], "default": None} for key, kind in fields.items()
    ]
    return {"type": "record", "name": name, "fields": members}


def _avro_type(kind: pa.DataType) -> Any:
    if pa.types.is_date32(kind):
        return {"type": "int", "logicalType": "date"}
    if pa.types.is_decimal(kind):
        digits = {"precision": kind.precision, "scale": kind.scale}
        return {
            "type": "fixed",
            "name": f"d{kind.precision}_{kind.scale}",
            "size": 16,
            "logicalType": "decimal",
        } | digits
    if pa.types.is_timestamp(kind):
        unit = {"ms": "millis", "us": "micros"}[kind.unit]
        return {"type": "long", "logicalType": f"{'' if kind.tz else 'local-'}timestamp-{unit}"}
    if pa.types.is_map(kind):
        return {"type": "map", "values": _avro_type(kind.item_type)}
    if pa.types.is_list(kind):
        return {"type": "array", "items": _avro_type(kind.value_type)}
    if pa.types.is_struct(kind):
        fields = {field.name: _avro_type(field.type) for field in kind}
        return _record("_".join(["struct", *fields]), fields)
    return _AVRO_TYPES.get(str(kind), str(kind))


def avro_schema(schema: pa.Schema) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for field in schema:
        kind = _avro_type(field.type)
        # Avro defines a named type once, and then refers to it.
        repeated = pa.types.is_decimal(field.type) and kind in fields.values()
        fields[field.name] = kind["name"] if repeated else kind
    return _record("row", fields)


def _metadata_schema(action: str) -> dict[str, Any]:
    def map_of_lists(items: Any) -> dict[str, Any]:
        return {"type": "map", "values": {"type": "array", "items": items}}

    texts = dict.fromkeys(("fileId", "path", "partitionPath", "prevCommit"), "string")
    sizes = dict.fromkeys(("fileSizeInBytes", "totalWriteBytes"), "long")
    stat = _record("HoodieWriteStat", texts | sizes)
    fields = {
        "partitionToWriteStats": map_of_lists(stat),
        "extraMetadata": {"type": "map", "values": "string"},
        "operationType": "string",
    }
    name = "HoodieCommitMetadata"
    if action == "replacecommit":
        name = "HoodieReplaceCommitMetadata"
        fields["partitionToReplaceFileIds"] = map_of_lists("string")
    return _record(name, fields) | {"namespace": "org.apache.hudi.avro.model"}


class Table:
    """Merge-on-read, by the event time in `ts`, until `configure` says otherwise."""

    def __init__(self, root: Path, version: int = 9) -> None:
        self.root = root
        self.version = version
        self.timeline = root / ".hoodie" / ("timeline" if version >= 8 else "")
        self.timeline.mkdir(parents=True)
        self.schema = pa.schema({"id": pa.int32(), "ts": pa.int64(), "name": pa.string()})
        self.clock = datetime(2024, 1, 1, tzinfo=UTC)
        self.instant_digits = 17
        # For each group, the instant that version 6 names its log files after.
        self.slices: dict[str, str] = {}
        self.log_numbers: Counter[tuple[str, str]] = Counter()
        self.properties: dict[str, object] = {
            "table.name": "built",
            "table.checksum": zlib.crc32(b".built"),
            "table.version": version,
            "table.type": "MERGE_ON_READ",
            "table.recordkey.fields": "id",
            "table.ordering.fields" if version >= 9 else "table.precombine.field": "ts",
            "timeline.layout.version": 2 if version >= 8 else 1,
            "timeline.path": "timeline" if version >= 8 else None,
            "archivelog.folder": "history" if version >= 8 else "archived",
            "populate.meta.fields": "true",
            "datasource.write.drop.partition.columns": "false",
        }
        # The lines atop hoodie.properties.
        self.comments: list[str] = []
        self.order_by_event_time(True)

    def configure(self, properties: Mapping[str, object]) -> None:
        """Names lack the prefix `hoodie.`, and None removes a property."""
        self.properties |= properties
        lines = [f"hoodie.{k}={v}\n" for k, v in self.properties.items() if v is not None]
        comments = [f"#{comment}\n" for comment in self.comments]
        (self.root / ".hoodie" / "hoodie.properties").write_text("".join(comments + lines))

    def order_by_event_time(self, events: bool) -> None:
        if self.version >= 8:
            self.configure(
                {"record.merge.mode": f"{'EVENT' if events else 'COMMIT'}_TIME_ORDERING"}
            )
        else:
            payload = "DefaultHoodieRecordPayload" if events else "OverwriteWithLatestAvroPayload"
            # As Hudi 1.x writes version 6. Without the strategy, the table is one of 0.x.
            strategy = None if events else "ce9acb64-bde0-424c-9b91-f6ebba25356d"
            self.configure(
                {
                    "compaction.payload.class": PAYLOADS + payload,
                    "record.merge.strategy.id": strategy,
                }
            )

    def tick(self) -> str:
        self.clock += timedelta(seconds=1)
        return f"{self.clock:%Y%m%d%H%M%S}000"[: self.instant_digits]

    def begin(self, action: str = "deltacommit") -> "Write":
        return Write(self, action)

    def insert(self, rows: Rows, group: str = GROUP) -> "Write":
        return self.begin().base(rows, group).end()

    def archive(self, writes: Sequence["Write"]) -> Path:
        """Moves complete writes into one file of the archive, and gives that file."""
        if self.version >= 8:
            path = self._write_history(writes)
        else:
            path = self.timeline / "archived" / ".commits_.archive.1_1-0-1"
            path.parent.mkdir()
            names = ("commitTime", "actionType", "actionState")
            schema = _record("HoodieArchivedMetaEntry", dict.fromkeys(names, "string"))
            entries = [
                dict(zip(names, (write.instant, write.action, "COMPLETED"), strict=True))
                for write in writes
            ]
            header = {blocks.SCHEMA: json.dumps(schema)}
            content = blocks.avro_content(schema, entries)
            path.write_bytes(blocks.block(blocks.AVRO, header, content))
        for write in writes:
            write.forget()
        return path

    def _write_history(self, writes: Sequence["Write"]) -> Path:
        folder = self.timeline / "history"
        folder.mkdir()
        rows = [
            {
                "instantTime": write.instant,
                "completionTime": write.bound,
                "action": write.action,
                "metadata": next(self.timeline.glob(f"{write.instant}_*")).read_bytes(),
            }
            for write in writes
        ]
        pyarrow.parquet.write_table(pa.Table.from_pylist(rows), folder / "all.parquet")
        (folder / "manifest_1").write_text(json.dumps({"files": [{"fileName": "all.parquet"}]}))
        (folder / "_version_").write_text("1")
        return folder / "all.parquet"

    def upsert(self, rows: Rows, group: str = GROUP, **block: Any) -> "Write":
        write = self.begin()
        return write.log(write.data(rows, group, **block), group).end()

    def delete(self, deletes: Mapping[Any, Any], group: str = GROUP) -> "Write":
        write = self.begin()
        return write.log(write.deletes(deletes), group).end()


class Write:
    """An instant, which is under way until `end`."""

    def __init__(self, table: Table, action: str) -> None:
        self.table = table
        self.instant = table.tick()
        # What places the write in a commit range.
        self.bound = self.instant
        self.action = {"compaction": "commit", "clustering": "replacecommit"}.get(action, action)
        self.operation = {"compaction": "COMPACT", "clustering": "CLUSTER"}.get(action, "UPSERT")
        self.paths: list[Path] = []
        self.stats: dict[str, list[dict[str, Any]]] = {}
        if action == "clustering" and table.version < 8:
            action = self.action
        (table.timeline / f"{self.instant}.{action}.requested").touch()
        (table.timeline / f"{self.instant}.{action}.inflight".replace(".commit.", ".")).touch()

    def stored(self, rows: Rows, group: str, columns: Sequence[str] = ()) -> pa.Table:
        """With the meta columns, and of the others only `columns`, if any are given."""
        if not isinstance(rows, pa.Table):
            names = self.table.schema.names
            records = [dict(zip(names, row, strict=True)) for row in rows]
            rows = pa.Table.from_pylist(records, self.table.schema)
        if rows.column_names[0] == META_COLUMNS[0]:
            return rows
        partition, _, file_id = group.rpartition("/")
        meta = [
            pa.repeat(self.instant, len(rows)),
            pa.array([f"{self.instant}_0_{row}" for row in range(len(rows))], pa.string()),
            rows[0].cast(pa.string()),
            pa.repeat(partition, len(rows)),
            pa.repeat(file_id, len(rows)),
        ]
        kept = rows.select(columns or rows.column_names)
        return pa.table([*meta, *kept.columns], META_COLUMNS + kept.column_names)

    def data(
        self,
        rows: Rows,
        group: str = GROUP,
        kind: int = blocks.AVRO,
        columns: Sequence[str] = (),
        header: Header | None = None,
        **parquet: Any,
    ) -> bytes:
        """A data block. One with `columns` is a partial update."""
        stored = self.stored(rows, group, columns)
        schema = avro_schema(stored.schema)
        if kind == blocks.PARQUET:
            output = io.BytesIO()
            pyarrow.parquet.write_table(stored, output, store_schema=False, **parquet)
            content = output.getvalue()
        else:
            content = blocks.avro_content(schema, stored.to_pylist(maps_as_pydicts="strict"))
        usual = {blocks.INSTANT: self.instant, blocks.SCHEMA: json.dumps(schema)}
        if columns:
            usual[blocks.PARTIAL] = "true"
        return blocks.block(kind, {**usual, **(header or {})}, content)

    def deletes(self, deletes: Mapping[Any, Any], header: Header | None = None) -> bytes:
        chosen = {blocks.INSTANT: self.instant, **(header or {})}
        return blocks.block(blocks.DELETE, chosen, blocks.delete_content(deletes))

    def _path(self, group: str, name: str) -> Path:
        folder = (self.table.root / group).parent
        folder.mkdir(parents=True, exist_ok=True)
        marker = f"commitTime={self.instant}\npartitionDepth={group.count('/')}\n"
        (folder / ".hoodie_partition_metadata").write_text(marker)
        self.paths.append(folder / name.replace("FILEID", Path(group).name))
        return self.paths[-1]

    def _add_stat(self, group: str, written: int | None = None) -> "Write":
        partition, _, file_id = group.rpartition("/")
        size = self.paths[-1].stat().st_size
        stat = {
            "fileId": file_id,
            "path": self.paths[-1].relative_to(self.table.root).as_posix(),
            "partitionPath": partition,
            "fileSizeInBytes": size,
            "totalWriteBytes": size if written is None else written,
        }
        self.stats.setdefault(partition, []).append(stat)
        return self

    def base(self, rows: Rows, group: str = GROUP, token: str = "0-1-1", **parquet: Any) -> "Write":
        path = self._path(group, f"FILEID_{token}_{self.instant}.parquet")
        pyarrow.parquet.write_table(self.stored(rows, group), path, store_schema=False, **parquet)
        self.table.slices[group] = self.instant
        return self._add_stat(group)

    def log(
        self, content: bytes, group: str = GROUP, token: str = "0-1-1", written: int | None = None
    ) -> "Write":
        """`written` is how many of the bytes the commit says are its own, if not all."""
        first = self.table.slices.setdefault(group, self.instant)
        instant = self.instant if self.table.version >= 8 else first
        self.table.log_numbers[group, instant] += 1
        number = self.table.log_numbers[group, instant]
        self._path(group, f".FILEID_{instant}.log.{number}_{token}").write_bytes(content)
        return self._add_stat(group, written)

    def end(self, replaced: Sequence[str] = (), **extra: str) -> "Write":
        """`replaced` are groups, and `extra` goes into the commit's `extraMetadata`."""
        metadata: dict[str, Any] = {
            "partitionToWriteStats": self.stats,
            "extraMetadata": {"schema": json.dumps(avro_schema(self.table.schema)), **extra},
            "operationType": self.operation,
        }
        if self.action == "replacecommit":
            groups = metadata["partitionToReplaceFileIds"] = {}
            for partition, _, file_id in (group.rpartition("/") for group in replaced):
                groups.setdefault(partition, []).append(file_id)
        if self.table.version < 8:
            path = self.table.timeline / f"{self.instant}.{self.action}"
            path.write_text(json.dumps(metadata))
            # Hudi takes this for the time of completion.
            os.utime(path, (self.table.clock.timestamp(),) * 2)
            return self
        self.bound = self.table.tick()
        with (self.table.timeline / f"{self.instant}_{self.bound}.{self.action}").open(
            "wb"
        ) as file:
            fastavro.writer(file, _metadata_schema(self.action), [metadata], sync_marker=bytes(16))
        return self

    def forget(self) -> None:
        """Takes the instant off the timeline, as archiving and rolling back do."""
        for file in self.table.timeline.glob(f"{self.instant}*"):
            file.unlink()
