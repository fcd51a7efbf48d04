"""The rows of a random table, and how they are spread over files, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any

import pyarrow as pa

from . import domains

Row = dict[str, Any]

NESTED = pa.struct(
    {"n": pa.int32(), "f": pa.float64(), "inner": pa.struct({"s": pa.string(), "d": pa.date32()})}
)
PARTITION_VALUES = {
    pa.int32(): [-1, 0, 2, 10],
    pa.string(): ["a", "ab", "é", "10", "9"],
    pa.date32(): [-1, 0, 19782, 19783],
    pa.bool_(): [False, True],
}


def _random_types(random: Random) -> dict[str, pa.DataType]:
    return {
        "flag": pa.bool_(),
        "tiny": random.choice([pa.int8(), pa.int16()]),
        "unsigned": random.choice([pa.uint8(), pa.uint32(), pa.uint64()]),
        "int": pa.int32(),
        "long": pa.int64(),
        "float": pa.float32(),
        "double": pa.float64(),
        "real": pa.float64(),
        "price": domains.random_decimal(random, *random.choice([(1, 4), (5, 9)])),
        "amount": domains.random_decimal(random, 10, 18),
        "huge": domains.random_decimal(random, 19, 38),
        "date": pa.date32(),
        "local": pa.timestamp("us"),
        "zoned": pa.timestamp("us", "UTC"),
        "nanos": pa.timestamp("ns"),
        "other": random.choice([pa.timestamp("ms"), pa.timestamp("ns", "UTC")]),
        "time": pa.time64("us"),
        "name": pa.string(),
        "text": pa.string(),
        "bytes": pa.binary(),
        "nested": NESTED,
        "list": pa.list_(pa.field("element", pa.int64())),
    }


def _random_column(random: Random, kind: pa.DataType, rows: int) -> list[Any]:
    values: list[Any]
    if pa.types.is_struct(kind):
        children = [_random_column(random, field.type, rows) for field in kind]
        values = [dict(zip(kind.names, row, strict=True)) for row in zip(*children, strict=True)]
    elif pa.types.is_list(kind):
        values = random.choices([[], [1], [2, 3]], k=rows)
    else:
        values = random.choices(domains.random_values(random, kind), k=rows)
        # Sorted values give files, row groups and pages narrow bounds.
        if random.random() < 0.7:
            values.sort(reverse=random.random() < 0.3)
    nans = [domains.NAN, -domains.NAN] if pa.types.is_floating(kind) else []
    for special in [*nans, None]:
        length = random.choice([1, rows // 10, rows // 2, rows // 2, rows])
        match random.choice(["none", "none", "scattered", "run"]) if rows else "none":
            case "scattered":
                for row in random.sample(range(rows), length // 3 + 1):
                    values[row] = special
            case "run":
                start = random.choice([0, rows - length, random.randint(0, rows - length)])
                values[start : start + length] = [special] * length
    return values


@dataclass
class Contents:
    """Each column's name starts with the table's. The first, `key`, is unique and never null."""

    schema: pa.Schema
    files: list[list[Row]]
    # It has one value in each file.
    partition: str | None
    # The first file is older than this column.
    added: str | None
    # Whether to delete and update some of the rows.
    changed: bool

    @property
    def key(self) -> str:
        return str(self.schema.names[0])

    def schema_of(self, file: int) -> pa.Schema:
        return pa.schema(field for field in self.schema if file or field.name != self.added)


def random_contents(
    random: Random, name: str, rows: int, holds: Callable[[pa.DataType], bool], plain: bool
) -> Contents:
    """`holds` says which types the format has. An engine can read `plain` files by itself."""
    kinds = {
        f"{name}_{key}": kind
        for key, kind in _random_types(random).items()
        if holds(kind) and not (plain and pa.types.is_nested(kind))
    }
    columns = {key: _random_column(random, kind, rows) for key, kind in kinds.items()}
    first = random.choice([-3, 0, 1])
    columns[f"{name}_key"] = list(range(first, first + rows))
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    cuts = random.sample(range(rows), min(rows, random.choice([0, 2, 3, 5])))
    files = [records[start:end] for start, end in pairwise(sorted({0, *cuts, rows}))]

    evolved = len(files) > 1 and random.random() < (0.15 if plain else 0.6)
    added = random.choice(list(kinds)) if evolved else None
    if added:
        files[0] = [row | {added: None} for row in files[0]]
    partition = f"{name}_part" if random.random() < 0.6 else None
    if partition:
        kinds[partition] = random.choice(list(PARTITION_VALUES))
        for file in files:
            value = random.choice([None, *PARTITION_VALUES[kinds[partition]]])
            file[:] = [row | {partition: value} for row in file]
    schema = pa.schema({f"{name}_key": pa.int64()} | kinds)
    return Contents(schema, files, partition, added, random.random() < (0.15 if plain else 0.75))


def some_positions(random: Random, rows: int) -> list[int]:
    """Those to delete from a file. The ends often hold its minimums and maximums."""
    ends = {*range(rows // 4 + 1), *range(rows - 1 - rows // 4, rows)}
    scattered = random.sample(range(rows), rows // 3)
    return sorted(random.choice([[], [0], [rows - 1], ends, ends, scattered, range(rows)]))
