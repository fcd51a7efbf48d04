"""A scan's statistics: exact where they can be, and never false."""

import json
import math
from datetime import date
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from support import delta_log as delta
from support import delta_random, delta_vectors, hudi_random, hudi_table, iceberg_table
from support.iceberg_files import field
from support.random_files import write_random_file
from support.spark_answers import FIXTURES, extract, extract_delta
from support.statistics import (
    BOUND,
    EXACT,
    UNKNOWN,
    Column,
    check,
    check_table,
    is_readable,
    metric,
    settings_of,
    statistics_of,
)

NOTHING = Column((UNKNOWN, None), (UNKNOWN, None), (UNKNOWN, -1))
ORDINARY = pa.table(
    {
        "id": [4, -7, 9, 2],
        "day": [date(1970, 1, 3), None, date(1970, 1, 9), date(1969, 12, 31)],
        "price": pa.array([Decimal("1.50"), Decimal("-2.25"), None, None], pa.decimal128(9, 2)),
        "part": ["b", "b", "a", None],
    }
)
ORDINARY_COLUMNS = {
    "id": Column((EXACT, -7), (EXACT, 9), (EXACT, 0)),
    "day": Column((EXACT, -1), (EXACT, 8), (EXACT, 1)),
    "price": Column((EXACT, Decimal("-2.25")), (EXACT, Decimal("1.50")), (EXACT, 2)),
    "part": Column((EXACT, "a"), (EXACT, "b"), (EXACT, 1)),
}


def open_table(library, location, **settings):
    return library.make("table_open", library.context(**settings), bytes(location), None)


def checked(library, location, **settings):
    return check(library.scan(location, **settings))[0]


def ids_in_delta(root, *files, protocol=None):
    log = delta.Log(root)
    adds = [log.add_ids(*ids, **members) for ids, members in files]
    log.commit(protocol or delta.protocol("deletionVectors"), delta.metadata(), *adds)
    return log


@pytest.mark.parametrize("form", ["commit", "checkpoint", "stats_parsed"])
def test_an_ordinary_delta_table_has_exact_statistics(library, tmp_path, form):
    as_struct = form == "stats_parsed"
    configuration = {
        "delta.checkpoint.writeStatsAsStruct": str(as_struct).lower(),
        "delta.checkpoint.writeStatsAsJson": str(not as_struct).lower(),
    }
    write_deltalake(tmp_path, ORDINARY, partition_by=["part"], configuration=configuration)
    if form != "commit":
        DeltaTable(tmp_path).create_checkpoint()
    scan = library.scan(tmp_path)
    statistics = statistics_of(scan)
    assert (statistics.rows, statistics.columns) == ((EXACT, 4), ORDINARY_COLUMNS)
    assert [metric(scan, name) for name in ("files_kept", "files_opened")] == [0, 0]
    statistics = checked(library, tmp_path, where="part = 'b'", columns="id")
    assert statistics.rows == (EXACT, 2)
    assert statistics.columns == {"id": Column((EXACT, -7), (EXACT, 4), (EXACT, 0))}
    statistics = checked(library, tmp_path, where="part = 'b'")
    assert statistics.rows == (EXACT, 2)
    assert statistics.columns["part"] == Column((EXACT, "b"), (EXACT, "b"), (EXACT, 0))


def test_an_ordinary_iceberg_table_has_exact_statistics(library, tmp_path):
    table = iceberg_table.Table(tmp_path)
    table.set_schema(field(1, "id"), field(2, "part", "string"))
    table.set_spec((2, "identity", "string"))
    table.commit(table.data([(4, "b"), (None, "b")], "b"), table.data([(-7, "a")], "a"))
    statistics = checked(library, tmp_path)
    assert statistics.rows == (EXACT, 3)
    assert statistics.columns == {
        "id": Column((EXACT, -7), (EXACT, 4), (EXACT, 1)),
        "part": Column((EXACT, "a"), (EXACT, "b"), (EXACT, 0)),
    }
    assert checked(library, tmp_path, where="part = 'b'").rows == (EXACT, 2)


@pytest.mark.parametrize("write", [pq.write_table, pyarrow.orc.write_table])
def test_a_bare_file_has_exact_statistics(library, tmp_path, write):
    write(ORDINARY, tmp_path / "file")
    statistics = checked(library, tmp_path / "file", columns="id,day,price")
    assert statistics.rows == (EXACT, 4)
    for name, column in statistics.columns.items():
        assert column == ORDINARY_COLUMNS[name]


