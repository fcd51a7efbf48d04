"""SQL catalogs in SQLite files that pyiceberg has written."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
from urllib.parse import quote

import pytest
from support import cli
from support.sql_catalog import add_table, create, ids, refusal, tables

ODD = "it's; 100% _é"
TABLES = {
    ("sales", "orders"): [1, 2, 3],
    ("sales", "v1.2"): [4],
    ("sales", "eu", "north", "orders"): [5],
    ("Sales", "orders"): [6],
    ("sales_x", "orders"): [7],
    (ODD, ODD): [8],
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sqlite")
    catalog = create(f"sqlite:///{folder}/catalog.db", folder.as_uri())
    for identifier, values in TABLES.items():
        add_table(catalog, identifier, values)
    catalog.create_namespace("empty")
    catalog.close()
    return folder / "catalog.db"


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / "catalog.db")


@pytest.fixture
def url(path):
    return f"sqlite:///{path}"


@pytest.fixture
def database(path):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        yield connection


def test_lists_and_reads_every_table(tool, url):
    names = tables(tool, url)
    assert names == [
        "Sales.orders",
        f"{ODD}.{ODD}",
        "sales.orders",
        'sales."v1.2"',
        "sales.eu.north.orders",
        "sales_x.orders",
    ]
    assert sorted(ids(tool, url, name) for name in names) == sorted(TABLES.values())


def test_no_output_goes_into_the_table(tool, url, original, tmp_path):
    folder = original.parent / "sales/orders"
    (data,) = folder.glob("data/*.parquet")
    before = {file: file.read_bytes() for file in folder.glob("*/*")}
    named = ["sales.orders", "--catalog", url]
    for table in (named, [max(folder.glob("metadata/*.metadata.json"))]):
        for target in (data, folder / "metadata/new.csv"):
            done = cli.run(tool, "read", *table, "--format", "csv", "-o", target)
            assert (done.status, "overwrite the input" in done.messages) == (2, True)
        assert cli.run(tool, "read", *table, "-o", tmp_path / "out.csv").status == 0
        assert (tmp_path / "out.csv").read_text().split() == ["id", "1", "2", "3"]
    assert before == {file: file.read_bytes() for file in folder.glob("*/*")}


def test_lists_one_namespace(tool, url):
    assert tables(tool, url, "sales") == ["sales.orders", 'sales."v1.2"']
    assert tables(tool, url, "sales.eu") == tables(tool, url, "empty") == []
    messages = cli.run(tool, "tables", "sales.eu.nort", "--catalog", url).messages
    assert "no namespace sales.eu.nort; did you mean 'sales.eu.north'?" in messages


def test_suggests_the_nearest_table(tool, url):
    assert "no such table; did you mean 'sales.orders'?" in refusal(tool, url, "sales.order")
    assert "no such table" in refusal(tool, url, "sales.x' OR '1'='1")


@pytest.mark.parametrize(
    "form",
    [
        "sqlite:///{encoded}",
        "sqlite:///a b%23/catalog.db",
        "sqlite+pysqlite:///{encoded}?timeout=5",
        "sqlite:///file:{encoded}?mode=rwc&uri=true",
        "jdbc:sqlite:{path}",
        "jdbc:sqlite:a b#/catalog.db?journal_mode=WAL",
        "jdbc:sqlite:file://{encoded}",
    ],
)
def test_takes_each_form_of_url(tool, original, tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a b#").mkdir()
    path = str(shutil.copy(original, tmp_path / "a b#"))
    assert ids(tool, form.format(path=path, encoded=quote(path)), "sales.orders") == [1, 2, 3]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("sqlite:///missing.db", "no such file; an absolute path takes four slashes"),
        ("sqlite:///.", "it is not a file"),
        ("sqlite:///text", "file is not a database"),
        ("sqlite:///blank", "holds no Iceberg catalog: no such table"),
        ("sqlite://", "in memory"),
        ("sqlite:///:memory:", "in memory"),
        ("sqlite:///text%00", "zero byte"),
        ("sqlite+pysqlcipher://:hunter2@/text", "is like sqlite:///"),
        ("jdbc:mysql://me:hunter2@127.0.0.1/lake", "SQLite or PostgreSQL only"),
        ("postgresql://me:hunter2", "is like postgresql://"),
        ("postgresql://me:a@hunter2/b@127.0.0.1/lake", "written as %40"),
        ("postgresql://me:a@hunter2?b@127.0.0.1/lake", "written as %40"),
    ],
)
def test_refuses_what_is_no_catalog(tool, tmp_path, monkeypatch, given, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("not a database\n" * 100)
    (tmp_path / "blank").touch()
    message = refusal(tool, given)
    assert expected in message
    assert "hunter2" not in message
    assert sorted(os.listdir(tmp_path)) == ["blank", "text"]


def test_reads_the_recorded_metadata_and_not_the_newest(tool, url, database):
    database.execute("UPDATE iceberg_tables SET metadata_location = previous_metadata_location")
    assert ids(tool, url, "sales.orders") == []


def test_reads_the_schema_without_types(tool, url, database):
    database.execute("UPDATE iceberg_tables SET iceberg_type = NULL")
    assert ids(tool, url, "sales.orders") == [1, 2, 3]
    database.execute("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type")
    assert ids(tool, url, "sales.orders") == [1, 2, 3]
    assert len(tables(tool, url)) == len(TABLES)


def test_refuses_a_view_and_a_row_without_metadata(tool, url, database):
    database.execute("UPDATE iceberg_tables SET metadata_location = NULL")
    assert "no metadata_location" in refusal(tool, url)
    database.execute("UPDATE iceberg_tables SET iceberg_type = 'VIEW' WHERE table_name = 'orders'")
    assert "it is a view" in refusal(tool, url)
    assert tables(tool, url, "sales") == ['sales."v1.2"']


def test_warns_of_tables_without_a_namespace(tool, url, database):
    database.execute("UPDATE iceberg_tables SET table_namespace = '' WHERE table_name = 'v1.2'")
    result = cli.run(tool, "tables", "--catalog", url)
    assert (result.status, b"sales.orders" in result.output) == (0, True)
    assert "the namespace '' is left out" in result.messages


def test_chooses_among_several_catalogs(tool, url, tmp_path):
    add_table(create(url, tmp_path, "other"), ("sales", "orders"), [9])
    assert "set catalog_name to one of: 'lake', 'other'" in refusal(tool, url)
    assert "no catalog 'Lake'" in refusal(tool, url, catalog_name="Lake")
    assert ids(tool, url, "sales.orders", catalog_name="lake") == [1, 2, 3]
    assert ids(tool, url, "sales.orders", catalog_name="other") == [9]
    assert tables(tool, url, catalog_name="other") == ["sales.orders"]


def test_lists_nothing_in_a_new_catalog(tool, tmp_path):
    url = f"sqlite:///{tmp_path}/new.db"
    create(url, tmp_path)
    assert tables(tool, url) == tables(tool, url, catalog_name="lake") == []


@pytest.mark.parametrize(
    "warehouse", ["w", "./w", "../w", "file://w", "file://./w", "file:{}/w", "file://{}/a%20b c"]
)
def test_reads_locations_as_pyiceberg_records_them(tool, tmp_path, monkeypatch, warehouse):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    table = add_table(create("sqlite:///c.db", warehouse.format(folder)), ("a", "t"), [1, 2])
    assert ids(tool, "sqlite:///c.db", "a.t") == table.scan().to_arrow()["id"].to_pylist()
    shutil.copy("c.db", tmp_path)
    assert ids(tool, "sqlite:///../c.db", "a.t") == [1, 2]
    monkeypatch.chdir("/")
    assert ids(tool, f"sqlite:///{folder}/c.db", "a.t") == [1, 2]


def test_waits_for_a_writer(tool, url, database):
    database.execute("BEGIN EXCLUSIVE")
    database.execute("UPDATE iceberg_tables SET table_name = 'new' WHERE table_name = 'v1.2'")
    with subprocess.Popen(
        [tool, "read", "sales.new", "--catalog", url], stdout=subprocess.PIPE
    ) as reader:
        message = refusal(tool, url, timeout="100ms")
        database.execute("COMMIT")
        assert reader.communicate()[0] == b"id\n4\n"
    assert "locked for longer than the timeout" in message


def test_reads_what_is_committed_to_a_write_ahead_log(tool, url, database):
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("UPDATE iceberg_tables SET table_name = 'new' WHERE table_name = 'v1.2'")
    database.execute("BEGIN EXCLUSIVE")
    database.execute("DELETE FROM iceberg_tables")
    assert ids(tool, url, "sales.new") == [4]


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_leaves_the_folder_as_it_was(tool, url, path, database, mode):
    database.execute(f"PRAGMA journal_mode = {mode}")
    database.close()
    before = path.read_bytes()
    assert ids(tool, url, "sales.orders") == [1, 2, 3]
    assert (os.listdir(path.parent), path.read_bytes()) == ([path.name], before)


def test_ends_a_query_that_never_would(tool, url, database):
    database.executescript("""
        DROP TABLE iceberg_tables;
        CREATE VIEW iceberg_tables AS
        WITH RECURSIVE endless(catalog_name) AS (SELECT 'a' UNION ALL SELECT 'a' FROM endless)
        SELECT * FROM endless WHERE catalog_name <> 'a'
    """)
    assert "did not answer within the timeout" in refusal(tool, url, timeout="50ms")
