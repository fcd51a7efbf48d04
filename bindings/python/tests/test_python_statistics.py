"""A scan's statistics, against the rows that were written."""

import uuid
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_tables import DOMAINS, FIRST_DAY, MIXED

import lakescan
from lakescan import Statistic, col


@pytest.mark.parametrize("strings", ["plain", "view", "dictionary"])
def test_each_type(mixed, strings):
    known = lakescan.open(mixed).scan(options={"strings": strings}).statistics()
    assert known.rows == (len(MIXED), "exact")
    assert list(known.columns) == MIXED.column_names
    # The footer's empty bounds of these two are not trusted. "AND" holds strings too.
    for name in DOMAINS.keys() - {"text", "bytes"}:
        minimum, maximum, nulls = known.columns[name]
        values = [value for value in MIXED[name].drop_null().to_pylist() if value == value]
        assert nulls.value >= MIXED[name].null_count
        assert nulls.value == MIXED[name].null_count or nulls.precision == "bound"
        assert type(minimum.value) is type(values[0])
        assert minimum.value == min(values)
        if name in ("single", "double"):  # which hold NaN
            assert maximum == (None, "unknown")
        else:
            assert maximum.value >= max(values)
            assert maximum.value == max(values) or maximum.precision == "bound"
    assert known.columns["numbers"].minimum == (None, "unknown")


def test_a_table_with_a_filter(sales):
    scan = lakescan.open(sales).scan(["id"], col("day") == FIRST_DAY)
    exact = [Statistic(value, "exact") for value in (0, 249, 0)]
    assert scan.statistics().columns["id"] == tuple(exact)
    assert lakescan.open(sales).scan().statistics().columns["day"].minimum == (FIRST_DAY, "exact")
    assert lakescan.open(sales).scan(where="id < 9").statistics().rows == (250, "bound")


def test_values_that_python_holds_differently_or_not_at_all(tmp_path):
    keys = [uuid.UUID(int=1), uuid.UUID(int=2)]
    columns = {
        "fine": pa.array([-1, 1], pa.timestamp("ns")),
        "far": pa.array([0, 2**31 - 1], pa.date32()),
        "late": pa.array([0, 86_400 * 10**9 - 1], pa.time64("ns")),
        "key": pa.array([key.bytes for key in keys], pa.uuid()),
        "wide": pa.array([0, 2**64 - 1], pa.uint64()),
        "raw": [b"\0a", b"\xff"],
        "void": pa.nulls(2),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    known = lakescan.open(tmp_path / "t.parquet").scan().statistics().columns
    assert known["fine"].minimum == (datetime(1969, 12, 31, 23, 59, 59, 999999), "bound")
    assert known["fine"].maximum == (datetime(1970, 1, 1, 0, 0, 0, 1), "bound")
    assert known["far"].maximum == known["late"].maximum == (None, "unknown")
    assert known["key"].minimum.value == keys[0]
    assert known["wide"].maximum == (2**64 - 1, "exact")
    assert known["raw"].minimum.value == b"\0a"
    assert known["void"].maximum.value is None
