"""Past a stated limit comes a refusal that names it, even with only 1 GB of address space."""

import gzip
import struct
import subprocess
import zlib

import cramjam
import pyarrow as pa
import pytest
from avro import avro_support as avro
from support import delta_log, hudi_table, iceberg_files, iceberg_table
from support import orc_builder as orc
from support import parquet_builder as parquet

MIB = 1 << 20
HUGE = 2**31 - 1
ZSTD = 6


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


def orc_footer(folder):
    """Chunks that really hold this much."""
    piece = zlib.compress(bytes(4 * MIB), wbits=-15)
    footer = ((len(piece) << 1).to_bytes(3, "little") + piece) * 300
    last = orc.message({1: len(footer), 2: 1, 3: 4 * MIB, 4: [0, 12], 8000: "ORC"})
    (folder / "a.orc").write_bytes(b"ORC" + footer + last + bytes([len(last)]))
    return folder / "a.orc"


def avro_block(folder):
    start = avro.header(avro.record(x="long")) + avro.long(1, 600 * MIB)
    return sparse(folder / "a.avro", start, 600 * MIB, avro.SYNC)


def avro_block_that_inflates(folder):
    frames = bytes(cramjam.zstd.compress(bytes(16 * MIB))) * 128
    content = avro.header(avro.record(x="long"), "zstandard") + avro.block(1, frames)
    (folder / "a.avro").write_bytes(content)
    return folder / "a.avro"


def avro_items(folder):
    return avro.craft(folder / "a.avro", avro.record(x=avro.array("null")), avro.long(1 << 40, 0))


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


@pytest.fixture(scope="module")
def capped(tool):
    """A sanitizer maps terabytes, so there the cap is on each allocation."""
    sanitized = b"__asan_init" in tool.read_bytes()
    cap = 'export ASAN_OPTIONS="$ASAN_OPTIONS:max_allocation_size_mb=1000"'
    return ["sh", "-c", f'{cap if sanitized else "ulimit -v 976562"}; exec "$@"', "-", tool]


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (parquet_footer, "limit of 512 MiB"),
        (parquet_page, "limit of 1 GiB"),
        (parquet_page_that_lies, "holds 4 bytes"),
        (parquet_nesting, "limit of 100"),
        (orc_footer, "limit of 256 MiB"),
        (avro_block, "limit of 536870912"),
        (avro_block_that_inflates, "536870912"),
        (avro_items, "limit of 1048576"),
        (delta_line, "limit of 256 MiB"),
        (delta_nesting, "limit of 100"),
        (fields_added_in_a_list, "limit of 2 GiB"),
        (json_nesting, "limit of 400"),
        (iceberg_metadata, "limit of 256 MiB"),
        (iceberg_metadata_that_inflates, "limit of 1 GiB"),
        (hudi_commit, "limit of 256 MiB"),
        (hudi_block_header, "limit of 128 MiB"),
    ],
)
def test_a_file_past_a_limit(capped, tmp_path, write, words):
    command = [*capped, "read", write(tmp_path), "--threads", "1", "--format", "none"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1, done.stderr
    assert words in done.stderr


def test_fields_added_in_a_list_shorten_the_batches(capped, tmp_path):
    table = fields_added_in_a_list(tmp_path, rows=100, elements=8000)
    command = [*capped, "read", table, "--threads", "1", "--format", "none", "--metrics"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert '"rows":100,' in done.stderr


def delta_partition_column_repeated(folder):
    column = delta_log.field("p", "long", {"delta.generationExpression": " " * MIB})
    metadata = delta_log.metadata(delta_log.field("id"), column, partition_by=("p",) * 2000)
    log = delta_log.Log(folder)
    log.commit(delta_log.protocol(), metadata, log.add_ids(7, partitionValues={"p": "1"}))
    return folder


def iceberg_partition_sources_dropped(folder):
    table = iceberg_table.Table(folder)
    dropped = range(2, 2002)
    table.set_schema(*(iceberg_files.field(i, f"{i:01000}") for i in dropped))
    table.set_schema(iceberg_files.field(1, "id"))
    table.set_spec(*((i, "void", "long") for i in dropped))
    table.commit(table.data([7], *[None] * len(dropped)))
    return folder


@pytest.mark.parametrize(
    "write", [delta_partition_column_repeated, iceberg_partition_sources_dropped]
)
def test_metadata_costs_no_multiple_of_its_size(capped, tmp_path, write):
    command = [*capped, "read", write(tmp_path), "--threads", "1", "--columns", "id"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout == "id\n7\n", done.stderr
