"""A scan's statistics as Polars takes them. It answers from them, so each is a promise."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import polars

from lakescan import _statistics
from lakescan._source import Source
from lakescan._statistics import ColumnStatistics


class Promises(NamedTuple):
    rows: int | None = None  # only if it is exact
    most_rows: int | None = None
    figures: tuple[polars.Series, ...] = ()  # of one value: columns' _min, _max and _nc
    tight: bool = False  # they are the answers of min, max and null_count

    def of_scan(self) -> polars.DataFrame | None:
        if self.most_rows is None:
            return None
        return polars.DataFrame([_counts("len", [self.most_rows]), *self.figures])

    def of_files(self, rows: list[int]) -> polars.DataFrame:
        """A row for each file. The scan's bounds hold for each, and so does a null count of 0."""
        kept = [each for each in self.figures if not (each.name.endswith("_nc") and each[0])]
        repeated = [each.new_from_index(0, len(rows)) for each in kept]
        return polars.DataFrame([_counts("len", rows), *repeated])


def _counts(name: str, counts: Sequence[int | None]) -> polars.Series:
    """One that is too large for Polars becomes null, which stands for unknown."""
    return polars.Series(name, counts, polars.get_index_type(), strict=False)


def _has_range(kind: polars.DataType) -> bool:
    """Polars estimates or answers by these ranges. Others would only prune, as the library does."""
    return kind.is_integer() or kind.is_decimal() or kind in (polars.Boolean, polars.Date)


class Statistics:
    def __init__(self, source: Source, schema: polars.Schema) -> None:
        self._selected = lru_cache(16)(lambda names: source.derive(source.query.select(names)))
        self._schema = schema

    @cached_property
    def estimate(self) -> Promises:
        """Only a guess at the rows, so it can be kept: asking a store again costs a request."""
        return Promises(most_rows=self.promises([]).most_rows)

    def promises(self, names: list[str]) -> Promises:
        rows, columns = _statistics.of(self._selected(tuple(dict.fromkeys(names))).fresh())
        figures = [_figures(name, self._schema[name], known) for name, known in columns.items()]
        exact = rows.precision == "exact"
        return Promises(
            rows.value if exact else None,
            rows.value,
            tuple(each for series, _ in figures for each in series),
            exact and all(tight for _, tight in figures),
        )


@lru_cache(maxsize=256)  # Polars is slow to take Python's values.
def _figures(
    name: str, kind: polars.DataType, known: ColumnStatistics
) -> tuple[list[polars.Series], bool]:
    """A column's figures, and whether they are tight."""
    minimum, maximum, nulls = known
    counted = nulls.precision == "exact" and not kind.is_nested()
    figures = [_counts(f"{name}_nc", [nulls.value])] if counted else []
    if not _has_range(kind):
        return figures, True
    # A stored decimal can exceed its precision, and then becomes null as an unknown bound does.
    bounds = polars.Series([minimum.value, maximum.value], dtype=kind, strict=False)
    if bounds.has_nulls():
        return figures, True
    figures += [bounds[:1].alias(f"{name}_min"), bounds[1:].alias(f"{name}_max")]
    return figures, minimum.precision == maximum.precision == "exact"
