"""Which requests a scan makes, and how many at a time."""

import subprocess
import threading
from collections import Counter

import fastavro
import pyarrow.orc
import pytest
from support import cli, delta_log, delta_vectors, iceberg_files, iceberg_table, remote
from support.mock_store import is_listing, s3_error
from support.store_tables import (
    START,
    ids,
    measured,
    noisy_rows,
    reads_of,
    write_ids,
    write_large,
    write_small_files,
)


def gather(store, ending, count):
    """Answers no request for such a file until `count` of them wait at once."""
    handle = store.handle
    together = threading.Event()
    waiting = []

    def gathering(request):
        if request.path.endswith(ending) and not is_listing(request):
            waiting.append(request)
            if len(waiting) >= count:
                together.set()
            if not together.wait(20):
                return s3_error(400, "TooFewInFlight", f"{len(waiting)} of {count}")
        return handle(request)

    store.handle = gathering


@pytest.mark.parametrize("threads", [1, 3])
def test_small_files_come_whole_and_many_at_a_time(tool, store, bucket, threads):
    write_small_files(bucket, 150)
    gather(store, ".parquet", 40)
    rows, metrics = measured(tool, "s3://lake/t", {"threads": threads, "max_requests": 50})
    assert rows["id"].to_pylist() == list(range(150))
    assert len(reads_of(store, ".parquet")) == 150
    assert {request.method for request in store.requests} == {"GET"}
    assert store.most_in_flight <= 50
    assert store.connections <= 50
    assert metrics["requests"] == len(store.requests)
    assert 0.9 * store.bytes_sent < metrics["bytes_read"] <= store.bytes_sent


def test_commits_come_at_once_and_only_once(tool, store, bucket):
    log = write_small_files(bucket, 1)
    for number in range(1, 30):
        log.commit(log.add_ids(number))
    gather(store, ".json", 30)
    assert sorted(ids(tool, "s3://lake/t", {"threads": 1})) == list(range(30))
    assert len(reads_of(store, ".json")) == 30


def test_deletion_vectors_come_at_once(tool, store, bucket):
    log = delta_log.Log(bucket / "t")
    vectors = [delta_vectors.stored(log.root, [0], prefix=f"v{n}")[1][0] for n in range(20)]
    adds = [log.add_ids(-1, n, deletionVector=vector) for n, vector in enumerate(vectors)]
    log.commit(delta_log.protocol("deletionVectors"), delta_log.metadata(), *adds)
    gather(store, ".bin", 20)
    assert ids(tool, "s3://lake/t", {"threads": 1}) == list(range(20))


@pytest.mark.parametrize("ending", ["-manifest", "equality.parquet"])
def test_manifests_and_delete_files_come_at_once(tool, store, bucket, ending):
    table = iceberg_table.Table(bucket / "t")
    for number in range(20):
        table.commit(table.data([number, 100 + number]))
    table.commit(*(table.equality([1], [100 + n], name=f"{n}-equality") for n in range(20)))
    manifests = tuple(f"manifest-{number}.avro" for number in range(100))
    gather(store, manifests if ending == "-manifest" else ending, 20)
    assert sorted(ids(tool, "s3://lake/t", {"threads": 1})) == list(range(20))


@pytest.mark.parametrize("pattern", ["snap-{}.avro", "manifest-{}.avro"])
def test_the_snapshots_of_a_change_feed_come_at_once(tool, store, bucket, pattern):
    table = iceberg_table.Table(bucket / "t")
    files = [table.data([number]) for number in range(36)]
    for file in files:
        table.commit(file)
    table.commit(removed=files[:1])
    table.commit(removed=files[1:2])
    gather(store, tuple(map(pattern.format, range(100))), 20)
    assert changed_ids(tool) == [*range(36), 0, 1]
    assert max(Counter(request.path for request in reads_of(store, ".avro")).values()) == 1


