"""The fuzz targets: for each, a harness of harness.h and seeds from the fixtures and builders."""

import gzip
import io
import itertools
import json
import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import cramjam
import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
from avro import avro_support
from orc import orc_random_files
from support import delta_vectors, random_files, random_queries
from support.orc_builder import message
from support.plain_folder import write_plain_folder
from support.spark_answers import FIXTURES, ROOT_MARKER, extract

SHELF = "shelf://files"
READ, SPLITS, LISTINGS = "012"
FINDINGS = Path(__file__).resolve().parent / "findings"
TABLES = {
    "": "change_feed_deletion_vectors checkpoint_parsed_statistics checkpoint_v2_json"
    " checkpoint_v2_parquet column_mapping_by_id row_tracking_deletion_vectors"
    " shredded_variant_bytes shredded_variants type_widening",
    "iceberg": "position_deletes_avro row_lineage",
    "hudi": "archive_mor_v6 archive_mor_v9 cdc_mor_both_v8 event_time_v6 event_time_v9"
    " log_compaction_v9 metadata_compacted_v8 metadata_compacted_v9 metadata_logs_v9"
    " nested_parquet_blocks partial_updates_v9 promotions_mor_v9 replaced_groups_v9",
}
HUDI_CHANGES = ["changes", "true", "after", "20000101000000000"]


class Target(NamedTuple):
    harness: str
    seeds: Callable[[Path], Iterator[bytes]]


def write_tables(root: Path) -> None:
    """What the harnesses hold in memory."""
    for folder, names in TABLES.items():
        for name in names.split():
            extract(FIXTURES / folder, name, root / name)
    for ending in ("parquet", "orc", "avro"):
        (root / f"any.{ending}").touch()
    write_typed_file(root / "types.parquet")
    write_plain_folder(root / "plain/table")


def write_typed_file(path: Path) -> random_files.RandomFile:
    random = Random(0)
    kinds = dict.fromkeys(random_files.random_leaf_type(random, False) for _ in range(24))
    fields = [pa.field(f"c{i}", kind) for i, kind in enumerate(kinds)]
    nested = {"s": pa.struct(fields[:3]), "l": pa.list_(pa.int32()), "text": pa.string()}
    schema = pa.schema([*fields, *nested.items()])
    makers = {field.name: random_files.value_maker(random, field, 24, False) for field in schema}
    rows = [{name: make() for name, make in makers.items()} for _ in range(24)]
    arrays = [pa.array([row[field.name] for row in rows], field.type) for field in schema]
    pq.write_table(pa.Table.from_arrays(arrays, schema=schema), path, 12, write_page_index=True)
    return random_files.RandomFile(schema, rows, {})


def replacement(file: object, table: str, content: bytes, job: str = READ, *settings: str) -> bytes:
    header = [f"{SHELF}/{file}", f"{SHELF}/{table}", job, *settings]
    return "\t".join(header).encode() + b"\n" + content


def inflate_hfile(content: bytes) -> bytes:
    """The blocks that a scan reads, without gzip, under a trailer that says so."""
    blocks = {b"DATABLK*": b"", b"FILEINF2": b""}
    at = entries = 0
    while at < len(content) - 4096:
        magic, whole, size, _, stored = struct.unpack_from(">8sII13sI", content, at)
        if magic in blocks:
            data = content[at + 33 : at + stored]
            data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
            blocks[magic] += struct.pack(">8sII13xI", magic, size, size, size + 33) + data
            while magic == b"DATABLK*" and data:
                data, entries = data[9 + sum(struct.unpack_from(">II", data)) :], entries + 1
        at += 33 + whole
    end = len(blocks[b"DATABLK*"])
    fields = message({1: end, 2: end, 7: entries, 12: 2})
    trailer = b'TRABLK"$' + bytes([len(fields)]) + fields
    return b"".join(blocks.values()) + trailer.ljust(4096, b"\0")


