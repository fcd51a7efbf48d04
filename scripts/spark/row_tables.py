"""Fixtures about rows that come and go: deletion vectors, row tracking and the change feed."""

from collections.abc import Mapping

import pyarrow.parquet as pq

from .fixture import ROOT_MARKER, Fixture
from .recorder import require
from .session import configured
from .table import (
    CHANGE_FEED,
    DELETION_VECTORS,
    MAPPING_BY_ID,
    MAPPING_BY_NAME,
    ROW_TRACKING,
    Table,
)

COLUMNS = "id INT, part STRING, amount BIGINT"
ROW = "id, elt(int(id % 3) + 1, 'a', 'b c', NULL) AS part, id * 10 AS amount"
MERGE = f"""
    MERGE INTO $table target
    USING (SELECT {ROW} FROM range(16, 28, 1, 1)) source
    ON target.id = source.id
    WHEN MATCHED AND source.id = 17 THEN DELETE
    WHEN MATCHED AND source.id < 20 THEN UPDATE SET amount = -source.amount
    WHEN NOT MATCHED THEN INSERT *"""


def large_deletion_vectors(table: Fixture) -> None:
    """One file. Each 65,536 rows make one container: an array, a bitmap, runs, and an array."""
    table.create("id INT, label STRING, tags ARRAY<INT>", DELETION_VECTORS)
    small_pages = {"parquet.block.size": "150000", "parquet.page.row.count.limit": "1500"}
    with configured(table.spark, small_pages):
        label = "IF(id % 11 = 0, NULL, concat('label ', id % 7))"
        table.insert(f"id, {label}, array_repeat(int(id % 5), int(id % 3))", 0, 200_000)
    (file,) = table.path.glob("*.parquet")
    require(pq.read_metadata(file).num_row_groups >= 5, "several row groups")
    table.run(
        "DELETE FROM $table WHERE id < 65536 AND id % 97 = 0",
        "DELETE FROM $table WHERE id BETWEEN 65536 AND 131071 AND id % 13 IN (0, 2, 3, 7, 11)"
        " OR id BETWEEN 131072 AND 190000 OR id BETWEEN 190002 AND 194999 OR id = 199999",
    )
    require(list(table.path.glob("*.parquet")) == [file], "deletion vectors")
    table.finish_writing()

    table.record_versions()
    table.record("count_2", ["--at", "2"], table.at(2).groupBy().count(), "count")
    table.record_columns("positions", "_pos", 3)
    table.record_columns("early_positions", "id,_pos", 2, "id BETWEEN 65000 AND 66000")
    table.record_columns("late_positions", "_pos,id,tags", 3, "id > 130000 AND label = 'label 3'")
    table.record_filters(
        "id BETWEEN 64000 AND 67000",
        "id BETWEEN 140000 AND 180000",
        "id IN (0, 1, 97, 65536, 65537, 131071, 131072, 190001, 195000, 199998, 199999)",
        "label IS NULL AND id > 120000",
    )
    rows = table.at(3, "_pos").orderBy("_pos").drop("_pos")
    table.record("limit", ["--limit", "100"], rows.limit(100))
    for name, where in [("late", "id >= 130500"), ("labelled", "label = 'label 2'")]:
        matching = rows.where(where)
        table.record(f"limit_{name}", ["--where", where, "--limit", "900"], matching.limit(900))
        table.record(f"count_{name}", ["--where", where], matching.groupBy().count(), "count")


def track_rows(table: Fixture, properties: Mapping[str, str]) -> None:
    table.create(COLUMNS, {**ROW_TRACKING, **properties}, "part")
    table.insert(ROW, 0, 12)
    table.insert(ROW, 12, 24)
    table.run("UPDATE $table SET amount = 0 WHERE id IN (1, 14)", MERGE, "OPTIMIZE $table")
    table.run("DELETE FROM $table WHERE id IN (3, 19)")
    table.finish_writing()
    for version in range(2, 7):
        table.record_columns(f"ids_{version}", "id,amount,_row_id,_row_commit_version", version)
    table.record_columns("ids_alone", "_row_id", 6)
    table.record_columns("filtered", "_row_commit_version,_row_id,_pos,part", 6, "id > 13")
    table.record_versions()


def row_tracking(table: Fixture) -> None:
    track_rows(table, {})


def row_tracking_deletion_vectors(table: Fixture) -> None:
    track_rows(table, {**DELETION_VECTORS, **MAPPING_BY_NAME})


def feed_changes(table: Fixture, properties: Mapping[str, str]) -> None:
    table.create(COLUMNS, {**CHANGE_FEED, **properties}, "part")
    table.insert(ROW, 0, 24)
    table.run(
        "DELETE FROM $table WHERE id IN (0, 4)",
        "DELETE FROM $table WHERE id IN (3, 5)",
        "UPDATE $table SET part = 'moved', amount = NULL WHERE id IN (6, 8)",
        "RESTORE TABLE $table TO VERSION AS OF 2",
        MERGE,
        "OPTIMIZE $table",
        "DELETE FROM $table WHERE id = 9",
        "DELETE FROM $table WHERE part = 'a'",
    )
    require('{"cdc":' in table.commit_file(4).read_text(), "change data files")
    table.finish_writing()
    last = table.versions()[-1]
    for bounds in [(0, last), (3, 3), (5, 5), (6, last)]:
        table.record_changes(*bounds)
    where, columns = "part IS NULL OR amount < 0", "_change_type,id,_commit_version"
    answer = table.changes(2, last).where(where).select(*columns.split(","))
    arguments = ["--after", "1", "--where", where, "--columns", columns]
    table.record("changes_filtered", arguments, answer, "changes")
    table.record_versions(4, 5)


def change_feed(table: Fixture) -> None:
    feed_changes(table, {})


def change_feed_deletion_vectors(table: Fixture) -> None:
    feed_changes(table, {**DELETION_VECTORS, **MAPPING_BY_ID})


def shallow_clone(table: Fixture) -> None:
    """Its files and their deletion vectors lie in another table, under absolute paths."""
    source = Table(table.spark, table.root / "source")
    source.create(COLUMNS, DELETION_VECTORS, "part")
    source.insert(ROW, 0, 24)
    source.run("DELETE FROM $table WHERE id IN (0, 4)")
    table.run(f"CREATE TABLE $table SHALLOW CLONE {source.name}")
    table.run("UPDATE $table SET amount = -1 WHERE id IN (3, 5)")
    table.finish_writing()
    table.record_versions(0)
    table.record_filters(("part = 'b c'", "part = 'b c'"))

    # Version checksums and the checkpoint repeat the paths; the commits alone are a whole log.
    for file in [
        *table.log.glob("0*.crc"),
        *table.log.glob("0*.parquet"),
        *table.log.glob("_last*"),
    ]:
        file.unlink()
    for file in map(table.commit_file, table.versions()):
        file.write_text(file.read_text().replace(str(table.root), ROOT_MARKER))
    table.finish_writing()


WRITERS = [
    large_deletion_vectors,
    row_tracking,
    row_tracking_deletion_vectors,
    change_feed,
    change_feed_deletion_vectors,
    shallow_clone,
]