def test_the_files_of_a_change_come_at_once(tool, store, bucket):
    table = iceberg_table.Table(bucket / "t")
    files = [table.data([number]) for number in range(20)]
    table.commit(*files)
    table.commit(removed=files)
    gather(store, ".parquet", 20)
    assert sorted(changed_ids(tool, "--after=1")) == list(range(20))


def changed_ids(tool, *bounds):
    result = cli.run(tool, "changes", "s3://lake/t", "--format=arrow", "--threads=1", *bounds)
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0]["id"].to_pylist()


@pytest.mark.parametrize(("limit", "times"), [(64, 1), (16, 2)])
def test_a_large_avro_file_comes_once_if_it_fits(tool, store, bucket, limit, times):
    texts = [f"{number:010000}" for number in range(1200)]
    table = iceberg_table.Table(bucket / "t")
    table.set_schema(iceberg_files.field(1, "text", "string"))
    file = table.data(texts, form="avro")
    table.commit(file)
    read, metrics = measured(tool, "s3://lake/t", {"memory_limit": f"{limit}MiB"})
    assert read["text"].to_pylist() == texts
    assert 1 < store.bytes_sent / file["file_size_in_bytes"] < times + 0.01
    assert metrics["peak_memory"] < (limit + 8) << 20


def test_a_long_log_is_listed_from_its_checkpoint(tool, store, bucket):
    log = delta_log.Log(bucket / "t")
    start = [*START, log.add_ids(1)]
    log.commit(*start)
    while log.version < 1500:
        log.commit({"commitInfo": {}})
    log.checkpoint(*start)
    log.point_at_checkpoint(1500)
    log.commit(log.add_ids(2))
    assert ids(tool, "s3://lake/t") == [2, 1]
    pages = [r.query for r in store.requests if r.query.get("prefix") == "t/_delta_log/"]
    assert [page.get("start-after") for page in pages] == [None, "t/_delta_log/0000000000000000150"]
    assert int(pages[0]["max-keys"]) <= 100
    assert len(reads_of(store, ".json")) == len(reads_of(store, ".checkpoint.parquet")) == 1


def test_a_footer_takes_one_request_and_near_columns_another(tool, store, bucket):
    rows = noisy_rows(2000, columns=12)
    url = write_large(bucket, rows)
    assert cli.count(tool, url) == 2000
    assert len(store.requests) == 1
    store.forget()
    names = ["noise0", "noise1", "noise3", "noise4"]
    assert remote.rows(tool, url, {}, f"--columns={','.join(names)}") == rows.select(names)
    assert len(store.requests) == 2
    assert store.bytes_sent < (bucket / "large.parquet").stat().st_size * 0.6


def test_the_page_index_saves_bytes(tool, store, bucket):
    rows = noisy_rows(100_000, columns=2)
    url = write_large(
        bucket, rows, write_page_index=True, row_group_size=50_000, max_rows_per_page=1000
    )
    assert remote.rows(tool, url, {}, "--where=id = 71234") == rows.slice(71234, 1)
    assert len(store.requests) <= 1 + 2 * rows.num_columns
    assert store.bytes_sent < (bucket / "large.parquet").stat().st_size / 15


def test_row_groups_are_asked_for_together(tool, store, bucket):
    rows = noisy_rows(80_000)
    url = write_large(bucket, rows, row_group_size=10_000)
    handle = store.handle
    gather(store, ".parquet", 8)
    gathering = store.handle
    store.handle = lambda r: (handle if r.headers["range"].startswith("bytes=-") else gathering)(r)
    assert remote.rows(tool, url, {"threads": 1}) == rows
    assert len(store.requests) == 9


