"""The tables and scans of a seed, each with the rows that it must give."""

import operator
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa
from support.values import values_of

import lakescan

from . import domains
from .contents import random_contents
from .expressions import Column
from .writers import FORMATS

OPTIONS = {
    "decimal_bits": ["32", "64"],
    "strings": ["view", "plain"],
    "dictionaries": ["stored"],
    "batch_rows": ["7", "3000"],
    "engine": ["reference"],
}
COMPARISONS = {"<": operator.lt, ">=": operator.ge, "<>": operator.ne}


@dataclass
class Relation:
    name: str
    location: Path
    rows: pa.Table
    # Whether a scan gives the rows in this order.
    ordered: bool
    # Those of `Table.scan`. Without any, engines are given the table.
    arguments: dict[str, Any] = field(default_factory=dict)

    def open(self) -> lakescan.Table | lakescan.Scan:
        return self.scan() if self.arguments else lakescan.open(self.location)

    def scan(self) -> lakescan.Scan:
        return lakescan.open(self.location).scan(**self.arguments)

    @cached_property
    def columns(self) -> list[Column]:
        """With the fields of structs."""
        return [each for name in self.rows.column_names for each in _columns(self.rows[name], name)]

    def __str__(self) -> str:
        return f"{self.name}: {len(self.rows)} rows of {self.location} {self.arguments or ''}"


def _columns(array: pa.ChunkedArray, *path: str) -> list[Column]:
    if domains.family(array.type):
        values = values_of(array)
        commonest = max(Counter(map(repr, values)).values(), default=0)
        present = [value for value in values if value is not None]
        return [Column(path, array.type, present, commonest / max(1, len(values)))]
    found = [Column(path, array.type)]
    if pa.types.is_struct(array.type):
        for name, child in zip(array.type.names, array.flatten(), strict=True):
            found += _columns(child, *path, name)
    return found


def whole(column: pa.ChunkedArray) -> pa.Array:
    """pyarrow cannot combine no chunks of an extension type."""
    return column.combine_chunks() if column.num_chunks else pa.nulls(0, column.type)


def with_null_fields(array: pa.Array) -> pa.Array:
    """pyarrow leaves zeros in the fields of a null struct, and DataFusion takes them for values."""
    if not pa.types.is_struct(array.type):
        return array
    children = [*map(with_null_fields, array.flatten())]
    pairs = zip(array.type, children, strict=True)
    fields = [field.with_type(child.type).with_nullable(True) for field, child in pairs]
    return pa.StructArray.from_arrays(children, fields=fields, mask=array.is_null())


def _random_scan(random: Random, table: Relation) -> Relation:
    """One with its own filter, columns, limit or settings."""
    rows, arguments = table.rows, dict[str, Any]()
    if random.random() < 0.6:
        plain = [pa.int32(), pa.int64(), pa.string()]
        column = random.choice([c for c in table.columns if len(c.path) == 1 and c.type in plain])
        if column.values:
            symbol, value = random.choice(list(COMPARISONS)), random.choice(column.values)
            test, values = COMPARISONS[symbol], rows[column.path[0]].to_pylist()
            rows = rows.filter([each is not None and test(each, value) for each in values])
            arguments |= {"where": f"{column.path[0]} {symbol} ?", "params": [value]}
    if random.random() < 0.5:
        key, *others = rows.column_names
        arguments["columns"] = [key, *random.sample(others, len(others) // 2)]
        rows = rows.select(arguments["columns"])
    if table.ordered and random.random() < 0.4:
        arguments["limit"] = random.choice([0, 1, len(rows) // 3, len(rows) // 2, len(rows) + 1])
        rows = rows.slice(0, arguments["limit"])
    arguments["options"] = {
        key: random.choice(OPTIONS[key]) for key in random.sample([*OPTIONS], 2)
    }
    return Relation(f"{table.name}_scan", table.location, rows, table.ordered, arguments)


def random_relations(seed: int, folder: Path) -> list[Relation]:
    """A table of each format, one with several batches; a plain one; tiny ones; then scans."""
    random = Random(seed)
    sizes = [60, 150, 300, 5000]
    shapes = [(form, form[0], sizes[(seed + i) % 4]) for i, form in enumerate(FORMATS)]
    shapes += [([*FORMATS][seed % 4], "plain", 400)]
    shapes += [(random.choice([*FORMATS]), f"t{rows}", rows) for rows in (0, 1, 6)]
    tables = []
    for form, name, count in shapes:
        contents = random_contents(random, name, count, FORMATS[form].holds, name == "plain")
        written = FORMATS[form].write(random, folder / name, contents)
        columns = pa.RecordBatch.from_pylist(written.rows, contents.schema).columns
        rows = pa.table([*map(with_null_fields, columns)], contents.schema.names)
        tables.append(Relation(name, written.location, rows, written.ordered))
    return tables + [_random_scan(random, table) for table in tables[: len(FORMATS)]]
