"""The known faults of particular writers, page by page as those writers make them."""

import math
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cli
from support import parquet_builder as build
from support.parquet_builder import Chunk, build_column, byte_arrays, data_page, leaf, numbers
from support.thrift import Int64

NULL_COUNT, MAX, MIN = 3, 5, 6
VERSION, CREATED_BY = 1, 6
POLARS = "Polars"
POLARS_2_0 = "Polars (python) version 2.0.0 (build 22a147de)"
POLARS_2_1 = "Polars (python) version 2.1.0 (build 7f902bd3)"
ARROW2 = "Arrow2 - Native Rust implementation of Arrow"
TEXT = leaf("x", build.BYTE_ARRAY, converted=build.UTF8)


def write_pages(path, writer, column, encode, pages, bounds, page_bounds=None):
    """A page's bounds are true unless they are given; None calls the page null."""

    def bound(value):
        return value.encode() if isinstance(value, str) else encode(value)

    pairs = page_bounds or [(min(page), max(page)) for page in pages]
    index = {
        1: [pair is None for pair in pairs],
        2: [bound(pair[0]) if pair else b"\0" for pair in pairs],
        3: [bound(pair[1]) if pair else b"\0" for pair in pairs],
        4: 0,
        5: [Int64(0)] * len(pages),
    }
    chunk = Chunk(
        [data_page(len(page), b"".join(map(encode, page))) for page in pages],
        statistics={MIN: bound(bounds[0]), MAX: bound(bounds[1]), NULL_COUNT: Int64(0)},
        column_index=index,
        first_rows=[sum(map(len, pages[:number])) for number in range(len(pages))],
    )
    build_column(path, column, sum(map(len, pages)), chunk, {CREATED_BY: writer})


def double(value):
    return numbers("d", value)


def text(value):
    return byte_arrays(value.encode())


@pytest.mark.parametrize("writer", [POLARS, POLARS_2_0, "Polars (rust) version 9.0.0"])
def test_polars_leaves_pages_with_a_nan_out_of_the_bounds(path, expect, writer):
    pages = [[1.0, math.nan, 9.0], [3.0, 5.0]]
    write_pages(path, writer, leaf("x", build.DOUBLE), double, pages, (3, 5), [None, (3, 5)])
    assert expect({"x": [1.0]}, where="x < 2").metrics["pages_pruned"] == 1
    expect({"x": [9.0]}, where="x = 9")
    expect({"x": [math.nan, 9.0, 3.0, 5.0]}, where="x >= 3")


@pytest.mark.parametrize("writer", [POLARS, ARROW2])
def test_old_polars_forgets_the_maximum_at_a_nan(path, expect, writer):
    pages = [[9.0, math.nan, 1.0]]
    write_pages(path, writer, leaf("x", build.DOUBLE), double, pages, (1, 1), [(1, 1)])
    expect({"x": [9.0]}, where="x = 9")
    assert expect({"x": []}, where="x = 0").metrics["row_groups_pruned"] == 1


@pytest.mark.parametrize("writer", [POLARS, POLARS_2_0])
@pytest.mark.parametrize(
    ("physical", "converted", "code", "large"),
    [(build.INT32, build.UINT_32, "I", 2**32 - 2), (build.INT64, build.UINT_64, "Q", 2**64 - 2)],
)
def test_polars_merges_unsigned_bounds_as_signed(
    path, expect, writer, physical, converted, code, large
):
    column = leaf("x", physical, converted=converted)
    write_pages(path, writer, column, lambda n: numbers(code, n), [[0, large], [5, 10]], (0, 10))
    assert expect({"x": [large]}, where=f"x = {large}").metrics["pages_pruned"] == 1
    expect({"x": [0, 5, 10]}, where="x <= 10")


