"""The unit of a bare file's timestamps, the calendar that a footer leaves unsaid, and zone ids."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pytest
from support import cli
from support import orc_builder as orc
from support.iceberg_files import field
from support.iceberg_table import Table

WRITER, CALENDAR = 9, 11
JAVA, CPP, PRESTO, TRINO = 0, 1, 2, 4
PROLEPTIC = {CALENDAR: 2}


def seconds(text):
    moment = datetime.fromisoformat(text).replace(tzinfo=UTC)
    return (moment - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(seconds=1)


FIRST, LAST = seconds("0001-01-01"), seconds("9999-12-31 23:59:59")


@pytest.mark.parametrize("far", [FIRST, LAST])
@pytest.mark.parametrize("zone", [None, "UTC"])
def test_far_years_make_microseconds_at_any_depth(path, expect, far, zone):
    coarse, fine = pa.timestamp("us", zone), pa.timestamp("ns", zone)
    times = [None, *range(3000), far * 10**6]
    columns = {
        "t": (times, coarse),
        "list": ([[time] for time in times], pa.list_(pa.field("element", coarse))),
        "struct": ([{"t": time} for time in times], pa.struct({"t": coarse})),
        "map": ([[(1, time)] for time in times], pa.map_(pa.int32(), coarse)),
        "fine": (list(range(len(times))), fine),
    }
    table = pa.table({name: pa.array(*column) for name, column in columns.items()})
    pyarrow.orc.write_table(table, path, stripe_size=1, batch_size=1000)
    assert pyarrow.orc.ORCFile(path).nstripes > 1
    schema = expect({name: column[0] for name, column in columns.items()}).table.schema
    assert schema.types == table.schema.types
    expect({"t": [far * 10**6]}, columns="t", where="t < '1000-01-01' OR t > '9000-01-01'")


def test_far_years_without_statistics(path, expect):
    columns = {"t": orc.timestamps([0, FIRST, LAST], [0, 0, 999_999_000])}
    orc.write(path, 3, columns, footer=PROLEPTIC)
    scan = expect({"t": [0, FIRST * 10**6, LAST * 10**6 + 999_999]})
    assert scan.table.schema.types == [pa.timestamp("us")]


def test_the_last_nanosecond_that_fits(path, expect):
    orc.write(path, 1, {"t": orc.timestamps([2**63 // 10**9], [854_775_807])})
    expect({"t": [2**63 - 1]})
    orc.write(path, 1, {"t": orc.timestamps([2**63 // 10**9], [854_776_000])})
    expect({"t": [2**63 // 1000 + 1]})


def test_far_years_beside_nanoseconds_fail_only_their_column(tool, path, expect):
    times = orc.timestamps([LAST, 0], [0, 1])
    members = {"t": times, "n": orc.integers([3, 4])}
    orc.write(path, 2, {"t": times, "s": orc.Column(orc.STRUCT, children=members)})
    for column in ("t", "s"):
        assert "digits that microseconds would cut" in cli.refusal(tool, path, columns=column)
    expect({"s": [{"n": 3}, {"n": 4}]}, columns="s.n")


def test_statistics_spare_the_reading_of_ordinary_timestamps(tool, path):
    times = pa.array([row**3 for row in range(200_000)], pa.timestamp("ns"))
    pyarrow.orc.write_table(pa.table({"t": times, "n": [0] * len(times)}), path)
    assert cli.scan(tool, path, columns="n").metrics["bytes_read"] < path.stat().st_size / 4


def test_a_table_decides_the_unit_itself(tool, tmp_path):
    table = Table(tmp_path / "table")
    table.set_schema(field(1, "t", "timestamp"))
    file = table.data([1, 2], fields=[field(1, "t")], form="orc")
    times = orc.timestamps([FIRST, LAST], [0, 999_999_999], attributes={"iceberg.id": "1"})
    orc.write(Path(file["file_path"]), 2, {"t": times})
    table.commit(file)
    assert cli.read(tool, table.save())["t"].to_pylist() == [datetime.min, datetime.max]


@pytest.mark.parametrize(
    ("footer", "hybrid"),
    [
        ({}, True),
        ({WRITER: JAVA}, True),
        ({WRITER: JAVA, CALENDAR: 0}, True),
        ({WRITER: JAVA} | PROLEPTIC, False),
        ({WRITER: CPP}, False),
        ({WRITER: PRESTO}, False),
        ({WRITER: TRINO}, False),
    ],
)
def test_the_writer_tells_the_calendar_that_the_footer_does_not(path, expect, footer, hybrid):
    stored = (date(1000, 1, 6) - date(1970, 1, 1)).days
    meant = date(1000, 1, 1 if hybrid else 6)
    days = (meant - date(1970, 1, 1)).days
    bounds = {1: 1, 7: {1: orc.zigzag(stored), 2: orc.zigzag(stored)}}
    columns = {
        "d": orc.integers([stored], orc.DATE, statistics=bounds),
        "t": orc.timestamps([stored * 86400]),
    }
    orc.write(path, 1, columns, footer=footer)
    expect({"d": [days], "t": [days * 86400 * 10**6]}, where=f"d = '{meant}'")


@pytest.mark.parametrize(
    ("zone", "hours_in_2015", "instant", "hours"),
    [
        # The offsets are those of java.util.TimeZone.
        ("PST", -8, "2020-07-01", -7),
        ("CST", -6, "2020-07-01", -5),
        ("IST", 5.5, "2020-07-01", 5.5),
        ("BST", 6, "2009-07-01", 7),
        ("AET", 11, "2020-07-01", 10),
        ("EAT", 3, "1929-01-01", 3),
        ("EST", -5, "2020-07-01", -5),
        ("GMT+05:30", 5.5, "2020-07-01", 5.5),
        ("GMT-08:00", -8, "2020-07-01", -8),
        ("SystemV/PST8", -8, "2020-07-01", -8),
        ("SystemV/EST5EDT", -5, "2020-04-01", -5),
        ("SystemV/EST5EDT", -5, "2020-05-01", -4),
        ("SystemV/EST5EDT", -5, "1974-02-01", -4),
        ("SystemV/EST5EDT", -5, "1950-07-01", -4),
        ("Europe/Amsterdam", 1, "1930-01-01", 0),
        ("Africa/Casablanca", 0, "1850-01-01", 0),
    ],
)
def test_javas_zone_ids(path, expect, zone, hours_in_2015, instant, hours):
    epoch = orc.START_OF_2015 - int(hours_in_2015 * 3600)
    orc.write(path, 1, {"t": orc.timestamps([seconds(instant)], epoch=epoch)}, zone=zone)
    expect({"t": [(seconds(instant) + int(hours * 3600)) * 10**9]})
