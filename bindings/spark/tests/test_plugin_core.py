"""What all formats share: switches, EXPLAIN, metrics, file access and failures."""

import itertools
import re
import time
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import web_hdfs
from battery import (
    claimed,
    declined,
    open_data_files,
    open_scans,
    total,
    verdicts_during,
    wait_until,
)
from pyspark.sql.functions import udf

from scripts.spark.plugin import each, verdicts
from scripts.spark.session import configured

GROUPS, GROUP_ROWS = 40, 500


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with web_hdfs.serve(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def remote(server):
    """A table whose one file lies behind the server. Each row group takes a request of its own."""
    ids = range(GROUPS * GROUP_ROWS)
    filler = {name: [f"{name}{id:0300}" for id in ids] for name in "ab"}
    rows = pa.table({"id": ids, "text": map(str, ids), **filler})
    layout = deltalake.WriterProperties(
        max_row_group_size=GROUP_ROWS,
        data_page_row_count_limit=20,
        write_batch_size=20,
        compression="UNCOMPRESSED",
        default_column_properties=deltalake.ColumnProperties(dictionary_enabled=False),
    )
    deltalake.write_deltalake(server.root, rows, writer_properties=layout)
    (commit,) = server.root.glob("_delta_log/*.json")
    commit.write_text(commit.read_text().replace('"path":"', f'"path":"{server.url}/'))
    return f"delta.`{server.root}`"


def test_files_are_read_by_hadoops_client(spark, remote):
    frame = claimed(spark, "delta", f"SELECT text, input_file_name() FROM {remote} WHERE id = 77")
    assert "webhdfs://127.0.0.1" in frame.first()[0]


def test_small_pages_do_not_each_cost_a_request(spark, server, remote, monkeypatch):
    query = f"SELECT bit_xor(xxhash64(*)) FROM {remote}"
    claimed(spark, "delta", query)
    reads = []
    monkeypatch.setattr(server, "before_read", lambda: reads.append(1))
    frame = spark.sql(query)
    frame.collect()
    assert len(reads) < total(frame)["requests"] / 4


def test_the_clients_own_error_reaches_the_user(spark, server, remote, monkeypatch):
    reads = itertools.count()
    monkeypatch.setattr(server, "before_read", lambda: next(reads) > 5 and "the token has expired")
    with pytest.raises(Exception, match="AccessControlException: the token has expired"):
        spark.sql(f"SELECT max(text || id) FROM {remote}").collect()
    assert open_scans(spark) == 0


def test_a_killed_task_stops_inside_its_scan(spark, server, remote, monkeypatch):
    """No row matches, so the library would not return before the end of the file."""
    reads = []
    monkeypatch.setattr(server, "before_read", lambda: reads.append(time.sleep(0.2)))

    def query():
        spark.sparkContext.setJobGroup("doomed", "", interruptOnCancel=False)
        spark.sql(f"SELECT id FROM {remote} WHERE text LIKE '%x%'").collect()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(query)
        wait_until(lambda: len(reads) > 3)
        assert open_scans(spark) == 1
        spark.sparkContext.cancelJobGroup("doomed")
        assert "cancelled" in str(running.exception())
    wait_until(lambda: open_scans(spark) == 0)
    assert len(reads) < GROUPS / 2


@pytest.fixture(scope="module")
def local_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    deltalake.write_deltalake(folder, pa.table({"id": range(100_000)}))
    return folder


@pytest.fixture(params=["delta", "iceberg"])
def local(request, spark, local_folder):
    """A format, and a table of it with several batches."""
    if request.param == "delta":
        return "delta", f"delta.`{local_folder}`"
    spark.sql(
        "CREATE TABLE IF NOT EXISTS iceberg.core.ids USING iceberg AS SELECT * FROM range(100000)"
    )
    return "iceberg", "iceberg.core.ids"


def test_a_damaged_file_is_named(spark, tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"id": range(1000)}))
    (file,) = tmp_path.glob("*.parquet")
    file.write_bytes(b"PAR1" + b"\xff" * 100 + file.read_bytes()[104:])
    with pytest.raises(Exception, match=f"LakescanException: .*{file.name}"):
        spark.sql(f"SELECT * FROM delta.`{tmp_path}`").collect()
    assert open_scans(spark) == 0
    assert not open_data_files(spark)


