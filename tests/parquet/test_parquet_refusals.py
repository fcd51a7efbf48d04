"""Files that lie, or need what is not supported: the error names the file and the cause."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cli
from support import parquet_builder as build
from support.parquet_builder import (
    BYTE_ARRAY,
    INT32,
    OPTIONAL,
    REPEATED,
    Chunk,
    build_column,
    byte_arrays,
    data_page,
    dictionary_page,
    group,
    leaf,
    levels,
    numbers,
    runs,
)
from support.thrift import Int64, varint, zigzag

HUGE = 2**31 - 1
NUMBER = leaf("a", INT32)
TEXT = leaf("a", BYTE_ARRAY, converted=build.UTF8)
NUMBERS = leaf("a", INT32, REPEATED)
TWO = numbers("i", 1, 2)
GOOD = data_page(2, TWO)
CODED = data_page(2, b"\x02" + runs(0, 2), build.RLE_DICTIONARY)
CODECS = {
    build.SNAPPY: "snappy",
    build.GZIP: "gzip",
    build.BROTLI: "brotli",
    build.ZSTD: "zstd",
    build.LZ4_RAW: "lz4_raw",
    build.LZ4: "lz4_raw",
}


def constant_deltas(value):
    """DELTA_BINARY_PACKED for the same value twice."""
    return varint(128) + varint(4) + varint(2) + zigzag(value) + zigzag(0) + bytes(4)


def one_page(*arguments, **options):
    return Chunk([data_page(*arguments, **options)])


# A column of two rows, and what the message says.
BAD_CHUNKS = {
    "too few values": (NUMBER, one_page(2, TWO[:7]), "end too early"),
    "too few levels": (leaf("a", INT32, OPTIONAL), one_page(2, levels(1) + TWO), "levels"),
    "level too high": (leaf("a", INT32, OPTIONAL), one_page(2, levels(1, 2) + TWO), "levels"),
    "levels overrun": (leaf("a", INT32, OPTIONAL), one_page(2, numbers("i", HUGE)), "levels"),
    "row without start": (NUMBERS, one_page(2, levels(1, 0) + levels(1, 1) + TWO), "levels"),
    "too few lists": (NUMBERS, one_page(2, levels(0, 1) + levels(1, 1) + TWO), "rows"),
    "too many lists": (NUMBERS, one_page(3, levels(0, 0, 0) + levels(1, 1, 0) + TWO), "rows"),
    "too few pages": (NUMBER, Chunk([data_page(1, TWO[:4])], metadata={5: Int64(2)}), "rows"),
    "too many rows": (NUMBER, Chunk([GOOD, GOOD]), "rows"),
    "count too high": (NUMBER, Chunk([data_page(HUGE, TWO)], metadata={5: Int64(2)}), "more"),
    "page too long": (NUMBER, one_page(2, TWO, overrides={3: HUGE}), "page header"),
    "negative size": (NUMBER, one_page(2, TWO, overrides={2: -1}), "page header"),
    "chunk too long": (NUMBER, Chunk([GOOD], metadata={7: Int64(2**62)}), "outside the file"),
    "chunk too early": (NUMBER, Chunk([GOOD], metadata={9: Int64(-5)}), "outside the file"),
    "other type": (NUMBER, Chunk([GOOD], metadata={1: build.FLOAT}), "malformed"),
    "other file": (NUMBER, Chunk([GOOD], overrides={1: "part-7"}), "part-7"),
    "wrong checksum": (NUMBER, one_page(2, TWO, overrides={4: 12345}), "checksum"),
    "no dictionary": (NUMBER, Chunk([CODED]), "dictionary"),
    "code too high": (NUMBER, Chunk([dictionary_page(2, TWO), CODED]), "outside the dictionary"),
    "dictionary too short": (NUMBER, Chunk([dictionary_page(HUGE, TWO), CODED]), "too short"),
    "two dictionaries": (NUMBER, Chunk([dictionary_page(2, TWO)] * 2 + [CODED]), "dictionary"),
    "string too long": (TEXT, one_page(2, numbers("i", HUGE, 0)), "end too early"),
    "negative length": (
        TEXT,
        one_page(2, constant_deltas(-1), build.DELTA_LENGTH_BYTE_ARRAY),
        "malformed",
    ),
    "prefix too long": (
        TEXT,
        one_page(2, constant_deltas(HUGE) + constant_deltas(0), build.DELTA_BYTE_ARRAY),
        "malformed",
    ),
    "not UTF-8": (TEXT, one_page(2, byte_arrays(b"a", b"\xff")), "UTF-8"),
    "character in two halves": (TEXT, one_page(2, byte_arrays(b"\xc3", b"\xa9")), "UTF-8"),
    "decimal too wide": (
        leaf("a", BYTE_ARRAY, converted=build.DECIMAL, overrides={7: 0, 8: 38}),
        one_page(2, byte_arrays(b"\1", b"\1" * 17)),
        "decimal",
    ),
    "unsuitable encoding": (NUMBER, one_page(2, TWO, build.DELTA_BYTE_ARRAY), "encoding 7"),
    "unknown encoding": (NUMBER, one_page(2, TWO, 42), "encoding 42 is not supported"),
    "LZO": (NUMBER, Chunk([GOOD], build.LZO), "LZO"),
    "unknown codec": (NUMBER, Chunk([GOOD], 42), "codec 42"),
}


@pytest.fixture
def refusal(tool, path):
    def message(**options):
        text = cli.refusal(tool, path, **options)
        assert text.count(str(path)) == 1
        return text.replace(str(path), "")

    return message


@pytest.mark.parametrize("name", BAD_CHUNKS)
def test_bad_chunk(path, refusal, name):
    column, chunk, cause = BAD_CHUNKS[name]
    build_column(path, column, 2, chunk)
    for engine in ("native", "reference"):
        message = refusal(engine=engine)
        assert "column a" in message
        assert cause in message


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("size", [7, 9, HUGE])
def test_false_uncompressed_size(tool, path, codec, size):
    def compress(plain):
        return pa.compress(plain, CODECS[codec], asbytes=True)

    page = data_page(2, TWO, compress=compress, overrides={2: size})
    build_column(path, NUMBER, 2, Chunk([page], codec))
    result = cli.run(tool, "read", path, "--format=none", "--metrics")
    metrics, message = result.messages.splitlines()
    assert result.status == 1
    assert "column a" in message
    assert json.loads(metrics)["peak_memory"] < 16 << 20


def test_offset_index_that_contradicts_the_pages(path, refusal):
    bounds = [numbers("i", 1)] * 3, [numbers("i", 2)] * 3
    index = {1: [False] * 3, 2: bounds[0], 3: bounds[1], 4: 0}
    build_column(path, NUMBER, 6, Chunk([GOOD] * 3, column_index=index, first_rows=[0, 1, 4]))
    assert "offset index" in refusal(where="a = 2")


def map_of(key_repetition):
    entries = group("entries", REPEATED, leaf("k", INT32, key_repetition), leaf("v", INT32))
    return group("m", build.REQUIRED, entries, converted=build.MAP)


def test_null_map_key(path, refusal):
    chunks = [one_page(1, levels(0) + levels(1)), one_page(1, levels(0) + levels(1) + TWO[:4])]
    build.build(path, [map_of(OPTIONAL)], (1, chunks))
    assert "null key" in refusal()


def test_leaves_that_disagree_on_their_nesting(path, refusal):
    keys = one_page(2, levels(0, 1) + levels(1, 1) + TWO)
    values = one_page(1, levels(0) + levels(1) + TWO[:4])
    build.build(path, [map_of(build.REQUIRED)], (1, [keys, values]))
    assert "disagree" in refusal()


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (leaf("odd", INT32, converted=build.UTF8), "does not suit"),
        (leaf("odd", INT32, converted=build.DECIMAL, overrides={7: 0, 8: 50}), "38 digits"),
        (group("odd", build.REQUIRED, NUMBER, converted=build.LIST), "not shaped like one"),
    ],
)
def test_unreadable_column_spares_the_others(tool, path, expect, column, cause):
    build.build(path, [NUMBER, column], (2, [Chunk([GOOD]), Chunk([GOOD])]))
    expect({"a": [1, 2]}, columns="a")
    message = cli.refusal(tool, path)
    assert "odd" in message
    assert cause in message


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda _: b"", "0 bytes"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:-4] + b"PARE", "encryption"),
        (lambda data: data[:-8] + numbers("i", HUGE) + b"PAR1", "longer than the file"),
        (lambda data: data[:-8] + numbers("i", 0) + b"PAR1", "malformed"),
    ],
)
def test_bad_trailer(path, refusal, damage, cause):
    path.write_bytes(damage(build_column(path, NUMBER, 2, Chunk([GOOD])).read_bytes()))
    assert cause in refusal()


@pytest.mark.parametrize(
    ("footer", "cause"),
    [
        ({8: {1: {}}}, "encryption"),
        ({2: None}, "malformed"),
        ({4: None}, "malformed"),
        ({4: []}, "row"),
        ({2: [{4: "schema", 5: HUGE}, *NUMBER]}, "children"),
        ({2: [{4: "schema", 5: 2}, *NUMBER, *NUMBER]}, "columns of the schema"),
        ({2: [{4: "schema", 5: 1}] * 5000 + NUMBER}, "nest"),
        ({2: [{4: "schema", 5: 1}, {1: INT32, 3: 0, 4: b"\xff"}]}, "UTF-8"),
        ({2: [{4: "schema", 5: 1}, {1: build.FIXED, 2: HUGE, 3: 0, 4: "a"}]}, "fixed length"),
    ],
)
def test_bad_footer(path, refusal, footer, cause):
    build_column(path, NUMBER, 2, Chunk([GOOD]), footer)
    assert cause in refusal()


@pytest.mark.parametrize("options", [{"columns": "a"}, {"columns": "_pos"}, {"command": "count"}])
def test_row_group_that_claims_more_rows_than_it_has(path, refusal, options):
    build_column(path, NUMBER, 3, Chunk([GOOD]), {3: Int64(2)})
    assert "rows" in refusal(**options)


@pytest.mark.parametrize("options", [{"columns": "amuont"}, {"where": "amuont > 1"}])
def test_mistyped_column_suggests_the_nearest(tool, path, options):
    pq.write_table(pa.table({"id": [1], "amount": [2]}), path)
    message = cli.refusal(tool, path, status=2, **options)
    assert "amuont" in message
    assert "did you mean" in message
    assert "amount" in message


def test_missing_path_differs_from_not_a_table(tool, tmp_path):
    assert "no such file" in cli.refusal(tool, tmp_path / "absent").lower()
    assert "no such file" not in cli.refusal(tool, tmp_path).lower()
    assert "table" in cli.refusal(tool, tmp_path).replace(str(tmp_path), "")
