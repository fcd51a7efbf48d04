"""Queries in Spark with the plugin on and off. `--peers delta` runs that format alone."""

import sys
import time
from collections.abc import Iterator
from statistics import geometric_mean
from typing import Any, NamedTuple

import pyspark
from pyspark.sql import SparkSession

from bench import contest, report
from bench.data import spark_tpch
from bench.measure import ReadError
from bench.query import THREADS
from bench.targets import Target
from scripts.spark.plugin import CONNECTORS, OFF, RELEASE, start_plugin, verdicts
from scripts.spark.session import configured

# By format, its writer and what the changed table has.
FORMATS = {
    "delta": (spark_tpch.delta, "deletion vectors"),
    "iceberg": (spark_tpch.iceberg, "position deletes"),
    "hudi": (spark_tpch.hudi, "logs"),
}
QUERIES = {
    "Q6": """
        SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'
            AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
    # The files are in no order of this key, so no reader can leave one out.
    "look-up": "SELECT * FROM lineitem WHERE l_partkey = 100000",
    # Statistics answer most of this one, so it times Spark's planning. It is in no mean.
    "sorted look-up": "SELECT * FROM lineitem WHERE l_orderkey = 3000001",
    "Q1": """
        SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
            sum(l_extendedprice * (1 - l_discount)),
            sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
            avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY 1, 2 ORDER BY 1, 2""",
}
SETTINGS = {
    "spark.master": f"local[{THREADS}]",
    "spark.driver.memory": "4g",
    # The tests' flags trade the optimizing compiler for a quick start.
    "spark.driver.extraJavaOptions": "-Duser.timezone=UTC",
    "spark.sql.shuffle.partitions": str(THREADS),
}
WARM_UP_SECONDS = 6
PATIENCE_SECONDS = 6


class Result(NamedTuple):
    table: str
    changed: bool
    query: str
    off: float
    on: float

    @property
    def speed(self) -> float:
        return self.off / self.on


def _time(spark: SparkSession, query: str) -> tuple[float, list[Any], set[str]]:
    start = time.perf_counter()
    frame = spark.sql(query)
    rows = frame.collect()
    seconds = time.perf_counter() - start
    return seconds, sorted(rows), {verdict.text for verdict in verdicts(frame)}


def _turns(spark: SparkSession, name: str, query: str) -> Iterator[tuple[float, float]]:
    while True:
        with configured(spark, OFF):
            off, expected, _ = _time(spark, query)
        on, rows, said = _time(spark, query)
        if rows != expected or said != {f"reads {name}"}:
            raise ReadError(f"{said} and gave {rows} in place of {expected}")
        yield off, on


def _compare(spark: SparkSession, name: str, query: str, runs: int) -> tuple[float, float]:
    """The best time of each side. They take turns, at first only to let the JVM compile."""
    turns = _turns(spark, name, query)
    warmed = 0.0
    while warmed < WARM_UP_SECONDS:
        warmed += sum(next(turns))
    times: list[tuple[float, float]] = []
    while len(times) < runs and (len(times) < 2 or sum(map(sum, times)) < PATIENCE_SECONDS):
        times.append(next(turns))
    return min(off for off, _ in times), min(on for _, on in times)


def _run_format(setup: contest.Setup, name: str) -> list[Result]:
    write, changes = FORMATS[name]
    results = []
    with start_plugin(setup.tool.parent, name, settings=SETTINGS) as spark:
        for changed in (False, True):
            with configured(spark, OFF):
                folder = write(spark, setup.data, "lineitem", changed)
            spark.read.format(name).load(str(folder)).createOrReplaceTempView("lineitem")
            table = f"{name} with {changes}" if changed else name
            for title, query in QUERIES.items():
                off, on = _compare(spark, name, query, setup.runs)
                print(f"Timed {title} on {table}: {off:.3f} s off, {on:.3f} s on", file=sys.stderr)
                results.append(Result(table, changed, title, off, on))
    return results


def _mean(aim: str, results: list[Result], at_least: float) -> Target:
    mean = geometric_mean(result.speed for result in results)
    return Target(f"Spark, {aim}: at least {at_least:g}x as fast", f"{mean:.2f}x", mean >= at_least)


def run(setup: contest.Setup) -> list[Target]:
    names = [name for name in FORMATS if name in CONNECTORS[RELEASE]]
    names = [name for name in names if setup.peer_filter.lower() in f"spark {name}"]
    if not names:
        return []
    results = [result for name in names for result in _run_format(setup, name)]
    report.paragraph(f"Spark {pyspark.__version__}.")
    report.table(
        ["table", "query", "off", "on", "speed"],
        [
            [each.table, each.query, *map(report.milliseconds, each[-2:]), f"{each.speed:.2f}"]
            for each in results
        ],
    )
    scan_bound = [result for result in results if result.query != "sorted look-up"]
    worst = min(results, key=lambda result: result.speed)
    return [
        _mean("geometric mean", scan_bound, 1.5),
        _mean("with deletes or logs", [result for result in scan_bound if result.changed], 2),
        Target(
            "Spark: no query slower",
            f"{worst.speed:.2f}x ({worst.table}, {worst.query})",
            worst.speed >= 1,
        ),
    ]
