"""String filters, nested columns, a very wide table, and very many small files."""

import pyarrow.dataset

from bench import contest, peers, targets
from bench.answer import answer_of
from bench.data import shapes
from bench.query import Comparison, Query


def run(setup: contest.Setup) -> list[targets.Target]:
    events = shapes.events(setup.data)
    flat = ["id", "user_name", "url", "action", "seconds"]
    nested = ["tags", "attributes", "device", "items"]
    some = [f"c{column}" for column in range(7, shapes.WIDE_COLUMNS, 101)]
    workloads = {
        "String equality": (Query(events, flat, Comparison("user_name", "=", "user-12345")), 1.5),
        "LIKE": (Query(events, flat, Comparison("url", "contains", "cart/12")), 1.5),
        "Lists, maps and structs": (Query(events, nested), 1.5),
        f"10 columns of {shapes.WIDE_COLUMNS:,}": (Query(shapes.wide(setup.data), some), 3),
        f"{shapes.SMALL_FILES:,} small files": (Query(shapes.small_files(setup.data)), 3),
    }
    results = []
    for title, (query, aim) in workloads.items():
        source = pyarrow.dataset.dataset(query.bare_files())
        expected = answer_of(peers.read_dataset(source, query, "to_table"))
        readers = peers.delta_readers()
        outcome = contest.run(setup, title, query, expected, readers, brief=query.columns == some)
        results.append(targets.speed(title, outcome, at_least=aim))
    return results