def test_the_budget_goes_to_the_first_file_though_its_footer_is_late(tool, store, files, bucket):
    def late(request):
        footer = request.headers.get("range", "").startswith("bytes=-")
        if request.path.endswith("first.parquet") and footer:
            overtaken.wait(0.5)
            arrived.set()
        elif request.path.endswith("second.parquet") and not footer and not arrived.is_set():
            overtaken.set()
        return files(request)

    arrived, overtaken = threading.Event(), threading.Event()
    rows = noisy_rows(50_000)
    log = delta_log.Log(bucket / "t")
    fields = delta_log.field("id"), delta_log.field("noise0", "binary")
    adds = [log.add(rows, name=f"{name}.parquet") for name in ("first", "second")]
    log.commit(START[0], delta_log.metadata(*fields), *adds)
    store.handle = late
    assert ids(tool, "s3://lake/t", {"threads": 2}) == [*range(50_000)] * 2
    assert arrived.is_set()
    assert not overtaken.is_set()


def test_a_row_group_larger_than_the_budget_streams_through_it(tool, store, bucket):
    rows = noisy_rows(200_000, columns=3)
    url = write_large(bucket, rows)
    read, metrics = measured(tool, url, {"memory_limit": "8MiB"})
    assert read == rows
    assert metrics["peak_memory"] < 12 << 20
    assert store.bytes_sent < (bucket / "large.parquet").stat().st_size * 1.01


def test_a_limit_fetches_little(tool, store, bucket):
    write_small_files(bucket, 100)
    assert ids(tool, "s3://lake/t", {}, "--limit=3") == [0, 1, 2]
    assert len(reads_of(store, ".parquet")) <= 10
    store.forget()
    url = write_large(bucket, noisy_rows(200_000))
    assert ids(tool, url, {}, "--limit=3") == [0, 1, 2]
    assert store.bytes_sent < 2_000_000


def test_a_count_from_metadata_opens_no_file(tool, store, bucket):
    write_small_files(bucket, 20)
    assert cli.count(tool, "s3://lake/t") == 20
    assert not reads_of(store, ".parquet")


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize("form", ["parquet", "orc", "avro"])
def test_large_files_of_each_format(tool, store, bucket, form, engine):
    rows = noisy_rows(60_000, columns=2)
    if form == "parquet":
        write_large(bucket, rows, row_group_size=25_000, write_page_index=True, use_dictionary=True)
    elif form == "orc":
        pyarrow.orc.write_table(rows, bucket / "large.orc", stripe_size=4 << 20, batch_size=1000)
    else:
        fields = [{"name": n, "type": "long" if n == "id" else "bytes"} for n in rows.column_names]
        with (bucket / "large.avro").open("wb") as file:
            fastavro.writer(
                file, {"type": "record", "name": "r", "fields": fields}, rows.to_pylist()
            )
    for where, expected in [
        ("TRUE", rows),
        ("id IN (7, 31000, 59999)", rows.take([7, 31000, 59999])),
    ]:
        store.forget()
        read = remote.rows(tool, f"s3://lake/large.{form}", {"engine": engine}, f"--where={where}")
        assert read.cast(rows.schema) == expected
        assert len(store.requests) < 40


@pytest.mark.parametrize("factor", [0, 0.001, 0.5, 3, 1000])
def test_a_recorded_size_is_only_a_hint(tool, store, bucket, factor):
    rows = noisy_rows(15_000)
    log = delta_log.Log(bucket / "t")
    add = log.add(rows)
    fields = delta_log.field("id"), delta_log.field("noise0", "binary")
    size = int(add["add"]["size"] * factor)
    log.commit(START[0], delta_log.metadata(*fields), delta_log.changed(add, size=size))
    assert remote.rows(tool, "s3://lake/t") == rows


def test_only_a_remote_read_loads_the_network_libraries(tool, store, bucket, monkeypatch):
    url = write_ids(bucket)
    monkeypatch.setenv("LD_DEBUG", "files")

    def loaded(table):
        trace = subprocess.run([tool, "count", table], capture_output=True, check=True).stderr
        return {name for name in ("libcurl", "libcrypto", "libssl") if name.encode() in trace}

    assert loaded(bucket / "ids.parquet") == set()
    assert {"libcurl", "libcrypto"} <= loaded(url)
