"""Which log files make up a version, and which data files those leave live."""

import json
import uuid

import pytest
from support import cli
from support.delta_log import (
    FILE_FIELDS,
    add_of,
    changed,
    field,
    legacy_protocol,
    lines,
    metadata,
    protocol,
    remove,
)
from support.delta_vectors import inline

START = (protocol("deletionVectors", "v2Checkpoint"), metadata())
BLOCK_BYTES = 512 << 10


@pytest.fixture
def live(log):
    """Commits versions 0 to 3, and returns the adds that are live then: ids 0, 2 and 3."""
    adds = [log.add_ids(i) for i in range(4)]
    log.commit(*START, adds[0])
    log.commit(adds[1])
    log.commit(adds[2], remove(adds[1]))
    log.commit(adds[3])
    return [adds[0], *adds[2:]]


def part_path(log, part, parts):
    return log.path(log.version, f"checkpoint.{part:010}.{parts:010}.parquet")


def compaction_path(log, first, last):
    return log.path(first, f"{last:020}.compacted.json")


def write_classic(log, adds):
    log.checkpoint(*START, *adds, {"remove": {"path": "part-1.parquet"}})


def write_old(log, adds):
    log.checkpoint(*START, *adds, add_fields={"path": FILE_FIELDS["path"]})


def write_parts(log, adds):
    log.checkpoint(*adds[:2], START[1], path=part_path(log, 1, 2))
    log.checkpoint(START[0], *adds[2:], path=part_path(log, 2, 2))


def write_sidecars(log, adds):
    log.checkpoint(*adds[:1], path=log.folder / "_sidecars" / "a b.parquet")
    second = log.checkpoint(*adds[1:], path=log.folder / "_sidecars" / "c.parquet")
    sidecars = [{"sidecar": {"path": path}} for path in ("a%20b.parquet", second.as_uri())]
    return [{"checkpointMetadata": {"version": log.version}}, *START, *sidecars]


def write_v2_parquet(log, adds):
    path = log.path(log.version, f"checkpoint.{uuid.uuid4()}.parquet")
    log.checkpoint(*write_sidecars(log, adds), path=path)


def write_v2_json(log, adds):
    path = log.path(log.version, f"checkpoint.{uuid.uuid4()}.json")
    path.write_text(lines(*write_sidecars(log, adds)))


def write_v2_json_without_sidecars(log, adds):
    log.path(log.version, f"checkpoint.{uuid.uuid4()}.json").write_text(lines(*START, *adds))


@pytest.mark.parametrize(
    "write",
    [
        write_classic,
        write_old,
        write_parts,
        write_v2_parquet,
        write_v2_json,
        write_v2_json_without_sidecars,
    ],
)
def test_each_kind_of_checkpoint(log, live, expect, write):
    write(log, live)
    log.delete_commits(0, 1, 2)
    log.commit(remove(live[1]), log.add_ids(4))
    expect([0, 2, 3], at=3)
    expect([3, 4], where="id > 0")


def test_a_missing_sidecar(log, live, refuse):
    write_v2_json(log, live)
    (log.folder / "_sidecars" / "c.parquet").unlink()
    refuse("c.parquet")


@pytest.mark.parametrize("write", [write_v2_parquet, write_v2_json])
def test_a_sidecar_that_names_itself(log, live, refuse, write):
    write(log, live)
    log.checkpoint({"sidecar": {"path": "c.parquet"}}, path=log.folder / "_sidecars" / "c.parquet")
    refuse("c.parquet names a sidecar")


@pytest.mark.parametrize(
    "hint", [None, "", "{", '{"version":1}', '{"version":3}', '{"version":4}', '{"version":99}']
)
def test_last_checkpoint_is_only_a_hint(log, live, expect, hint):
    log.checkpoint(*START, *live)
    log.commit(log.add_ids(4))
    log.delete_commits(0)
    if hint is not None:
        (log.folder / "_last_checkpoint").write_text(hint)
    expect([0, 2, 3, 4])


def test_a_checkpoint_that_lacks_a_part(log, live, expect, refuse):
    log.checkpoint(*START, live[0], path=part_path(log, 1, 2))
    log.point_at_checkpoint(3)
    expect([0, 2, 3])
    log.delete_commits(0, 1, 2)
    refuse("checkpoint of version 3 lacks a part")


def test_a_checkpoint_without_its_footer(log, live, expect, refuse):
    path = log.checkpoint(*START, *live)
    path.write_bytes(path.read_bytes()[:-20])
    log.point_at_checkpoint(3)
    assert path.name in expect([0, 2, 3]).warnings
    log.delete_commits(0)
    refuse("damaged", path.name)


def test_a_missing_commit(log, live, expect, refuse):
    log.checkpoint(*START, *live)
    log.point_at_checkpoint(3)
    log.commit()
    log.commit(log.add_ids(5))
    log.delete_commits(4)
    refuse("commit 4")
    expect([0, 2, 3], at=3)


