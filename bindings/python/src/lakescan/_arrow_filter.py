"""Translates a pyarrow expression, which has no public tree, from the form that it pickles to.

That is an Arrow file. Its columns are the literals and the options of calls, and its schema's
metadata lists the nodes in prefix order.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow
from pyarrow import compute, types

from lakescan import _filter, _native
from lakescan import _pushdown as push
from lakescan._operands import Path
from lakescan._pushdown import Condition, Operand, Untranslatable
from lakescan._schema import Schema

COMPARISONS = {
    "equal": "=",
    "not_equal": "<>",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
_TEXT_TESTS = {
    "starts_with": _filter.Column.starts_with,
    "ends_with": _filter.Column.ends_with,
    "match_substring": _filter.Column.contains,
}
_FAMILIES = {
    "exact": (types.is_integer, types.is_decimal),
    "float": (types.is_float32, types.is_float64),
    "boolean": (types.is_boolean,),
    "string": (types.is_string, types.is_large_string, types.is_string_view),
    "binary": (types.is_binary, types.is_large_binary, types.is_binary_view),
    "date": (types.is_date32,),
    "time": (types.is_time,),
}
_MATCH_NULLS, _SKIP_NULLS = 0, 1
# Integers up to here are the same number as a float of 32 bits.
_FLOAT_INTEGERS = 2**24


class Column(NamedTuple):
    path: Path


class Literal(NamedTuple):
    scalar: Any


class Call(NamedTuple):
    function: str
    arguments: "list[Node]"
    options: Any


Node = Column | Literal | Call


class Translation(NamedTuple):
    condition: Condition
    columns: set[str] | None  # those that the expression reads; None if they are not known
    tree: Node | None = None


def translate(expression: Any, schema: Schema, *, sql_logic: bool) -> Translation:
    """With `sql_logic`, NaN and null mean what they do in DataFusion, and not in pyarrow."""
    if isinstance(expression, pyarrow.Scalar):
        expression = compute.scalar(expression)
    try:
        _, (pickled,) = expression.__reduce__()
        values = pyarrow.ipc.open_file(pickled).get_batch(0)
        # pyarrow's own dictionary of the metadata would drop the repeated keys.
        *_, metadata, _ = _native.describe_schema(values.schema.__arrow_c_schema__())
        entries = ((key.decode(), text.decode()) for key, text in metadata)
        tree = _parse(*next(entries), entries, values)
        condition = _Translator(schema, sql_logic).condition(tree)
        return Translation(condition, set(_columns_of(tree)), tree)
    except (Untranslatable, pyarrow.ArrowException, ValueError, StopIteration, RecursionError):
        return Translation(push.UNKNOWN, None)


def _parse(key: str, text: str, rest: Iterator[tuple[str, str]], values: Any) -> Node:
    if key == "field_ref":
        return Column((text,))
    if key == "literal":
        return Literal(values.column(int(text))[0])
    if key == "nested_field_ref":
        parts = [next(rest) for _ in range(int(text))]
        if all(kind == "field_ref" for kind, _ in parts):
            return Column(tuple(name for _, name in parts))
    if key == "call":
        arguments: list[Node] = []
        options = None
        for inner_key, inner_text in rest:
            if inner_key == "end":
                return Call(text, arguments, options)
            if inner_key == "options":
                options = values.column(int(inner_text))[0]
            else:
                arguments.append(_parse(inner_key, inner_text, rest, values))
    raise Untranslatable


def _columns_of(node: Node) -> Iterator[str]:
    if isinstance(node, Column):
        yield node.path[0]
    elif isinstance(node, Call):
        for argument in node.arguments:
            yield from _columns_of(argument)


def _family(kind: Any) -> str | None:
    if types.is_timestamp(kind):
        return "timestamptz" if kind.tz else "timestamp"
    return next((name for name, tests in _FAMILIES.items() if any(t(kind) for t in tests)), None)


def _literal(scalar: Any, family: str | None) -> Operand:
    """`family` is that of the column which it meets."""
    if not scalar.is_valid:
        raise Untranslatable
    if (
        family == "float"
        and types.is_integer(scalar.type)
        and abs(scalar.as_py()) <= _FLOAT_INTEGERS
    ):
        return Operand(scalar, "float")
    return Operand(scalar, _family(scalar.type))


def _is_nan(scalar: Any) -> bool:
    return math.isnan(scalar.as_py())


class _Translator:
    def __init__(self, schema: Schema, sql_logic: bool) -> None:
        self._schema = schema
        self._sql_logic = sql_logic

    def condition(self, node: Node) -> Condition:
        try:
            match node:
                case Column():
                    return push.is_true(self._operand(node))
                case Literal(scalar) if types.is_boolean(scalar.type) or not scalar.is_valid:
                    return push.CONSTANTS[scalar.as_py()]
                case Call("and_kleene", [left, right]):
                    return self.condition(left) & self.condition(right)
                case Call("or_kleene", [left, right]):
                    return self.condition(left) | self.condition(right)
                case Call("invert", [inner]):
                    return ~self.condition(inner)
                case Call("if_else", [test, if_true, if_false]):
                    return self.condition(test).choose(*map(self.condition, (if_true, if_false)))
                case Call(function, [left, right]) if function in COMPARISONS:
                    return self._compare(left, COMPARISONS[function], right)
                case Call(function, [Column() as subject], options):
                    return self._test(function, self._operand(subject), options)
        except push.FAILURES:
            pass
        return push.UNKNOWN

    def _operand(self, node: Node, other: Node | None = None) -> Operand:
        if isinstance(node, Column):
            return push.column(self._schema, node.path)
        if isinstance(node, Literal) and isinstance(other, Column):
            return _literal(node.scalar, self._operand(other).family)
        raise Untranslatable

    def _compare(self, left: Node, symbol: str, right: Node) -> Condition:
        operands = self._operand(left, right), self._operand(right, left)
        compared = push.compare(operands[0], symbol, operands[1])
        if operands[0].family != "float":
            return compared
        subject, other = operands if operands[0].is_column else operands[::-1]
        if other.is_column or _is_nan(other.value):
            raise Untranslatable
        nan = push.is_nan(subject)
        if self._sql_logic:
            # DataFusion orders a NaN by its sign, which our filters do not see.
            return compared if symbol in ("=", "<>") else compared.unsure_of(nan.true)
        # In pyarrow a NaN differs from all, and is neither above nor below anything.
        return compared | nan if symbol == "<>" else compared & ~nan

    def _test(self, function: str, subject: Operand, options: Any) -> Condition:
        if function == "is_valid":
            return ~push.is_null(subject)
        if function == "is_nan":
            return push.is_nan(subject)
        if function == "is_null":
            if subject.family == "float" and options and options["nan_is_null"].as_py():
                return push.is_null(subject) | push.is_nan(subject)
            return push.is_null(subject)
        if function == "is_in":
            return self._is_in(subject, options)
        if function in _TEXT_TESTS and not options["ignore_case"].as_py():
            return push.holds_text(subject, _TEXT_TESTS[function], options["pattern"].as_py())
        raise Untranslatable

    def _is_in(self, subject: Operand, options: Any) -> Condition:
        values = options["value_set"].values
        members, family = values, _family(values.type)
        if has_null := values.null_count > 0:
            members = [each for each in values if each.is_valid]
        if family != subject.family and all(
            _literal(each, subject.family).family == subject.family for each in members
        ):
            members, family = list(members), subject.family
        found = push.is_in(subject, members, family)
        if self._sql_logic:
            if family == "float" and any(map(_is_nan, members)):
                raise Untranslatable
            return found | push.CONSTANTS[None] if has_null else found
        nulls = options["null_matching_behavior"].as_py()
        # pyarrow looks floats up by their bits, and is never null here.
        if subject.family == "float" or nulls not in (_MATCH_NULLS, _SKIP_NULLS):
            raise Untranslatable
        null = push.is_null(subject)
        return found | null if has_null and nulls == _MATCH_NULLS else found & ~null
