"""Which scans Polars' own Parquet reader is likely to do faster than the library.

The library decodes and filters faster. But only Polars' reader is told what a query learns while
it runs, and only it can keep strings as dictionary codes.
"""

import re
from functools import cached_property
from typing import NamedTuple

import polars

from lakescan._polars_statistics import Promises
from lakescan._source import Source

# Polars gives no join's keys to a smaller scan, and the other gains would not pay for the checks.
LEAST_ROWS = 1 << 20
# Polars takes longer to open a smaller file than the library takes to read it.
LEAST_FILE_ROWS = 50_000
# Of a column's range. The library is faster with a filter that keeps less, whatever the join.
LEAST_SHARE = 0.4

# An integer or a date, compared with a constant.
_BOUND = re.compile(r"\(pa\.compute\.field\('([^']+)'\) ([<>])=? (?:to_py_date\()?(-?\d+)\)+")


class Request(NamedTuple):
    """All that Polars tells a provider of a query."""

    limit: int | None
    columns: list[str] | None  # None for all, and before they are chosen
    filtered: list[str]
    described: list[str]  # whose statistics it wants: the keys of joins, or what is aggregated
    predicate: str  # the simplest parts of the filter, as Python code

    @property
    def may_be_joined(self) -> bool:
        """Joins are ordered before columns are chosen."""
        return self.columns is None and self.limit is None


def _keeps_many(request: Request, promises: Promises) -> bool:
    """Whether the filter is one bound, which is likely to leave more rows than a join's keys do."""
    test = _BOUND.fullmatch(request.predicate)
    if not test or request.filtered != [test[1]]:
        return False
    figures = {each.name: each.to_physical()[0] for each in promises.figures}
    least, most = figures.get(f"{test[1]}_min"), figures.get(f"{test[1]}_max")
    if least is None or most is None:
        return False
    kept = int(test[3]) - least if test[2] == "<" else most - int(test[3])
    return bool(kept > LEAST_SHARE * (most - least))


class Choice:
    def __init__(self, source: Source, schema: polars.Schema) -> None:
        self._source = source
        self._schema = schema

    def prefers_polars(self, request: Request, promises: Promises) -> bool:
        if request.limit is not None:
            return False
        if request.filtered and not _keeps_many(request, promises):
            return self._may_be_top_n(request)
        if request.described:
            return request.may_be_joined
        return self._is_mostly_codes(request.columns or [])

    def _may_be_top_n(self, request: Request) -> bool:
        """Its threshold shows only as a filter on one column, which the predicate leaves out.

        So do most tests of strings and all of decimals, which are far more common.
        """
        hidden = [name for name in request.filtered if f"field('{name}')" not in request.predicate]
        if len(hidden) != 1:
            return False
        kind = self._schema[hidden[0]]
        return kind.is_integer() or kind.is_float() or kind.is_temporal()

    def _is_mostly_codes(self, columns: list[str]) -> bool:
        strings = {name for name in columns if self._schema[name] == polars.String}
        return bool(strings) and 2 * len(strings & self._dictionaries) >= len(columns)

    @cached_property
    def _dictionaries(self) -> set[str]:
        stored = self._source.derive(self._source.query, dictionaries="stored").schema
        return {name for name, kind in polars.Schema(stored).items() if kind == polars.Categorical}
