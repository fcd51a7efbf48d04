"""ATTACH: a catalog's tables as plain names in DuckDB."""

import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from duckdb_support import connect, interrupted, plan, rows
from sample_lake import CITIES, Lake
from sample_tables import SALES
from support.mock_catalog import error_reply
from support.mock_server import Reply, Server
from support.unity import MockUnity

from lakescan import _duckdb

ONE = pa.table({"id": [1]})


def attached(url):
    db = connect()
    db.execute(f"ATTACH '{url}' AS lake (TYPE lakescan, allow_local_files true)")
    return db


@pytest.fixture(params=["rest", "sqlite"])
def db(lake, request):
    return attached(lake.server.url if request.param == "rest" else lake.sql_url)


@pytest.fixture
def own(tmp_path):
    """A lake that the test may change, with the table a.t."""
    made = Lake(tmp_path)
    made.append(("a", "t"), ONE)
    with Server(made.rest) as made.server:
        yield made


def column(db, sql):
    return [row[0] for row in rows(db, sql)]


def paths(server):
    """Those that were asked for since the last call."""
    asked = [request.path.partition("/namespaces")[2] for request in server.requests]
    server.requests.clear()
    return asked


def test_tables_are_names(db):
    assert db.sql("FROM lake.sales.orders ORDER BY id").to_arrow_table() == SALES
    assert column(db, "SELECT lake.sales.eu.returns.id FROM lake.sales.eu.returns") == [0, 1, 2]
    assert column(db, "FROM lake.main.default.notes") == ["as in Unity"]


@pytest.mark.parametrize(
    ("used", "name"),
    [
        ("lake", "sales.eu.returns"),
        ("lake.sales", "sales.eu.returns"),
        ("lake.sales.eu", "returns"),
        ("LAKE.Sales.EU", "Returns"),
        ("memory", "Lake.SALES.Eu.RETURNS"),
    ],
)
def test_use_and_letter_case(db, used, name):
    db.execute(f"USE {used}")
    assert column(db, f"SELECT abs(id) FROM {name}") == [0, 1, 2]
    db.execute("USE memory")


def test_files_and_variables_are_still_found_after_use(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("n\n7\n")
    db.execute("USE lake.sales")
    assert column(db, "FROM data.csv") == column(db, "FROM 'data.csv'") == [7]
    assert db.sql("FROM ONE").fetchall() == [(1,)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT id FROM {0} WHERE id > 990 AND city LIKE 'Z%' AND id > amount",
        "SELECT count(*), max(id) FROM {0}",
        "SELECT sum(id) FROM {0} o JOIN (SELECT range + 600 AS id FROM range(9)) USING (id)",
        "SELECT id FROM {0} ORDER BY id DESC LIMIT 2",
        "WITH t AS NOT MATERIALIZED (FROM {0} WHERE id < 9) SELECT count(*) FROM t, t u",
        "SELECT id, row_number() OVER () FROM {0} WHERE id < 3",
        "SELECT id FROM {0} o WHERE amount = (SELECT max(amount) FROM {0} WHERE city = o.city)",
    ],
)
def test_a_query_reads_what_it_would_through_the_function(lake, query):
    db = attached(lake.server.url)
    db.execute("SET threads = 1")
    db.register("expected", SALES)
    function = f"lakescan('sales.orders', catalog = '{lake.server.url}', allow_local_files = true)"
    by_name, by_function = (
        re.findall(
            r"(?:Files|Bytes) (?:Read|Pruned): \d+|Row Filter",
            plan(db, "EXPLAIN ANALYZE " + query.format(table)),
        )
        for table in ("lake.sales.orders", function)
    )
    assert by_name == by_function
    assert by_name or "count(*), max" in query
    answers = (sorted(rows(db, query.format(table))) for table in ("lake.sales.orders", "expected"))
    assert next(answers) == next(answers)


def test_a_query_asks_for_its_tables_once_and_lists_nothing(lake):
    db = attached(lake.server.url)
    paths(lake.server)
    query = "SELECT count(*) FROM lake.sales.orders a, lake.sales.orders b, lake.sales.eu.returns"
    assert column(db, query) == [3_000_000]
    assert paths(lake.server) == ["/sales/tables/orders", "/sales\x1feu/tables/returns"]


