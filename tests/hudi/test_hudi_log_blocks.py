"""Which blocks of a slice's logs count, in what order, and what damage does."""

from contextlib import closing

import pytest
from support import hudi_blocks as blocks
from support.library import Library


@pytest.fixture
def version():
    """Only here do blocks of several instants share a file's name."""
    return 6


@pytest.fixture(autouse=True)
def first(table):
    table.order_by_event_time(False)
    return table.insert([(1, 0, "base"), (2, 0, "base")])


def names(*values):
    return [(key, 0, name) for key, name in enumerate(values, 1) if name]


def test_a_rollback_cancels_blocks_in_any_earlier_file(table, expect):
    cancelled = table.begin()
    cancelled.log(cancelled.data(names("lost")) + cancelled.deletes({2: None})).end()
    table.upsert([(3, 0, "kept")])
    rollback = table.begin("rollback")
    rollback.log(blocks.rollback(rollback.instant, cancelled.instant))
    expect(names("base", "base", "kept"))


def test_a_rollback_spares_the_blocks_after_it(table, expect):
    write = table.begin()
    again = blocks.rollback(write.instant, write.instant) + write.data(names(None, "again"))
    write.log(write.data(names("lost")) + again).end()
    expect(names("base", "again"))


def test_a_compacted_block_stands_where_its_last_part_stood(table, expect):
    parts = [table.upsert(names("one", "one")), table.upsert([(9, 0, "dropped")])]
    table.upsert(names("between"))
    compacted = ",".join(part.instant for part in parts)
    inner = table.upsert(names("inner", "inner"), header={blocks.COMPACTED: compacted})
    expect(names("between", "inner"))
    table.upsert(names("outer", "outer"), header={blocks.COMPACTED: inner.instant})
    expect(names("between", "outer"))
    expect([*names("one", "one"), (9, 0, "dropped")], at=parts[1].instant)


def test_a_retried_task_adds_no_rows(table, expect):
    write = table.begin()
    for attempt in range(2):
        header = {blocks.ATTEMPT: f"{attempt},0"}
        write.log(write.data(names("new", None, "added"), header=header), token=f"0-1-{attempt}")
    write.end()
    expect(names("new", "base", "added"))


@pytest.mark.parametrize("version", [6, 9])
def test_log_numbers_compare_as_numbers(table, expect):
    write = table.begin()
    for number in range(1, 12):
        write.log(write.data(names(f"log {number}")))
    write.end()
    expect(names("log 11", "base"))


def test_unknown_headers_are_passed_over(table, expect):
    table.upsert(names("new"), header={77: "from the future"})
    expect(names("new", "base"))


def test_the_content_of_dead_blocks_is_not_read(table, expect):
    failed = table.begin()
    header = {blocks.INSTANT: failed.instant, blocks.SCHEMA: "no schema"}
    write = table.begin()
    good = write.data(names("new"))
    write.log(
        blocks.block(blocks.AVRO, header, b"\xff" * (8 << 20)) + good, written=len(good)
    ).end()
    assert expect(names("new", "base")).metrics["bytes_read"] < 2 << 20


@pytest.mark.parametrize("harmless", [b"", b"#HU"])
def test_an_empty_file_or_a_stub_hides_nothing(table, expect, harmless):
    write = table.begin()
    good = write.data(names("new"))
    write.log(b"", written=0).log(good + harmless, written=len(good))
    write.log(write.data(names(None, "new"))).end()
    assert expect(names("new", "new"), strict=True).metrics["corrupt_blocks"] == 0


DAMAGE = {
    "cut in the content": lambda block: block[:-30],
    "cut in the length": lambda block: block[:9],
    "wrong trailer": lambda block: block[:-1] + b"\0",
    "huge length": lambda block: block[:6] + b"\x7f" + block[7:],
    "negative length": lambda block: block[:6] + b"\xff" + block[7:],
    "followed by garbage": lambda block: block + b"garbage",
}


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_corrupt_block_is_skipped_up_to_the_next(table, expect, refuse, damage, last):
    write = table.begin()
    good, bad = write.data(names(None, "new")), DAMAGE[damage](write.data(names("lost")))
    write.log(good + bad if last else bad + good, written=len(good))
    write.log(write.data([(3, 0, "next")])).end()
    for engine in ("reference", "native"):
        scan = expect(names("base", "new", "next"), engines=[engine])
        assert scan.metrics["corrupt_blocks"] == 1
        assert write.paths[0].name in scan.warnings
    refuse("corrupt", write.paths[0].name, strict=True)


LOSSES = {
    **{name: lambda a, b, harm=harm: a + harm(b) for name, harm in DAMAGE.items()},
    "emptied": lambda a, b: b"",
    "cut between blocks": lambda a, b: a,
    "type zeroed": lambda a, b: a[:18] + bytes(4) + a[22:] + b,
    "first block zeroed": lambda a, b: a[:6] + bytes(len(a) - 6) + b,
}


