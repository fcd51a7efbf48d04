"""Random filters and column lists for a random file, with what they should give."""

import math
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from decimal import Context, Decimal
from fractions import Fraction
from random import Random
from typing import Any

import pyarrow as pa

from support import conditions
from support.conditions import Term
from support.random_files import TICKS_PER_SECOND, random_scalar

Path = tuple[str, ...]
# Field names, each with the selection inside it; None selects a whole field.
Selection = dict[str, "Selection | None"]


def format_moment(kind: pa.DataType, ticks: int) -> str:
    per_second = TICKS_PER_SECOND[kind.unit]
    seconds, fraction = divmod(ticks, per_second)
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    whole = moment.time().isoformat() if pa.types.is_time(kind) else moment.isoformat(" ")
    return f"{whole}.{fraction * 10**9 // per_second:09}"


def literal_of(random: Random, kind: pa.DataType, value: Any) -> Term:
    if value is None:
        return conditions.literal("NULL", None)
    if isinstance(value, bool):
        sql = str(value)
    elif isinstance(value, bytes):
        sql = f"X'{value.hex()}'"
    elif isinstance(value, str):
        sql = conditions.text_literal(value)
    elif isinstance(value, float):
        sql = repr(value) if math.isfinite(value) else f"'{value}'"
    elif pa.types.is_date(kind):
        sql = f"{random.choice(['DATE ', ''])}'{date(1970, 1, 1) + timedelta(days=value)}'"
    elif pa.types.is_temporal(kind):
        keyword = "TIME " if pa.types.is_time(kind) else "TIMESTAMP "
        sql = f"{random.choice([keyword, ''])}'{format_moment(kind, value)}'"
    else:
        # Also literals that are finer than the column, or outside its range.
        nudge = random.choice(["0"] * 8 + ["1", "-1", "0.5", "-1e-40", "1e30", "-1e30"])
        number = Context(prec=200).add(Decimal(value), Decimal(nudge))
        sql, value = f"{number:f}", Fraction(number)
    return conditions.literal(sql, value)


def reachable_fields(
    fields: Iterable[pa.Field], above: Path = ()
) -> Iterator[tuple[Path, pa.DataType]]:
    for field in fields:
        yield (*above, field.name), field.type
        if pa.types.is_struct(field.type):
            yield from reachable_fields(field.type, (*above, field.name))


def random_pattern(random: Random, text: str) -> str:
    cut = random.randint(0, min(len(text), 8))
    start, end = text[:cut], text[len(text) - cut :]
    return random.choice([f"{start}%", f"%{end}", f"%{start[1:]}%", f"_{start[1:]}%", start])


def random_test(random: Random, schema: pa.Schema, rows: list[dict[str, Any]]) -> Term:
    columns = list(reachable_fields(schema))
    path, kind = random.choice(columns)
    subject = conditions.column(*path)
    negated = random.random() < 0.3
    form = random.choice(["null", "between", "in", "like", "columns", "=", "=", "sign", "sign"])
    if form == "null" or pa.types.is_nested(kind) or kind == pa.null():
        return conditions.is_null(subject, random.random() < 0.6)

    def sample() -> Any:
        value = subject.value(random.choice(rows)) if rows and random.random() < 0.8 else None
        if value is None and random.random() < 0.9:
            return random_scalar(random, kind, random.random() < 0.3)
        return value

    def literal() -> Term:
        return literal_of(random, kind, sample())

    sign = "=" if form == "=" else random.choice(list(conditions.OPERATORS))
    if form == "between":
        return conditions.between(subject, literal(), literal(), negated)
    if form == "in":
        items = [literal() for _ in range(random.choice([1, 2, 3, 12]))]
        return conditions.among(subject, items, negated)
    if form == "like" and kind == pa.string():
        return conditions.like(subject, random_pattern(random, sample() or ""), negated)
    if form == "columns":
        other = random.choice([other for other, its_type in columns if its_type == kind])
        return conditions.compare(subject, sign, conditions.column(*other))
    return conditions.compare(subject, sign, literal())


def random_filter(
    random: Random, schema: pa.Schema, rows: list[dict[str, Any]], depth: int = 0
) -> Term:
    form = random.choice(["test", "test", "test", "AND", "AND", "OR", "NOT"])
    if form == "test" or depth == 2:
        return random_test(random, schema, rows)
    terms = [random_filter(random, schema, rows, depth + 1) for _ in range(random.randint(2, 3))]
    return conditions.negation(terms[0]) if form == "NOT" else conditions.junction(form, terms)


def random_selection(random: Random, fields: list[pa.Field]) -> Selection:
    selection: Selection = {}
    for field in random.sample(fields, random.randint(1, len(fields))):
        inner = field.type
        while pa.types.is_list(inner) or pa.types.is_map(inner):
            inner = inner.item_type if pa.types.is_map(inner) else inner.value_type
        partly = pa.types.is_struct(inner) and random.random() < 0.7
        selection[field.name] = random_selection(random, list(inner)) if partly else None
    return selection


def column_list(selection: Selection, above: Path = ()) -> str:
    return ",".join(
        column_list(inner, (*above, name)) if inner else conditions.quoted((*above, name))
        for name, inner in selection.items()
    )


def project(value: Any, selection: Selection | None) -> Any:
    if selection is None or value is None:
        return value
    if isinstance(value, list):
        return [project(element, selection) for element in value]
    if isinstance(value, tuple):
        return value[0], project(value[1], selection)
    return {name: project(value[name], inner) for name, inner in selection.items()}


def projected_field(
    field: pa.Field, selection: Selection | None, strings: str, top: bool = False
) -> pa.Field:
    kind = field.type
    if pa.types.is_struct(kind):
        chosen = selection or dict.fromkeys(kind.names)
        kind = pa.struct([projected_field(kind[name], chosen[name], strings) for name in chosen])
    elif pa.types.is_map(kind):
        key = projected_field(kind.key_field, None, strings)
        kind = pa.map_(key, projected_field(kind.item_field, selection, strings))
    elif pa.types.is_list(kind):
        kind = pa.list_(projected_field(kind.value_field, selection, strings))
    elif kind in (pa.string(), pa.binary()) and strings == "view":
        kind = pa.string_view() if kind == pa.string() else pa.binary_view()
    elif kind in (pa.string(), pa.binary()) and strings == "dictionary" and top:
        kind = pa.dictionary(pa.int32(), kind)
    return pa.field(field.name, kind, field.nullable)
