"""Seeded random filters through each engine, against the same engine on the rows in memory."""

import os
import random
from datetime import date, datetime, time
from decimal import Decimal

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pytest
from sample_tables import DOMAINS, MIXED
from support.conditions import COMPARISONS

import lakescan

FILTERS = int(os.environ.get("LAKESCAN_RANDOM_FILTERS", "200"))
COLUMNS = {(name,): domain for name, domain in DOMAINS.items()}
COLUMNS["point", "x"] = (pa.int64(), [1, 2])
NUMBERS = [("tiny",), ("unsigned",), ("single",), ("double",), ("price",)]
# Values between a column's own, or of a type that the engine must cast.
STRANGERS = {
    **dict.fromkeys(NUMBERS, (0, 1, 300, 0.1, 2.5, Decimal("1.105"))),
    ("day",): (datetime(2024, 2, 29, 1),),
    ("local",): (date(2024, 3, 31),),
}


def random_tree(generator, depth=3):
    if depth and generator.random() < 0.6:
        kind = generator.choice(["and", "or", "not"])
        return kind, *(random_tree(generator, depth - 1) for _ in range(1 if kind == "not" else 2))
    path = generator.choice(list(COLUMNS))
    values = COLUMNS[path][1]
    symbol, roll = generator.choice(list(COMPARISONS)), generator.random()
    if roll < 0.1:
        return "null", path
    if roll < 0.3:
        return "in", path, generator.choices([*values, *values, None], k=generator.randint(1, 6))
    if roll < 0.35:
        return "columns", generator.choice(NUMBERS), symbol, generator.choice(NUMBERS)
    if roll < 0.45:
        kind = generator.choice(["starts_with", "ends_with", "contains"])
        return "text", ("text",), kind, generator.choice(DOMAINS["text"][1])
    if roll < 0.55:
        return "opaque", generator.randint(0, 7)
    return "compare", path, symbol, generator.choice([*values, *STRANGERS.get(path, ())])


class Expressions:
    """Builds a tree for Polars or for pyarrow."""

    def build(self, tree):
        match tree:
            case "and", left, right:
                return self.build(left) & self.build(right)
            case "or", left, right:
                return self.build(left) | self.build(right)
            case "not", inner:
                return ~self.build(inner)
            case "null", path:
                return self.column(path).is_null()
            case "columns", left, symbol, right:
                return COMPARISONS[symbol](self.column(left), self.column(right))
            case "compare", path, symbol, value:
                return COMPARISONS[symbol](self.column(path), value)
            case "in", path, values:
                return self.is_in(self.column(path), pa.array(values, COLUMNS[path][0]))
            case "text", path, kind, text:
                return self.text(self.column(path), kind, text)
            case "opaque", number:
                return self.column(("id",)) * 2 > number * 50


class Polars(Expressions):
    def column(self, path):
        return pl.col(path[0]) if len(path) == 1 else pl.col(path[0]).struct.field(path[1])

    def is_in(self, column, values):
        return column.is_in(pl.Series(values).implode())

    def text(self, column, kind, text):
        return getattr(column.str, kind)(text, **{"literal": True} if kind == "contains" else {})

    def sources(self, scan):
        return pl.LazyFrame(MIXED), scan.to_lazy_frame()

    def ids(self, source, condition):
        return source.filter(condition).select("id").collect()["id"].to_list()


class Arrow(Expressions):
    def column(self, path):
        return pc.field(*path)

    def is_in(self, column, values):
        return pc.is_in(column, values, skip_nulls=len(values) % 2 == 0)

    def text(self, column, kind, text):
        return getattr(pc, "match_substring" if kind == "contains" else kind)(column, text)

    def sources(self, scan):
        return pyarrow.dataset.dataset(MIXED), scan.to_dataset()

    def ids(self, source, condition):
        return source.to_table(["id"], filter=condition)["id"].to_pylist()


class Sql:
    def column(self, path):
        return ".".join('"' + name.replace('"', '""') + '"' for name in path)

    def literal(self, value):
        match value:
            case None:
                return "NULL"
            case float():
                return f"CAST('{value}' AS DOUBLE)"
            case str():
                return "'" + value.replace("'", "''") + "'"
            case bytes():
                return self.binary.format(value.hex())
            case datetime():
                return f"CAST('{value}' AS {'TIMESTAMPTZ' if value.tzinfo else 'TIMESTAMP'})"
            case date() | time():
                return f"{type(value).__name__} '{value}'"
        return f"{value:f}" if isinstance(value, Decimal) else str(value)

    def build(self, tree):
        match tree:
            case "and" | "or" as junction, left, right:
                return f"({self.build(left)} {junction} {self.build(right)})"
            case "not", inner:
                return f"(NOT ({self.build(inner)}))"
            case "null", path:
                return f"({self.column(path)} IS NULL)"
            case "columns", left, symbol, right:
                return f"{self.column(left)} {symbol} {self.column(right)}"
            case "compare", path, symbol, value:
                return f"{self.column(path)} {symbol} {self.literal(value)}"
            case "in", path, values:
                return f"{self.column(path)} IN ({', '.join(map(self.literal, values))})"
            case "text", path, kind, text:
                return f"{kind}({self.column(path)}, {self.literal(text)})"
            case "opaque", number:
                return f"id % 8 = {number}"


class DuckDB(Sql):
    binary = "unhex('{}')"

    def sources(self, scan):
        self.connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        # In a table of its own, DuckDB filters without pyarrow.
        self.connection.from_arrow(MIXED).create("theirs")
        self.connection.register("ours", scan.to_dataset())
        return "theirs", "ours"

    def ids(self, source, condition):
        rows = self.connection.sql(f"SELECT id FROM {source} WHERE {condition}").fetchall()
        return sorted(number for (number,) in rows)


class DataFusion(Sql):
    binary = "X'{}'"

    def sources(self, scan):
        self.context = datafusion.SessionContext()
        # DataFusion takes a null struct's fields at their word, so they must be null too.
        point = MIXED["point"].combine_chunks()
        point = pa.StructArray.from_arrays(point.flatten(), point.type.names, mask=point.is_null())
        rows = MIXED.drop_columns("point").append_column("point", point)
        self.context.register_record_batches("theirs", [rows.to_batches()])
        self.context.register_dataset("ours", scan.to_dataset())
        self.context.register_dataset("pyarrows", pyarrow.dataset.dataset(rows))
        return "theirs", "ours"

    def ids(self, source, condition):
        if source == "theirs" and "NULL" in condition:
            # This raises for NULL OR x, which it cannot hand to any dataset.
            self.context.sql(f"SELECT id FROM pyarrows WHERE {condition}").execution_plan()
        rows = self.context.sql(f"SELECT id FROM {source} WHERE {condition}").to_pylist()
        return sorted(row["id"] for row in rows)


@pytest.mark.parametrize("kind", [Polars, Arrow, DuckDB, DataFusion])
def test_random_filters(mixed, kind):
    engine, scan = kind(), lakescan.open(mixed).scan()
    theirs, ours = engine.sources(scan)
    compared = narrowed = 0
    for seed in range(FILTERS):
        tree = random_tree(random.Random(seed))
        try:
            condition = engine.build(tree)
            expected = engine.ids(theirs, condition)
        except Exception:  # The engine cannot compare these types, or overflows in a cast.
            continue
        assert engine.ids(ours, condition) == expected, f"seed {seed}: {condition}"
        compared += 1
        narrowed += scan.metrics["rows"] < len(MIXED)
    assert compared > FILTERS * 0.8
    assert narrowed > FILTERS * 0.3