def test_polars_merges_decimal_bounds_as_bytes(path, expect):
    column = leaf("x", build.FIXED, converted=build.DECIMAL, overrides={2: 9, 7: 0, 8: 20})
    pages = [[-5, 3], [0, 10]]
    write_pages(path, POLARS, column, lambda n: n.to_bytes(9, signed=True), pages, (0, 10))
    expect({"x": [Decimal(-5)]}, where="x < 0")


def test_polars_ties_a_string_with_its_prefixes(path, expect):
    write_pages(path, POLARS, TEXT, text, [["ab"], ["a"], ["abc"]], ("ab", "ab"))
    for value in ("a", "ab", "abc"):
        assert expect({"x": [value]}, where=f"x = '{value}'").metrics["pages_pruned"] == 2


@pytest.mark.parametrize("writer", [POLARS, POLARS_2_0, POLARS_2_1])
@pytest.mark.parametrize("pages", [[["b", "c"]], [["b"], ["c"]]], ids=["one page", "two"])
def test_sound_polars_files_are_pruned(path, expect, writer, pages):
    write_pages(path, writer, TEXT, text, pages, ("b", "c"))
    for where in ("x = 'a'", "x = 'd'", "x IS NULL"):
        assert expect({"x": []}, where=where).metrics["row_groups_pruned"] == 1


def write_dictionary(path, footer, page_nulls, chunk_nulls):
    """Two pages, each of one value and one null."""
    pages = [
        data_page(2, build.levels(1, 0) + b"\1" + build.runs(code), build.RLE_DICTIONARY)
        for code in (0, 1)
    ]
    chunk = Chunk(
        [build.dictionary_page(2, byte_arrays(b"a", b"b")), *pages],
        statistics={MIN: b"a", MAX: b"b", NULL_COUNT: Int64(chunk_nulls)},
        column_index={
            1: [False] * 2,
            2: [b"a"] * 2,
            3: [b"b"] * 2,
            4: 0,
            5: [Int64(page_nulls)] * 2,
        },
        first_rows=[0, 2],
        metadata={2: [build.PLAIN, build.RLE, build.RLE_DICTIONARY]},
    )
    build_column(path, leaf("x", build.BYTE_ARRAY, build.OPTIONAL, build.UTF8), 4, chunk, footer)


@pytest.mark.parametrize(
    ("footer", "page_nulls", "chunk_nulls"),
    [
        ({CREATED_BY: POLARS}, 2, 4),
        ({CREATED_BY: "a writer that gives bounds to nothing but nulls"}, 2, 4),
        ({CREATED_BY: POLARS, VERSION: 2}, 0, 0),
        ({CREATED_BY: ARROW2}, 0, 0),
    ],
)
def test_wrong_null_counts_of_a_dictionary(tool, path, expect, footer, page_nulls, chunk_nulls):
    write_dictionary(path, footer, page_nulls, chunk_nulls)
    expect({"x": [None, None]}, where="x IS NULL")
    expect({"x": ["a", "b"]}, where="x IS NOT NULL")
    expect({"x": ["a", "b"]}, where="x >= 'a'")
    assert cli.count(tool, path, where="x IS NOT NULL") == 2
    assert expect({"x": []}, where="x = 'c'").metrics["row_groups_pruned"] == 1


def test_arrow2_leaves_the_nulls_of_a_struct_uncounted(path, expect):
    column = build.group("s", build.OPTIONAL, leaf("x", build.INT32, build.OPTIONAL))
    chunk = Chunk([data_page(2, build.levels(2, 0) + numbers("i", 7))])
    chunk.statistics = {NULL_COUNT: Int64(0)}
    build_column(path, column, 2, chunk, {CREATED_BY: ARROW2})
    expect({"s": [None]}, where="s.x IS NULL")


def test_todays_polars_is_right_and_pruned(path, expect):
    reals = [math.nan if row == 5 else float(row) for row in range(2000)]
    pl.DataFrame({"x": reals}).write_parquet(path, data_page_size=256, row_group_size=1000)
    expect({"x": [4.0]}, where="x = 4")
    assert expect({"x": [1500.0]}, where="x = 1500").metrics["row_groups_pruned"] == 1


