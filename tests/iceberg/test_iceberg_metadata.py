"""Choosing a snapshot, reading manifests, and refusing."""

from pathlib import Path

import pytest
from support import cli
from support.iceberg_files import field
from support.iceberg_table import EXISTING, START_MILLISECONDS


@pytest.mark.parametrize("current", [{}, *({"current-snapshot-id": none} for none in (-1, None))])
def test_an_empty_table_has_its_schema(table, expect, current):
    table.metadata |= current
    table.save()
    assert expect([]).table.column_names == ["id"]


@pytest.mark.parametrize("current", [7, 1.5, "one", [1], 10**30])
def test_a_damaged_current_snapshot_is_not_an_empty_table(table, refuse, current):
    table.commit(table.data([1]))
    table.metadata["current-snapshot-id"] = current
    table.save()
    refuse("current", "snapshot")


def test_snapshot_ids_that_are_one_double(table, expect):
    table.commit(table.data([1]))
    table.commit(table.data([2]))
    for snapshot in table.metadata["snapshots"]:
        snapshot["snapshot-id"] += 2**62
    table.metadata["current-snapshot-id"] += 2**62
    table.save()
    expect([1], at=2**62 + 1)
    expect([1, 2])


@pytest.mark.parametrize("name", ["a%20b", "a b", "a//b"])
def test_paths_are_used_as_written(table, expect, name):
    file = table.data([1], name=name, file_size_in_bytes=3)
    table.commit(file)
    expect([(1, file["file_path"])], columns="id,_file")


@pytest.mark.parametrize("style", ["v1", "no ids", "renamed", "wrapped"])
def test_forms_of_manifests(table, expect, kept, style):
    table.style = style
    table.set_spec((1, "truncate[10]", "long"))
    low = table.data([1, 2], 0)
    table.commit(low, table.data([11], 10), table.data([5], 0))
    table.style = "plain"
    old = table.manifests[0] | {"sequence_number": 0}
    expect([1, 2, 5, 11])
    assert kept("id < 3") == {low["file_path"]}
    table.manifests = [old]
    table.commit(table.equality([1], [1], 0))
    expect([2, 5, 11])


def test_a_version_1_table_that_lists_manifests_in_its_snapshot(table, expect):
    table.style = "v1"
    table.commit(table.data([1]))
    metadata, (snapshot,) = table.metadata, table.metadata["snapshots"]
    del snapshot["manifest-list"], snapshot["schema-id"], metadata["partition-specs"]
    del metadata["current-schema-id"]
    snapshot["manifests"] = [table.manifests[0]["manifest_path"]]
    metadata |= {"format-version": 1, "schema": metadata.pop("schemas")[0], "partition-spec": []}
    table.save()
    expect([1])


def test_deleted_entries_and_null_counts(table, expect):
    gone = table.data([1])
    table.commit(gone, table.data([2]))
    table.commit(removed=[gone])
    table.manifests[0] |= {"added_files_count": None, "existing_files_count": None}
    table.save()
    expect([2])


def test_a_carried_entry_without_a_sequence_number_cannot_meet_deletes(table, expect, refuse):
    file = table.data([1, 2])
    table.commit(file)
    table.manifests = [table.manifest([{"status": EXISTING, "data_file": file}])]
    table.commit()
    expect([1, 2])
    delete = table.equality([1], [1])
    table.commit(delete)
    refuse("sequence number", file["file_path"])
    table.manifests = [table.manifest([{"status": EXISTING, "data_file": delete}])]
    table.commit(table.data([1]))
    refuse("sequence number", delete["file_path"])


def test_travel_by_time_follows_the_log_after_a_rollback(table, expect, refuse):
    table.commit(table.data([1]))
    table.commit(table.data([2]))
    rollback = {"snapshot-id": 1, "timestamp-ms": START_MILLISECONDS + 5000}
    table.metadata["snapshot-log"].append(rollback)
    table.metadata["current-snapshot-id"] = 1
    table.save()
    expect([1, 2], as_of="2024-01-01T00:00:04.999")
    expect([1], as_of="2024-01-01T00:00:05")
    refuse("no snapshot as of", as_of="2024-01-01T00:00:00.999")


