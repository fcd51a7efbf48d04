"""Loads the extension into DuckDB's own command line."""

import json
import os
import subprocess
from importlib.resources import files
from pathlib import Path

import deltalake
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog

EXTENSION = Path(os.environ["LAKESCAN_BUILD"], "lakescan.duckdb_extension").resolve()
ROWS = [
    {"id": i, "name": f"a rather long name {i % 7}", "tags": [i, None], "part": i % 3}
    for i in range(30_000)
]


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shell")
    for rows in ROWS[:100], ROWS[100:]:
        table = pa.Table.from_pylist(rows)
        deltalake.write_deltalake(folder / "sales", table, mode="append", partition_by="part")

    def run(query):
        program = [files("duckdb_cli") / "duckdb", "-unsigned", "-init", os.devnull, "-json"]
        script = f"SET autoinstall_known_extensions = false; LOAD '{EXTENSION}'; {query}"
        return subprocess.run([*program, "-c", script], cwd=folder, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("FROM lakescan('sales') ORDER BY id", ROWS),
        ("SELECT count(*) AS n FROM lakescan('sales', version = 0)", [{"n": 100}]),
        ("FROM lakescan('sales') WHERE id < 9 AND name LIKE '%1' ORDER BY id", ROWS[1:9:7]),
        ("FROM lakescan('sales') ORDER BY id DESC LIMIT 2", ROWS[:-3:-1]),
        (
            "FROM lakescan('sales') SEMI JOIN range(0, 30000, 100) ON id = range ORDER BY id",
            ROWS[::100],
        ),
    ],
)
def test_a_query_gives_the_table_s_rows(shell, query, expected):
    done = shell(query)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == expected


def test_an_attached_catalog(shell, tmp_path):
    url = f"sqlite:///{tmp_path}/catalog.db"
    catalog, rows = SqlCatalog("lake", uri=url, warehouse=tmp_path.as_uri()), ROWS[:100]
    catalog.create_namespace(("shop", "eu"))
    table = pa.Table.from_pylist(rows)
    catalog.create_table("shop.eu.sales", table.schema).append(table)
    attach = f"ATTACH '{url}' AS lake (TYPE lakescan); "
    for query, expected in [
        ("FROM lake.SHOP.eu.sales AT (VERSION => 'main') WHERE id < 9 ORDER BY id", rows[:9]),
        ("USE lake.shop.eu; SHOW TABLES", [{"name": "sales"}]),
        ("SELECT column_names FROM (SHOW ALL TABLES)", [{"column_names": table.column_names}]),
    ]:
        done = shell(attach + query)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == expected
    assert "did you mean 'shop.eu.sales'" in shell(attach + "FROM lake.shop.eu.sale").stderr
    assert "read-only" in shell(attach + "DELETE FROM lake.shop.eu.sales").stderr


def test_an_error_reaches_the_shell(shell):
    done = shell("FROM lakescan('nowhere')")
    assert done.returncode == 1
    assert "nowhere: no such file" in done.stderr


def test_only_the_entry_is_exported():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", EXTENSION], text=True)
    assert symbols.split() == ["lakescan_duckdb_cpp_init"]
