"""A SQLite catalog that stays open."""

import sqlite3
from contextlib import closing

import pytest
from support.sql_catalog import add_table, assert_shared, assert_wait_is_cancelled, create, listed

pytestmark = pytest.mark.ctypes


def test_sees_later_tables_from_threads_and_a_forked_child(library, tmp_path):
    url = f"sqlite:///{tmp_path}/catalog.db"
    writer = create(url, tmp_path)
    handle = library.make("catalog_open", library.context(), url.encode(), None)
    assert listed(library, handle) == []
    add_table(writer, ("sales", "orders"), [1])
    assert_shared(library, handle, ["sales.orders"])


def test_waiting_for_a_writer_can_be_cancelled(library, tmp_path):
    url = f"sqlite:///{tmp_path}/catalog.db"
    create(url, tmp_path)
    with closing(sqlite3.connect(tmp_path / "catalog.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert_wait_is_cancelled(library, url)
