"""Storage options, the credentials function and catalogs, on loopback servers."""

import gc
import os
import pickle
import signal
import sys
import time
import weakref
from datetime import UTC, datetime, timedelta
from functools import partial

import duckdb
import polars as pl
import pyarrow as pa
import pytest
from sample_tables import KEYS, SALES, by_id, run_python
from support.mock_server import Reply
from support.mock_store import FolderStore, s3_error

import lakescan

URL = "s3://lake/sales"


def test_options_are_the_tables_own(s3):
    table = lakescan.open(URL, options=s3.options | KEYS)
    with pytest.raises(lakescan.AccessDeniedError):
        lakescan.open(URL, options=s3.options | KEYS | {"aws_access_key_id": "stranger"})
    assert by_id(table) == SALES.to_pylist()
    assert table.changes(3).count() == 250
    frame = lakescan.scan_polars(URL, options=s3.options | KEYS)
    s3.forget()
    assert frame.filter(pl.col("id") == 7).collect().height == 1
    assert len({each.path for each in s3.requests if each.path.endswith(".parquet")}) == 1


def test_splits_and_reprs_hold_no_secret(s3):
    scan = lakescan.open(URL, options=s3.options | KEYS).scan(options={"token": "hush"})
    messages = [pickle.dumps(split) for split in scan.splits()]
    splits = [pickle.loads(message) for message in messages]
    shown = [scan, scan._repr_html_(), scan.explain(), scan.to_lazy_frame().explain()]
    shown += [scan.to_dataset(), scan.files(), splits, messages]
    assert "hush" not in repr(shown)
    assert "reader" not in repr(messages)
    with pytest.raises(lakescan.AccessDeniedError):
        splits[0].scan(s3.options).to_arrow()
    parts = [split.scan(s3.options, credentials=lambda _: KEYS).to_arrow() for split in splits]
    assert by_id(pa.concat_tables(parts)) == SALES.to_pylist()


def test_a_signed_url_is_not_shown(s3, buckets):
    path = next(buckets.glob("lake/sales/day=*/*.parquet")).relative_to(buckets)
    s3.handle = FolderStore(buckets)
    table = lakescan.open(f"{s3.url}/{path}?signature=hush")
    scan = table.scan()
    assert scan.to_arrow().num_rows == 250
    assert table.location == f"{s3.url}/{path}"
    shown = [table, table._repr_html_(), table.info(), scan, scan.explain(), scan.files()]
    assert "hush" not in repr([shown, scan.splits(), pickle.dumps(scan.splits())])


@pytest.mark.parametrize(
    "read",
    [
        pa.table,
        pl.DataFrame,
        lambda scan: scan.to_lazy_frame().collect(),
        lambda scan: duckdb.from_arrow(scan.to_dataset()).fetchall(),
    ],
)
def test_credentials_are_renewed_during_any_consumers_read(s3, read):
    asked = []

    def sign_in(bucket):
        asked.append(bucket)
        (key,) = s3.keys
        return KEYS | {"aws_access_key_id": key, "expires": datetime.now(UTC) + timedelta(hours=1)}

    def expire_at_the_data(request, handle=s3.handle):
        if request.path.endswith(".parquet") and "=reader/" in request.headers["authorization"]:
            s3.keys = {"successor"}
            return s3_error(400, "ExpiredToken")
        return handle(request)

    s3.handle = expire_at_the_data
    scan = lakescan.open(URL, options=s3.options, credentials=sign_in).scan()
    assert len(read(scan)) == len(SALES)
    assert asked == ["s3://lake"] * 2


def test_credentials_that_expire_are_asked_for_again(s3):
    def calls(expires):
        asked = []

        def sign_in(bucket):
            asked.append(bucket)
            return KEYS | {"expires": expires}

        table = lakescan.open(URL, options=s3.options, credentials=sign_in)
        time.sleep(0.3)
        table.scan().to_arrow()
        return len(asked)

    assert calls(None) == 1
    assert calls(datetime.now(UTC) + timedelta(seconds=0.2)) > 1


@pytest.mark.parametrize(
    ("credentials", "words"),
    [
        (lambda _: 1 / 0, "raised ZeroDivisionError"),
        (lambda _: "key", "gave str"),
        (lambda _: {"aws_acess_key_id": "x"}, "aws_acess_key_id"),
        (lambda _: KEYS | {"expires": 5}, "expires is a datetime"),
    ],
)
def test_a_credentials_function_that_fails(s3, credentials, words):
    with pytest.raises(lakescan.AccessDeniedError, match=words):
        lakescan.open(URL, options=s3.options, credentials=credentials)


