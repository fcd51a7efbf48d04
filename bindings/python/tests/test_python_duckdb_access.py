"""Credentials in DuckDB, and DuckDB's limits on files."""

import json
import shutil

import duckdb
import pytest
from duckdb_support import connect, plan, rows
from sample_tables import HUDI, KEYS, SALES, spark_answer, write_iceberg
from support.mock_server import Server
from support.mock_store import FolderStore
from support.spark_answers import extract

import lakescan
from lakescan import _duckdb

TOTAL = "SELECT sum(id) FROM lakescan('s3://lake/sales'{})"


def with_secret(folder, scope, **values):
    """A connection with a stored S3 secret.

    Only httpfs can make one, and DuckDB's wheel lacks it. So this renames the type and the keys in
    the file of an HTTP secret, where each is a length and its bytes."""
    spare = ["bearer_token", "http_proxy", "http_proxy_password", "http_proxy_username"]
    renamed = {"http": "s3"} | dict(zip(spare, values, strict=False))
    config = {"allow_persistent_secrets": True, "secret_directory": str(folder)}
    with connect(**config) as maker:
        listed = ", ".join(f"{key} '{x}'" for key, x in zip(spare, values.values(), strict=False))
        maker.execute(f"CREATE PERSISTENT SECRET lake (TYPE http, SCOPE '{scope}', {listed})")
    (file,) = folder.iterdir()
    stored = file.read_bytes()
    for names in renamed.items():
        stored = stored.replace(*(bytes([len(name)]) + name.encode() for name in names))
    file.write_bytes(stored)
    return connect(**config)


def test_a_secret_gives_the_keys_and_the_endpoint(s3, tmp_path):
    host = s3.url.removeprefix("http://")
    values = {"key_id": "reader", "secret": "hush", "endpoint": host, "use_ssl": "false"}
    db = with_secret(tmp_path, "s3://lake", **values)
    assert rows(db, TOTAL.format("")) == [(499_500,)]
    assert "hush" not in plan(db, "EXPLAIN ANALYZE " + TOTAL.format(""))


@pytest.mark.parametrize(
    "setting",
    ["azure_storage_access_key", "azure_storage_endpoint", "aws_endpoint_url_sts", "anonymous"],
)
def test_other_settings_leave_a_secret_in_force(s3, tmp_path, monkeypatch, setting):
    values = {"key_id": "reader", "secret": "hush", "endpoint": s3.url}
    db = with_secret(tmp_path, "s3://lake", **values)
    with Server(FolderStore(tmp_path)) as other:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", other.url)
        _duckdb.set_defaults(db, {setting: "false" if setting == "anonymous" else other.url})
        assert rows(db, TOTAL.format("")) == [(499_500,)]
        assert not other.requests


def test_given_keys_outrank_a_secret(s3, tmp_path):
    db = with_secret(tmp_path, "s3://lake", key_id="stranger", secret="hush")
    _duckdb.set_defaults(db, s3.options)
    with pytest.raises(duckdb.PermissionException):
        rows(db, TOTAL.format(""))
    keys = ", \"s3.access-key-id\" = 'reader', \"s3.secret-access-key\" = 'hush'"
    assert rows(db, TOTAL.format(keys)) == [(499_500,)]


def test_a_secret_serves_only_its_scope(s3, tmp_path):
    db = with_secret(tmp_path, "s3://pond", key_id="reader", secret="hush")
    _duckdb.set_defaults(db, s3.options)
    with pytest.raises(duckdb.PermissionException):
        rows(db, TOTAL.format(""))


def test_defaults_are_one_connection_s_and_show_nowhere(s3):
    db = connect()
    db.execute("CALL enable_logging('QueryLog')")
    _duckdb.set_defaults(db, s3.options | KEYS | {"at": "0"})
    assert rows(db, TOTAL.format("")) == [(sum(range(250)),)]
    assert rows(db, TOTAL.format(", version = 1")) == [(sum(range(500)),)]
    shown = [
        plan(db, "EXPLAIN ANALYZE " + TOTAL.format("")),
        *rows(db, "SELECT message FROM duckdb_logs UNION ALL SELECT value FROM duckdb_settings()"),
    ]
    assert "hush" not in str(shown)
    with pytest.raises(duckdb.PermissionException):
        rows(db.cursor(), TOTAL.format(", aws_endpoint_url = ?"), s3.url)


def test_a_signature_is_not_explained(buckets):
    file = min(buckets.glob("lake/sales/day=*/*.parquet")).relative_to(buckets)
    with Server(FolderStore(buckets)) as server:
        text = plan(connect(), "EXPLAIN ANALYZE FROM lakescan(?)", f"{server.url}/{file}?sig=hush")
    assert "250 rows" in text
    assert "hush" not in text


