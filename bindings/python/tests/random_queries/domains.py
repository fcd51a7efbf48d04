"""The types and values that tables and queries draw from. Values are those of support.values."""

import math
import struct
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import Any

import pyarrow as pa
from pyarrow import types

NAN = float("nan")
DAY = 86400
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# In seconds: the epoch, a leap day, and when Los Angeles changed its clocks in 2024.
MOMENTS = [0, 1709164800, 1710064800, 1730624400, -2208988800, 4102444800]
LONG = "a long prefix that no writer's statistics keep whole, " + "x" * 16
TEXTS = [
    *["", " ", "a", "A", "a ", "ab", "abc", "b", "z", "'", "a'b", "1", "10", "9", "null"],
    *["%", "_", "a%", "a_c", "a%c", "\\", "a\\", "a\\c", "a.c", "a\nc", "a!c", "a\x7f"],
    *["é", "É", "éa", "aéc", "ß", "İ", "日本語", "\ud7ff", "\uffff", "😀", "a😀c", "\U0010ffff"],
    *["12345678", "123456789", "1234567é", "123456789012", "12345678901é", "1234567890123"],
    *[LONG[:16], LONG[:32], LONG, LONG + "a", LONG + "é", LONG + "😀", "é" * 40, "é" * 40 + "z"],
    "\U0010ffff" * 40,
]
BYTES = [b"", b"\0", b"\0\0", b"a", b"a\0", b"ab", b"\x7f", b"\x80", b"\xc3", b"\xff", b"\xff" * 40]
FLOATS = [0.0, -0.0, 0.1, 0.5, 1.5, -2.5, 1e-40, 2.0**24, 2.0**53, 2.0**63, 3e38, -3e38]

_FAMILIES = {
    "exact": (types.is_integer, types.is_decimal),
    "float": (types.is_float32, types.is_float64),
    "moment": (types.is_date32, types.is_timestamp),
    "time": (types.is_time64,),
    "string": (types.is_string,),
    "binary": (types.is_binary,),
    "boolean": (types.is_boolean,),
}


def family(kind: pa.DataType) -> str | None:
    """None for a type that queries only select and test for null."""
    return next((name for name, tests in _FAMILIES.items() if any(t(kind) for t in tests)), None)


def step(kind: pa.DataType) -> Fraction:
    """The distance between two neighbouring values, in seconds for dates and times."""
    if types.is_decimal(kind):
        return Fraction(1, 10**kind.scale)
    if types.is_date32(kind):
        return Fraction(DAY)
    return Fraction(1, PER_SECOND[kind.unit] if types.is_temporal(kind) else 1)


def limits(kind: pa.DataType) -> tuple[int, int]:
    """The least and the greatest value, in steps."""
    if types.is_decimal(kind):
        return 1 - 10**kind.precision, 10**kind.precision - 1
    if types.is_time(kind):
        return 0, int(DAY / step(kind)) - 1
    if types.is_temporal(kind):
        # Engines compare dates and timestamps as nanoseconds, and fail on those that overflow.
        return int(-9e9 / step(kind)), int(9e9 / step(kind))
    half = 2 ** (kind.bit_width - 1)
    return (-half, half - 1) if types.is_signed_integer(kind) else (0, 2 * half - 1)


def from_steps(steps: int, kind: pa.DataType) -> Any:
    low, high = limits(kind)
    steps = max(low, min(high, steps))
    return Decimal(f"{steps}E-{kind.scale}") if types.is_decimal(kind) else steps


def rounded(number: float, kind: pa.DataType) -> float:
    return struct.unpack("f", struct.pack("f", number))[0] if kind == pa.float32() else number


def convert(value: Any, source: pa.DataType, target: pa.DataType, nudge: int = 0) -> Any:
    """The value of `target` that is nearest below, moved by `nudge` of its steps."""
    if family(source) in ("string", "binary"):
        return value[:-1] if nudge < 0 else value + value[-1:] * nudge
    if family(source) == "boolean":
        return value
    if family(target) == "float":
        number = rounded(float(value), target)
        return rounded(math.nextafter(number, nudge * math.inf), target) if nudge else number
    if isinstance(value, float) and not math.isfinite(value):
        value = 0
    amount = Fraction(value) * (step(source) if types.is_temporal(source) else 1)
    return from_steps(amount // step(target) + nudge, target)


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def random_decimal(random: Random, least: int = 1, most: int = 38) -> pa.DataType:
    precision = random.choice([least, most, random.randint(least, most)])
    return pa.decimal128(precision, min(precision, random.choice([0, 1, 2, 2, 4, 10])))


def random_values(random: Random, kind: pa.DataType) -> list[Any]:
    """Some values in order, none of them null or NaN. Those of related types often meet."""
    count = random.choice([1, 2, 5, 12, 30, 90, 200])
    with_edges = random.random() < 0.4
    values: list[Any]
    match family(kind):
        case "boolean":
            values = random.choices([False, True], k=count)
        case "string":
            values = random.choices(TEXTS, k=count) + [f"key {n}" for n in range(count // 2)]
        case "binary":
            values = random.choices(BYTES, k=count)
        case "float":
            pool = [*FLOATS, *range(-3, count), *([math.inf, -math.inf] * 3 * with_edges)]
            values = [rounded(float(each), kind) for each in random.choices(pool, k=count)]
        case "moment" | "time":
            starts = [0] if types.is_time(kind) else random.sample(MOMENTS, random.choice([1, 3]))
            strides = [1, *(max(1, int(seconds / step(kind))) for seconds in (1, 1800, DAY))]
            values = [
                int(random.choice(starts) / step(kind))
                + random.choice(strides) * random.randint(-3, 8)
                for _ in range(count)
            ]
        case _:
            first, one = random.choice([-5, -5, 0, 1, 100]), int(1 / step(kind))
            values = [
                (first + random.randrange(count)) * one + random.choice([0, 0, 1, one // 2])
                for _ in range(count)
            ]
    if family(kind) in ("exact", "moment", "time"):
        if with_edges:
            values += [*limits(kind), random.randint(*limits(kind)), 2**53 + 1]
        values = [from_steps(steps, kind) for steps in values]
    return sorted(values)
