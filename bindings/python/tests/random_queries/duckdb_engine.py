"""DuckDB, with a connection for each route."""

from collections.abc import Sequence

import duckdb
import pyarrow as pa

import lakescan

from .expressions import Call
from .queries import Query, Scan, parts_of
from .relations import Relation
from .sql import Dialect, quoted

CONFIG = {"autoinstall_known_extensions": False, "threads": 3}
# Opened on import, since databases that follow a `connect_duckdb` have the extension.
OWN_DATABASE = duckdb.connect(config=CONFIG)
TYPES = {
    pa.bool_(): "BOOLEAN",
    pa.int8(): "TINYINT",
    pa.int16(): "SMALLINT",
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.uint8(): "UTINYINT",
    pa.uint16(): "USMALLINT",
    pa.uint32(): "UINTEGER",
    pa.uint64(): "UBIGINT",
    pa.float32(): "FLOAT",
    pa.float64(): "DOUBLE",
    pa.date32(): "DATE",
    pa.time64("us"): "TIME",
    pa.timestamp("ms"): "TIMESTAMP_MS",
    pa.timestamp("us"): "TIMESTAMP",
    pa.timestamp("ns"): "TIMESTAMP_NS",
    pa.timestamp("ms", "UTC"): "TIMESTAMPTZ",
    pa.timestamp("us", "UTC"): "TIMESTAMPTZ",
    pa.timestamp("ns", "UTC"): "TIMESTAMPTZ_NS",
    pa.string(): "VARCHAR",
    pa.binary(): "BLOB",
}


class DuckDBDialect(Dialect):
    def cast(self, name: str, operand: str, kind: pa.DataType) -> str:
        return (
            f"{name}({operand} AS {TYPES.get(kind) or f'DECIMAL({kind.precision},{kind.scale})'})"
        )

    def binary(self, value: bytes) -> str:
        return "'" + "".join(f"\\x{byte:02x}" for byte in value) + "'::BLOB"


class FunctionDialect(DuckDBDialect):
    def table(self, scan: Scan) -> str:
        relation = scan.relation
        return (
            relation.name if relation.arguments else f"lakescan({quoted(str(relation.location))})"
        )


def _without_halves(rows: pa.Table) -> pa.Table:
    """DuckDB takes no floats of 16 bits from Arrow."""
    fields = [f.with_type(pa.float32()) if f.type == pa.float16() else f for f in rows.schema]
    return rows.cast(pa.schema(fields))


class DuckDB:
    own_errors = ()

    def __init__(self, relations: Sequence[Relation], zone: str) -> None:
        self.memory = duckdb.connect(config=CONFIG)
        self.connections = {
            "own connection": OWN_DATABASE.cursor(),
            "register": lakescan.connect_duckdb(config=CONFIG),
        }
        for connection in self.memory, *self.connections.values():
            connection.execute(f"SET TimeZone = {quoted(zone)}")
        for relation in relations:
            rows = _without_halves(relation.rows)
            self.memory.from_arrow(rows).create(relation.name)
            if rows.schema != relation.rows.schema:
                self.connections.pop("own connection", None)
            for connection in self.connections.values():
                lakescan.register(connection, relation.name, relation.open())
        self.connections["function"] = self.connections["register"]
        self.routes = list(self.connections)

    def accepts(self, query: Query) -> bool:
        return True

    def keeps_order(self, query: Query, route: str) -> bool:
        # A long list becomes a join.
        calls = [part for part in parts_of(query) if isinstance(part, Call)]
        return all(len(call.arguments) < 6 for call in calls)

    def describe(self, query: Query) -> str:
        return DuckDBDialect().query(query)

    def run(self, query: Query, route: str | None) -> pa.Table:
        connection = self.connections[route] if route else self.memory
        dialect = FunctionDialect() if route == "function" else DuckDBDialect()
        return connection.sql(dialect.query(query)).to_arrow_table()