@pytest.mark.parametrize("version", [6, 8, 9])
@pytest.mark.parametrize("loss", [*LOSSES, "removed"])
def test_a_lost_block_of_a_completed_commit_is_an_error(table, expect, refuse, first, loss):
    write = table.begin()
    pair = write.data(names("new")), write.deletes({2: None})
    (path,) = write.log(b"".join(pair)).end().paths
    table.upsert([(3, 0, "later")], "f1-0")
    if loss == "removed":
        path.unlink()
    else:
        path.write_bytes(LOSSES[loss](*pair))
    for options in ({}, {"columns": "id"}, {"skip_merge": True}, {"after": first.bound}):
        refuse(path.name, **options)
    refuse(path.name, command="count")
    expect(names("base", "base"), at=first.instant)
    expect(names("base", "base"), read_optimized=True)


def test_each_commit_that_appended_to_a_log_must_be_there(table, expect, refuse):
    one = table.upsert(names("one"))
    (path,) = one.paths
    two = table.begin()
    appended = two.data(names("two"))
    two.log(appended).paths[0].unlink()
    two.stats[""][0]["path"] = path.name
    two.end()
    refuse(path.name, two.instant)
    expect(names("one", "base"), at=one.instant)
    path.write_bytes(path.read_bytes() + appended)
    expect(names("two", "base"))


@pytest.mark.parametrize("says", [{"totalWriteBytes": 0}, {"numWrites": 0, "numDeletes": 0}])
def test_a_commit_may_list_what_a_failed_task_left(table, expect, says):
    write = table.begin()
    block = write.data(names("new"))
    write.log(block[:-30]).log(block).stats[""][0] |= says
    write.end()
    expect(names("new", "base"))


def test_a_commit_without_sizes_needs_one_whole_block(table, refuse):
    write = table.begin()
    del write.log(write.data(names("new"))[:-30]).stats[""][0]["totalWriteBytes"]
    refuse(write.end().paths[0].name)


@pytest.mark.parametrize("version", [6, 9])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_block_of_an_archived_commit_is_an_error(table, refuse, first, damage):
    write = table.upsert(names("new"))
    table.upsert(names(None, "later"))
    table.archive([first, write])
    (path,) = write.paths
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    refuse(path.name, "damaged")


@pytest.mark.parametrize("kept", [9, -30])
def test_a_torn_block_that_was_rolled_back_long_ago_is_skipped(table, expect, first, kept):
    failed = table.begin()
    failed.log(failed.data(names("lost"))[:kept]).forget()
    rollback = table.begin("rollback")
    rollback.log(blocks.rollback(rollback.instant, failed.instant)).forget()
    table.upsert(names(None, "later"))
    table.archive([first])
    expect(names("base", "later"))


@pytest.mark.ctypes
def test_damage_is_found_through_a_serialized_split(build, table):
    (path,) = table.upsert(names("new")).paths
    path.write_bytes(path.read_bytes()[:-30])
    with closing(Library(build)) as library:
        (split,) = library.scan(table.root).splits()
        with pytest.raises(Exception, match=path.name):
            library.scan_split(split).read()


def test_the_search_for_a_block_crosses_read_buffers(table, expect):
    write = table.begin()
    torn = write.data(names("lost"))[:40]
    gaps = [(1 << power) - len(torn) - 3 for power in (12, 16, 20)]
    rows = [(3 + number, 0, "found") for number in range(len(gaps))]
    for gap, row in zip(gaps, rows, strict=True):
        good = write.data([row])
        write.log(torn + bytes(gap) + good, written=len(good))
    write.end()
    assert expect(names("base", "base") + rows).metrics["corrupt_blocks"] == len(gaps)


def test_each_corrupt_block_costs_a_small_read(table, expect):
    """Each frame is 14 bytes, and claims to end 1 MiB further on."""
    write = table.begin()
    frames = (blocks.MAGIC + (1 << 20).to_bytes(8, "big")) * 100
    good = write.data(names("new"))
    write.log(frames + bytes(2 << 20) + good, written=len(good)).end()
    metrics = expect(names("new", "base")).metrics
    assert metrics["corrupt_blocks"] == 100
    assert metrics["bytes_read"] < 10 << 20


def test_a_file_that_is_no_log_is_an_error(table, refuse):
    write = table.begin().log(b"this is not a log file").end()
    refuse(write.paths[0].name)


@pytest.mark.parametrize("count", [0, 2, 2**31 - 1])
def test_a_wrong_record_count_is_an_error(table, refuse, count):
    write = table.begin()
    block = write.data(names("new"))
    start = block.rindex(b"\0\0\0\3\0\0\0\1") + 4
    write.log(block[:start] + count.to_bytes(4) + block[start + 4 :]).end()
    refuse(write.paths[0].name)