def test_listings(db):
    assert rows(db, "SELECT schema, name, column_names FROM (SHOW ALL TABLES)") == [
        ("default", "notes", ["note"]),
        ("eu", "returns", SALES.column_names),
        ("sales", "Cities", CITIES.column_names),
        ("sales", "orders", SALES.column_names),
    ]
    assert column(db, "SHOW TABLES FROM lake.sales.eu") == ["returns"]
    assert len(rows(db, "FROM information_schema.tables WHERE table_catalog = 'lake'")) == 4
    assert column(db, "SELECT column_count FROM duckdb_tables() WHERE table_name = 'Cities'") == [2]
    types = ["BIGINT", "DOUBLE", "VARCHAR", "DATE"]
    assert column(db, "SELECT column_type FROM (DESCRIBE lake.sales.orders)") == types
    columns = "SELECT data_type FROM information_schema.columns WHERE table_name = 'orders'"
    assert column(db, columns) == types
    schemas = "SELECT schema_name FROM duckdb_schemas() WHERE database_name = 'lake' ORDER BY 1"
    assert column(db, schemas) == ["default", "eu", "main", "sales"]
    db.execute("USE lake.SALES")
    assert column(db, "SHOW TABLES") == ["Cities", "orders"]


def test_a_listing_opens_only_the_tables_whose_columns_it_shows(lake):
    db = attached(lake.server.url)

    def opened(query):
        paths(lake.server)
        assert rows(db, query)
        return [path for path in paths(lake.server) if "/tables/" in path]

    assert opened("SHOW TABLES FROM lake.sales") == opened("FROM information_schema.tables") == []
    assert len(opened("FROM duckdb_tables() UNION ALL FROM duckdb_tables()")) == 4
    assert len(opened("SELECT table_name FROM duckdb_tables() WHERE column_count = 2")) == 4
    assert opened("FROM duckdb_columns() WHERE table_name = 'orders'") == ["/sales/tables/orders"]


def test_show_tables_lists_only_its_namespace(lake):
    db = attached(lake.server.url)
    paths(lake.server)
    assert rows(db, "SHOW TABLES") == paths(lake.server) == []
    assert column(db, "SHOW TABLES FROM lake.sales") == ["Cities", "orders"]
    assert set(paths(lake.server)) == {"", "/sales/tables"}


def test_versions(db, lake):
    first = lake.orders.snapshots()[0]
    count = "SELECT count(*) FROM lake.sales.orders "
    assert rows(db, count + "AT (VERSION => ?)", first.snapshot_id) == [(500,)]
    assert column(db, count + "AT (VERSION => 'main')") == [1000]
    assert column(db, count + f"AT (TIMESTAMP => epoch_ms({first.timestamp_ms}))") == [500]
    since = f"{count} ANTI JOIN lake.sales.orders o AT (VERSION => {first.snapshot_id}) USING (id)"
    assert column(db, since) == [500]
    with pytest.raises(duckdb.InvalidInputException, match="12345"):
        rows(db, count + "AT (VERSION => 12345)")
    with pytest.raises(duckdb.BinderException, match="NULL"):
        rows(db, count + "AT (VERSION => NULL)")


def test_at_outranks_a_default_version(lake):
    first, second = lake.orders.snapshots()
    db = connect()
    settings = {"catalog": lake.server.url, "allow_local_files": "true"}
    _duckdb.set_defaults(db, settings | {"at": str(first.snapshot_id)})
    db.execute("ATTACH '' AS lake (TYPE lakescan)")
    count = "SELECT count(*) FROM lake.sales.orders "
    assert column(db, count) == [500]
    assert column(db, count + f"AT (TIMESTAMP => epoch_ms({second.timestamp_ms}))") == [1000]


def test_a_transaction_keeps_its_version_and_the_next_sees_new_commits(own):
    db = attached(own.server.url)
    db.execute("PREPARE total AS SELECT sum(id) FROM lake.a.t; CREATE VIEW v AS FROM lake.a.t")
    db.execute("BEGIN")
    assert column(db, "EXECUTE total") == [1]
    own.append(("a", "t"), ONE)
    own.append(("b", "new"), ONE)
    assert column(db, "EXECUTE total") == column(db, "SELECT sum(id) FROM lake.A.T") == [1]
    assert column(db.cursor(), "SELECT sum(id) FROM lake.a.t") == [2]
    db.execute("COMMIT")
    assert column(db, "EXECUTE total") == column(db, "SELECT sum(id) FROM v") == [2]
    assert column(db, "SHOW TABLES FROM lake") == ["new", "t"]


