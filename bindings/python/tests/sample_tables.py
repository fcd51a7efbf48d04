"""Rows that the tests know, and the writing of tables from them with deltalake and pyiceberg."""

import json
import math
import os
import random
import subprocess
import sys
import textwrap
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import deltalake
import pyarrow as pa
from pyarrow.fs import LocalFileSystem
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFile, PyArrowFileIO

ROOT = Path(__file__).resolve().parents[3]
HUDI = ROOT / "tests/fixtures/hudi"
KEYS = {"aws_access_key_id": "reader", "aws_secret_access_key": "hush"}
DAYS, ROWS_PER_DAY = 4, 250
FIRST_DAY = date(2024, 1, 1)

SALES = pa.table(
    {
        "id": range(DAYS * ROWS_PER_DAY),
        "amount": [None if i % 10 == 0 else i / 4 for i in range(DAYS * ROWS_PER_DAY)],
        "city": ["Lima", "Osaka", "L'Aquila", None, "Zürich"] * (DAYS * ROWS_PER_DAY // 5),
        "day": [FIRST_DAY + timedelta(i // ROWS_PER_DAY) for i in range(DAYS * ROWS_PER_DAY)],
    }
)

_MOMENTS = [
    datetime(1969, 12, 31, 23, 59, 59, 999999),
    datetime(2024, 3, 31, 1),
    datetime(2024, 3, 31, 1, 0, 0, 1),
    datetime(2200, 1, 1),
]
# Each column's type and the values that it takes, beside null.
DOMAINS = {
    "tiny": (pa.int8(), [-128, -1, 0, 1, 127]),
    "big": (pa.int64(), [-(2**63) + 1, -1, 0, 2**53, 2**53 + 1, 2**63 - 1]),
    "unsigned": (pa.uint32(), [0, 7, 2**32 - 1]),
    "single": (pa.float32(), [-math.inf, -0.0, 0.0, 0.1, 2.5, math.inf, math.nan]),
    "double": (pa.float64(), [-math.inf, -1e300, -0.0, 0.0, 0.1, 2.5, math.inf, math.nan]),
    "price": (pa.decimal128(20, 2), [Decimal(x) for x in ("-1.25", "0.00", "1.10", "1e17")]),
    "flag": (pa.bool_(), [False, True]),
    "text": (pa.string(), ["", "a", "a%", "a_b", "ab!", "it's", "Z", "é", "\U0001f600", "?"]),
    "bytes": (pa.binary(), [b"", b"\0", b"a", b"\xff"]),
    "day": (pa.date32(), [date(1, 1, 1), date(1969, 12, 31), date(2024, 2, 29), date.max]),
    "clock": (pa.time64("us"), [time(0), time(12, 0, 0, 1), time.max]),
    "local": (pa.timestamp("us"), _MOMENTS),
    "instant": (pa.timestamp("us", "UTC"), [moment.replace(tzinfo=UTC) for moment in _MOMENTS]),
    'it\'s "odd", `a.b`': (pa.int32(), [1, 2, 3]),
    "AND": (pa.string(), ["x", "y"]),
}


def _mixed(rows=200):
    generator = random.Random(6)

    def column(kind, values):
        # In runs, so that row groups differ in their bounds.
        runs = [generator.sample([*values, None], 2) for _ in range(rows // 20)]
        return pa.array([generator.choice(runs[i // 20]) for i in range(rows)], kind)

    nested = {
        "point": (
            pa.struct({"x": pa.int64(), "y": pa.string()}),
            [{"x": 1, "y": "a"}, {"x": 2}, {}],
        ),
        "numbers": (pa.list_(pa.int64()), [[], [None, 2**53 + 1], [3]]),
        "pairs": (pa.map_(pa.string(), pa.int64()), [[], [("k", 1), ("l", None)]]),
    }
    columns = {name: column(*domain) for name, domain in (DOMAINS | nested).items()}
    return pa.table({"id": range(rows)} | columns)


MIXED = _mixed()


def write_sales(root):
    for day in range(DAYS):
        deltalake.write_deltalake(
            root,
            SALES.slice(day * ROWS_PER_DAY, ROWS_PER_DAY),
            mode="append",
            partition_by="day",
            configuration={"delta.enableChangeDataFeed": "true"},
        )


class BucketFolders(PyArrowFileIO):
    """Lets pyiceberg write s3:// locations into a folder, with no client for S3."""

    def new_input(self, location):
        path = Path(self.properties["buckets"], location.removeprefix("s3://"))
        path.parent.mkdir(parents=True, exist_ok=True)
        return PyArrowFile(location, str(path), LocalFileSystem())

    new_output = new_input


def write_iceberg(folder, rows, url=None):
    """Gives pyiceberg's table: `folder`/table, or `url` with a folder for each bucket."""
    io = {"py-io-impl": f"{__name__}.BucketFolders", "buckets": str(folder)} if url else {}
    location = url or (folder / "table").as_uri()
    catalog = SqlCatalog("test", uri="sqlite:///:memory:", warehouse=location, **io)
    catalog.create_namespace("test")
    table = catalog.create_table("test.table", rows.schema, location=location)
    table.append(rows)
    hint = table.io.new_output(f"{location}/metadata/version-hint.text")
    with hint.create() as file:
        file.write(table.metadata_location.rpartition("/")[2].encode())
    return table


def write_endless(root, copies=20_000):
    numbers = random.Random(1)
    words = [f"{numbers.getrandbits(128):x}" for _ in range(200_000)]
    deltalake.write_deltalake(root, pa.table({"word": words, "flag": [True] * len(words)}))
    (original,) = root.glob("*.parquet")
    with (root / "_delta_log" / f"{1:020}.json").open("w") as log:
        for copy in range(copies):
            os.link(original, root / f"{copy}.parquet")
            file = {"path": f"{copy}.parquet", "size": original.stat().st_size}
            more = {"partitionValues": {}, "modificationTime": 0, "dataChange": True}
            print(json.dumps({"add": file | more}), file=log)


def spark_answer(fixture, case):
    return pa.ipc.open_file(fixture / "answers" / f"{case}.arrow").read_all()


def by_id(rows):
    return pa.table(rows).sort_by("id").to_pylist()


def run_python(code, *arguments, **options):
    """What a program prints, which must succeed in an interpreter of its own."""
    command = [options.pop("python", sys.executable), "-c", textwrap.dedent(code), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == 0, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done.stdout
