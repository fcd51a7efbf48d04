"""The engines, with their default settings, and the ways that a table gets into each.

A side is "lakescan"; or "own", the engine's Parquet reader; or "table", its reader of the table
format. Packages are imported late, so that a process holds only the ones that it measures.
"""

from collections.abc import Callable
from typing import Any, Protocol

from bench import store
from bench.queries.workload import Query, Table
from bench.query import THREADS
from bench.query import Query as Scan


class Engine(Protocol):
    def add(self, name: str, table: Table) -> None:
        """Replaces any table of that name."""

    def run(self, query: Query) -> Any:
        """The whole result, as anything that `pyarrow.table` takes."""

    def explain(self, query: Query) -> str: ...


def _register(engine: Any, name: str, table: Table) -> None:
    import lakescan

    lakescan.register(engine, name, lakescan.open(str(table.location)))


def _is_stored(table: Table) -> bool:
    return isinstance(table.location, store.Stored)


class DuckDB:
    def __init__(self, side: str) -> None:
        import duckdb

        import lakescan

        self.side = side
        connect = lakescan.connect_duckdb if side == "lakescan" else duckdb.connect
        self.connection = connect(
            config={"threads": THREADS, "autoinstall_known_extensions": False}
        )
        self.connection.execute("SET enable_progress_bar = false")

    def add(self, name: str, table: Table) -> None:
        if self.side == "lakescan":
            _register(self.connection, name, table)
            return
        if _is_stored(table) and not self.connection.filesystem_is_registered("s3"):
            from bench.queries import duckdb_store

            duckdb_store.reach(self.connection)
        self.connection.read_parquet([str(path) for path in table.plain]).create_view(name)

    def run(self, query: Query) -> Any:
        return self.connection.sql(query.sql).to_arrow_table()

    def explain(self, query: Query) -> str:
        return str(self.connection.execute(f"EXPLAIN ANALYZE {query.sql}").fetchall()[0][1])


class DataFusion:
    def __init__(self, side: str) -> None:
        import datafusion

        self.side = side
        settings = datafusion.SessionConfig().with_target_partitions(THREADS)
        self.context = datafusion.SessionContext(settings)

    def _reach_store(self, bucket: str) -> None:
        from datafusion.object_store import AmazonS3

        options = store.options()
        client = AmazonS3(
            bucket,
            endpoint=options["aws_endpoint_url"],
            region=options["aws_region"],
            access_key_id=options["aws_access_key_id"],
            secret_access_key=options["aws_secret_access_key"],
            allow_http=True,
        )
        self.context.register_object_store("s3://", client)

    def add(self, name: str, table: Table) -> None:
        self.context.deregister_table(name)
        if self.side == "lakescan":
            _register(self.context, name, table)
            return
        if _is_stored(table):
            self._reach_store(table.location.parts[0])
        self.context.register_parquet(name, f"{table.plain[0].parent}/")

    def run(self, query: Query) -> Any:
        return self.context.sql(query.sql).to_arrow_table()

    def explain(self, query: Query) -> str:
        plans = self.context.sql(f"EXPLAIN ANALYZE {query.sql}").to_pydict()["plan"]
        return "\n".join(plans)


class Polars:
    def __init__(self, side: str) -> None:
        self.side = side
        self.frames: dict[str, Any] = {}

    def add(self, name: str, table: Table) -> None:
        import polars

        import lakescan

        location = str(table.location)
        options = store.options() if _is_stored(table) else None
        if self.side == "lakescan":
            frame = lakescan.scan_polars(location)
        elif self.side == "own":
            files = [str(path) for path in table.plain]
            frame = polars.scan_parquet(files, storage_options=options, credential_provider=None)
        elif table.format == "delta":
            frame = polars.scan_delta(location, storage_options=options, credential_provider=None)
        else:
            frame = polars.scan_iceberg(Scan(table.location).iceberg_metadata())
        self.frames[name] = frame

    def _frame(self, query: Query) -> Any:
        import polars

        if query.frame:
            return query.frame(self.frames)
        return polars.SQLContext(self.frames).execute(query.sql)

    def run(self, query: Query) -> Any:
        return self._frame(query).collect()

    def explain(self, query: Query) -> str:
        return str(self._frame(query).explain())


ENGINES: dict[str, Callable[[str], Engine]] = {
    "duckdb": DuckDB,
    "datafusion": DataFusion,
    "polars": Polars,
}