def test_row_groups_bound_the_rows_of_a_filtered_file(library, tmp_path):
    pq.write_table(pa.table({"id": range(100)}), tmp_path / "file", row_group_size=10)
    assert checked(library, tmp_path / "file", where="id > 74").rows == (BOUND, 30)
    assert checked(library, tmp_path / "file", where="id > 69").rows == (EXACT, 30)


def test_hudi_is_exact_until_it_has_logs(library, tmp_path):
    table = hudi_table.Table(tmp_path)
    rows = [(i, 1, "x") for i in range(1, 6)]
    table.insert(rows)
    statistics = checked(library, tmp_path, columns="id")
    assert statistics.rows == (EXACT, 5)
    assert statistics.columns["id"] == Column((EXACT, 1), (EXACT, 5), (EXACT, 0))
    table.upsert([rows[0], (77, 1, "x")])
    statistics = checked(library, tmp_path, columns="id")
    assert statistics.rows == (BOUND, 7)
    assert statistics.columns["id"][:2] == NOTHING[:2]


def test_deletes_leave_exact_only_what_other_files_attain(library, tmp_path):
    ids_in_delta(tmp_path, ((1, 2), {}), ((5, 9), {"deletionVector": delta_vectors.inline([1])}))
    statistics = checked(library, tmp_path)
    assert statistics.rows == (EXACT, 3)
    assert statistics.columns["id"] == Column((EXACT, 1), (BOUND, 9), (EXACT, 0))


def test_wide_bounds_are_no_values(library, tmp_path):
    wide = delta.statistics(2, {"id": 0}, {"id": 9}, {"id": 1}, tightBounds=False)
    ids_in_delta(tmp_path, ((1, 2), {"stats": wide}))
    assert checked(library, tmp_path).columns["id"] == Column((BOUND, 0), (BOUND, 9), (UNKNOWN, -1))


def test_iceberg_deletes_make_bounds(library, tmp_path):
    table = iceberg_table.Table(tmp_path)
    table.commit(table.data([1, 2, 3]))
    table.commit(table.equality([1], [3]))
    statistics = checked(library, tmp_path)
    assert statistics.rows == (BOUND, 3)
    assert statistics.columns["id"] == Column((BOUND, 1), (BOUND, 3), (EXACT, 0))


def test_one_file_without_statistics_leaves_them_unknown(library, tmp_path):
    ids_in_delta(tmp_path, ((1, 2), {}), ((5, 9), {"stats": None}))
    statistics = checked(library, tmp_path)
    assert (statistics.rows, statistics.columns["id"]) == ((UNKNOWN, -1), NOTHING)
    assert checked(library, tmp_path, limit=2).rows == (EXACT, 2)
    assert checked(library, tmp_path, limit=3).rows == (BOUND, 3)


@pytest.mark.parametrize(
    ("settings", "rows", "column"),
    [
        ({"where": "id > 6"}, (BOUND, 2), [(BOUND, 5), (BOUND, 9)]),
        ({"where": "id > 2"}, (EXACT, 2), [(EXACT, 5), (EXACT, 9)]),
        ({"where": "id > 9"}, (EXACT, 0), [(EXACT, None), (EXACT, None)]),
        ({"limit": 3}, (EXACT, 3), [(BOUND, 1), (BOUND, 9)]),
        ({"limit": 4}, (EXACT, 4), [(EXACT, 1), (EXACT, 9)]),
        ({"limit": 0}, (EXACT, 0), [(EXACT, None), (EXACT, None)]),
    ],
)
def test_filters_and_limits(library, tmp_path, settings, rows, column):
    ids_in_delta(tmp_path, ((1, 2), {}), ((5, 9), {}))
    statistics = checked(library, tmp_path, **settings)
    assert (statistics.rows, statistics.columns["id"]) == (rows, Column(*column, (EXACT, 0)))


def test_a_narrowed_scan_has_only_bounds(library, tmp_path):
    ids_in_delta(tmp_path, ((1, 2), {}), ((5, 9), {}))
    scan = library.scan(tmp_path)
    assert statistics_of(scan).rows == (EXACT, 4)
    library.call("scan_narrow", scan.handle, b"id > 4")
    assert check(scan)[0].rows == (BOUND, 4)


