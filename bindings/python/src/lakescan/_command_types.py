"""Casts DuckDB's types to those that an output format holds exactly, or refuses them by name."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lakescan._errors import UnsupportedError, warn
from lakescan._schema import Field

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

# By DuckDB's id for a type. Every format keeps these.
_KEPT = {
    *("null", "boolean", "float", "double", "decimal", "varchar", "blob", "uuid", "geometry"),
    *("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger", "ubigint"),
    *("date", "time", "time_ns", "timestamp", "timestamp_ms", "timestamp_ns"),
    *("timestamp with time zone", "timestamptz_ns", "variant"),
}
# A value of 39 digits fails in the cast. Without one, Parquet would get doubles.
_TO_PARQUET = {
    "hugeint": "DECIMAL(38, 0)",
    "uhugeint": "DECIMAL(38, 0)",
    "timestamp_s": "TIMESTAMP_MS",
    "enum": "VARCHAR",
}
_TO_ARROW = _TO_PARQUET | dict.fromkeys(
    ("interval", "time with time zone", "bit", "bignum", "union", "type"), "VARCHAR"
)
# A HUGEINT comes as 128 bits of a decimal, which the text formats print in full.
_TO_TEXT = {**_TO_ARROW, "hugeint": None, "uhugeint": "VARCHAR"}


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _refusal(column: str, reason: str) -> UnsupportedError:
    return UnsupportedError(f"cannot write column '{column}': {reason}")


def _parts(kind: Any) -> list[tuple[str, Any]]:
    if kind.id in ("struct", "tuple", "map"):
        return list(kind.children)
    return kind.children[:1] if kind.id in ("list", "array") else []


def _target(column: str, kind: Any, casts: Mapping[str, str | None]) -> str | None:
    """The type to cast to, or None if it can stay."""
    if kind.id in casts:
        return casts[kind.id]
    if kind.id in _KEPT:
        return None
    if kind.id not in ("struct", "tuple", "map", "list", "array"):
        raise _refusal(column, f"this format cannot hold {kind} exactly; cast it to VARCHAR")
    parts = _parts(kind)
    targets = [_target(column, part, casts) for _, part in parts]
    if kind.id != "array" and not any(targets):
        return None
    texts = [target or str(part) for target, (_, part) in zip(targets, parts, strict=True)]
    if kind.id in ("list", "array"):
        return f"{texts[0]}[]"
    if kind.id == "struct":
        texts = [f"{quote(name)} {text}" for (name, _), text in zip(parts, texts, strict=True)]
    return f"{kind.id}({', '.join(texts)})"


def _cast(rows: "DuckDBPyRelation", casts: Mapping[str, str | None]) -> "DuckDBPyRelation":
    targets = [_target(*pair, casts) for pair in zip(rows.columns, rows.types, strict=True)]
    return _project(rows, rows.columns, targets) if any(targets) else rows


def _project(
    rows: "DuckDBPyRelation", names: Sequence[str], targets: Sequence[str | None]
) -> "DuckDBPyRelation":
    # By position, as names may repeat.
    items = [
        f"#{place}{f'::{target}' if target else ''} AS {quote(name)}"
        for place, (name, target) in enumerate(zip(names, targets, strict=True), 1)
    ]
    return rows.project(", ".join(items))


def first_rows(rows: "DuckDBPyRelation", count: int) -> "DuckDBPyRelation":
    """DuckDB's `limit` renames columns that have the same name."""
    return _project(rows.limit(count), rows.columns, [None] * len(rows.columns))


def for_text(rows: "DuckDBPyRelation") -> "DuckDBPyRelation":
    return _cast(rows, _TO_TEXT)


def for_arrow(rows: "DuckDBPyRelation") -> "DuckDBPyRelation":
    return _cast(rows, _TO_ARROW)


def _check_names(names: Sequence[str]) -> None:
    """DuckDB would rename these without a word. It folds the case of ASCII letters only."""
    seen: dict[bytes, str] = {}
    if not names:
        raise UnsupportedError("DuckDB cannot write Parquet without columns")
    for name in names:
        folded = name.encode().lower()
        if not name:
            raise _refusal(name, "DuckDB cannot keep an empty name in Parquet")
        if folded in seen:
            raise _refusal(name, f"DuckDB cannot keep its name in Parquet beside '{seen[folded]}'")
        seen[folded] = name


def _check_nested(column: str, kind: Any) -> None:
    parts = _parts(kind)
    if kind.id == "struct" and not (parts and all(name for name, _ in parts)):
        raise _refusal(column, "DuckDB cannot keep an empty struct or field name in Parquet")
    for _, part in parts:
        if part.id == "variant":
            raise _refusal(column, "DuckDB cannot write a nested variant to Parquet")
        _check_nested(column, part)


def for_parquet(rows: "DuckDBPyRelation") -> "DuckDBPyRelation":
    _check_names(rows.columns)
    for column, kind in zip(rows.columns, rows.types, strict=True):
        _check_nested(column, kind)
    return _cast(rows, _TO_PARQUET)


def _check_field(path: str, field: Field) -> None:
    if field.type == "float16":
        raise _refusal(path, "DuckDB, which writes Parquet, has no float16")
    if field.type.startswith("fixed("):
        raise _refusal(path, f"DuckDB has no {field.type}; `lakescan sql` writes it as binary")
    if field.type == "timestamptz(3)":
        warn(f"column '{path}' is written in microseconds: DuckDB has no coarser instants")
    for child in field.children:
        _check_field(f"{path}.{child.name}", child)


def check_scan(columns: Sequence[Field]) -> None:
    """Finds what would be lost as DuckDB takes a scan's rows."""
    _check_names([column.name for column in columns])
    for column in columns:
        _check_field(column.name, column)
