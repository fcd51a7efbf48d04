"""A partitioned folder of Parquet, ORC and Avro files whose columns differ."""

from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

ROWS = 8


def write_plain_folder(root: Path) -> None:
    for name in ("p=1/q=a%20b", "p=2/q=c", "p=3/metadata", "p=__HIVE_DEFAULT_PARTITION__"):
        (root / name).mkdir(parents=True)
    (root / "_SUCCESS").touch()
    entries = pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32()))
    first = pa.table({"id": [0, 1], "s": [{"a": 1}, None], "m": entries, "p": [1, 1]})
    pq.write_table(first, root / "p=1/q=a%20b/a.parquet", compression="none")
    second = pa.table({"s": [{"b": ["x"]}, None], "id": pa.array([2, 3], pa.int32()), "p": [2, 2]})
    pyarrow.orc.write_table(second, root / "p=2/q=c/b")
    pq.write_table(second.drop_columns("p"), root / "p=3/metadata/c.parquet", compression="none")
    schema = {"type": "record", "name": "row", "fields": [{"name": "ID", "type": "long"}]}
    with (root / "p=__HIVE_DEFAULT_PARTITION__/d.avro").open("wb") as file:
        fastavro.writer(file, schema, [{"ID": 6}, {"ID": 7}], sync_marker=bytes(16))
