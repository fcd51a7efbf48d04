"""What reaches the scan from DuckDB. The answers come from the same rows in DuckDB's own table."""

import deltalake
import pyarrow as pa
import pyarrow.parquet
import pytest
from duckdb_support import connect, plan, rows
from sample_tables import MIXED, SALES

import lakescan


class Pair:
    """A scan as the view `t`, and its rows as the table `copy`."""

    def __init__(self, scan, arrow):
        self.db, self.scan = connect(), scan
        lakescan.register(self.db, "t", scan)
        self.db.from_arrow(arrow).create("copy")

    def check(self, sql):
        """Gives the answer. `sql` names the table {}. NaN equals itself only as text."""
        ours, theirs = (rows(self.db, sql.replace("{}", name)) for name in ("t", "copy"))
        assert repr(ours) == repr(theirs)
        return ours


@pytest.fixture(scope="module")
def various(mixed):
    return Pair(lakescan.open(mixed).scan(), MIXED)


@pytest.fixture(scope="module")
def facts(tmp_path_factory):
    """Ten files in the order of `id`."""
    root, ids = tmp_path_factory.mktemp("facts"), range(200_000)
    table = pa.table(
        {
            "id": ids,
            "small": pa.array([None if i % 11 == 0 else i * 7919 % 100_003 for i in ids], "int32"),
            "sparse": [i * 7919 % 100_003 * 2**40 for i in ids],
            "word": [f"{i * 7919 % 100_003} is a long word" for i in ids],
            "price": pa.array(ids, "int32").cast(pa.decimal128(12, 2)),
            "part": [i // 20_000 for i in ids],
        }
    )
    deltalake.write_deltalake(root, table, partition_by="part")
    return Pair(lakescan.open(root).scan(), table)


@pytest.mark.parametrize(
    "condition",
    [
        "tiny >= 0 AND tiny < 127",
        "big = 9007199254740993",
        "unsigned > 7",
        "single > 0.1",
        "single = 0.1::FLOAT",
        "\"double\" = 'NaN'",
        '"double" <= -0.0',
        "price BETWEEN 0 AND 1.1",
        "flag",
        "NOT flag",
        "text > 'Z'",
        "text LIKE 'a_'",
        "text LIKE '_'",
        "text NOT LIKE '%a%'",
        "text LIKE '%''s'",
        "text LIKE 'a\\%' OR text = ''",
        "contains(text, '%')",
        "bytes >= '\\x00'::BLOB",
        "day < '2024-02-29'",
        "clock > '12:00:00'",
        "local <= '2024-03-31 01:00:00'",
        "instant > '2024-03-31 03:00:00+02'",
        "tiny IN (-128, 1)",
        "text NOT IN ('a', 'é')",
        "tiny IS DISTINCT FROM 1",
        "tiny IS NOT DISTINCT FROM big",
        "numbers IS NULL",
        "point IS NOT NULL",
        "point.x = 2",
        "point.y IS NULL",
        "tiny < big",
        "tiny < point.x",
        'text < "AND"',
        "tiny = 1 OR (text = 'a' AND flag)",
        '"it\'s ""odd"", `a.b`" = 2',
    ],
)
def test_the_scan_applies_a_condition(various, condition):
    found = various.check(f"SELECT id FROM {{}} WHERE {condition}")
    assert 0 < len(found) < len(MIXED)
    assert various.scan.metrics["rows"] == len(found)


@pytest.mark.parametrize(
    "condition",
    [
        "tiny % 2 = 1",
        "day < 'infinity' AND local > '-infinity'",
        "clock < '24:00:00'",
        "text ILIKE 'z'",
        "text COLLATE nocase = 'z'",
        "text LIKE 'a!%' ESCAPE '!'",
        "big::DOUBLE = 9007199254740992",
        "price::INT128 = 1",
        "instant::DATE = day OR tiny > 0",
        "tiny NOT IN (1, NULL) OR flag",
        "numbers = [3]",
        "point = {'x': 1, 'y': 'a'}",
        "tiny < big AND length(text) > tiny",
        "big IN (-1, 3, 5, 7, 9, 11, 13, 9007199254740993)",
    ],
)
def test_duckdb_applies_the_rest(various, condition):
    assert various.check(f"SELECT id, point.x FROM {{}} WHERE {condition}")


@pytest.mark.parametrize("settings", [{"limit": 300}, {"where": "id < 300", "limit": 400}])
def test_filters_choose_among_the_rows_within_a_scan_s_limit(sales, settings):
    scan = lakescan.open(sales).scan(**settings)
    pair = Pair(scan, scan.to_arrow())
    assert pair.check("SELECT city FROM {} WHERE id % 250 > 20 AND amount > 5 AND amount < id")
    assert pair.check("SELECT count(*) FROM {} WHERE city = 'Lima'") == [(60,)]
    assert pair.check("SELECT id FROM {} ORDER BY id DESC LIMIT 2")


@pytest.mark.parametrize(
    ("keys", "column", "most_rows"),
    [
        ("SELECT 70000", "id", 1),
        ("VALUES (5), (70000), (199999)", "id", 3),
        ("FROM range(70000, 70500)", "id", 500),
        ("SELECT range * 997 FROM range(100)", "small", 20_000),
        ("SELECT (range * 997)::INT FROM range(100)", "small", 20_000),
        ("SELECT range * 997 << 40 FROM range(100)", "sparse", 20_000),
        ("SELECT range * 997 || ' is a long word' FROM range(100)", "word", 20_000),
        ("SELECT (range * 997)::DECIMAL(12, 2) FROM range(200)", "price", 20_000),
    ],
)
def test_a_join_s_keys_reach_the_scan(facts, keys, column, most_rows):
    facts.db.execute(f"CREATE OR REPLACE TABLE keys AS FROM ({keys}) keys(key)")
    found = facts.check(f"SELECT id, word FROM {{}} JOIN keys ON {column} = key ORDER BY id")
    assert 0 < len(found) <= facts.scan.metrics["rows"] <= most_rows


@pytest.mark.parametrize("join", ["JOIN", "LEFT JOIN", "RIGHT JOIN", "SEMI JOIN", "ANTI JOIN"])
@pytest.mark.parametrize("equals", ["=", "IS NOT DISTINCT FROM"])
@pytest.mark.parametrize("count", [1, 5, 100])
def test_joins_with_nulls(facts, join, equals, count):
    keys = f"SELECT (range * 997)::INT AS key FROM range(1, {count + 1}) UNION ALL SELECT NULL"
    facts.db.execute(f"CREATE OR REPLACE TABLE keys AS {keys}")
    facts.check(f"SELECT count(*), sum(id) FROM {{}} {join} keys ON small {equals} key")


@pytest.mark.parametrize(
    "order",
    [
        "id",
        "id DESC",
        "part DESC, small, id",
        "small NULLS FIRST, id",
        "small DESC, id",
        "word, id",
    ],
)
def test_top_n(facts, order):
    for where in "true", "price < 150000", "id % 3000 = 1", "small < 30":
        facts.check(f"FROM {{}} WHERE {where} ORDER BY {order} LIMIT 5 OFFSET 2")
    facts.check(f"FROM {{}} ORDER BY {order} LIMIT 5")


@pytest.mark.parametrize(
    "order", ["id", "id DESC", "price DESC", "part DESC, small, id", "word, id"]
)
def test_a_top_n_s_bound_reaches_the_scan(facts, order):
    facts.check(f"FROM {{}} ORDER BY {order} LIMIT 5")
    assert facts.scan.metrics["rows"] <= (120_000 if "word" in order else 20_000)


def test_a_top_n_keeps_what_a_tightened_scan_promised(tmp_path):
    pyarrow.parquet.write_table(pa.table({"id": range(80_000)}), tmp_path / "t.parquet")
    db, scan = connect(), lakescan.open(tmp_path / "t.parquet").scan()
    scan.tighten(lakescan.col("id") < 10)
    lakescan.register(db, "t", scan)
    assert rows(db, "FROM t ORDER BY id DESC LIMIT 1") == [(9,)]


def test_min_max_and_count_come_from_exact_statistics(sales):
    pair = Pair(lakescan.open(sales).scan(), SALES)
    query = "SELECT count(*), min(id), max(id), max(day) FROM {}"
    assert pair.check(query)[0][:3] == (1000, 0, 999)
    assert "Table:" not in plan(pair.db, "EXPLAIN " + query.format("t"))
    pair.check("SELECT min(city), max(city), min(amount), max(amount), count(amount) FROM {}")
    pair.check(query + " WHERE amount < id")
    pair.check(query + " WHERE day > '2024-01-02'")


def test_statistics_that_are_only_bounds_answer_nothing(sales):
    expected = SALES.slice(1, 997)
    pair = Pair(lakescan.open(sales).scan(where="id > 0 AND id < 998"), expected)
    assert pair.check("SELECT count(*), min(id), max(id) FROM {}") == [(997, 1, 997)]


def test_only_the_named_fields_are_read(tmp_path):
    inner = [{"wanted": i, "text": f"{i**9}"} if i % 3 else None for i in range(5000)]
    outer = [
        {"text": f"{i**8}", "inner": x, "n": i} if i % 5 else None for i, x in enumerate(inner)
    ]
    table = pa.table({"outer": outer})
    pyarrow.parquet.write_table(table, tmp_path / "t.parquet")
    pair = Pair(lakescan.open(tmp_path / "t.parquet").scan(), table)
    pair.check("FROM {}")
    whole = pair.scan.metrics["bytes_read"]
    for query in (
        'SELECT "outer".n, "outer"."inner".wanted FROM {}',
        'SELECT "outer".n FROM {} WHERE "outer"."inner".wanted % 2 = 0',
        'SELECT "outer".n FROM {} WHERE "outer"."inner".wanted > 7 ORDER BY 1 DESC',
    ):
        pair.check(query)
        assert pair.scan.metrics["bytes_read"] < whole / 2
    pair.check('SELECT "outer"."inner", "outer"."inner".wanted, "outer" IS NULL FROM {}')
    pair.check('SELECT "outer".n FROM {} WHERE "outer"."inner" IS NULL')
