"""lakescan against itself: more threads, more rows, and next to none."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow.dataset

from bench import contest, targets
from bench.answer import Answer, answer_of
from bench.data import lineitem, shapes
from bench.measure import take_turns, time_lakescan
from bench.query import Query


def _side_by_side(timer: Callable[[], float]) -> float:
    """Two processes share nothing, so they show what the machine's second core is worth."""
    with ThreadPoolExecutor(2) as pool:
        return max(pool.map(lambda _: timer(), range(2))) / 2


def run(setup: contest.Setup) -> list[targets.Target]:
    table = lineitem.table(setup.data)
    once = answer_of(lineitem.source(setup.data).to_batches())
    tenfold = Answer(once.rows * 10, once.checksum * 10 % 2**64)
    small = Query(shapes.small_files(setup.data, 5))
    few = answer_of(pyarrow.dataset.dataset(small.bare_files()).to_batches())

    pair = {"one thread": Query(table, threads=1), "two threads": Query(table)}
    for subject, query in pair.items():
        contest.run(setup, f"Full scan, {subject}", query, once, [])
    single, double = (partial(time_lakescan, setup.tool, query, 1) for query in pair.values())
    one, two, apart = take_turns([single, double, partial(_side_by_side, single)], setup.runs)
    title = "Full scan, ten times the rows"
    large = contest.run(setup, title, Query(lineitem.repeated(setup.data, 10)), tenfold, [])
    quick = contest.run(setup, "A table of five small files", small, few, []).ours.seconds
    gain, growth = one / two, large.ours.seconds / two
    scaled = f"{gain:.2f}x; two processes get {one / apart:.2f}x"
    return [
        targets.Target("Two threads: at least 1.8x as fast as one", scaled, gain >= 1.8),
        targets.Target(f"{title}: at most 11x the time", f"{growth:.1f}x", growth <= 11),
        targets.memory(title, large, under_bytes=150_000_000),
        targets.Target("A small table: under 10 ms", f"{quick * 1000:.1f} ms", quick < 0.01),
    ]
