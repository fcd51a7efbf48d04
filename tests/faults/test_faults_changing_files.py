"""Files that shrink or vanish during a scan, and a writer that commits beside the reader."""

import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import deltalake
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from support import cli, delta_log, hudi_table, iceberg_table

FILES, ROWS = 4, 10_000
PARTS = [range(start, start + ROWS) for start in range(0, FILES * ROWS, ROWS)]


def write_delta(root):
    log = delta_log.Log(root)
    adds = [log.add({"id": ids}, writing={"row_group_size": 2500}) for ids in PARTS]
    log.commit(delta_log.protocol(), delta_log.metadata(), *adds)
    return [root / add["add"]["path"] for add in adds]


def write_iceberg(root):
    table = iceberg_table.Table(root)
    forms = ["parquet", "parquet", "orc", "avro"]
    files = [table.data(ids, form=form) for ids, form in zip(PARTS, forms, strict=True)]
    table.commit(*files)
    return [file["file_path"] for file in files]


def write_hudi(root):
    table, paths = hudi_table.Table(root), []
    for number, ids in enumerate(PARTS):
        rows = pa.table([ids, ids, pa.repeat("old", ROWS)], table.schema.names).cast(table.schema)
        paths += table.insert(rows, f"f{number}-0").paths
        paths += table.upsert([(ids[0], 1 << 40, "new")], f"f{number}-0").paths
    return paths


def halve(path):
    os.truncate(path, os.path.getsize(path) // 2)


def empty(path):
    os.truncate(path, 0)


@pytest.mark.parametrize(
    ("damage", "threads"), [(halve, 1), (empty, 1), (os.remove, 1), (halve, 3)]
)
@pytest.mark.parametrize(
    ("write", "victims"),
    [
        pytest.param(write_delta, slice(None), id="delta"),
        pytest.param(write_iceberg, slice(2, 3), id="iceberg-orc"),
        pytest.param(write_iceberg, slice(3, 4), id="iceberg-avro"),
        pytest.param(write_hudi, slice(0, None, 2), id="hudi-bases"),
        pytest.param(write_hudi, slice(1, None, 2), id="hudi-logs"),
    ],
)
def test_damage_during_a_scan_is_an_error(tool, tmp_path, write, victims, damage, threads):
    paths = write(tmp_path / "table")[victims]
    options = {"threads": threads, "memory_limit": 1, "batch_rows": 1000, "format": "arrow"}
    if write is write_hudi:
        options["memory_limit"] = "8MB"
    command = [tool, *cli.words("read", tmp_path / "table", **options)]
    # The command would enlarge a pipe until all of the table fitted.
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.PIPE) as process, ours:
        theirs.close()
        # The scan has begun, and the full socket holds it within the first file.
        output = ours.recv(1)
        for path in paths:
            damage(path)
        output += b"".join(iter(lambda: ours.recv(1 << 16), b""))
        message = process.stderr.read().decode()
    if process.returncode == 0 and threads > 1:
        # Another thread may have had the whole file by then.
        assert sorted(cli.parse_stream(output)[0]["id"].to_pylist()) == list(range(FILES * ROWS))
        assert write is not write_hudi or output.count(b"new") == FILES
        return
    assert process.returncode == 1, message
    assert any(os.path.basename(path) in message for path in paths), message
    assert not output.endswith(cli.END_OF_STREAM)


def rows_of(version):
    """Every version replaces all rows, in three files."""
    return pa.table({"id": pa.array(range(3), pa.int32()), "ts": [version] * 3})


def delta_writer(root):
    def commit(version):
        deltalake.write_deltalake(root, rows_of(version), mode="overwrite", partition_by="id")
        if version % 3 == 0:
            deltalake.DeltaTable(root).create_checkpoint()

    return commit


def iceberg_writer(root):
    catalog = SqlCatalog("test", uri="sqlite://", warehouse=root.parent.as_uri())
    catalog.create_namespace("test")
    table = catalog.create_table("test.table", rows_of(0).schema, root.as_uri())
    with table.update_spec() as update:
        update.add_identity("id")
    return lambda version: (
        table.overwrite(rows_of(version)) if version else table.append(rows_of(0))
    )


def hudi_writer(root):
    table = hudi_table.Table(root)
    # The builder writes in place, whereas Hudi renames a finished commit into the timeline.
    timeline, table.timeline = table.timeline, root.parent / "staging"
    table.timeline.mkdir()

    def publish():
        for path in sorted(table.timeline.iterdir(), reverse=True):
            path.rename(timeline / path.name)

    def commit(version):
        write = table.begin()
        publish()
        for key in range(3):
            rows, group = [(key, version, "")], f"p{key}/f{key}-0"
            if version % 4 == 0:
                write.base(rows, group)
            else:
                write.log(write.data(rows, group), group)
        write.end()
        publish()

    return commit


@pytest.mark.parametrize("writer", [delta_writer, iceberg_writer, hudi_writer])
def test_a_reader_beside_a_writer_sees_whole_versions(tool, tmp_path, exhaustive, writer):
    root, last = tmp_path / "table", 100 if exhaustive else 12
    commit = writer(root)
    commit(0)
    finished = threading.Event()

    def read_version():
        rows = cli.read(tool, root, columns="id,ts", guess_latest=True).sort_by("id")
        version = rows["ts"][0].as_py()
        assert rows.to_pydict() == rows_of(version).to_pydict()
        return version

    def read_until_finished():
        return [read_version() for _ in iter(finished.is_set, True)]

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read_until_finished)
        try:
            for version in range(1, last + 1):
                commit(version)
        finally:
            finished.set()
    seen = reader.result()
    assert seen == sorted(seen)
    assert read_version() == last


def test_an_iceberg_metadata_file_that_is_being_written_is_waited_for(tool, tmp_path):
    table = iceberg_table.Table(tmp_path)
    table.commit(table.data([7]))
    content, newest = table.save().read_bytes(), tmp_path / "metadata/v2.metadata.json"
    newest.write_bytes(content[:100])
    assert newest.name in cli.refusal(tool, tmp_path)
    command = [tool, "read", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
        newest.write_bytes(content)
        assert process.communicate()[0] == b"id\n7\n"
