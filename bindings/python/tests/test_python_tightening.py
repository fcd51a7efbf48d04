"""Filters and probes that come after the scan has been made."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from sample_tables import DOMAINS, MIXED, SALES, by_id, run_python

import lakescan
from lakescan import col


def test_another_thread_tightens_a_running_read(endless):
    scan = lakescan.open(endless).scan(["word"])
    batches = scan.to_batches()
    next(batches)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(scan.tighten, col("word") > "z").result()
    sum(map(len, batches))
    assert scan.metrics["files_opened"] < 100 or scan.metrics["row_groups_pruned"] > 19_000


def test_later_reads_of_every_kind_are_tightened(sales):
    table = lakescan.open(sales)
    scan = table.scan(["id"])
    scan.tighten("id >= 500")
    scan.tighten(col("city") == "Lima")
    expected = [{"id": i} for i in range(500, 1000, 5)]
    assert by_id(scan) == by_id(scan.to_polars()) == by_id(scan.to_dataset().to_table()) == expected
    assert scan.statistics().rows.precision == "bound"
    assert table.scan().count() == len(SALES)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda scan: scan.tighten(col("idd") > 1),
        lambda scan: scan.tighten(None),
        lambda scan: scan.tighten_by_probe("idd", pc.is_valid),
        lambda scan: scan.tighten_by_probe("id", None),
    ],
)
def test_a_wrong_call_leaves_the_scan_as_it_was(sales, wrong):
    scan = lakescan.open(sales).scan()
    with pytest.raises(lakescan.InvalidArgumentError):
        wrong(scan)
    assert by_id(scan) == SALES.to_pylist()


@pytest.mark.parametrize(
    "form",
    [
        lambda mask: mask,
        lambda mask: pa.array([True] * 3 + mask)[3:],
        lambda mask: pa.chunked_array([mask[:1], mask[1:]], pa.bool_()),
        lambda mask: pa.array([keep and None for keep in mask], pa.bool_()),
        np.array,
        pl.Series,
    ],
)
def test_each_form_of_mask(sales, form):
    scan = lakescan.open(sales).scan(["id"])
    scan.tighten_by_probe("id", lambda ids: form([i % 7 == 0 for i in ids.to_pylist()]))
    assert by_id(scan) == [{"id": i} for i in range(0, 1000, 7)]


@pytest.mark.parametrize("column", DOMAINS)
def test_a_probe_may_keep_the_arrays_that_it_gets(mixed, column):
    kept = []

    def keep_none(values):
        kept.append((values, repr(values.to_pylist())))
        return [False] * len(values)

    scan = lakescan.open(mixed).scan(["id"])
    scan.tighten_by_probe(col(column), keep_none)
    assert scan.to_arrow() == MIXED.filter(MIXED[column].is_null()).select(["id"])
    lakescan.open(mixed).scan().to_arrow()  # which uses the library's buffers again
    assert all(repr(values.to_pylist()) == then for values, then in kept)
    seen = pa.chunked_array(values for values, _ in kept).drop_null()
    assert set(map(repr, seen.to_pylist())) == set(map(repr, MIXED[column].drop_null().to_pylist()))


def test_a_probes_exception_reaches_the_reader(sales):
    def fail(values):
        raise ZeroDivisionError("no luck")

    scan = lakescan.open(sales, options={"threads": 3}).scan()
    scan.tighten_by_probe("id", fail)
    for read in (
        scan.to_arrow,
        scan.to_polars,
        lambda: list(scan.to_batches()),
        lambda: [task.to_arrow() for task in scan.tasks()],
    ):
        with pytest.raises(ZeroDivisionError, match="no luck") as raised:
            read()
        assert raised.traceback[-1].name == "fail"
    with pytest.raises(pa.ArrowInvalid, match=r"probe.*ZeroDivisionError.*no luck"):
        pa.table(scan)


@pytest.mark.parametrize("probe", [lambda ids: [True], lambda ids: ids])
def test_a_wrong_mask(sales, probe):
    scan = lakescan.open(sales).scan()
    scan.tighten_by_probe("id", probe)
    with pytest.raises(lakescan.InvalidArgumentError, match="booleans"):
        scan.to_arrow()


def test_a_probe_that_holds_its_scan_is_freed_but_not_while_a_stream_needs_it(sales):
    class Join:
        def probe(self, ids):
            return pc.less(ids, 3)

    join = Join()
    join.scan = lakescan.open(sales).scan()
    join.scan.tighten_by_probe("id", join.probe)
    reader, alive = pa.RecordBatchReader.from_stream(join.scan), weakref.ref(join)
    del join
    gc.collect()
    assert len(reader.read_all()) == 3
    del reader
    gc.collect()
    assert alive() is None


PROBED = """
    import gc, sys, threading, time, lakescan, pyarrow as pa
    in_worker = threading.Event()
    def probe(words):
        if threading.current_thread() is not threading.main_thread():
            in_worker.set()
            in_probe()
        return words.is_valid()
    def started():
        in_worker.clear()
        scan = lakescan.open(sys.argv[1], options={"threads": 4}).scan()
        scan.tighten_by_probe("word", probe)
        reader = pa.RecordBatchReader.from_stream(scan)
        while not in_worker.is_set():
            reader.read_next_batch()
        return reader
"""


def test_a_stream_is_released_and_python_exits_while_probes_run(endless):
    program = f"""{PROBED}
    in_probe = lambda: time.sleep(0.02)
    for _ in range(3):
        started()
    left_open = started()
    print("done")
    """
    assert run_python(program, endless) == "done\n"


def test_a_stream_is_released_within_its_own_probe(endless):
    program = f"""{PROBED}
    held, handed_over, released = [], threading.Event(), threading.Event()
    def in_probe():
        if handed_over.wait(0.05):
            held.clear()
            released.set()
    while not released.wait(0.2):
        handed_over.clear()
        held.append(started())
        handed_over.set()
    print("done")
    """
    assert run_python(program, endless) == "done\n"