def test_a_credentials_function_may_pass_exit_and_is_let_go(s3):
    assert lakescan.open(URL, options=s3.options | KEYS, credentials=lambda _: None).version == 3
    with pytest.raises(SystemExit):
        lakescan.open(URL, options=s3.options, credentials=sys.exit)

    def sign_in(_):
        return KEYS

    function = weakref.ref(sign_in)
    reader = pa.RecordBatchReader.from_stream(
        lakescan.open(URL, options=s3.options, credentials=sign_in)
    )
    del sign_in
    gc.collect()
    assert function()
    assert len(reader.read_all()) == len(SALES)
    del reader
    assert not function()


def test_ctrl_c_ends_a_wait_for_a_stalled_server(s3, rest, tmp_path):
    order = tmp_path / "interrupt"

    def obey(handle, request):
        """Stalls and presses Ctrl-C, if the program has written its process id to `order`."""
        try:
            process = int(order.rename(tmp_path / "taken").read_text())
        except FileNotFoundError:
            return handle(request)
        os.kill(process, signal.SIGINT)
        return Reply(fault="stall")

    for server in s3, rest:
        server.handle = partial(obey, server.handle)
    program = f"""
        import os, pathlib, signal, lakescan
        signal.signal(signal.SIGINT, signal.default_int_handler)
        options = {s3.options | KEYS | {"timeout": "1000s"}}
        table = lakescan.open("{URL}", options=options)
        catalog = lakescan.Catalog("{rest.url}", options | dict(credential="id:hush"))
        for call in (
            lambda: lakescan.open("{URL}", options=options).version,
            lambda: table.scan([], "id < 5").count(),
            lambda: len(catalog.tables()),
            lambda: catalog.open("shop.orders").format,
        ):
            pathlib.Path("{order}").write_text(str(os.getpid()))
            try:
                call()
            except KeyboardInterrupt:
                print(call())
    """
    assert run_python(program).split() == ["3", "5", "3", "iceberg"]


def test_a_catalog_lists_and_opens(s3, rest):
    catalog = lakescan.Catalog(rest.url, s3.options | {"credential": "id:hush"})
    assert (catalog.namespaces(), catalog.namespaces("shop")) == (
        ["shop", "staff"],
        ['shop."v1.2"'],
    )
    assert catalog.tables('shop."v1.2"') == ['shop."v1.2".orders']
    assert sorted(catalog.tables()) == ['shop."v1.2".orders', "shop.orders", "staff.orders"]
    table = catalog.open('shop."v1.2".orders')
    assert by_id(table) == by_id(catalog.open("shop.orders", at=table.version)) == SALES.to_pylist()
    assert table.changes(table.version).count() == len(SALES)
    assert table.scan().to_lazy_frame().filter(pl.col("id") < 5).collect().height == 5
    assert repr(catalog) == f"<lakescan.Catalog {rest.url}>"
    assert "hush" not in repr([table, table.info(), pickle.dumps(table.scan().splits())])


def test_a_catalogs_errors(s3, rest):
    with pytest.raises(lakescan.AccessDeniedError) as caught:
        lakescan.Catalog(rest.url, s3.options | {"credential": "id:wrong-secret"})
    assert "wrong-secret" not in str(caught.value)
    catalog = lakescan.Catalog(rest.url, s3.options | {"credential": "id:hush"})
    with pytest.raises(lakescan.NotFoundError, match="absent"):
        catalog.open("shop.absent")
    with pytest.raises(lakescan.NotFoundError, match="Namespace does not exist"):
        catalog.tables("absent")


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("", "default"),
        ("glue", "glue"),
        ("sqlite:////data/catalog.db", "sqlite:////data/catalog.db"),
        ("postgresql+psycopg2://me:hush@db:5432/lake", "postgresql+psycopg2://db:5432/lake"),
        ("postgresql://me@corp:hu/sh@hush@db/lake", "postgresql://db/lake"),
        ("jdbc:postgresql://db/lake?password=hush", "jdbc:postgresql://db/lake"),
        ("jdbc:postgresql:lake?password=hush://hush", "jdbc:postgresql:lake"),
        ("postgresql://me:hush?@db/lake", "postgresql://..."),
        ("postgresql://db/lake?password=a@hush", "postgresql://..."),
    ],
)
def test_a_catalog_keeps_no_password(monkeypatch, url, shown):
    monkeypatch.setattr(lakescan._native, "open_catalog", lambda *_: None)
    options = {"uri": url, "jdbc.password": "hush", "glue.secret-access-key": "hush"}
    catalog = lakescan.Catalog(url, options | {"gcp.auth.credentials-json": "hush"})
    assert repr(catalog) == f"<lakescan.Catalog {shown}>"
    assert "hush" not in repr(vars(catalog))
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(catalog)
