"""Writes the tables that the provider's tests read into the folder that is named.

`NAME/rows.arrow` holds the rows of `NAME/table`, as they were given to its writer or as Spark read
them.
"""

import os
import shutil
import struct
import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random

import pyarrow as pa
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from support import delta_log
from support.delta_log import Log, field, legacy_protocol, metadata
from support.spark_answers import FIXTURES, extract

NEGATIVE_NAN = struct.unpack("<d", struct.pack("<Q", 0xFFF8 << 48))[0]
FLOATS = [0.0, -0.0, float("nan"), NEGATIVE_NAN, float("inf"), float("-inf"), 0.1, -2.5, 1e30]
TEXTS = [
    "",
    "a",
    "A",
    "it's",
    'say "hi"',
    "50%",
    "a_b",
    "back\\slash",
    "é",
    "line\nbreak",
    "z" * 40,
]
REGIONS = ["north", "south", "o'clock", "a region with a long name", None]
FIXTURES_USED = {
    "delta_vectors": (FIXTURES, "row_tracking_deletion_vectors"),
    "iceberg_deletes": (FIXTURES / "iceberg", "position_deletes_orc"),
    "hudi_logs": (FIXTURES / "hudi", "event_time_v9"),
    "hudi_partitions": (FIXTURES / "hudi", "awkward_partitions"),
}


def sample_rows(random, count):
    def column(values, kind):
        return pa.array(random.choices([*values, None], k=count), kind)

    days = [date(2024, 2, 28) + timedelta(day) for day in range(3)]
    times = [datetime(1969, 12, 31, 23) + timedelta(microseconds=7**n) for n in range(19)]
    places = [{"city": city, "floor": floor} for city in TEXTS[:4] for floor in (1, 2, None)]
    return pa.table(
        {
            "id": range(count),
            "region": pa.array(random.choices(REGIONS, k=count)),
            "day": pa.array(random.choices(days, k=count)),
            "small": column([-(2**31), *range(-3, 4), 2**31 - 1], pa.int32()),
            "single": column(FLOATS, pa.float32()),
            "real": column(FLOATS, pa.float64()),
            "price": column([Decimal(n) / 100 for n in range(-300, 300, 37)], pa.decimal128(9, 2)),
            "Odd, Name": column(TEXTS, pa.string()),
            "bytes": column([b"", b"\0", b"\xff\x01", b"a" * 20], pa.binary()),
            "flag": column([True, False], pa.bool_()),
            "local": column(times, pa.timestamp("us")),
            "moment": column([t.replace(tzinfo=UTC) for t in times], pa.timestamp("us", "UTC")),
            "place": column(places, pa.struct({"city": pa.string(), "floor": pa.int32()})),
            "tags": column([[], ["x", None], ["y"]], pa.list_(pa.string())),
        }
    )


def keep(folder, rows):
    with pa.ipc.new_file(folder / "rows.arrow", rows.schema) as writer:
        writer.write_table(rows)


def write_delta(folder, rows):
    for part in (rows[:500], rows[500:]):
        write_deltalake(folder / "table", part, mode="append", partition_by=["region", "day"])
    keep(folder, rows)


def write_iceberg(folder, rows):
    """Its first file is from before the partitioning, and holds every region."""
    folder.mkdir()
    with closing(SqlCatalog("test", uri=f"sqlite:///{folder}/catalog.db")) as catalog:
        catalog.create_namespace("space")
        table = catalog.create_table("space.table", rows.schema, location=str(folder / "table"))
        table.append(rows[:200])
        table.update_spec().add_identity("region").commit()
        table.append(rows[200:])
    (folder / "table/metadata/version-hint.text").write_text(Path(table.metadata_location).name)
    keep(folder, rows)


def write_large_file(folder):
    log = Log(folder / "table")
    writing = {"row_group_size": 50_000, "compression": "none", "use_dictionary": False}
    log.commit(legacy_protocol(1, 2), metadata(), log.add({"id": range(800_000)}, writing=writing))


def write_many_files(folder):
    """Links to one file, without statistics, in the partitions 0 to 1999."""
    log = Log(folder / "table")
    first = log.add({"text": [f"row {n}" for n in range(100_000)]}, name="0.parquet")
    adds = []
    for number in range(2000):
        if number:
            os.link(log.root / "0.parquet", log.root / f"{number}.parquet")
        members = {"path": f"{number}.parquet", "partitionValues": {"p": str(number)}}
        adds.append(delta_log.changed(first, **members))
    columns = metadata(field("text", "string"), field("p"), partition_by=("p",))
    log.commit(legacy_protocol(1, 2), columns, *adds)


def write_odd_tables(root):
    lost = Log(root / "lost_file/table")
    lost.commit(legacy_protocol(1, 2), metadata(), delta_log.add_of("lost.parquet"))
    empty = Log(root / "empty/table")
    empty.commit(legacy_protocol(1, 2), metadata())
    declined = Log(root / "kernel_only/table")
    features = delta_log.protocol("timestampWithoutTimezone")
    declined.commit(features, metadata(), declined.add_ids(1, 2), declined.add_ids(3, 4))


def write_special_strings(folder):
    log = Log(folder / "table")
    padded = field("c", "string", {"__CHAR_VARCHAR_TYPE_STRING": "char(3)"})
    collated = field("s", "string", {"__COLLATIONS": {"s": "spark.UTF8_LCASE"}})
    add = log.add({"c": ["ab", "abc", None], "s": ["a", "A", None]})
    log.commit(delta_log.protocol(writer=("collations",)), metadata(padded, collated), add)
    keep(folder, pa.table({"c": ["ab ", "abc", None], "s": ["a", "A", None]}))


def main(root):
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    rows = sample_rows(Random(1), 900)
    write_delta(root / "delta", rows)
    write_iceberg(root / "iceberg", rows)
    for name, (source, fixture) in FIXTURES_USED.items():
        folder = extract(source, fixture, root / name)
        keep(folder, pa.ipc.open_file(folder / "answers/latest.arrow").read_all())
    write_large_file(root / "large_file")
    write_many_files(root / "many_files")
    write_special_strings(root / "special_strings")
    write_odd_tables(root)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
