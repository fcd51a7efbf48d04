"""Filters on lineitem that no statistics help: one column against another, and sets of keys."""

from random import Random

from bench import contest, peers, targets
from bench.answer import answer_of
from bench.data import lineitem
from bench.query import Among, Below, Query


def run(setup: contest.Setup) -> list[targets.Target]:
    random = Random(0)
    filters: dict[str, Below | Among] = {
        "One date before another": Below("l_commitdate", "l_receiptdate"),
        "One decimal below another": Below("l_discount", "l_tax"),
        "One string below another": Below("l_shipmode", "l_shipinstruct"),
        "2,000 dense keys": Among("l_partkey", tuple(random.sample(range(200_000), 2000))),
        "10,000 sparse keys": Among("l_orderkey", tuple(random.sample(range(6_000_000), 10_000))),
    }
    table, source = lineitem.table(setup.data), lineitem.source(setup.data)
    results = []
    for title, where in filters.items():
        query = Query(table, columns=["l_orderkey"], where=where)
        expected = answer_of(peers.read_dataset(source, query, "to_batches"))
        outcome = contest.run(setup, title, query, expected, [peers.DUCKDB_BARE, peers.POLARS_BARE])
        results.append(targets.speed(title, outcome, at_least=1))
    return results
