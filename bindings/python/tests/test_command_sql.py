"""`lakescan sql`: its formats, types, settings and ends."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command_support import PLAIN, complaint, output, run, started, wait_until
from sample_tables import HUDI, KEYS, ROOT, SALES
from support.spark_answers import extract

# An expression, and its value as JSON.
VALUES = {
    "170141183460469231731687303715884105727": "170141183460469231731687303715884105727",
    "340282366920938463463374607431768211455": '"340282366920938463463374607431768211455"',
    "'-1000000000000000000000000000000000000000'::BIGNUM": f'"-1{"0" * 39}"',
    "-1.50": "-1.50",
    "true": "true",
    "NULL": "null",
    "TIMESTAMP_S '2024-06-01 12:00:01'": '"2024-06-01T12:00:01.000"',
    "TIMESTAMP_NS '1969-12-31 23:59:59.999999999'": '"1969-12-31T23:59:59.999999999"',
    "TIMESTAMPTZ '2024-06-01 12:00:00'": '"2024-06-01T12:00:00.000000Z"',
    "TIMETZ '12:00:00+02'": '"12:00:00+02"',
    "[DATE 'infinity', DATE '-infinity']": '["infinity","-infinity"]',
    "{'at': TIMESTAMPTZ '-infinity'}": '{"at":"-infinity"}',
    "INTERVAL '1 year 2 days 3 microseconds'": '"1 year 2 days 00:00:00.000003"',
    "'0101'::BIT": '"0101"',
    "'\\x00\\xFF'::BLOB": '"00ff"',
    "'00112233-4455-6677-8899-aabbccddeeff'::UUID": '"00112233-4455-6677-8899-aabbccddeeff"',
    "'b'::ENUM('a', 'b')": '"b"',
    "union_value(n := 5)": '"5"',
    "[array_value(1, NULL), NULL]": "[[1,null],null]",
    "(1, INTERVAL 1 DAY)": '{"element1":1,"element2":"1 day"}',
    "MAP {'1'::BIT: {'a \"b\"': INTERVAL 1 DAY}}": '{"1":{"a \\"b\\"":"1 day"}}',
    "{'a': [1.0]}::VARIANT": '{"a":[1.0]}',
    "get_type(1)": '"INTEGER"',
}


def test_duckdb_s_types_are_printed_exactly():
    query = "SELECT " + ", ".join(f"{value} AS v" for value in VALUES)
    shown = output("sql", query, "--format=jsonl", env=os.environ | {"TZ": "Asia/Tokyo"})
    assert shown == "{" + ",".join(f'"v":{text}' for text in VALUES.values()) + "}\n"


def test_every_type_that_duckdb_lists_has_a_text():
    rows = output("sql", "FROM test_all_types()", "--format=jsonl").splitlines()
    least, greatest, nulls = map(json.loads, rows)
    assert list(least) == duckdb.sql("FROM test_all_types()").columns
    assert None not in [*least.values(), *greatest.values()]
    assert set(nulls.values()) == {None}


def test_arrow_has_the_rows_of_many_batches_in_order():
    query = """
        SELECT range::HUGEINT AS n, [range::VARCHAR] AS l, if(range % 3 = 0, NULL, n % 2 = 0) AS b
        FROM range(300000) ORDER BY n DESC
    """
    rows = pa.ipc.open_stream(run("sql", query, "--format=arrow").stdout).read_all()
    rows.validate(full=True)
    numbers = range(299_999, -1, -1)
    assert rows["n"].type == pa.decimal128(38, 0)
    assert rows["n"].cast(pa.int64()).to_pylist() == list(numbers)
    assert rows["l"].to_pylist() == [[str(n)] for n in numbers]
    assert rows["b"].to_pylist() == [n % 2 == 0 if n % 3 else None for n in numbers]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("-- a = comment\nSELECT 'é;' AS a; -- another", "a\né;\n"),
        ("CREATE TABLE t AS SELECT 7 AS i; FROM t;", "i\n7\n"),
        ("CREATE TABLE t AS SELECT 7 AS i", ""),
        ('SELECT 1 AS "Count" WHERE false', "Count\n"),
        ("SET arrow_lossless_conversion = true; SELECT true AS a", "a\ntrue\n"),
    ],
)
def test_a_script_prints_its_last_result(query, expected):
    assert output("sql", query) == expected


def test_a_limit_keeps_repeated_names():
    assert output("sql", "SELECT 1 AS a, 2 AS a FROM range(3)", "--limit=1") == "a,a\n1,2\n"


def test_the_plain_program_takes_a_query_from_standard_input(tmp_path):
    words = "sql", "-", "--limit=2", "-o", tmp_path / "rows.jsonl"
    assert output(*words, input=b"FROM range(9) t(i)", program=PLAIN) == ""
    assert (tmp_path / "rows.jsonl").read_text() == '{"i":0}\n{"i":1}\n'


def test_a_query_reads_all_of_a_pipe():
    assert (
        output("sql", "SELECT sum(a) AS s FROM read_csv('/dev/stdin')", input=b"a\n1\n2\n")
        == "s\n3\n"
    )


def test_duckdb_gets_the_threads_and_the_memory_limit():
    query = "SELECT current_setting('threads') AS t, current_setting('memory_limit') AS m"
    assert output("sql", query, "--threads=3", "--memory-limit=1.5g") == "t,m\n3,1.5 GiB\n"


@pytest.mark.parametrize(
    ("query", "status", "expected"),
    [
        ("SELECT 'hush' FORM FORM t", 2, "syntax error"),
        ("SELECT 'hush', nothing FROM range(1)", 2, "nothing"),
        ("SELECT 'hush' FROM query", 2, "query"),
        ("SELECT 'hush', if(range < 400000, '1', 'x')::INT FROM range(500000)", 1, "'x'"),
        ("-- hush\n", 2, "empty"),
        (b"SELECT '\xff'", 2, "not UTF-8"),
    ],
)
def test_an_error_has_its_status_and_does_not_quote_the_query(query, status, expected):
    message = complaint("sql", query, "--format=none", status=status)
    assert expected in message
    assert "hush" not in message


def on_terminal(query):
    screen, device = pty.openpty()
    with started("sql", query, stdout=device) as process, open(screen, "rb", buffering=0) as shown:
        os.close(device)
        notes = process.communicate()[1]
        assert process.returncode == 0
        return shown.read(1 << 16).decode().splitlines(), notes


def test_a_terminal_gets_the_first_rows():
    lines, notes = on_terminal("FROM range(1000000000000)")
    assert [int(line) for line in lines[2:]] == list(range(18))
    assert b"There are more rows" in notes


def test_a_terminal_gets_a_whole_plan():
    lines, notes = on_terminal("EXPLAIN " + " UNION ".join(["SELECT -range FROM range(3)"] * 3))
    assert len(lines) > 20
    assert "RANGE" in "".join(lines[-6:])
    assert notes == b""


def test_a_reader_that_leaves_ends_the_query():
    with started("sql", "FROM range(1000000000000)", stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


def test_ctrl_c_ends_a_query_and_removes_what_it_spilled(tmp_path):
    query = "SELECT range, md5(range::VARCHAR) FROM range(1000000000000) ORDER BY 2"
    words = "sql", query, "--memory-limit=40MB", "--threads=1", "-o", "rows.csv"
    with started(*words, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        wait_until(lambda: any(tmp_path.glob("lakescan-*/*")))
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == -signal.SIGINT
    wait_until(lambda: not os.listdir(tmp_path))


def rows_of(query, *words, **options):
    return [
        *map(json.loads, output("sql", query, "--format=jsonl", *words, **options).splitlines())
    ]


def test_a_table_is_printed_as_read_prints_it(mixed):
    assert output("sql", f"FROM lakescan('{mixed}')") == output("read", mixed)


@pytest.mark.parametrize("call", ["lakescan(", "LakeScan_Changes (\n "])
def test_the_result_is_not_written_into_a_table_of_the_query(sales, tmp_path, call):
    table = shutil.copytree(sales, tmp_path / "l'an")
    quoted = str(table).replace("'", "''")
    query = f"FROM lakescan('{sales}'), {call}'{quoted}') LIMIT 1"
    for target in next(table.glob("*/*.parquet")), table / "_delta_log/next.json":
        before = target.exists() and target.read_bytes()
        assert "refusing to overwrite" in complaint("sql", query, "-o", target, status=2)
        assert (target.exists() and target.read_bytes()) == before


def test_settings_apply_to_each_table_and_the_limit_to_the_result(sales):
    query = """
        SELECT count(*) AS n FROM lakescan('sales')
        UNION ALL SELECT count(*) FROM lakescan('sales', version = 2)
        UNION ALL SELECT -1
    """
    assert rows_of(query, "--at=0", "--limit=2", cwd=sales.parent) == [{"n": 250}, {"n": 750}]


def test_keys_reach_the_store_and_no_plan(s3):
    words = [f"--set={key}={value}" for key, value in (s3.options | KEYS).items()]
    query = "SELECT sum(id) AS total FROM lakescan('s3://lake/sales')"
    assert rows_of(query, *words, program=PLAIN) == [{"total": 999 * 1000 // 2}]
    assert "hush" not in output("sql", f"EXPLAIN ANALYZE {query}", *words)


def test_tables_can_be_names_in_a_catalog(s3, rest):
    words = [f"--catalog={rest.url}", "--set=credential=id:hush", f"--set=s3.endpoint={s3.url}"]
    assert rows_of("SELECT max(id) AS id FROM lakescan('shop.orders')", *words) == [{"id": 999}]
    assert rows_of('SELECT max(id) AS id FROM shop."v1.2".orders', *words) == [{"id": 999}]


def in_lake(lake):
    return [f"--catalog={lake.server.url}", "--set=allow_local_files=true"]


def test_a_catalog_s_tables_are_plain_names_beside_a_script_s_own(lake, tmp_path):
    (tmp_path / "limits.csv").write_text("most\n10\n")
    first = lake.orders.snapshots()[0].snapshot_id
    script = f"""
        CREATE SCHEMA sales;
        CREATE TABLE sales.mine AS FROM sales.orders JOIN sales.cities USING (city);
        CREATE VIEW few AS FROM sales.mine, limits.csv WHERE id < most;
        SELECT
            (SELECT count(*) FROM few) AS few,
            (SELECT max(sales.eu.returns.id) FROM sales.eu.returns) AS nested,
            (SELECT note FROM main.default.notes) AS note,
            (SELECT count(*) FROM sales.orders AT (VERSION => {first})) AS earlier,
            (SELECT count(*) FROM (SHOW ALL TABLES)) AS tables
    """
    assert rows_of(script, *in_lake(lake), cwd=tmp_path) == [
        {"few": 4, "nested": 2, "note": "as in Unity", "earlier": 500, "tables": 6}
    ]


def test_a_wrong_name_or_a_write_in_a_catalog(lake):
    assert "sales.orders" in complaint("sql", "FROM sales.ordrs", *in_lake(lake), status=2)
    assert "read-only" in complaint("sql", "DROP TABLE sales.orders", *in_lake(lake), status=1)


def test_a_catalog_is_not_called_until_a_query_uses_it(rest, sales):
    query = f"SELECT count(*) AS n FROM '{sales}/day=2024-01-01/*.parquet'"
    assert rows_of(query, f"--catalog={rest.url}") == [{"n": 250}]
    assert not rest.requests


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ("'nowhere'", 1, "nowhere"),
        ("'sales', version = 99", 1, "99"),
        ("'sales', verison = 1", 2, "verison"),
    ],
)
def test_a_table_that_cannot_be_opened_has_read_s_status(sales, arguments, status, expected):
    query = f"FROM lakescan({arguments})"
    assert expected in complaint("sql", query, status=status, cwd=sales.parent)


def test_notes_go_to_standard_error(tmp_path):
    table = extract(HUDI, "event_time_v9", tmp_path) / "table"
    notes = run("read", table, "--verbose").stderr
    assert b"lakescan: note: " in notes
    assert set(run("sql", f"FROM lakescan('{table}')", "--verbose").stderr.splitlines()) == set(
        notes.splitlines()
    )


def test_the_manual_s_commands(sales, tmp_path):
    later = (ROOT / "docs/cli.md").read_text().partition("\n## SQL\n")[2]
    lines = "".join(re.findall(r"^```sh\n(.*?)^```", later, re.M | re.S))
    (tmp_path / "sales").symlink_to(sales)
    script = f'lakescan() {{ "$0" -m lakescan "$@"; }}\n{lines}'
    shown = output(sys.executable, program=["sh", "-ec", script], cwd=tmp_path).splitlines()
    totals = SALES.group_by("city").aggregate([("amount", "sum")]).sort_by("city").to_pylist()
    sums = [f"{row['city'] or ''},{row['amount_sum']}" for row in totals]
    assert shown == ["city,total", *sums, '{"sales":500}']
    ids = {path.stem: pq.read_table(path)["id"].to_pylist() for path in tmp_path.glob("*.parquet")}
    assert ids["top"] == [*range(999, 990, -1), 989]
    assert sorted(ids["large"]) == [i for i in range(401, 1000) if i % 10]
    assert sorted(ids["changes"]) == list(range(750, 1000))


def test_without_the_extension_the_rows_and_statuses_are_the_same(sales, tmp_path):
    start = (
        "import sys; sys.modules['lakescan_duckdb'] = None; import lakescan.__main__ as m; m.main()"
    )
    options = {"program": [sys.executable, "-c", start], "cwd": sales.parent}
    query = "SELECT sum(id) AS s FROM lakescan('sales')"
    assert rows_of(query, "--at=0", **options) == [{"s": sum(range(250))}]
    output("sql", query, "-o", tmp_path / "sum.parquet", **options)
    assert pq.read_table(tmp_path / "sum.parquet").to_pylist() == [{"s": sum(range(1000))}]
    assert "nowhere" in complaint("sql", "FROM lakescan('nowhere')", status=1, **options)
