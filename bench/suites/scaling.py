"""lakescan against itself: more threads, more rows, and next to none."""

import pyarrow.dataset

from bench import contest, targets
from bench.answer import Answer, answer_of
from bench.data import lineitem, shapes
from bench.query import Query


def run(setup: contest.Setup) -> list[targets.Target]:
    table = lineitem.table(setup.data)
    once = answer_of(lineitem.source(setup.data).to_batches())
    tenfold = Answer(once.rows * 10, once.checksum * 10 % 2**64)
    small = Query(shapes.small_files(setup.data, 5))
    few = answer_of(pyarrow.dataset.dataset(small.bare_files()).to_batches())

    pair = {"one thread": Query(table, threads=1), "two threads": Query(table)}
    for subject, query in pair.items():
        contest.run(setup, f"Full scan, {subject}", query, once, [])
    one, two = contest.against_itself(setup, *pair.values())
    title = "Full scan, ten times the rows"
    large = contest.run(setup, title, Query(lineitem.repeated(setup.data, 10)), tenfold, [])
    quick = contest.run(setup, "A table of five small files", small, few, []).ours.seconds
    gain, growth = one / two, large.ours.seconds / two
    return [
        targets.Target("Two threads: at least 1.8x as fast as one", f"{gain:.2f}x", gain >= 1.8),
        targets.Target(f"{title}: at most 11x the time", f"{growth:.1f}x", growth <= 11),
        targets.memory(title, large, under_bytes=150_000_000),
        targets.Target("A small table: under 10 ms", f"{quick * 1000:.1f} ms", quick < 0.01),
    ]
