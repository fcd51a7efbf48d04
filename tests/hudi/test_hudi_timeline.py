"""Which files a read takes, in both layouts of the timeline."""

import pytest
from support import cli
from support.hudi_table import GROUP, META_COLUMNS

pytestmark = pytest.mark.parametrize("version", [6, 8, 9])

OLD, NEW, OTHER = (1, 1, "old"), (1, 2, "new"), (2, 1, "other")


def test_logs_are_merged_unless_base_files_are_asked_for(table, expect):
    table.insert([OLD])
    table.upsert([NEW])
    table.upsert([OTHER], "only-logs-0")
    expect([NEW, OTHER])
    expect([OLD], read_optimized=True)
    expect([OLD, NEW, OTHER], skip_merge=True)


def test_a_write_is_invisible_until_it_ends(tool, table, expect):
    table.insert([OLD])
    write = table.begin()
    write.log(write.data([NEW])).base([OTHER], "f1-0")
    table.insert([(3, 1, "later")], "f2-0")
    expect([OLD, (3, 1, "later")])
    assert cli.count(tool, table.root) == 2
    write.end()
    expect([NEW, OTHER, (3, 1, "later")])


def test_archived_instants_are_complete(table, expect):
    archived = [table.insert([OLD]), table.upsert([NEW])]
    table.insert([OTHER], "f1-0")
    for write in archived:
        write.forget()
    expect([NEW, OTHER])


def test_a_failed_first_commit_is_not_archived(table, expect):
    failed = table.begin().base([OLD])
    failed.log(failed.data([NEW]))
    table.insert([OTHER], "f1-0")
    expect([OTHER])


def test_files_of_an_instant_that_left_the_timeline_are_not_data(table, expect):
    table.insert([OLD])
    rolled_back = table.begin()
    rolled_back.log(rolled_back.data([NEW])).base([(9, 9, "lost")], "f9-0").forget()
    table.insert([OTHER], "f1-0")
    expect([OLD, OTHER])


def test_replaced_groups_vanish_from_that_instant_on(table, expect):
    first = table.begin().base([OLD], f"p/{GROUP}").base([OTHER], f"q/{GROUP}").end()
    clustering = table.begin("clustering").base([NEW], "p/f1-0")
    expect([OLD, OTHER])
    clustering.end(replaced=[f"p/{GROUP}"])
    expect([NEW, OTHER])
    table.begin("replacecommit").end(replaced=[f"q/{GROUP}"])
    expect([NEW])
    expect([NEW, OTHER], at=clustering.instant)
    expect([OLD, OTHER], at=first.instant)


def test_pending_compaction(table, expect):
    table.insert([OLD, OTHER, (3, 1, "a")])
    table.upsert([NEW])
    compaction = table.begin("compaction").base([NEW])
    compaction.paths[0].write_bytes(b"PAR1 half written")
    table.upsert([(3, 2, "b")])
    expect([NEW, OTHER, (3, 2, "b")])
    expect([OLD, OTHER, (3, 1, "a")], read_optimized=True)


def test_an_empty_base_file_hides_the_one_before(table, expect):
    table.insert([OLD])
    table.begin("compaction").base([]).end()
    expect([])


@pytest.mark.parametrize("stray", ["0-0-0", "9-9-9"])
def test_of_a_retried_task_only_the_committed_file_is_read(table, expect, stray):
    write = table.begin().base([OLD], token=stray)
    write.stats.clear()
    write.base([NEW], token="5-5-5").end()
    expect([NEW])


def test_instants_of_14_digits(table, expect):
    table.instant_digits = 14
    table.insert([OLD])
    second = table.upsert([NEW])
    table.instant_digits = 17
    table.upsert([OTHER])
    expect([NEW, OTHER])
    expect([NEW], at=second.instant)
    expect([OTHER], after=second.bound)


def test_travel_by_time(table, expect, refuse):
    table.insert([OLD])
    table.clock = table.clock.replace(hour=12)
    table.upsert([NEW])
    expect([OLD], as_of="2024-01-01T11:00:00Z")
    expect([OLD], as_of="2024-01-01T13:00:00+02:00")
    expect([NEW], as_of="2024-01-01T13:00:00Z")
    refuse("2024", as_of="2023-12-31T00:00:00Z")


