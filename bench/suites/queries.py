"""Whole queries in DuckDB, DataFusion and Polars, against each one's own Parquet reader."""

import multiprocessing
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench import contest, package, report, targets
from bench.queries import compare, session
from bench.queries.compare import Times
from bench.queries.groups import GROUPS

# The least geometric mean on TPC-H, and the least speed of any query there.
AIMS = {"duckdb": (1.7, 0.95), "datafusion": (1.4, 0.9), "polars": (1.2, 0.8)}
_NAMES = {"duckdb": "DuckDB", "datafusion": "DataFusion", "polars": "Polars"}


def _measure_here(engine: str, name: str, data: Path, runs: int) -> Times:
    group = GROUPS[name]
    with session.sessions(engine, group, session.sides_of(engine, group), data) as sessions:
        return compare.measure(sessions, group.queries, runs)


def _measure(setup: contest.Setup, engine: str, name: str) -> Times:
    """With half the usual runs, since there are some 450 queries."""
    runs = max(setup.runs // 2, 1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure_here, engine, name, setup.data, runs).result()


def _cells(times: Times, rival: str) -> list[str]:
    def time(seconds: float) -> str:
        return f"{seconds * 1000:,.{int(seconds < 0.02)}f}"

    speeds = compare.speeds(times, rival)
    cells = [
        f"{time(sides[rival])} / {time(sides['lakescan'])} = {speeds[query]:.2f}"
        for query, sides in times.items()
    ]
    return [*cells, f"{compare.summary(times, rival).mean:.2f}"]


def _show(name: str, by_engine: Mapping[str, Times]) -> None:
    group = GROUPS[name]
    columns = {"query": [*group.queries, "geometric mean"]}
    for engine, times in by_engine.items():
        columns[_NAMES[engine]] = _cells(times, "own")
        if "table" in session.sides_of(engine, group):
            columns[f"{_NAMES[engine]}, its table reader"] = _cells(times, "table")
    report.heading(group.title, level=4)
    report.table(list(columns), list(zip(*columns.values(), strict=True)))


def _targets(name: str, engine: str, summary: compare.Summary) -> list[targets.Target]:
    subject = f"{GROUPS[name].title}, {_NAMES[engine]}"
    mean, least = AIMS[engine] if name == "tpch" else (1, None)
    aim = f"{subject}: a mean of at least {mean:g}x"
    found = [targets.Target(aim, f"{summary.mean:.2f}x", summary.mean >= mean)]
    if least:
        measured = f"{summary.least:.2f}x ({summary.worst})"
        aim = f"{subject}: no query below {least:g}x"
        found.append(targets.Target(aim, measured, summary.least >= least))
    return found


def run(setup: contest.Setup) -> list[targets.Target]:
    package.make_importable(setup.tool.parent)
    engines = [engine for engine in AIMS if setup.peer_filter.lower() in engine]
    report.paragraph("A cell is the engine's own milliseconds, those with lakescan, and the ratio.")
    overview, found = [], []
    for name, group in GROUPS.items():
        group.tables(setup.data)  # Generating them would disturb the process that measures.
        by_engine = {engine: _measure(setup, engine, name) for engine in engines}
        _show(name, by_engine)
        overview.append([group.title])
        for engine, times in by_engine.items():
            summary = compare.summary(times, "own")
            overview[-1].append(f"{summary.mean:.2f} ({summary.least:.2f}, {summary.worst})")
            found += _targets(name, engine, summary)
    report.heading("Geometric means, and the worst queries", level=4)
    report.table(["group", *(_NAMES[engine] for engine in engines)], overview)
    return found
