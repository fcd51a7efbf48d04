"""TPC-H in Spark with Comet, with and without lakescan. `--peers 'with logs'` runs that alone."""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import pyspark
from pyspark.sql import SparkSession

from bench import contest, report
from bench.data import tpch
from bench.measure import ReadError
from bench.queries import tpch_sql
from bench.suites.spark import FORMATS, SETTINGS
from bench.targets import Target
from scripts.spark.plugin import COMET_OFF, CONNECTORS, OFF, RELEASE, start_plugin, verdicts
from scripts.spark.session import configured

QUERIES = tpch_sql.QUERIES | {
    "q11": tpch_sql.QUERIES["q11"].replace(f"{tpch_sql.Q11_SHARE:f}", "0.0001")
}
# Where only lineitem is in the table format: the queries that spend most on reading it.
ON_LINEITEM = ["q1", "q3", "q6", "q12", "q14", "q19"]
WARM_UP_ROUNDS = 2


class Case(NamedTuple):
    table_format: str
    changed: bool
    peer: str
    at_least: float

    @property
    def title(self) -> str:
        changes = f" with {FORMATS[self.table_format][1]}" if self.changed else ""
        return f"{self.table_format}{changes}, against {self.peer}"


BARE = "Comet on the bare files"
CASES = [
    Case("delta", False, BARE, 1.2),
    Case("delta", True, "Spark's reader", 1.2),
    Case("iceberg", False, "Comet's own scan", 1),
    Case("iceberg", True, "Comet's own scan", 1),
    Case("hudi", True, "Spark's reader", 1.2),
]


class Timing(NamedTuple):
    run: float
    planning: float


def _sides(spark: SparkSession, data: Path, case: Case) -> tuple[SparkSession, SparkSession]:
    """The peer's session and ours, each with its own views of the same files."""
    peer, ours = spark.newSession(), spark.newSession()
    for key, value in OFF.items():
        peer.conf.set(key, value)
    write = FORMATS[case.table_format][0]
    for table in tpch.TABLES:
        if table == "lineitem" or not case.changed:
            with configured(spark, OFF | COMET_OFF):
                table_format, path = case.table_format, write(spark, data, table, case.changed)
        else:
            table_format, path = "parquet", tpch.source(data, table, 1).files[0]
        ours.read.format(table_format).load(str(path)).createTempView(table)
        reader = peer.read.format("parquet" if case.peer == BARE else table_format)
        reader.load(str(path)).createTempView(table)
    return peer, ours


def _check(peer: SparkSession, ours: SparkSession, name: str, table_format: str) -> None:
    frame = ours.sql(QUERIES[name])
    rows, expected = sorted(frame.collect()), sorted(peer.sql(QUERIES[name]).collect())
    said = {(verdict.text, verdict.feeds_comet) for verdict in verdicts(frame)}
    if not rows or rows != expected or said != {(f"reads {table_format}", True)}:
        raise ReadError(f"{name}: {said} and gave {rows[:3]} in place of {expected[:3]}")


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _time(sides: Sequence[SparkSession], name: str, first: int) -> list[Timing]:
    """Planning leaves the JVM work to do, so the sides take turns to run right after it."""
    frames, planning = [], []
    for side in sides:
        start = time.perf_counter()
        frames.append(side.sql(QUERIES[name])._jdf)
        frames[-1].queryExecution().executedPlan()
        planning.append(time.perf_counter() - start)
    runs = {index: _seconds(frames[index].collectAsList) for index in (first, 1 - first)}
    return [Timing(runs[index], planning[index]) for index in (0, 1)]


def _best(timings: Iterable[Timing]) -> Timing:
    return Timing(*map(min, zip(*timings, strict=True)))


def _run_case(spark: SparkSession, setup: contest.Setup, case: Case) -> Target:
    """Round after round of all queries, so that no query is timed only on a cold JVM."""
    sides = _sides(spark, setup.data, case)
    names = ON_LINEITEM if case.changed else list(QUERIES)
    for name in names:
        _check(*sides, name, case.table_format)
    rounds = []
    for number in range(WARM_UP_ROUNDS + setup.runs):
        print(f"Round {number + 1} of {case.title}", file=sys.stderr)
        rounds.append({name: _time(sides, name, number % 2) for name in names})
    best = {
        name: [_best(each[name][side] for each in rounds[WARM_UP_ROUNDS:]) for side in (0, 1)]
        for name in names
    }
    speeds = {name: peer.run / ours.run for name, (peer, ours) in best.items()}
    report.heading(case.title, 4)
    report.table(
        ["query", "peer", "lakescan", "speed", "peer's planning", "our planning"],
        [
            [
                name,
                *(report.milliseconds(side.run) for side in timings),
                f"{speeds[name]:.2f}",
                *(report.milliseconds(side.planning) for side in timings),
            ]
            for name, timings in best.items()
        ],
    )
    mean = geometric_mean(speeds.values())
    whole = geometric_mean(sum(peer) / sum(ours) for peer, ours in best.values())
    return Target(
        f"Comet, {case.title}: at least {case.at_least:g}x as fast",
        f"{mean:.2f}x; with planning {whole:.2f}x",
        mean >= case.at_least,
    )


def run(setup: contest.Setup) -> list[Target]:
    connectors = CONNECTORS[RELEASE]
    report.paragraph(f"Spark {pyspark.__version__} and Comet {connectors['comet'].version}.")
    targets = []
    for case in CASES:
        if case.table_format in connectors and setup.peer_filter.lower() in case.title.lower():
            names = (case.table_format, "comet")
            with start_plugin(setup.tool.parent, *names, settings=SETTINGS) as spark:
                targets.append(_run_case(spark, setup, case))
    return targets
