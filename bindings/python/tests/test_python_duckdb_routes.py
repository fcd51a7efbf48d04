"""Which route a connection gets. Each case has a process, as the extension stays in it for good."""

import os
from pathlib import Path

import pytest
from command_support import complaint, output
from sample_tables import run_python

# `make test-python` installs it.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lakescan"
OTHER_DUCKDB = CACHE / "python-duckdb-2.0.0"

START = """
import sys
import duckdb, lakescan

location, config = sys.argv[1], {"autoinstall_known_extensions": False}
scan = lakescan.open(location).scan()

def show(db, table):
    plan = db.execute(f"EXPLAIN FROM {table}").fetchone()[1]
    print(db.execute(f"SELECT sum(id) FROM {table} WHERE city = 'Lima'").fetchone()[0])
    print("estimated" if "~1,000 rows" in plan else plan)
    print("dataset" if "PYTHON_ARROW_SCAN" in plan else "extension")

def refusal(db, sql):
    try:
        db.execute(sql)
    except duckdb.Error as error:
        return str(error).splitlines()[0]
"""
LIMA = str(sum(range(0, 1000, 5)))


def printed(code, sales, first="", path=None):
    paths = [*([str(path)] if path else []), os.environ["PYTHONPATH"]]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    return run_python(first + START + code, str(sales), env=environment).splitlines()


REGISTER = """
lakescan.register(db, "t", scan)
show(db, "t")
print(scan.explain()["duckdb"])
"""


@pytest.mark.parametrize("opening", ["duckdb.connect(config=config)", "duckdb"])
def test_an_open_connection_gets_the_row_count(sales, opening):
    *shown, note = printed(f"db = {opening}" + REGISTER, sales)
    assert shown == [LIMA, "estimated", "dataset"]
    assert "slower" in note
    assert "lakescan.connect_duckdb" in note


def test_one_that_allows_unsigned_extensions_loads_it(sales):
    code = "db = duckdb.connect(config=config | {'allow_unsigned_extensions': True})" + REGISTER
    code += "show(db, f\"lakescan('{location}')\")"
    fast = [LIMA, "estimated", "extension"]
    assert printed(code, sales) == [*fast, "through the extension", *fast]


def test_datasets_scans_and_tables_have_a_row_count(sales):
    code = """
db, whole = duckdb.connect(config=config), lakescan.open(location)
show(db, "whole")
show(db, "scan")
dataset = scan.to_dataset()
show(db, "dataset")
"""
    assert printed(code, sales) == [LIMA, "estimated", "dataset"] * 3


@pytest.mark.parametrize(
    ("first", "path", "advice"),
    [
        ("", OTHER_DUCKDB, "install duckdb==2.0.1"),
        ("import sys; sys.modules['lakescan_duckdb'] = None", None, "install lakescan[duckdb]"),
        (
            "import lakescan_duckdb as w; w.LAKESCAN_VERSION = '0'",
            None,
            "install lakescan-duckdb==",
        ),
    ],
)
def test_the_same_calls_work_without_the_extension(sales, first, path, advice):
    code = "db = lakescan.connect_duckdb(config=config)" + REGISTER
    code += """
show(db, f"lakescan('{location}')")
both = "SELECT count(*) FROM lakescan($1, version = $2) JOIN lakescan_changes($1, start := 1) "
print(db.execute(both + "USING (id)", [location, 1]).fetchone()[0])
lakescan._duckdb.set_defaults(db, {"at": "0"})
print(db.execute("SELECT count(*) FROM lakescan(?)", [location]).fetchone()[0])
print(refusal(db, f"FROM lakescan('{location}', version = 9)"))
db.execute("SET enable_external_access = false")
print(refusal(db, f"FROM lakescan('{location}')"))
print("lakescan.duckdb_extension" in open("/proc/self/maps").read())
"""
    lines = printed(code, sales, first, path)
    assert lines[:3] == lines[4:7] == [LIMA, "estimated", "dataset"]
    assert advice in lines[3]
    assert lines[7:9] == ["250", "250"]
    assert "NoSuchVersionError" in lines[9]
    assert advice in lines[10]
    assert lines[11] == "False"


@pytest.mark.parametrize("first", ["", "import sys; sys.modules['lakescan_duckdb'] = None"])
def test_settings_mean_the_same_on_both_routes_and_reach_no_log(sales, first):
    code = """
db = lakescan.connect_duckdb(config=config)
db.execute("CALL enable_logging('QueryLog')")
db.execute("CALL lakescan_set_defaults(?::MAP(VARCHAR, VARCHAR))", [{"as_of": "1999-01-01"}])
query = "FROM lakescan(?, version = 0, columns = ?, aws_secret_access_key = ?)"
result = db.execute(query, [location, 'city, "id"', "hush'"])
print([column[0] for column in result.description], len(result.fetchall()))
print(refusal(db, f"FROM lakescan('{location}')") is not None)
logged = str(db.execute("SELECT message FROM duckdb_logs").fetchall())
print("lakescan(" in logged, "hush" in logged)
"""
    assert printed(code, sales, first) == ["['city', 'id'] 250", "True", "True False"]


def test_without_pyarrow_either_the_error_says_what_to_install(sales):
    first = "import sys; sys.modules['lakescan_duckdb'] = sys.modules['pyarrow'] = None"
    code = "print(refusal(lakescan.connect_duckdb(config=config), 'FROM lakescan(\\'x\\')'))"
    assert "install lakescan[duckdb]" in printed(code, sales, first)[0]


def test_without_the_extension_the_command_says_how_to_name_a_catalog_s_table(lake):
    words = [f"--catalog={lake.server.url}", "--set=allow_local_files=true", "--format=csv"]
    environment = os.environ | {"PYTHONPATH": f"{OTHER_DUCKDB}:{os.environ['PYTHONPATH']}"}
    message = complaint("sql", "FROM sales.orders", *words, status=2, env=environment)
    assert "lakescan('sales.orders')" in message
    assert "install duckdb==2.0.1" in message
    query = "SELECT count(*) AS n FROM lakescan('sales.orders')"
    assert output("sql", query, *words, env=environment).split() == ["n", "1000"]
