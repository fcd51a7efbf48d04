"""Threads, signals, forks and splits. A read of `endless` ends only by being stopped."""

import multiprocessing
import pickle
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_tables import DAYS, SALES, by_id, run_python
from support.spark_answers import FIXTURES, ROOT_MARKER, assert_same_rows, extract

import lakescan

NO_ROW = "word LIKE '%z%'"


def wait_until_reading(scan):
    while scan.metrics["files_opened"] == 0:
        time.sleep(0.001)


@pytest.mark.parametrize("read", [lakescan.Scan.count, pa.table, pl.DataFrame])
def test_other_threads_run_during_a_read_and_can_cancel_it(endless, read):
    scan = lakescan.open(endless).scan(where=NO_ROW)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read, scan)
        wait_until_reading(scan)
        scan.cancel()
        with pytest.raises(Exception, match="cancelled"):
            reading.result()


def test_threads_share_a_scan(sales):
    scan = lakescan.open(sales).scan(options={"batch_rows": 10})
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: by_id(scan.to_arrow()), range(8)))
    assert results == [SALES.to_pylist()] * 8


INTERRUPTED = """
    import os, signal, sys, threading, time
    import duckdb, lakescan, polars as pl, pyarrow as pa

    def signal_once_reading(scan, number=signal.SIGINT):
        def send():
            while scan.metrics["files_opened"] == 0:
                time.sleep(0.001)
            os.kill(os.getpid(), number)
        threading.Thread(target=send).start()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    table = lakescan.open(sys.argv[1])
"""


def test_ctrl_c_stops_every_kind_of_read_and_spares_the_scan(endless):
    program = f"""{INTERRUPTED}
    Scan = lakescan.Scan
    batches = lambda scan: list(scan.to_batches())
    for read in Scan.count, Scan.to_arrow, Scan.to_pandas, Scan.to_polars, batches, pa.table:
        scan = table.scan(where={NO_ROW!r})
        signal_once_reading(scan)
        try:
            read(scan)
        except KeyboardInterrupt:
            print(scan.metrics["files_opened"] < 10_000, scan.explain()["files kept"])
    """
    assert run_python(program, endless) == "True 20001\n" * 6


def test_ctrl_c_stops_engines_though_they_may_raise_before_python_does(endless):
    program = f"""{INTERRUPTED}
    for read in (
        pl.DataFrame,
        lambda scan: scan.to_lazy_frame().collect(),
        lambda scan: duckdb.from_arrow(scan.to_dataset()).max("word").fetchall(),
    ):
        scan = table.scan(where={NO_ROW!r})
        signal_once_reading(scan)
        try:
            try:
                read(scan)
            finally:
                time.sleep(0)
        except (KeyboardInterrupt, RuntimeError) as error:
            print("interrupt" in repr(error).lower(), scan.metrics["files_opened"] < 10_000)
    """
    assert run_python(program, endless) == "True True\n" * 3


def test_a_handler_of_the_programs_own_decides(endless):
    program = f"""{INTERRUPTED}
    heard = []
    signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    scan = table.scan(["flag"], limit=300_000_000)
    signal_once_reading(scan)
    print(len(scan.to_arrow()), heard)

    def time_out(*_):
        raise TimeoutError
    signal.signal(signal.SIGALRM, time_out)
    scan = table.scan([], "word LIKE '%000%'")
    signal_once_reading(scan, signal.SIGALRM)
    try:
        scan.to_arrow()
    except TimeoutError:
        print(scan.metrics["files_opened"] < 10_000)
    """
    assert run_python(program, endless) == "300000000 [True]\nTrue\n"


def test_ctrl_c_spares_a_read_in_the_background(endless):
    program = f"""{INTERRUPTED}
    from concurrent.futures import ThreadPoolExecutor
    behind, ahead = table.scan(where={NO_ROW!r}), table.scan(where={NO_ROW!r})
    reading = ThreadPoolExecutor().submit(behind.count)
    signal_once_reading(ahead)
    try:
        ahead.count()
    except KeyboardInterrupt:
        opened = behind.metrics["files_opened"]
        while behind.metrics["files_opened"] < opened + 20 and not reading.done():
            time.sleep(0.001)
        print(reading.done())
    behind.cancel()
    print(type(reading.exception()).__name__)
    """
    assert run_python(program, endless) == "False\nCancelledError\n"


