"""Opening the table objects of deltalake and pyiceberg."""

import pickle
import shutil
from contextlib import closing

import datafusion
import deltalake
import duckdb
import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.fsspec import FsspecFileIO
from pyiceberg.table import StaticTable
from sample_tables import KEYS, SALES, by_id, run_python, write_iceberg

import lakescan


def first(count):
    return SALES.slice(0, count).to_pylist()


@pytest.fixture
def remote_delta(s3, buckets):
    shutil.copytree(buckets / "lake/sales", buckets / "lake/old sales", dirs_exist_ok=True)
    options = {
        "AWS_ENDPOINT_URL": s3.url,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "reader",
        "AWS_SECRET_ACCESS_KEY": "hush",
        "AWS_SESSION_TOKEN": "hush-session",
        "allow_http": "true",
        "known_to_nobody": "1",
    }
    return deltalake.DeltaTable("s3://lake/old sales", version=1, storage_options=options)


@pytest.fixture
def remote_iceberg(s3, rest):
    rest.handle.tokens.append("catalog-token")
    vended = {
        "s3.access-key-id": "reader",
        "s3.secret-access-key": "hush",
        "s3.session-token": "hush-session",
        "s3.session-token-expires-at-ms": "1",
        "s3.signer.uri": rest.url,
        "s3.remote-signing-enabled": "true",
        "client.refresh-credentials-endpoint": "v1/credentials",
    }
    rest.handle.vend = lambda: {"config": vended}
    properties = {
        "uri": rest.url,
        "token": "catalog-token",
        "header.X-Secret": "catalog-token",
        "s3.endpoint": s3.url,
        "s3.region": "us-east-1",
        "client.access-key-id": "outranked",
    }
    with closing(RestCatalog("test", **properties)) as catalog:
        yield catalog.load_table("shop.orders")


@pytest.fixture(params=["remote_delta", "remote_iceberg"])
def remote(request):
    """A table in `s3` that has a key and a session token, and its rows."""
    rows = first(500 if request.param == "remote_delta" else 1000)
    return request.getfixturevalue(request.param), rows


def test_a_delta_table_is_read_at_its_version(sales):
    theirs = deltalake.DeltaTable(sales, version=1)
    table = lakescan.open(theirs)
    assert (table.format, table.version, table.location) == ("delta", 1, str(sales))
    assert (
        by_id(table) == lakescan.scan_polars(theirs).sort("id").collect().to_dicts() == first(500)
    )
    assert table.changes(1).count() == 250
    assert table.changes(1, 3).count() == 750
    theirs.update_incremental()
    assert (lakescan.open(theirs).version, table.version) == (3, 1)


def test_another_version_wins(sales):
    theirs = deltalake.DeltaTable(sales, version=1)
    assert by_id(lakescan.open(theirs, at=0)) == first(250)
    latest = lakescan.open(sales).history()[0]["timestamp"]
    assert lakescan.open(theirs, as_of=latest).version == 3


@pytest.mark.parametrize("name", ["two words é", "a#b?c"])
def test_a_path_that_deltalake_escapes(tmp_path, name):
    deltalake.write_deltalake(tmp_path / name, SALES)
    assert by_id(lakescan.open(deltalake.DeltaTable(tmp_path / name))) == first(1000)


@pytest.mark.parametrize("name", ["two%20words", "a[1]*"])
def test_a_path_that_pyiceberg_takes_as_written(tmp_path, name):
    with closing(
        SqlCatalog("test", uri="sqlite://", warehouse=f"file://{tmp_path}/{name}")
    ) as lake:
        lake.create_namespace("shop")
        theirs = lake.create_table("shop.sales", SALES.schema)
        theirs.append(SALES)
    assert by_id(lakescan.open(theirs)) == first(1000)


def test_a_pyiceberg_table_is_its_metadata_file(tmp_path):
    with closing(SqlCatalog("test", uri="sqlite://", warehouse=tmp_path.as_uri())) as catalog:
        catalog.create_namespace("shop")
        # As settings, these would change the rows.
        properties = {"limit": "1", "table_format": "hudi", "owner": "me"}
        theirs = catalog.create_table("shop.sales", SALES.schema, properties=properties)
        assert by_id(lakescan.open(theirs)) == []
        theirs.append(SALES.slice(0, 10))
        earlier = catalog.load_table("shop.sales")
        theirs.append(SALES.slice(10, 10))
    assert by_id(lakescan.open(theirs)) == first(20)
    assert by_id(lakescan.open(earlier)) == first(10)
    assert by_id(lakescan.open(StaticTable.from_metadata(earlier.metadata_location))) == first(10)
    assert by_id(lakescan.open(theirs, at=earlier.current_snapshot().snapshot_id)) == first(10)
    assert lakescan.scan_polars(earlier).sort("id").collect().to_dicts() == first(10)


