"""Writes a query in the SQL of DuckDB or of DataFusion."""

import datetime
import math
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from pyarrow import types

from . import domains
from .expressions import Call, Column, Expression, Literal
from .queries import Aggregate, Filter, Join, Limit, Query, Scan, Select, Sort, Union


def quoted(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _text(value: Any, kind: pa.DataType) -> str:
    if types.is_timestamp(kind) or types.is_time(kind):
        seconds, fraction = divmod(value, domains.PER_SECOND[kind.unit])
        moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
        digits = f"{domains.PER_SECOND[kind.unit] + fraction}"[1:]
        if types.is_time(kind):
            return f"{moment.time()}.{digits}"
        return f"{moment}.{digits}{'+00:00' if kind.tz else ''}"
    if domains.is_nan(value):
        return "-NaN" if math.copysign(1, value) < 0 else "NaN"
    if types.is_date(kind):
        return str(pa.scalar(value, kind))
    return f"{value:f}" if types.is_decimal(kind) else str(value)


class Dialect:
    """What the two have in common."""

    def cast(self, name: str, operand: str, kind: pa.DataType) -> str:
        raise NotImplementedError

    def binary(self, value: bytes) -> str:
        raise NotImplementedError

    def join_kind(self, kind: str) -> str:
        return kind

    def table(self, scan: Scan) -> str:
        return scan.relation.name

    def literal(self, literal: Literal) -> str:
        value, kind = literal.value, literal.type
        if value is None:
            return "NULL" if literal.bare else self.cast("CAST", "NULL", kind)
        if isinstance(value, bytes):
            return self.binary(value)
        text = _text(value, kind)
        if isinstance(value, bool):
            return text
        if isinstance(value, str) or (literal.bare and types.is_temporal(kind)):
            return quoted(text)
        if literal.bare and math.isfinite(value):
            return f"({text})"
        return self.cast("CAST", quoted(text), kind)

    def expression(self, expression: Expression) -> str:
        if isinstance(expression, Column):
            name, *fields = expression.path
            return quoted(name, '"') + "".join(f"[{quoted(field)}]" for field in fields)
        if isinstance(expression, Literal):
            return self.literal(expression)
        name, detail = expression.name, expression.detail
        match name, [self.expression(each) for each in expression.arguments]:
            case "rows", []:
                return "count(*)"
            case "distinct", [operand]:
                return f"count(DISTINCT {operand})"
            case "CAST" | "TRY_CAST", [operand]:
                return self.cast(name, operand, detail)
            case "LIKE" | "ILIKE", [operand]:
                pattern, escape = detail
                clause = f" ESCAPE {quoted(escape)}" if escape else ""
                return f"({operand} {name} {quoted(pattern)}{clause})"
            case "starts_with" | "ends_with" | "contains", [operand]:
                return f"{name}({operand}, {quoted(detail)})"
            case "IN" | "NOT IN", [operand, *values]:
                return f"({operand} {name} ({', '.join(values)}))"
            case "BETWEEN", [operand, low, high]:
                return f"({operand} BETWEEN {low} AND {high})"
            case "NOT", [operand]:
                return f"(NOT {operand})"
            case _, operands if name.islower():
                return f"{name}({', '.join(operands)})"
            case _, [first, *second]:
                return f"({' '.join([first, name, *second])})"
        raise ValueError(expression)

    def _outputs(self, outputs: Mapping[str, Expression]) -> str:
        return ", ".join(f"{self.expression(each)} AS {name}" for name, each in outputs.items())

    def _from(self, query: Query) -> str:
        return self.table(query) if isinstance(query, Scan) else f"({self.query(query)})"

    def _from_where(self, query: Query) -> str:
        if isinstance(query, Filter):
            return f"{self._from(query.source)} WHERE {self.expression(query.condition)}"
        return self._from(query)

    def _join(self, join: Join) -> str:
        left, right = self._from(join.left), self._from(join.right)
        if join.kind in ("IN", "NOT IN"):
            outer, inner = map(self.expression, join.keys[0])
            return f"{left} WHERE {outer} {join.kind} (SELECT {inner} FROM {right})"
        tests = " AND ".join(self.expression(Call(join.symbol, pair)) for pair in join.keys)
        return f"{left} AS l {self.join_kind(join.kind)} JOIN {right} AS r ON {tests}"

    def query(self, query: Query, outputs: str = "*") -> str:
        """`outputs` go into the same SELECT as a sort, since a subquery's order need not last."""
        match query:
            case Select(source, selected) if outputs == "*":
                return self.query(source, self._outputs(selected))
            case Aggregate(source, keys, calls) if outputs == "*":
                grouping = f" GROUP BY {', '.join(keys)}" if keys else ""
                selected_text = self._outputs({**keys, **calls})
                return f"SELECT {selected_text} FROM {self._from_where(source)}{grouping}"
            case Union(left, right) if outputs == "*":
                return f"({self.query(left)}) UNION ALL ({self.query(right)})"
            case Join():
                return f"SELECT {outputs} FROM {self._join(query)}"
            case Sort(source, order):
                terms = ", ".join(
                    f"{self.expression(column)} {'DESC' if descends else 'ASC'} "
                    f"NULLS {'LAST' if nulls_last else 'FIRST'}"
                    for column, descends, nulls_last in order
                )
                return f"SELECT {outputs} FROM {self._from_where(source)} ORDER BY {terms}"
            case Limit(source, count, offset):
                inner = self.query(source, outputs)
                if isinstance(source, Limit):
                    inner = f"SELECT {outputs} FROM {self._from(source)}"
                return f"{inner} LIMIT {count}" + (f" OFFSET {offset}" if offset else "")
        return f"SELECT {outputs} FROM {self._from_where(query)}"
