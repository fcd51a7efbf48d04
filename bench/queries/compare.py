"""Times a group's queries on each side, checks that the answers agree, and prints the ratios."""

import math
from collections.abc import Mapping
from functools import partial
from statistics import geometric_mean
from typing import Any, NamedTuple

import pyarrow

from bench import report
from bench.measure import ReadError, best_time, take_turns
from bench.queries.session import Session
from bench.queries.workload import Query

Times = dict[str, dict[str, float]]  # Seconds by query, and then by side.
# A query this brief is noisy, and cheap to repeat.
_BRIEF_SECONDS = 0.02


class Summary(NamedTuple):
    mean: float
    least: float
    worst: str


def _rows(result: Any) -> list[tuple[Any, ...]]:
    """Sorted, since rows that tie in a query's order may come either way."""
    columns = (column.to_pylist() for column in pyarrow.table(result).columns)
    return sorted(zip(*columns, strict=True), key=lambda row: [(v is None, v) for v in row])


def _same(one: Any, other: Any) -> bool:
    # A sum of floats depends on the order of its rows.
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9)
    return bool(one == other)


def check(name: str, results: Mapping[str, Any]) -> None:
    (first, expected), *others = ((side, _rows(result)) for side, result in results.items())
    if not expected:
        raise ReadError(f"{name}: {first} gave no rows, which checks nothing")
    for side, rows in others:
        if len(rows) != len(expected):
            raise ReadError(f"{name}: {first} gave {len(expected)} rows, and {side} {len(rows)}")
        for one, other in zip(expected, rows, strict=True):
            if len(one) != len(other) or not all(map(_same, one, other)):
                raise ReadError(f"{name}: {first} gave {one}, and {side} {other}")


def measure(sessions: Mapping[str, Session], queries: Mapping[str, Query], runs: int) -> Times:
    """The run whose answers are checked is the warm-up."""
    times = {}
    for name, query in queries.items():
        calls = {side: partial(session.run, query) for side, session in sessions.items()}
        check(name, {side: call() for side, call in calls.items()})
        timers = [partial(best_time, call, 1) for call in calls.values()]
        best = take_turns(timers, runs)
        if max(best) < _BRIEF_SECONDS:
            best = take_turns(timers, 5 * runs)
        times[name] = dict(zip(calls, best, strict=True))
    return times


def speeds(times: Times, rival: str) -> dict[str, float]:
    return {name: sides[rival] / sides["lakescan"] for name, sides in times.items()}


def summary(times: Times, rival: str) -> Summary:
    speed = speeds(times, rival)
    worst = min(speed, key=speed.__getitem__)
    return Summary(geometric_mean(speed.values()), speed[worst], worst)


def show(times: Times) -> None:
    sides = list(next(iter(times.values())))
    header = ["query", *sides]
    rows = [[name, *map(report.milliseconds, times[name].values())] for name in times]
    if len(sides) == 1:
        report.table(header, rows)
        return
    speed = speeds(times, "own")
    report.table([*header, "speed"], [[*row, f"{speed[row[0]]:.2f}"] for row in rows])
    mean, least, worst = summary(times, "own")
    report.paragraph(f"Geometric mean {mean:.2f}; worst {least:.2f} ({worst}).")
