"""What the translators of other engines' filters share.

An engine trusts its source to apply a filter whole. So a translation lets through at least the
rows that the original does, and says whether it lets through no others.
"""

import datetime
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from lakescan import _sql
from lakescan._errors import InvalidArgumentError, LimitError
from lakescan._schema import Field, Schema
from lakescan._source import Source
from lakescan._sql import Path

_MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EPOCH = datetime.datetime(1970, 1, 1)
# Types compare only within a family. Between families, each engine has casts of its own.
_FAMILIES = {
    "int": "exact",
    "uint": "exact",
    "decimal": "exact",
    "float": "float",
    "double": "float",
    "boolean": "boolean",
    "string": "string",
    "binary": "binary",
    "date": "date",
    "time": "time",
    "timestamp": "timestamp",
    "timestamptz": "timestamptz",
}


class Untranslatable(Exception):
    """This part of a filter has no sure equal."""


class Sql(NamedTuple):
    text: str
    junction: str = ""  # AND or OR, if that is its outermost operator


ALL, NONE = Sql("TRUE"), Sql("FALSE")


def _join(junction: str, left: Sql, right: Sql) -> Sql:
    neutral, decisive = (ALL, NONE) if junction == "AND" else (NONE, ALL)
    if decisive in (left, right):
        return decisive
    if neutral in (left, right):
        return right if left == neutral else left
    parts = (
        sql.text if sql.junction in ("", junction) else f"({sql.text})" for sql in (left, right)
    )
    return Sql(f" {junction} ".join(parts), junction)


class Condition(NamedTuple):
    """Filters for the rows where a condition may be true, and where it may be false."""

    true: Sql
    false: Sql
    exact: bool = True

    @classmethod
    def of(cls, test: str) -> "Condition":
        """A test that means the same in both languages, for null too."""
        return cls(Sql(test), Sql(f"NOT ({test})"))

    def __invert__(self) -> "Condition":
        return Condition(self.false, self.true, self.exact)

    def __and__(self, other: "Condition") -> "Condition":
        true, false = _join("AND", self.true, other.true), _join("OR", self.false, other.false)
        return Condition(true, false, self.exact and other.exact)

    def __or__(self, other: "Condition") -> "Condition":
        return ~(~self & ~other)

    def choose(self, if_true: "Condition", if_false: "Condition") -> "Condition":
        """Null where this is null."""

        def either(first: Sql, second: Sql) -> Sql:
            return _join("OR", _join("AND", self.true, first), _join("AND", self.false, second))

        exact = self.exact and if_true.exact and if_false.exact
        return Condition(
            either(if_true.true, if_false.true), either(if_true.false, if_false.false), exact
        )


UNKNOWN = Condition(ALL, ALL, exact=False)
CONSTANTS = {True: Condition(ALL, NONE), False: Condition(NONE, ALL), None: Condition(NONE, NONE)}


class Operand(NamedTuple):
    """A column or a literal."""

    text: str
    family: str | None
    is_column: bool = False


def column(schema: Schema, path: Path) -> Operand:
    fields: Iterable[Field] = [schema[path[0]]] if path[0] in schema else []
    for name in path:
        found = [field for field in fields if field.name == name]
        if len(found) != 1:
            raise Untranslatable
        fields = found[0].children if found[0].type.startswith("struct<") else ()
    kind = found[0].type.partition("(")[0].rstrip("0123456789")
    # The engines compare all strings by their bytes.
    family = None if path in schema._not_bytewise else _FAMILIES.get(kind)
    return Operand(_sql.name(path), family, is_column=True)


def value(given: object, family: str) -> Operand:
    return Operand(_sql.literal(given), family)


def decimal(unscaled: int, scale: int) -> Operand:
    return Operand(f"{unscaled:d}e{-scale:d}", "exact")


def moment(nanoseconds: int, family: str) -> Operand:
    """A date, time or timestamp, counted from 1970 or from midnight."""
    seconds, fraction = divmod(nanoseconds, 10**9)
    try:
        whole = _EPOCH + datetime.timedelta(seconds=seconds)
    except OverflowError:
        raise Untranslatable from None
    if family == "date":
        return value(whole.date(), family)
    keyword, clock = ("TIME", whole.time()) if family == "time" else ("TIMESTAMP", whole)
    return Operand(f"{keyword} '{clock.isoformat()}.{fraction:09}'", family)


def _check_comparable(subject: Operand, others: Iterable[Operand]) -> None:
    if not subject.is_column or not subject.family:
        raise Untranslatable
    if any(other.family != subject.family for other in others):
        raise Untranslatable


def compare(left: Operand, symbol: str, right: Operand) -> Condition:
    """In our own order, where NaN equals NaN and is above every number."""
    if not left.is_column:
        left, symbol, right = right, _MIRRORED[symbol], left
    _check_comparable(left, [right])
    return Condition.of(f"{left.text} {symbol} {right.text}")


def is_in(subject: Operand, values: list[Operand]) -> Condition:
    """Null for a null subject, even without values."""
    _check_comparable(subject, values)
    if not values:
        return Condition(NONE, is_null(subject).false)
    return Condition.of(f"{subject.text} {_sql.one_of([each.text for each in values])}")


def is_null(subject: Operand) -> Condition:
    if not subject.is_column:
        raise Untranslatable
    return Condition(Sql(f"{subject.text} IS NULL"), Sql(f"{subject.text} IS NOT NULL"))


def is_true(subject: Operand) -> Condition:
    return compare(subject, "=", value(True, "boolean"))


def is_nan(subject: Operand) -> Condition:
    return compare(subject, "=", value(float("nan"), "float"))


def holds_text(subject: Operand, before: str, text: str, after: str) -> Condition:
    """`before` and `after` are each % or nothing."""
    if subject.family != "string" or not subject.is_column or "\0" in text:
        raise Untranslatable
    escaped = reduce(lambda done, mark: done.replace(mark, "!" + mark), "!%_", text)
    return Condition.of(f"{subject.text} LIKE {_sql.literal(before + escaped + after)} ESCAPE '!'")


def filtered(source: Source, condition: Condition) -> tuple[Source, bool]:
    """The scan with as much of the condition as it can take, and whether that is all of it."""
    if not source.takes_filters():
        return source, False
    if condition.true == ALL:
        return source, condition.exact
    try:
        return source.derive(source.query.filter(condition.true.text)), condition.exact
    except (InvalidArgumentError, LimitError):  # such as a filter that nests too deep
        return source, False
