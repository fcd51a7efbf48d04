"""The open-source Unity Catalog server. deltalake writes the commits, and gives the answers."""

import json
from contextlib import closing
from ctypes import byref, c_void_p
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from deltalake import DeltaTable
from support import cli
from support.delta_log import field
from support.library import Library, Scan
from support.mock_server import Reply, Server
from support.mock_store import FolderStore
from support.unity import LATEST, ManagedCopy, by_id, rows_at, time_of, write_history

SETTINGS = {"type": "unity", "allow_local_files": "true"}
SCHEMA = "delta/v1/catalogs/main/schemas/sales"


@pytest.fixture(scope="module")
def unity(server, tmp_path_factory):
    unity = server("unity")
    unity.post("catalogs", name="main", storage_root=tmp_path_factory.mktemp("root").as_uri())
    unity.post("schemas", name="sales", catalog_name="main")
    return unity


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return write_history(tmp_path_factory.mktemp("store") / "a history")


def register(unity, name, location, kind="DELTA", columns=()):
    catalog, schema, name = name.split(".")
    unity.post(
        "tables",
        **{"name": name, "catalog_name": catalog, "schema_name": schema, "columns": columns},
        **{"table_type": "EXTERNAL", "data_source_format": kind, "storage_location": str(location)},
    )


class Managed(ManagedCopy):
    """Made and committed to as a Delta client does."""

    def __init__(self, unity, history, name):
        self.unity, self.name, self.route = unity, f"main.sales.{name}", f"{SCHEMA}/tables/{name}"
        staging = unity.post(f"{SCHEMA}/staging-tables", name=name)
        self.id, location = staging["table-id"], staging["location"]
        super().__init__(history, Path(unquote(urlsplit(location).path)), self.id)
        features = self.protocol["protocol"]
        members = {
            "table-type": "MANAGED",
            "columns": json.loads(DeltaTable(history, version=0).schema().to_json()),
            "partition-columns": ["city"],
            "last-commit-timestamp-ms": int(time_of(0).timestamp() * 1000),
            "protocol": {
                "min-reader-version": 3,
                "min-writer-version": 7,
                "reader-features": features["readerFeatures"],
                "writer-features": features["writerFeatures"],
            },
        }
        unity.post(
            f"{SCHEMA}/tables", name=name, location=location, properties=self.properties, **members
        )

    def update(self, **update):
        requirement = {"type": "assert-table-uuid", "uuid": self.id}
        self.unity.post(self.route, requirements=[requirement], updates=[update])

    def commit(self, *versions):
        for version in versions:
            self.update(action="add-commit", commit=self.stage(version))

    def clean_up_to(self, last):
        self.publish(*range(last + 1))
        self.update(action="set-latest-backfilled-version", **{"latest-published-version": last})
        for version in range(last + 1):
            self.staged(version).unlink(missing_ok=True)


@pytest.fixture(scope="module")
def managed(unity, history):
    """Versions 0 and 1 are only published, 2 is in both places, and the rest are only staged."""
    table = Managed(unity, history, "managed")
    table.commit(1, 2, 3, 4, 5)
    table.clean_up_to(1)
    table.publish(2)
    return table


@pytest.fixture(scope="module", params=["current", "older"])
def url(request, unity):
    """A server that lacks the current route is the real one behind a proxy that hides that."""

    def forward(call):
        if "/delta/v1/" in call.path:
            return Reply(404)
        headers = {"Content-Type": "application/json"}
        reply = requests.request(
            call.method, unity.url + call.target, data=call.body, headers=headers
        )
        return Reply(reply.status_code, reply.content)

    with Server(forward) as proxy:
        yield unity.url if request.param == "current" else proxy.url


def run(tool, url, *arguments):
    settings = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    return cli.run(tool, *arguments, f"--catalog={url}", *settings)


def ask(tool, url, *arguments):
    result = run(tool, url, *arguments, "--format=arrow")
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0]


def test_versions(tool, url, history, managed):
    assert by_id(ask(tool, url, "read", managed.name)) == rows_at(history, LATEST)
    for version in range(LATEST + 1):
        for option in (f"--at={version}", f"--as-of={time_of(version):%F}T12:00"):
            assert by_id(ask(tool, url, "read", managed.name, option)) == rows_at(history, version)


def test_history_count_and_files(tool, url, history, managed):
    commits = ask(tool, url, "history", managed.name).select(["version", "timestamp", "operation"])
    assert [tuple(commit.values()) for commit in commits.to_pylist()] == [
        (commit["version"], time_of(commit["version"]), commit["operation"])
        for commit in DeltaTable(history).history()
    ]
    assert int(run(tool, url, "count", managed.name).output) == len(rows_at(history, LATEST))
    files = ask(tool, url, "files", managed.name)["path"].to_pylist()
    assert sorted(path.rpartition("/")[2] for path in files) == sorted(
        path.rpartition("/")[2] for path in DeltaTable(history).file_uris()
    )