def test_explain_shows_the_verdict_before_a_run(spark, local):
    table_format, table = local
    switch = f"spark.lakescan.{table_format}.enabled"

    def explain(mode):
        return spark.sql(f"EXPLAIN {mode} SELECT id % 2, sum(id) FROM {table} GROUP BY 1").first()[
            0
        ]

    assert f"Lakescan reads {table_format}" in explain("")
    with configured(spark, {switch: "FALSE"}):
        for mode in ["", "FORMATTED"]:
            assert f"declined {table_format}: {switch} is false" in explain(mode)
        declined(spark, table_format, f"{switch} is false", f"SELECT * FROM {table} LIMIT 1")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("enabled", "flase", "spark.lakescan.enabled must be true or false, not 'flase'"),
        ("iceberg.enabled", "on", "spark.lakescan.iceberg.enabled must be true or false, not 'on'"),
        ("detla.enabled", "false", "spark.lakescan.detla.enabled is not one of"),
    ],
)
def test_a_misspelt_switch_is_an_error(spark, local_folder, key, value, message):
    spark.sql(f"SET spark.lakescan.{key} = {value}")
    try:
        with pytest.raises(Exception, match=message):
            spark.sql(f"SELECT * FROM delta.`{local_folder}`").collect()
    finally:
        spark.sql(f"RESET spark.lakescan.{key}")


@pytest.mark.parametrize(
    ("entry", "content", "reason"),
    [
        ("build.properties", "spark=2.4", "this jar is for Spark 2.4, not "),
        ("libraries.txt", "absent.so", "the library does not load: .* has no absent.so for linux"),
    ],
)
def test_a_jar_for_elsewhere_declines(spark, local_folder, tmp_path, entry, content, reason):
    """A class loader of its own stands in for another session."""
    with ZipFile(spark.conf.get("spark.jars")) as jar, ZipFile(tmp_path / "jar", "w") as other:
        for name in jar.namelist():
            other.writestr(name, content if name.endswith(entry) else jar.read(name))
    java, array = spark._jvm.java, spark.sparkContext._gateway.new_array
    urls, arguments = array(java.net.URL, 1), array(java.lang.Object, 1)
    urls[0], arguments[0] = java.net.URL((tmp_path / "jar").as_uri()), spark._jsparkSession
    rule = java.net.URLClassLoader(urls).loadClass("lakescan.spark.plan.ClaimRule")
    plan = spark.sql(f"SELECT * FROM delta.`{local_folder}`")._jdf.queryExecution().sparkPlan()
    instance, arguments[0] = rule.getConstructors()[0].newInstance(arguments), plan
    # Py4J would confuse the methods of classes that share a name.
    apply = next(method for method in rule.getDeclaredMethods() if method.getName() == "apply")
    decided = java.util.Objects.toString(apply.invoke(instance, arguments))
    assert re.search(f"Lakescan declined delta: {reason}", decided)


def test_rows_outlive_their_batches(spark, local_folder, tmp_path):
    """Through a cache, a write and a Python worker, each of which takes them in its own way."""
    rows = spark.read.format("delta").load(str(local_folder))
    expected = sum(range(100_000))

    def check():
        rows.write.parquet(str(tmp_path / "copy"))
        assert sum(pq.read_table(tmp_path / "copy")["id"].to_pylist()) == expected
        assert (
            rows.select(udf(lambda id: -id, "long")("id")).groupBy().sum().first()[0] == -expected
        )
        assert rows.cache().groupBy().sum().first()[0] == expected
        rows.unpersist()

    assert verdicts_during(spark, check) == {"reads delta"}


def test_other_sources_are_left_alone(spark, local_folder):
    (file,) = local_folder.glob("*.parquet")
    frame = spark.read.schema("id LONG").parquet(str(file))
    assert not verdicts(frame)


def test_metrics_are_in_the_sql_ui(spark, local):
    spark.sql(f"SELECT sum(id) FROM {local[1]} WHERE id >= 98765").collect()
    spark._jsc.sc().listenerBus().waitUntilEmpty()
    store = spark._jsparkSession.sharedState().statusStore()
    *_, (execution, node) = (
        (run.executionId(), node)
        for run in each(store.executionsList(max(store.executionsCount() - 9, 0), 9))
        for node in each(store.planGraph(run.executionId()).allNodes())
        if node.name().endswith("Lakescan")
    )
    wait_until(lambda: store.execution(execution).get().completionTime().isDefined())
    values = {pair._1(): pair._2() for pair in each(store.executionMetrics(execution).toList())}
    shown = {metric.name(): values.get(metric.accumulatorId()) for metric in each(node.metrics())}
    assert shown["rows"] == "1,235"
    assert shown["files opened"] == "1"
    assert shown["bytes read"].endswith("KiB")
    assert shown["peak native memory"].endswith("iB")
