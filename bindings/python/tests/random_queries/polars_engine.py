"""Polars, whose queries are built from expressions and not from SQL."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from unittest.mock import patch

import polars as pl
import pyarrow as pa
import pytest
from polars_routes import by_polars_wherever_sure, never_from_memory
from support.conditions import COMPARISONS

import lakescan

from .expressions import Call, Column, Expression, Literal
from .queries import Aggregate, Filter, Join, Limit, Query, Scan, Select, Sort, Union
from .relations import Relation

FUNCTIONS: dict[str, Callable[..., pl.Expr]] = {
    **COMPARISONS,
    "AND": operator.and_,
    "OR": operator.or_,
    "NOT": operator.invert,
    "IS DISTINCT FROM": pl.Expr.ne_missing,
    "IS NOT DISTINCT FROM": pl.Expr.eq_missing,
    "IS NULL": pl.Expr.is_null,
    "IS NOT NULL": pl.Expr.is_not_null,
    "IS TRUE": lambda test: test.fill_null(False),
    "IS NOT TRUE": lambda test: test.ne_missing(True),
    "IS FALSE": lambda test: test.eq_missing(False),
    "isnan": pl.Expr.is_nan,
    "coalesce": pl.coalesce,
    "lower": lambda text: text.str.to_lowercase(),
    "min": pl.Expr.min,
    "max": pl.Expr.max,
    "sum": pl.Expr.sum,
    "count": pl.Expr.count,
    "distinct": pl.Expr.n_unique,
    "rows": pl.len,
}
JOINS: dict[str, Any] = {"IN": "semi", "NOT IN": "anti"}


def _regular_expression(pattern: str, escape: str) -> str:
    parts = re.findall(f"(?s){re.escape(escape)}.|." if escape else "(?s).", pattern)
    wildcards = {"%": ".*", "_": "."}
    return "^" + "".join(wildcards.get(part) or pl.escape_regex(part[-1]) for part in parts) + "$"


class Translator:
    def __init__(self, frames: Mapping[str, pl.LazyFrame], zone: str) -> None:
        self.frames = frames
        self.zone = zone

    def expression(self, expression: Expression) -> pl.Expr:
        if isinstance(expression, Column):
            built = pl.col(expression.path[0])
            for name in expression.path[1:]:
                built = built.struct.field(name)
            return built
        if isinstance(expression, Literal):
            series = pl.Series(pa.array([expression.value], expression.type))
            if expression.bare:
                return pl.lit(series.item())
            if getattr(expression.type, "unit", None) == "ns":
                return pl.lit(expression.value).cast(series.dtype)
            return pl.lit(series.item(), series.dtype)
        return self._call(expression)

    def _call(self, call: Call) -> pl.Expr:
        if call.name in ("IN", "NOT IN"):
            subject, *members = call.arguments
            literals = [each for each in members if isinstance(each, Literal)]
            values = pl.Series(pa.array([each.value for each in literals], literals[0].type))
            found = self.expression(subject).is_in(
                values.to_list() if literals[0].bare else values.implode(),
                nulls_equal=len(values) % 3 == 0,
            )
            return found if call.name == "IN" else ~found
        operands = [self.expression(each) for each in call.arguments]
        match call.name:
            case "BETWEEN":
                return operands[0].is_between(operands[1], operands[2], call.detail)
            case "CAST" | "TRY_CAST":
                kind = pl.Series(pa.array([], call.detail)).dtype
                return operands[0].cast(kind, strict=call.name == "CAST")
            case "LIKE" | "ILIKE":
                flags = "(?s)" if call.name == "LIKE" else "(?is)"
                return operands[0].str.contains(flags + _regular_expression(*call.detail))
            case "contains":
                return operands[0].str.contains(call.detail, literal=True)
            case "starts_with":
                return operands[0].str.starts_with(call.detail)
            case "ends_with":
                return operands[0].str.ends_with(call.detail)
        return FUNCTIONS[call.name](*operands)

    def _outputs(self, outputs: Mapping[str, Expression]) -> dict[str, pl.Expr]:
        return {name: self.expression(each) for name, each in outputs.items()}

    def _join(self, join: Join) -> pl.LazyFrame:
        left, right = self.query(join.left), self.query(join.right)
        if join.symbol in ("<", ">="):
            return left.join_where(right, *(self._call(Call(join.symbol, p)) for p in join.keys))
        return left.join(
            right,
            left_on=[self.expression(key) for key, _ in join.keys],
            right_on=[self.expression(key) for _, key in join.keys],
            how=JOINS.get(join.kind, join.kind.lower()),
            nulls_equal=join.symbol != "=",
            coalesce=False,
        )

    def query(self, query: Query) -> pl.LazyFrame:
        match query:
            case Scan(relation):
                return self.frames[relation.name]
            case Filter(source, condition):
                return self.query(source).filter(self.expression(condition))
            case Select(source, outputs):
                return self.query(source).select(**self._outputs(outputs))
            case Aggregate(source, keys, calls) if keys:
                return (
                    self.query(source).group_by(**self._outputs(keys)).agg(**self._outputs(calls))
                )
            case Aggregate(source, _, calls):
                return self.query(source).select(**self._outputs(calls))
            case Sort(source, order):
                columns, descending, nulls_last = zip(*order, strict=True)
                by = map(self.expression, columns)
                return self.query(source).sort(by, descending=descending, nulls_last=nulls_last)
            case Limit(source, count, offset):
                return self.query(source).slice(offset, count)
            case Union(left, right):
                return pl.concat([self.query(left), self.query(right)])
        return self._join(query)


def _frame(relation: Relation) -> pl.LazyFrame:
    if relation.arguments:
        return relation.scan().to_lazy_frame()
    return lakescan.scan_polars(relation.location)


def _through_lakescan(relations: Sequence[Relation], zone: str) -> Translator:
    return Translator({each.name: _frame(each) for each in relations}, zone)


class Polars:
    routes = ("small tables", "streaming", "in-memory", "hand-over", "other release")
    # Its Parquet reader panics at a null in a list of strings, where a page has no dictionary.
    own_errors = ("assertion failed: !needle.is_null()",)

    def __init__(self, relations: Sequence[Relation], zone: str) -> None:
        self.memory = Translator(
            {each.name: pl.DataFrame(each.rows).lazy() for each in relations}, zone
        )
        self.scans = _through_lakescan(relations, zone)
        # A frame remembers whether its table is small.
        self.small = _through_lakescan(relations, zone)
        with patch("lakescan._polars.RELEASE", "another"):
            self.fallback = _through_lakescan(relations, zone)

    def accepts(self, query: Query) -> bool:
        return True

    def keeps_order(self, query: Query, route: str) -> bool:
        return True

    def describe(self, query: Query) -> str:
        from .duckdb_engine import DuckDBDialect

        return DuckDBDialect().query(query)

    def run(self, query: Query, route: str | None) -> pa.Table:
        translators = {
            None: self.memory,
            "small tables": self.small,
            "other release": self.fallback,
        }
        translator = translators.get(route, self.scans)
        engine: Any = "streaming" if route in ("streaming", "hand-over") else "in-memory"
        with pytest.MonkeyPatch.context() as patches:
            if route == "hand-over":
                by_polars_wherever_sure(patches)
            elif translator is self.scans:
                never_from_memory(patches)
            try:
                return translator.query(query).collect(engine=engine).to_arrow()
            except pl.exceptions.PanicException as panic:
                raise RuntimeError(f"Polars panicked: {panic}") from panic
