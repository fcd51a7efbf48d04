"""A table that pyiceberg wrote, through every command."""

from contextlib import closing

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from support import cli


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Two appends, a rename, and a copy-on-write delete of the id 2."""
    folder = tmp_path_factory.mktemp("warehouse")
    first = pa.table({"id": [1, 2, 3], "region": ["a/b", "a/b", None], "tags": [["x"], [], None]})
    second = pa.table({"id": [4], "region": ["é"], "tags": [["y", None]]})
    catalog = SqlCatalog("test", uri=f"sqlite:///{folder}/catalog.db", warehouse=folder.as_uri())
    with closing(catalog):
        catalog.create_namespace("space")
        table = catalog.create_table("space.table", first.schema)
        table.update_spec().add_identity("region").commit()
        table.append(first)
        table.append(second)
        table.update_schema().rename_column("id", "key").commit()
        table.delete("key = 2")
    return table


@pytest.fixture(autouse=True)
def guess_latest(monkeypatch):
    monkeypatch.setenv("LAKESCAN_GUESS_LATEST", "true")


def ids(written):
    return [snapshot.snapshot_id for snapshot in written.snapshots()]


def test_rows(tool, written, expect):
    rows = [(1, "a/b", ["x"]), (3, None, None), (4, "é", ["y", None])]
    expect(rows, location=written.location())
    expect(rows[:1], location=written.metadata_location, where="region = 'a/b'")
    assert cli.count(tool, written.location()) == 3


def test_time_travel_across_a_rename(written, expect, refuse):
    old = {"location": written.location(), "at": ids(written)[0]}
    expect([2, 3], columns="id", where="id > 1", **old)
    refuse("key", where="key > 1", status=2, **old)


def test_changes(written, expect):
    options = {"location": written.location(), "after": ids(written)[0]}
    columns = "key,_change_type,_commit_version"
    expect([(4, "insert", 2), (2, "delete", 3)], "changes", columns=columns, **options)
    expect([4], columns="key", skip_changes=True, **options)


def test_history(tool, written):
    commits = cli.listing(tool, "history", written.location())
    assert [commit["version"] for commit in commits] == ids(written)[::-1]
    assert [commit["operation"] for commit in commits] == ["overwrite", "append", "append"]


def test_files(tool, written):
    files = [task.file for task in written.scan().plan_files()]
    wanted = {(file.file_path, file.file_size_in_bytes, file.record_count) for file in files}
    listed = cli.listing(tool, "files", written.location())
    assert {("file://" + file["path"], file["size"], file["rows"]) for file in listed} == wanted


def test_info_and_explain(tool, written):
    def properties(command, **options):
        rows = cli.listing(tool, command, written.location(), **options)
        return {row["property"]: row["value"] for row in rows}.items()

    version = str(ids(written)[-1])
    wanted = {"format": "iceberg", "version": version, "format version": "2"}
    wanted |= {"id": str(written.metadata.table_uuid), "branch main": version}
    assert wanted.items() <= properties("info")
    wanted = {"version": version, "files kept": "1", "files pruned": "2"}
    assert wanted.items() <= properties("explain", where="key = 4")


@pytest.mark.parametrize(("value", "count"), [("a", 1), ("m", 100), ("y", 1)])
def test_bounds_that_leave_out_a_row_group_with_a_long_value(tool, tmp_path, value, count):
    catalog = SqlCatalog("long", uri=f"sqlite:///{tmp_path}/c.db", warehouse=tmp_path.as_uri())
    rows = pa.table({"s": ["m"] * 100 + ["a", "z" * 5000, "y"]})
    with closing(catalog):
        catalog.create_namespace("n")
        properties = {"write.parquet.row-group-limit": "100"}
        table = catalog.create_table("n.t", rows.schema, properties=properties)
        table.append(rows)
    found = cli.read(tool, table.metadata_location, where=f"s = '{value}'")
    assert found["s"].to_pylist() == [value] * count