def test_the_reference_engine_takes_nothing_from_metadata(library, tmp_path):
    ids_in_delta(tmp_path, ((1, 2), {}))
    statistics = checked(library, tmp_path, engine="reference")
    assert (statistics.rows, statistics.columns["id"]) == ((UNKNOWN, -1), NOTHING)


def one_column(library, root, column, values, low, high, nulls=0):
    log = delta.Log(root)
    stats = delta.statistics(len(values), {"x": low}, {"x": high}, {"x": nulls})
    protocol = delta.protocol(writer=("collations", "allowColumnDefaults"))
    log.commit(protocol, delta.metadata(column), log.add({"x": values}, stats=stats))
    return checked(library, root).columns["x"]


@pytest.mark.parametrize(
    ("values", "cut", "bound"),
    [
        (["a", "abz"], "ab", (BOUND, "ac")),
        (["a", "a\ud7ffz"], "a\ud7ff", (BOUND, "a\ue000")),
        (["a", "a\U0010ffffz"], "a\U0010ffff", (BOUND, "b")),
        (["a", "\U0010ffffz"], "\U0010ffff", (UNKNOWN, None)),
    ],
)
def test_a_cut_maximum_is_raised_to_valid_text(library, tmp_path, values, cut, bound):
    column = one_column(library, tmp_path, delta.field("x", "string"), values, "a", cut)
    assert column[:2] == ((BOUND, "a"), bound)


def test_a_float_that_may_be_nan_has_no_maximum(library, tmp_path):
    values = [0.0, -0.0, math.nan, 2.0]
    column = one_column(library, tmp_path, delta.field("x", "double"), values, 0.0, 2.0)
    assert repr(column[:2]) == repr(((BOUND, -0.0), (UNKNOWN, None)))


def test_a_collated_column_has_no_bounds(library, tmp_path):
    collated = delta.field("x", "string", {"__COLLATIONS": {"x": "spark.UTF8_LCASE"}})
    column = one_column(library, tmp_path, collated, ["B", "a"], "B", "a")
    assert column == NOTHING._replace(nulls=(EXACT, 0))


def test_padding_stays_within_the_bounds_of_a_char(library, tmp_path):
    column = one_column(library, tmp_path, delta.char("x", "char(4)"), ["a", "a\t"], "a", "a\t")
    assert column.maximum == (BOUND, "b")


def test_a_default_is_not_counted_as_null(library, tmp_path):
    log = delta.Log(tmp_path)
    stats = delta.statistics(2, {"id": 1}, {"id": 2}, {"id": 0, "x": 2})
    fields = delta.field("id"), delta.field("x", "long", {"EXISTS_DEFAULT": "7"})
    log.commit(delta.protocol(), delta.metadata(*fields), log.add_ids(1, 2, stats=stats))
    assert checked(library, tmp_path).columns["x"] == NOTHING


@pytest.mark.parametrize("seed", range(12))
def test_random_delta_tables(library, tmp_path, seed):
    table = delta_random.RandomTable(Random(seed), tmp_path)
    statistics = check_table(library, open_table(library, tmp_path), seed, filters=20)
    assert statistics.rows == (EXACT, len(table.rows))


@pytest.mark.parametrize("seed", range(12))
def test_random_hudi_tables(library, tmp_path, seed):
    hudi_random.RandomTable(tmp_path, seed)
    assert check_table(library, open_table(library, tmp_path), seed).rows[0] != UNKNOWN


@pytest.mark.parametrize("seed", range(20))
def test_random_parquet_files(library, tmp_path, seed):
    write_random_file(Random(seed), tmp_path / "file", 60)
    statistics = check_table(library, open_table(library, tmp_path / "file"), seed)
    assert statistics.rows == (EXACT, 60)


@pytest.mark.parametrize(
    "cases",
    sorted(
        path for folder in (".", "iceberg", "hudi") for path in (FIXTURES / folder).glob("*.json")
    ),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_tables_from_spark(library, tmp_path, cases):
    if cases.parent == FIXTURES:
        extract_delta(cases.stem, tmp_path)
    else:
        extract(cases.parent, cases.stem, tmp_path)
    context, location, count = library.context(), bytes(tmp_path / "table"), 0
    for case in json.loads(cases.read_text()):
        settings = settings_of(case["command"], case["arguments"])
        if is_readable(library, context, location, **settings):
            table = library.make("table_open", context, location, library.options(**settings))
            check_table(library, table, case["name"], 1, settings.get("where", "TRUE"))
            count += 1
    assert count > 0 or cases.stem.startswith("refused")
