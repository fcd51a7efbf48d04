"""Builds an Iceberg table commit by commit, including what pyiceberg cannot write.

A row is a tuple, or a bare value where there is one column. A file is its manifest's `data_file`
record; keyword arguments overwrite members of that. Snapshot ids count from 1.
"""

import json
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from . import iceberg_files as files
from .iceberg_files import Field, field
from .iceberg_manifests import Member, write_manifest, write_manifest_list

File = dict[str, Any]

EXISTING, ADDED, DELETED = range(3)
# Commit n is n seconds after 2024-01-01T00:00:00Z.
START_MILLISECONDS = 1_704_067_200_000
POSITION_FIELDS = [field(2147483546, "file_path", "string"), field(2147483545, "pos")]


def as_tuples(rows: Iterable[Any]) -> list[tuple[Any, ...]]:
    return [row if isinstance(row, tuple) else (row,) for row in rows]


class Table:
    def __init__(self, root: Path):
        (root / "metadata").mkdir(parents=True)
        self.root = root
        self.style = "plain"
        self.numbers = count()
        self.manifests: list[dict[str, Any]] = []
        self.partitions: list[list[Member]] = []
        self.metadata: dict[str, Any] = {
            "format-version": 2,
            "table-uuid": "00000000-0000-4000-8000-000000000001",
            "location": str(root),
            "next-row-id": 0,
        } | {key: [] for key in ("schemas", "partition-specs", "snapshots", "snapshot-log")}
        self.set_schema(field(1, "id"))
        self.set_spec()

    def set_schema(self, *fields: Field) -> None:
        self.fields = list(fields)
        number = self.metadata["current-schema-id"] = len(self.metadata["schemas"])
        self.metadata["schemas"].append(files.struct_of(*fields) | {"schema-id": number})

    def set_spec(self, *fields: tuple[int, str, str]) -> None:
        """Each field is its source's id, its transform, and the type of its values."""
        self.spec = self.metadata["default-spec-id"] = len(self.partitions)
        described = [
            {"source-id": source, "field-id": 1000 + i, "name": f"p{i}", "transform": transform}
            for i, (source, transform, _) in enumerate(fields)
        ]
        self.partitions.append([(1000 + i, f"p{i}", kind) for i, (*_, kind) in enumerate(fields)])
        self.metadata["partition-specs"].append({"spec-id": self.spec, "fields": described})

    def data(
        self,
        rows: Iterable[Any],
        *partition: Any,
        fields: list[Field] | None = None,
        form: str = "parquet",
        name: str = "",
        writing: dict[str, Any] | None = None,
        **members: Any,
    ) -> File:
        path = f"{self.root}/data/{name or next(self.numbers)}.{form}"
        rows, fields = as_tuples(rows), fields or self.fields
        files.write_rows(Path(path), fields, rows, **(writing or {}))
        return {
            "content": 0,
            "file_path": path,
            "file_format": form.upper(),
            "spec": self.spec,
            "partition": {f"p{i}": value for i, value in enumerate(partition)},
            "record_count": len(rows),
            "file_size_in_bytes": Path(path).stat().st_size,
            **files.metrics(fields, rows),
        } | members

    def positions(self, rows: list[tuple[File, int]], *partition: Any, **members: Any) -> File:
        pairs = [(file["file_path"], position) for file, position in rows]
        return self.data(pairs, *partition, fields=POSITION_FIELDS, content=1, **members)

    def equality(self, ids: list[int], rows: Iterable[Any], *partition: Any, **more: Any) -> File:
        more.setdefault("fields", [column for column in self.fields if column["id"] in ids])
        return self.data(rows, *partition, content=2, equality_ids=ids, **more)

    def vector(self, file: File, positions: set[int], **members: Any) -> File:
        self.metadata["format-version"] = 3
        path = self.root / "data" / f"{next(self.numbers)}.puffin"
        offset, size = files.write_puffin(path, file["file_path"], positions)
        return {
            "content": 1,
            "file_path": str(path),
            "file_format": "PUFFIN",
            "spec": file["spec"],
            "partition": file["partition"],
            "record_count": len(positions),
            "file_size_in_bytes": path.stat().st_size,
            "referenced_data_file": file["file_path"],
            "content_offset": offset,
            "content_size_in_bytes": size,
        } | members

    def manifest(self, entries: list[dict[str, Any]]) -> dict[str, Any]:
        """Writes a manifest for the next snapshot, and returns its row in the manifest list."""
        number = len(self.metadata["snapshots"]) + 1
        path = self.root / "metadata" / f"manifest-{next(self.numbers)}.avro"
        listed = [entry["data_file"] for entry in entries]
        spec, deletes = listed[0]["spec"], listed[0]["content"] != 0
        write_manifest(path, spec, self.partitions[spec], entries, self.style)
        summaries = []
        for _, name, kind in self.partitions[spec]:
            values = [file["partition"][name] for file in listed]
            lower, upper = files.bounds(kind, values)
            flags = {
                "contains_null": None in values,
                "contains_nan": any(map(files.is_nan, values)),
            }
            summaries.append(flags | {"lower_bound": lower, "upper_bound": upper})
        statuses = [entry["status"] for entry in entries]
        first_row_id = None
        if self.metadata["format-version"] >= 3 and not deletes:
            first_row_id = self.metadata["next-row-id"]
            self.metadata["next-row-id"] += sum(file["record_count"] for file in listed)
        return {
            "manifest_path": str(path),
            "partition_spec_id": spec,
            "content": int(deletes),
            "sequence_number": 0 if self.style == "v1" else number,
            "added_snapshot_id": number,
            "added_files_count": statuses.count(ADDED),
            "existing_files_count": statuses.count(EXISTING),
            "partitions": summaries,
            "first_row_id": first_row_id,
            "entries": entries,
        }

    def without(self, manifest: dict[str, Any], removed: list[File]) -> dict[str, Any]:
        live = [entry for entry in manifest["entries"] if entry["status"] != DELETED]
        if not any(entry["data_file"] in removed for entry in live):
            return manifest
        inherited = {
            "snapshot_id": manifest["added_snapshot_id"],
            "sequence_number": manifest["sequence_number"],
        }
        return self.manifest(
            [
                inherited | entry | {"status": DELETED if entry["data_file"] in removed else 0}
                for entry in live
            ]
        )

    def commit(self, *added: File, removed: Iterable[File] = (), operation: str = "") -> None:
        snapshots, removed = self.metadata["snapshots"], list(removed)
        groups: dict[tuple[int, bool], list[dict[str, Any]]] = {}
        for file in added:
            entry = {"status": ADDED, "data_file": file}
            groups.setdefault((file["spec"], file["content"] != 0), []).append(entry)
        self.manifests = [self.without(manifest, removed) for manifest in self.manifests]
        self.manifests += map(self.manifest, groups.values())
        only_adds = not removed and not any(file["content"] for file in added)
        number = len(snapshots) + 1
        stamp = {"snapshot-id": number, "timestamp-ms": START_MILLISECONDS + 1000 * number}
        snapshot = {
            "parent-snapshot-id": self.metadata.get("current-snapshot-id"),
            "sequence-number": 0 if self.style == "v1" else number,
            "schema-id": self.metadata["current-schema-id"],
            "summary": {"operation": operation or ("append" if only_adds else "overwrite")},
            "manifest-list": f"{self.root}/metadata/snap-{number}.avro",
        }
        snapshots.append(stamp | snapshot)
        self.metadata["snapshot-log"].append(stamp)
        self.metadata["current-snapshot-id"] = number
        self.save()

    def save(self) -> Path:
        """Writes `metadata`, and `manifests` as the last snapshot's, over what was there."""
        for snapshot in self.metadata["snapshots"][-1:]:
            if "manifest-list" in snapshot:
                write_manifest_list(Path(snapshot["manifest-list"]), self.manifests, self.style)
        path = self.root / "metadata" / "v1.metadata.json"
        path.write_text(json.dumps(self.metadata))
        (path.parent / "version-hint.text").write_text("1")
        return path
