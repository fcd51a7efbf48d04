"""Files and tables that each pass one stated limit."""

import gzip
import json
import lzma
import struct
import zlib

import cramjam
import pyarrow as pa
from avro import avro_support as avro
from support import delta_log, hudi_table, iceberg_files, iceberg_table, thrift
from support import orc_builder as orc
from support import parquet_builder as parquet
from support.spark_answers import FIXTURES, extract

MIB = 1 << 20
HUGE = 2**31 - 1
ZSTD = 6
UNSUPPORTED, CORRUPT, LIMIT_EXCEEDED = 5, 6, 10


def sparse(path, start, hole, end):
    with path.open("wb") as file:
        file.write(start)
        file.truncate(len(start) + hole)
        file.seek(0, 2)
        file.write(end)
    return path


def parquet_footer(folder):
    return sparse(folder / "a.parquet", b"PAR1", 600 * MIB, struct.pack("<I", 599 * MIB) + b"PAR1")


def parquet_page(folder, size=HUGE):
    page = parquet.data_page(1, bytes(4), compress=cramjam.zstd.compress, overrides={2: size})
    chunk = parquet.Chunk([page._replace(body=bytes(page.body))], codec=ZSTD)
    column = parquet.leaf("x", parquet.INT32, parquet.REQUIRED)
    return parquet.build_column(folder / "a.parquet", column, 1, chunk)


def parquet_page_that_lies(folder):
    return parquet_page(folder, 1000 * MIB)


def parquet_nesting(folder):
    column = parquet.leaf("x", parquet.INT32, parquet.REQUIRED)
    for _ in range(3000):
        column = parquet.group("g", parquet.REQUIRED, column)
    return parquet.build(folder / "a.parquet", [column])


def parquet_fields(folder):
    count = 1_000_001
    footer = b"\x29\xfc" + bytes(thrift.varint(count)) + b"\x48\x01x\x00" * count + b"\0"
    return sparse(
        folder / "a.parquet", b"PAR1", 0, footer + struct.pack("<I", len(footer)) + b"PAR1"
    )


def parquet_fixed(folder):
    column = parquet.leaf("x", parquet.FIXED, overrides={2: 16 * MIB + 1})
    return parquet.build(folder / "a.parquet", [column])


def parquet_page_header(folder):
    page = parquet.data_page(1, bytes(4), overrides={15: bytes(65 * MIB)})
    column = parquet.leaf("x", parquet.INT32)
    return parquet.build_column(folder / "a.parquet", column, 1, parquet.Chunk([page]))


def orc_around(folder, footer, compression):
    last = orc.message({1: len(footer), **compression, 4: [0, 12], 8000: "ORC"})
    (folder / "a.orc").write_bytes(b"ORC" + footer + last + bytes([len(last)]))
    return folder / "a.orc"


def orc_footer(folder):
    """Chunks that really hold this much."""
    piece = zlib.compress(bytes(4 * MIB), wbits=-15)
    footer = ((len(piece) << 1).to_bytes(3, "little") + piece) * 300
    return orc_around(folder, footer, {2: 1, 3: 4 * MIB})


def orc_fields(folder):
    return orc_around(folder, orc.message({4: b""}) * 1_000_001, {2: 0})


def orc_properties(folder):
    return orc_around(folder, orc.message({5: b""}) * 1_000_001, {2: 0})


def avro_block(folder):
    start = avro.header(avro.record(x="long")) + avro.long(1, 600 * MIB)
    return sparse(folder / "a.avro", start, 600 * MIB, avro.SYNC)


def avro_block_that_inflates(folder):
    frames = bytes(cramjam.zstd.compress(bytes(16 * MIB))) * 128
    content = avro.header(avro.record(x="long"), "zstandard") + avro.block(100_000, frames)
    (folder / "a.avro").write_bytes(content)
    return folder / "a.avro"


def avro_items(folder):
    return avro.craft(folder / "a.avro", avro.record(x=avro.array("null")), avro.long(1 << 40, 0))


def avro_header(folder):
    start = b"Obj\1" + avro.long(1) + avro.sized(b"key") + avro.long(2000 * MIB)
    return sparse(folder / "a.avro", start, 2000 * MIB, avro.long(0) + avro.SYNC)