def test_connections_share_a_catalog(db):
    def work(cursor):
        return len(rows(cursor, "SHOW ALL TABLES")), column(cursor, "FROM lake.SALES.eu.returns")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [db.cursor() for _ in range(8)])) == [(4, [0, 1, 2])] * 8


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO lake.sales.orders (id) VALUES (1)",
        "UPDATE lake.sales.orders SET id = 1",
        "DELETE FROM lake.sales.orders WHERE id = 1",
        "TRUNCATE lake.sales.orders",
        "MERGE INTO lake.sales.orders USING (SELECT 1 id) USING (id) WHEN MATCHED THEN DELETE",
        "CREATE TABLE lake.sales.more (id INT)",
        "CREATE TABLE lake.sales.more AS SELECT 1",
        "CREATE VIEW lake.sales.more AS SELECT 1",
        "CREATE SCHEMA lake.more",
        "CREATE INDEX ids ON lake.sales.orders (id)",
        "ALTER TABLE lake.sales.orders ADD COLUMN more INT",
        "ALTER TABLE lake.sales.orders ADD PRIMARY KEY (id)",
        "COMMENT ON TABLE lake.sales.orders IS 'x'",
        "DROP TABLE lake.sales.orders",
        "DROP SCHEMA lake.sales",
    ],
)
def test_writes_are_refused(lake, statement):
    db = attached(lake.server.url)
    with pytest.raises(duckdb.InvalidInputException, match="read-only mode"):
        db.execute(statement)
    assert column(db, "SELECT count(*) FROM lake.sales.orders") == [1000]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM lake.sales.ordrs", r"sales\.orders"),
        ("USE lake.sales; FROM ordrs", 'Did you mean "orders"'),
        ("FROM orders", r"lake\.sales\.orders"),
        ("FROM lake.sails.orders", r"sales"),
        ("USE lake.sails", "sails"),
    ],
)
def test_a_wrong_name(db, query, message):
    with pytest.raises(duckdb.CatalogException, match=message):
        db.execute(query)


def test_odd_names_and_those_that_differ_only_in_case(own):
    for number, name in enumerate(["same", "SAME", 'x."y', "`z/ %"]):
        table = own.append(("a", f"t{number}"), pa.table({"id": [number]}))
        own.rest.tables["v1.2", name] = own.rest.tables.pop(table.name())
    db = attached(own.server.url)
    db.execute('USE lake."v1.2"')
    names = ["same", "SAME", '"X.""Y"', '"`z/ %"']
    assert rows(db, "FROM " + ", ".join(f"{x} t{i}" for i, x in enumerate(names))) == [(0, 1, 2, 3)]
    assert column(db, "SHOW TABLES") == ["SAME", "`z/ %", "same", 'x."y']
    with pytest.raises(duckdb.CatalogException, match="could be"):
        db.execute("FROM Same")


def test_unity_with_a_delta_table_and_a_view(sales):
    unity, db = MockUnity(), connect()
    unity.add("main.shop.sales", sales)
    unity.add("main.shop.recent", "", table_type="VIEW")
    with Server(unity) as server:
        options = "TYPE lakescan, catalog_type 'unity', allow_local_files true"
        db.execute(f"ATTACH '{server.url}' AS lake ({options}); USE lake")
        assert rows(db, "SHOW TABLES") == []
        assert column(db, "SELECT count(*) FROM main.shop.sales AT (VERSION => 1)") == [500]
        assert column(db, "SELECT name FROM (SHOW ALL TABLES)") == ["sales"]
        db.execute("USE lake.main.shop")
        assert "sales" in column(db, "SHOW TABLES")
        with pytest.raises(duckdb.NotImplementedException, match=r"(?i)view"):
            db.execute("FROM recent")


def answering(lake, ending, reply):
    lake.server.handle = lambda asked: reply if asked.path.endswith(ending) else lake.rest(asked)


