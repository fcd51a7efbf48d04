"""The change feed and incremental reads."""

import pytest
from support import cli
from support.iceberg_files import field
from support.iceberg_table import START_MILLISECONDS


@pytest.fixture
def changes(expect):
    def check(deleted, inserted, **options):
        rows = [(row, "delete") for row in deleted] + [(row, "insert") for row in inserted]
        expect(rows, "changes", columns="id,_change_type", **options)

    return check


def test_appends_carry_their_sequence_number_and_time(table, expect):
    for row in (10, 20, 30):
        table.commit(table.data([row]))
    rows = [(10 * n, "insert", n, (START_MILLISECONDS + 1000 * n) * 1000) for n in (1, 2, 3)]
    expect(rows, "changes")
    expect(rows[1:], "changes", from_=2)
    expect(rows[1:2], "changes", after=1, to=2)
    expect(rows[2:], "changes", where="_commit_version > 2")
    expect([], "changes", after=3)


@pytest.mark.parametrize("kind", ["positions", "vector", "equality"])
def test_row_level_deletes_give_only_newly_deleted_rows(table, changes, kind):
    file = table.data(range(200))
    table.commit(file, table.data([500]))
    delete = {
        "positions": lambda rows: table.positions([(file, row) for row in sorted(rows)]),
        "vector": lambda rows: table.vector(file, rows),
        "equality": lambda rows: table.equality([1], rows),
    }[kind]
    first = delete({0, 63})
    table.commit(first)
    table.commit(delete({0, 63, 64, 199}), removed=[first] if kind == "vector" else [])
    table.commit(removed=[file], operation="delete")
    changes([0, 63], [], from_=2, to=2)
    changes([64, 199], [], from_=3, to=3, batch_rows=64)
    changes(set(range(200)) - {0, 63, 64, 199}, [], from_=4)


def test_rows_deleted_in_their_own_commit_never_appear(table, changes):
    file = table.data([1, 2])
    table.commit(file, table.positions([(file, 0)]))
    changes([], [2])


def test_copy_on_write_leaves_out_carried_rows_and_counts_duplicates(tool, table, changes):
    old = table.data([1, 1, 1, 2, 3, None])
    table.commit(old)
    table.commit(table.data([None, 1, 2]), table.data([2, 4]), removed=[old])
    changes([1, 1, 3], [2, 4], after=1)
    changes([3], [2, 4], after=1, where="id > 1")
    changes([], [2], after=1, where="id = 2")
    changes([1, 1, 3], [], after=1, where="_change_type = 'delete'")
    order = cli.read(tool, table.root, "changes", after=1)["_change_type"].to_pylist()
    assert order == ["delete"] * 3 + ["insert"] * 2


def test_an_update_of_an_unselected_column_still_shows(table, changes):
    table.set_schema(field(1, "id"), field(2, 'odd "name"', "string"))
    table.set_spec((2, "identity", "string"))
    table.commit(table.data([(1, "a"), (2, "a")], "a"))
    upserts = table.data([(1, "b")], "b"), table.data([(2, "a")], "a")
    table.commit(table.equality([1], [1, 2], "a"), *upserts)
    changes([1], [1], after=1)
    changes([], [1], after=1, where="`odd \"name\"` = 'b'")


def test_an_incremental_read_skips_compactions_and_refuses_deletes(table, expect, refuse, changes):
    old, compacted = table.data([1, 2]), table.data([1, 2])
    table.commit(old)
    table.commit(compacted, removed=[old], operation="replace")
    table.commit(table.data([3]))
    assert not expect([3], after=1).warnings
    table.commit(table.positions([(compacted, 0)]), operation="delete")
    table.commit(table.data([4]), removed=[compacted])
    refuse("snapshot 4", "--skip-changes", from_=1)
    refuse("snapshot 5", "--skip-changes", after=4)
    expect([1, 2, 3], from_=1, skip_changes=True)
    changes([1, 2], [3, 4], after=1)


def test_commit_ranges_that_cannot_be_read(table, expect, refuse):
    file = table.data([1])
    table.commit(file)
    table.commit(removed=[file])
    table.commit(table.data([2]))
    refuse("ancestor", from_=3, to=2, status=2)
    del table.metadata["snapshots"][0]
    table.save()
    expect([2], after=1, skip_changes=True)
    refuse("expired", "--from 2", to=3)
    refuse("expired", command="changes", after=1)
    refuse("no snapshot", from_=1)


def test_the_counts_tell_what_a_snapshot_did_whatever_its_operation(table, expect, refuse):
    def commit(*files, operation, **counts):
        table.commit(*files, operation=operation)
        summary = {key.replace("_", "-"): str(count) for key, count in counts.items()}
        table.metadata["snapshots"][-1]["summary"] |= {"total-delete-files": "0"} | summary
        table.save()

    commit(table.data([1]), operation="overwrite", total_data_files=1, added_data_files=1)
    commit(operation="delete", total_data_files=1)
    commit(table.data([2]), operation="overwrite", total_data_files=2, added_data_files=1)
    expect([1, 2], from_=1)
    commit(table.equality([1], [1]), operation="append", added_delete_files=1)
    refuse("snapshot 4", from_=1)


def test_an_overwrite_whose_parent_expired_without_a_trace(table, refuse):
    file = table.data([1])
    table.commit(file)
    table.commit(table.data([2]), removed=[file])
    del table.metadata["snapshots"][0]
    (snapshot,) = table.metadata["snapshots"]
    snapshot["parent-snapshot-id"] = None
    snapshot["summary"]["deleted-data-files"] = "1"
    table.save()
    refuse("expired", command="changes", from_=2)
