"""Which queries run on which tables."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench.data import deleted_rows, hudi_lineitem, iceberg_deletes, tpch
from bench.queries import everyday, tpch_frames, tpch_sql
from bench.queries.workload import Group, Query, Table

_TPCH = {name: Query(sql, tpch_frames.QUERIES[name]) for name, sql in tpch_sql.QUERIES.items()}
_EVERYDAY = {name: Query(sql) for name, sql in everyday.QUERIES.items()}
_OF_LINEITEM = {name: query for name, query in _EVERYDAY.items() if "lineitem" in query.sql}
_JOINED = ("orders", "part", "supplier")


def _files(folder: Path) -> tuple[Path, ...]:
    """In the order that they were written, which their names follow."""
    return tuple(sorted(folder.glob("*.parquet")))


def _delta(names: Iterable[str], scale: float, data: Path) -> dict[str, Table]:
    folders = {name: tpch.table(data, name, scale) for name in names}
    return {name: Table(folder, _files(folder)) for name, folder in folders.items()}


def _deletion_vectors(data: Path) -> Table:
    return Table(deleted_rows.table(data), _files(deleted_rows.plain(data)))


def _iceberg(data: Path, by_key: bool) -> Table:
    plain = _files(iceberg_deletes.plain(data))
    return Table(iceberg_deletes.table(data, by_key), plain, "iceberg")


def _hudi(data: Path) -> Table:
    folder, plain = hudi_lineitem.table(data)
    return Table(folder, _files(plain), "hudi")


def _changed(title: str, lineitem: Callable[[Path], Table], polars_reads: bool) -> Group:
    def tables(data: Path) -> dict[str, Table]:
        return _delta(_JOINED, 1, data) | {"lineitem": lineitem(data)}

    return Group(title, tables, _OF_LINEITEM, polars_reads)


_USUAL = partial(_delta, ("lineitem", *_JOINED), 1)
_TINY = partial(_delta, ("lineitem", *_JOINED), 0.001)

GROUPS = {
    "tpch": Group("TPC-H at scale 2", partial(_delta, tpch.TABLES, tpch_sql.SCALE), _TPCH),
    "delta": Group("Delta", _USUAL, _EVERYDAY, polars_reads=True),
    "vectors": _changed("Delta, deletion vectors", _deletion_vectors, True),
    "positions": _changed("Iceberg, position deletes", partial(_iceberg, by_key=False), True),
    "equality": _changed("Iceberg, equality deletes", partial(_iceberg, by_key=True), False),
    "hudi": _changed("Hudi, logs", _hudi, False),
    "tiny": Group("Tiny tables", _TINY, _EVERYDAY, polars_reads=True),
    "reopened": Group("Tiny tables, opened anew", _TINY, _EVERYDAY, True, reopened=True),
    "store": Group("A store with 20 ms of latency", _USUAL, _EVERYDAY, delay=0.02),
}
