"""INT96, the hybrid Julian calendar of old Spark, and the forms of a timestamp in a filter."""

from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import cli
from support import parquet_builder as build

DAY = 86_400_000_000
VERSION = "org.apache.spark.version"
LEGACY = "org.apache.spark.legacyDateTime"
LEGACY_INT96 = "org.apache.spark.legacyINT96"
ZONE = "org.apache.spark.timeZone"


def days(text):
    return (date.fromisoformat(text) - date(1970, 1, 1)).days


def microseconds(text):
    moment = datetime.fromisoformat(text).replace(tzinfo=UTC)
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)


# Each date as its writer meant it, and the Gregorian name of the day that it stored.
JULIAN = {
    "0004-03-01": "0004-02-28",
    "1000-01-01": "1000-01-06",
    "1500-03-01": "1500-03-11",
    "1582-10-04": "1582-10-14",
    "1582-10-15": "1582-10-15",
    "2024-02-29": "2024-02-29",
}
MEANT = [days(text) for text in JULIAN]
STORED = [days(text) for text in JULIAN.values()]


def write(path, array, properties=None, int96=False, **options):
    table = pa.table({"t": array})
    options |= {"use_deprecated_int96_timestamps": int96, "store_schema": False}
    with pq.ParquetWriter(path, table.schema, **options) as writer:
        writer.write_table(table, row_group_size=2)
        writer.add_key_value_metadata(properties or {})


def instants(values):
    return pa.array(values, pa.timestamp("us", "UTC"))


@pytest.mark.parametrize("dictionary", [False, True])
def test_int96_covers_every_year(path, expect, dictionary):
    texts = ["0001-01-01", "1969-12-31 23:59:59.999999", "9999-12-31 23:59:59.999999"]
    values = [microseconds(text) for text in texts]
    write(path, instants(values), int96=True, use_dictionary=dictionary)
    assert expect({"t": values}).table.schema.types == [pa.timestamp("us", "UTC")]
    expect({"t": values[2:]}, where="t > '9999-12-31'")


def test_int96_statistics_are_ignored(path, expect):
    def int96(day, nanoseconds):
        return build.numbers("q", nanoseconds) + build.numbers("i", 2440588 + day)

    values = [int96(9, 0), int96(0, 1000), int96(5, 2000)]
    # Compared as bytes, the time of day decides.
    statistics = {1: values[2], 2: values[0], 5: values[2], 6: values[0]}
    chunk = build.Chunk([build.data_page(3, b"".join(values))], statistics=statistics)
    build.build_column(path, build.leaf("t", build.INT96), 3, chunk)
    expect({"t": [1]}, where="t < '1970-01-02'")


@pytest.mark.parametrize(
    ("properties", "rebased", "rebased_int96"),
    [
        ({}, False, False),
        ({VERSION: "2.4.8"}, True, True),
        ({VERSION: "3.0.3"}, False, True),
        ({VERSION: "3.1.0"}, False, False),
        ({VERSION: "10.0.0"}, False, False),
        ({VERSION: "3.5.1", LEGACY: ""}, True, False),
        ({VERSION: "3.5.1", LEGACY_INT96: ""}, False, True),
    ],
)
def test_footer_keys_decide_the_calendar(path, expect, properties, rebased, rebased_int96):
    def noon(day_numbers):
        return [day * DAY + DAY // 2 for day in day_numbers]

    write(path, pa.array(STORED, pa.date32()), properties)
    expect({"t": MEANT if rebased else STORED})
    write(path, instants(noon(STORED)), properties)
    expect({"t": noon(MEANT if rebased else STORED)})
    write(path, instants(noon(STORED)), properties, int96=True)
    expect({"t": noon(MEANT if rebased_int96 else STORED)})


@pytest.mark.parametrize("dictionary", [False, True])
def test_rebase_comes_before_pruning(path, expect, dictionary):
    options = {"write_page_index": True, "max_rows_per_page": 1, "use_dictionary": dictionary}
    options["bloom_filter_options"] = {"t": {"ndv": 100}}
    write(path, pa.array(STORED, pa.date32()), {LEGACY: ""}, **options)
    for text in JULIAN:
        expect({"t": [days(text)]}, where=f"t = '{text}'")
    expect({"t": []}, where="t = '1000-01-06'")


def test_timestamps_without_a_zone_are_never_rebased(path, expect):
    values = [day * DAY for day in STORED]
    write(path, pa.array(values, pa.timestamp("us")), {LEGACY: ""})
    expect({"t": values})


def test_rebase_uses_the_writers_zone(path, expect):
    # Midnight in Los Angeles: -8:00 to the old classes, and -7:52:58 local mean time to the new.
    stored = [microseconds("1800-01-01 08:00"), microseconds("1950-01-01 08:00")]
    meant = [microseconds("1800-01-01 07:52:58"), stored[1]]
    write(path, instants(stored), {LEGACY: "", ZONE: "America/Los_Angeles"})
    expect({"t": meant}, time_zone="Asia/Tokyo")
    write(path, instants(stored), {LEGACY: ""})
    expect({"t": meant}, time_zone="America/Los_Angeles")


@pytest.mark.parametrize(
    ("zone", "shift"),
    [
        # The seconds that julian-gregorian-rebase-micros.json in Spark 4.1 adds in that year.
        ("Europe/Amsterdam", 2550),
        ("CET", 0),
        ("Africa/Maputo", -620),
        ("Africa/Casablanca", 1820),
        ("Asia/Almaty", 3132),
        ("Asia/Manila", -240),
    ],
)
def test_rebase_knows_zones_as_spark_does(path, expect, zone, shift):
    stored = microseconds("1850-01-01")
    write(path, instants([stored]), {LEGACY: "", ZONE: zone})
    expect({"t": [stored + shift * 10**6]})
    write(path, instants([stored]), {LEGACY: ""})
    expect({"t": [stored + shift * 10**6]}, time_zone=zone)


def test_unknown_zone_refuses_only_old_values(tool, path, expect):
    properties = {LEGACY: "", ZONE: "Nowhere/Land"}
    write(path, instants([0, None]), properties)
    expect({"t": [0, None]})
    write(path, instants([microseconds("1800-01-01")]), properties)
    assert "time zone" in cli.refusal(tool, path)


@pytest.mark.parametrize(
    "literal",
    [
        "'2024-01-02'",
        "'2024-01-02 00:00:00'",
        "'2024-01-02T01:30:00+01:30'",
        "TIMESTAMP '2024-01-02 00:00:00Z'",
        "DATE '2024-01-02'",
    ],
)
def test_forms_of_an_instant(path, expect, literal):
    midnight = microseconds("2024-01-02")
    write(path, instants([midnight - 1, midnight, midnight + 1]))
    expect({"t": [midnight + 1]}, where=f"t > {literal}")