def test_a_copied_metadata_file_names_the_same_files_as_in_pyiceberg(tmp_path):
    original = write_iceberg(tmp_path, SALES).metadata_location.removeprefix("file://")
    (tmp_path / "copy/metadata").mkdir(parents=True)
    copy = shutil.copy(original, tmp_path / "copy/metadata")
    theirs = StaticTable.from_metadata(copy)
    table = lakescan.open(theirs)
    assert by_id(table) == by_id(theirs.scan().to_arrow()) == first(1000)
    assert sum(split.scan().count() for split in table.scan().splits()) == 1000
    assert table.changes(table.version).count() == 1000
    with pytest.raises(lakescan.NotFoundError, match="copy/metadata/snap-"):
        lakescan.open(copy).scan().to_arrow()


def test_its_storage_options_serve_and_stay_secret(s3, remote):
    theirs, rows = remote
    s3.forget()
    table = lakescan.open(theirs)
    scan = table.scan()
    assert by_id(scan) == rows
    assert {each.headers["x-amz-security-token"] for each in s3.requests} == {"hush-session"}
    assert "catalog-token" not in repr(s3.requests)
    shown = [table, table.info(), scan, scan.explain(), pickle.dumps(scan.splits())]
    assert "hush" not in repr(shown)
    assert "catalog-token" not in repr(shown)


@pytest.mark.parametrize("by", ["options", "function"])
def test_the_callers_keys_replace_all_of_its_own(s3, remote, by):
    theirs, rows = remote
    s3.keys = {"caller"}
    s3.forget()
    keys = {"access_key_id": "caller", "secret_access_key": "other"}
    arguments = {"options": keys} if by == "options" else {"credentials": lambda _: keys}
    assert by_id(lakescan.open(theirs, **arguments)) == rows
    assert not any("x-amz-security-token" in each.headers for each in s3.requests)


def test_the_callers_endpoint_wins_under_any_name(s3, rest, remote_iceberg):
    remote_iceberg.io.properties["s3.endpoint"] = rest.url
    rest.forget()
    assert by_id(lakescan.open(remote_iceberg, options={"endpoint": s3.url})) == first(1000)
    assert not rest.requests


def test_an_option_that_cannot_be_honoured_is_named_and_can_be_unset(sales):
    theirs = deltalake.DeltaTable(sales, storage_options={"ALLOW_INVALID_CERTIFICATES": "true"})
    with pytest.raises(lakescan.InvalidArgumentError, match="ALLOW_INVALID_CERTIFICATES"):
        lakescan.open(theirs)
    assert lakescan.open(theirs, options={"allow_invalid_certificates": None}).version == 3


def test_what_only_its_catalog_can_do_is_refused(remote_iceberg):
    properties = remote_iceberg.io.properties
    remote_iceberg.io = FsspecFileIO(properties | {"s3.signer": "S3V4RestSigner"})
    with pytest.raises(lakescan.UnsupportedError, match=r"s3\.signer"):
        lakescan.open(remote_iceberg)
    assert lakescan.open(remote_iceberg, options=KEYS).scan().count() == 1000
    remote_iceberg.io.properties["scan-planning-mode"] = "server"
    with pytest.raises(lakescan.UnsupportedError, match="plan the scans"):
        lakescan.open(remote_iceberg, options=KEYS)


def test_engines_take_them_too(sales):
    for engine in duckdb.connect(), datafusion.SessionContext():
        lakescan.register(engine, "old", deltalake.DeltaTable(sales, version=0))
        assert pa.table(engine.sql("SELECT * FROM old ORDER BY id")).to_pylist() == first(250)


def test_neither_package_is_imported(sales):
    program = """
        import sys, lakescan
        lakescan.open(sys.argv[1])
        print({"deltalake", "pyiceberg"} & sys.modules.keys())
    """
    assert run_python(program, sales) == "set()\n"
