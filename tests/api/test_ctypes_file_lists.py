"""An open table keeps its list of files, and splits keep their statistics for later filters."""

import shutil
from ctypes import addressof
from random import Random

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from support import delta_log as delta
from support import delta_random, hudi_table, iceberg_table
from support.iceberg_files import field
from support.library import LibraryError
from support.statistics import EXACT, metric, random_conditions, scan_of, statistics_of

FILES = 40


def rows_of(number, shift=0):
    """A file's rows, as (id, other, part)."""
    return [(shift + 10 * number + i, -10 * number - i, number % 4) for i in range(2)]


def delta_commits(root, shift=0, **configuration):
    for first in range(0, FILES, 4):
        rows = [row for number in range(first, first + 4) for row in rows_of(number, shift)]
        table = pa.table(list(zip(*rows, strict=True)), ["id", "other", "part"])
        write_deltalake(
            root, table, partition_by=["part"], mode="append", configuration=configuration
        )
    return root / "_delta_log"


def delta_checkpoint(root, shift=0, **configuration):
    folder = delta_commits(root, shift, **configuration)
    DeltaTable(root).create_checkpoint()
    return folder


def delta_stats_parsed(root, shift=0):
    properties = {"writeStatsAsStruct": "true", "writeStatsAsJson": "false"}
    return delta_checkpoint(
        root, shift, **{f"delta.checkpoint.{k}": v for k, v in properties.items()}
    )


def iceberg(root, shift=0):
    table = iceberg_table.Table(root)
    table.set_schema(field(1, "id"), field(2, "other"), field(3, "part"))
    table.set_spec((3, "identity", "long"))
    for first in range(0, FILES, 10):
        table.commit(*(table.data(rows_of(n, shift), n % 4) for n in range(first, first + 10)))
    table.commit(table.equality([1], [shift + 31], 3))
    return root / "metadata"


WRITERS = [delta_commits, delta_checkpoint, delta_stats_parsed, iceberg]


def open_table(library, location, context=None):
    return library.make("table_open", context or library.context(), bytes(location), None)


def look_up(library, table, where, **settings):
    scan = scan_of(library, table, where=where, **settings)
    ids = scan.read()["id"].to_pylist()
    return ids, metric(scan, "files_kept"), metric(scan, "files_pruned")


def reads_metadata(library, table, where="id = 235", **settings):
    """No file has such a row."""
    scan = scan_of(library, table, where=where, **settings)
    before = metric(scan, "bytes_read")
    assert scan.read().num_rows == metric(scan, "files_kept") == 0
    return metric(scan, "bytes_read") > before


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("first", [{}, {"limit": 1}, {"dictionaries": "stored"}])
def test_a_second_look_up_reads_no_metadata(library, tmp_path, write, first):
    write(tmp_path)
    assert reads_metadata(library, open_table(library, tmp_path))
    table = open_table(library, tmp_path)
    assert look_up(library, table, "id = 391", **first)[:2] == ([391], 1)
    assert not reads_metadata(library, table)
    assert look_up(library, table, "id = 230") == ([230], 1, FILES - 1)
    assert look_up(library, table, "id = 235") == ([], 0, FILES)
    assert look_up(library, table, "part = 3 AND id < 35")[1:] == (1, FILES - 1)
    if write != delta_stats_parsed:
        assert not reads_metadata(library, table, "other = -75")
        for _ in range(2):
            assert look_up(library, table, "other = -71") == ([71], 1, FILES - 1)
        assert statistics_of(scan_of(library, table)).columns["other"].maximum == (EXACT, 0)


