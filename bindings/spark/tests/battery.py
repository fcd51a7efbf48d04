"""Runs a query with the plugin on and off. Spark's own reader supplies the answer."""

import re
import time
from collections import Counter
from pathlib import Path

from support.delta_log import Log, field, legacy_protocol, metadata

from scripts.spark.plugin import COMET_OFF, OFF, RELEASE, each, verdicts
from scripts.spark.session import configured

MICROSECONDS = "yyyy-MM-dd HH:mm:ss.SSSSSS"
# Python's own types would lose NaN's equality and ancient times.
AS_JSON = (
    "to_json(struct(*), map('ignoreNullFields', 'false',"
    f" 'timestampFormat', '{MICROSECONDS}', 'timestampNTZFormat', '{MICROSECONDS}'))"
)
ROW_MODE = {"spark.sql.codegen.wholeStage": "false", "spark.sql.adaptive.enabled": "false"}
# Compiling each query a second time would only slow the battery down.
QUICK = ROW_MODE
if RELEASE == "3.4":  # Delta 2.4 cannot mark deleted rows in a batch that is read row by row.
    QUICK, ROW_MODE = {}, ROW_MODE | {"spark.sql.parquet.enableVectorizedReader": "false"}


def run(spark, query):
    """`query` is SQL, or a function that makes a frame. Gives the sorted rows and the frame."""
    frame = (spark.sql(query) if isinstance(query, str) else query()).selectExpr(AS_JSON)
    return sorted(row[0] for row in frame.collect()), frame


def compare(spark, query, empty):
    with configured(spark, OFF | COMET_OFF | QUICK):
        expected, plain = run(spark, query)
    assert "Lakescan" not in plain._jdf.queryExecution().executedPlan().toString()
    assert bool(expected) != empty
    rows, frame = run(spark, query)
    assert rows == expected
    assert open_scans(spark) == 0
    if has_comet(spark):
        check_feeds(frame)
    return frame


def has_comet(spark):
    # This conversion makes Comet switch itself off.
    converts = spark.conf.get("spark.sql.parquet.int96TimestampConversion") == "true"
    is_on = spark.conf.get("spark.comet.enabled", "true") == "true" and not converts
    return is_on and "Comet" in spark.conf.get("spark.plugins", "")


def comets_explanation(frame):
    explainer = frame.sparkSession._jvm.org.apache.comet.ExtendedExplainInfo()
    return explainer.generateExtendedInfo(frame._jdf.queryExecution().executedPlan())


def check_feeds(frame):
    """A scan feeds Comet, or Comet's explanation says why not."""
    query = frame._jdf.queryExecution().optimizedPlan()
    read = " ".join(leaf.schema().json() for leaf in each(query.collectLeaves()))
    has_obstacle = "input_file_" in query.toString() or "variant" in read.lower()
    for verdict in verdicts(frame):
        if not verdict.feeds_comet:
            assert f"Lakescan {verdict.text}" in comets_explanation(frame)
            assert verdict.text.startswith("declined") or has_obstacle


def total(frame):
    return sum((Counter(verdict.metrics) for verdict in verdicts(frame)), Counter())


def claimed(spark, table_format, query, empty=False):
    """Equal rows, and all scans ours. Gives the frame that has run."""
    frame = compare(spark, query, empty)
    assert {verdict.text for verdict in verdicts(frame)} == {f"reads {table_format}"}
    assert empty or total(frame)["rows"] > 0
    assert total(frame)["files_declined"] == 0
    return frame


def declined_files(spark, table_format, count, query):
    """Equal rows from a scan of ours that leaves `count` files to the connector."""
    frame = compare(spark, query, empty=False)
    assert {verdict.text for verdict in verdicts(frame)} == {f"reads {table_format}"}
    assert total(frame)["files_declined"] == count
    return frame


def declined(spark, table_format, reason, query, empty=False):
    frame = compare(spark, query, empty)
    texts = {verdict.text for verdict in verdicts(frame)}
    assert texts == {f"declined {table_format}: {reason}"}
    return frame


