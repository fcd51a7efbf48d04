"""Translates a Polars predicate from its JSON form. Polars orders NaN as we do."""

import io
import json
import operator
import struct
from collections.abc import Iterable
from functools import reduce
from typing import Any

import polars

from lakescan import _operands, _polars_regex
from lakescan import _pushdown as push
from lakescan._filter import Column
from lakescan._operands import Path
from lakescan._pushdown import Condition, Operand, Untranslatable
from lakescan._schema import Schema
from lakescan._source import Source

_COMPARISONS = {"Eq": "=", "NotEq": "<>", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}
_SCALES = {"Nanoseconds": 9, "Microseconds": 6, "Milliseconds": 3}
_BOUNDS = {"Both": (">=", "<="), "Left": (">=", "<"), "Right": (">", "<="), "None": (">", "<")}


def push_down(
    source: Source, predicates: Iterable[polars.Expr]
) -> tuple[Source, list[polars.Expr]]:
    """The scan with as much of them as it can take, and those that must still be applied."""
    given = [(each, _parsed(each)) for each in predicates]
    needed = [(each, _condition(node, source.schema)) for each, node in given if _is_needed(node)]
    whole = reduce(operator.and_, (condition for _, condition in needed), push.CONSTANTS[True])
    source, taken = push.filtered(source, whole._replace(exact=True))
    return source, [each for each, condition in needed if not (taken and condition.exact)]


def _parsed(predicate: polars.Expr) -> Any:
    try:
        return json.loads(predicate.meta.serialize(format="json"))
    except (polars.exceptions.PolarsError, RecursionError):
        return None


def _is_needed(node: Any) -> bool:
    """The threshold of a top-N is not, and comes as a placeholder that cannot be evaluated."""
    match node:
        case {"Display": {"fmt_str": str(text)}}:
            return not text.startswith("dynamic_pred")
    return True


def _condition(node: Any, schema: Schema) -> Condition:
    try:
        match node:
            case {"BinaryExpr": {"left": left, "op": "And" | "LogicalAnd", "right": right}}:
                return _condition(left, schema) & _condition(right, schema)
            case {"BinaryExpr": {"left": left, "op": "Or" | "LogicalOr", "right": right}}:
                return _condition(left, schema) | _condition(right, schema)
            case {"BinaryExpr": {"left": left, "op": str(op), "right": right}} if (
                op in _COMPARISONS
            ):
                symbol = _COMPARISONS[op]
                return push.compare(_operand(left, schema), symbol, _operand(right, schema))
            case {"Function": {"function": {"Boolean": "Not"}, "input": [inner]}}:
                return ~_condition(inner, schema)
            case {"Function": {"function": {"StructExpr": _}}} | {"Column": _}:
                return push.is_true(_operand(node, schema))
            case {"Function": {"function": function, "input": [subject, *arguments]}}:
                return _test(function, _operand(subject, schema), arguments, schema)
    except (*push.FAILURES, RecursionError):
        pass
    return push.UNKNOWN


def _test(function: Any, subject: Operand, arguments: list[Any], schema: Schema) -> Condition:
    match function, arguments:
        case {"Boolean": "IsNull"}, []:
            return push.is_null(subject)
        case {"Boolean": "IsNotNull"}, []:
            return ~push.is_null(subject)
        case {"Boolean": "IsNan"}, []:
            return push.is_nan(subject)
        case {"Boolean": "IsNotNan"}, []:
            return ~push.is_nan(subject)
        case {"Boolean": {"IsBetween": {"closed": str(closed)}}}, [low, high] if closed in _BOUNDS:
            above, below = _BOUNDS[closed]
            from_low = push.compare(subject, above, _operand(low, schema))
            return from_low & push.compare(subject, below, _operand(high, schema))
        case (
            {"Boolean": {"IsIn": {"nulls_equal": False}}},
            [{"Literal": {"Scalar": {"List": list(stream)}}}],
        ):
            values = polars.read_ipc_stream(io.BytesIO(bytes(stream))).to_series()
            # Arrow has no integers of 128 bits.
            keys = values.drop_nulls()
            listed = keys.to_list() if keys.dtype == polars.Int128 else keys
            return push.is_in(subject, listed, _family(values.dtype))
        case {"StringExpr": kind}, [{"Literal": {"Scalar": {"String": str(text)}}}]:
            match kind:
                case "StartsWith":
                    return push.holds_text(subject, Column.starts_with, text)
                case "EndsWith":
                    return push.holds_text(subject, Column.ends_with, text)
                case {"Contains": {"literal": True}}:
                    return push.holds_text(subject, Column.contains, text)
                case {"Contains": {"literal": False}}:
                    return _polars_regex.matches(subject, text)
    raise Untranslatable


def _path(node: Any) -> Path:
    match node:
        case {"Column": str(name)}:
            return (name,)
        case {"Function": {"function": {"StructExpr": {"FieldByName": name}}, "input": [parent]}}:
            return (*_path(parent), name)
    raise Untranslatable


def _operand(node: Any, schema: Schema) -> Operand:
    match node:
        case {"Literal": {"Scalar": dict(scalar)}} if len(scalar) == 1:
            return _scalar(*scalar.popitem())
        case {"Cast": {"expr": {"Column": str(name)}, "dtype": {"Literal": kind}}} if (
            name in schema and _widens(schema[name].type, kind)
        ):
            return push.column(schema, (name,))
    return push.column(schema, _path(node))


def _widens(ours: str, theirs: Any) -> bool:
    """Whether a cast keeps every value."""
    match theirs:
        case {"Decimal": [38, int(scale)]}:
            return ours.startswith("decimal(") and ours.endswith(f",{scale})")
        case "Int64" | "Int128":
            return ours in ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32")
    return False


def _scalar(kind: str, content: Any) -> Operand:
    """JSON has null for NaN and the infinities, so those stay untranslated."""
    match kind, content:
        case "Boolean", bool():
            return Operand(content, "boolean")
        case _, int() if kind.startswith(("Int", "UInt")):
            return Operand(content, "exact")
        case "Float64", float():
            return Operand(content, "float")
        case "Float32", float():
            return Operand(struct.unpack("f", struct.pack("f", content))[0], "float")
        case "Decimal", [int(unscaled), int(), int(scale)]:
            return Operand(_operands.decimal(unscaled, scale), "exact")
        case "String", str():
            return Operand(content, "string")
        case "Binary", list():
            return Operand(bytes(content), "binary")
        case "Date", int():
            return Operand(_operands.Operand(_operands.DATE, content), "date")
        case "Time", int():
            return Operand(_operands.Operand(_operands.TIME, content, 9), "time")
        case "Datetime", [int(count), str(unit), zone] if unit in _SCALES:
            moment = _operands.Operand(_operands.TIMESTAMP, count, _SCALES[unit])
            return Operand(moment, "timestamptz" if zone else "timestamp")
    raise Untranslatable


def _family(kind: polars.DataType) -> str | None:
    if isinstance(kind, polars.Datetime):
        return "timestamptz" if kind.time_zone else "timestamp"
    if kind.is_integer() or kind.is_decimal():
        return "exact"
    return "date" if kind == polars.Date else "string" if kind == polars.String else None
