"""Reading lineitem: all of it, some columns, and some rows, in files of three writers."""

from bench import contest, floor, peers, targets
from bench.answer import answer_of
from bench.data import lineitem
from bench.query import Comparison, Query


def run(setup: contest.Setup) -> list[targets.Target]:
    table = lineitem.table(setup.data)
    numeric = ["l_partkey", "l_quantity", "l_extendedprice", "l_discount", "l_tax"]
    few = Comparison("l_partkey", "<=", 2000)
    one = Comparison("l_orderkey", "=", 3_000_001)
    workloads = {
        "Full scan, Snappy": (Query(table), 1.5),
        "Full scan, Snappy, pyarrow's file": (Query(lineitem.by_pyarrow(setup.data)), 1.5),
        "Full scan, Snappy, Spark's files": (Query(lineitem.by_spark(setup.data)), 1.5),
        "Five numeric columns": (Query(table, columns=numeric), 1.5),
        "1% by an unsorted column": (Query(table, where=few), 1.5),
        "Point look-up": (Query(table, where=one), 3),
        "Point look-up, Spark's files": (Query(lineitem.by_spark(setup.data), where=one), 3),
    }
    source = lineitem.source(setup.data)
    results = []
    for title, (query, aim) in workloads.items():
        expected = answer_of(peers.read_dataset(source, query, "to_batches"))
        readers = peers.delta_readers()
        outcome = contest.run(setup, title, query, expected, readers, brief=query.where == one)
        results.append(targets.speed(title, outcome, at_least=aim))

    title = "Full scan, zstd"
    query = Query(lineitem.with_zstd(setup.data))
    least = floor.zstd_seconds(query.table, setup.runs)
    expected = answer_of(source.to_batches())
    outcome = contest.run(setup, title, query, expected, peers.delta_readers(), least)
    return [*results, targets.speed_or_floor(title, outcome, 1.15, least)]
