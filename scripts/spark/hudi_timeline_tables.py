"""Hudi fixtures about the timeline: archives, table services, failed writes and change data."""

from .hudi_fixture import BEFORE_ALL, HudiFixture, Writer, rows, union, variant
from .hudi_table import (
    CONCURRENT,
    COPY_ON_WRITE,
    MERGE_ON_READ,
    PARQUET_BLOCKS,
    Options,
    event_time,
    version,
)
from .recorder import require

SHORT_TIMELINE = {
    "keep.min.commits": "2",
    "keep.max.commits": "3",
    "clean.commits.retained": "1",
    "commits.archival.batch": "1",
}


def change_data(fixture: HudiFixture, mode: str, *options: Options) -> None:
    logging = {"table.cdc.enabled": "true", "table.cdc.supplemental.logging.mode": mode}
    fixture.configure(event_time(), logging, *options)
    fixture.write("insert", rows(range(8), 10, "a"))
    newer, same, late = rows([0, 1, 8], 20, "b"), rows([2], 10, "a"), rows([3], 5, "b")
    fixture.write("upsert", union(newer, same, late))
    fixture.run("DELETE FROM $table WHERE id IN (1, 4)")
    fixture.write("upsert", rows([0, 4], 30, "c"))
    if fixture.merges_on_read:
        fixture.compact()
    fixture.run("UPDATE $table SET amount = NULL WHERE id = 5")
    fixture.cluster()
    fixture.write("insert_overwrite", rows([0, 10], 40, "d"))
    fixture.run("DELETE FROM $table WHERE part = 'p1'")
    fixture.require_files("p0/.*.cdc")
    commits = fixture.commits()
    fixture.record("latest", [], fixture.read())
    fixture.record_changes("changes", BEFORE_ALL, commits[-1].bound)
    fixture.record_changes("changes_window", commits[0].bound, commits[2].bound)


def archive(fixture: HudiFixture, *options: Options) -> None:
    """Commit n alone writes key n, so most rows date from an archived commit."""
    fixture.configure(event_time(), SHORT_TIMELINE, *options)
    fixture.write("insert", rows(range(12), 0, "a"))
    commits = fixture.commits()
    ranges = {2: ("within_archive", 0), 7: ("archived_to_active", 2), 8: ("archived_to_last", 1)}
    for number in range(1, 9):
        fixture.write("upsert", rows([number, 11], number, "b"))
        commits.append(fixture.commits()[-1])
        # Recorded now: for a range that starts in the archive, Spark reads the latest snapshot.
        if number in ranges:
            name, after = ranges[number]
            fixture.record_final_state(name, commits[after], commits[-1], fixture.read())
        if number == 4 and fixture.merges_on_read:
            fixture.compact()
        with fixture.client() as client:
            client.archive()
    require(commits[3] not in fixture.commits(), "an archive")
    fixture.record_history()


def savepoint(fixture: HudiFixture, *options: Options) -> None:
    """A restore undoes a write. Then commits on both sides of the savepoint are archived."""
    fixture.configure(event_time(), SHORT_TIMELINE, *options)
    fixture.write("insert", rows(range(10), 0, "a"))
    fixture.write("upsert", rows([0, 1], 1, "b"))
    saved = fixture.commits()[-1]
    with fixture.client() as client:
        client.savepoint(saved.instant, "fixture", "")
    fixture.write("upsert", rows([1, 9], 9, "x"))
    with fixture.client() as client:
        client.restoreToSavepoint(saved.instant)
    for number in range(2, 7):
        fixture.write("upsert", rows([number], number, "c"))
        if number == 4:
            fixture.compact()
    # Recorded first: Spark then loses the rows of the archived commits after the savepoint.
    fixture.record_latest()
    fixture.record("at_savepoint", ["--at", saved.instant], fixture.at(saved))
    with fixture.client({"archive.beyond.savepoint": "true"}) as client:
        client.archive()
    require(fixture.commits()[0] == saved and len(fixture.commits()) < 6, "a gap in the timeline")


