"""What the bounds of a read may be: versions, other instants, and times on the writer's clock."""

import os
from datetime import UTC, datetime

import pytest
from support import cli

every_version = pytest.mark.parametrize("version", [6, 8, 9])


def row(key):
    return (key, 1, "row")


def add(write, key):
    """Gives the write a file group of its own, with one row."""
    return write.base([row(key)], f"f{key}-0")


@pytest.fixture
def shown(tool, table):
    """The version that `info` shows, which is the first in `history` too."""

    def find():
        facts = dict(tuple(fact.values()) for fact in cli.listing(tool, "info", table.root))
        assert facts["version"] == str(cli.listing(tool, "history", table.root)[0]["version"])
        return facts["version"]

    return find


@pytest.fixture
def expect_range(tool, table, expect):
    """Checks the keys that both an incremental read and the change feed give."""
    table.configure({"table.cdc.enabled": "true"})

    def check(keys, **bounds):
        expect([row(key) for key in keys], **bounds)
        assert sorted(cli.read(tool, table.root, "changes", **bounds)["id"].to_pylist()) == keys

    return check


@every_version
def test_a_version_is_a_bound(tool, table, shown, expect_range):
    versions = []
    for key in range(3):
        add(table.begin(), key).end()
        versions.append(shown())
    feed = cli.read(tool, table.root, "changes", from_=versions[0])
    assert feed["_commit_version"].to_pylist() == [int(version) for version in versions]
    expect_range([1, 2], after=versions[0])
    expect_range([1], after=versions[0], to=versions[1])
    expect_range([1], from_=versions[1], to=versions[1])
    expect_range([], after=versions[1], to=versions[1])
    expect_range([], after=versions[2])
    expect_range([0], after=-1, to=versions[0])


@pytest.mark.parametrize("version", [8, 9])
@pytest.mark.parametrize("archived", [False, True])
def test_versions_of_commits_that_complete_out_of_order(
    table, shown, expect_range, refuse, archived
):
    slow = add(table.begin(), 0)
    quick = add(table.begin(), 1).end()
    before = shown()
    slow.end()
    after = shown()
    add(table.begin(), 2).end()
    if archived:
        table.archive([slow, quick])
    expect_range([1], to=before)
    expect_range([0], after=before, to=after)
    expect_range([2], after=after)
    expect_range([0, 2], from_=after)
    refuse("after its end", status=2, after=after, to=before)


@every_version
@pytest.mark.parametrize("service", ["compaction", "clustering"])
def test_the_version_of_a_table_service(table, shown, expect_range, service):
    first = add(table.begin(), 0).end()
    moving = table.begin(service)
    add(table.begin(), 1).end()
    moving.base(first.stored([row(0)], "f0-0"), "f0-0" if service == "compaction" else "f9-0")
    moving.end(replaced=["f0-0"])
    version = shown()
    add(table.begin(), 2).end()
    expect_range([2], after=version)
    expect_range([1], after=first.instant, to=version)


@every_version
def test_a_commit_range_may_start_after_the_version_that_ends_it(table, expect_range, refuse):
    first = add(table.begin(), 0).end()
    expect_range([], after="2024-06-01", to=first.instant)
    add(table.begin(), 1).end()
    refuse("after its end", status=2, after="2024-06-01", to=first.instant)


@pytest.mark.parametrize("version", [6])
class TestOverlappingWritersOfVersion6:
    @pytest.fixture
    def first(self, table):
        return add(table.begin(), 0).end()

    def test_a_commit_range_does_not_pass_a_live_writer(self, table, first, expect_range, refuse):
        slow = add(table.begin(), 1)
        quick = add(table.begin(), 2).end()
        (table.timeline / ".heartbeat").mkdir()
        (table.timeline / ".heartbeat" / slow.instant).touch()
        for command in ("read", "changes"):
            refuse(f"to={slow.instant}", command=command, after=first.instant)
        expect_range([], after=first.instant, to=slow.instant)
        expect_range([], after=quick.instant, to=quick.instant)
        slow.end()
        expect_range([1, 2], after=first.instant)

    def test_a_writer_without_a_heartbeat_is_passed_with_a_warning(self, table, first, expect):
        failed = add(table.begin(), 1)
        compaction = table.begin("compaction")
        add(table.begin(), 2).end()
        warnings = expect([row(2)], after=first.instant).warnings
        assert failed.instant in warnings
        assert compaction.instant not in warnings

    def test_a_commit_that_completed_behind_the_start_is_named(self, table, first, expect):
        slow = add(table.begin(), 1)
        quick = add(table.begin(), 2).end()
        table.tick()
        slow.end()
        assert f"from={slow.instant}" in expect([], after=quick.instant).warnings
        os.utime(table.timeline / f"{slow.instant}.deltacommit", (0, 0))
        assert not expect([], after=quick.instant).warnings