def inflate(path: Path) -> bytes:
    """The file without the compression that would turn every change into a codec's error."""
    content = path.read_bytes()
    if path.suffix == ".hfile":
        return inflate_hfile(content)
    if not content.startswith(b"Obj\x01"):
        return content
    reader, out = fastavro.reader(io.BytesIO(content)), io.BytesIO()
    metadata = {key: text for key, text in reader.metadata.items() if not key.startswith("avro.")}
    schema = json.loads(reader.metadata["avro.schema"])
    fastavro.writer(out, schema, reader, metadata=metadata, sync_marker=bytes(16))
    return out.getvalue()


def table_files(*parts: tuple[str, str, list[list[str]]]) -> Target:
    """Each part is some tables, a pattern for their files, and the jobs to read them with."""

    def seeds(root: Path) -> Iterator[bytes]:
        for names, pattern, jobs in parts:
            for name in names.split():
                files = sorted(p for p in (root / name).rglob("*") if re.search(pattern, str(p)))
                assert files, (name, pattern)
                # The newest files are the ones that a read of the latest version needs.
                for path, job in itertools.product(files[-3:], jobs):
                    yield replacement(path.relative_to(root), f"{name}/table", inflate(path), *job)

    return Target("file", seeds)


def data_files(ending: str, write: Callable[[Random, Path], str | None]) -> Target:
    """`write` makes a random file, and may give a filter for it."""

    def seeds(root: Path) -> Iterator[bytes]:
        name, path = f"any.{ending}", root.parent / f"seed.{ending}"
        for seed in range(40):
            where = write(Random(seed), path)
            settings = ["strings", ["plain", "view", "dictionary"][seed % 3]]
            settings += ["simd", "none"] * (seed % 4 == 0) + ["batch_rows", "7"] * (seed % 5 == 0)
            if where and where.isprintable() and len(where.encode()) < 800 and seed % 2:
                settings += ["where", where]
            yield replacement(name, name, path.read_bytes(), READ, *settings)

    return Target("file", seeds)


def write_parquet(random: Random, path: Path) -> str:
    plain = {"compression": "none"} if random.random() < 0.8 else {}
    file = random_files.write_random_file(random, path, 20, write_page_checksum=False, **plain)
    return random_queries.random_filter(random, file.schema, file.rows).sql


def write_orc(random: Random, path: Path) -> str:
    plain = {"compression": "uncompressed"} if random.random() < 0.8 else {}
    file = orc_random_files.write_random_file(random, path, 20, **plain)
    return random_queries.random_filter(random, file.schema, file.rows).sql


def write_avro(random: Random, path: Path) -> str:
    codec = random.choice(["null"] * 6 + ["deflate", "snappy"])
    avro_support.write_random_file(random, path, 8, codec)
    return "number > 2"


def filters(root: Path) -> Iterator[bytes]:
    file, random = write_typed_file(root.parent / "seed.parquet"), Random(0)
    for _ in range(60):
        yield random_queries.random_filter(random, file.schema, file.rows).sql.encode()
    for _ in range(10):
        selection = random_queries.random_selection(random, list(file.schema))
        yield b"," + random_queries.column_list(selection).encode()


def splits(root: Path) -> Iterator[bytes]:
    for path in sorted((FIXTURES / "splits").glob("*.jsonl")):
        yield from (
            path.read_text().replace(ROOT_MARKER, f"{SHELF}/{path.stem}").encode().splitlines()
        )


def snappy_blocks(root: Path) -> Iterator[bytes]:
    for path in sorted(root.glob("type_widening/table/**/*.*")):
        yield bytes(cramjam.snappy.compress_raw(path.read_bytes()[:4000]))


def bitmaps(root: Path) -> Iterator[bytes]:
    for path in sorted(root.glob("row_tracking_deletion_vectors/table/*.bin")):
        content = path.read_bytes()
        yield content[5 : 5 + int.from_bytes(content[1:5], "big")]
    for positions in ([], range(70_000), range(0, 9000, 2), [1, 1 << 20, 1 << 33, 1 << 62]):
        yield delta_vectors.serialize(positions)