def replaced_groups(fixture: HudiFixture, *options: Options) -> None:
    fixture.configure(event_time(), {"parquet.small.file.limit": "0"}, *options)
    fixture.write("insert", rows(range(4), 10, "a"))
    fixture.write("insert", rows(range(4, 8), 10, "b"))
    fixture.write("upsert", rows([0, 5], 20, "c"))
    fixture.cluster()
    fixture.write("upsert", rows([1, 4], 30, "d"))
    fixture.write("insert_overwrite", rows([2, 10], 5, "e"))
    fixture.write("delete_partition", rows([1], 0, "f"))
    fixture.write("insert", rows([11, 12], 10, "g"))
    require(fixture.schedule("Clustering"), "a plan for clustering")
    fixture.record_history()
    fixture.record_ranges((1, 4), (2, 7))


def failed_writes(fixture: HudiFixture, *options: Options) -> None:
    """A failed write and a complete one rolled back, a pending compaction, a write under way."""
    fixture.configure(MERGE_ON_READ, event_time(), *options)
    fixture.write("insert", rows(range(8), 10, "a"))
    fixture.write("upsert", rows([0, 1], 20, "b"))
    with fixture.client() as client:
        fixture.begin_upsert(client, rows([0, 2, 3, 9], 90, "x"))
    fixture.write("upsert", rows([2, 4], 30, "c"))
    fixture.write("upsert", rows([4, 5], 90, "y"))
    with fixture.client() as client:
        require(client.rollback(fixture.commits()[-1].instant), "a rollback")
    require(fixture.schedule("Compaction"), "a plan for compaction")
    fixture.write("upsert", rows([1, 4, 6], 25, "d"))
    with fixture.client() as client:
        fixture.begin_upsert(client, rows([6, 7, 10], 90, "z"))
    fixture.require_files(".hoodie/**/*.rollback")
    fixture.record_history()
    fixture.record_ranges((1, 3))


def concurrent_writers(fixture: HudiFixture, *options: Options) -> None:
    """Writers that end in another order than they began, one of them across a compaction."""
    non_blocking = {
        "write.concurrency.mode": "NON_BLOCKING_CONCURRENCY_CONTROL",
        "index.type": "BUCKET",
        "bucket.index.num.buckets": "1",
    }
    fixture.configure(MERGE_ON_READ, event_time(), CONCURRENT, non_blocking, *options)
    fixture.write("upsert", rows(range(8), 10, "a"))
    with fixture.client() as client:
        slow = fixture.begin_upsert(client, rows([0, 1, 2], 20, "b"))
        fixture.write("upsert", rows([1, 2, 3], "bigint(id * 10)", "c"))
        client.commit(*slow)
    with fixture.client() as client:
        slow = fixture.begin_upsert(client, rows([3, 4, 5], 40, "d"))
        fixture.write("upsert", rows([5, 6], 40, "e"))
        fixture.compact()
        client.commit(*slow)
    fixture.write("upsert", rows([4, 7], 35, "f"))
    fixture.record_history()
    fixture.record_ranges((0, 1), (0, 2), (3, 5), (4, 6))


def upgraded(fixture: HudiFixture) -> None:
    fixture.configure(MERGE_ON_READ, event_time(), version(6))
    fixture.write("insert", rows(range(6), 10, "a"))
    fixture.write("upsert", rows([0, 1], 20, "b"))
    fixture.configure(version(9), {"write.auto.upgrade": "true"})
    fixture.write("upsert", rows([1, 2], 15, "c"))
    fixture.require_files(".hoodie/hoodie.properties", b"hoodie.table.version=9")
    fixture.record_history()


