"""A file's bytes tell its format, on the disk and in a store."""

from random import Random

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from support import cli, remote
from support.mock_store import is_listing, s3_error

FORMATS = ["parquet", "orc", "avro"]


def write(path, kind, size):
    """Two rows, of which the padding takes `size` bytes."""
    table = pa.table({"id": [1, 2], "padding": [Random(0).randbytes(size), b""]})
    if kind == "avro":
        fields = [{"name": "id", "type": "long"}, {"name": "padding", "type": "bytes"}]
        with path.open("wb") as file:
            schema = {"type": "record", "name": "row", "fields": fields}
            fastavro.writer(file, schema, table.to_pylist())
    else:
        (pq if kind == "parquet" else pyarrow.orc).write_table(table, path)
    return table.to_pylist()


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", ["000000_0", "a.ORC", "a.parquet", "a.orc", "a.avro"])
@pytest.mark.parametrize("size", [1, 600_000])
def test_any_format_under_any_name(tool, store, bucket, kind, name, size):
    rows = write(bucket / name, kind, size)
    assert cli.read(tool, bucket / name).to_pylist() == rows
    assert remote.rows(tool, f"s3://lake/{name}").to_pylist() == rows


@pytest.mark.parametrize(
    ("kind", "name", "size"),
    [
        *((kind, name, 1) for kind in FORMATS for name in ("000000_0", "a.orc", "a.avro")),
        ("parquet", "a.parquet", 2_000_000),
        ("orc", "a.orc", 2_000_000),
    ],
)
def test_telling_the_format_takes_no_request(tool, store, bucket, kind, name, size):
    write(bucket / name, kind, size)
    assert cli.count(tool, f"s3://lake/{name}") == 2
    reads = [each for each in store.requests if each.path.endswith(name) and not is_listing(each)]
    assert len(reads) == 1


@pytest.mark.parametrize("content", [b"", b"OR", b"id,name\n1,one\n"])
def test_a_file_of_no_format(tool, tmp_path, content):
    (path := tmp_path / "data").write_bytes(content)
    assert f"{path} is not a Parquet, ORC or Avro file" in cli.refusal(tool, path)


def test_a_file_without_an_extension_needs_no_right_to_list(tool, serve, files, bucket):
    rows = write(bucket / "000000_0", "orc", 1)
    denied = s3_error(403, "AccessDenied")
    server = serve(lambda request: denied if is_listing(request) else files(request))
    settings = {"aws_endpoint_url": server.url}
    assert remote.rows(tool, "s3://lake/000000_0", settings).to_pylist() == rows
    assert "AccessDenied" in remote.failure(tool, "s3://lake/other", settings)
