"""Runs a seed's queries in an engine twice, and compares the answers."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa
from support.values import values_of

from .queries import Limit, Query, Select, Sort, order_of, parts_of

FIRST_SEED = int(os.environ.get("LAKESCAN_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LAKESCAN_SEEDS", "4")))
QUERIES = int(os.environ.get("LAKESCAN_QUERIES", "100"))


class Engine(Protocol):
    """An engine with the relations of a seed, from memory and by each of lakescan's routes."""

    routes: Sequence[str]
    # Parts of the messages with which it fails by a fault of its own, for some plans only.
    own_errors: Sequence[str]

    def accepts(self, query: Query) -> bool:
        """False where the engine lacks a feature, or contradicts itself on rows in memory."""

    def keeps_order(self, query: Query, route: str) -> bool:
        """Whether rows that are not sorted stay in the order of their scan."""

    def describe(self, query: Query) -> str: ...

    def run(self, query: Query, route: str | None) -> pa.Table:
        """Without a route, on the rows in memory."""


def _plain(kind: pa.DataType) -> pa.DataType:
    """The layout of a type is the adapter's to choose."""
    if pa.types.is_dictionary(kind):
        return _plain(kind.value_type)
    if pa.types.is_decimal(kind):
        return pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_struct(kind):
        return pa.struct({field.name: _plain(field.type) for field in kind})
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.list_(_plain(kind.value_type))
    if pa.types.is_map(kind):
        return pa.map_(_plain(kind.key_type), _plain(kind.item_type))
    if kind in (pa.string_view(), pa.large_string()):
        return pa.string()
    return pa.binary() if kind in (pa.binary_view(), pa.large_binary()) else kind


def _texts(column: pa.ChunkedArray) -> list[str]:
    """As text NaN equals NaN. Which of 0.0 and -0.0 stands for both is the engine's choice."""
    values: list[Any] = values_of(column.cast(_plain(column.type)))
    return ["0.0" if text == "-0.0" else text for text in map(repr, values)]


def difference(found: pa.Table, wanted: pa.Table, ordered: bool) -> str | None:
    schemas = [[(f.name, str(_plain(f.type))) for f in each.schema] for each in (found, wanted)]
    if schemas[0] != schemas[1]:
        return f"the columns are {schemas[0]}, not {schemas[1]}"
    if found.equals(wanted):
        return None
    ours, theirs = (list(zip(*map(_texts, t.columns), strict=True)) for t in (found, wanted))
    extra, missing = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    if extra or missing:
        counts = f"{len(ours)} rows for {len(theirs)}"
        return f"{counts}; extra: {list(extra)[:3]}; missing: {list(missing)[:3]}"
    return "the rows are in another order" if ordered and ours != theirs else None


def _ends_sorted(query: Query) -> bool:
    while isinstance(query, Select | Limit):
        query = query.source
    return isinstance(query, Sort)


def _fault(engine: Engine, query: Query, route: str, wanted: pa.Table) -> str | None:
    ordered = order_of(query) is not None
    if not engine.keeps_order(query, route):
        limits = [part for part in parts_of(query) if isinstance(part, Limit)]
        if not all(isinstance(limit.source, Sort) for limit in limits):
            return None
        ordered = _ends_sorted(query)
    try:
        found = engine.run(query, route)
    except Exception as error:
        known = any(part in str(error) for part in engine.own_errors)
        return None if known else f"{type(error).__name__}: {str(error)[:500]}"
    return difference(found, wanted, ordered)


def compare(engine: Engine, label: str, queries: Sequence[Query]) -> list[str]:
    """The faults. A query that the engine refuses on the rows in memory is passed over."""
    faults, answered = [], 0
    for number, query in enumerate(queries):
        if not engine.accepts(query):
            continue
        try:
            wanted = engine.run(query, None)
        except Exception:
            continue
        answered += 1
        routes = defaultdict(list)
        for route in engine.routes:
            if fault := _fault(engine, query, route, wanted):
                routes[fault].append(route)
        for fault, names in routes.items():
            faults.append(f"{label}, query {number}, {names}: {fault}\n{engine.describe(query)}")
    if answered < len(queries) // 2:
        faults.append(f"{label}: the engine answers only {answered} of {len(queries)} queries")
    return faults