def metadata_table(fixture: HudiFixture, compacted: bool, *options: Options) -> None:
    indexes = {
        "metadata.enable": "true",
        "metadata.compact.max.delta.commits": "4" if compacted else "100",
        "metadata.index.column.stats.file.group.count": "1",
        "metadata.record.index.min.filegroup.count": "1",
        "metadata.record.index.max.filegroup.count": "1",
    }
    fixture.configure(event_time(), indexes, *options)
    fixture.write("insert", rows(range(6), 10, "a"))
    for number in range(4):
        fixture.write("upsert", rows([number, 6 + number], 20, "b"))
    fixture.write("delete", rows([5], 30, "c"))
    with fixture.client({"clean.commits.retained": "2"}) as client:
        client.clean()
    fixture.write("insert_overwrite", rows([0, 2], 40, "d"))
    if compacted:
        fixture.require_files(".hoodie/metadata/.hoodie/**/*.compaction.requested")
    fixture.record_latest()
    fixture.record_metadata_table()


UNPARTITIONED = {"datasource.write.partitionpath.field": ""}
FILES_ONLY = {"metadata.index.column.stats.enable": "false"}
ALL_INDEXES = {
    "metadata.index.column.stats.enable": "true",
    "metadata.index.bloom.filter.enable": "true",
    "metadata.index.bloom.filter.file.group.count": "1",
    "metadata.record.index.enable": "true",
}

WRITERS: dict[str, Writer] = {
    "cdc_cow_keys_v6": variant(change_data, "OP_KEY_ONLY", COPY_ON_WRITE, version(6)),
    "cdc_cow_before_v8": variant(change_data, "DATA_BEFORE", COPY_ON_WRITE, version(8)),
    "cdc_cow_both_v9": variant(change_data, "DATA_BEFORE_AFTER", COPY_ON_WRITE, version(9)),
    "cdc_mor_keys_v9": variant(change_data, "OP_KEY_ONLY", MERGE_ON_READ, version(9)),
    # Spark fails to read the changes of a merge-on-read table of version 6.
    "cdc_mor_before_v9": variant(change_data, "DATA_BEFORE", MERGE_ON_READ, PARQUET_BLOCKS),
    "cdc_mor_both_v8": variant(change_data, "DATA_BEFORE_AFTER", MERGE_ON_READ, version(8)),
    "archive_cow_v6": variant(archive, COPY_ON_WRITE, version(6)),
    "archive_mor_v6": variant(archive, MERGE_ON_READ, version(6)),
    "archive_cow_v8": variant(archive, COPY_ON_WRITE, version(8)),
    "archive_mor_v9": variant(archive, MERGE_ON_READ, version(9)),
    "savepoint_v6": variant(savepoint, MERGE_ON_READ, version(6)),
    "savepoint_v9": variant(savepoint, MERGE_ON_READ, version(9)),
    "replaced_groups_v6": variant(replaced_groups, COPY_ON_WRITE, version(6)),
    "replaced_groups_v9": variant(replaced_groups, MERGE_ON_READ, version(9)),
    "failed_writes_v6": variant(failed_writes, version(6)),
    "failed_writes_v9": variant(failed_writes, version(9)),
    "concurrent_writers": concurrent_writers,
    "upgraded": upgraded,
    "metadata_logs_v6": variant(metadata_table, False, MERGE_ON_READ, version(6), FILES_ONLY),
    "metadata_compacted_v6": variant(metadata_table, True, COPY_ON_WRITE, version(6), ALL_INDEXES),
    "metadata_compacted_v8": variant(metadata_table, True, MERGE_ON_READ, version(8), FILES_ONLY),
    "metadata_logs_v9": variant(metadata_table, False, COPY_ON_WRITE, version(9), FILES_ONLY),
    # Without a timeline server, Hudi fails to update partition statistics.
    "metadata_compacted_v9": variant(
        metadata_table, True, MERGE_ON_READ, ALL_INDEXES, UNPARTITIONED
    ),
}