def avro_header_entries(folder):
    entries = avro.long(100_001) + (avro.sized(b"key") + avro.sized(b"")) * 100_001
    usual = avro.header(avro.record(x="long"))
    return sparse(folder / "a.avro", usual[:4] + entries, 0, usual[4:])


def avro_namespace(folder):
    schema = avro.record(x="long") | {"namespace": "n" * 4097}
    return avro.craft(folder / "a.avro", schema, avro.long(1))


def avro_xz_dictionary(folder):
    """The block's header is made to ask for 256 MiB, which the encoder would need 3 GB for."""
    stream = bytearray(lzma.compress(avro.long(1), preset=0))
    assert stream[12:16] == b"\x02\x00\x21\x01"
    stream[16] = 32
    stream[20:24] = struct.pack("<I", zlib.crc32(stream[12:20]))
    assert lzma.decompress(stream) == avro.long(1)
    start = avro.header(avro.record(x="long"), "xz")
    return sparse(folder / "a.avro", start, 0, avro.block(1, bytes(stream)))


def delta_line(folder):
    log = delta_log.Log(folder)
    sparse(log.path(0), b'{"metaData":{"id":"', 2000 * MIB, b'"}}\n')
    return folder


def delta_nesting(folder):
    kind = "long"
    for _ in range(120):
        kind = delta_log.struct(delta_log.field("x", kind))
    log = delta_log.Log(folder)
    log.commit(delta_log.protocol(), delta_log.metadata(delta_log.field("x", kind)))
    return folder


def fields_added_in_a_list(folder, rows=1, elements=2_000_000):
    """The file lacks a hundred decimals of each element, which are 1,600 bytes of nulls."""
    added = [delta_log.field(f"d{i}", "decimal(38,0)") for i in range(100)]
    element = delta_log.struct(delta_log.field("a"), *added)
    column = delta_log.field("x", {"type": "array", "elementType": element, "containsNull": True})
    values = pa.StructArray.from_arrays([pa.repeat(7, rows * elements)], ["a"])
    lists = pa.ListArray.from_arrays(range(0, len(values) + 1, elements), values)
    log = delta_log.Log(folder)
    log.commit(delta_log.protocol(), delta_log.metadata(column), log.add({"x": lists}))
    return folder


def json_nesting(folder):
    log = delta_log.Log(folder)
    log.path(0).write_text('{"metaData":' + "[" * 100_000 + "]" * 100_000 + "}\n")
    return folder


def iceberg_metadata(folder):
    return sparse(iceberg_table.Table(folder).save(), b"{", 2000 * MIB, b"}")


def iceberg_metadata_that_inflates(folder):
    path = iceberg_table.Table(folder).save()
    path.write_bytes(gzip.compress(b"{}")[:-4] + struct.pack("<I", HUGE))
    return path


def iceberg_fixed(folder):
    table = iceberg_table.Table(folder)
    table.set_schema(iceberg_files.field(1, "x", f"fixed[{16 * MIB + 1}]"))
    return table.save()


def hudi_commit(folder):
    table = hudi_table.Table(folder)
    table.insert([(1, 1, "a")])
    sparse(next(table.timeline.glob("*.deltacommit")), b"{", 2000 * MIB, b"}")
    return folder


def hudi_block_header(folder):
    table = hudi_table.Table(folder)
    table.insert([(1, 1, "a")])
    (path,) = table.upsert([(1, 2, "b")]).paths
    header = struct.pack(">5I", 1, 3, 1, 2, 2000 * MIB)
    size = len(header) + 2000 * MIB + 8 + 4 + 8
    start = b"#HUDI#" + struct.pack(">Q", size) + header
    sparse(path, start, 2000 * MIB + 12, struct.pack(">Q", size + 6))
    return folder


def hudi_commit_nesting(folder):
    table = hudi_table.Table(folder)
    table.insert([(1, 1, "a")])
    schema = avro.record("link", next=["null", "link"])
    avro.craft(
        next(table.timeline.glob("*.deltacommit")), schema, avro.long(1) * 200 + avro.long(0)
    )
    return folder


