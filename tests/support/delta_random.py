"""Random tables written through deltalake, with the rows that each version should hold."""

from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
from deltalake import DeltaTable, WriterProperties, write_deltalake

from support.random_files import random_scalar, value_maker

Row = dict[str, Any]

KEY = pa.field("key", pa.int64())
INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
TIMES = [pa.date32(), pa.timestamp("us", "UTC"), pa.timestamp("us")]
PARTITION_TYPES = [*INTEGERS, *TIMES, pa.bool_(), pa.float64(), pa.decimal128(9, 2)]
PARTITION_TEXTS = ["a", "ab", "b c", "a/b", "x=y", "50%", "%20", "a+b", "é€", "'", "null", "#?"]
STEPS = ["append"] * 4 + ["overwrite", "delete", "delete", "update", "evolve", "compact"]


class Version(NamedTuple):
    schema: pa.Schema
    rows: list[Row]


def random_type(random: Random, depth: int = 0) -> pa.DataType:
    shape = random.choice(["leaf"] * 7 + ["struct", "struct", "list", "map"])
    if shape == "leaf" or depth == 2:
        precision = random.choice([2, 9, 15, 16, 18, 19, 28, 38])
        decimal = pa.decimal128(precision, random.choice([0, random.randint(0, precision)]))
        others = [[pa.float32(), pa.float64()], [pa.string()], [pa.bool_(), pa.binary()]]
        return random.choice(random.choice([INTEGERS, TIMES, [decimal], *others]))
    if shape == "struct":
        return pa.struct({name: random_type(random, depth + 1) for name in random.sample("xyz", 2)})
    inner = random_type(random, depth + 1)
    return pa.list_(pa.field("element", inner)) if shape == "list" else pa.map_(pa.string(), inner)


def partition_value(random: Random, kind: pa.DataType) -> Any:
    if random.random() < 0.2:
        return None
    if kind == pa.string():
        return random.choice(PARTITION_TEXTS)
    if pa.types.is_decimal(kind):
        # deltalake writes negative ones wrongly.
        return Decimal(random.randint(0, 99999)).scaleb(-kind.scale)
    return random_scalar(random, kind, kind != pa.float64() and random.random() < 0.5)


class RandomTable:
    """Rows have a unique `key`. Deletes and updates go by it, so their effect is plain."""

    def __init__(self, random: Random, root: Path):
        self.random = random
        self.root = root
        self.keys = count()
        self.versions: dict[int, Version] = {}
        self.rows: list[Row] = []
        partitions = [
            pa.field(f"p{i}", random.choice([pa.string(), random.choice(PARTITION_TYPES)]))
            for i in range(random.choice([0, 1, 1, 2]))
        ]
        self.partition_values = {
            field.name: [partition_value(random, field.type) for _ in range(3)]
            for field in partitions
        }
        fields = [KEY, *partitions, *(pa.field(f"c{i}", random_type(random)) for i in range(4))]
        self.schema = pa.schema(random.sample(fields, len(fields)))
        as_struct = random.random() < 0.4
        self.write(
            configuration={
                "delta.checkpoint.writeStatsAsStruct": str(as_struct).lower(),
                "delta.checkpoint.writeStatsAsJson": str(not as_struct).lower(),
                "delta.dataSkippingNumIndexedCols": random.choice(["32", "32", "32", "3"]),
            }
        )
        self.record()
        for step in random.choices(STEPS, k=random.randint(2, 6)):
            getattr(self, step)()
            self.record()
            if random.random() < 0.3:
                DeltaTable(root).create_checkpoint()

    def record(self) -> None:
        table = DeltaTable(self.root)
        # A schema merge moves the partition columns.
        self.schema = pa.schema(self.schema.field(field.name) for field in table.schema().fields)
        self.versions[table.version()] = Version(self.schema, self.rows)

    def new_values(self, field: pa.Field, rows: int) -> list[Any]:
        if field == KEY:
            return [next(self.keys) for _ in range(rows)]
        if field.name in self.partition_values:
            return self.random.choices(self.partition_values[field.name], k=rows)
        make = value_maker(self.random, field, rows, True)
        return [make() for _ in range(rows)]

    def write(self, **options: Any) -> None:
        rows = self.random.choice([1, 2, 5, 12, 30])
        columns = {field.name: self.new_values(field, rows) for field in self.schema}
        write_deltalake(
            self.root,
            pa.table(columns, self.schema),
            partition_by=list(self.partition_values),
            writer_properties=WriterProperties(max_row_group_size=self.random.choice([2, 1000])),
            **options,
        )
        self.rows = self.rows + [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]

    def some_keys(self) -> list[int]:
        keys = [row["key"] for row in self.rows]
        return self.random.sample(keys, min(len(keys), 4)) or [-1]

    def append(self) -> None:
        self.write(mode="append")

    def overwrite(self) -> None:
        self.rows = []
        self.write(mode="overwrite")

    def delete(self) -> None:
        keys = self.some_keys()
        DeltaTable(self.root).delete(f"key IN ({', '.join(map(str, keys))})")
        self.rows = [row for row in self.rows if row["key"] not in keys]

    def update(self) -> None:
        old, new = self.some_keys()[0], next(self.keys)
        DeltaTable(self.root).update({"key": str(new)}, predicate=f"key = {old}")
        self.rows = [row | {"key": new} if row["key"] == old else row for row in self.rows]

    def evolve(self) -> None:
        added = pa.field(f"c{len(self.schema)}", random_type(self.random))
        self.schema = self.schema.append(added)
        self.rows = [row | {added.name: None} for row in self.rows]
        self.write(mode="append", schema_mode="merge")

    def compact(self) -> None:
        DeltaTable(self.root).optimize.compact()
