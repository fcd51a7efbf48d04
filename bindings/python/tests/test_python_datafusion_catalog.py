"""A catalog in DataFusion's Python package."""

import sys
import threading
import warnings

import datafusion
import pyarrow as pa
import pytest
from sample_tables import SALES, write_iceberg
from support.mock_catalog import error_reply

import lakescan

LISTED = "table_catalog = 'lake' AND table_schema <> 'information_schema'"
TABLES = f"SELECT table_schema, table_name FROM information_schema.tables WHERE {LISTED}"
COLUMNS = f"SELECT table_schema, column_name FROM information_schema.columns WHERE {LISTED}"
NAMESPACES = ["shop", 'shop."v1.2"', "staff"]


@pytest.fixture
def tables(rest):
    """The mock behind `rest`."""
    return rest.handle


@pytest.fixture
def catalog(s3, rest, tables):
    options = {"credential": "id:hush", "max_retries": 0, "allow_local_files": True}
    return lakescan.Catalog(rest.url, s3.options | options)


@pytest.fixture
def context(catalog, rest):
    context = datafusion.SessionContext()
    rest.forget()
    lakescan.register(context, "lake", catalog)
    return context


def rows(context, sql):
    return sorted(tuple(row.values()) for row in context.sql(sql).to_pylist())


def refuse(rest, tables, ending, status):
    """Fails the requests whose path ends so."""
    reply = error_reply(status, "Refusal", "not today")
    rest.handle = lambda request: reply if request.path.endswith(ending) else tables(request)


def test_a_query_asks_for_its_tables_alone(context, rest):
    assert (
        context.sql("SELECT * FROM lake.shop.orders ORDER BY id").to_pylist() == SALES.to_pylist()
    )
    assert [each.path for each in rest.requests] == ["/v1/main/lake/namespaces/shop/tables/orders"]


def test_nested_namespaces_and_odd_names(context, tables):
    for name in ("shop", "eu", "orders"), ("shop", 'a "b".c'):
        tables.tables[name] = tables.tables["shop", "orders"]
    for name in '"shop.eu".orders', '"shop.""v1.2""".orders', 'shop."a ""b"".c"':
        assert rows(context, f"SELECT max(id) FROM lake.{name}") == [(999,)]


def test_each_query_reads_the_latest_version(context, tables, tmp_path):
    table = write_iceberg(tmp_path, SALES.slice(0, 10))
    for count in 10, 20:
        file = tmp_path / table.metadata_location.partition(f"{tmp_path}/")[2]
        tables.add(("shop", "growing"), table.metadata_location, file)
        assert rows(context, "SELECT count(*) FROM lake.shop.growing") == [(count,)]
        table.append(SALES.slice(count, 10))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT city FROM {} t WHERE id = 7",
        "SELECT count(*), max(id) FROM {} t",
        "SELECT city FROM {} t JOIN keys ON id = k",
        "SELECT id FROM {} t ORDER BY id DESC LIMIT 2",
    ],
)
def test_the_plan_is_that_of_a_registered_table(context, catalog, sql):
    other = datafusion.SessionContext()
    lakescan.register(other, "orders", catalog.open("shop.orders"))
    found = []
    for session, name in (context, "lake.shop.orders"), (other, "orders"):
        session.from_arrow(pa.table({"k": [3, 998]}), "keys")
        plan = session.sql(sql.format(name)).execution_plan().display_indent()
        found.append((plan.replace(name, "orders"), rows(session, sql.format(name))))
    assert found[0] == found[1]


def test_tables_are_listed_without_being_opened(context, rest):
    assert rows(context, TABLES) == [(namespace, "orders") for namespace in NAMESPACES]
    assert ("lake", "staff", "orders", "BASE TABLE") in rows(context, "SHOW TABLES")
    schemas = "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = 'lake'"
    assert rows(context, schemas) == [(namespace,) for namespace in NAMESPACES]
    assert not any(each.path.endswith("/orders") for each in rest.requests)


def test_columns_are_listed(context):
    expected = [(space, column) for space in NAMESPACES for column in sorted(SALES.column_names)]
    assert rows(context, COLUMNS) == expected
    shown = context.sql("SHOW COLUMNS FROM lake.shop.orders").to_pydict()
    assert shown["data_type"] == ["Int64", "Float64", "Utf8View", "Date32"]


def test_the_sessions_own_interface(context):
    assert context.catalog("lake").names() == set(NAMESPACES)
    schema = context.catalog("lake").schema("shop")
    assert schema.table_names() == {"orders"}
    assert context.read_table(schema.table("orders")).count() == len(SALES)
    assert context.table_exist("lake.shop.orders")
    assert not context.table_exist("lake.shop.absent")
    assert "hush" not in repr(context.catalog("lake"))


def test_as_the_default_catalog(context):
    context.sql("SET datafusion.catalog.default_catalog = 'lake'")
    context.sql("SET datafusion.catalog.default_schema = 'shop'")
    sql = "SELECT id FROM orders JOIN generate_series(1, 2) ON id = value"
    assert rows(context, sql) == [(1,), (2,)]


def test_a_failed_look_up_raises_the_catalogs_error(context, rest, tables):
    with pytest.raises(lakescan.NotFoundError, match=r"did you mean 'shop\.orders'"):
        context.sql("SELECT * FROM lake.shop.ordres")
    refuse(rest, tables, "/orders", 403)
    with pytest.raises(lakescan.AccessDeniedError, match="not today"):
        context.sql("SELECT * FROM lake.shop.orders")
    assert context.table_exist("lake.shop.orders")


@pytest.mark.parametrize(
    ("ending", "sql"),
    [("/namespaces", TABLES), ("staff/tables", COLUMNS), ("staff/tables/orders", COLUMNS)],
)
def test_a_failed_listing_fails_the_query(context, rest, tables, ending, sql):
    refuse(rest, tables, ending, 500)
    with pytest.raises(Exception, match="not today"):
        rows(context, sql)
    rest.handle = tables
    assert len(rows(context, TABLES)) == 3


def test_an_unreadable_table_is_listed_without_columns(context, rest, tables):
    refuse(rest, tables, "staff/tables/orders", 403)
    with pytest.warns(lakescan.TableWarning, match=r"staff\.orders.*not today"):
        assert {namespace for namespace, _ in rows(context, COLUMNS)} == set(NAMESPACES[:2])
    with warnings.catch_warnings(action="error"), pytest.raises(Exception, match="not today"):
        rows(context, COLUMNS)


def test_a_look_up_waits_on_the_callers_thread(context, monkeypatch):
    threads, open_table = [], lakescan.Catalog.open

    def record(*arguments):
        threads.append(threading.current_thread())
        return open_table(*arguments)

    monkeypatch.setattr(lakescan.Catalog, "open", record)
    rows(context, "SELECT sum(a.id) FROM lake.shop.orders a JOIN lake.staff.orders b USING (id)")
    assert threads == [threading.current_thread()] * 2


def test_without_the_provider(catalog, monkeypatch):
    monkeypatch.setitem(sys.modules, "lakescan_datafusion", None)
    context = datafusion.SessionContext()
    lakescan.register(context, "lake", catalog)
    assert rows(context, "SELECT city FROM lake.shop.orders WHERE id = 999") == [("Zürich",)]
    assert len(rows(context, COLUMNS)) == 12
