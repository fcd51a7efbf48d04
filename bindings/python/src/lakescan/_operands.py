"""Python's values as the operands of the library's filters."""

import datetime
from typing import Any, NamedTuple, TypeAlias

from lakescan._errors import InvalidArgumentError

Path: TypeAlias = tuple[str, ...]

# The numbers of lakescan_operand_kind.
NULL, COLUMN, BOOLEAN, INTEGER, _, FLOAT, DECIMAL, DATE, TIME, TIMESTAMP, TEXT, BYTES = range(12)
SCALES = {"s": 0, "ms": 3, "us": 6, "ns": 9}
EPOCH = datetime.datetime(1970, 1, 1)
_MICROSECOND = datetime.timedelta(microseconds=1)
_MOST_DIGITS = 38


class Operand(NamedTuple):
    kind: int
    content: object = None
    scale: int = 0


def decimal(unscaled: int, scale: int) -> Operand:
    if not -(2**127) <= unscaled < 2**127:
        raise InvalidArgumentError(f"a number in a filter has at most {_MOST_DIGITS} digits")
    return Operand(DECIMAL, divmod(unscaled, 2**64), scale)


def of(value: object) -> Operand:
    match value:
        case None:
            return Operand(NULL)
        case bool():
            return Operand(BOOLEAN, value)
        case int():
            return Operand(INTEGER, value) if -(2**63) <= value < 2**63 else decimal(value, 0)
        case float():
            return Operand(FLOAT, value)
        case str():
            return Operand(TEXT, value)
        case bytes() | bytearray() | memoryview():
            return Operand(BYTES, bytes(value))
        case datetime.datetime() if hasattr(value, "to_datetime64"):  # pandas', with nanoseconds
            return of(value.to_datetime64())
        case datetime.datetime():
            elapsed = value.replace(tzinfo=None) - EPOCH - (value.utcoffset() or 0 * _MICROSECOND)
            return Operand(TIMESTAMP, elapsed // _MICROSECOND, 6)
        case datetime.date():
            return Operand(DATE, value.toordinal() - EPOCH.toordinal())
        case datetime.time() if value.tzinfo is None:
            return of(datetime.datetime.combine(EPOCH, value))._replace(kind=TIME)
    return _of_rarer(value)


def _of_rarer(value: Any) -> Operand:
    """Those whose modules are too slow to import beforehand, or need not be installed."""
    from decimal import Decimal
    from uuid import UUID

    library, name = type(value).__module__.partition(".")[0], type(value).__name__
    if isinstance(value, Decimal):
        return _of_decimal(value)
    if isinstance(value, UUID):
        return Operand(TEXT, str(value))  # which also suits a table that keeps them as strings
    if (library, name) == ("numpy", "datetime64"):
        return _of_datetime64(value)
    if library == "numpy" and hasattr(value, "item") and getattr(value, "ndim", 1) == 0:
        if name not in ("timedelta64", "longdouble", "clongdouble"):
            return of(value[()] if name == "ndarray" else value.item())
    elif library == "pyarrow" and hasattr(value, "as_py"):
        return _of_arrow(value)
    elif (library, name) == ("pandas", "NAType"):
        return Operand(NULL)
    raise InvalidArgumentError(f"a filter has no literal for a value of type {name}")


def _of_decimal(value: Any) -> Operand:
    if not value.is_finite():
        return of(float("nan" if value.is_nan() else value))
    if not value or abs(value.adjusted()) <= _MOST_DIGITS:
        numerator, denominator = value.as_integer_ratio()
        for scale in range(_MOST_DIGITS + 1):
            if 10**scale % denominator == 0:
                return decimal(numerator * 10**scale // denominator, scale)
    raise InvalidArgumentError(f"a number in a filter has at most {_MOST_DIGITS} digits")


def _of_datetime64(value: Any) -> Operand:
    if str(value) == "NaT":
        return Operand(NULL)
    for unit, scale in SCALES.items():
        if value.dtype <= f"datetime64[{unit}]":  # it can be cast without loss
            return Operand(TIMESTAMP, int(value.astype(f"datetime64[{unit}]").view("i8")), scale)
    raise InvalidArgumentError(f"a filter has no literal for a value of type {value.dtype}")


def _of_arrow(scalar: Any) -> Operand:
    """as_py() would lose nanoseconds, and fail beyond the year 9999."""
    match type(scalar).__name__ if scalar.is_valid else None:
        case "TimestampScalar":
            return Operand(TIMESTAMP, scalar.value, SCALES[scalar.type.unit])
        case "Time32Scalar" | "Time64Scalar":
            return Operand(TIME, scalar.value, SCALES[scalar.type.unit])
        case "Date32Scalar":
            return Operand(DATE, scalar.value)
    return of(scalar.as_py())
