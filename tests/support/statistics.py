"""A scan's statistics through the C API, and the test that holds them against its rows."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from ctypes import byref, c_int64, c_size_t, c_void_p
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from support import conditions
from support.library import Array, Library, LibraryError, Scan
from support.random_queries import literal_of
from support.values import values_of

UNKNOWN, BOUND, EXACT = "unknown", "bound", "exact"
PRECISIONS = (UNKNOWN, BOUND, EXACT)
Figure = tuple[str, Any]


class Column(NamedTuple):
    minimum: Figure
    maximum: Figure
    nulls: Figure


class Statistics(NamedTuple):
    rows: Figure
    columns: dict[str, Column]
    schema: pa.Schema


def scan_of(library: Library, table: c_void_p, **settings: Any) -> Scan:
    return Scan(library, library.make("scan_create", table, library.options(**settings)))


def metric(scan: Scan, name: str) -> int:
    function = scan.library.functions.lakescan_scan_metric
    function.restype = c_int64
    return function(scan.handle, name.encode())


def statistics_of(scan: Scan) -> Statistics:
    library, handle = scan.library, c_void_p()
    library.call("scan_statistics", scan.handle, byref(handle))
    library.handles.callback(library.functions.lakescan_statistics_release, handle)
    schema, array = (c_void_p * 9)(), Array()
    library.call("statistics_values", handle, byref(schema), byref(array))
    values = pa.RecordBatch._import_from_c(ctypes.addressof(array), ctypes.addressof(schema))
    values.validate(full=True)
    assert values.num_rows == 2

    def precision(name: str, *arguments: Any) -> str:
        return PRECISIONS[library.functions[f"lakescan_statistics_{name}"](handle, *arguments)]

    def count(name: str, *arguments: Any) -> Figure:
        number = c_int64()
        return precision(name, *arguments, byref(number)), number.value

    columns = {}
    for i, name in enumerate(values.schema.names):
        low, high = values_of(values[i])
        place = c_size_t(i)
        columns[name] = Column(
            (precision("minimum", place), low),
            (precision("maximum", place), high),
            count("null_count", place),
        )
    return Statistics(count("rows"), columns, values.schema)


def check_count(figure: Figure, actual: int, what: str) -> None:
    precision, claimed = figure
    true = {UNKNOWN: claimed == -1, BOUND: actual <= claimed, EXACT: actual == claimed}
    assert true[precision], f"{what}: {figure}, but there are {actual}"


def check_extreme(figure: Figure, ranks: list[Any], choose: Any, what: str) -> None:
    precision, claimed = figure
    actual = choose(ranks, default=None)
    rank = None if claimed is None else conditions.rank(claimed)
    if precision == BOUND:
        true = rank is not None and (actual is None or choose(rank, actual) == rank)
    else:
        true = rank == (actual if precision == EXACT else None)
    assert true, f"{what}: {figure}, but the rows have {actual}"


def candidates(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Values among which the extremes are. Arrow's own pass over NaN."""
    kind = column.type
    if len(column) < 1000 or pa.types.is_floating(kind) or isinstance(kind, pa.BaseExtensionType):
        return column.drop_null()
    return pa.array(pc.min_max(column).values(), kind).drop_null()


def check(scan: Scan, what: object = "") -> tuple[Statistics, pa.Table]:
    """Fails if any of the scan's statistics is false of its rows."""
    statistics, rows = statistics_of(scan), scan.read()
    check_count(statistics.rows, rows.num_rows, f"{what}: rows")
    assert statistics.schema.names == rows.schema.names
    assert statistics.schema.types == rows.schema.types
    for name, column in statistics.columns.items():
        if rows.schema.names.count(name) > 1:
            continue
        check_count(column.nulls, rows[name].null_count, f"{what}: nulls of {name}")
        if (column.minimum[0], column.maximum[0]) != (UNKNOWN, UNKNOWN):
            ranks = [conditions.rank(v) for v in values_of(candidates(rows[name]))]
            check_extreme(column.minimum, ranks, min, f"{what}: minimum of {name}")
            check_extreme(column.maximum, ranks, max, f"{what}: maximum of {name}")
    return statistics, rows


def random_conditions(random: Random, rows: pa.Table, count: int) -> Iterator[str]:
    """Tests of one or two columns against values that they hold."""

    def is_plain(field: pa.Field) -> bool:
        kind = getattr(field.type, "storage_type", field.type)
        collated = b"lakescan:collation" in (field.metadata or {})
        return not (pa.types.is_nested(kind) or pa.types.is_null(kind) or collated)

    def test() -> str:
        place = random.choice(places)
        field, subject = rows.schema[place], conditions.quoted([rows.schema.names[place]])
        value = values_of(rows[place].slice(random.randrange(rows.num_rows), 1))[0]
        unwritable = isinstance(value, str) and "\0" in value
        if value is None or unwritable or (isinstance(value, float) and math.isnan(value)):
            return f"{subject} IS {random.choice(['', 'NOT '])}NULL"
        try:
            literal = literal_of(random, field.type, value).sql
        except OverflowError:
            return f"{subject} IS NOT NULL"
        return f"{subject} {random.choice(['=', '=', '<', '>=', '<>'])} {literal}"

    places = [i for i, field in enumerate(rows.schema) if is_plain(field)]
    for _ in range(count if places and rows.num_rows else 0):
        yield random.choice([" AND ", " OR "]).join(test() for _ in range(random.choice([1, 1, 2])))


def check_table(
    library: Library, table: c_void_p, seed: object, filters: int = 6, within: str = "TRUE"
) -> Statistics:
    """Checks the whole of an open table, and then under a limit and random filters.

    Those replace the table's own filter, which is to be given as `within`.
    """
    random = Random(str(seed))
    statistics, rows = check(scan_of(library, table), seed)
    check(scan_of(library, table, limit=random.randint(0, rows.num_rows + 1)), (seed, "limit"))
    for where in random_conditions(random, rows, filters):
        settings = random.choice([{}, {}, {"filter_mode": "prune"}, {"limit": 2}])
        both = where if within == "TRUE" else f"({within}) AND ({where})"
        check(scan_of(library, table, where=both, **settings), (seed, both, settings))
    return statistics


def settings_of(verb: str, arguments: Sequence[str]) -> dict[str, str]:
    """The settings that stand for the command's arguments."""
    settings = {"changes": "true"} if verb == "changes" else {}
    left = list(arguments)
    while left:
        key = left.pop(0).removeprefix("--").replace("-", "_")
        if key == "set":
            key, value = left.pop(0).split("=", 1)
            settings[key] = value
        else:
            flag = key in ("read_optimized", "skip_changes", "guess_latest")
            settings[key] = "true" if flag else left.pop(0)
    return settings


def is_readable(library: Library, context: c_void_p, location: bytes, **settings: str) -> bool:
    try:
        table = library.make("table_open", context, location, library.options(**settings))
        scan_of(library, table).drain()
    except LibraryError:
        return False
    return True
