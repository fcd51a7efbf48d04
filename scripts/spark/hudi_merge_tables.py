"""Hudi fixtures about what wins a merge."""

from .hudi_fixture import HudiFixture, Writer, rows, union, variant
from .hudi_table import COMMIT_TIME, MERGE_ON_READ, PARQUET_BLOCKS, Options, event_time, version

LIVE = "false AS _hoodie_is_deleted"
MARKED = "true AS _hoodie_is_deleted"


def late_events(fixture: HudiFixture, *options: Options) -> None:
    """Updates and deletes newer than their row, as old, and older; then deletes without a time."""
    fixture.configure(MERGE_ON_READ, *options)

    def around(ts: int, first: int, tag: str, flag: str = LIVE) -> str:
        return rows(range(first, first + 3), f"bigint({ts + first + 1} - id)", tag, flag)

    fixture.write("insert", rows(range(16), 10, "a", LIVE))
    fixture.write("upsert", union(around(10, 0, "b"), around(10, 3, "b", MARKED)))
    fixture.write("delete", around(10, 6, "c"))
    fixture.run(
        "DELETE FROM $table WHERE id IN (0, 9)", "UPDATE $table SET amount = 1 WHERE id = 10"
    )
    fixture.write("upsert", rows([0, 3, 6, 8, 9, 20], 5, "d", LIVE))
    so_far = ["--at", fixture.commits()[-1].instant]
    fixture.record("unmerged", [*so_far, "--set", "skip_merge=true"], fixture.unmerged())
    fixture.compact()
    fixture.write("upsert", union(around(10, 11, "e"), rows([1], 30, "e", MARKED)))
    if fixture.options["write.table.version"] != "6":
        # Header 8, of 17 bytes: the base file that record positions are for.
        fixture.require_files("p0/.*.log.*", b"\0\0\0\x08\0\0\0\x11")
    fixture.record_history()
    fixture.record_final_states((0, 2), (3, 5), (4, 7))
    fixture.record_filters("name = 'a11' OR amount = 10112", ("part = 'p1'", "part = 'p1'"))


def merge_into(assignments: str, source: str) -> str:
    return (
        f"MERGE INTO $table t USING ({source}) s ON t.id = s.id "
        f"WHEN MATCHED THEN UPDATE SET {assignments}"
    )


def partial_updates(fixture: HudiFixture, *options: Options) -> None:
    """Each statement's log blocks hold other columns, and some meet whole records and deletes."""
    fixture.configure(MERGE_ON_READ, *options)
    # Not a list, on which Spark's own merge of partial updates crashes the JVM.
    score = "ascii('{}') + id / 4 AS score"
    fixture.write("insert", rows(range(10), 10, "a", score.format("a")))
    fixture.run(
        merge_into("name = s.name, ts = s.ts", rows([0, 1, 2, 3], 20, "b")),
        merge_into("amount = s.amount, ts = s.ts", rows([1, 2, 4], "bigint(id * 15)", "c")),
        merge_into(
            "name = NULL, score = s.score, ts = s.ts", rows([2, 5], 40, "d", score.format("d"))
        ),
        merge_into("amount = s.amount, ts = s.ts", rows([0, 6], 5, "e")),
    )
    fixture.write("upsert", rows([3, 7], 50, "f", score.format("f")))
    fixture.run(
        "DELETE FROM $table WHERE id = 4",
        merge_into("amount = s.amount, ts = s.ts", rows([3, 7], "bigint(id * 10)", "g")),
        "UPDATE $table SET name = 'h' WHERE id IN (1, 8)",
    )
    # Header 7, of four bytes.
    fixture.require_files("p0/.*.log.*", b"\0\0\0\7\0\0\0\4true")
    fixture.record_history()
    fixture.record_final_states((1, 3))
    fixture.record_filters("name IS NULL OR amount = 9700", columns="amount,id")


def ordering_values(fixture: HudiFixture, expression: str) -> None:
    """Delete blocks wrap each type of ordering value in their own way. `$n` counts upwards."""
    fixture.configure(MERGE_ON_READ, event_time())

    def ts(number: str) -> str:
        return expression.replace("$n", f"({number})")

    fixture.write("insert", rows(range(8), ts("10"), "a", LIVE))
    fixture.write("upsert", rows(range(3), ts("9 + id"), "b", LIVE))
    fixture.write("upsert", rows(range(3, 6), ts("6 + id"), "c", MARKED))
    fixture.write("upsert", rows([4, 5], ts("10"), "d", LIVE))
    fixture.record("latest", [], fixture.read())


def several_ordering_columns(fixture: HudiFixture) -> None:
    fixture.configure(MERGE_ON_READ, event_time("ts,step"))
    ts, step = "bigint(9 + id % 9 DIV 3)", "string(4 + id % 3) AS step"
    fixture.write("insert", rows(range(18), 10, "a", "'5' AS step", LIVE))
    fixture.write("upsert", rows(range(9), ts, "b", step, LIVE))
    fixture.write("upsert", rows(range(9, 18), ts, "c", step, MARKED))
    fixture.write("upsert", rows(range(9, 18), 11, "d", "'4' AS step", LIVE))
    fixture.record_history()


def log_compaction(fixture: HudiFixture, *options: Options) -> None:
    fixture.configure(MERGE_ON_READ, event_time(), *options)
    fixture.write("insert", rows(range(8), 10, "a"))
    fixture.write("upsert", rows([0, 1, 2], 20, "b"))
    fixture.write("upsert", rows([1, 2, 3], "bigint(id * 10)", "c"))
    fixture.write("delete", rows([0, 4], 15, "d"))
    fixture.compact_logs()
    fixture.write("upsert", rows([2, 4, 5], 20, "e"))
    fixture.compact_logs()
    fixture.write("upsert", rows([5, 6], 20, "f"))
    fixture.require_files(".hoodie/**/*.logcompaction.requested")
    fixture.record_history()
    fixture.record_ranges((0, 2), (3, 5))


# Hudi fails to write a delete that is ordered by a date.
ORDERING_TYPES = {
    "int": "int($n - 10)",
    "double": "double($n / 4)",
    "string": "concat('é', chr(55 + $n))",
    "timestamp": "timestamp_micros(1700000000000000 + $n)",
    "decimal": "CAST(($n - 10.5) / 4 AS decimal(20, 3))",
}

WRITERS: dict[str, Writer] = {
    "event_time_v6": variant(late_events, version(6), event_time()),
    "event_time_v8": variant(late_events, version(8), event_time(), PARQUET_BLOCKS),
    "event_time_v9": variant(late_events, version(9), event_time()),
    "commit_time_v6": variant(late_events, version(6), event_time(), COMMIT_TIME, PARQUET_BLOCKS),
    "commit_time_v9": variant(late_events, version(9), COMMIT_TIME),
    "partial_updates_v8": variant(partial_updates, version(8), COMMIT_TIME),
    "partial_updates_v9": variant(partial_updates, version(9), event_time()),
    "partial_updates_parquet_v9": variant(partial_updates, event_time(), PARQUET_BLOCKS),
    "several_ordering_columns": several_ordering_columns,
    "log_compaction_v6": variant(log_compaction, version(6)),
    "log_compaction_v9": variant(log_compaction, version(9)),
    **{f"ordering_{name}": variant(ordering_values, ts) for name, ts in ORDERING_TYPES.items()},
}
