"""Filters that are built from values."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeAlias

from lakescan import _display, _native, _operands
from lakescan._errors import InvalidArgumentError
from lakescan._operands import Operand

if TYPE_CHECKING:
    from lakescan._native import FilterHandle, TestName

# The numbers of lakescan_comparison and of lakescan_place.
_COMPARISONS = {"<": 1, "=": 2, "<=": 3, ">": 4, "<>": 5, ">=": 6}
_AT_START, _AT_END, _ANYWHERE = 1, 2, 3


class ArrowArray(Protocol):
    def __arrow_c_array__(self) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Values: TypeAlias = Iterable[object] | ArrowArray | ArrowStream


class Filter:
    """A condition on rows, from `lakescan.col`. Combine them with `&`, `|` and `~`.

    It belongs to no table and never changes. `str` gives it as SQL.
    """

    __array_ufunc__ = None  # so that a NumPy scalar on the left leaves the operator to us

    def __init__(self, handle: "FilterHandle") -> None:
        self._handle = handle

    @staticmethod
    def parse(sql: str) -> "Filter":
        """From the text that `where` takes."""
        if "\0" in sql:
            raise InvalidArgumentError("a filter's text cannot hold a zero byte")
        return Filter(_native.filter_parse(sql))

    def __and__(self, other: "Filter") -> "Filter":
        if not isinstance(other, Filter):
            return NotImplemented
        return Filter(_native.filter_logic("and", [self._handle, other._handle]))

    def __or__(self, other: "Filter") -> "Filter":
        if not isinstance(other, Filter):
            return NotImplemented
        return Filter(_native.filter_logic("or", [self._handle, other._handle]))

    def __invert__(self) -> "Filter":
        return Filter(_native.filter_logic("not", [self._handle]))

    def is_true(self) -> "Filter":
        """False where this is null, so `~filter.is_true()` gives all the rows that it does not."""
        return Filter(_native.filter_logic("is_true", [self._handle]))

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a filter is neither true nor false: write & | ~ for and, or, not, with parentheses"
            " around each comparison, and between() or is_in() for a range or a list"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Filter.parse, (str(self),)

    def __str__(self) -> str:
        return _native.filter_format(self._handle)

    def __repr__(self) -> str:
        return f"<lakescan.Filter {_display.printable(_display.shortened(str(self)))}>"


class Column(Filter):
    """A column or a struct's field, from `lakescan.col`. A boolean one is a filter as it is."""

    def __init__(self, path: _operands.Path) -> None:
        if not all(isinstance(name, str) and "\0" not in name for name in path):
            raise InvalidArgumentError(f"a column's names are text without zero bytes: {path!r}")
        self._path = path
        self._operand = Operand(_operands.COLUMN, path)

    @cached_property
    def _handle(self) -> "FilterHandle":  # type: ignore[override]
        return self._compare("=", True)._handle

    def _test(
        self, name: "TestName", others: Iterable[object], choice: int = 0, escape: str | None = None
    ) -> Filter:
        operands = self._operand, *map(_operand_of, others)
        return Filter(_native.filter_test(name, operands, choice, escape))

    def _compare(self, symbol: str, other: object) -> Filter:
        return self._test("compare", [other], _COMPARISONS[symbol])

    def __eq__(self, other: object) -> Filter:  # type: ignore[override]
        return self._compare("=", other)

    def __ne__(self, other: object) -> Filter:  # type: ignore[override]
        return self._compare("<>", other)

    def __lt__(self, other: object) -> Filter:
        return self._compare("<", other)

    def __le__(self, other: object) -> Filter:
        return self._compare("<=", other)

    def __gt__(self, other: object) -> Filter:
        return self._compare(">", other)

    def __ge__(self, other: object) -> Filter:
        return self._compare(">=", other)

    def between(self, low: object, high: object) -> Filter:
        """Both ends are included."""
        return self._test("between", [low, high])

    def is_in(self, values: Values) -> Filter:
        """`values` is a collection or any Arrow array, which is copied. It may be empty."""
        for join in "combine_chunks", "rechunk":  # one set is faster than several
            values = getattr(values, join)() if hasattr(values, join) else values
        if hasattr(values, "__arrow_c_array__"):
            sets = _native.filter_in_arrow(self._operand, *values.__arrow_c_array__())
        elif hasattr(values, "__arrow_c_stream__"):
            sets = _native.filter_in_arrow(self._operand, values.__arrow_c_stream__())
        elif isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise InvalidArgumentError(f"is_in takes a collection, not {type(values).__name__}")
        else:
            return self._test("in", values)
        return Filter(sets[0] if len(sets) == 1 else _native.filter_logic("or", sets))

    def is_null(self) -> Filter:
        return self._test("is_null", [])

    def is_not_null(self) -> Filter:
        return ~self.is_null()

    def like(self, pattern: str | bytes, escape: str | None = None) -> Filter:
        """`%` is any text and `_` one character, unless it follows `escape`."""
        return self._test("like", [pattern], escape=escape)

    def starts_with(self, part: str | bytes) -> Filter:
        return self._test("contains", [part], _AT_START)

    def ends_with(self, part: str | bytes) -> Filter:
        return self._test("contains", [part], _AT_END)

    def contains(self, part: str | bytes) -> Filter:
        return self._test("contains", [part], _ANYWHERE)

    def __reduce__(self) -> tuple[Any, ...]:
        return col, self._path

    def __repr__(self) -> str:
        return f"lakescan.col({', '.join(map(repr, self._path))})"


def _operand_of(value: object) -> Operand:
    if isinstance(value, Column):
        return value._operand
    return value if isinstance(value, Operand) else _operands.of(value)


def col(name: str, *fields: str) -> Column:
    """A column, or with `fields` one within a struct: `col("address", "city") == "Lima"`."""
    return Column((name, *fields))


def literal(value: object) -> str:
    """A value as the library formats it, which it does only within a filter."""
    test = _native.filter_test("is_null", (_operands.of(value),))
    return _native.filter_format(test).removesuffix(" IS NULL")
