"""A scan as tasks: how rows are dealt into them, on our threads and on the caller's."""

import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_size_t, c_void_p
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from support import delta_vectors
from support.built_filters import Builder
from support.delta_log import Log, field, legacy_protocol, metadata, protocol
from support.library import Library, LibraryError, Scan
from support.spark_answers import FIXTURES, extract
from support.store_tables import noisy_rows, write_large, write_small_files
from support.values import values_of

ROWS, BATCH_ROWS = 600_000, 32768


def metric(scan, name):
    return scan.library.functions.lakescan_scan_metric(scan.handle, name.encode())


def read_tasks(scan, threads):
    """Each task's batches, in the order of the indexes, as that many threads have read them."""
    tasks = scan.tasks(threads)
    with ThreadPoolExecutor(threads) as pool:
        parts = pool.map(lambda _: [(at, list(task)) for at, task in tasks], range(threads))
        found = dict(pair for part in parts for pair in part)
    assert sorted(found) == list(range(len(found)))
    return [found[index] for index in sorted(found)]


def joined(scan, tasks):
    schema = pa.RecordBatchReader.from_stream(scan).schema
    table = pa.Table.from_batches([batch for task in tasks for batch in task], schema)
    table.validate(full=True)
    return table


def mixed_rows(count):
    ids = pa.array(range(count))
    return pa.table(
        {
            "id": ids,
            "tag": [
                (None, "a", "a long tag, past the size of a view")[n % 3] for n in range(count)
            ],
            "text": pc.binary_join_element_wise("row number", pc.cast(ids, pa.string()), " "),
            "items": [None if n % 7 == 0 else [f"item number {n}"] * (n % 3) for n in range(count)],
            "inner": pa.StructArray.from_arrays([pc.greater(ids, 5)], ["flag"]),
        }
    )


@pytest.fixture(scope="module")
def rows():
    return mixed_rows(ROWS)


WRITERS = {
    "indexed.parquet": lambda rows, path: pq.write_table(rows, path, ROWS, write_page_index=True),
    "plain.parquet": lambda rows, path: pq.write_table(
        rows.drop(["items"]), path, ROWS, data_page_size=50_000, data_page_version="2.0"
    ),
    "stripe.orc": lambda rows, path: pyarrow.orc.write_table(rows, path, stripe_size=1 << 30),
}


