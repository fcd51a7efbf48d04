"""What the tests of DuckDB's extension share."""

import re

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
