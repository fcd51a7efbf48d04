"""The first threshold of a top-N. The answers come from sorting the rows in Python."""

from ctypes import c_int64
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.built_filters import Builder
from support.values import values_of

ROWS = 100_000
NUMBERS = [None if n % 1000 == 999 else n - 30_000 for n in range(ROWS)]
COLUMNS = {
    "sorted": pa.array(NUMBERS),
    "shuffled": pa.array(Random(1).sample(NUMBERS, ROWS), pa.int32()),
    "unsigned": pa.array([2**64 - 1 - n * 2**40 for n in range(ROWS)], pa.uint64()),
    "price": pa.array([n and Decimal(n * 10**30) / 100 for n in NUMBERS], pa.decimal128(38, 2)),
    "day": pa.array(NUMBERS, pa.date32()),
    "moment": pa.array(NUMBERS, pa.timestamp("ns", "UTC")),
    "ties": pa.array([n % 50 for n in range(ROWS)]),
    "outliers": pa.array([*range(ROWS - 2), 2**63 - 1, -(2**63)]),
    "real": pa.array(map(float, range(ROWS))),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("top") / "data.parquet"
    pq.write_table(pa.table(COLUMNS), path, 10_000)
    return path


def top(library, scan, rows):
    library.call("scan_tighten_to_top", scan.handle, c_int64(rows))
    return values_of(scan.read().column(0))


@pytest.mark.parametrize("order", ["highest_first", "lowest_first"])
@pytest.mark.parametrize("name", COLUMNS)
def test_the_top_rows_their_ties_and_the_nulls_stay(library, path, name, order):
    found = top(library, library.scan(path, columns=name, **{order: name}), 7)
    assert found.count(None) == COLUMNS[name].null_count
    ours, theirs = (
        sorted((it for it in values if it is not None), reverse=order == "highest_first")
        for values in (found, values_of(pa.chunked_array([COLUMNS[name]])))
    )
    needed = 6 + theirs[6:].count(theirs[6])
    assert ours[:needed] == theirs[:needed]
    assert (len(found) < ROWS // 20) == (name not in ("outliers", "real"))


def test_the_scan_s_filter_counts(library, path):
    scan = library.scan(path, columns="sorted", where="ties = 3", highest_first="sorted")
    found = top(library, scan, 20)
    assert sorted(found)[-20:] == NUMBERS[3::50][-20:]
    assert len(found) < 100


@pytest.mark.parametrize("settings", [{}, {"highest_first": "day"}, {"limit": ROWS}])
def test_it_needs_an_order_by_one_of_the_columns(library, path, settings):
    ordered = {"highest_first": "sorted"} if "limit" in settings else {}
    scan = library.scan(path, columns="sorted", **settings, **ordered)
    assert len(top(library, scan, 5)) == ROWS


def test_an_earlier_promise_keeps_its_rows(library, path):
    scan, builder = library.scan(path, columns="sorted", highest_first="sorted"), Builder(library)
    builder.tighten(scan, library.make("filter_parse", b"sorted < -29990"))
    assert top(library, scan, 1) == NUMBERS[:10]
