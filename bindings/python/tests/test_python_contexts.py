"""What tables share: the cache, the memory limit and the threads."""

import pytest
from sample_tables import KEYS, run_python

import lakescan
from lakescan import col


@pytest.mark.parametrize("by", ["options", "function"])
def test_a_second_look_up_and_a_second_scan_replay_no_log(s3, by):
    if by == "options":
        table = lakescan.open("s3://lake/sales", options=s3.options | KEYS)
    else:
        table = lakescan.open("s3://lake/sales", options=s3.options, credentials=lambda _: KEYS)
    assert len(table.scan(where=col("id") == 1).to_arrow()) == 1
    assert any("_delta_log" in request.path for request in s3.requests)
    for where, rows in (col("id") == 2, 1), (None, 1000):
        s3.requests.clear()
        scan = table.scan(where=where)
        assert len(scan.to_arrow()) == rows
        assert scan.metrics["cache_hits"] > 0
        # One request shows that the newest commit is still the same file.
        assert sum(not request.path.endswith(".parquet") for request in s3.requests) == 1


def test_tables_that_agree_share_a_cache(s3):
    def hits(memory_limit):
        options = s3.options | KEYS | {"memory_limit": memory_limit}
        scan = lakescan.open("s3://lake/sales", options=options).scan()
        scan.to_arrow()
        return scan.metrics["cache_hits"]

    first = hits("301MB")
    assert hits("301MB") > first == hits("302MB")


def test_paused_streams_of_many_tables_share_the_memory_limit(endless):
    program = """
        import re, sys, time, lakescan, pyarrow
        def megabytes():
            return int(re.search(r"RssAnon:(.*) kB", open("/proc/self/status").read())[1]) >> 10
        options = {"memory_limit": "64MB", "threads": 4, "batch_rows": 1000}
        before, streams = megabytes(), []
        for _ in range(30):
            streams.append(lakescan.open(sys.argv[1], options=options).scan().to_batches())
            next(streams[-1])
            time.sleep(0.02)
        print(megabytes() - before)
    """
    # With a limit of its own, each would hold about 30 MB.
    assert int(run_python(program, endless)) < 300


def test_the_default_context_keeps_to_the_processors_that_it_may_use(endless):
    program = """
        import os, sys, lakescan
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(lakescan.open(sys.argv[1]).scan(where="word < 'f'", limit=500_000).count())
        print(len(os.listdir("/proc/self/task")))
    """
    assert run_python(program, endless) == "500000\n1\n"
