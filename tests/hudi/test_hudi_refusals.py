"""What the reader does not reproduce is refused by name."""

import struct

import pytest
from support import cli
from support import hudi_blocks as blocks


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("refused_schema_on_read", ["schema-on-read"]),
        ("refused_bootstrap", ["bootstrap"]),
        ("refused_payload_v6", ["custom", "PartialUpdateAvroPayload"]),
        ("refused_payload_v9", ["custom", "ReverseOrderHoodieRecordPayload"]),
        ("refused_update_mode", ["partial update mode", "IGNORE_DEFAULTS"]),
    ],
)
def test_tables_from_spark(tool, refuse, unpack, name, words):
    location = unpack(name) / "table"
    refuse(*words, location=location)
    refuse(*words, location=location, columns="id", where="id = 0")


@pytest.mark.parametrize(
    ("properties", "word"),
    [
        ({"table.version": 5}, "table versions"),
        ({"table.version": 10}, "table versions"),
        ({"table.base.file.format": "LANCE"}, "Lance"),
        ({"table.format": "iceberg"}, "table formats"),
    ],
)
def test_properties(table, refuse, properties, word):
    table.insert([(1, 1, "a")])
    table.configure(properties)
    refuse(word)


def test_a_custom_merger_is_refused_only_where_there_are_logs(tool, table, expect, refuse):
    strategy = "11111111-2222-3333-4444-555555555555"
    table.configure({"record.merge.mode": "CUSTOM", "record.merge.strategy.id": strategy})
    first = table.insert([(1, 1, "a")])
    expect([(1, 1, "a")])
    table.upsert([(1, 2, "b")])
    refuse("custom", strategy)
    refuse("custom", command="count")
    expect([(1, 1, "a")], at=first.instant)
    expect([(1, 1, "a")], read_optimized=True)
    assert len(cli.listing(tool, "history", table.root)) == 2


@pytest.mark.parametrize("block_version", [1, 2])
def test_kryo_delete_blocks(table, expect, refuse, block_version):
    first = table.insert([(1, 1, "a")])
    write = table.begin()
    content = struct.pack(">ii", block_version, 4) + b"\1\0[L"
    write.log(blocks.block(blocks.DELETE, {blocks.INSTANT: write.instant}, content)).end()
    refuse("Kryo", write.paths[0].name)
    expect([(1, 1, "a")], at=first.instant)


def test_an_unknown_type_of_block(table, refuse):
    table.insert([(1, 1, "a")])
    write = table.begin()
    write.log(write.data([(1, 2, "b")], kind=9)).end()
    refuse("log blocks of other types", write.paths[0].name)


def test_a_commit_range_needs_meta_columns(refuse, unpack):
    location = unpack("without_meta_columns") / "table"
    refuse("without meta fields", location=location, after="20000101000000000")


def test_changes_need_change_data_capture(table, refuse):
    first = table.insert([(1, 1, "a")])
    refuse("change data capture", command="changes", from_=first.instant)
