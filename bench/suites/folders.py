"""Folders of Parquet files beside Polars' scan_parquet, on disk and in a store with 20 ms of
latency. The times include listing the folder and finding the schema."""

import pyarrow.dataset

from bench import contest, peers, store, targets
from bench.answer import answer_of
from bench.data import lineitem_folders
from bench.query import Query

DELAY_SECONDS = 0.02
# The files, and the rows in each.
FOLDERS = {"10 large files": (10, 600_000), "10,000 small files": (10_000, 200)}


def _read_polars(query: Query, call: str) -> peers.Batches:
    import polars

    options = store.options() if isinstance(query.table, store.Stored) else None
    frame = polars.scan_parquet(
        f"{query.table}/", storage_options=options, credential_provider=None
    )
    return peers.collect_polars(frame, query, call)


POLARS = peers.Peer("Polars", peers.POLARS.calls, _read_polars)


def run(setup: contest.Setup) -> list[targets.Target]:
    outcomes = {}
    for title, (files, rows) in FOLDERS.items():
        folder = lineitem_folders.folder(setup.data, files, rows)
        expected = answer_of(pyarrow.dataset.dataset(folder).to_batches())
        outcomes[title] = contest.run(setup, title, Query(folder), expected, [POLARS])
        remote = Query(store.stored(folder, setup.data))
        title += " from S3"
        with store.serving(setup.data, DELAY_SECONDS):
            outcomes[title] = contest.run(setup, title, remote, expected, [POLARS])
    return [targets.speed(title, outcome, at_least=2) for title, outcome in outcomes.items()]