@pytest.fixture(scope="module", params=WRITERS)
def one_group(request, rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("tasks") / request.param
    WRITERS[request.param](rows, path)
    return path, (pyarrow.orc if path.suffix == ".orc" else pq).read_table(path)


def test_one_row_group_is_cut_into_even_tasks_of_full_batches(library, one_group):
    path, expected = one_group
    scan = library.scan(path)
    tasks = read_tasks(scan, 3)
    sizes = [sum(map(len, task)) for task in tasks]
    assert len(tasks) >= 3
    assert max(sizes) <= 2 * min(sizes)
    assert {len(batch) for task in tasks[:-1] for batch in task} == {BATCH_ROWS}
    assert (metric(scan, "row_groups_kept"), metric(scan, "pages_pruned")) == (1, 0)
    assert (metric(scan, "rows"), metric(scan, "tasks")) == (ROWS, len(tasks))
    assert metric(scan, "bytes_finished") == metric(scan, "bytes_planned")
    assert joined(scan, tasks).to_pydict() == expected.to_pydict()


@pytest.mark.parametrize("seed", range(4))
def test_cuts_change_no_row_under_a_filter(library, one_group, seed):
    path, expected = one_group
    chance = random.Random(seed)
    low, high = sorted(chance.sample(range(ROWS), 2))
    settings = {
        "where": f"(id < {low} OR id > {high}) AND text LIKE '%{seed}'",
        "columns": ",".join([*expected.column_names[seed:], "_pos"]),
        "batch_rows": chance.choice([1000, 4097, BATCH_ROWS]),
    }
    outside = (pc.field("id") < low) | (pc.field("id") > high)
    expected = expected.filter(outside & pc.ends_with(pc.field("text"), str(seed)))
    expected = expected.append_column("_pos", expected["id"]).drop(expected.column_names[:seed])
    scan = library.scan(path, threads=4, **settings)
    assert joined(scan, read_tasks(scan, 5)).to_pydict() == expected.to_pydict()
    assert scan.read().to_pydict() == expected.to_pydict()


def test_a_look_up_is_pruned_before_it_is_cut(library, one_group):
    scan = library.scan(one_group[0], where="id = 400000", columns="id")
    tasks = read_tasks(scan, 8)
    indexed = one_group[0].name != "plain.parquet"
    assert (len(tasks) == 1) == indexed
    assert joined(scan, tasks)["id"].to_pylist() == [400000]


def test_tasks_in_turn_decode_each_page_once(library, one_group):
    alone, in_turn = (library.scan(one_group[0], threads=1) for _ in range(2))
    alone.drain()
    assert len([task.read_all() for _, task in in_turn.tasks(4)]) > 1
    assert metric(in_turn, "pages_kept") == metric(alone, "pages_kept")


def test_tasks_can_be_read_in_any_order_and_outlive_their_handles(build, one_group):
    library = Library(build)
    tasks = list(library.scan(one_group[0], columns="id").tasks(4))
    library.close()
    parts = [task.read_all() for _, task in reversed(tasks)]
    assert pa.concat_tables(reversed(parts))["id"].to_pylist() == list(range(ROWS))


def test_a_deletion_vector_follows_the_cuts(library, tmp_path):
    deleted = set(random.Random(1).sample(range(ROWS), 5000))
    log = Log(tmp_path)
    add = log.add({"id": range(ROWS)}, deletionVector=delta_vectors.inline(deleted))
    log.commit(protocol("deletionVectors"), metadata(field("id")), add)
    scan = library.scan(tmp_path)
    tasks = read_tasks(scan, 4)
    assert len(tasks) > 1
    assert metric(scan, "rows_deleted") == len(deleted)
    assert joined(scan, tasks)["id"].to_pylist() == [n for n in range(ROWS) if n not in deleted]


@pytest.mark.parametrize("strings", ["plain", "view", "dictionary"])
@pytest.mark.parametrize("threads", [1, 4])
def test_tiny_row_groups_make_full_batches(library, tmp_path, rows, threads, strings):
    expected = rows.slice(0, 50_000)
    pq.write_table(expected, tmp_path / "tiny.parquet", 100)
    scan = library.scan(
        tmp_path / "tiny.parquet", threads=threads, strings=strings, batch_rows=4000
    )
    table = scan.read()
    sizes = [len(batch) for batch in table.to_batches()]
    assert max(sizes) <= 4000
    assert len(sizes) <= 2 * len(expected) / 4000
    assert table.to_pydict() == expected.to_pydict()
    if strings == "dictionary":
        assert all(len(tags.dictionary) <= 3 for tags in table["tag"].chunks)
    tasks = read_tasks(scan, threads)
    assert sum(map(len, tasks)) <= 2 * len(expected) / 4000
    assert joined(scan, tasks).to_pydict() == expected.to_pydict()


def write_partitions(root, count):
    """File N has the ids 10 N to 10 N + 9, in the partition N."""
    log = Log(root)
    adds = [
        log.add({"id": range(10 * n, 10 * n + 10)}, partitionValues={"part": str(n)})
        for n in range(count)
    ]
    schema = metadata(field("id"), field("part", "string"), partition_by=("part",))
    log.commit(legacy_protocol(1, 2), schema, *adds)


@pytest.mark.parametrize("threads", [1, 4])
def test_tiny_files_make_one_batch(library, tmp_path, threads):
    write_partitions(tmp_path, 300)
    scan = library.scan(tmp_path, threads=threads, columns="id,part,_pos")
    (batch,) = scan.read().to_batches()
    expected = [{"id": n, "part": str(n // 10), "_pos": n % 10} for n in range(3000)]
    assert sorted(batch.to_pylist(), key=lambda row: row["id"]) == expected
    tasks = read_tasks(scan, threads)
    assert threads < len(tasks) <= 5 * threads
    assert joined(scan, tasks).to_pylist() == batch.to_pylist()


@pytest.mark.parametrize("threads", [1, 4])
def test_splits_are_not_joined(library, tmp_path, threads):
    write_partitions(tmp_path, 50)
    texts = [text.encode() for text in library.scan(tmp_path).splits()]
    splits = [library.make("split_parse", text, c_size_t(len(text))) for text in texts]
    arguments = library.context(threads=threads), (c_void_p * 50)(*splits), c_size_t(50), None
    scan = Scan(library, library.make("scan_create_from_splits", *arguments))
    for table in (scan.read(), joined(scan, read_tasks(scan, threads))):
        assert [len(batch) for batch in table.to_batches()] == [10] * 50


@pytest.mark.parametrize("threads", [1, 4])
def test_the_rows_before_a_failure_come_first(library, tmp_path, threads):
    write_partitions(tmp_path, 100)
    ids = library.scan(tmp_path, engine="reference").read()["id"].to_pylist()
    broken = f"part-{ids[630] // 10}.parquet"
    (tmp_path / broken).write_bytes(b"PAR1 and nothing more")
    scan = library.scan(tmp_path, threads=threads)
    tasks = [task for _, task in scan.tasks(threads)]
    for readers in ([pa.RecordBatchReader.from_stream(scan)], tasks):
        seen = []
        with pytest.raises(OSError, match=broken):
            seen.extend(n for each in readers for batch in each for n in batch["id"].to_pylist())
        assert seen == ids[:630]


def test_a_failure_to_take_a_task_sticks(library, tmp_path):
    log = Log(tmp_path)
    log.commit(legacy_protocol(1, 2), metadata(field("id")), log.add_ids(1, size=1 << 30))
    next(tmp_path.glob("*.parquet")).unlink()
    tasks = library.scan(tmp_path).tasks()
    for _ in range(2):
        with pytest.raises(LibraryError, match="vacuumed"):
            next(iter(tasks))


def test_cancelling_ends_tasks(library, one_group):
    scan = library.scan(one_group[0])
    tasks = iter(scan.tasks(4))
    _, first = next(tasks)
    library.functions.lakescan_scan_cancel(scan.handle)
    with pytest.raises(OSError, match="cancelled"):
        first.read_all()
    with pytest.raises(LibraryError, match="cancelled"):
        next(tasks)


def test_a_cut_holds_when_decoders_are_renewed(library, tmp_path):
    """Its pages are next to nothing, so that starting in the middle costs less than a row."""
    nulls = pa.table({"wide": pa.nulls(200_000, pa.binary(512))})
    pq.write_table(nulls, tmp_path / "nulls.parquet")
    builder, positions = Builder(library), []
    scan = library.scan(tmp_path / "nulls.parquet", columns="_pos,wide")
    for _, task in scan.tasks(2):
        for batch in task:
            positions += batch["_pos"].to_pylist()
            builder.tighten(scan, builder.parse(f"_pos < {10**9 - len(positions)}"))
    assert positions == list(range(len(nulls)))


def test_a_row_found_early_is_not_held_back(library, tmp_path):
    keys = [2 * (n % 1000) for n in range(400_000)]
    keys[500] = 1001
    pq.write_table(pa.table({"key": keys}), tmp_path / "keys.parquet", 1000, use_dictionary=False)
    scan = library.scan(tmp_path / "keys.parquet", threads=1, where="key = 1001")
    assert pa.RecordBatchReader.from_stream(scan).read_next_batch()["key"].to_pylist() == [1001]
    assert metric(scan, "row_groups_kept") < 100


def test_remote_streams_in_turn_do_not_fetch_over_and_over(build, store, bucket):
    rows = noisy_rows(40_000)
    location = write_large(bucket, rows).encode()
    library = Library(build)
    context = library.context(memory_limit="8MB", batch_rows=1000)
    table = library.make("table_open", context, location, None)
    scans = [Scan(library, library.make("scan_create", table, None)) for _ in range(8)]
    turns = list(zip(*map(pa.RecordBatchReader.from_stream, scans), strict=True))
    for batches in zip(*turns, strict=True):
        assert pa.Table.from_batches(batches).equals(rows)
    library.close()
    assert store.bytes_sent < 3 * len(scans) * rows.nbytes


def test_a_limit_makes_one_task(library, one_group):
    scan = library.scan(one_group[0], columns="id", limit=100_000)
    (task,) = read_tasks(scan, 4)
    assert joined(scan, [task])["id"].to_pylist() == list(range(100_000))


def test_tasks_start_no_thread(library, one_group):
    before = set(os.listdir("/proc/self/task"))
    for limit in ({}, {"limit": ROWS}):
        scan = library.scan(one_group[0], threads=8, **limit)
        assert sum(len(batch) for _, task in scan.tasks() for batch in task) == ROWS
    assert set(os.listdir("/proc/self/task")) <= before


@pytest.mark.parametrize(
    "name", ["row_tracking_deletion_vectors", "iceberg/row_lineage", "hudi/partial_updates_v9"]
)
def test_tasks_give_sparks_rows(library, tmp_path, name):
    extract(FIXTURES, name, tmp_path)
    answer = pa.ipc.open_file(tmp_path / "answers/latest.arrow").read_all()
    scan = library.scan(tmp_path / "table", columns=",".join(answer.column_names))
    table = joined(scan, read_tasks(scan, 3))
    ours, sparks = (values_of(each.to_struct_array()) for each in (table, answer))
    assert sorted(map(repr, ours)) == sorted(map(repr, sparks))
    assert table.equals(scan.read())


def test_tasks_of_a_remote_table(build, store, bucket):
    write_small_files(bucket, 300)
    noise = noisy_rows(60_000, 2)
    write_large(bucket, noise, row_group_size=7000)
    library = Library(build)
    for location, count in (("t", 300), ("large.parquet", len(noise))):
        context = library.context(memory_limit="8MB")
        table = library.make("table_open", context, f"s3://lake/{location}".encode(), None)
        scan = Scan(library, library.make("scan_create", table, None))
        tasks = read_tasks(scan, 3)
        assert len(tasks) > 3
        assert sorted(joined(scan, tasks)["id"].to_pylist()) == list(range(count))
    library.close()


PAUSED_STREAMS = """
import re, sys
from pathlib import Path
import pyarrow as pa
import pyarrow.compute as pc
from support.library import Library, Scan

def resident(field):
    return int(re.search(field + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) << 10

def open_reader(scan):
    if sys.argv[3] == "tasks":
        return next(iter(scan.tasks(1)))[1]
    return pa.RecordBatchReader.from_stream(scan)

library = Library(Path(sys.argv[1]))
context = library.context(memory_limit="128MB")
table = library.make("table_open", context, sys.argv[2].encode(), None)
pc.sum(pa.array([1]))
before = resident("VmRSS")
streams, totals = [], []
for _ in range(60):
    scan = Scan(library, library.make("scan_create", table, None))
    streams.append(open_reader(scan))
    totals.append(pc.sum(streams[-1].read_next_batch()["id"]).as_py())
print(resident("VmRSS") - before)
for stream, total in list(zip(streams, totals))[::10]:
    print(total + sum(pc.sum(batch["id"]).as_py() for batch in stream))
"""


@pytest.mark.parametrize("kind", ["streams", "tasks"])
def test_paused_streams_share_the_memory_limit_and_go_on(build, tmp_path, kind):
    rows = noisy_rows(200_000, 4, 20)
    pq.write_table(rows, tmp_path / "rows.parquet", use_dictionary=False)
    result = subprocess.run(
        [sys.executable, "-c", PAUSED_STREAMS, build, tmp_path / "rows.parquet", kind],
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    grown, *totals = map(int, result.stdout.split())
    assert grown < 1.25 * 128e6  # Resident memory has the allocator's slack too.
    assert totals == [sum(range(len(rows)))] * 6
