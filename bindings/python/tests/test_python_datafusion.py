"""DataFusion's table provider: its rows against DataFusion's on the same rows in memory, and its
savings by the scan's metrics."""

import doctest
import re
import shutil
import sys
import threading

import datafusion
import deltalake
import lakescan_datafusion
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet
import pytest
from sample_tables import KEYS, MIXED, ROOT, SALES, run_python
from support.mock_server import Server
from support.mock_store import FolderStore

import lakescan

FRUITLESS = "SELECT word FROM t WHERE word LIKE '%x%y%'"
SOME_IDS = pa.table({"k": [3, 4, 998, None], "town": ["Lima", None, "Osaka", "Lima"]})


def session(**settings):
    config = datafusion.SessionConfig().with_target_partitions(3).with_batch_size(64)
    for key, value in settings.items():
        config = config.set(f"datafusion.optimizer.{key}", str(value))
    context = datafusion.SessionContext(config)
    context.register_record_batches("keys", [SOME_IDS.to_batches()])
    return context


def through_lakescan(source, **settings):
    context = session(**settings)
    lakescan.register(context, "t", source)
    return context


def in_memory(rows):
    context = session(enable_dynamic_filter_pushdown="false")
    context.register_record_batches("t", [rows.to_batches()])
    return context


def answer(context, sql):
    return sorted(map(repr, context.sql(sql).to_pylist()))


def plan(context, sql):
    return context.sql(sql).execution_plan().display_indent()


