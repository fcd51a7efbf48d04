"""A scan's statistics as Polars takes them. It answers from them, so each is a promise."""

from collections.abc import Iterable
from typing import NamedTuple

import polars

from lakescan import _statistics
from lakescan._source import Source


class Promises(NamedTuple):
    rows: int | None = None  # only if it is exact
    frame: polars.DataFrame | None = None  # one row: len, and columns' _min, _max and _nc
    tight: bool = False  # the frame's figures are the answers of len, min and max

    def of_files(self, rows: list[int]) -> polars.DataFrame | None:
        """A row for each file. The scan's bounds hold for each, and so does a null count of 0."""
        if self.frame is None:
            return None
        kept = [
            each.new_from_index(0, len(rows))
            for each in self.frame
            if each.name != "len" and not (each.name.endswith("_nc") and each[0])
        ]
        return polars.DataFrame([polars.Series("len", rows, polars.UInt64), *kept])


def _has_range(kind: polars.DataType) -> bool:
    """Polars estimates by these ranges. Others would only prune, which the library does."""
    return kind.is_integer() or kind.is_decimal() or kind in (polars.Boolean, polars.Date)


def of(source: Source, schema: polars.Schema, names: Iterable[str]) -> Promises:
    known = _statistics.of(source.derive(source.query.select(names)).fresh())
    exact = known.rows.precision == "exact"
    figures = [polars.Series("len", [known.rows.value], polars.UInt64)]
    tight = exact
    for name, (minimum, maximum, nulls) in known.columns.items():
        if nulls.precision == "exact" and not schema[name].is_nested():
            figures.append(polars.Series(f"{name}_nc", [nulls.value], polars.get_index_type()))
        if _has_range(schema[name]) and None not in (minimum.value, maximum.value):
            figures.append(polars.Series(f"{name}_min", [minimum.value], schema[name]))
            figures.append(polars.Series(f"{name}_max", [maximum.value], schema[name]))
            tight = tight and minimum.precision == maximum.precision == "exact"
    return Promises(known.rows.value if exact else None, polars.DataFrame(figures), tight)
