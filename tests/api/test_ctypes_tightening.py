"""Filters and probes that reach a scan after it was made."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from ctypes import byref, c_int64
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.built_filters import Builder, column, value
from support.delta_log import Log, field, legacy_protocol, metadata, statistics
from support.library import Library, LibraryError
from support.random_files import write_random_file
from support.random_queries import random_filter
from support.spark_answers import FIXTURES, assert_same_rows, extract, read_answer
from support.values import values_of

ROWS, GROUP_ROWS = 400_000, 10_000


@pytest.fixture
def builder(library):
    return Builder(library)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """`id` counts up, and `tag` has a dictionary of three values, and nulls."""
    path = tmp_path_factory.mktemp("tightening") / "data.parquet"
    ids = pa.array(range(ROWS))
    table = pa.table(
        {
            "id": ids,
            "tag": ["a", "b", "c", None] * (ROWS // 4),
            "inner": pa.StructArray.from_arrays([ids], ["id"]),
        }
    )
    options = {"use_dictionary": ["tag"], "write_page_index": True, "max_rows_per_page": 1000}
    pq.write_table(table, path, GROUP_ROWS, **options)
    return path


@pytest.fixture
def table(tmp_path):
    """File N has the ids 10 N and 10 N + 1, in the partition N."""
    log = Log(tmp_path / "table")
    adds = [
        log.add(
            {"id": [10 * n, 10 * n + 1]},
            partitionValues={"part": str(n)},
            stats=statistics(2, {"id": 10 * n}, {"id": 10 * n + 1}, {"id": 0}),
        )
        for n in range(5)
    ]
    schema = metadata(field("id"), field("part"), partition_by=("part",))
    log.commit(legacy_protocol(1, 2), schema, *adds)
    return log.root


def metric(scan, name):
    function = scan.library.functions.lakescan_scan_metric
    function.restype = c_int64
    return function(scan.handle, name.encode())


def ids(scan):
    return values_of(scan.read()["id"])


def test_plan_leaves_files_out_but_its_splits_carry_nothing(library, builder, table):
    scan = library.scan(table, where="id <> 21")
    builder.tighten(scan, builder.keys(column("id"), pa.array([20, 31, 40])))
    builder.probe(scan, column("id"), lambda values: [False] * len(values))
    splits = scan.splits()
    first = next(splits)
    builder.tighten(scan, builder.compare(column("part"), "<>", 3))
    texts = [first, *splits]
    assert [ids(library.scan_split(text)) for text in texts] == [[20], [40, 41]]
    assert {json.loads(text)["where"] for text in texts} == {"id <> 21"}


def test_wrong_calls_change_nothing_and_release_the_probe(library, builder, path):
    scan, released = library.scan(path, columns="id", limit=2), []
    with pytest.raises(LibraryError, match='unknown column "absent"'):
        builder.tighten(scan, builder.parse("id > 5 AND absent = 1"))
    for subject, words in [
        (column("absent"), "unknown column"),
        (column("inner"), "nested type"),
        (value(1), "needs a column"),
    ]:
        with pytest.raises(LibraryError, match=words):
            builder.probe(scan, subject, list, lambda: released.append(True))
    assert len(released) == 3
    assert ids(scan) == [0, 1]


def test_probe_is_released_after_the_scan_and_its_stream(build, path):
    released = []
    with closing(Library(build)) as library:
        scan = library.scan(path, columns="tag")
        Builder(library).probe(scan, column("tag"), list, lambda: released.append(True))
        scan.drain()
        assert not released
    assert released == [True]


def test_narrowing_removes_no_single_rows(library, table):
    scan = library.scan(table)
    library.call("scan_narrow", scan.handle, b"part < 2 AND id > 0")
    assert ids(scan) == [0, 1, 10, 11]


def test_partitions_and_statistics_prune_files(library, builder, table):
    scan = library.scan(table)
    builder.tighten(scan, builder.parse("part < 4 AND id > 20"))
    assert ids(scan) == [21, 30, 31]
    assert [metric(scan, name) for name in ("files_pruned", "files_opened")] == [3, 2]


def test_a_limit_keeps_its_rows(library, builder, path):
    scan = library.scan(path, limit=3)
    builder.tighten(scan, builder.parse("id >= 500"))
    assert ids(scan) == [0, 1, 2]


def test_a_count_ignores_tightening(library, builder, path):
    scan, rows = library.scan(path, where="id <> 7"), c_int64()
    builder.tighten(scan, builder.parse("id < 10"))
    library.call("scan_count", scan.handle, byref(rows))
    assert rows.value == ROWS - 1


def test_keys_prune_row_groups_pages_and_rows(library, builder, path):
    keys = [*range(20_001, 20_900, 7), 399_999]
    scan = library.scan(path, columns="id", where="id <> 20008")
    builder.tighten(scan, builder.keys(column("inner", "id"), pa.array(keys)))
    assert ids(scan) == [key for key in keys if key != 20008]
    assert metric(scan, "row_groups_pruned") == ROWS // GROUP_ROWS - 2
    assert metric(scan, "pages_kept") == 4


def test_threshold_ends_a_scan_that_is_under_way(library, builder, path):
    scan = library.scan(path, columns="id", threads=1, batch_rows=1000)
    batches = pa.RecordBatchReader.from_stream(scan)
    found = values_of(batches.read_next_batch()["id"])
    for bound in range(5000, 1500, -1):
        builder.tighten(scan, builder.compare(column("id"), "<", bound))
    found += values_of(batches.read_all()["id"])
    assert found[:1501] == list(range(1501))
    assert len(found) < ROWS // 4


@pytest.mark.parametrize("name", ["id", "part"])
def test_read_order_sorts_files_by_their_statistics(library, table, name):
    assert ids(library.scan(table, lowest_first=name))[::2] == [0, 10, 20, 30, 40]
    assert ids(library.scan(table, highest_first=name))[::2] == [40, 30, 20, 10, 0]
    assert ids(library.scan(table, highest_first=name, where="id <> 30"))[:3] == [40, 41, 31]


def test_read_order_starts_at_the_better_end_of_a_file(library, path):
    starts = list(range(0, ROWS, GROUP_ROWS))
    assert ids(library.scan(path, columns="id", lowest_first="id"))[::GROUP_ROWS] == starts
    found = ids(library.scan(path, columns="id", highest_first="id"))
    assert found[::GROUP_ROWS] == starts[::-1]
    assert sorted(found) == list(range(ROWS))
    assert ids(library.scan(path, columns="id", highest_first="inner"))[0] == 0
    assert ids(library.scan(path, columns="id", highest_first="id", limit=2)) == [0, 1]
    with pytest.raises(LibraryError, match='highest_first: unknown column "absent"'):
        library.scan(path, highest_first="absent")
    with pytest.raises(LibraryError, match="exclude each other"):
        library.scan(path, highest_first="id", lowest_first="id")


@pytest.mark.parametrize(
    "name", ["hudi/event_time_v6", "hudi/partial_updates_v9", "row_tracking_deletion_vectors"]
)
def test_read_order_keeps_the_rows_whatever_the_column(library, tmp_path, name):
    root = extract(FIXTURES, name, tmp_path)
    answer = read_answer(root, "latest")
    for column_name in library.scan(root / "table").read().column_names:
        columns = ",".join(answer.column_names)
        scan = library.scan(root / "table", columns=columns, highest_first=column_name)
        assert_same_rows(scan.read(), answer, column_name)


def test_probe_sees_dictionaries_and_keeps_nulls(library, builder, path):
    scan, seen = library.scan(path, columns="id", where="id < 20000", batch_rows=500), Counter()

    def keeps(values):
        seen.update(values)
        return [tag == "b" for tag in values]

    builder.probe(scan, column("tag"), keeps)
    builder.probe(scan, column("inner", "id"), lambda values: [n % 3 == 0 for n in values])
    assert ids(scan) == [n for n in range(20000) if n % 4 in (1, 3) and n % 3 == 0]
    assert set(seen) == {"a", "b", "c"}
    assert seen["a"] <= 4


@pytest.mark.parametrize(("one_in", "paused"), [(100, True), (2, False)])
def test_probe_that_drops_few_rows_is_paused(library, builder, tmp_path, one_in, paused):
    path, rows, probed = tmp_path / "data.parquet", 100_000, []
    pq.write_table(pa.table({"id": range(rows)}), path, use_dictionary=False)

    def keep(values):
        probed.append(len(values))
        return [number % one_in > 0 for number in values]

    scan = library.scan(path, where="id <> 77777", batch_rows=2000, threads=1)
    builder.probe(scan, column("id"), keep)
    needed = [number for number in range(rows) if number % one_in and number != 77777]
    assert [number for number in ids(scan) if number % one_in] == needed
    assert (sum(probed) < rows / 2) == paused


def test_failure_of_a_probe_is_the_scans(library, builder, path):
    def fail(_):
        raise ValueError("the join was abandoned")

    scan = library.scan(path, columns="id")
    builder.probe(scan, column("id"), fail)
    with pytest.raises(LibraryError, match='probe of "id" failed: the join was abandoned'):
        scan.drain()


def test_threads_tighten_while_others_read(library, builder, path):
    scan = library.scan(path, columns="id", where="tag IS NOT NULL", threads=3, batch_rows=700)
    filters = [
        builder.parse(sql)
        for bound in range(300_000, 100_000, -500)
        for sql in (f"id < {bound}", f"inner.id < {bound} OR tag = 'z'", "tag <> 'a'")
    ]
    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(ids, scan) for _ in range(2)]
        list(pool.map(lambda built: builder.tighten(scan, built), filters))
    needed = [n for n in range(100_500) if n % 4 in (1, 2)]
    for reader in readers:
        found = reader.result()
        assert [n for n in found if n < 100_500 and n % 4 != 0] == needed
        assert found == sorted(set(found))
    assert ids(scan) == needed


@pytest.mark.parametrize("seed", range(40))
def test_random_tightening_loses_no_needed_row(library, builder, tmp_path, seed):
    random, path = Random(seed), tmp_path / "data.parquet"
    file = write_random_file(random, path, 200)
    base, *later = (random_filter(random, file.schema, file.rows, depth=1) for _ in range(3))
    scan = library.scan(path, columns="_pos", where=base.sql)
    allowed = needed = {n for n, row in enumerate(file.rows) if base.value(row)}
    for term in later:
        builder.tighten(scan, builder.parse(term.sql))
        allowed_now = {n for n in allowed if term.value(file.rows[n])}
        needed = needed & allowed_now
        assert needed <= set(values_of(scan.read()["_pos"])) <= allowed_now


@pytest.mark.parametrize("columns", ["id", "id,name"])
@pytest.mark.parametrize("name", ["hudi/event_time_v6", "hudi/partial_updates_v9"])
def test_tightening_revives_no_merged_row(library, builder, tmp_path, name, columns):
    root = extract(FIXTURES, name, tmp_path)
    rows = pa.ipc.open_file(root / "answers/latest.arrow").read_all().select(["id", "name"])
    live = Counter(values_of(rows["id"]))
    for text in sorted(set(values_of(rows["name"])) - {None})[::3][:8]:
        scan = library.scan(root / "table", columns=columns)
        builder.tighten(scan, builder.compare(column("name"), "<=", text))
        needed = [row["id"] for row in rows.to_pylist() if row["name"] and row["name"] <= text]
        found = Counter(ids(scan))
        assert Counter(needed) <= found <= live
        assert columns == "id" or found == Counter(needed)