def test_the_manual(sales, s3, rest, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
    given = {"catalog_url": rest.url, "client": "id:hush"}
    monkeypatch.chdir(sales.parent)
    text = re.sub(r"^```.*", "", (ROOT / "docs/datafusion.md").read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, given, "datafusion.md", None, 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.DocTestRunner(verbose=False, optionflags=flags).run(examples)
    assert (failed, tried) == (0, text.count("\n>>> "))


@pytest.mark.parametrize("strings", [None, "plain", "dictionary"])
def test_every_type_arrives(mixed, strings):
    scan = lakescan.open(mixed).scan(options={"strings": strings} if strings else {})
    context = through_lakescan(scan)
    for sql in "SELECT * FROM t", "SELECT * FROM t WHERE text > 'a' AND id % 3 = 0":
        assert answer(context, sql) == answer(in_memory(MIXED), sql)
    kind = context.table("t").schema().field("text").type
    assert (kind == pa.string_view()) == (strings is None)


@pytest.mark.parametrize(
    "condition",
    [
        "double < 1",
        "NOT (single >= 0.1)",
        "double IN (0.0, 2, 3, 4)",
        "double NOT IN (-0.0, 2, 3, 4)",
        "point.x = 1",
        "upper(text) = 'Z' OR id < 3",
        "(id < 50 AND upper(text) = 'A') OR id = 199",
        "(id < 50 AND point.x % 2 = 0) OR id = 199",
        "(text NOT IN (NULL, 'a')) IS FALSE",
        "twice(id) = 8",
        "id > (SELECT max(k) - 990 FROM keys)",
        "id IN (SELECT k FROM keys) OR tiny = 1",
        "EXISTS (SELECT 1 FROM keys WHERE k = id) OR tiny = 1",
        "id > ANY (SELECT k FROM keys)",
        "array_has(numbers, 3)",
        "array_any_match(numbers, x -> x > 3)",
        "instant < now() - INTERVAL '1' DAY",
    ],
)
def test_any_filter_crosses(mixed, condition):
    def twice(values):
        return pyarrow.compute.multiply(values, 2)

    contexts = through_lakescan(lakescan.open(mixed)), in_memory(MIXED)
    for context in contexts:
        context.register_udf(datafusion.udf(twice, [pa.int64()], pa.int64(), "immutable", "twice"))
        context.sql("SET datafusion.sql_parser.dialect = 'databricks'").collect()
    ours, theirs = (answer(each, f"SELECT id FROM t WHERE {condition}") for each in contexts)
    assert ours == theirs


def test_a_scan_keeps_its_own_columns_filter_and_limit(sales):
    table = lakescan.open(sales)
    context = through_lakescan(table.scan(columns=["id"], where="id < 10"))
    assert context.sql("SELECT * FROM t WHERE id > 8").to_pylist() == [{"id": 9}]
    limited = table.scan(limit=300)
    for sql in "SELECT id FROM t WHERE id % 250 > 40", "SELECT id FROM keys JOIN t ON k = id":
        assert answer(through_lakescan(limited), sql) == answer(in_memory(limited.to_arrow()), sql)


def test_exact_statistics_answer_without_a_scan(sales):
    context = through_lakescan(lakescan.open(sales))
    for sql, scans in [
        ("SELECT count(*), count(city), min(id), max(day) FROM t", False),
        ("SELECT count(*), max(id) FROM t WHERE day = '2024-01-02'", False),
        ("SELECT count(*), max(id) FROM t WHERE id < 300", True),
        ("SELECT max(city) FROM t", True),
        ("SELECT min(amount) FROM t", True),
    ]:
        assert answer(context, sql) == answer(in_memory(SALES), sql)
        assert ("LakescanExec" in plan(context, sql)) == scans


@pytest.mark.parametrize("threshold", [0, 1 << 20])
@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT id FROM keys JOIN t ON k = id", 3),
        ("SELECT id FROM t WHERE id IN (SELECT k FROM keys)", 3),
        ("SELECT k, city FROM keys LEFT JOIN t ON k = id", 3),
        ("SELECT k FROM keys JOIN t ON (k IS NOT DISTINCT FROM id)", 3),
        ("SELECT n FROM keys JOIN (SELECT id AS i, count(*) n FROM t GROUP BY id) ON k = i", 3),
        ("SELECT id FROM keys JOIN t ON k = id WHERE town = 'nowhere'", 0),
        ("SELECT k, id FROM keys RIGHT JOIN t ON k = id", 1000),
    ],
)
def test_a_join_s_keys_reach_the_scan(sales, sql, rows, threshold):
    scan = lakescan.open(sales).scan()
    context = through_lakescan(
        scan,
        join_reordering=str(" IN " in sql).lower(),
        hash_join_single_partition_threshold=threshold,
        hash_join_single_partition_threshold_rows=threshold,
    )
    assert answer(context, sql) == answer(in_memory(SALES), sql)
    # One partition of a partitioned join may start before the other has all its keys.
    if threshold:
        assert scan.metrics["rows"] == rows


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT k, id FROM keys JOIN t ON (town IS NOT DISTINCT FROM city)",
        "SELECT k FROM keys WHERE town NOT IN (SELECT city FROM t)",
        "SELECT * FROM (SELECT 'Rome' c UNION ALL SELECT 'x') WHERE c NOT IN (SELECT city FROM t)",
        "SELECT k, n FROM keys JOIN (SELECT id, count(*) n FROM t GROUP BY ROLLUP (id)) "
        "ON (k IS NOT DISTINCT FROM id)",
        "SELECT k FROM keys JOIN (SELECT id FROM t ORDER BY id DESC LIMIT 1) ON k = id",
        "SELECT k, r FROM keys JOIN (SELECT id, rank() OVER (ORDER BY id) r FROM t) ON k = id",
        "SELECT k FROM keys JOIN (SELECT id - 1 AS id FROM t) ON k = id",
        "SELECT k, i FROM keys JOIN (SELECT a.id AS i, b.id FROM t a LEFT JOIN t b "
        "ON a.id = b.id + 1) ON (k IS NOT DISTINCT FROM id)",
        "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT id + 300 FROM r JOIN t ON n = id) "
        "SELECT * FROM r",
    ],
)
def test_a_join_s_keys_drop_no_row_that_counts(sales, sql):
    context = through_lakescan(lakescan.open(sales), join_reordering="false")
    assert answer(context, sql) == answer(in_memory(SALES), sql)


def test_an_aggregate_that_is_named_like_its_column_is_no_key(sales):
    context = through_lakescan(lakescan.open(sales), join_reordering="false")
    count = datafusion.functions.count(datafusion.col("id")).alias("id")
    context.register_view("counted", context.table("t").aggregate([datafusion.col("day")], [count]))
    joined = "SELECT id FROM (VALUES (250)) JOIN counted ON column1 = id"
    assert context.sql(joined).to_pylist() == [{"id": 250}] * 4


def test_a_join_s_build_side_keeps_the_session_s_stores(sales, tmp_path):
    pyarrow.parquet.write_table(SOME_IDS, tmp_path / "keys.parquet")
    context = through_lakescan(lakescan.open(sales))
    store = datafusion.object_store.LocalFileSystem(str(tmp_path))
    context.register_object_store("folder://", store, "keys")
    context.register_parquet("stored", "folder://keys/keys.parquet")
    sql = "SELECT id FROM stored JOIN t ON k = id"
    assert "dynamic_filter=keys(id)" in plan(context, sql)
    assert sorted(context.sql(sql).to_pydict()["id"]) == [3, 4, 998]