def test_bounds_that_cross_are_ignored(path, expect):
    chunk = Chunk([data_page(2, numbers("i", 1, 9))])
    chunk.statistics = {MIN: numbers("i", 9), MAX: numbers("i", 1)}
    build_column(path, leaf("x", build.INT32), 2, chunk)
    expect({"x": [1]}, where="x = 1")


SMALL_INTEGERS = [
    (build.INT_8, [1, 200, 383], [1, -56, 127]),
    (build.INT_16, [1, 40000, 65536 + 7], [1, -25536, 7]),
    (build.UINT_8, [1, 250, -56], [1, 250, 200]),
    (build.UINT_16, [1, 65000, -25536], [1, 65000, 40000]),
]


@pytest.mark.parametrize(("converted", "stored", "meant"), SMALL_INTEGERS)
@pytest.mark.parametrize("dictionary", [False, True])
def test_small_integers_are_their_low_bits(path, expect, converted, stored, meant, dictionary):
    pages = [data_page(3, numbers("i", *stored))]
    if dictionary:
        codes = data_page(3, b"\2" + build.runs(0, 1, 2), build.RLE_DICTIONARY)
        pages = [build.dictionary_page(3, numbers("i", *stored)), codes]
    chunk = Chunk(pages, statistics={MIN: numbers("i", stored[0]), MAX: numbers("i", stored[2])})
    build_column(path, leaf("x", build.INT32, converted=converted), 3, chunk)
    expect({"x": meant})
    for value in meant:
        expect({"x": [value]}, where=f"x = {value}")


@pytest.mark.parametrize(("converted", "stored", "meant"), SMALL_INTEGERS)
def test_small_integers_in_a_list(path, expect, converted, stored, meant):
    body = build.levels(0, 1, 1) + build.levels(1, 1, 1) + numbers("i", *stored)
    column = leaf("x", build.INT32, build.REPEATED, converted)
    build_column(path, column, 1, Chunk([data_page(3, body)]))
    expect({"x": [meant]})


@pytest.mark.parametrize("stored", [-56, 200])
def test_a_bloom_filter_serves_small_integers_only_in_range(path, expect, stored):
    def write(kind):
        table = pa.table({"x": pa.array([-100, stored, 100], kind)})
        options = {"use_dictionary": False, "store_schema": False}
        pq.write_table(table, path, bloom_filter_options={"x": {"ndv": 100}}, **options)

    # The same file, but for the width in its two annotations.
    write(pa.int16())
    old, new = b"\x25\x20\x4c\xac\x13\x10\x11", b"\x25\x1e\x4c\xac\x13\x08\x11"
    path.write_bytes(path.read_bytes().replace(old, new))
    assert expect({"x": [-56]}, where="x = -56").table.schema.types == [pa.int8()]
    assert expect({"x": []}, where="x = 3").metrics["row_groups_pruned"] == (stored == -56)


@pytest.mark.parametrize(
    ("writer", "values"),
    [
        ("parquet-cpp version 1.5.1-SNAPSHOT", b"aaaaaabc"),
        ("parquet-cpp version 1.5.1-SNAPSHOT", bytes(400)),
        ("another writer", bytes(400)),
    ],
    ids=["same size", "smaller", "any writer"],
)
def test_version_2_page_that_denies_its_compression(path, expect, writer, values):
    def compress(data):
        # A literal, a copy and a literal that take as many bytes as they stand for.
        return b"\x08\x00a\x05\x01\x04bc" if len(data) == 8 else pa.compress(data, "snappy", True)

    count = len(values) // 4
    page = build.data_page_v2([1] * count, values, compress)
    page.header[8][7] = False
    column = leaf("x", build.INT32, build.OPTIONAL)
    build_column(path, column, count, Chunk([page], build.SNAPPY), {CREATED_BY: writer})
    expect({"x": memoryview(values).cast("i").tolist()})
