"""Filters built from values, against Python's own comparisons of the rows."""

import operator
import pickle
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_tables import DOMAINS, MIXED, SALES, by_id

import lakescan
from lakescan import col

COMPARISONS = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge
ROWS = MIXED.to_pylist()


def ids(path, where):
    found = lakescan.open(path).scan(["id"], where).to_arrow()["id"].to_pylist()
    again = lakescan.open(path).scan(["id"], pickle.loads(pickle.dumps(where)))
    assert again.to_arrow()["id"].to_pylist() == found
    return found


def ids_where(column, test):
    return [row["id"] for row in ROWS if row[column] is not None and test(row[column])]


def ordered(value):
    """NaN equals NaN, and is above every number."""
    return (1, 0) if value != value else (0, value)


@pytest.mark.parametrize("column", DOMAINS)
def test_each_comparison_with_each_value(mixed, column):
    for scalar in MIXED[column].unique().drop_null():
        value = scalar.as_py()
        for test in COMPARISONS:
            expected = ids_where(column, lambda x, t=test, v=value: t(ordered(x), ordered(v)))
            assert ids(mixed, test(col(column), value)) == expected
            assert ids(mixed, test(col(column), scalar)) == expected


@pytest.mark.parametrize("column", DOMAINS)
def test_keys_in_each_kind_of_collection(mixed, column):
    keys = MIXED[column].unique().drop_null()[1:]
    listed = keys.to_pylist()
    wanted = list(map(ordered, listed))
    for given in (
        listed,
        iter(listed),
        keys,
        pa.chunked_array([keys[:1], keys[1:]]),
        pl.Series(keys),
    ):
        assert ids(mixed, col(column).is_in(given)) == ids_where(
            column, lambda x: ordered(x) in wanted
        )


def test_keys_from_a_stream_of_several_arrays(mixed):
    class Keys:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.chunked_array([[5, 1], [], [9]], pa.int8()).__arrow_c_stream__()

    for keys in Keys(), np.array([1, 5, 9]), pd.Series([1, 5, 9]), {1, 5, 9}:
        assert ids(mixed, col("id").is_in(keys)) == [1, 5, 9]


def test_logic_has_three_values(mixed):
    tiny, flag = col("tiny"), col("flag")
    everything = list(range(len(ROWS)))
    assert ids(mixed, flag) == ids_where("flag", bool)
    assert ids(mixed, ~flag) == ids_where("flag", operator.not_)
    assert ids(mixed, ~flag.is_true()) == [row["id"] for row in ROWS if not row["flag"]]
    assert ids(mixed, tiny.is_null() | tiny.is_not_null()) == everything
    assert ids(mixed, flag & tiny.between(-1, 1)) == [
        row["id"] for row in ROWS if row["flag"] and row["tiny"] in (-1, 0, 1)
    ]
    for empty in [], pa.array([], pa.int8()), pa.chunked_array([], pa.int8()):
        assert (ids(mixed, tiny.is_in(empty)), ids(mixed, ~tiny.is_in(empty))) == ([], everything)
    for null in None, pd.NA, pd.NaT, np.datetime64("NaT"), pa.scalar(None, pa.int8()):
        assert ids(mixed, (tiny == null) | (tiny != null) | ~tiny.is_in([1, null])) == []


def test_text_is_taken_as_it_is(mixed):
    for part in DOMAINS["text"][1]:
        for ours, theirs in (
            (col("text").starts_with, str.startswith),
            (col("text").ends_with, str.endswith),
            (col("text").contains, str.__contains__),
        ):
            assert ids(mixed, ours(part)) == ids_where("text", lambda x, t=theirs, p=part: t(x, p))
    assert ids(mixed, col("text").like("a_")) == ids_where("text", "a%".__eq__)
    assert ids(mixed, col("text").like("%#_%", "#")) == ids_where("text", "a_b".__eq__)


def test_fields_columns_and_values_on_the_left(mixed):
    assert ids(mixed, col("point", "x") == 2) == ids_where("point", lambda point: point["x"] == 2)
    assert ids(mixed, col("tiny") > col("id")) == [
        row["id"] for row in ROWS if (row["tiny"] or 0) > row["id"]
    ]
    for two in 2, np.int64(2), np.float32(2), Decimal("2." + "0" * 60):
        assert ids(mixed, two > col("id")) == [0, 1]
    assert ids(mixed, col("id").between(-(10**30), Decimal("1.5"))) == [0, 1]


def test_nanoseconds_and_uuids(tmp_path):
    keys = [uuid.UUID(int=i) for i in range(3)]
    columns = {
        "id": range(3),
        "at": pa.array(range(3), pa.timestamp("ns", "UTC")),
        "key": pa.array([key.bytes for key in keys], pa.uuid()),
    }
    pq.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    for moment in pd.Timestamp(1, tz="Asia/Tokyo"), np.datetime64(1, "ns"), columns["at"][1]:
        assert ids(path, col("at") == moment) == [1]
    for midnight in np.datetime64("1970-01"), date(1970, 1, 1), datetime(1970, 1, 1):
        assert ids(path, col("at") > midnight) == [1, 2]
    for key in keys[2], columns["key"][2]:
        assert ids(path, col("key") == key) == [2]
    assert ids(path, col("key").is_in(columns["key"][:2])) == [0, 1]


def test_splits_changes_and_engines_take_a_built_filter(sales):
    table, wanted = lakescan.open(sales), (col("id") >= 740) & (col("city") == "L'Aquila")
    expected = [row for row in SALES.slice(740).to_pylist() if row["city"] == "L'Aquila"]
    scan = table.scan(where=wanted)
    splits = pickle.loads(pickle.dumps(scan.splits()))
    assert by_id(pa.concat_tables(map(pa.table, splits))) == expected
    assert table.changes(3, where=wanted).count() == 50
    assert scan.to_lazy_frame().filter(pl.col("id") < 750).collect().to_dicts() == expected[:2]
    assert """where "id" >= 740 AND "city" = 'L''Aquila'""" in repr(scan)


@pytest.mark.parametrize(
    "use",
    [
        lambda: bool(col("a")),
        lambda: col("a") > 1 and col("b") > 1,
        lambda: 1 < col("a") < 5,
        lambda: col("a") in [1, 2],
        lambda: col("a") > 1 & col("b"),
    ],
)
def test_a_filter_is_no_bool(use):
    with pytest.raises(TypeError):
        use()


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: col("idd") == 1, 'did you mean "id"'),
        (lambda: col("id") == "one", "one"),
        (lambda: col("id") == [1], "type list"),
        (lambda: col("id") == 10**39, "38 digits"),
        (lambda: col("id") == Decimal("1e-999999999"), "38 digits"),
        (lambda: col("clock") == time(1, tzinfo=UTC), "type time"),
        (lambda: col("text").is_in("ab"), "takes a collection"),
        (lambda: col("id").is_in(pa.array([[1]])), "Arrow format"),
        (lambda: col("text").like("a", "ab"), "one character"),
        (lambda: col("id\0"), "zero bytes"),
    ],
)
def test_wrong_filters(mixed, build, words):
    with pytest.raises(lakescan.InvalidArgumentError, match=words):
        lakescan.open(mixed).scan(where=build())