def test_a_top_n_s_threshold_reaches_the_scan(tmp_path):
    rows = pa.table({"id": range(400_000), "tie": [None, 1] * 200_000})
    pyarrow.parquet.write_table(rows, tmp_path / "t.parquet", row_group_size=10_000)
    scan = lakescan.open(tmp_path / "t.parquet").scan()
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
    lakescan.register(context, "t", scan)
    assert context.sql("SELECT id FROM t ORDER BY id, tie LIMIT 2").to_pydict() == {"id": [0, 1]}
    assert scan.metrics["rows"] < 100_000
    last = context.sql("SELECT id FROM t ORDER BY tie DESC, id DESC LIMIT 2")
    assert last.to_pydict() == {"id": [399_998, 399_996]}


@pytest.mark.parametrize(
    ("sql", "most_rows"),
    [
        ("SELECT id FROM t ORDER BY id DESC LIMIT 3 OFFSET 2", 1000),
        ("SELECT id AS x FROM t WHERE tie = 1 ORDER BY x DESC NULLS LAST LIMIT 3", 1000),
        ("SELECT id FROM t WHERE id % 5000 = 0 ORDER BY id DESC LIMIT 3", 400_000),
        ("SELECT id FROM t WHERE tie = 1 ORDER BY tie, id DESC LIMIT 3", 400_000),
        ("SELECT tie, id FROM t ORDER BY tie DESC, id LIMIT 3", 400_000),
        ("SELECT DISTINCT id / 1000 AS k, tie FROM t ORDER BY tie, k DESC LIMIT 3", 400_000),
    ],
)
def test_a_top_n_starts_at_the_better_end(tmp_path, sql, most_rows):
    rows = pa.table({"id": range(400_000), "tie": [None, 1] * 200_000})
    pyarrow.parquet.write_table(rows, tmp_path / "t.parquet", row_group_size=10_000)
    scan, context = lakescan.open(tmp_path / "t.parquet").scan(), datafusion.SessionContext()
    lakescan.register(context, "t", scan)
    assert context.sql(sql).to_pylist() == in_memory(rows).sql(sql).to_pylist()
    assert scan.metrics["rows"] <= most_rows


def test_a_join_s_keys_stop_at_a_limit(sales):
    context = through_lakescan(lakescan.open(sales), join_reordering="false")
    sql = "SELECT id FROM keys JOIN (SELECT id FROM t WHERE id % 2 = 0 LIMIT 10) ON k = id"
    assert "dynamic_filter=" not in plan(context, sql)


def test_a_join_that_spills_gives_all_rows_or_names_the_remedy(tmp_path):
    for start in range(0, 30_000, 10_000):
        rows = pa.table({"id": range(start, start + 10_000)})
        deltalake.write_deltalake(tmp_path, rows, mode="append")

    def count(stealing):
        config = datafusion.SessionConfig().with_target_partitions(16).with_batch_size(1024)
        config = config.set("datafusion.optimizer.join_reordering", "false")
        config = config.set("datafusion.execution.enable_file_stream_work_stealing", stealing)
        small = datafusion.RuntimeEnvBuilder().with_disk_manager_os().with_greedy_memory_pool(5000)
        context = datafusion.SessionContext(config, small)
        lakescan.register(context, "t", lakescan.open(tmp_path))
        context.from_pydict({"z": [1]}, "one")
        try:
            return len(context.sql("SELECT id FROM t JOIN one ON id + z >= 0").to_arrow_table())
        except Exception as error:
            return "advice" if "enable_file_stream_work_stealing" in str(error) else error

    assert {count("true") for _ in range(20)} <= {30_000, "advice"}
    assert count("false") == 30_000


def test_a_remote_file_that_is_replaced_is_counted_anew(tmp_path):
    path, sql = tmp_path / "t.parquet", "SELECT count(*) AS n, max(id) AS last FROM t"
    pyarrow.parquet.write_table(SALES, path)
    with Server(FolderStore(tmp_path)) as server:
        context = through_lakescan(lakescan.open(f"{server.url}/t.parquet"))
        assert context.sql(sql).to_pylist() == [{"n": 1000, "last": 999}]
        pyarrow.parquet.write_table(SALES[:10], path)
        assert context.sql(sql).to_pylist() == [{"n": 10, "last": 9}]


