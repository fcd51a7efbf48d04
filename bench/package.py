"""lakescan's Python package as a reader, which is timed just as the peers are."""

import sys
from pathlib import Path

from bench.peers import Batches, Peer
from bench.query import THREADS, Query


def make_importable(build: Path) -> None:
    """`make bench` installs the wheel there. The measuring processes inherit this path."""
    sys.path.insert(0, str(build / "python"))


def read(query: Query, call: str) -> Batches:
    import lakescan

    table = lakescan.open(query.table, options={"threads": THREADS})
    scan = table.scan(query.columns, query.where.sql() if query.where else None)
    if call == "to_batches":
        return scan.to_batches()
    return [scan.to_arrow() if call == "to_arrow" else scan.to_polars()]


BATCHES = Peer("package, in batches", ("to_batches",), read)