def variants(root: Path) -> Iterator[bytes]:
    for path in sorted(root.glob("shredded_variant_bytes/answers/*.arrow")):
        for row in pa.ipc.open_file(path).read_all().to_pylist()[:60]:
            for cell in row.values():
                if isinstance(cell, dict) and len(cell["metadata"]) < 256:
                    yield bytes([len(cell["metadata"])]) + cell["metadata"] + cell["value"]


BOTH = [[READ], [LISTINGS]]
FILTERED = [[SPLITS, "where", "id > 3"], [LISTINGS]]
TARGETS = {
    "hudi_log": table_files(
        ("event_time_v6 event_time_v9 log_compaction_v9", r"/p0/.*\.log\.", [[READ]]),
        ("nested_parquet_blocks partial_updates_v9 promotions_mor_v9", r"\.log\.", [[READ]]),
        ("cdc_mor_both_v8", r"\.log\.", [[READ, *HUDI_CHANGES]]),
    ),
    "hfile": table_files(
        ("metadata_compacted_v8", r"/files/.*\.hfile$", [[READ]]),
        ("metadata_logs_v9", r"/files/.*(\.hfile$|\.log\.)", [[READ]]),
        ("metadata_compacted_v9", r"/column_stats/.*\.hfile$", [[READ, "where", "id > 3"]]),
    ),
    "split": Target("split", splits),
    "hudi_metadata": table_files(
        ("event_time_v6 event_time_v9", r"hoodie\.properties$|\.deltacommit$", BOTH),
        ("event_time_v6 event_time_v9", r"hoodie\.properties$", BOTH),
        ("replaced_groups_v9", r"\.replacecommit$", BOTH),
        ("archive_mor_v6 archive_mor_v9", r"/(archived|history)/.", [[LISTINGS]]),
    ),
    "delta_metadata": table_files(
        ("column_mapping_by_id type_widening", r"\d\.json$", FILTERED),
        (
            "change_feed_deletion_vectors",
            r"\d\.json$",
            [[READ], [READ, "changes", "true", "from", "1"]],
        ),
        (
            "checkpoint_parsed_statistics checkpoint_v2_json checkpoint_v2_parquet",
            r"_delta_log/.*(checkpoint|_sidecars/)",
            FILTERED[:1],
        ),
    ),
    "iceberg_metadata": table_files(
        ("position_deletes_avro row_lineage", r"\.metadata\.json$", FILTERED),
        ("position_deletes_avro row_lineage", r"/snap-.*\.avro$", FILTERED),
        ("position_deletes_avro row_lineage", r"-m\d+\.avro$", FILTERED),
    ),
    "folder": table_files(
        ("plain", r"\.parquet$", [*BOTH, [SPLITS, "where", "p < 3"]]),
        ("plain", r"/b$|\.avro$", BOTH),
    ),
    "parquet": data_files("parquet", write_parquet),
    "orc": data_files("orc", write_orc),
    "avro": data_files("avro", write_avro),
    "filter": Target("filter", filters),
    "deletion_vector": Target("bitmap", bitmaps),
    "puffin": table_files(("row_lineage", r"\.puffin$", [[READ]])),
    "variant": Target("variant", variants),
    "shredded_variant": table_files(
        ("shredded_variant_bytes shredded_variants", r"/table/[^/]*\.parquet$", [[READ]])
    ),
    "snappy": Target("snappy", snappy_blocks),
}


def write_seeds(name: str, tables: Path, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, seed in enumerate(TARGETS[name].seeds(tables)):
        paths.append(folder / f"seed-{number}")
        paths[-1].write_bytes(seed)
    return paths


def arguments(name: str, tables: Path) -> list[str]:
    return [f"--harness={TARGETS[name].harness}", f"--tables={tables}"]
