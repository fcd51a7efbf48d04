"""lakescan(...), lakescan_changes(...) and registered tables in DuckDB's SQL."""

import gc
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import weakref
from datetime import UTC, datetime

import deltalake
import duckdb
import pyarrow as pa
import pytest
from duckdb_support import connect, interrupted, plan, rows
from sample_tables import HUDI, KEYS, SALES, spark_answer, write_endless, write_iceberg
from support.mock_server import Reply, Server
from support.mock_store import FolderStore
from support.spark_answers import assert_same_rows, extract

import lakescan
from lakescan import _duckdb


@pytest.fixture
def db():
    with connect() as connection:
        yield connection


def test_all_rows_of_each_format(db, sales, tmp_path):
    write_iceberg(tmp_path, SALES)
    for location in sales, tmp_path / "table":
        found = db.sql("FROM lakescan(?) ORDER BY id", params=[str(location)]).to_arrow_table()
        assert found.to_pylist() == SALES.to_pylist()
    hudi = extract(HUDI, "event_time_v9", tmp_path / "hudi")
    db.execute("SET TimeZone = 'UTC'")
    for case in "latest", "read_optimized":
        arguments = [str(hudi / "table"), case == "read_optimized"]
        found = db.sql("FROM lakescan(?, read_optimized = ?)", params=arguments).to_arrow_table()
        assert_same_rows(found, spark_answer(hudi, case))


def test_versions_and_times(db, sales, tmp_path):
    table = shutil.copytree(sales, tmp_path / "sales")
    for day, commit in enumerate(sorted(table.glob("_delta_log/*.json")), 1):
        moment = datetime(2024, 1, day, 12, tzinfo=UTC).timestamp()
        os.utime(commit, (moment, moment))
    db.execute("SET TimeZone = 'Asia/Tokyo'")
    for argument, count in {
        "version = 1": 500,
        "version := '2'": 750,
        "version = NULL": 1000,
        "as_of = '2024-01-02T13:00:00Z'": 500,
        "as_of = TIMESTAMP '2024-01-02 13:00:00'": 500,
        "as_of = TIMESTAMPTZ '2024-01-02 13:00:00'": 250,
        "as_of = DATE '2024-01-04'": 750,
        "after = 2": 250,
        '"where" = \'id < 7\', "limit" = 5': 5,
    }.items():
        assert rows(db, f"SELECT count(*) FROM lakescan(?, {argument})", str(table)) == [(count,)]
    both = (
        "SELECT count(*) FROM lakescan($1, version = 0) UNION ALL SELECT count(*) FROM lakescan($1)"
    )
    assert rows(db, both, str(table)) == [(250,), (1000,)]


def test_changes(db, sales, tmp_path):
    table = shutil.copytree(sales, tmp_path / "sales")
    deltalake.DeltaTable(table).delete("id = 7")
    query = "SELECT _commit_version, _change_type, min(id), count(*) FROM lakescan_changes(?, {})"
    query += " GROUP BY ALL ORDER BY ALL"
    assert rows(db, query.format("start = 3"), str(table)) == [
        (3, "insert", 750, 250),
        (4, "delete", 7, 1),
    ]
    assert rows(db, query.format('after = 0, "end" = 1'), str(table)) == [(1, "insert", 250, 250)]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        ("'missing'", duckdb.IOException, "missing"),
        ("NULL", duckdb.BinderException, "location must be one value"),
        ("'sales' || chr(0)", duckdb.BinderException, "zero byte"),
        ("'sales', version = 9", duckdb.InvalidInputException, "9"),
        ("'sales', version = [1]", duckdb.BinderException, "version must be one value"),
        ("'sales', colour = 1", duckdb.BinderException, "colour"),
        ("'sales', threads = 'many'", duckdb.BinderException, "threads"),
        ("'sales', columns = ''", duckdb.InvalidInputException, "no columns"),
    ],
)
def test_wrong_calls(db, sales, monkeypatch, call, kind, message):
    monkeypatch.chdir(sales.parent)
    with pytest.raises(kind, match=message):
        db.execute(f"FROM lakescan({call})")
    assert rows(db, "SELECT count(*) FROM lakescan('sales')") == [(1000,)]