@pytest.mark.parametrize("write", WRITERS)
def test_a_list_without_the_statistics_that_a_scan_needs_is_read_again(library, tmp_path, write):
    write(tmp_path)
    table = open_table(library, tmp_path)
    for _ in range(2):
        assert scan_of(library, table, limit=1000).read().num_rows >= 2 * FILES - 1
    assert look_up(library, table, "part = 1")[1:] == (FILES // 4, FILES * 3 // 4)
    assert look_up(library, table, "id = 51") == ([51], 1, FILES - 1)
    assert look_up(library, table, "other = -71") == ([71], 1, FILES - 1)


def test_hudi_lists_its_folders_once(library, tmp_path):
    hudi = hudi_table.Table(tmp_path)
    hudi.insert([(i, 1, "x") for i in range(3)])
    hudi.upsert([(7, 1, "x")])
    table = open_table(library, tmp_path)
    assert look_up(library, table, "id = 1") == ([1], 1, 0)
    assert look_up(library, table, "id = 7") == ([7], 1, 0)
    scan = scan_of(library, table)
    before = metric(scan, "requests")
    assert len(list(scan.splits())) == 1
    assert metric(scan, "requests") == before


def test_a_hudi_table_that_is_made_again_is_listed_again(library, tmp_path):
    hudi_table.Table(root := tmp_path / "table").insert([(1, 1, "x")])
    table = open_table(library, root)
    assert look_up(library, table, "id > 0")[0] == [1]
    shutil.rmtree(root)
    hudi_table.Table(root).insert([(2, 1, "x")], group="another-0")
    assert look_up(library, table, "id > 0")[0] == [2]


@pytest.mark.parametrize("write", WRITERS)
def test_a_list_does_not_outlast_its_metadata(library, tmp_path, write):
    folder = write(tmp_path)
    table = open_table(library, tmp_path)
    statistics_of(scan_of(library, table))
    shutil.rmtree(folder)
    with pytest.raises(LibraryError, match=folder.name):
        statistics_of(scan_of(library, table))
    with pytest.raises(LibraryError, match=folder.name):
        scan_of(library, table, where="id = 235").drain()


def test_a_look_up_with_a_limit_is_not_failed_by_what_lies_beyond_it(library, tmp_path):
    log = delta.Log(tmp_path)
    log.commit(log.add_ids(1))
    log.commit(delta.protocol(), delta.metadata(), log.add_ids(2))
    table = open_table(library, tmp_path, library.context(threads=1))
    min(log.folder.iterdir()).write_text("{")
    for _ in range(2):
        assert look_up(library, table, "id = 2", limit=1)[0] == [2]


def test_scattered_strings_are_found_in_a_list(library, tmp_path):
    keys = ["k" * (i % 7) * 300 + str(i * 37 % 100) for i in range(100)]
    write_deltalake(tmp_path, pa.table({"id": range(100), "k": keys, "part": range(100)}),
                    partition_by=["part"])  # fmt: skip
    table = open_table(library, tmp_path)
    for i in range(0, 100, 9):
        low, high = sorted((keys[i], keys[99 - i]))
        for where, wanted in [
            (f"k IN ('{low}', '{high}')", lambda k, ends=(low, high): k in ends),
            (f"k > '{low}' AND k <= '{high}'", lambda k, a=low, b=high: a < k <= b),
            (f"k NOT BETWEEN '{low}' AND '{high}'", lambda k, a=low, b=high: not a <= k <= b),
        ]:
            ids = [number for number, key in enumerate(keys) if wanted(key)]
            assert sorted(look_up(library, table, where)[0]) == ids


@pytest.mark.parametrize("write", WRITERS)
def test_a_table_that_was_made_again_is_not_served_the_old_list(library, tmp_path, write):
    context, root = library.context(), tmp_path / "table"
    for shift in (0, 1000):
        write(root, shift)
        table = open_table(library, root, context)
        for _ in range(2):
            assert look_up(library, table, f"id = {shift + 51}")[0] == [shift + 51]
        assert statistics_of(scan_of(library, table)).columns["id"].minimum == (EXACT, shift)
        shutil.rmtree(root)


@pytest.mark.parametrize("write", [delta_commits, iceberg])
def test_a_list_serves_no_scan_with_other_credentials(library, tmp_path, write):
    write(tmp_path)
    table = open_table(library, tmp_path)
    look_up(library, table, "id = 51")
    assert reads_metadata(library, table, aws_access_key_id="a", aws_secret_access_key="b")


def test_a_list_that_is_too_large_is_read_each_time(library, tmp_path):
    log = delta.Log(tmp_path)
    stats = delta.statistics(1, {"id": -1}, {"id": -1})
    absent = [delta.add_of(f"{i:0>900}", stats=stats) for i in range(6000)]
    log.commit(delta.protocol(), delta.metadata(), *absent, log.add_ids(1, 2))
    table = open_table(library, tmp_path, library.context(memory_limit="16MiB"))
    for key in (1, 2, 1):
        assert look_up(library, table, f"id = {key}") == ([key], 1, 6000)
    assert reads_metadata(library, table)
    assert look_up(library, table, "id = 2", limit=1)[0] == [2]


def test_partition_values_follow_the_zone_of_each_scan(library, tmp_path):
    log = delta.Log(tmp_path)
    metadata = delta.metadata(delta.field("id"), delta.field("t", "timestamp"), partition_by=("t",))
    log.commit(
        delta.protocol(), metadata, log.add_ids(1, partitionValues={"t": "2024-01-01 02:00:00"})
    )
    table = open_table(library, tmp_path)
    midnight = "t = TIMESTAMP '2024-01-01 00:00:00'"
    for _ in range(2):
        assert look_up(library, table, midnight)[0] == []
        assert look_up(library, table, midnight, time_zone="+02:00")[0] == [1]


@pytest.mark.parametrize("seed", range(10))
def test_a_list_changes_no_split_and_no_metric(library, tmp_path, seed):
    random = Random(seed)
    delta_random.RandomTable(random, tmp_path)
    context = library.context()
    kept = open_table(library, tmp_path, context)

    def plan(table, where):
        scan = scan_of(library, table, where=where)
        return list(scan.splits()), metric(scan, "files_kept"), metric(scan, "files_pruned")

    for where in random_conditions(random, library.scan(tmp_path).read(), 40):
        assert plan(kept, where) == plan(open_table(library, tmp_path, context), where), where


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("where", ["id = 51", "other = -51"])
def test_a_late_filter_drops_files_by_their_statistics(library, tmp_path, write, where):
    write(tmp_path)
    scan = library.scan(tmp_path)
    stream = scan.stream()
    library.call("scan_narrow", scan.handle, where.encode())
    rows = pa.RecordBatchReader._import_from_c(addressof(stream)).read_all()
    assert rows["id"].to_pylist() == [50, 51]
    assert (metric(scan, "files_opened"), metric(scan, "files_pruned")) == (1, FILES - 1)


@pytest.mark.parametrize("write", [delta_commits, delta_checkpoint, iceberg])
def test_a_late_filter_needs_no_column_of_the_scan(library, tmp_path, write):
    write(tmp_path)
    scan = library.scan(tmp_path, columns="id", where="id BETWEEN 40 AND 69")
    library.call("scan_narrow", scan.handle, b"other = -51")
    assert scan.read()["id"].to_pylist() == [50, 51]
