"""What reading plain files asks of a store."""

import random
from collections import Counter

import pyarrow as pa
import pytest
from folder_support import ids, write, write_avro, write_ids
from support import cli
from support.mock_store import is_listing, s3_error


def listed(store):
    prefixes = [request.query["prefix"] for request in store.requests if is_listing(request)]
    return [prefix for prefix in prefixes if "=" in prefix]


def fetched(store):
    return Counter(request.path for request in store.requests if not is_listing(request))


def test_a_small_file_takes_one_request_and_a_folder_one_listing(tool, store, bucket):
    names = [f"p={n % 20}/{n}{['.parquet', '.orc', ''][n % 3]}" for n in range(300)]
    write_ids(bucket / "t", *names)
    assert sorted(ids(tool, "s3://lake/t")) == list(range(300))
    assert [fetched(store)[f"/lake/t/{name}"] for name in names] == [1] * 300
    assert sorted(listed(store)) == sorted(f"t/p={n}/" for n in range(20))


def test_pruned_folders_are_not_listed(tool, store, bucket):
    names = [f"y={y}/m={m}/a.parquet" for y in range(5) for m in range(5)]
    write_ids(bucket / "t", *names)
    samples = ["t/y=0/", "t/y=0/m=0/", "t/y=4/", "t/y=4/m=4/"]
    for merge in (True, False):
        store.forget()
        assert ids(tool, "s3://lake/t", where="y = 2 AND m = 3", merge_schemas=merge) == [13]
        assert sorted(listed(store)) == sorted([*samples, "t/y=2/", "t/y=2/m=3/"])
        assert sum(count for path, count in fetched(store).items() if "=" in path) == 3


def test_without_merging_a_limit_lists_little(tool, store, bucket):
    write_ids(bucket / "t", *(f"p={n:02}/a.parquet" for n in range(40)))
    assert ids(tool, "s3://lake/t", limit=1, merge_schemas=False) == [0]
    assert len(listed(store)) < 8


def test_a_large_file_sends_its_footer_once(tool, store, bucket):
    noise = pa.table({"x": [random.Random(n).randbytes(1 << 20) for n in range(2)]})
    size = write(bucket / "t/large", noise).stat().st_size
    assert cli.read(tool, "s3://lake/t") == noise
    assert size <= store.bytes_sent < size + 8000


def test_of_a_large_avro_file_the_schema_needs_only_the_start(tool, store, bucket):
    write_avro(bucket / "t/a.avro", {"x": "bytes"}, [{"x": bytes(1 << 20)}] * 3)
    assert len(cli.listing(tool, "schema", "s3://lake/t")) == 1
    assert store.bytes_sent < 100_000
    assert cli.count(tool, "s3://lake/t") == 3


def test_files_beyond_the_memory_limit_are_fetched_again(tool, store, bucket):
    noise = pa.table({"x": [random.Random(0).randbytes(300_000)]})
    for number in range(20):
        write(bucket / f"t/{number}.parquet", noise)
    assert cli.read(tool, "s3://lake/t", memory_limit="4MB") == pa.concat_tables([noise] * 20)
    counts = [count for path, count in fetched(store).items() if path.endswith(".parquet")]
    assert set(counts) == {1, 2}
    assert store.bytes_sent < 1.3 * 20 * 300_000


@pytest.mark.parametrize("denial", [s3_error(403, "AccessDenied"), s3_error(400, "BadRequest")])
def test_the_right_to_list_only_the_folder_is_enough(tool, store, bucket, files, denial):
    write_ids(bucket / "teams/ours", "a.parquet")

    def handle(request):
        key = request.query["prefix"] if is_listing(request) else request.path[len("/lake/") :]
        return files(request) if key.startswith("teams/ours/") else denial

    store.handle = handle
    assert ids(tool, "s3://lake/teams/ours") == ids(tool, "s3://lake/teams/ours/*.parquet") == [0]


def test_globs(tool, store, bucket):
    write_ids(bucket, "a.parquet", "t/a1.parquet", "t/a?.parquet", "t/x/b.parquet")
    assert ids(tool, "s3://lake/*.parquet") == [0]
    assert ids(tool, "s3://lake/t/a?.parquet") == [2]
    assert ids(tool, "s3://lake/t/??.parquet") == [1, 2]
    assert ids(tool, "s3://lake/**/b.*") == [3]
