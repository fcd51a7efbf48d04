"""What the tests of DuckDB's extension share."""

import re
import threading

import duckdb
import pytest

import lakescan

CONFIG = {"autoinstall_known_extensions": False, "allow_persistent_secrets": False, "threads": 3}


def connect(**config):
    return lakescan.connect_duckdb(config=CONFIG | config)


def rows(connection, sql, *parameters):
    return connection.execute(sql, parameters).fetchall()


def plan(connection, sql, *parameters):
    """The plan's words, without its boxes."""
    ((_, text),) = rows(connection, sql, *parameters)
    return " ".join(re.sub(r"[\u2500-\u257f]", " ", text).split())


def interrupted(db, sql, *parameters, when):
    """Runs a query that would not end, and interrupts it once `when()` is true."""
    ended = threading.Event()

    def interrupt():
        while not ended.wait(0.01):
            if when():
                db.interrupt()

    thread = threading.Thread(target=interrupt)
    thread.start()
    try:
        with pytest.raises(duckdb.InterruptException):
            rows(db, sql, *parameters)
    finally:
        ended.set()
        thread.join()
    assert rows(db, "SELECT 1") == [(1,)]
