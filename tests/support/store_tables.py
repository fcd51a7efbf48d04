"""Tables and files for the tests of remote stores."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq

from support import cli, delta_log, iceberg_table, remote
from support.mock_store import is_listing

IDS = pa.table({"id": [1, 2, 3]})
START = (delta_log.legacy_protocol(1, 2), delta_log.metadata())


def write_ids(bucket, name="ids.parquet"):
    pq.write_table(IDS, bucket / name)
    return f"s3://lake/{name}"


def write_small_files(bucket, count):
    """A Delta table of the ids below `count`, each in a file of its own."""
    log = delta_log.Log(bucket / "t")
    log.commit(*START, *(log.add_ids(number) for number in range(count)))
    return log


def write_catalog_table(folder, url, files=3):
    """Records its paths under `url`, since a catalog's table is not moved."""
    table = iceberg_table.Table(folder)
    for number in range(files):
        file = table.data([number])
        table.commit(file | {"file_path": file["file_path"].replace(str(folder), url)})
        manifest = table.manifests[-1]
        manifest["manifest_path"] = manifest["manifest_path"].replace(str(folder), url)
        path = table.save()
    path.write_text(path.read_text().replace(str(folder), url))
    return f"{url}/metadata/{path.name}", path


def noisy_rows(count, columns=1, width=100):
    """Rising ids, beside columns that don't compress."""
    generator = random.Random(1)
    noise = {
        f"noise{index}": pa.FixedSizeBinaryArray.from_buffers(
            pa.binary(width), count, [None, pa.py_buffer(generator.randbytes(count * width))]
        ).cast(pa.binary())
        for index in range(columns)
    }
    return pa.table({"id": pa.array(range(count), pa.int64()), **noise})


def write_large(bucket, rows, **options):
    usual = {"use_dictionary": False, "compression": "none", "data_page_size": 64 << 10}
    pq.write_table(rows, bucket / "large.parquet", **usual | {"write_batch_size": 256} | options)
    return "s3://lake/large.parquet"


def ids(tool, table, settings=None, *more):
    return remote.rows(tool, table, settings, *more)["id"].to_pylist()


def measured(tool, table, settings=None, *more):
    """The rows and the metrics."""
    result = remote.attempt(tool, table, settings or {}, "--metrics", *more)
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0], json.loads(result.messages.splitlines()[-1])


def reads_of(server, ending):
    return [r for r in server.requests if r.path.endswith(ending) and not is_listing(r)]