def test_files_that_are_not_the_log(log, live, expect):
    stray = lines(remove(live[0]))
    for name in (f".{4:020}.json.crc", f"{4:020}.json.tmp", "4.json", f"_commit_{4:020}.json"):
        (log.folder / name).write_text(stray)
    (log.folder / "_staged_commits").mkdir()
    (log.folder / "_staged_commits" / f"{4:020}.{uuid.uuid4()}.json").write_text(stray)
    expect([0, 2, 3])


def test_other_forms_of_json(log, expect):
    actions = [*START, log.add_ids(1), {"add": None, "txn": {"appId": "a", "version": 1}}]
    log.path(0).write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, actions)))
    expect([1])


def test_a_torn_commit(log, live, refuse):
    log.path(2).write_bytes(log.path(2).read_bytes()[:-9])
    refuse("version 2", log.path(2).name)


def test_a_removed_file_can_come_back(log, live, expect):
    log.commit(remove(live[0]))
    log.commit(live[0], live[1])
    expect([0, 2, 3])
    expect([2, 3], at=4)


def test_a_remove_may_write_the_path_differently(log, expect):
    adds = [log.add_ids(i, name=f"a b{i}.parquet", path=f"a%20b{i}.parquet") for i in range(4)]
    log.commit(*START, *adds)
    forms = ["a b0.parquet", f"{log.root}/a%20b1.parquet", f"file:{log.root}/a%20b2.parquet"]
    log.commit(*(remove(adds[0], path=path) for path in forms))
    expect([3])


def test_compaction_stands_for_its_commits(tool, log, live, expect):
    compaction_path(log, 1, 3).write_text(lines(remove(add_of("part-1.parquet")), *live[1:]))
    expect([0, 2, 3])
    expect([0, 1], at=1)
    log.path(2).write_text("never read")
    assert sorted(cli.read(tool, log.root)["id"].to_pylist()) == [0, 2, 3]


def test_compaction_that_reaches_before_the_checkpoint(log, live, expect):
    log.checkpoint(*START, *live)
    log.commit(remove(live[0]))
    compaction_path(log, 2, 4).write_text(lines(*live[1:], remove(live[0])))
    expect([2, 3])


def test_the_first_action_of_an_unreconciled_compaction_wins(log, live, expect):
    log.commit(remove(live[0]), remove(live[1]))
    log.commit(live[0])
    newest_first = [live[0], remove(live[0]), remove(live[1]), live[2], live[1]]
    compaction_path(log, 3, 5).write_text(lines(*newest_first))
    expect([0, 3])


def filler(size):
    """An action that no reader knows, on a line of this many bytes."""
    return {"filler": "x" * (size - len(lines({"filler": ""})))}


@pytest.mark.parametrize("shift", [-30, -2, -1, 0, 1, 2])
def test_a_line_at_the_edge_of_a_block(log, kept, shift):
    before = [*START, add_of("before")]
    log.commit(*before, filler(BLOCK_BYTES + shift - len(lines(*before))), add_of("edge"))
    assert kept() == ["before", "edge"]


def test_a_line_of_many_blocks_is_not_read_once_for_each(log, expect):
    size = 40 * BLOCK_BYTES
    log.commit(*START, log.add_ids(1), filler(size), log.add_ids(2))
    assert expect([1, 2]).metrics["bytes_read"] < 5 * size


@pytest.mark.parametrize("threads", [1, 4])
def test_large_commits(log, kept, threads):
    adds = [add_of(f"{i:05}-{'x' * (i % 150)}") for i in range(9000)]
    log.commit(*adds[:4500], *START, *adds[4500:])
    marked = [changed(add, deletionVector=inline([0])) for add in adds]
    log.commit(*marked[0::3], *map(remove, adds), *marked[1::3])
    assert log.path(1).stat().st_size > 4 * BLOCK_BYTES
    paths = [add["add"]["path"] for add in adds]
    assert kept(threads=threads, at=0) == paths
    assert kept(threads=threads) == sorted(paths[0::3] + paths[1::3])


@pytest.mark.parametrize("distance", [100, 2 * BLOCK_BYTES])
def test_a_file_removed_and_then_added_by_one_commit(log, live, expect, distance):
    log.commit(remove(live[0]), filler(distance), live[0])
    expect([0, 2, 3])


def test_a_file_added_and_then_removed_by_one_commit(log, live, expect, refuse):
    """The protocol forbids it. Spark lets the later line win."""
    add = log.add_ids(4)
    log.commit(add, remove(add))
    expect([0, 2, 3])
    log.commit(add, filler(2 * BLOCK_BYTES), remove(add))
    refuse("version 5", "adds a file and then removes it")


