"""A table that was copied is read where it now lies, and one that was not as it is recorded."""

import json
import shutil
from contextlib import closing

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from support import remote
from support.iceberg_table import Table


def test_a_moved_table_keeps_its_deletes(table, tmp_path, expect):
    first, second = table.data([1, 2]), table.data([3, 4, 5])
    table.commit(first, second)
    table.commit(table.positions([(first, 0)]), table.vector(second, {0}), table.equality([1], [5]))
    expect([2, 4], location=table.root.rename(tmp_path / "moved"))


def test_a_copy_never_reads_the_original(table, tmp_path, refuse):
    table.commit(table.data([1], name="lost"))
    copy = shutil.copytree(table.root, tmp_path / "copy")
    (copy / "data" / "lost.parquet").unlink()
    refuse(f"{copy}/data/lost.parquet", location=copy)


@pytest.mark.parametrize("path", ["table/iceberg/metadata", "table/meta", "apart/t/metadata"])
def test_a_metadata_path_of_its_own(tmp_path, expect, path):
    old, new = tmp_path / "old", tmp_path / "new" / "deeper"
    with closing(SqlCatalog("test", uri="sqlite://", warehouse=old.as_uri())) as catalog:
        catalog.create_namespace("space")
        rows = pa.table({"id": [1]})
        table = catalog.create_table("space.table", rows.schema, (old / "table").as_uri())
        table.append(rows)
        with table.transaction() as change:
            change.set_properties({"write.metadata.path": (old / path).as_uri()})
        table.append(pa.table({"id": [2]}))
    name = table.metadata_location.rpartition("/")[2]
    expect([1, 2], location=old / path / name)
    shutil.move(old, new)
    expect([1, 2], location=new / path / name)


def test_a_lone_metadata_file_is_read_as_recorded(table, tmp_path, expect):
    table.commit(table.data([1]))
    expect([1], location=shutil.copy(table.save(), tmp_path))


@pytest.mark.parametrize("copied", [False, True])
def test_data_under_the_same_key_in_another_bucket(tool, store, bucket, copied):
    table = Table(bucket / "sales")
    file = table.data([1], name="rows", file_path="s3://cold/sales/data/rows.parquet")
    (bucket.parent / "cold/sales").mkdir(parents=True)
    (table.root / "data").rename(bucket.parent / "cold/sales/data")
    table.commit(file)
    manifest = table.manifests[0]
    manifest["manifest_path"] = manifest["manifest_path"].replace(str(bucket), "s3a://lake")
    table.save()
    table.metadata["location"] = "s3a://lake/sales"
    table.metadata["properties"] = {"write.data.path": "s3://cold/sales/data"} if copied else {}
    table.metadata["snapshots"][0]["manifest-list"] = "s3a://lake/sales/metadata/snap-1.avro"
    (table.root / "metadata/v1.metadata.json").write_text(json.dumps(table.metadata))
    name = table.root.rename(bucket / "copy").name if copied else "sales"
    keys = {"aws_access_key_id": "reader", "aws_secret_access_key": "x", "aws_region": "eu-west-1"}
    assert remote.rows(tool, f"s3://lake/{name}", keys)["id"].to_pylist() == [1]