def test_a_branch_has_the_current_schema_and_a_tag_its_own(table, expect, refuse):
    table.commit(table.data([1]))
    table.set_schema(field(1, "key"))
    table.metadata["refs"] = {kind: {"snapshot-id": 1, "type": kind} for kind in ("branch", "tag")}
    table.commit(table.data([2]))
    expect([1], at="branch", where="key = 1")
    expect([1], at="tag", where="id = 1")
    refuse("missing", "branch, tag", at="missing")


def test_format_version_4(table, refuse):
    table.metadata["format-version"] = 4
    table.save()
    refuse("format version 4")


@pytest.mark.parametrize("level", ["snapshot", "manifest", "file"])
def test_encryption(tool, table, refuse, level):
    table.commit(table.data([1], key_metadata=b"key" if level == "file" else None))
    table.manifests[0]["key_metadata"] = b"key" if level == "manifest" else None
    table.metadata["snapshots"][0]["key-id"] = "key" if level == "snapshot" else None
    table.save()
    refuse("encryption")
    assert len(cli.listing(tool, "history", table.root)) == 1


@pytest.mark.parametrize("victim", ["manifest", "list"])
def test_avro_metadata_cut_after_its_header(table, refuse, victim):
    table.commit(table.data([1]))
    (snapshot,) = table.metadata["snapshots"]
    snapshot["summary"]["total-data-files"] = "1"
    table.save()
    paths = {"list": snapshot["manifest-list"], "manifest": table.manifests[0]["manifest_path"]}
    path = Path(paths[victim])
    content = path.read_bytes()
    marker = content[-16:]
    path.write_bytes(content[: content.index(marker)] + marker)
    refuse(path.name, "truncated")


def with_counts(table, total, added):
    summary = {"total-data-files": str(total), "added-data-files": str(added)}
    table.metadata["snapshots"][-1]["summary"] |= summary
    table.save()


@pytest.mark.parametrize("expired", [False, True])
def test_a_manifest_list_cut_between_two_blocks(table, refuse, expired):
    for row in range(40):
        table.commit(table.data([row]))
    del table.manifests[35:39]
    if expired:
        del table.metadata["snapshots"][:-1]
    with_counts(table, 40, 1)
    refuse("snap-40.avro", "truncated")


def test_a_total_that_the_writer_got_wrong(table, expect):
    table.commit(table.data([1]))
    with_counts(table, 7, 1)
    expect([1])
    table.commit(table.data([2]))
    with_counts(table, 8, 1)
    expect([1, 2])


@pytest.mark.parametrize("style", ["plain", "no ids"])
@pytest.mark.parametrize("stored", ["reversed", "one more", "renumbered"])
def test_partition_fields_are_not_found_by_position(table, expect, style, stored):
    table.style = style
    table.set_schema(field(1, "id"), field(2, "origin", "string"), field(3, "goal", "string"))
    table.set_spec((2, "identity", "string"), (3, "identity", "string"))
    file = table.data([(1, "AMS", "LIM")], "AMS", "LIM")
    origin, goal = table.partitions[-1]
    table.partitions[-1] = {
        "reversed": [goal, origin],
        "one more": [(1005, "more", "string"), origin, goal],
        "renumbered": [(1001, *goal[1:]), (1002, *origin[1:])],
    }[stored]
    file["partition"]["more"] = "x"
    table.commit(file)
    table.manifests[0]["partitions"] = None
    table.save()
    expect([(1, "AMS", "LIM")], where="origin = 'AMS'")


def test_a_manifest_that_lacks_a_partition_field(table, refuse):
    table.set_spec((1, "identity", "long"))
    table.partitions[-1] = [(1001, "other", "long")]
    table.commit(table.data([1], 1) | {"partition": {"other": 1}})
    refuse("lack the field p0")


def test_an_avro_data_file_cut_between_two_blocks(table, refuse):
    file = table.data(range(20_000), form="avro")
    table.commit(file)
    path = Path(file["file_path"])
    content = path.read_bytes()
    path.write_bytes(content[: content.rindex(content[-16:], 0, -16) + 16])
    refuse(path.name, "truncated")
