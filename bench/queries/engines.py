"""Each engine with a group's tables in it, read by lakescan or by the engine itself.

Tables are registered once, and the engines keep their default settings. lakescan and the engines
are imported late, so that a process holds only the one that it measures.
"""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from bench.queries.workload import Query, Table
from bench.query import THREADS


class Session(Protocol):
    def run(self, query: Query) -> Any:
        """The whole result, as anything that `pyarrow.table` takes."""

    def explain(self, query: Query) -> str: ...


class DuckDB:
    def __init__(self, tables: Mapping[str, Table], side: str) -> None:
        import duckdb

        import lakescan

        connect = lakescan.connect_duckdb if side == "lakescan" else duckdb.connect
        self.connection = connect(
            config={"threads": THREADS, "autoinstall_known_extensions": False}
        )
        self.connection.execute("SET enable_progress_bar = false")
        for name, table in tables.items():
            if side == "lakescan":
                lakescan.register(self.connection, name, lakescan.open(table.location))
            else:
                self.connection.read_parquet(table.plain_files()).create_view(name)

    def run(self, query: Query) -> Any:
        return self.connection.sql(query.sql).to_arrow_table()

    def explain(self, query: Query) -> str:
        return str(self.connection.execute(f"EXPLAIN ANALYZE {query.sql}").fetchall()[0][1])


class DataFusion:
    def __init__(self, tables: Mapping[str, Table], side: str) -> None:
        import datafusion

        import lakescan

        settings = datafusion.SessionConfig().with_target_partitions(THREADS)
        self.context = datafusion.SessionContext(settings)
        for name, table in tables.items():
            if side == "lakescan":
                lakescan.register(self.context, name, lakescan.open(table.location))
            else:
                self.context.register_parquet(name, table.plain)

    def run(self, query: Query) -> Any:
        return self.context.sql(query.sql).to_arrow_table()

    def explain(self, query: Query) -> str:
        plans = self.context.sql(f"EXPLAIN ANALYZE {query.sql}").to_pydict()["plan"]
        return "\n".join(plans)


class Polars:
    def __init__(self, tables: Mapping[str, Table], side: str) -> None:
        import polars

        import lakescan

        self.frames = {
            name: lakescan.scan_polars(table.location)
            if side == "lakescan"
            else polars.scan_parquet(table.plain_files(), credential_provider=None)
            for name, table in tables.items()
        }
        self.context = polars.SQLContext(self.frames)

    def _frame(self, query: Query) -> Any:
        return query.frame(self.frames) if query.frame else self.context.execute(query.sql)

    def run(self, query: Query) -> Any:
        return self._frame(query).collect()

    def explain(self, query: Query) -> str:
        return str(self._frame(query).explain())


ENGINES: dict[str, Callable[[Mapping[str, Table], str], Session]] = {
    "duckdb": DuckDB,
    "datafusion": DataFusion,
    "polars": Polars,
}