def hudi_delete(folder):
    table = hudi_table.Table(folder)
    table.insert([(1, 1, "a")])
    table.delete({"k" * MIB: None})
    return folder


def hudi_folders(folder):
    hudi_table.Table(folder).insert([(1, 1, "a")], "p/" * 40 + hudi_table.GROUP)
    return folder


def hudi_metadata_table(folder):
    return extract(FIXTURES, "hudi/metadata_compacted_v9", folder) / "table/.hoodie/metadata"


def hudi_hfile_block(folder):
    table = hudi_metadata_table(folder)
    for path in table.glob("*/*.hfile"):
        content = bytearray(path.read_bytes())
        start = content.index(b"FILEINF2")
        content[start + 12 : start + 16] = struct.pack(">I", 513 * MIB)
        path.write_bytes(content)
    return table


def hudi_metadata_types(folder):
    """Each union names the one before twice, so that the last expands to 2^20."""
    table = hudi_metadata_table(folder)
    kind = avro.record("r0", x="long")
    for level in range(20):
        kind = avro.record(f"r{level + 1}", x=[kind, avro.array(f"r{level}")])
    schema = avro.record(extraMetadata={"type": "map", "values": "string"})
    commit = {"extraMetadata": {"schema": json.dumps(kind)}}
    for path in table.glob(".hoodie/timeline/*_*commit"):
        avro.write(path, schema, [commit])
    return table


# Each writer, words of the refusal, and its status.
CASES = [
    (parquet_footer, "limit of 512 MiB", LIMIT_EXCEEDED),
    (parquet_fields, "limit of 1000000 fields", LIMIT_EXCEEDED),
    (parquet_fixed, "limit of 16 MiB", LIMIT_EXCEEDED),
    (parquet_page, "limit of 1 GiB", LIMIT_EXCEEDED),
    (parquet_page_header, "limit of 32 MiB", CORRUPT),
    (parquet_page_that_lies, "holds 4 bytes", CORRUPT),
    (parquet_nesting, "limit of 100", LIMIT_EXCEEDED),
    (orc_footer, "limit of 256 MiB", LIMIT_EXCEEDED),
    (orc_fields, "limit of 1,000,000 fields", LIMIT_EXCEEDED),
    (orc_properties, "limit of 1000000 properties", LIMIT_EXCEEDED),
    (avro_header, "limit of 64 MiB", LIMIT_EXCEEDED),
    (avro_header_entries, "limit of 100000 entries", LIMIT_EXCEEDED),
    (avro_namespace, "limit of 4096", LIMIT_EXCEEDED),
    (avro_block, "limit of 536870912", LIMIT_EXCEEDED),
    (avro_block_that_inflates, "limit of 536870912", LIMIT_EXCEEDED),
    (avro_xz_dictionary, "limit of 128 MiB", LIMIT_EXCEEDED),
    (avro_items, "limit of 1048576", LIMIT_EXCEEDED),
    (delta_line, "limit of 256 MiB", LIMIT_EXCEEDED),
    (delta_nesting, "limit of 100", LIMIT_EXCEEDED),
    (fields_added_in_a_list, "limit of 2 GiB", LIMIT_EXCEEDED),
    (json_nesting, "limit of 400", LIMIT_EXCEEDED),
    (iceberg_fixed, "limit of 16 MiB", UNSUPPORTED),
    (iceberg_metadata, "limit of 256 MiB", LIMIT_EXCEEDED),
    (iceberg_metadata_that_inflates, "limit of 1 GiB", LIMIT_EXCEEDED),
    (hudi_commit, "limit of 256 MiB", LIMIT_EXCEEDED),
    (hudi_commit_nesting, "limit of 100", LIMIT_EXCEEDED),
    (hudi_block_header, "limit of 128 MiB", LIMIT_EXCEEDED),
    (hudi_delete, "limit of 1 MiB", CORRUPT),
    (hudi_folders, "limit of 32", LIMIT_EXCEEDED),
    (hudi_hfile_block, "limit of 512 MiB", LIMIT_EXCEEDED),
    (hudi_metadata_types, "limit of 100000 types", LIMIT_EXCEEDED),
]
