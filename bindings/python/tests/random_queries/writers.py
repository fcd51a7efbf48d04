"""Writes random contents in each format, and works out the rows that a reader must find."""

import json
import math
import re
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types
from pyiceberg.utils.truncate import truncate_upper_bound_text_string
from support import delta_log, delta_vectors, hudi_blocks, hudi_table, iceberg_files, iceberg_table

from . import domains
from .contents import Contents, Row, some_positions

DELTA_TYPES = {
    pa.bool_(): "boolean",
    pa.int8(): "byte",
    pa.int16(): "short",
    pa.int32(): "integer",
    pa.int64(): "long",
    pa.float32(): "float",
    pa.float64(): "double",
    pa.date32(): "date",
    pa.timestamp("us"): "timestamp_ntz",
    pa.timestamp("us", "UTC"): "timestamp",
    pa.string(): "string",
    pa.binary(): "binary",
}
ICEBERG_TYPES = {kind: name for name, kind in iceberg_files.ARROW_TYPES.items()}


class Written(NamedTuple):
    location: Path
    rows: list[Row]
    # Whether a scan gives them in this order.
    ordered: bool = True


def _layout(random: Random, rows: int) -> dict[str, Any]:
    """pyarrow's options for a file of several row groups and pages."""
    group = max(1, rows // random.choice([1, 2, 4]))
    return {
        "row_group_size": group,
        "max_rows_per_page": max(4, group // random.choice([1, 3, 6])),
        "write_page_index": random.random() < 0.7,
        "write_statistics": random.random() < 0.9,
        "use_dictionary": random.random() < 0.6,
        "store_decimal_as_integer": random.random() < 0.5,
    }


def _without(rows: list[Row], positions: list[int]) -> list[Row]:
    gone = set(positions)
    return [row for position, row in enumerate(rows) if position not in gone]


def write_parquet(random: Random, root: Path, contents: Contents) -> Written:
    rows, path = [row for file in contents.files for row in file], root.with_suffix(".parquet")
    pq.write_table(pa.Table.from_pylist(rows, contents.schema), path, **_layout(random, len(rows)))
    return Written(path, rows)


def _delta_type(kind: pa.DataType) -> Any:
    if types.is_struct(kind):
        return delta_log.struct(*(delta_log.field(f.name, _delta_type(f.type)) for f in kind))
    if types.is_list(kind):
        return {"type": "array", "elementType": _delta_type(kind.value_type), "containsNull": True}
    if types.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    return DELTA_TYPES.get(kind)


def _delta_bound(value: Any, kind: pa.DataType, greatest: bool) -> Any:
    """As Spark writes it, with strings and timestamps cut."""
    if types.is_timestamp(kind):
        moment = pa.scalar(value, kind).as_py().replace(tzinfo=None)
        return moment.isoformat(timespec="milliseconds") + ("Z" if kind.tz else "")
    if types.is_date(kind):
        return str(pa.scalar(value, kind))
    if isinstance(value, str) and len(value) > 32:
        return value[:32] + "\U0010ffff" * greatest
    if isinstance(value, float) and math.isinf(value):
        return json.dumps(value)
    return f"<{value:f}>" if isinstance(value, Decimal) else value


def _delta_figures(fields: Any, rows: list[Any]) -> tuple[Row, Row, Row]:
    """The minimums, maximums and null counts. NaN is left out of them, as deltalake leaves it."""
    low: Row = {}
    high: Row = {}
    nulls: Row = {}
    for field in fields:
        name, kind = field.name, field.type
        values = [row and row[name] for row in rows]
        if types.is_struct(kind):
            low[name], high[name], nulls[name] = _delta_figures(kind, values)
            continue
        nulls[name] = values.count(None)
        present = [value for value in values if value is not None and not domains.is_nan(value)]
        if present and domains.family(kind) not in (None, "binary"):
            low[name] = _delta_bound(min(present), kind, False)
            high[name] = _delta_bound(max(present), kind, True)
    return low, high, nulls


def _delta_statistics(schema: pa.Schema, count: int, rows: list[Row], **more: Any) -> str:
    text = delta_log.statistics(count, *_delta_figures(schema, rows), **more)
    # The json module cannot write a decimal's digits as a number.
    return re.sub(r'"<([-.\d]+)>"', r"\1", text)


def write_delta(random: Random, root: Path, contents: Contents) -> Written:
    log, partition = delta_log.Log(root), contents.partition

    def metadata(schema: pa.Schema) -> delta_log.Action:
        fields = _delta_type(pa.struct(schema))["fields"]
        return delta_log.metadata(*fields, partition_by=(partition,) if partition else ())

    log.commit(
        delta_log.protocol("deletionVectors", "timestampNtz"), metadata(contents.schema_of(0))
    )
    live: list[Row] = []
    for number, rows in enumerate(contents.files):
        schema = pa.schema(f for f in contents.schema_of(number) if f.name != partition)
        deleted = some_positions(random, len(rows)) if contents.changed else []
        kept = _without(rows, deleted)
        members: dict[str, Any] = {}
        if partition:
            value = pa.scalar(rows[0][partition], contents.schema.field(partition).type)
            members["partitionValues"] = {partition: value.cast(pa.string()).as_py()}
        if deleted:
            members["deletionVector"] = delta_vectors.stored(root, deleted)[1][0]
            tight = bool(kept) and random.random() < 0.3
            covered = kept if tight else rows
            members["stats"] = _delta_statistics(schema, len(rows), covered, tightBounds=tight)
        elif random.random() < 0.9:
            members["stats"] = _delta_statistics(schema, len(rows), rows)
        stored = pa.Table.from_pylist(rows, schema)
        add = log.add(stored, writing=_layout(random, len(rows)), **members)
        log.commit(*([metadata(contents.schema)] if number == 1 else []), add)
        live = kept + live
    return Written(root, live)


def _iceberg_type(kind: pa.DataType, numbers: Any) -> Any:
    if types.is_struct(kind):
        return iceberg_files.struct_of(
            *(
                iceberg_files.field(next(numbers), field.name, _iceberg_type(field.type, numbers))
                for field in kind
            )
        )
    return _delta_type(kind) if types.is_decimal(kind) else ICEBERG_TYPES.get(kind)


def _cut_bounds(file: iceberg_table.File, fields: list[iceberg_files.Field]) -> None:
    """To 16 characters, as Iceberg's writers do."""
    strings = {field["id"] for field in fields if field["type"] == "string"}
    for bound in file["lower_bounds"]:
        if bound["key"] in strings:
            bound["value"] = bound["value"].decode()[:16].encode()
    for bound in file["upper_bounds"]:
        if bound["key"] in strings:
            text = bound["value"].decode()
            bound["value"] = (truncate_upper_bound_text_string(text, 16) or text).encode()


def write_iceberg(random: Random, root: Path, contents: Contents) -> Written:
    table, partition = iceberg_table.Table(root), contents.partition
    fields = _iceberg_type(pa.struct(contents.schema), iter(range(1, 100)))["fields"]
    named = {field["name"]: field for field in fields}
    table.set_schema(*fields)
    if partition:
        table.set_spec((named[partition]["id"], "identity", named[partition]["type"]))
    table.save()
    by_position = contents.changed and random.choice([None, "file", "file", "vector"])
    by_equality = contents.changed and (not by_position or random.random() < 0.4)
    live: list[Row] = []
    for number, rows in enumerate(contents.files):
        names = contents.schema_of(number).names
        place = [rows[0][partition]] if partition else []
        file = table.data(
            [tuple(row[name] for name in names) for row in rows],
            *place,
            fields=[named[name] for name in names],
            writing=_layout(random, len(rows)),
        )
        _cut_bounds(file, fields)
        for counts in random.choice([[]] * 8 + [["nan_value_counts"], [*iceberg_files.METRICS]]):
            del file[counts]
        deleted = some_positions(random, len(rows)) if by_position else []
        if not deleted:
            table.commit(file)
        elif by_position == "vector":
            table.commit(file, table.vector(file, set(deleted)))
        else:
            table.commit(file, table.positions([(file, each) for each in deleted], *place))
        live += _without(rows, deleted)
        if by_equality and random.random() < 0.6:
            name = random.choice([n for n in named if re.search("_(key|int|name|date)$", n)])
            values = list(dict.fromkeys(row[name] for row in [rows[0], rows[-1]]))
            table.commit(table.equality([named[name]["id"]], values, *place))
            live = [
                row
                for row in live
                if row[name] not in values or (partition and [row[partition]] != place)
            ]
    return Written(root, live)


def write_hudi(random: Random, root: Path, contents: Contents) -> Written:
    table = hudi_table.Table(root, random.choice([6, 8, 9]))
    key, partition = contents.key, contents.partition
    table.order_by_event_time(False)
    unordered = dict.fromkeys(["table.ordering.fields", "table.precombine.field"])
    table.configure({"table.recordkey.fields": key} | unordered)
    if partition:
        table.configure({"table.partition.fields": partition, "table.keygenerator.type": "SIMPLE"})
    table.schema = contents.schema_of(0)
    table.begin().end()
    live: list[Row] = []
    for number, rows in enumerate(contents.files):
        table.schema, group = contents.schema_of(number), f"f{number}-0"
        if partition:
            value = pa.scalar(rows[0][partition], table.schema.field(partition).type)
            group = f"{value.cast(pa.string()).as_py() or '__HIVE_DEFAULT_PARTITION__'}/{group}"
        # The logs bring values from beyond the bounds of the base file.
        count = (
            random.choice([len(rows), len(rows) * 3 // 4 + 1]) if contents.changed else len(rows)
        )
        base, inserted = rows[:count], rows[count:]
        stored = pa.Table.from_pylist(base, table.schema)
        table.begin().base(stored, group, **_layout(random, count)).end()
        current = {row[key]: row for row in rows}
        if contents.changed and random.random() < 0.8:
            updated = [rows[-1] | {key: row[key]} for row in base[: random.choice([0, 1, 3])]]
            kind = random.choice([hudi_blocks.AVRO, hudi_blocks.PARQUET])
            changes = {row[key]: row for row in updated + inserted}
            table.upsert(pa.Table.from_pylist([*changes.values()], table.schema), group, kind=kind)
            current |= changes
        elif inserted:
            current = {row[key]: row for row in base}
        if contents.changed and (deleted := some_positions(random, len(rows))):
            table.delete({rows[each][key]: None for each in deleted}, group)
            for each in deleted:
                current.pop(rows[each][key], None)
        live += current.values()
    return Written(root, live, ordered=False)


class Format(NamedTuple):
    write: Callable[[Random, Path, Contents], Written]
    holds: Callable[[pa.DataType], bool]


FORMATS = {
    "delta": Format(write_delta, lambda kind: bool(_delta_type(kind))),
    "iceberg": Format(write_iceberg, lambda kind: bool(_iceberg_type(kind, iter(range(100))))),
    "hudi": Format(
        write_hudi, lambda kind: bool(_delta_type(kind)) and kind not in (pa.int8(), pa.int16())
    ),
    "parquet": Format(write_parquet, lambda kind: True),
}
