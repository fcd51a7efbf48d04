"""What only the C API can do with a remote table."""

import ctypes
import json
import os
import threading
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import pyarrow as pa
import pytest
from support import delta_log, delta_vectors
from support.library import Error, Library, Scan, Stream
from support.mock_catalog import Catalog
from support.mock_server import Reply
from support.mock_store import s3_error
from support.store_tables import START, write_catalog_table, write_small_files

PROVIDER = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p, POINTER(c_int64), POINTER(Error))
DENIED = 8


@pytest.fixture
def library(build, store):
    library = Library(build)
    yield library
    library.close()


def scan_with(library, options):
    # One thread, since a stream may be released while this one holds Python's lock.
    library.call("options_set", options, b"threads", b"1")
    table = library.make(
        "table_open", library.make("context_create", options), b"s3://lake/t", None
    )
    return Scan(library, library.make("scan_create", table, None))


def test_a_callback_supplies_and_renews_credentials(library, store, files, bucket):
    @PROVIDER
    def provide(state, location, credentials, expires, error):
        calls.append(location)
        if len(calls) > 2:
            error.contents.message = b"the vault is shut"
            return DENIED
        library.call(
            "options_set", c_void_p(credentials), b"aws_access_key_id", b"key%d" % len(calls)
        )
        library.call("options_set", c_void_p(credentials), b"aws_secret_access_key", b"x")
        return 0

    def checking(request):
        wanted = "key2" if request.path.endswith(".parquet") else "key1"
        return (
            files(request)
            if wanted in request.headers["authorization"]
            else s3_error(403, "Expired")
        )

    calls = []
    write_small_files(bucket, 10)
    store.handle = checking
    options = library.make("options_create")
    library.functions.lakescan_options_set_credential_provider(options, provide, None)
    assert scan_with(library, options).read()["id"].to_pylist() == list(range(10))
    assert calls == [b"s3://lake"] * 2
    with pytest.raises(RuntimeError, match="the callback: the vault is shut"):
        scan_with(library, options)


@pytest.mark.parametrize("stalled", [".json", ".parquet"])
def test_cancelling_ends_a_stalled_request(library, store, files, bucket, stalled):
    def stalling(request):
        if not request.path.endswith(stalled):
            return files(request)
        if scans:
            library.functions.lakescan_scan_cancel(scans[0].handle)
        else:
            flag.value = 1
        return Reply(fault="stall")

    def read():
        scans.append(scan_with(library, options))
        scans[0].read()

    scans, flag = [], c_int(0)
    write_small_files(bucket, 10)
    store.handle = stalling
    options = library.make("options_create")
    library.call("options_set", options, b"timeout", b"600s")
    library.functions.lakescan_options_set_cancel_flag(options, byref(flag))
    with pytest.raises(Exception, match="cancelled"):
        read()


def test_splits_hold_no_secret_and_keep_the_table_off_the_disk(library, bucket, tmp_path):
    path, [vector] = delta_vectors.stored(tmp_path, [0])
    vector |= {"storageType": "p", "pathOrInlineDv": path.as_uri()}
    log = delta_log.Log(bucket / "t")
    adds = log.add_ids(7), log.add_ids(1, 2, deletionVector=vector)
    log.commit(delta_log.protocol("deletionVectors"), START[1], *adds)
    keys = {"aws_access_key_id": "my-key", "aws_secret_access_key": "my-secret"}
    plain, with_vector = library.scan(b"s3://lake/t", **keys).splits()
    assert "my-" not in plain + with_vector
    assert json.loads(plain)["origin"] == "s3://lake/t"
    assert library.scan_split(plain, **keys).read() == pa.table({"id": [7]})
    with pytest.raises(Exception, match="may not name a local file"):
        library.scan_split(with_vector, **keys).read()


def test_namespaces_are_listed_a_level_at_a_time(library, serve, tmp_path):
    def under(parent):
        stream = Stream()
        library.call("catalog_namespaces", handle, parent, byref(stream))
        reader = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))
        return reader.read_all().to_pydict()

    catalog = Catalog()
    for name in [("a", "t"), ("b", "t"), ("c", "v1.2", "t"), ("c", "x", "y", "t")]:
        catalog.add(name, "unused", tmp_path)
    handle = library.make("catalog_open", library.context(), serve(catalog).url.encode(), None)
    assert under(None) == {"namespace": ["a", "b", "c"]}
    assert under(b"c") == {"namespace": ['c."v1.2"', "c.x"]}
    assert under(b'c."v1.2"') == {"namespace": []}
    with pytest.raises(RuntimeError, match="is not a name"):
        under(b"c..x")