def test_changes_and_incremental_reads(tool, url, history, managed):
    keys = "_commit_version", "_change_type"
    feed = pa.table(DeltaTable(history).load_cdf(starting_version=1).read_all())
    expected = [
        row | {"_commit_timestamp": time_of(row["_commit_version"])} for row in by_id(feed, *keys)
    ]
    assert by_id(ask(tool, url, "changes", managed.name, "--from=1"), *keys) == expected
    appended = ask(tool, url, "read", managed.name, "--after=0", "--to=3")
    assert by_id(appended) == rows_at(history, 3)[3:]


def test_a_new_table_and_one_that_is_all_published(tool, url, unity, history):
    table = Managed(unity, history, f"new{url.rpartition(':')[2]}")
    table.stage(1)
    assert by_id(ask(tool, url, "read", table.name)) == rows_at(history, 0)
    table.commit(1, 2)
    table.clean_up_to(2)
    assert by_id(ask(tool, url, "read", table.name)) == rows_at(history, 2)


def test_an_open_table_keeps_its_version_while_commits_are_made_and_cleaned(build, unity, history):
    managed = Managed(unity, history, "busy")
    managed.commit(1, 2)
    with closing(Library(build)) as library:

        def scan(table, **settings):
            return Scan(library, library.make("scan_create", table, library.options(**settings)))

        settings = library.options(**SETTINGS)
        catalog = library.make("catalog_open", library.context(), unity.url.encode(), settings)
        table = c_void_p()
        library.call("catalog_open_table", catalog, managed.name.encode(), None, byref(table))
        library.handles.callback(library.functions.lakescan_table_release, table)
        splits = list(scan(table).splits())
        # From the second plan on, the list of files is cached.
        for _ in range(2):
            assert by_id(scan(table).read()) == rows_at(history, 2)
        managed.commit(3, 4)
        managed.clean_up_to(4)
        assert by_id(scan(table).read()) == rows_at(history, 2)
        assert by_id(scan(table, after=0).read()) == rows_at(history, 2)[3:]
        earlier = library.make("table_reopen", table, library.options(at=1))
        assert by_id(scan(earlier).read()) == rows_at(history, 1)
        parts = [library.scan_split(split).read() for split in splits]
        assert by_id(pa.concat_tables(parts)) == rows_at(history, 2)


def test_a_managed_table_is_refused_by_its_path(tool, managed):
    assert "--set type=unity" in cli.refusal(tool, managed.root)


def test_an_external_table(tool, unity, history):
    register(unity, "main.sales.external", history.as_uri())
    assert by_id(ask(tool, unity.url, "read", "main.sales.external")) == rows_at(history, LATEST)
    message = run(tool, unity.url, "read", "main.sale.extrenal").messages
    assert "did you mean 'main.sales.external'?" in message


def test_a_parquet_table(tool, unity, tmp_path):
    """The catalog's types count: a code with leading zeros stays text."""
    time = datetime(2024, 1, 1, tzinfo=UTC)
    rows = pa.table({"id": [1, 2], "at": [time, None], "code": ["007", "42"], "year": [2023, None]})
    pq.write_to_dataset(rows, tmp_path, partition_cols=["code", "year"])
    kinds = [("year", "smallint", "short", 1), ("code", "string", "string", 0)]
    kinds += [("id", "bigint", "long", None), ("at", "timestamp", "timestamp", None)]
    kinds += [("added", "double", "double", None)]
    columns = [
        {"name": name, "type_text": text, "type_name": kind.upper(), "position": position}
        | {"type_json": json.dumps(field(name, kind)), "partition_index": level}
        for position, (name, text, kind, level) in enumerate(kinds)
    ]
    register(unity, "main.sales.plain", tmp_path.as_uri(), "PARQUET", columns)
    found = ask(tool, unity.url, "read", "main.sales.plain")
    assert found.column_names == ["id", "at", "added", "code", "year"]
    assert found["year"].type == pa.int16()
    assert by_id(found) == [row | {"added": None} for row in rows.to_pylist()]


@pytest.mark.parametrize(("bucket", "key_id"), [("vending", "unity-key"), ("other", "offline")])
def test_credentials(tool, unity, history, tmp_path, monkeypatch, bucket, key_id):
    """The server has keys for one bucket. For the other it refuses, and the user's own serve."""
    (tmp_path / bucket).mkdir()
    (tmp_path / bucket / "orders").symlink_to(history)
    register(unity, f"main.sales.{bucket}", f"s3://{bucket}/orders")
    with Server(FolderStore(tmp_path)) as store:
        monkeypatch.setenv("AWS_ENDPOINT_URL", store.url)
        rows = ask(tool, unity.url, "read", f"main.sales.{bucket}")
    assert by_id(rows) == rows_at(history, LATEST)
    assert all(f"={key_id}/" in request.headers["authorization"] for request in store.requests)


def test_lists_more_than_a_page(tool, unity, tmp_path):
    unity.post("catalogs", name="many")
    unity.post("schemas", name="logs", catalog_name="many")
    names = [f"many.logs.t{number:03}" for number in range(101)]
    for name in names:
        register(unity, name, tmp_path / name, "CSV")
    assert ask(tool, unity.url, "tables", "many")["identifier"].to_pylist() == names
    assert set(ask(tool, unity.url, "tables")["identifier"].to_pylist()) >= set(names)
    assert "its format, CSV," in run(tool, unity.url, "read", names[0]).messages