def test_a_damaged_file_is_named(db, sales, tmp_path):
    table = shutil.copytree(sales, tmp_path / "sales")
    file = max(table.glob("day=*/*.parquet"))
    file.write_bytes(file.read_bytes()[:-4] + b"oops")
    with pytest.raises(duckdb.IOException, match=file.name):
        rows(db, "SELECT sum(amount) FROM lakescan(?)", str(table))


def test_a_prepared_statement_reads_the_latest_version(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deltalake.write_deltalake("t", pa.table({"id": [1, 2, 3]}))
    db.execute("PREPARE top AS SELECT id FROM lakescan('t') WHERE id > $1 ORDER BY id DESC LIMIT 2")
    db.execute("PREPARE most AS SELECT max(id) FROM lakescan('t')")
    assert rows(db, "EXECUTE top(0)") == rows(db, "EXECUTE top(0)") == [(3,), (2,)]
    assert rows(db, "EXECUTE top(2)") == rows(db, "EXECUTE most") == [(3,)]
    db.execute("BEGIN")
    assert rows(db, "EXECUTE most") == [(3,)]
    deltalake.write_deltalake("t", pa.table({"id": [9]}), mode="append")
    assert rows(db, "EXECUTE top(4)") == rows(db, "EXECUTE most") == [(9,)]


def test_a_scan_that_is_run_again_within_a_query(db, sales):
    lakescan.register(db, "sales", lakescan.open(sales))
    chain = """
        WITH RECURSIVE chain(id) AS (
            SELECT 1::BIGINT UNION ALL
            SELECT sales.id FROM chain JOIN sales ON sales.id = 3 * chain.id
        ) FROM chain ORDER BY id"""
    assert rows(db, chain) == [(3**power,) for power in range(7)]
    copied = """
        WITH few AS NOT MATERIALIZED (FROM sales WHERE amount < id AND id < 4)
        SELECT a.id, b.id FROM few a JOIN few b ON a.id = b.id + 1 ORDER BY ALL"""
    assert rows(db, copied) == [(2, 1), (3, 2)]


def test_rows_keep_their_order_on_many_threads(db, tmp_path):
    for start in range(0, 600_000, 150_000):
        part = pa.table({"id": range(start, start + 150_000)})
        deltalake.write_deltalake(tmp_path, part, mode="append")
    scan = lakescan.open(tmp_path).scan()
    expected = scan.to_arrow()["id"].to_pylist()
    lakescan.register(db, "t", scan)
    assert db.sql("FROM t").to_arrow_table()["id"].to_pylist() == expected
    assert scan.metrics["tasks"] > 3
    for offset in 0, 149_999, 400_000, 599_999, 600_000:
        found = rows(db, f"FROM t LIMIT 3 OFFSET {offset}")
        assert found == [(each,) for each in expected[offset : offset + 3]]
    db.execute("CREATE TABLE copy AS FROM t WHERE id % 7 = 0")
    assert rows(db, "FROM copy") == [(each,) for each in expected if each % 7 == 0]


def test_with_ordinality_numbers_the_rows_before_the_filter(db, mixed):
    query = "SELECT id, ordinality FROM lakescan(?) WITH ORDINALITY WHERE id IN (5, 90)"
    assert rows(db, query, str(mixed)) == [(5, 6), (90, 91)]


def test_a_limit_ends_the_read(db, endless):
    scan = lakescan.open(endless).scan()
    lakescan.register(db, "t", scan)
    assert len(rows(db, "FROM t LIMIT 5")) == 5
    assert scan.metrics["files_opened"] < 100


def test_progress_and_an_interrupt(db, tmp_path):
    write_endless(tmp_path, copies=2000)
    db.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
    db.execute("SET progress_bar_time = 0")
    query = "SELECT count(*) FROM lakescan(?) WHERE word LIKE '%a%b%c%'"
    deadline = time.monotonic() + 60
    seen = []

    def has_progressed():
        seen.append(db.query_progress())
        return seen[-1] > 0 or time.monotonic() > deadline

    interrupted(db, query, str(tmp_path), when=has_progressed)
    assert 0 < max(seen) < 100


UNTIL_CTRL_C = """
import json, sys, time, lakescan
db = lakescan.connect_duckdb(config={"threads": 1, "autoinstall_known_extensions": False})
lakescan._duckdb.set_defaults(db, json.loads(sys.argv[1]))
try:
    try:
        db.execute(sys.argv[2]).fetchall()
    finally:
        time.sleep(0.1)  # DuckDB may raise before Python does.
except KeyboardInterrupt:
    print("stopped", db.execute("SELECT 1").fetchone())
"""


@pytest.mark.parametrize("by", ["interrupt", "Ctrl-C", "timeout"])
@pytest.mark.parametrize("stalls", [".json", ".parquet"])
def test_an_interrupt_while_a_store_is_silent(db, buckets, stalls, by):
    files, waiting = FolderStore(buckets), threading.Event()

    def handle(request):
        if request.path.endswith(stalls):
            waiting.set()
            return Reply(fault="stall")
        return files(request)

    with Server(handle) as server:
        options = {
            "aws_endpoint_url": server.url,
            "aws_region": "us-east-1",
            "timeout": "60s",
            "max_retries": "0",
        }
        _duckdb.set_defaults(db, KEYS | options)
        query = "FROM lakescan('s3://lake/sales')"
        if by == "interrupt":
            interrupted(db, query, when=waiting.is_set)
        elif by == "timeout":
            db.execute("SET max_execution_time = 200")
            with pytest.raises(duckdb.InterruptException):
                rows(db, query)
        else:
            command = [sys.executable, "-c", UNTIL_CTRL_C, json.dumps(KEYS | options), query]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
                assert waiting.wait(60)
                program.send_signal(signal.SIGINT)
                # It would be another minute before the request timed out.
                assert program.communicate(timeout=45)[0] == b"stopped (1,)\n"


def test_explain(db, sales):
    query = "SELECT city FROM lakescan(?) WHERE day = '2024-01-02' AND (amount > 0 OR id < 0)"
    text = plan(db, f"EXPLAIN ANALYZE {query}", str(sales))
    for part in "at version 3", "Projections: city", "Files Read: 1 Files Pruned: 3", "225 rows":
        assert part in text
    assert "~1,000 rows" in plan(db, "EXPLAIN FROM lakescan(?)", str(sales))


def test_a_registered_name_is_text(db, sales):
    name = 'it\'s "a.b"; --'
    lakescan.register(db, name, lakescan.open(sales, at=0))
    lakescan.register(db, name, lakescan.open(sales).scan(["id"], "id < 2"))
    assert rows(db, 'FROM "it\'s ""a.b""; --" ORDER BY id') == [(0,), (1,)]


@pytest.mark.parametrize("ending", ["unregister", "drop", "replace", "close"])
def test_a_registered_table_lives_as_long_as_its_view(db, sales, ending):
    def credentials(_):
        return None

    alive = weakref.ref(credentials)
    lakescan.register(db, "t", lakescan.open(sales, credentials=credentials))
    del credentials
    gc.collect()
    assert rows(db, "SELECT sum(id) FROM t") == [(499_500,)]
    assert alive()
    {
        "unregister": lambda: db.unregister("t"),
        "drop": lambda: db.execute("DROP VIEW t").execute("SELECT 1"),
        "replace": lambda: lakescan.register(db, "t", lakescan.open(sales)),
        "close": db.close,
    }[ending]()
    gc.collect()
    assert not alive()


def test_warnings_reach_the_log(db, tmp_path):
    hudi = extract(HUDI, "event_time_v9", tmp_path)
    db.execute("SET logging_level = 'WARNING'; SET enable_logging = true")
    rows(db, 'FROM lakescan(?, "verbose" = true)', str(hudi / "table"))
    assert "the merge mode is" in str(rows(db, "SELECT message FROM duckdb_logs"))