def test_a_forked_child_reads_while_its_parent_does(sales, endless):
    program = f"""
    import os, sys, threading, time, lakescan
    scan = lakescan.open(sys.argv[1]).scan(where="city = 'Lima'")
    started = scan._source.batches()
    next(started)
    busy = lakescan.open(sys.argv[2]).scan(where={NO_ROW!r})
    threading.Thread(target=busy.count, daemon=True).start()
    for _ in range(10):
        time.sleep(0.005)
        if os.fork() == 0:
            print(scan.count(), lakescan.open(sys.argv[1]).scan(where="id < 9").count())
            try:
                next(started)
            except lakescan.InvalidArgumentError as error:
                print("fork" in str(error))
            sys.exit()
        assert os.wait()[1] == 0
    """
    assert run_python(program, sales, endless) == "200 9\nTrue\n" * 10


def test_another_process_reads_splits(sales):
    scan = lakescan.open(sales).scan(["id", "day"], "id >= 250", options={"batch_rows": 100})
    splits = scan.splits()
    assert len(splits) == DAYS - 1
    assert sorted(split.paths[0] for split in splits) == sorted(f["path"] for f in scan.files())
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        parts = list(pool.map(pa.table, splits))
    assert by_id(pa.concat_tables(parts)) == SALES.slice(250).select(["id", "day"]).to_pylist()
    assert {part["id"].num_chunks for part in parts} == {3}


def test_even_splits_cut_a_large_file(tmp_path):
    rows = pa.table({"id": range(600_000)})
    path = tmp_path / "large.parquet"
    pq.write_table(rows, path, row_group_size=50_000, compression="none", use_dictionary=False)
    splits = pickle.loads(pickle.dumps(lakescan.open(path).scan().splits(3)))
    assert [split.scan({"threads": 1}).count() for split in splits] == [200_000] * 3
    assert pa.concat_tables(map(pa.table, splits)).sort_by("id") == rows
    assert repr(splits[0]) == f"<lakescan.Split {path}, {splits[0].size:,} bytes>"


def test_splits_that_the_first_release_pickled_give_spark_s_rows(tmp_path):
    name = "row_tracking_deletion_vectors"
    extract(FIXTURES, name, tmp_path)
    # Protocol 0 is text without lengths, so a path can be replaced in it.
    stored = (FIXTURES / "splits" / f"{name}.pickle").read_bytes()
    splits = pickle.loads(stored.replace(ROOT_MARKER.encode(), bytes(tmp_path)))
    rows = pa.concat_tables(map(pa.table, splits))
    assert_same_rows(rows, pa.ipc.open_file(tmp_path / "answers/latest.arrow").read_all())
    assert max(map(len, rows.to_batches())) <= 7  # the batch_rows that they carry


def test_splits_of_changes_and_of_nothing(sales):
    table = lakescan.open(sales)
    (split,) = table.changes(2).splits(1)
    assert sorted(pa.table(split)["_commit_version"].to_pylist()) == [2] * 250 + [3] * 250
    assert split.scan().to_lazy_frame().filter(pl.col("id") < 510).collect().height == 10
    assert table.scan(where="id < 0").splits() == table.scan(where="id < 0").splits(2) == []


def test_what_cannot_be_split_or_pickled_says_so(sales):
    table = lakescan.open(sales)
    with pytest.raises(lakescan.InvalidArgumentError, match="limit"):
        table.scan(limit=5).splits()
    with pytest.raises(lakescan.InvalidArgumentError, match="0 splits"):
        table.scan().splits(0)
    for thing in table, table.scan():
        with pytest.raises(TypeError, match=r"splits\(\)"):
            pickle.dumps(thing)