@pytest.mark.parametrize("setting", ["from_", "after", "to", "at"])
@pytest.mark.parametrize(
    "text", ["1", "5", "1704067200", "1704067200000", "20241301000000000", "20240101250000"]
)
def test_a_number_that_is_no_instant_is_refused(table, refuse, setting, text):
    add(table.begin(), 0).end()
    refuse(f"'{text}'", "instant", status=2, **{setting: text})


@pytest.mark.parametrize("setting", ["from_", "after"])
def test_no_commit_range_starts_at_nines(table, refuse, setting):
    add(table.begin(), 0).end()
    refuse("instant", status=2, **{setting: "9" * 17})


@pytest.mark.parametrize("start", ["0", "000", "20240101", "20231231235959", "20231231235960000"])
def test_instants_of_no_commit(table, expect_range, start):
    add(table.begin(), 0).end()
    expect_range([0], after=start, to="9" * 17)


class TestTheWritersClock:
    """Commits are at 10:00:01 and 15:00:03 on a clock that only the comments tell of."""

    @pytest.fixture
    def write(self, table):
        def commits(utc, zone, properties=()):
            table.comments = [utc, f"Mon Jan 01 10:00:00 {zone} 2024"]
            table.configure({"table.cdc.enabled": "true", **dict(properties)})
            for key, hour in enumerate([10, 15]):
                table.clock = table.clock.replace(hour=hour)
                add(table.begin(), key).end()

        return commits

    @pytest.mark.parametrize(
        ("comment", "zone", "second"),
        [
            ("Properties saved on 2024-01-01T01:00:00.250Z", "JST", "06:00"),
            ("Updated at 2024-01-01T04:29:59.999Z, host=h, hudi_version=1.2.1", "IST", "09:30"),
            ("Updated at 2024-01-01T13:00:00Z", "GMT-03:00", "18:00"),
            ("Updated at 2024-01-01T10:00:00Z", "UTC", "15:00"),
        ],
    )
    def test_a_fixed_offset(self, tool, table, write, expect, comment, zone, second):
        write(comment, zone)
        expect([row(0)], as_of=f"2024-01-01T{second}:02Z")
        expect([row(0), row(1)], as_of=f"2024-01-01T{second}:03Z")
        expect([row(1)], after=f"2024-01-01T{second}:00Z")
        expect([row(1)], after="2024-01-01 14:59:59")
        time = datetime.fromisoformat(f"2024-01-01T{second}:03Z")
        assert cli.listing(tool, "history", table.root)[0]["timestamp"] == time
        feed = cli.read(tool, table.root, "changes", after="0")
        assert feed["_commit_timestamp"][1].as_py() == time

    def test_an_offset_that_may_change_with_the_season(self, tool, table, write, expect, refuse):
        write("Updated at 2024-01-01T16:00:00Z", "CST")
        expect([row(0)], as_of="2024-01-01T19:00:00Z")
        refuse("time_zone", status=2, as_of="2024-01-01T20:30:00Z")
        refuse("time_zone", status=2, after="2024-01-01T21:30:00Z")
        expect([row(0)], as_of="2024-01-01T20:30:00Z", time_zone="America/Chicago")
        refuse("time_zone", command="changes", after="0")
        assert len(cli.read(tool, table.root, "changes", after="0", columns="id")) == 2
        assert cli.listing(tool, "history", table.root)[0]["timestamp"] is None
        newest, _ = cli.listing(tool, "history", table.root, time_zone="America/Chicago")
        assert newest["timestamp"] == datetime(2024, 1, 1, 21, 0, 3, tzinfo=UTC)

    def test_a_zone_whose_offset_is_not_given(self, write, expect, refuse):
        write("Properties saved on Mon Jan 01 10:00:00 JST 2024", "JST")
        refuse("time_zone", status=2, as_of="2024-01-01T12:00:00Z")
        expect([row(0), row(1)], as_of="2024-01-03T00:00:00Z")

    def test_a_timeline_in_utc(self, write, expect):
        write("Updated at 2024-01-01T01:00:00Z", "JST", {"table.timeline.timezone": "UTC"})
        expect([row(0)], as_of="2024-01-01T14:00:00Z")
