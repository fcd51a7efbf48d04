"""SQL catalogs that pyiceberg writes, and reading them with the command and the C API."""

import ctypes
import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from support import cli
from support.library import LibraryError, Stream


def create(uri, warehouse, name="lake"):
    return SqlCatalog(name, uri=uri, warehouse=str(warehouse))


def add_table(catalog, identifier, ids):
    """`identifier` is a tuple of levels."""
    rows = pa.table({"id": pa.array(ids, pa.int64())})
    catalog.create_namespace_if_not_exists(identifier[:-1])
    table = catalog.create_table(identifier, rows.schema)
    table.append(rows)
    return table


def _run(tool, words, catalog, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    return cli.run(tool, *words, "--catalog", catalog, "--format=arrow", *options)


def _column(result, name):
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0][name].to_pylist()


def ids(tool, catalog, name, **settings):
    return sorted(_column(_run(tool, ["read", name], catalog, settings), "id"))


def tables(tool, catalog, *namespace, **settings):
    return _column(_run(tool, ["tables", *namespace], catalog, settings), "identifier")


def refusal(tool, catalog, name="sales.orders", **settings):
    result = _run(tool, ["read", name], catalog, settings)
    assert result.status != 0
    return result.messages


def listed(library, handle):
    """The identifiers of an open catalog's tables, through the C API."""
    stream = Stream()
    library.call("catalog_tables", handle, None, ctypes.byref(stream))
    reader = pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))
    return reader.read_all()["identifier"].to_pylist()


def assert_shared(library, handle, expected):
    """Threads can use the catalog at once, and so can a forked child beside its parent."""
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: listed(library, handle), range(12))) == [expected] * 12

    def child():
        assert all(listed(library, handle) == expected for _ in range(3))
        library.close()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    assert all(listed(library, handle) == expected for _ in range(3))
    process.join()
    assert process.exitcode == 0
    assert listed(library, handle) == expected


def assert_wait_is_cancelled(library, url):
    """The catalog is locked, and stays so."""
    flag, options = ctypes.c_int(0), library.options(timeout="1h")
    library.functions.lakescan_options_set_cancel_flag(options, ctypes.byref(flag))
    threading.Timer(0.1, setattr, (flag, "value", 1)).start()
    with pytest.raises(LibraryError, match="cancelled"):
        library.make("catalog_open", library.context(), url.encode(), options)
