"""An open table stays at its version, and its commit ranges end there, whatever comes later."""

from contextlib import closing
from ctypes import c_int64

import pyarrow as pa
import pytest
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from support import hudi_table
from support.library import Scan


@pytest.fixture(params=["delta", "iceberg", "hudi 6", "hudi 9"])
def append(request, tmp_path):
    root = tmp_path / "table"
    if request.param == "delta":
        yield lambda n: write_deltalake(root, pa.table({"id": [n]}), mode="append")
    elif request.param == "iceberg":
        with closing(SqlCatalog("test", uri="sqlite://", warehouse=tmp_path.as_uri())) as catalog:
            catalog.create_namespace("space")
            table = catalog.create_table("space.t", pa.schema({"id": pa.int64()}), root.as_uri())
            yield lambda n: table.append(pa.table({"id": [n]}))
    else:
        table = hudi_table.Table(root, int(request.param[-1]))
        yield lambda n: table.insert([(n, n, "")], f"p/f{n}-0")


@pytest.fixture
def open_table(library, tmp_path):
    """Gives the table's handle and its version."""
    version = library.functions.lakescan_table_version
    version.restype = c_int64

    def open_now():
        context = library.context(guess_latest="true")
        table = library.make("table_open", context, bytes(tmp_path / "table"), None)
        return table, version(table)

    return open_now


@pytest.fixture
def ids(library):
    def read(table, **settings):
        scan = Scan(library, library.make("scan_create", table, library.options(**settings)))
        return sorted(scan.read()["id"].to_pylist())

    return read


def test_a_commit_range_ends_at_the_version_that_was_opened(library, append, open_table, ids):
    append(0)
    _, first = open_table()
    append(1)
    table, second = open_table()
    append(2)
    newest, third = open_table()
    assert ids(table, after=first) == [1]
    assert ids(table, after=second) == []
    assert ids(newest, after=second) == [2]
    assert ids(table, after=first, to=third) == [1, 2]
    assert ids(library.make("table_reopen", table, library.options(after=first))) == [1]


@pytest.mark.parametrize("append", ["iceberg", "hudi 6", "hudi 9"], indirect=True)
def test_the_version_of_an_empty_table_is_a_bound(append, open_table, ids):
    _, empty = open_table()
    append(0)
    assert ids(open_table()[0], after=empty) == [0]


def test_a_switch_does_not_move_the_table(append, open_table, ids):
    append(0)
    table, _ = open_table()
    append(1)
    assert ids(table, strict="true") == [0]


def test_a_switch_keeps_hudi_commits_that_completed_out_of_order(tmp_path, open_table, ids):
    table = hudi_table.Table(tmp_path / "table")
    slow = table.begin().base([(0, 0, "")], "p/f0-0")
    table.insert([(1, 1, "")], "p/f1-0")
    slow.end()
    assert ids(open_table()[0], read_optimized="true") == [0, 1]
