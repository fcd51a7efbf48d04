"""Position deletes, deletion vectors and equality deletes, and what each applies to."""

from itertools import product
from pathlib import Path

import pytest
from support import cli
from support.iceberg_files import field, struct_of

ID, NAME = field(1, "id"), field(2, "name", "string")


def test_only_equality_deletes_spare_their_own_commit(tool, table, expect):
    first, second = table.data([1, 2]), table.data([3, 4])
    deletes = table.positions([(first, 0)]), table.vector(second, {0}), table.equality([1], [2, 4])
    table.commit(first, second, *deletes)
    expect([2, 4])
    table.commit(table.equality([1], [2]), table.data([2]))
    expect([2, 4])
    assert cli.count(tool, table.root) == 2


def test_no_delete_applies_to_newer_data(table, expect):
    file = table.data([1, 2, 3])
    table.commit(table.positions([(file, 0)]), table.vector(file, {1}), table.equality([1], [3]))
    table.commit(file)
    expect([1, 2, 3])


def test_deletes_need_the_same_spec_and_partition_unless_global(table, expect):
    table.set_schema(ID, NAME)
    everywhere = table.equality([1], [1])
    table.set_spec((2, "identity", "string"))
    a, b, null = (table.data(product(range(4), [name]), name) for name in ("a", "b", None))
    table.commit(a, b, null)
    local = table.equality([1], [2], None), table.positions([(a, 0), (b, 0)], "a")
    table.set_spec((2, "truncate[5]", "string"))
    table.commit(everywhere, *local, table.equality([1], [3], "a"))
    expect([(2, "a"), (3, "a"), (0, "b"), (2, "b"), (3, "b"), (0, None), (3, None)])
    expect([(2, "a"), (3, "a")], where="name = 'a'")


def test_a_vector_supersedes_position_deletes(tool, table, expect):
    first, second = table.data([1, 2, 3]), table.data([4, 5])
    table.commit(first, second)
    table.commit(table.positions([(first, 0), (second, 0)]))
    table.commit(table.vector(first, {1}))
    expect([(1, 0), (3, 2), (5, 1)], columns="id,_pos")
    assert cli.count(tool, table.root) == 3


def test_unsorted_and_repeated_positions_across_batches(table, expect):
    file = table.data(range(300))
    gone = [299, 0, 64, 63, 64, 128, 5000]
    table.commit(file, table.positions([(file, position) for position in gone]))
    expect(set(range(300)) - set(gone), batch_rows=64)


@pytest.mark.parametrize("strings", ["plain", "view", "dictionary"])
def test_null_matches_null_and_files_use_different_keys(table, expect, strings):
    table.set_schema(ID, NAME)
    table.commit(table.data([(1, None), (2, ""), (None, "a"), (None, "b"), (5, "c"), (6, "d")]))
    table.commit(table.equality([2], [None, "c"]), table.equality([1, 2], [(None, "a"), (6, "x")]))
    expect([(2, ""), (None, "b"), (6, "d")], strings=strings)
    expect([6], columns="id", where="name >= 'c'", strings=strings)


