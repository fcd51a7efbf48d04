"""Plain tables whose columns and partitions a catalog gives."""

import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from folder_support import write, write_ids
from support import metastore_records as records
from support import remote
from support.mock_server import json_reply
from support.mock_store import is_listing


@pytest.fixture
def read(tool, serve, store, monkeypatch):
    """Reads a table of a mock of Glue. `partitions` gives the value of each location."""

    def run(location, types=None, partitions=None, *words, way=remote.rows):
        record = records.table("t", location, types, keys=partitions and {"p": "int"})
        listed = [records.partition(record, *pair) for pair in (partitions or {}).items()]

        def handle(request):
            is_table = "Name" in json.loads(request.body)
            return json_reply({"Table": record} if is_table else {"Partitions": listed})

        monkeypatch.setenv("AWS_ENDPOINT_URL_GLUE", serve(handle).url)
        return way(tool, "db.t", {}, "--catalog=glue", *words)

    return run


def test_files_are_matched_to_the_catalogs_columns(read, bucket):
    noon = datetime.datetime(2024, 1, 1, 12)
    (bucket / "t").mkdir()
    rows = pa.table({"At": [noon], "other": [0], "ID": pa.array([1], pa.int32())})
    pq.write_table(rows, bucket / "t/a", use_deprecated_int96_timestamps=True)
    write(bucket / "t/b", at=[noon.replace(tzinfo=datetime.UTC)])
    write(bucket / "t/c.orc", _col0=[3], _col1=[noon]).rename(bucket / "t/p=1")
    found = read("s3://lake/t", {"id": "bigint", "at": "timestamp", "added": "string"})
    assert found.to_pydict() == {"id": [1, None, 3], "at": [noon] * 3, "added": [None] * 3}


def test_partitions_are_pruned_by_their_values_before_anything_is_listed(read, store, bucket):
    write_ids(bucket, "t/p=1/a", "t/p=2/a", "else[1]/p=7/a", "t/p=4/a", "t/p=5/a")
    places = {"t/p=1": "1", "t/p=2": "02", "else[1]/p=7/": "10", "t/p=3": "3", "t/p=5/a": "5"}
    partitions = {f"s3://lake/{place}": value for place, value in places.items()}
    found = read("s3://lake/t", None, partitions, "--where=p > 1").sort_by("id")
    assert found.to_pydict() == {"id": [1, 2, 4], "p": [2, 10, 5]}
    assert not any("p=1" in request.query.get("prefix", request.path) for request in store.requests)
    assert sum(r.path.endswith("p=2/a") and not is_listing(r) for r in store.requests) == 1


def test_a_missing_folder_is_empty_but_a_missing_bucket_is_an_error(read, bucket):
    write_ids(bucket, "t/a.parquet")
    assert read("s3://lake/unwritten").num_rows == 0
    assert "no such file" in read("s3://lake/{t,u}", way=remote.failure)
    assert read("s3://lake/t/a.parquet").num_rows == 1
    assert "NoSuchBucket" in read("s3://gone/t", way=remote.failure)


@pytest.mark.parametrize("table", ["t", "t/p=1", "other"])
def test_a_table_with_a_log_is_refused(read, bucket, table):
    write_ids(bucket, "t/p=1/a", "other/p=2/a", f"{table}/_delta_log/0.checkpoint.parquet")
    partitions = {"s3://lake/t/p=1": "1", "s3://lake/other/p=2": "2"}
    assert "Delta" in read("s3://lake/t", None, partitions, way=remote.failure)