@pytest.mark.parametrize("status", [403, 404, 400])
def test_an_unreadable_table_breaks_only_its_own_queries(own, status):
    own.append(("a", "bad"), ONE)
    answering(own, "/bad", error_reply(status, "Failure", "not today"))
    db = attached(own.server.url)
    db.execute("CREATE TABLE bad AS SELECT 1; SET search_path = 'lake.a,memory.main'")
    db.execute("SET logging_level = 'WARNING'; SET enable_logging = true")
    assert column(db, "SHOW TABLES FROM lake.a") == ["bad", "t"]
    assert column(db, "SELECT name FROM (SHOW ALL TABLES) WHERE database = 'lake'") == ["t"]
    assert "a.bad is listed without columns" in str(rows(db, "SELECT message FROM duckdb_logs()"))
    assert column(db, "FROM t") == [1]
    # Not the table of that name that comes next in the search path.
    with pytest.raises(duckdb.Error, match="not today"):
        db.execute("FROM bad")


def test_a_table_whose_files_are_gone(own, tmp_path):
    db = attached(own.server.url)
    for manifest in tmp_path.rglob("*.avro"):
        shutil.move(manifest, tmp_path / "gone")
    assert len(rows(db, "SHOW ALL TABLES")) == 1
    with pytest.raises(duckdb.IOException, match="avro"):
        rows(db, "FROM lake.a.t")


def test_a_catalog_that_may_be_read_but_not_listed(own):
    answering(own, "/namespaces", error_reply(403, "ForbiddenException", "no listing"))
    db = attached(own.server.url)
    db.execute("USE lake.a")
    assert column(db, "FROM t") == [1]
    assert column(db, "SHOW TABLES") == ["t"]
    assert rows(db, "SHOW ALL TABLES") == []
    db.execute("USE memory; CREATE TABLE mine (id INT)")


@pytest.mark.parametrize(
    ("stalls", "query"),
    [("/t", "FROM lake.a.t"), ("/t", "SHOW ALL TABLES"), ("/tables", "SHOW ALL TABLES")],
)
def test_an_interrupt_while_the_catalog_is_silent(own, stalls, query):
    db, waiting = attached(own.server.url), threading.Event()

    def handle(request):
        if request.path.endswith(stalls):
            waiting.set()
            return Reply(fault="stall")
        return own.rest(request)

    own.server.handle = handle
    interrupted(db, query, when=waiting.is_set)
    own.server.handle = own.rest
    assert len(rows(db, "SHOW ALL TABLES")) == len(rows(db, "FROM lake.a.t")) == 1


def test_options_are_settings_and_show_nowhere(s3, rest):
    db = connect()
    options = f"TYPE lakescan, CREDENTIAL 'id:hush', \"s3.endpoint\" '{s3.url}'"
    attach = f"ATTACH '{rest.url}' AS lake ({options}, catalog_type 'rest')"
    db.execute(attach)
    query = "SELECT sum(id) FROM lake.shop.orders"
    assert column(db, query) == [499_500]
    about = "SELECT path, type, readonly FROM duckdb_databases() WHERE database_name = 'lake'"
    assert rows(db, about) == [(rest.url, "lakescan", True)]
    shown = [rows(db, "FROM duckdb_databases()"), plan(db, "EXPLAIN ANALYZE " + query)]
    assert "hush" not in str(shown)
    again = "ATTACH OR REPLACE ? AS lake (TYPE lakescan, credential ?)"
    db.execute(again, [rest.url, "id:hush"])
    assert rest.handle.sign_ins == 2
    db.execute("DETACH lake")


@pytest.mark.parametrize(
    ("attach", "message"),
    [
        ("'{url}' AS lake (TYPE lakescan, credential 'id:hushed')", "invalid_client"),
        ("'{url}' AS lake (TYPE lakescan, credentail 'id:hush')", "credentail"),
        ("'http://me:hush@{host}' AS lake (TYPE lakescan)", "."),
        ("'{url}?token=hush' AS lake (TYPE lakescan)", "."),
        ("'http://me:hush@{host}' (TYPE lakescan, lazy true)", "with AS"),
    ],
)
def test_a_wrong_attach_says_why_without_the_secret(rest, attach, message):
    db = connect()
    with pytest.raises(duckdb.Error, match=message) as raised:
        db.execute("ATTACH " + attach.format(url=rest.url, host=rest.host))
    assert "hush" not in str(raised.value)
    assert column(db, "SHOW DATABASES") == ["memory"]