def misspelt_table(folder):
    """Delta, in three files. One of 20,000 rows is declined for the letter case of a column."""
    log = Log(folder)
    files = [
        log.add({"id": range(rows), name: list(map(str, range(rows)))})
        for name, rows in [("téxt", 2), ("TÉXT", 20_000), ("téxt", 2)]
    ]
    log.commit(legacy_protocol(1, 2), metadata(field("id"), field("téxt", "string")), *files)
    return f"delta.`{folder}`"


def plugin_class(spark, name):
    loader = spark._jvm.Thread.currentThread().getContextClassLoader()
    return loader.loadClass(f"lakescan.spark.{name}")


def open_scans(spark):
    return plugin_class(spark, "scan.NativeScan$").getField("MODULE$").get(None).open()


def process_folder(spark):
    return Path(f"/proc/{spark._jvm.ProcessHandle.current().pid()}")


def open_data_files(spark):
    descriptors = (process_folder(spark) / "fd").iterdir()
    return [file for file in map(Path.resolve, descriptors) if file.suffix == ".parquet"]


def verdicts_during(spark, action):
    """Of all the scans that a command or a stream runs, from the graphs of its stages."""
    context = spark._jsc.sc()
    first = context.dagScheduler().numTotalJobs()
    action()
    context.listenerBus().waitUntilEmpty()
    draw = spark._jvm.org.apache.spark.ui.scope.RDDOperationGraph.makeDotFile
    graphs = [
        draw(graph)
        for job in range(first, context.dagScheduler().numTotalJobs())
        for graph in each(context.statusStore().operationGraphForJob(job))
    ]
    return set(re.findall(r'label="Lakescan (.*?) \[\d+\]', "\n".join(graphs)))


def changes_alike(spark, table_format, reason, ours, sparks, statements):
    """Runs each statement on one of two equal tables with the plugin, and on the other without."""
    for statement in statements:
        with configured(spark, OFF):
            spark.sql(statement.format(sparks))
        seen = verdicts_during(spark, lambda text=statement: spark.sql(text.format(ours)))
        assert all(text.startswith(f"declined {table_format}: {reason}") for text in seen), seen
        # Hudi merges by upserting the source, without a scan of the target.
        assert seen or (table_format, statement[:5]) == ("hudi", "MERGE")
    with configured(spark, OFF):
        expected, _ = run(spark, f"SELECT id, part, amount FROM {sparks}")
        assert run(spark, f"SELECT id, part, amount FROM {ours}")[0] == expected
    assert sum('"amount":-' in row for row in expected) == 4
    assert len(expected) == 13


# For a table of the ids 0 to 11.
DML_ROWS = (
    "SELECT int(id) AS id, string(id % 2) AS part, id * 10 AS amount FROM range({}, {}, 1, 1)"
)
DML = [
    "DELETE FROM {} WHERE amount = 30",
    "UPDATE {} SET amount = -1 WHERE id IN (4, 6)",
    f"MERGE INTO {{}} target USING ({DML_ROWS.format(10, 14)}) source ON target.id = source.id"
    " WHEN MATCHED THEN UPDATE SET amount = -source.amount WHEN NOT MATCHED THEN INSERT *",
]


def prunes_dynamically(spark, table_format, table, column, value, adaptive):
    """Only a join's other side knows the partition. Gives how many files were opened."""
    side = f"SELECT IF(id = 1, {value}, NULL) AS key, id AS rank FROM range(0, 3, 1, 1)"
    query = (
        f"SELECT /*+ BROADCAST(side) */ facts.id FROM {table} facts"
        f" JOIN ({side}) side ON facts.{column} = side.key WHERE side.rank < 2"
    )
    with configured(spark, {"spark.sql.adaptive.enabled": str(adaptive).lower()}):
        frame = claimed(spark, table_format, query)
        assert "ReusedExchange" in frame._jdf.queryExecution().executedPlan().toString()
    return total(frame)["files_opened"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
