"""Random expressions, in no engine's language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import pyarrow as pa
from pyarrow import types

from . import domains
from .domains import family

COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]
NULL_SAFE = ["IS DISTINCT FROM", "IS NOT DISTINCT FROM"]
# Those that BETWEEN includes in Polars. In SQL it is always both.
ENDS = ["both", "left", "right", "none"]
ZONES = ["UTC", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Kiritimati"]
MOMENTS = [pa.date32(), *(pa.timestamp(u, z) for u in ("ms", "us", "ns") for z in (None, "UTC"))]


@dataclass
class Column:
    path: tuple[str, ...]
    type: pa.DataType
    # Those that it is likely to have, and the share of the rows that have the commonest.
    values: Sequence[Any] = field(default=(), repr=False)
    crowding: float = field(default=1, repr=False)


@dataclass
class Literal:
    value: Any
    type: pa.DataType
    # Whether the engine is left to choose the type.
    bare: bool = False


@dataclass
class Call:
    """An operator or function under its name in SQL. `detail` is a cast's type or a pattern."""

    name: str
    arguments: "Sequence[Expression]"
    detail: Any = None


Expression = Column | Literal | Call


def _digits(kind: pa.DataType) -> tuple[int, int]:
    """Before the point and after it."""
    if types.is_decimal(kind):
        return kind.precision - kind.scale, kind.scale
    return len(str(domains.limits(kind)[1])), 0


def comparable(left: pa.DataType, right: pa.DataType) -> bool:
    families = {family(left), family(right)}
    if families == {"exact"}:
        # Without a type that holds both, whether a query fails depends on the rows it meets.
        return sum(map(max, _digits(left), _digits(right))) <= 38
    return families == {"exact", "float"} or (len(families) == 1 and None not in families)


def _related_type(random: Random, kind: pa.DataType) -> pa.DataType:
    numbers = [pa.int32(), pa.int64(), pa.float32(), pa.float64(), domains.random_decimal(random)]
    return random.choice([kind, *(each for each in numbers + MOMENTS if comparable(kind, each))])


def random_literal(random: Random, column: Column, kind: pa.DataType, bare: bool) -> Literal:
    """Mostly at or next to a value of the column, and often an extreme one."""
    if random.random() < 0.03:
        return Literal(None, kind, bare)
    if family(kind) == "float" and random.random() < 0.3:
        specials = [domains.NAN, -domains.NAN, 0.0, -0.0, float("inf"), float("-inf")]
        return Literal(random.choice(specials), kind, bare)
    values = [value for value in column.values[:: len(column.values) // 500 + 1] if value == value]
    if not values or random.random() < 0.1:
        values = domains.random_values(random, column.type)
    value = random.choice([min, max, random.choice, random.choice, random.choice])(values)
    nudge = random.choice([0, 0, 0, -1, 1])
    return Literal(domains.convert(value, column.type, kind, nudge), kind, bare)


def _random_pattern(random: Random, column: Column) -> Call:
    text = random_literal(random, column, column.type, True).value or "a"
    start, end = sorted(random.choices(range(len(text) + 1), k=2))
    if random.random() < 0.3:
        name, part = random.choice(
            [
                ("starts_with", text[:end]),
                ("ends_with", text[start:]),
                ("contains", text[start:end]),
            ]
        )
        return Call(name, [column], part)
    escape = random.choice(["", "", "\\", "!"])
    parts = [escape + c if escape and c in ("%", "_", escape) else c for c in text]
    head, middle, tail = "".join(parts[:start]), "".join(parts[start:end]), "".join(parts[end:])
    patterns = [f"{head}{middle}%", f"%{tail}", f"%{middle}%", f"{head}%{tail}", f"{head}_{tail}"]
    pattern = random.choice([*patterns, head + middle + tail, f"{head}_%"])
    return Call(random.choice(["LIKE", "LIKE", "LIKE", "ILIKE"]), [column], (pattern, escape))


def _random_computation(random: Random, column: Column) -> Expression:
    """A test of something that is computed from the column."""
    kind, symbol = column.type, random.choice(COMPARISONS)
    computed = Call("coalesce", [column, random_literal(random, column, kind, False)])
    if random.random() < 0.7:
        match family(kind):
            case "moment":
                kind = random.choice(MOMENTS)
                computed = Call("CAST", [column], kind)
            case "exact":
                kind = random.choice([pa.float32(), pa.float64(), pa.int8(), pa.decimal128(9, 1)])
                computed = Call("TRY_CAST", [column], kind)
            case "float":
                kind = random.choice([pa.float32(), pa.float64(), pa.int32()])
                computed = Call("TRY_CAST", [column], kind)
            case "string":
                computed = Call("lower", [column])
    return Call(symbol, [computed, random_literal(random, column, kind, False)])


def _random_test(random: Random, column: Column, columns: Sequence[Column]) -> Expression:
    kind = column.type
    if not family(kind) or random.random() < 0.1:
        return Call(random.choice(["IS NULL", "IS NOT NULL"]), [column])
    if family(kind) == "string" and random.random() < 0.4:
        return _random_pattern(random, column)
    if family(kind) == "float" and random.random() < 0.1:
        return Call("isnan", [column])
    if family(kind) == "boolean" and random.random() < 0.5:
        return column
    other = _related_type(random, kind) if random.random() < 0.4 else kind
    bare = random.random() < 0.4

    def literals(count: int) -> list[Expression]:
        return [random_literal(random, column, other, bare) for _ in range(count)]

    symbol = random.choice(COMPARISONS * 2 + NULL_SAFE)
    match random.choice(["value"] * 5 + ["in", "in", "between", "column", "column", "computed"]):
        case "in":
            values = literals(random.choice([1, 2, 3, 5, 8, 60]))
            nulls = [Literal(None, other, bare)] * (random.random() < 0.15)
            return Call(random.choice(["IN", "IN", "NOT IN"]), [column, *values, *nulls])
        case "between":
            return Call("BETWEEN", [column, *literals(2)], random.choice(ENDS))
        case "column":
            related = [each for each in columns if comparable(kind, each.type)]
            return Call(symbol, [column, random.choice(related or [column])])
        case "computed":
            return _random_computation(random, column)
    return Call(symbol, [column, *literals(1)][:: random.choice([1, 1, -1])])


def random_condition(random: Random, columns: Sequence[Column], depth: int = 0) -> Expression:
    shape = random.choice(["test"] * (5 + 6 * depth) + ["AND", "AND", "OR", "OR", "NOT", "IS"])
    if shape == "test":
        return _random_test(random, random.choice(columns), columns)
    # Engines hand over more of a condition that has a single column.
    if random.random() < 0.4:
        columns = [random.choice(columns)]
    parts = [random_condition(random, columns, depth + 1) for _ in range(2)]
    if shape == "IS":
        shape = random.choice(["IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NULL"])
    return Call(shape, parts if shape in ("AND", "OR") else parts[:1])