def test_a_table_in_a_catalog(s3, rest):
    db = connect()
    _duckdb.set_defaults(db, s3.options | {"credential": "id:hush"})
    query = "SELECT sum(id) FROM lakescan('shop.orders', catalog = ?)"
    assert rows(db, query, rest.url) == [(499_500,)]


ATTACH = "ATTACH '{}' AS lake (TYPE lakescan, credential 'id:hush')"


@pytest.mark.parametrize("table", ["lake.shop.orders", "lakescan('shop.orders', catalog = '{}')"])
@pytest.mark.parametrize("scope", ["s3://lake/orders", "s3://lake/other"])
def test_a_secret_serves_a_catalog_s_table_in_its_scope(s3, rest, tmp_path, table, scope):
    rest.handle.vend = dict
    db = with_secret(tmp_path, scope, key_id="reader", secret="hush")
    _duckdb.set_defaults(db, s3.options | {"credential": "id:hush"})
    db.execute(ATTACH.format(rest.url))
    query = "SELECT sum(id) FROM " + table.format(rest.url)
    if scope == "s3://lake/orders":
        assert rows(db, query) == [(499_500,)]
    else:
        with pytest.raises(duckdb.PermissionException):
            rows(db, query)


def test_vended_credentials_outrank_a_secret(s3, rest, tmp_path):
    db = with_secret(tmp_path, "s3://lake", key_id="stranger", secret="hush", endpoint=s3.url)
    db.execute(ATTACH.format(rest.url))
    assert rows(db, "SELECT sum(id) FROM lake.shop.orders") == [(499_500,)]


def test_restricting_access_closes_an_attached_catalog(rest):
    db = connect()
    db.execute(ATTACH.format(rest.url))
    db.execute("CREATE TABLE own (id INT); SET enable_external_access = false")
    rest.requests.clear()
    for statement in "FROM lake.shop.orders", ATTACH.format(rest.url).replace("lake (", "more ("):
        with pytest.raises(duckdb.PermissionException, match="restricted"):
            db.execute(statement)
    assert [row[2] for row in rows(db, "SHOW ALL TABLES")] == ["own"]
    assert not rest.requests


def confined(*folders):
    db = connect()
    db.execute("SET allowed_directories = ?", [list(map(str, folders))])
    db.execute("SET enable_external_access = false")
    return db


def test_allowed_directories_serve_each_format(sales, tmp_path):
    write_iceberg(tmp_path, SALES)
    hudi = extract(HUDI, "event_time_v9", tmp_path / "hudi")
    db = confined(sales, tmp_path)
    for table in sales, tmp_path / "table":
        assert rows(db, "SELECT sum(id) FROM lakescan(?)", str(table)) == [(499_500,)]
    keys = sorted(spark_answer(hudi, "latest")["id"].to_pylist())
    found = rows(db, "SELECT id FROM lakescan(?) ORDER BY id", str(hudi / "table"))
    assert found == [(key,) for key in keys]
    with pytest.raises(duckdb.IOException, match="missing"):
        rows(db, "FROM lakescan(?)", str(tmp_path / "missing"))


def test_nothing_else_is_read(sales, s3, rest, tmp_path):
    db = confined(tmp_path)
    _duckdb.set_defaults(db, s3.options | KEYS)
    climbing = f"{tmp_path}{'/..' * len(tmp_path.parts)}{sales}"
    for location in str(sales), sales.as_uri(), climbing, "s3://lake/sales":
        with pytest.raises(duckdb.PermissionException):
            rows(db, "FROM lakescan(?)", location)
    with pytest.raises(duckdb.PermissionException):
        rows(db, "FROM lakescan('shop.orders', catalog = ?)", rest.url)
    assert not s3.requests
    assert not rest.requests


def test_nor_a_file_that_an_allowed_table_names(sales, tmp_path):
    table = shutil.copytree(sales, tmp_path / "sales")
    commit = table / f"_delta_log/{3:020}.json"
    actions = [json.loads(line) for line in commit.read_text().splitlines()]
    for added in (action["add"] for action in actions if "add" in action):
        added["path"] = f"{sales.as_uri()}/{added['path']}"
    commit.write_text("\n".join(map(json.dumps, actions)))
    query = "SELECT sum(id) FROM lakescan(?)"
    assert rows(confined(table, sales), query, str(table)) == [(499_500,)]
    with pytest.raises(duckdb.PermissionException, match="day=2024-01-04"):
        rows(confined(table), query, str(table))


def test_a_disabled_file_system(sales):
    db = connect()
    db.execute("SET disabled_filesystems = 'LocalFileSystem'")
    with pytest.raises(duckdb.PermissionException):
        rows(db, "FROM lakescan(?)", str(sales))


def test_what_the_program_registers_is_allowed(sales):
    db = confined()
    lakescan.register(db, "t", lakescan.open(sales))
    assert rows(db, "SELECT sum(id) FROM t") == [(499_500,)]
