"""Which queries run on which tables."""

from pathlib import Path

from bench.data import tpch
from bench.queries import tpch_frames, tpch_sql
from bench.queries.workload import Group, Query, Table


def _tpch_tables(data: Path) -> dict[str, Table]:
    folders = {name: tpch.table(data, name, tpch_sql.SCALE) for name in tpch.TABLES}
    return {name: Table(folder, folder) for name, folder in folders.items()}


_TPCH = {name: Query(sql, tpch_frames.QUERIES[name]) for name, sql in tpch_sql.QUERIES.items()}

GROUPS = {"tpch": Group("TPC-H at scale 2, Delta", _tpch_tables, _TPCH)}