def write_checksum(log, version, *actions):
    bodies = {"protocol": actions[0]["protocol"], "metadata": actions[1]["metaData"]}
    log.path(version, "crc").write_text(json.dumps({"numMetadata": 1, "numProtocol": 1} | bodies))


def test_a_checksum_file_spares_the_search_for_metadata(tool, log, live, expect):
    write_checksum(log, 2, *START)
    expect([0, 2, 3])
    log.path(1).write_text("never read")
    assert [column["name"] for column in cli.listing(tool, "schema", log.root)] == ["id"]


def test_a_commit_overrides_an_older_checksum_file(log, live, expect):
    write_checksum(log, 3, *START)
    log.commit(metadata(field("id"), field("new")))
    log.commit()
    expect([(0, None), (2, None), (3, None)])


@pytest.mark.parametrize(
    "content", [b"", b"\0\xff", b"[]", b'{"numFiles":3}', b'{"protocol":{},"metadata":{}}']
)
def test_a_useless_checksum_file_is_ignored(log, live, expect, content):
    log.path(3, "crc").write_bytes(content)
    expect([0, 2, 3])


def test_a_long_log_is_read_from_its_checkpoint(tool, log):
    start = (legacy_protocol(1, 2), metadata())
    first = log.add_ids(1)
    log.commit(*start, first)
    log.commit({"commitInfo": {}})
    for log.version in range(2, 20_000):
        log.path(log.version).hardlink_to(log.path(1))
    log.checkpoint(*start, first)
    log.point_at_checkpoint(log.version)
    log.commit(log.add_ids(2))
    scan = cli.scan(tool, log.root)
    assert sorted(scan.table["id"].to_pylist()) == [1, 2]
    assert scan.metrics["requests"] <= 20


def test_the_schema_needs_no_list_of_files(tool, log, live):
    write_v2_parquet(log, live)
    log.delete_commits(0, 1, 2, 3)
    for sidecar in (log.folder / "_sidecars").iterdir():
        sidecar.unlink()
    assert [column["name"] for column in cli.listing(tool, "schema", log.root)] == ["id"]


def test_a_limit_reads_few_commits(tool, log):
    add = log.add_ids(1)
    for i in range(300):
        log.commit(changed(add, path=f"old-{i}"))
    log.commit(*START, add)
    scan = cli.scan(tool, log.root, limit=1, threads=1)
    assert scan.table["id"].to_pylist() == [1]
    assert scan.metrics["requests"] <= 20


@pytest.mark.parametrize(
    ("indent", "between"), [(2, "\n"), (0, "\r\n\n"), (1, ""), (None, " "), (None, "\n\t")]
)
def test_any_white_space_in_a_commit(tool, log, expect, kept, indent, between):
    def commit(*actions):
        log.commit()
        texts = [json.dumps(action, indent=indent, separators=(",", ":")) for action in actions]
        log.path(log.version).write_text(between.join(texts))

    first = log.add_ids(0)
    log.commit(protocol(), metadata(), first)
    commit(remove(first), log.add_ids(1, tags={"}{": '\\"}'}), metadata(field("id"), field("b")))
    expect([(1, None)])
    # Enough for several of the blocks that a commit is cut into.
    names = [f"file-{i}" for i in range(6000)]
    commit(*(add_of(name, other=[{}, {"a": "x" * 200}, {}]) for name in names))
    assert kept() == sorted([*names, "part-1.parquet"])


@pytest.mark.parametrize("shift", range(-3, 4))
def test_an_action_that_ends_at_the_edge_of_a_block(log, kept, shift):
    log.commit(protocol(), metadata())
    slack = BLOCK_BYTES + shift - len(lines(add_of("a", other="")))
    log.commit(add_of("a", other="x" * slack), add_of("b"), add_of("c"))
    assert kept() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("feature", "key"),
    [
        ("coordinatedCommits-preview", "delta.coordinatedCommits.commitCoordinator-preview"),
        ("coordinatedCommits", "delta.coordinatedCommits.commitCoordinator"),
        ("managedCommit", "delta.managedCommit.commitOwner"),
        ("managedCommit-preview", "delta.managedCommit.commitOwner-preview"),
    ],
)
def test_commits_that_a_coordinator_may_hold(tool, log, expect, refuse, feature, key):
    start = protocol(writer=(feature,)), metadata(properties={key: "dynamodb"})
    log.commit(*start, log.add_ids(0))
    for options in ({}, {"as_of": "2999-01-01"}, {"after": 0}, {"command": "count"}):
        refuse("coordinator", "dynamodb", "--at", **options)
    assert cli.refusal(tool, log.root).endswith(f"\n  lakescan read {log.root} --at 0\n")
    assert len(cli.listing(tool, "history", log.root)) == 1
    expect([0], at=0)
    log.commit(metadata(), log.add_ids(1))
    expect([0, 1])
    expect([0, 1], from_=0)
