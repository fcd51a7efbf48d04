"""The files of a table with a log are never read as plain ones, unless a glob names them."""

import json

import deltalake
import pyarrow as pa
import pytest
from folder_support import ids, write_ids
from support import cli

MARKERS = {
    "Delta": "_delta_log/",
    "Hudi": ".hoodie/",
    "Iceberg": "metadata/00000-1.metadata.json",
}


def mark(table, marker):
    (table / marker.partition("/")[0]).mkdir()
    if not marker.endswith("/"):
        (table / marker).write_text("{}")


@pytest.mark.parametrize("name", MARKERS)
@pytest.mark.parametrize("remote", [False, True])
def test_a_table_above_at_or_below(tool, store, bucket, name, remote):
    write_ids(bucket, "all/t/data/p=1/a.parquet", "all/plain.parquet")
    mark(bucket / "all/t", MARKERS[name])
    if remote:
        (bucket / "all/t" / MARKERS[name].partition("/")[0] / "x").touch()
    root = "s3://lake/all" if remote else f"{bucket}/all"
    for inner in ("t/data", "t/data/p=1"):
        message = cli.refusal(tool, f"{root}/{inner}")
        assert f"inside the table {root}/t, in the format of {name}" in message
    assert f"there is a table at {root}/t," in cli.refusal(tool, root)
    assert cli.refusal(tool, f"{root}/t")
    assert f"its format is {name}" in cli.refusal(tool, f"{root}/t", table_format="folder")
    assert ids(tool, f"{root}/t/**/*.parquet") == [0]


def test_a_table_that_is_the_whole_bucket(tool, store, bucket):
    deltalake.write_deltalake(bucket, pa.table({"id": [1], "p": [1]}), partition_by="p")
    assert "inside the table s3://lake," in cli.refusal(tool, "s3://lake/p=1")


def test_a_glob_gives_deleted_rows_but_not_the_log(tool, tmp_path):
    for number in (1, 2):
        deltalake.write_deltalake(tmp_path, pa.table({"id": [number]}), mode="overwrite")
    deltalake.DeltaTable(tmp_path).create_checkpoint()
    assert ids(tool, tmp_path) == [2]
    assert sorted(ids(tool, tmp_path / "**/*.parquet")) == [1, 2]
    assert "inside the table" in cli.refusal(tool, tmp_path / "_delta_log")


def test_a_table_in_a_partition_that_is_read(tool, tmp_path):
    write_ids(tmp_path, "p=1/a.parquet", "p=2/a.parquet")
    mark(tmp_path / "p=2", "_delta_log/")
    for where in (None, "p = 2"):
        assert f"table at {tmp_path}/p=2," in cli.refusal(tool, tmp_path, where=where)
    assert ids(tool, tmp_path, where="p = 1") == [0]


def test_links_and_dots_lead_where_they_do(tool, tmp_path):
    write_ids(tmp_path, "t/data/a.parquet", "plain/a.parquet")
    mark(tmp_path / "t", "_delta_log/")
    (tmp_path / "link").symlink_to("t/data")
    assert "inside the table" in cli.refusal(tool, tmp_path / "link")
    assert ids(tool, tmp_path / "t/../plain") == [1]
    (tmp_path / "plain/more").symlink_to("../t/data")
    assert "inside the table" in cli.refusal(tool, tmp_path / "plain")
    assert ids(tool, tmp_path / "plain/**/*.parquet") == [1, 0]


def test_data_in_a_folder_called_metadata(tool, tmp_path):
    write_ids(tmp_path, "all/data/a.parquet", "all/metadata/a.parquet")
    assert ids(tool, tmp_path) == ids(tool, tmp_path / "all") == [0, 1]
    assert ids(tool, tmp_path / "all/data") == [0]
    assert ids(tool, tmp_path / "all/metadata") == [1]


def test_hives_transactions(tool, tmp_path):
    write_ids(tmp_path, "acid/delta_1_1/bucket_0.orc")
    (tmp_path / "acid/delta_1_1/_orc_acid_version").write_text("2")
    assert "transactional Hive table" in cli.refusal(tool, tmp_path / "acid")
    write_ids(tmp_path, "old/base_0000002/bucket_0.orc", "plain/base_20240131/a.orc")
    assert "transactional Hive table" in cli.refusal(tool, tmp_path / "old")
    assert ids(tool, tmp_path / "plain") == [1]


def test_only_what_a_spark_stream_has_committed(tool, tmp_path):
    def commit(batch, *names):
        entries = [{"path": f"file:///moved/{name}", "action": "add"} for name in names]
        (log / batch).write_text("\n".join(["v1", *map(json.dumps, entries)]))

    write_ids(tmp_path, "k=1/a.parquet", "k=1/b c.parquet", "k=2/d.parquet", "k=2/failed.parquet")
    (log := tmp_path / "_spark_metadata").mkdir()
    commit("0")
    commit("9.compact", "k=1/a.parquet", "k=1/b%20c.parquet")
    commit("10")
    commit("11", "k=2/d.parquet")
    commit(".12.tmp", "k=2/failed.parquet")
    assert ids(tool, tmp_path) == [0, 1, 2]
    assert ids(tool, tmp_path / "*/*.parquet") == [0, 1, 2, 3]
    (log / "10").write_text("v1\n{")
    assert "_spark_metadata/10" in cli.refusal(tool, tmp_path)
    (log / "10").unlink()
    assert "_spark_metadata/10" in cli.refusal(tool, tmp_path)
