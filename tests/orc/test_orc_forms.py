"""Encodings, types and attributes that only other writers than pyarrow produce."""

from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

import pyarrow as pa
import pytest
from support import cli
from support import orc_builder as orc
from support.orc_builder import Column

JULIAN_GREGORIAN = {11: 1}
MICROSECONDS = {"iceberg.timestamp-unit": "MICROS"}


def seconds(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp())


def days(*parts):
    return (date(*parts) - date(1970, 1, 1)).days


@pytest.mark.parametrize("chunk_size", [None, 1, 7, 1000, 4608, 9000])
def test_runs_straddle_chunks(path, expect, chunk_size):
    random = Random(chunk_size)
    rows = 1024 if chunk_size == 1 else 4096
    numbers = [random.randrange(-(2**63), 2**63) for _ in range(rows)]
    # The longest runs that there are: 512 direct values of 64 bits.
    runs = b"".join(
        b"\x7f\xff" * (row % 512 == 0) + orc.zigzag(number).to_bytes(8)
        for row, number in enumerate(numbers)
    )
    wide = [number * 10 ** random.randrange(18) // 10 ** random.randrange(18) for number in numbers]
    columns = {
        "n": Column(orc.LONG, {orc.DATA: runs}, encoding={1: orc.DIRECT_V2}),
        "d": orc.decimals([(number, 0) for number in wide], 38, 0),
    }
    orc.write(path, rows, columns, chunk_size=chunk_size)
    expect({"n": numbers, "d": list(map(Decimal, wide))})


def test_a_patched_run_with_a_negative_base_and_a_long_gap(path, expect):
    # 300 values of 8 bits over the base -5; patches of 8 bits behind gaps of 8 bits.
    header = bytes([0x8F, 299 - 256, 0x07, 0xE2, 0x85])
    run = header + bytes([1] * 300) + bytes([255, 0, 44, 3])
    column = Column(orc.LONG, {orc.DATA: run}, encoding={1: orc.DIRECT_V2})
    orc.write(path, 300, {"n": column})
    expect({"n": [-4] * 299 + [3 * 256 - 4]})


def test_decimals_come_at_the_scale_of_their_column(path, expect):
    orc.write(path, 5, {"d": orc.decimals([(5, 0), (-15, 1), (12300, 4), (7, -2), (0, 99)], 9, 2)})
    expect({"d": list(map(Decimal, ["5.00", "-1.50", "1.23", "700.00", "0.00"]))})


def test_decimals_that_declare_no_precision(tool, path):
    orc.write(path, 1, {"d": orc.decimals([(123456786547456, 7)], None, None)})
    column = cli.read(tool, path)["d"]
    assert (column.type, column[0].as_py()) == (pa.decimal128(38, 18), Decimal("12345678.6547456"))


def test_short_decimals_are_integers_in_the_draft_of_version_2(path, expect):
    thrice = bytes([0, orc.zigzag(-15)])
    short = Column(orc.DECIMAL, {orc.DATA: thrice}, type_fields={5: 18, 6: 1})
    orc.write(
        path, 3, {"s": short, "l": orc.decimals([(7, 0)] * 3, 19, 0)}, postscript={4: [1, 9999]}
    )
    expect({"s": [Decimal("-1.5")] * 3, "l": [Decimal(7)] * 3})


def test_timestamps_show_the_wall_clock_of_their_writer(path, expect):
    clocks = [seconds(2020, 1, 1, 12), seconds(2020, 7, 1, 12), seconds(1850, 1, 1)]
    instants = [clocks[0] + 8 * 3600, clocks[1] + 7 * 3600, clocks[2] + 8 * 3600]
    columns = {
        "local": orc.timestamps(instants, epoch=orc.START_OF_2015 + 8 * 3600),
        "instant": orc.timestamps(instants, kind=orc.INSTANT),
    }
    orc.write(path, 3, columns, zone="America/Los_Angeles")
    expect({"local": [t * 10**9 for t in clocks], "instant": [t * 10**9 for t in instants]})


def test_fractions_before_1970(path, expect):
    orc.write(path, 3, {"t": orc.timestamps([-9, -10, 9], [500_000_000, 999_999, 500_000_000])})
    expect({"t": [-9_500_000_000, -10 * 10**9 + 999_999, 9_500_000_000]})


def test_icebergs_microseconds_hold_years_1_and_9999(path, expect):
    ends = [seconds(1, 1, 1), seconds(9999, 12, 31, 23, 59, 59)]
    attributes = MICROSECONDS | {"iceberg.id": "1"}
    orc.write(path, 2, {"t": orc.timestamps(ends, [0, 999_999_999], attributes=attributes)})
    expect({"t": [ends[0] * 10**6, ends[1] * 10**6 + 999_999]})


@pytest.mark.parametrize("from_iceberg", [False, True])
def test_the_hybrid_calendar(path, expect, from_iceberg):
    stored = [days(1, 1, 1) - 2, days(1582, 10, 14), days(1582, 10, 15)]
    meant = stored if from_iceberg else [days(1, 1, 1), days(1582, 10, 4), days(1582, 10, 15)]
    bounds = {1: 3, 7: {1: orc.zigzag(stored[0]), 2: orc.zigzag(stored[2])}}
    identity = {"iceberg.id": "1"} if from_iceberg else {}
    columns = {
        "d": orc.integers(stored, orc.DATE, attributes=identity, statistics=bounds),
        "t": orc.timestamps([day * 86400 for day in stored], attributes=MICROSECONDS),
    }
    orc.write(path, 3, columns, footer=JULIAN_GREGORIAN)
    expect({"d": meant, "t": [day * 86400 * 10**6 for day in meant]})
    expect(
        {"d": [day for day in meant if day == days(1, 1, 1)]}, columns="d", where="d='0001-01-01'"
    )


def test_iceberg_attributes(path, expect):
    fixed = {"iceberg.binary-type": "FIXED", "iceberg.length": "3"}
    parts = {"metadata": b"\1\0\0", "value": b"\0"}
    columns = {
        "id": orc.integers([1, 2], attributes={"iceberg.id": "7", "iceberg.required": "true"}),
        "time": orc.integers([3, 4], attributes={"iceberg.long-type": "TIME"}),
        "uuid": orc.strings(
            [b"u" * 16] * 2, orc.BINARY, attributes={"iceberg.binary-type": "UUID"}
        ),
        "fixed": orc.strings([b"abc"], orc.BINARY, attributes=fixed),
        "variant": Column(
            orc.STRUCT,
            children={name: orc.strings([part] * 2, orc.BINARY) for name, part in parts.items()},
            attributes={"iceberg.struct-type": "VARIANT"},
        ),
    }
    columns["fixed"].streams[orc.PRESENT] = b"\xff\x40"
    orc.write(path, 2, columns)
    values = [[1, 2], [3, 4], [b"u" * 16] * 2, [None, b"abc"], [parts] * 2]
    schema = expect(dict(zip(columns, values, strict=True))).table.schema
    assert schema.types[:4] == [pa.int64(), pa.time64("us"), pa.uuid(), pa.binary(3)]
    assert schema.field("id").metadata == {b"PARQUET:field_id": b"7"}
    assert [field.nullable for field in schema] == [False, True, True, True, True]
    assert "arrow.parquet.variant" in schema.to_string()


def test_rows_that_are_not_structs_are_one_column(path, expect):
    orc.write(path, 2, orc.integers([4, 5]))
    expect({"value": [4, 5]})


def test_a_null_row_is_null_in_every_column(path, expect):
    root = Column(orc.STRUCT, {orc.PRESENT: b"\xff\xa0"}, {"n": orc.integers([4, 5])})
    orc.write(path, 3, root)
    expect({"n": [4, None, 5]})


@pytest.mark.parametrize("total", [None, 0, 2, 4, 2**63])
def test_the_stripes_count_the_rows(tool, path, expect, total):
    orc.write(path, 3, {"n": orc.integers([4, 5, 6])}, footer={6: total})
    expect({"n": [4, 5, 6]})
    assert cli.count(tool, path) == 3


@pytest.mark.parametrize("kind", [4, 2**32 - 1])
def test_an_unknown_encoding_matters_only_to_its_own_values(path, expect, kind):
    unknown = {1: kind}
    members = {"n": orc.integers([4])}
    columns = {
        "s": Column(orc.STRUCT, {orc.PRESENT: b"\xff\x80"}, members, encoding=unknown),
        "nulls": Column(orc.LONG, {orc.PRESENT: b"\xff\0"}, encoding=unknown),
        "unread": orc.integers([1, 2], encoding=unknown),
    }
    orc.write(path, 2, Column(orc.STRUCT, children=columns, encoding=unknown))
    expect({"s": [{"n": 4}, None], "nulls": [None, None]}, columns="s,nulls")
