"""What the translators of other engines' filters share.

An engine trusts its source to apply a filter whole. So a translation lets through at least the
rows that the original does, and says whether it lets through no others.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

from lakescan._errors import InvalidArgumentError, LimitError
from lakescan._filter import Column, Filter, Values
from lakescan._operands import Path
from lakescan._schema import Field, Schema
from lakescan._source import Source

_MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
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


# The last two are the builder's, for a value that it cannot hold and a filter that nests too deep.
FAILURES = Untranslatable, InvalidArgumentError, LimitError

# True stands for all rows, and False for none.
Rows: TypeAlias = Filter | bool


def _both(left: Rows, right: Rows) -> Rows:
    if isinstance(left, bool):
        return right if left else False
    return _both(right, left) if isinstance(right, bool) else left & right


def _either(left: Rows, right: Rows) -> Rows:
    if isinstance(left, bool):
        return True if left else right
    return _either(right, left) if isinstance(right, bool) else left | right


class Condition(NamedTuple):
    """The rows where a condition may be true, and those where it may be false."""

    true: Rows
    false: Rows
    exact: bool = True

    @classmethod
    def of(cls, test: Filter) -> "Condition":
        """A test that means the same in both languages, for null too."""
        return cls(test, ~test)

    def __invert__(self) -> "Condition":
        return Condition(self.false, self.true, self.exact)

    def __and__(self, other: "Condition") -> "Condition":
        true, false = _both(self.true, other.true), _either(self.false, other.false)
        return Condition(true, false, self.exact and other.exact)

    def __or__(self, other: "Condition") -> "Condition":
        return ~(~self & ~other)

    def unsure_of(self, rows: Rows) -> "Condition":
        return Condition(_either(self.true, rows), _either(self.false, rows), exact=False)

    def choose(self, if_true: "Condition", if_false: "Condition") -> "Condition":
        """Null where this is null."""

        def either(first: Rows, second: Rows) -> Rows:
            return _either(_both(self.true, first), _both(self.false, second))

        exact = self.exact and if_true.exact and if_false.exact
        return Condition(
            either(if_true.true, if_false.true), either(if_true.false, if_false.false), exact
        )


UNKNOWN = Condition(True, True, exact=False)
CONSTANTS = {
    True: Condition(True, False),
    False: Condition(False, True),
    None: Condition(False, False),
}


class Operand(NamedTuple):
    """A Column, or a value that it can be compared with."""

    value: object
    family: str | None

    @property
    def is_column(self) -> bool:
        return isinstance(self.value, Column)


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
    return Operand(Column(path), family)


def _comparable(subject: Operand, family: str | None) -> Column:
    if not isinstance(subject.value, Column) or not family or subject.family != family:
        raise Untranslatable
    return subject.value


def compare(left: Operand, symbol: str, right: Operand) -> Condition:
    """In our own order, where NaN equals NaN and is above every number."""
    if not left.is_column:
        left, symbol, right = right, _MIRRORED[symbol], left
    return Condition.of(_comparable(left, right.family)._compare(symbol, right.value))


def is_in(subject: Operand, values: Values, family: str | None) -> Condition:
    """Null for a null subject, even without values. None of the values is null."""
    found = _comparable(subject, family).is_in(values)
    return Condition(found, _both(~found, is_null(subject).false))


def is_null(subject: Operand) -> Condition:
    if not isinstance(subject.value, Column):
        raise Untranslatable
    return Condition.of(subject.value.is_null())


def is_true(subject: Operand) -> Condition:
    return compare(subject, "=", Operand(True, "boolean"))


def is_nan(subject: Operand) -> Condition:
    return compare(subject, "=", Operand(float("nan"), "float"))


def holds_text(subject: Operand, test: Callable[[Column, str], Filter], text: str) -> Condition:
    return Condition.of(test(_comparable(subject, "string"), text))


def filtered(source: Source, condition: Condition) -> tuple[Source, bool]:
    """The scan with as much of the condition as it can take, and whether that is all of it."""
    if not source.takes_filters():
        return source, False
    if condition.true is True:
        return source, condition.exact
    rows = Filter.parse("FALSE") if condition.true is False else condition.true
    try:
        return source.derive(source.query.filter(rows)), condition.exact
    except FAILURES:
        return source, False
