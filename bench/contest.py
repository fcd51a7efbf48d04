"""Runs lakescan and its peers on one query, and prints how they compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from pathlib import Path

from bench import package, report
from bench.answer import Answer
from bench.machine import has_avx512
from bench.measure import (
    Measurement,
    ReadError,
    duel,
    measure_lakescan,
    measure_peer,
    take_turns,
    time_lakescan,
)
from bench.peers import Peer
from bench.query import Query
from bench.results import Result

# Enough to find the fastest call, which is then timed in full, unless it is slower than this.
HEAT_RUNS = 2
LONGEST_DUEL_SECONDS = 2


@dataclass(frozen=True)
class Setup:
    tool: Path
    data: Path
    runs: int
    peer_filter: str  # Only peers whose name holds this text take part.
    results: list[Result] = field(default_factory=list)  # Of the contests so far.


@dataclass(frozen=True)
class Outcome:
    ours: Measurement
    fastest_peer: Measurement | None
    leanest_peer_bytes: int | None
    seconds_in_python: float | None


def _seconds(measurement: Measurement) -> float:
    return measurement.seconds


@dataclass
class _Entry:
    peer: Peer
    best: Measurement
    leanest_bytes: int


def _heats(
    setup: Setup, query: Query, expected: Answer, peers: Sequence[Peer]
) -> tuple[list[_Entry], list[str]]:
    """Each peer's fastest call, and why other calls were not timed."""
    entries = []
    failures = []
    to_beat = inf
    for peer in peers:
        if setup.peer_filter.lower() not in peer.name.lower():
            continue
        calls = []
        for call in peer.calls:
            try:
                calls.append(measure_peer(peer, call, query, expected, HEAT_RUNS, to_beat))
                to_beat = min(to_beat, calls[-1].seconds)
            except ReadError as error:
                reason = str(error).splitlines()[0][:200]
                failures.append(f"Not timed: {peer.name} ({call}): {reason}")
        if calls:
            leanest = min(call.peak_bytes for call in calls)
            entries.append(_Entry(peer, min(calls, key=_seconds), leanest))
    return entries, failures


def _final(setup: Setup, query: Query, rival: _Entry | None) -> list[float]:
    """lakescan's time, and then without AVX-512 if there is that. Updates the rival's."""
    variants = [query, replace(query, simd="avx2")] if has_avx512() else [query]
    if not rival or rival.best.seconds > LONGEST_DUEL_SECONDS:
        return against_itself(setup, *variants)
    *ours, theirs = duel(setup.tool, variants, rival.peer, rival.best.call, setup.runs)
    rival.best = replace(rival.best, seconds=min(theirs, rival.best.seconds))
    return ours


def run(
    setup: Setup,
    title: str,
    query: Query,
    expected: Answer,
    peers: Sequence[Peer],
    floor: float | None = None,
    brief: bool = False,
) -> Outcome:
    """`floor` is the time that decompression alone takes. A `brief` query is also timed through
    the Python package, since only the command pays for starting a process and loading libraries."""
    report.heading(f"{title} ({expected.rows:,} row{'s' * (expected.rows != 1)})", level=4)
    ours = measure_lakescan(setup.tool, query, expected, HEAT_RUNS)
    entries, failures = _heats(setup, query, expected, peers)
    rival = min(entries, key=lambda entry: entry.best.seconds, default=None)
    seconds, *narrow = _final(setup, query, rival)
    ours = replace(ours, seconds=min(seconds, ours.seconds))
    fastest_peer = rival.best if rival else None
    in_python = None
    if brief:
        package.make_importable(setup.tool.parent)
        warm = measure_peer(package.BATCHES, "to_batches", query, expected, setup.runs)
        in_python = warm.seconds

    report.table(
        ["reader", "fastest call", "time", "vs fastest peer", "memory", "leanest call's memory"],
        [
            [
                best.reader,
                best.call,
                report.milliseconds(best.seconds),
                f"{best.seconds / fastest_peer.seconds:.2f}x" if fastest_peer else "",
                report.megabytes(best.peak_bytes),
                report.megabytes(leanest),
            ]
            for best, leanest in [
                (ours, ours.peak_bytes),
                *((e.best, e.leanest_bytes) for e in entries),
            ]
        ],
    )
    for failure in failures:
        report.paragraph(failure)
    setup.results.append(
        Result(
            title,
            ours.seconds,
            narrow[0] if narrow else None,
            in_python,
            ours.peak_bytes,
            floor,
            fastest_peer.reader if fastest_peer else None,
            fastest_peer.seconds if fastest_peer else None,
            rival.leanest_bytes if rival else None,
        )
    )
    leanest = min((entry.leanest_bytes for entry in entries), default=None)
    return Outcome(ours, fastest_peer, leanest, in_python)


def against_itself(setup: Setup, *queries: Query) -> list[float]:
    """lakescan's times on queries that are to be compared with each other."""
    timers = [partial(time_lakescan, setup.tool, query, 1) for query in queries]
    return take_turns(timers, setup.runs)
