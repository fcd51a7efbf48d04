"""A scan's statistics as plain Python values."""

import datetime
import struct
import sys
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from lakescan import _native
from lakescan._operands import EPOCH
from lakescan._schema import UNIT_DIGITS, field_of

if TYPE_CHECKING:
    from lakescan._native import FieldTuple, ScanHandle

Value = TypeVar("Value")
Precision: TypeAlias = Literal["unknown", "bound", "exact"]

# By the numbers of lakescan_precision.
_PRECISIONS: tuple[Precision, ...] = ("unknown", "bound", "exact")
_NUMBERS = dict(zip("bcCsSiIlLefg", "?bBhHiIqQefd", strict=True))


class Statistic(NamedTuple, Generic[Value]):
    """An "exact" value is the answer of count, min or max. A "bound" is not exceeded, but need not
    be reached. An "unknown" one is None, as is the exact minimum or maximum of no values."""

    value: Value | None
    precision: Precision


class ColumnStatistics(NamedTuple):
    minimum: Statistic[Any]
    maximum: Statistic[Any]
    null_count: Statistic[int]


class Statistics(NamedTuple):
    """What is known of a scan's rows without reading them. `columns` goes by name."""

    rows: Statistic[int]
    columns: dict[str, ColumnStatistics]


_UNKNOWN: Statistic[Any] = Statistic(None, "unknown")


def _count(count: int, precision: int) -> Statistic[int]:
    return Statistic(count, _PRECISIONS[precision]) if precision else _UNKNOWN


def _decode(field: "FieldTuple", stored: bytes, upward: bool) -> tuple[object, bool]:
    """The value, and whether it had to be rounded. It raises if Python cannot hold it."""
    from decimal import Decimal
    from uuid import UUID

    kind, _, parameters = field[1].partition(":")
    if kind in _NUMBERS:
        return struct.unpack("=" + _NUMBERS[kind], stored)[0], False
    if kind == "u":
        return stored.decode(), False
    if kind in ("z", "w"):
        return UUID(bytes=stored) if field_of(field).type == "uuid" else stored, False
    count = int.from_bytes(stored, sys.byteorder, signed=True)
    if kind == "d":
        return Decimal(f"{count}e{-int(parameters.split(',')[1])}"), False
    if kind == "tdD":
        return EPOCH.date() + datetime.timedelta(count), False
    if kind[:2] not in ("ts", "tt"):
        raise ValueError(kind)
    microseconds, rest = divmod(count * 10**6, 10 ** UNIT_DIGITS[kind[2]])
    moment = EPOCH + datetime.timedelta(microseconds=microseconds + (upward and rest > 0))
    if kind[:2] == "ts":
        return moment.replace(tzinfo=datetime.UTC if parameters else None), rest > 0
    if moment.date() != EPOCH.date():
        raise OverflowError
    return moment.time(), rest > 0


def _extreme(
    field: "FieldTuple", stored: bytes | None, precision: int, *, upward: bool
) -> Statistic[Any]:
    if stored is None or not precision:
        return Statistic(None, _PRECISIONS[precision])
    try:
        value, rounded = _decode(field, stored, upward)
    except (OverflowError, ValueError):
        return _UNKNOWN
    return Statistic(value, "bound" if rounded else _PRECISIONS[precision])


def of(scan: "ScanHandle") -> Statistics:
    rows, described = _native.statistics(scan)
    columns = {
        field[0]: ColumnStatistics(
            _extreme(field, *minimum, upward=False),
            _extreme(field, *maximum, upward=True),
            _count(*nulls),
        )
        for field, minimum, maximum, nulls in described
    }
    return Statistics(_count(*rows), columns)