def test_a_plan_that_cannot_cross_the_ffi_still_runs(sales):
    sql = "SELECT max(replace(town, '\0', '')) AS last FROM keys"
    assert through_lakescan(lakescan.open(sales)).sql(sql).to_pylist() == [{"last": "Osaka"}]


def test_dynamic_filters_can_be_switched_off(sales):
    sql = "SELECT id FROM keys JOIN t ON k = id ORDER BY id LIMIT 1"
    for setting in True, False:
        context = through_lakescan(
            lakescan.open(sales), enable_dynamic_filter_pushdown=str(setting).lower()
        )
        assert ("dynamic_filter=" in plan(context, sql)) == setting


def test_register_table_takes_a_table_and_a_frame_outlives_its_session(sales):
    context = datafusion.SessionContext()
    context.register_table("t", lakescan.open(sales))
    frame = context.sql("SELECT id FROM t WHERE abs(id) = 5 AND id > 1")
    del context
    assert frame.to_pylist() == [{"id": 5}]


@pytest.mark.parametrize("fault", ["DATAFUSION_VERSION", "LAKESCAN_VERSION", "missing"])
def test_without_a_fitting_provider_the_dataset_gives_the_rows(sales, monkeypatch, fault):
    if fault == "missing":
        monkeypatch.setitem(sys.modules, "lakescan_datafusion", None)
    else:
        monkeypatch.setattr(lakescan_datafusion, fault, "0.0.1")
    cause = "is not installed" if fault == "missing" else "is built for .* 0.0.1, not"
    scan = lakescan.open(sales).scan()
    sql = "SELECT id, city FROM keys JOIN t ON k = id WHERE amount < 100"
    assert answer(through_lakescan(scan), sql) == answer(in_memory(SALES), sql)
    assert re.match(f"Arrow dataset.*{cause}", scan.explain()["datafusion"])
    with pytest.raises(Exception, match=cause):
        session().register_table("t", scan)


def test_an_error_names_the_file(sales, tmp_path):
    shutil.copytree(sales, tmp_path / "t")
    lost = min(tmp_path.glob("t/day=*/*.parquet"))
    lost.unlink()
    context = through_lakescan(lakescan.open(tmp_path / "t"))
    for sql in "SELECT * FROM t", "SELECT * FROM t a JOIN t b USING (id)":
        with pytest.raises(Exception, match=lost.name):
            context.sql(sql).collect()


def test_a_store_s_table_shows_no_secret(s3):
    context = through_lakescan(lakescan.open("s3://lake/sales", options=s3.options | KEYS))
    sql = "SELECT id, city FROM keys JOIN t ON k = id"
    assert answer(context, sql) == answer(in_memory(SALES), sql)
    (shown,) = answer(context, f"EXPLAIN ANALYZE {sql}")
    assert re.search("requests=[1-9]", shown)
    assert "hush" not in shown


def test_cancel_ends_the_query_but_not_the_next(endless):
    scan = lakescan.open(endless).scan()
    context = through_lakescan(scan)

    def cancel():
        while not scan.metrics["files_opened"]:
            pass
        scan.cancel()

    thread = threading.Thread(target=cancel)
    thread.start()
    with pytest.raises(Exception, match="cancelled"):
        context.sql(FRUITLESS).collect()
    thread.join()
    assert len(context.sql("SELECT word FROM t WHERE flag LIMIT 5").to_pylist()) == 5


def test_python_ends_while_a_query_runs(endless):
    program = """
        import sys, datafusion, lakescan
        def start():
            context = datafusion.SessionContext()
            lakescan.register(context, "t", lakescan.open(sys.argv[1]))
            return context.sql("SELECT word FROM t WHERE flag").execute_stream()
        kept, dropped = start(), start()
        print(len(next(kept).to_pyarrow()) > 0, len(next(dropped).to_pyarrow()) > 0)
        del dropped
        """
    assert run_python(program, endless) == "True True\n"


def test_a_forked_child_reads_its_parent_s_table(tmp_path):
    deltalake.write_deltalake(tmp_path, SALES)
    program = """
        import os, sys, datafusion, lakescan
        table = lakescan.open(sys.argv[1])
        context = datafusion.SessionContext()
        lakescan.register(context, "t", table)
        table.scan().count()
        if child := os.fork():
            assert os.waitpid(child, 0)[1] == 0
        print(context.sql("SELECT sum(id) AS n FROM t").to_pylist())
        """
    assert run_python(program, tmp_path) == "[{'n': 499500}]\n" * 2
