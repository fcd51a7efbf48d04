"""A history that deltalake writes, a catalog-managed copy of it, and a mock of Unity Catalog."""

import json
import shutil
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from .delta_log import lines, protocol
from .mock_server import Reply, Request, json_reply

API = "/api/2.1/unity-catalog"
TABLE_ID = "550e8400-e29b-41d4-a716-446655440000"
LOAD_ROUTE = "GET /v1/catalogs/{catalog}/schemas/{schema}/tables/{table}"
FEATURES = ("deletionVectors", "v2Checkpoint", "vacuumProtocolCheck")
PROPERTIES = {
    "delta.checkpointPolicy": "v2",
    "delta.checkpoint.writeStatsAsJson": "true",
    "delta.checkpoint.writeStatsAsStruct": "true",
    "delta.enableChangeDataFeed": "true",
    "delta.enableDeletionVectors": "true",
    "delta.enableInCommitTimestamps": "true",
}
LATEST = 5

Json = dict[str, Any]


def write_history(folder: Path) -> Path:
    """Versions 0 to 3 append, the last with a new column; 4 deletes, and 5 updates."""
    for version in range(4):
        ids = range(3 * version, 3 * version + 3)
        columns = {"id": ids, "city": ["Oslo", "Lima", None]}
        write_deltalake(
            folder,
            pa.table(columns | ({"note": list("abc")} if version == 3 else {})),
            mode="append",
            schema_mode="merge",
            partition_by=["city"],
            configuration=None if version else {"delta.enableChangeDataFeed": "true"},
        )
    DeltaTable(folder).delete("id in (1, 6)")
    DeltaTable(folder).update({"note": "'new'"}, predicate="id = 3")
    return folder


def by_id(rows: pa.Table, *more: str) -> list[Json]:
    return sorted(rows.to_pylist(), key=lambda row: [row[name] for name in ("id", *more)])


def rows_at(history: Path, version: int) -> list[Json]:
    return by_id(DeltaTable(history, version=version).to_pyarrow_table(engine="datafusion"))


def time_of(version: int) -> datetime:
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=version)


class ManagedCopy:
    """Starts with all data files of a history, and with its version 0 published."""

    def __init__(
        self, history: Path, root: Path, table_id: str = TABLE_ID, feature: str = "catalogManaged"
    ):
        self.history, self.root, self.log = history, root, root / "_delta_log"
        self.protocol = protocol(feature, *FEATURES, writer=("changeDataFeed", "inCommitTimestamp"))
        self.properties = PROPERTIES | {"io.unitycatalog.tableId": table_id}
        ignored = shutil.ignore_patterns("_delta_log")
        shutil.copytree(history, root, ignore=ignored, dirs_exist_ok=True)
        (self.log / "_staged_commits").mkdir(parents=True)
        self.publish(0)

    def actions(self, version: int) -> list[Json]:
        """As deltalake wrote them, but for what the protocol asks of a managed table."""
        text = (self.history / f"_delta_log/{version:020}.json").read_text()
        actions = [json.loads(line) for line in text.splitlines()]
        for action in actions:
            if "protocol" in action:
                action |= self.protocol
            if "metaData" in action:
                action["metaData"]["configuration"] = self.properties
            if "commitInfo" in action:
                time = int(time_of(version).timestamp() * 1000)
                action["commitInfo"] |= {"inCommitTimestamp": time, "txnId": str(version)}
        return sorted(actions, key=lambda action: "commitInfo" not in action)

    def published(self, version: int, ending: str = "json") -> Path:
        return self.log / f"{version:020}.{ending}"

    def staged(self, version: int) -> Path:
        return self.log / f"_staged_commits/{version:020}.{uuid.UUID(int=version)}.json"

    def publish(self, *versions: int) -> None:
        for version in versions:
            self.published(version).write_text(lines(*self.actions(version)))

    def stage(self, version: int) -> Json:
        """Gives the commit as the catalog lists it."""
        size = self.staged(version).write_text(lines(*self.actions(version)))
        time = int(time_of(version).timestamp() * 1000)
        file = {"file-name": self.staged(version).name, "file-size": size}
        return {"version": version, "timestamp": time, "file-modification-timestamp": time} | file


def unity_error(status: int, code: str, message: str = "") -> Reply:
    return json_reply({"error_code": code, "message": message}, status)


def page_of(key: str, items: list[Json], request: Request) -> Reply:
    start = int(request.query.get("page_token", "at 0&").strip("at &"))
    more = {"next_page_token": f"at {start + 2}&"} if start + 2 < len(items) else {}
    return json_reply(({key: items[start : start + 2]} if items else {}) | more)


class MockUnity:
    """Its pages hold two items. All of its managed tables have the same commits."""

    def __init__(self) -> None:
        self.tables: dict[str, Json] = {}
        self.commits: list[Json] = []
        self.latest: Any = 0
        self.has_current_route = True
        self.token: str | None = None  # That every request must have.
        self.vended: list[Reply] = [json_reply({})]  # The last one repeats.

    def add(self, name: str, location: object, **members: Any) -> Json:
        usual = {"table_type": "EXTERNAL", "data_source_format": "DELTA", "table_id": TABLE_ID}
        self.tables[name] = usual | {"storage_location": str(location)} | members
        return self.tables[name]

    def __call__(self, request: Request) -> Reply:
        if self.token and request.headers.get("authorization") != f"Bearer {self.token}":
            return unity_error(401, "UNAUTHENTICATED", "Invalid access token.")
        match request.method, *request.path.removeprefix(f"{API}/").split("/"):
            case "GET", "catalogs" | "schemas" | "tables" as key:
                return page_of(key, self._children(request.query), request)
            case "GET", "tables", name if name in self.tables:
                return json_reply(self.tables[name])
            case "GET", "tables", name:
                return unity_error(404, "TABLE_DOES_NOT_EXIST", f"No table {name}")
            case "POST", "temporary-table-credentials":
                assert json.loads(request.body) == {"table_id": TABLE_ID, "operation": "READ"}
                return self.vended.pop(0) if len(self.vended) > 1 else self.vended[0]
            case "GET", "delta", "v1", "config" if self.has_current_route:
                return json_reply({"endpoints": [LOAD_ROUTE], "protocol-version": "1.0"})
            case "GET", "delta", "v1", "catalogs", *_ if self.has_current_route:
                state = {"commits": self.commits[::-1], "latest-table-version": self.latest}
                return json_reply({"metadata": {"table-uuid": TABLE_ID}} | state)
            case "GET", "delta", "preview", "commits" if not self.has_current_route:
                return self._preview(json.loads(request.body)["start_version"])
        return unity_error(404, "ENDPOINT_NOT_FOUND")

    def _children(self, query: dict[str, str]) -> list[Json]:
        parent = [query[key] for key in ("catalog_name", "schema_name") if key in query]
        found = {}
        for name, table in self.tables.items():
            levels = name.split(".")
            if levels[: len(parent)] == parent:
                found[levels[len(parent)]] = table if len(parent) == 2 else {}
        return [item | {"name": name} for name, item in found.items()]

    def _preview(self, start: int) -> Reply:
        page = [commit for commit in self.commits if commit["version"] >= start][:2]
        commits = [{key.replace("-", "_"): item[key] for key in item} for item in page[::-1]]
        return json_reply({"commits": commits, "latest_table_version": self.latest})
