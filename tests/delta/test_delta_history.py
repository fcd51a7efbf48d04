"""Commit times, and travel by version and by time."""

from datetime import UTC, datetime, timedelta

import pytest
from support import cli
from support.delta_log import metadata, protocol

TIMED = {"delta.enableInCommitTimestamps": "true", "delta.enableChangeDataFeed": "true"}
TIMED_PROTOCOL = protocol(writer=("inCommitTimestamp",))


def day(number):
    return datetime(2024, 1, number, tzinfo=UTC)


def info(**times):
    milliseconds = {name: int(time.timestamp() * 1000) for name, time in times.items()}
    return {"commitInfo": {"operation": "WRITE"} | milliseconds}


def commit_times(tool, log):
    return [commit["timestamp"] for commit in cli.listing(tool, "history", log.root)][::-1]


@pytest.fixture
def _three_days(log):
    log.commit(info(timestamp=day(1)), protocol(), metadata(), log.add_ids(0), time=day(1))
    log.commit(info(timestamp=day(2)), log.add_ids(1), time=day(2))
    log.commit(log.add_ids(2), time=day(3))


@pytest.mark.usefixtures("_three_days")
def test_travel_by_file_times(expect):
    expect([0], as_of="2024-01-01T23:59:59.999")
    expect([0, 1], as_of="2024-01-02")
    expect([0], as_of="2024-01-02T01:00:00+02:00")
    expect([0, 1, 2], as_of="2030-01-01")


@pytest.mark.usefixtures("_three_days")
def test_a_time_or_version_out_of_range(refuse):
    refuse("2024-01-01", "2024-01-03", as_of="2023-12-31")
    refuse("version 3", "0 to 2", at=3)
    refuse("main", "whole number", at="main", status=2)


@pytest.mark.usefixtures("_three_days")
def test_history(tool, log):
    commits = cli.listing(tool, "history", log.root)
    assert [
        (commit["version"], commit["timestamp"], commit["operation"]) for commit in commits
    ] == [
        (2, day(3), None),
        (1, day(2), "WRITE"),
        (0, day(1), "WRITE"),
    ]
    assert [c["version"] for c in cli.listing(tool, "history", log.root, at=1, limit=1)] == [1]


def test_file_times_are_made_to_rise(tool, log, expect):
    log.commit(protocol(), metadata(), log.add_ids(0), time=day(2))
    log.commit(log.add_ids(1), time=day(1))
    assert commit_times(tool, log) == [day(2), day(2) + timedelta(milliseconds=1)]
    expect([0], as_of="2024-01-02")


def test_a_copied_commit_is_not_passed_over(log, expect, refuse):
    log.commit(info(timestamp=day(1)), protocol(), metadata(), log.add_ids(0), time=day(2))
    log.commit(info(timestamp=day(5)), log.add_ids(1), time=day(20))
    refuse("version 0", "copying", "--at", as_of="2024-01-01T12:00:00")
    expect([0], as_of="2024-01-04")
    refuse("version 1", "2024-01-05", "2024-01-20", "--at", as_of="2024-01-06")
    expect([0, 1], as_of="2024-01-21")


def test_in_commit_timestamps_count_from_the_version_that_enabled_them(tool, log, expect):
    enabled = TIMED | {
        "delta.inCommitTimestampEnablementVersion": "1",
        "delta.inCommitTimestampEnablementTimestamp": str(int(day(3).timestamp() * 1000)),
    }
    log.commit(protocol(), metadata(), log.add_ids(0), time=day(1))
    start = (TIMED_PROTOCOL, metadata(properties=enabled))
    log.commit(info(inCommitTimestamp=day(3)), *start, log.add_ids(1), time=day(20))
    log.commit(info(inCommitTimestamp=day(5)), log.add_ids(2), time=day(21))
    expect([0], as_of="2024-01-02")
    expect([0, 1], as_of="2024-01-04")
    expect([0, 1, 2], as_of="2024-01-05")
    assert commit_times(tool, log) == [day(1), day(3), day(5)]
    feed = cli.read(tool, log.root, "changes", from_=1)
    assert feed["_commit_timestamp"].to_pylist() == [day(3), day(5)]


@pytest.mark.parametrize("untimed", [[], [info(timestamp=day(2))]])
def test_a_commit_that_lacks_its_in_commit_timestamp(tool, log, expect, refuse, untimed):
    start = (TIMED_PROTOCOL, metadata(properties=TIMED))
    log.commit(info(inCommitTimestamp=day(1)), *start, time=day(19))
    log.commit(*untimed, log.add_ids(1), time=day(20))
    refuse("version 1", "inCommitTimestamp", as_of="2024-01-10")
    refuse("version 1", "inCommitTimestamp", command="changes")
    expect([1])
    expect([1], from_=0)
    assert commit_times(tool, log) == [day(1), day(20)]


def test_travel_to_before_the_oldest_checkpoint(log, expect, refuse):
    add = log.add_ids(0)
    log.commit(protocol(), metadata(), add, time=day(1))
    log.commit(time=day(2))
    log.commit(time=day(3))
    log.checkpoint(protocol(), metadata(), add)
    log.point_at_checkpoint(2)
    expect([0], at=1)
    log.delete_commits(0)
    refuse("version 1", "no longer", "2 to 2", at=1)
    refuse("2024-01-03", as_of="2024-01-02")