def test_instants_on_a_clock_ahead_of_utc_are_read(table, expect):
    table.clock = table.clock.replace(year=2999)
    table.insert([OLD])
    table.upsert([NEW])
    expect([NEW])


def test_a_table_without_a_commit_is_empty(tool, table):
    fields = '[{"name"\\:"id","type"\\:"int"}]'
    table.configure(
        {"table.create.schema": f'{{"type"\\:"record","name"\\:"r","fields"\\:{fields}}}'}
    )
    table.begin().base([OLD])
    rows = cli.read(tool, table.root)
    assert (rows.column_names, len(rows)) == ([*META_COLUMNS, "id"], 0)


def test_a_commit_range_is_bounded_by_row(table, expect):
    first = table.insert([OLD, OTHER])
    second = table.upsert([NEW, (3, 1, "a")])
    third = table.upsert([(3, 2, "b"), (2, 0, "late")])
    expect([NEW, (3, 1, "a")], after=first.bound, to=second.bound)
    expect([NEW, (3, 2, "b")], from_=second.bound)
    expect([(3, 2, "b")], after=second.bound)
    expect([], after=third.bound)


def test_a_commit_range_goes_by_completion_from_version_8(table, expect, version):
    table.insert([OLD])
    slow = table.begin().base([OTHER], "f1-0")
    quick = table.upsert([NEW])
    slow.end()
    expect([OTHER] if version >= 8 else [], after=quick.bound)
    expect([NEW] if version >= 8 else [NEW, OTHER], from_=slow.instant, to=quick.bound)


def test_a_read_whose_files_were_cleaned_is_an_error(table, expect, refuse):
    table.configure({"table.type": "COPY_ON_WRITE"})
    first = table.begin("commit").base([OLD]).base([OTHER], "f1-0").end()
    table.begin("commit").base([NEW]).end()
    first.paths[0].unlink()
    expect([NEW, OTHER])
    refuse(first.instant, from_=first.instant, to=first.bound)
    refuse(first.instant, at=first.instant)


def test_strays_are_not_data(table, expect):
    write = table.insert([OLD], f"p/{GROUP}")
    content = write.paths[0].read_bytes()
    for name in (
        "p/.DS_Store",
        "p/notes.txt",
        "gold/part-0.parquet",
        f"p/.{write.paths[0].name}.crc",
    ):
        (table.root / name).parent.mkdir(exist_ok=True)
        (table.root / name).write_bytes(content)
    expect([OLD])


def test_a_missing_base_file_of_any_active_commit_is_an_error(table, refuse):
    table.configure({"table.type": "COPY_ON_WRITE"})
    table.begin("commit").base([OLD]).end()
    (path,) = table.begin("commit").base([NEW]).end().paths
    table.begin("commit").base([OTHER], "f1-0").end()
    path.unlink()
    refuse(path.name)


def test_an_empty_replace_commit_is_an_error(table, refuse):
    table.insert([OLD])
    replace = table.begin("replacecommit").base([NEW], "f1-0").end([GROUP])
    (path,) = table.timeline.glob(f"{replace.instant}*.replacecommit")
    path.write_bytes(b"")
    refuse(path.name)


def test_history_has_the_archived_commits(tool, table):
    writes = [table.insert([OLD]), table.upsert([NEW]), table.upsert([OTHER])]
    table.archive(writes[:2])
    versions = [row["version"] for row in cli.listing(tool, "history", table.root)]
    assert versions == [int(write.instant) for write in reversed(writes)]


def test_a_commit_range_that_needs_a_lost_archive_is_an_error(table, expect, refuse):
    table.configure({"table.type": "COPY_ON_WRITE", "table.cdc.enabled": "true"})
    first = table.begin("commit").base([OLD]).end()
    second = table.begin("commit").base([OLD, OTHER]).end()
    third = table.begin("commit").base([NEW, OTHER])
    third.stats[""][0]["prevCommit"] = second.instant
    third.end()
    first.paths[0].unlink()
    first.forget()
    second.forget()
    refuse(second.instant, "archive", to=first.bound)
    refuse(second.instant, "archive", command="changes", from_=first.instant)
    expect([NEW, OTHER], from_=first.instant)
