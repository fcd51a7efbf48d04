"""TPC-H Q1 and Q6 in DataFusion: through our provider, and through its own Parquet scan."""

import math
import os
import subprocess
from pathlib import Path

import duckdb

from bench import contest, report, targets
from bench.data import lineitem
from bench.measure import ReadError

CARGO = Path(__file__).resolve().parents[2] / "scripts" / "cargo"
READERS = {
    "lakescan": "lakescan's provider",
    "parquet": "Parquet scan",
    "parquet-pushdown": "Parquet scan, pushdown_filters",
}
# The readers take turns, so that a busy moment does not fall on one alone.
ROUNDS = 3
QUERIES = {
    "Q1": """
        SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
               sum(l_extendedprice * (1 - l_discount)),
               sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
               avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
        FROM t WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus""",
    "Q6": """
        SELECT sum(l_extendedprice * l_discount) FROM t
        WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
          AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
}


def _cargo(setup: contest.Setup, command: str, *arguments: object) -> str:
    words = [CARGO, "bindings/datafusion", command, "--quiet", "--release", "--locked", *arguments]
    environment = os.environ | {"LAKESCAN_LIB_DIR": str(setup.tool.parent)}
    result = subprocess.run([*map(str, words)], env=environment, capture_output=True, text=True)
    if result.returncode:
        raise ReadError(result.stderr)
    return result.stdout


def _agrees(found: str, wanted: object) -> bool:
    # DataFusion cuts an average of decimals to six places, where DuckDB gives a double.
    if isinstance(wanted, float):
        return math.isclose(float(found), wanted, abs_tol=2e-6)
    return found == str(wanted)


def _time(setup: contest.Setup, reader: str, sql: str, expected: list[object]) -> float:
    table = lineitem.table(setup.data)
    output = _cargo(setup, "run", "--example=time_sql", reader, table, setup.runs, sql)
    seconds, *values = output.split()
    if len(values) != len(expected) or not all(map(_agrees, values, expected)):
        raise ReadError(f"{READERS[reader]} gave {values} in place of {expected}")
    return float(seconds)


def run(setup: contest.Setup) -> list[targets.Target]:
    # See make/rust.mk: the cache may hold another checkout's build.
    _cargo(setup, "clean", "--package=lakescan-datafusion")
    reference = duckdb.connect()
    reference.register("t", lineitem.source(setup.data))
    results = []
    for name, sql in QUERIES.items():
        expected = [value for row in reference.sql(sql).fetchall() for value in row]
        best = dict.fromkeys(READERS, math.inf)
        for reader in [*READERS] * ROUNDS:
            best[reader] = min(best[reader], _time(setup, reader, sql, expected))
        report.heading(f"TPC-H {name}", level=4)
        report.table(
            ["reader", "time"],
            [[READERS[reader], report.milliseconds(seconds)] for reader, seconds in best.items()],
        )
        ours = best.pop("lakescan")
        ratio = min(best.values()) / ours
        aim = f"TPC-H {name}: at least level with DataFusion's Parquet scan"
        results.append(targets.Target(aim, f"{ratio:.2f}x", ratio >= 1))
    return results
