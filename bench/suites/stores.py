"""Delta tables in an S3 store on loopback that adds 30 ms to every request."""

from collections.abc import Callable
from functools import partial

from bench import contest, peers, report, store, targets
from bench.answer import answer_of
from bench.data import lineitem, lineitem_small_files
from bench.measure import measure_peer, time_lakescan
from bench.query import Comparison, Query
from tests.support.mock_server import Server

DELAY_SECONDS = 0.03


def _read_polars(query: Query, call: str) -> peers.Batches:
    import polars

    options = store.options()
    frame = polars.scan_delta(str(query.table), storage_options=options, credential_provider=None)
    return peers.collect_polars(frame, query, call)


def _read_deltalake(query: Query, call: str) -> peers.Batches:
    import deltalake

    table = deltalake.DeltaTable(str(query.table), storage_options=store.options())
    where = query.where.sql() if query.where else None
    if call == "scan":
        return table.scan(columns=query.columns, predicate=where)
    return peers.read_dataset(table.to_pyarrow_dataset(file_pruning_predicate=where), query, call)


RIVALS = [
    peers.Peer("Polars", peers.POLARS.calls, _read_polars),
    peers.Peer("deltalake", ("scan", "dataset to_batches"), _read_deltalake),
]
# On 1,000 files any call takes the peers 8 to 35 seconds, so each makes only its fastest.
SLOW_RIVALS = [
    peers.Peer("Polars", ("collect_batches",), _read_polars),
    peers.Peer("deltalake", ("dataset to_batches",), _read_deltalake),
]


def _traffic(server: Server, reader: str, read: Callable[[], object], reads: int) -> list[str]:
    server.forget()
    read()
    return [
        reader,
        f"{len(server.requests) // reads:,}",
        f"{server.bytes_sent / reads / 1e6:,.1f} MB",
    ]


def _contest(
    setup: contest.Setup,
    server: Server,
    title: str,
    query: Query,
    source: object,
    rivals: list[peers.Peer],
) -> contest.Outcome:
    expected = answer_of(peers.read_dataset(source, query, "to_batches"))
    outcome = contest.run(setup, title, query, expected, rivals, brief=True)
    rows = [_traffic(server, "lakescan", partial(time_lakescan, setup.tool, query, 1), 1)]
    if best := outcome.fastest_peer:
        [peer] = [peer for peer in rivals if peer.name == best.reader]
        # With nothing to beat, it reads to warm up and once more.
        twice = partial(measure_peer, peer, best.call, query, expected, 1, 0)
        rows.append(_traffic(server, peer.name, twice, 2))
    report.table(["reader", "requests", "bytes"], rows)
    return outcome


def run(setup: contest.Setup) -> list[targets.Target]:
    table = store.stored(lineitem.table(setup.data), setup.data)
    rows = lineitem.source(setup.data)
    selective = Query(
        table,
        ["l_orderkey", "l_extendedprice", "l_shipdate"],
        Comparison("l_orderkey", "<=", 60_000),
    )
    cases = [
        ("Full scan from S3", Query(table), rows, RIVALS),
        ("Three columns of 1% from S3", selective, rows, RIVALS),
        (
            "1,000 files from S3",
            Query(store.stored(lineitem_small_files.table(setup.data), setup.data)),
            lineitem_small_files.source(setup.data),
            SLOW_RIVALS,
        ),
    ]
    with store.serving(setup.data, DELAY_SECONDS) as server:
        outcomes = {case[0]: _contest(setup, server, *case) for case in cases}
    return [targets.speed(title, outcome, at_least=1.5) for title, outcome in outcomes.items()]