def test_splits_keep_vended_credentials_only_in_the_process(library, serve, store, files, bucket):
    def vend():
        valid.append(f"vended-{len(valid)}")
        keys = {"s3.access-key-id": valid[-1], "s3.secret-access-key": "vended-secret"}
        return {"config": keys | {"s3.endpoint": own.url}}

    def checking(request):
        signed = f"Credential={valid[-1]}/" in request.headers["authorization"]
        return files(request) if signed else s3_error(403, "InvalidAccessKeyId")

    def ids_in(split):
        scan = library.make("scan_create_from_splits", context, byref(split), c_size_t(1), None)
        return Scan(library, scan).read()["id"].to_pylist()

    valid, own, catalog, context = [], serve(checking), Catalog(), library.context(threads=1)
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    catalog.vend = vend
    handle = library.make("catalog_open", context, serve(catalog).url.encode(), None)
    table, plan = c_void_p(), c_void_p()
    library.call("catalog_open_table", handle, b"sales.orders", None, byref(table))
    library.handles.callback(library.functions.lakescan_table_release, table)
    scan = Scan(library, library.make("scan_create", table, None))
    library.call("scan_plan", scan.handle, byref(plan))
    library.handles.callback(library.functions.lakescan_plan_release, plan)
    splits = [c_void_p() for _ in range(3)]
    for split in splits:
        library.call("plan_next", plan, byref(split))
        library.handles.callback(library.functions.lakescan_split_release, split)
    texts = list(scan.splits())

    assert [ids_in(split) for split in splits] == [[0], [1], [2]]
    assert len(valid) == 1
    valid.append("revoked")
    assert ids_in(splits[1]) == [1]
    assert len(valid) == 3
    assert not store.requests

    assert "vended" not in str(texts)
    own.forget()
    assert library.scan_split(texts[2]).read()["id"].to_pylist() == [2]
    assert "Credential=offline/" in store.requests[0].headers["authorization"]
    assert not own.requests


def test_file_metadata_is_fetched_as_the_table_was_opened(library, serve, store, files, bucket):
    own, catalog = serve(files), Catalog()
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    context, options = library.context(aws_endpoint=store.url), library.make("options_create")
    library.call("options_set", options, b"aws_endpoint", own.url.encode())
    handle = library.make("catalog_open", context, serve(catalog).url.encode(), None)
    table, plan, split, value = (c_void_p() for _ in range(4))
    library.call("catalog_open_table", handle, b"sales.orders", options, byref(table))
    library.handles.callback(library.functions.lakescan_table_release, table)
    library.call("scan_plan", library.make("scan_create", table, None), byref(plan))
    library.handles.callback(library.functions.lakescan_plan_release, plan)
    library.call("plan_next", plan, byref(split))
    library.handles.callback(library.functions.lakescan_split_release, split)
    library.call("split_file_metadata", context, split, None, b"absent", byref(value), None)
    assert not store.requests
    assert any(request.path.endswith(".parquet") for request in own.requests)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_makes_its_own_connections(library, bucket):
    write_small_files(bucket, 10)
    scan = library.scan(b"s3://lake/t")
    expected = scan.read()
    if (child := os.fork()) == 0:
        threading.Timer(60, os._exit, [2]).start()
        try:
            os._exit(int(scan.read() != expected))
        finally:
            os._exit(3)
    assert os.waitpid(child, 0)[1] == 0
    assert scan.read() == expected


def test_a_serialized_split_keeps_its_catalogs_token_from_the_store(library, serve, store, bucket):
    catalog = Catalog()
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    settings = {"token": "the-catalogs", "aws_access_key_id": "key", "aws_secret_access_key": "x"}
    url = serve(catalog).url.encode()
    handle, table = library.make("catalog_open", library.context(**settings), url, None), c_void_p()
    library.call("catalog_open_table", handle, b"sales.orders", None, byref(table))
    library.handles.callback(library.functions.lakescan_table_release, table)
    split, *_ = Scan(library, library.make("scan_create", table, None)).splits()
    assert library.scan_split(split, **settings).read().num_rows > 0
    assert not any("the-catalogs" in str(request.headers) for request in store.requests)
