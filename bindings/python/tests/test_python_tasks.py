"""Tasks that Python's threads take and decode."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_tables import SALES, by_id, run_python, write_sales

import lakescan

ROWS = pa.table({"id": range(1_500_000)})


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "large.parquet"
    pq.write_table(ROWS, path, row_group_size=200_000)
    return path


@pytest.mark.parametrize(
    "read",
    [
        lakescan.Task.to_arrow,
        pa.table,
        lambda task: pa.Table.from_batches(list(task), pa.schema(task)),
        lambda task: pl.DataFrame(task).to_arrow(),
    ],
)
def test_the_tasks_of_several_threads_are_the_stream(large, read):
    scan = lakescan.open(large).scan(where=lakescan.col("id") >= 10)
    tasks = scan.tasks(threads=4)
    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda _: [(task.index, read(task)) for task in tasks], range(4))
        indexes, parts = zip(*sorted(part for some in done for part in some), strict=True)
    assert indexes == tuple(range(len(parts)))
    assert len(parts) >= 4
    assert scan.metrics["rows"] == len(ROWS) - 10
    assert pa.concat_tables(parts) == ROWS.slice(10) == scan.to_arrow()
    assert list(tasks) == []


def test_the_library_starts_no_thread(large, sales):
    program = """
        import os, sys, lakescan, pyarrow
        threads = lambda: len(os.listdir("/proc/self/task"))
        pyarrow.array([1])
        before = threads()
        for path in sys.argv[1:]:
            scan = lakescan.open(path, options={"threads": 4}).scan()
            print(sum(len(batch) for task in scan.tasks() for batch in task), threads() - before)
        list(lakescan.open(sys.argv[1], options={"threads": 4}).scan().to_batches())
        print(threads() > before)
    """
    assert run_python(program, large, sales) == "1500000 0\n1000 0\nTrue\n"


def test_a_task_outlives_the_rest_and_is_read_once(sales):
    (task,) = lakescan.open(sales).scan(limit=600).tasks()
    assert len(task.to_arrow()) == 600
    with pytest.raises(lakescan.InvalidArgumentError, match="task 0 has been read"):
        task.to_arrow()
    with pytest.raises(lakescan.InvalidArgumentError, match="at least one"):
        lakescan.open(sales).scan().tasks(0)


def test_a_splits_tasks(sales):
    (split,) = lakescan.open(sales).scan().splits(1)
    assert by_id(pa.concat_tables(map(pa.table, split.scan().tasks()))) == SALES.to_pylist()


def test_a_failure_has_its_own_class(tmp_path):
    write_sales(tmp_path)
    (lost,) = tmp_path.glob("day=2024-01-03/*.parquet")
    lost.unlink()
    with pytest.raises(lakescan.NotFoundError, match=lost.name):
        [task.to_arrow() for task in lakescan.open(tmp_path).scan().tasks()]


def test_cancelling_stops_the_tasks(endless):
    scan = lakescan.open(endless).scan()
    tasks = scan.tasks()
    next(tasks).to_arrow()
    scan.cancel()
    with pytest.raises(lakescan.CancelledError):
        next(tasks).to_arrow()


def test_ctrl_c_stops_every_thread_even_between_tasks(endless):
    program = """
        import os, signal, sys, threading, time, lakescan
        from concurrent.futures import ThreadPoolExecutor
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scan = lakescan.open(sys.argv[1]).scan(where="word LIKE '%z%'")
        for pause in 0, 0.5:
            tasks, started = scan.tasks(2), threading.Event()
            def work():
                for task in tasks:
                    task.to_arrow()
                    started.set()
                    time.sleep(pause)
            with ThreadPoolExecutor(2) as pool:
                workers = [pool.submit(work) for _ in range(2)]
                try:
                    started.wait()
                    os.kill(os.getpid(), signal.SIGINT)
                    time.sleep(100)
                except KeyboardInterrupt:
                    print(*(type(worker.exception()).__name__ for worker in workers))
    """
    assert run_python(program, endless).split() == ["KeyboardInterrupt"] * 4
