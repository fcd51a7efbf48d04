import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from battery import claimed, declined_files, misspelt_table, total, wait_until

from scripts.spark.plugin import COMET_OFF, each, verdicts
from scripts.spark.session import configured

pytestmark = pytest.mark.releases("4.0", "4.1")
FILES, FILE_ROWS = 6, 1000


def executors_with_the_library(spark):
    """The workers run inside the session's JVM, so their executors are its children."""
    children = spark._jvm.ProcessHandle.current().children().toArray()
    found = []
    for child in children:
        # The JVM also runs brief commands, such as chmod.
        with suppress(FileNotFoundError, ProcessLookupError):
            if "liblakescan_jni.so" in Path(f"/proc/{child.pid()}/maps").read_text():
                found.append(child.pid())
    return found


def test_a_query_survives_the_loss_of_one_of_two_executors(cluster):
    table, ids = "iceberg.cluster.ids", range(FILES * FILE_ROWS)
    cluster.sql(
        f"CREATE TABLE {table} USING iceberg TBLPROPERTIES ('read.split.target-size' = 1000000)"
        f" AS SELECT * FROM range(0, {len(ids)}, 1, {FILES})"
    )
    # Each task dwells on one row of its batch, so that the kill finds it inside its scan.
    pause = f"reflect('java.lang.Thread', 'sleep', IF(id % {FILE_ROWS} = 500, 1500L, 0L))"
    frame = cluster.sql(f"SELECT id, {pause} FROM {table} WHERE id <> 7")

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(frame.collect)
        reading = {}

        def both_are_reading():
            reading.update(dict.fromkeys(executors_with_the_library(cluster)))
            return running.done() or len(reading) == 2

        wait_until(both_are_reading)
        _, just_begun = reading
        os.kill(just_begun, signal.SIGKILL)
        rows = running.result()

    assert sorted(row.id for row in rows) == [id for id in ids if id != 7]
    assert total(frame)["rows"] == len(rows)
    context = cluster._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    assert sum(job.numFailedTasks() for job in each(context.statusStore().jobsList(None))) >= 1


@pytest.mark.parametrize("settings", [{}, COMET_OFF], ids=["comet", "spark"])
def test_a_delta_scan_reaches_the_executors(cluster, fixture, tmp_path, settings):
    """With a deletion vector, a join's keys, and the reader for a file that is declined."""
    query = (
        "SELECT /*+ BROADCAST(side) */ label, side.*"
        f" FROM delta.`{fixture('large_deletion_vectors')}` JOIN {misspelt_table(tmp_path)} side"
        " USING (id) WHERE side.id % 100 = 1"
    )
    with configured(cluster, settings):
        frame = declined_files(cluster, "delta", 1, query)
    assert {verdict.feeds_comet for verdict in verdicts(frame)} == {not settings}


@pytest.mark.releases("4.1")
def test_an_executor_reads_a_shuffles_keys(cluster):
    for name, rows in {"few": 10, "many": 10_000}.items():
        cluster.sql(
            f"CREATE TABLE iceberg.cluster.{name} USING iceberg AS SELECT * FROM range({rows})"
        )
    query = (
        "SELECT id FROM iceberg.cluster.many JOIN iceberg.cluster.few USING (id)"
        " WHERE few.id % 4 = 1"
    )
    settings = {
        "spark.lakescan.joinWaitBytesPerCore": "0",
        "spark.sql.autoBroadcastJoinThreshold": "-1",
    }
    with configured(cluster, settings):
        assert total(claimed(cluster, "iceberg", query))["rows"] == 10 + 3