@pytest.mark.parametrize("deleted", [0, None])
@pytest.mark.parametrize(("kind", "top"), [("int", 2**31), ("long", 2**63)])
def test_one_integer_key_tells_null_from_zero(table, expect, kind, top, deleted):
    keys = [None, -top, top - 1, top // 2, *range(-150, 150)]
    gone = [deleted, -top, *range(-149, 150, 3)]
    table.set_schema(field(1, "id", kind))
    table.commit(table.data(keys))
    table.commit(table.equality([1], gone))
    expect([key for key in keys if key not in gone])


def test_other_columns_of_an_equality_delete_count_for_nothing(table, expect):
    table.set_schema(ID, NAME)
    table.commit(table.data([(1, "a"), (2, "a")]))
    table.commit(table.equality([1], [(1, "z")], fields=[ID, NAME]))
    expect([(2, "a")], where="name = 'a'")


@pytest.mark.parametrize("later", [[field(1, "renamed")], [], [field(3, "id")]])
def test_a_key_that_was_renamed_and_promoted_or_dropped(table, expect, later):
    table.set_schema(field(1, "id", "int"), NAME)
    table.commit(table.data([(1, "a"), (2, "b"), (None, "c")]))
    table.commit(table.equality([1], [1]))
    table.set_schema(*later, NAME)
    table.save()
    expect(["b", "c"], columns="name")


def test_a_key_that_older_files_lack(table, expect):
    table.commit(table.data([1]))
    table.set_schema(ID, NAME, field(3, "level", initial_default=7))
    table.commit(table.data([(2, "a", 8), (3, None, 9)]))
    table.commit(table.equality([3], [7]))
    expect([2, 3], columns="id")
    table.commit(table.equality([2], [None]))
    expect([2], columns="id")


def test_keys_inside_one_struct(table, expect):
    inner = field(2, "s", struct_of(field(3, "a"), field(4, "b")))
    table.set_schema(ID, inner)
    table.commit(table.data([(1, {"a": 1, "b": 1}), (2, {"a": 1, "b": 2}), (3, None)]))
    table.commit(table.equality([3, 4], [{"a": 1, "b": 1}, None], fields=[inner]))
    expect([(2, {"a": 1, "b": 2})])
    expect([2], columns="id")


def test_float_keys_compare_as_java_does(table, expect):
    table.set_schema(field(1, "x", "double"))
    table.commit(table.data([0.0, -0.0, float("nan"), 1.0]))
    table.commit(table.equality([1], [0.0, float("nan")]))
    expect([-0.0, 1.0])


def test_mixed_file_formats(table, expect):
    forms = "parquet", "orc", "avro"
    data = [table.data(range(10 * i, 10 * i + 3), form=form) for i, form in enumerate(forms)]
    table.commit(*data)
    table.commit(
        *(table.positions([(data[i - 1], 0)], form=form) for i, form in enumerate(forms)),
        *(table.equality([1], [10 * i + 1], form=form) for i, form in enumerate(forms)),
    )
    table.set_schema(field(1, "renamed"))
    table.save()
    expect([2, 12, 22])


def test_many_upserts_read_each_delete_file_once(tool, table):
    commits, keys = 500, 200
    entries = [[], []]
    for number in range(commits):
        batch = range(number * keys, (number + 1) * keys)
        older = range(batch.start - keys + 1, batch.start)
        for listed, file in zip(
            entries, (table.data(batch), table.equality([1], older)), strict=True
        ):
            listed.append({"status": 0, "sequence_number": number + 1, "data_file": file})
    table.manifests = [table.manifest(listed) for listed in entries]
    table.commit()
    scan = cli.scan(tool, table.root)
    total = commits * keys
    wanted = {*range(0, total, keys), *range(total - keys, total)}
    assert sorted(scan.table["id"].to_pylist()) == sorted(wanted)
    assert scan.metrics["bytes_read"] < 2 * sum(p.stat().st_size for p in table.root.rglob("*.*"))


def test_a_shared_position_delete_file_is_read_once(tool, table):
    data = [table.data([i, -1]) for i in range(20)]
    table.commit(*data)
    table.commit(table.positions([(file, 1) for file in data]))
    before, after = (cli.scan(tool, table.root, at=at) for at in (1, 2))
    assert sorted(after.table["id"].to_pylist()) == list(range(20))
    assert 0 < after.metrics["requests"] - before.metrics["requests"] < 10


@pytest.mark.parametrize("damage", ["checksum", "count", "offset", "size", "missing"])
def test_a_damaged_vector(table, refuse, damage):
    file = table.data([1, 2])
    members = {
        "count": {"record_count": 2},
        "offset": {"content_offset": None},
        "size": {"content_size_in_bytes": 2**60},
    }
    vector = table.vector(file, {0}, **members.get(damage, {}))
    table.commit(file, vector)
    path = Path(vector["file_path"])
    content = bytearray(path.read_bytes())
    if damage == "checksum":
        content[vector["content_offset"] + vector["content_size_in_bytes"] - 1] ^= 1
        path.write_bytes(content)
    if damage == "missing":
        path.unlink()
    refuse(path.name)


@pytest.mark.parametrize(("ids", "cause"), [([], "equality_ids"), ([9], "field id 9")])
def test_an_equality_delete_without_a_usable_key(table, refuse, ids, cause):
    table.commit(table.data([1]))
    table.commit(table.equality(ids, [1], fields=[ID]))
    refuse(cause)


@pytest.mark.parametrize("lie", ["swapped", "narrow", "cut"])
def test_position_deletes_whose_path_bounds_lie(table, expect, lie):
    files = [table.data([n, n + 1], name=name) for n, name in ((0, "a"), (2, "b"), (4, "c"))]
    a, b, c = (file["file_path"].encode() for file in files)
    ends = {"swapped": (c, a), "narrow": (a, b), "cut": (a[:16], c[:16])}[lie]
    lower, upper = ([{"key": 2147483546, "value": end}] for end in ends)
    table.commit(*files)
    deleted = [(file, 0) for file in files]
    table.commit(table.positions(deleted, lower_bounds=lower, upper_bounds=upper))
    expect([1, 3, 5])
