"""When the kernel engine is chosen, what it declines, and what is said about it."""

import shutil
import subprocess
from contextlib import closing
from ctypes import byref, c_int64
from datetime import datetime
from random import Random

import pyarrow as pa
import pytest
from support import cli, remote
from support.delta_log import (
    add_of,
    char,
    field,
    legacy_protocol,
    metadata,
    protocol,
    remove,
    struct,
)
from support.library import Library
from support.mock_server import Server
from support.mutants import read_mutant
from support.unity import MockUnity

OLD_NAME = "timestampWithoutTimezone"


@pytest.fixture
def declined(log):
    """The feature timestampNtz under an older name, which only the kernel knows."""
    times = [datetime(2024, 1, day) for day in (1, 2, 3)]
    columns = metadata(field("id"), field("at", "timestamp_ntz"))
    log.commit(protocol(OLD_NAME), columns, log.add({"id": [1, 2, 3], "at": times}))
    return log.root


@pytest.fixture
def plain(log):
    log.commit(legacy_protocol(1, 2), metadata(), log.add_ids(1, 2))
    return log.root


def explain(tool, table, **options):
    return {row["property"]: row["value"] for row in cli.listing(tool, "explain", table, **options)}


def test_auto_stays_native_where_it_can(tool, plain):
    assert cli.scan(tool, plain).metrics["engine"] == "native"
    assert "native declines" not in explain(tool, plain)


def test_auto_falls_back_on_a_reader_feature(tool, declined):
    assert OLD_NAME in cli.refusal(tool, declined, engine="native")
    scan = cli.scan(tool, declined, where="at > '2024-01-01'", columns="at", limit=1)
    assert scan.table.to_pydict() == {"at": [datetime(2024, 1, 2)]}
    assert scan.metrics["engine"] == "kernel"
    facts = explain(tool, declined)
    assert facts["engine"] == "kernel"
    assert "native declines" in facts["engine reason"]
    assert OLD_NAME in facts["native declines"]


def test_auto_falls_back_only_for_the_columns_that_need_it(tool, log):
    columns = field("id"), field("span", "interval day to second")
    months = field("months", "interval year to month")
    add = log.add(
        {"id": [1], "span": [5_000_000]},
        partitionValues={"months": "INTERVAL '1-2' YEAR TO MONTH"},
    )
    log.commit(protocol(), metadata(*columns, months, partition_by=("months",)), add)
    assert cli.scan(tool, log.root, columns="id").metrics["engine"] == "native"
    scan = cli.scan(tool, log.root, where="months = 14")
    assert scan.metrics["engine"] == "kernel"
    assert scan.table.to_pylist() == [{"id": 1, "span": 5_000_000, "months": 14}]
    assert scan.table.schema.types == [pa.int64(), pa.int64(), pa.int32()]


def test_a_wrong_query_stays_a_wrong_call(tool, declined):
    for engine in ("auto", "kernel"):
        assert "idd" in cli.refusal(tool, declined, status=2, columns="idd", engine=engine)


@pytest.mark.parametrize("engine", ["auto", "kernel"])
def test_both_reasons_where_both_decline(tool, log, engine):
    log.commit(protocol("fromTheFuture"), metadata(), log.add_ids(1))
    message = cli.refusal(tool, log.root, engine=engine)
    assert "which lakescan does not support" in message
    assert "the kernel engine declines" in message
    assert message.count("fromTheFuture") == 2


def test_a_catalog_managed_table_is_declined_by_both(tool, log):
    features = protocol("catalogManaged", writer=("inCommitTimestamp",))
    timed = metadata(properties={"delta.enableInCommitTimestamps": "true"})
    log.commit({"commitInfo": {"inCommitTimestamp": 1}}, features, timed, log.add_ids(1))
    native, kernel = cli.refusal(tool, log.root).split("the kernel engine declines too")
    assert "catalog-managed" in native
    assert "catalog" in kernel.lower()


def test_the_kernel_engine_declines_a_catalogs_commits(tool, log):
    log.commit(protocol("catalogManaged"), metadata(), log.add_ids(1))
    unity = MockUnity()
    unity.add("a.b.c", log.root, properties={"delta.feature.catalogManaged": "supported"})
    settings = {"type": "unity", "allow_local_files": "true"}
    with Server(unity) as server:
        message = remote.failure(
            tool, "a.b.c", settings, f"--catalog={server.url}", "--engine=kernel"
        )
    assert "does not read catalog-managed tables" in message


def test_what_the_kernel_engine_declines(tool, plain):
    assert "no incremental reads" in cli.refusal(tool, plain, engine="kernel", from_=0)
    assert "only Delta tables" in cli.refusal(tool, plain / "part-0.parquet", engine="kernel")


def test_a_time_zone_that_it_cannot_apply(tool, log):
    columns = metadata(field("id"), field("p", "timestamp"), partition_by=("p",))
    add = log.add_ids(1, partitionValues={"p": "2024-01-01 00:00:00"})
    log.commit(legacy_protocol(1, 2), columns, add)
    assert "time_zone" in cli.refusal(tool, log.root, engine="kernel", time_zone="Asia/Tokyo")


def test_a_name_in_another_case_is_refused_not_read_as_null(tool, log):
    log.commit(legacy_protocol(1, 2), metadata(field("Id")), log.add({"ID": [1]}))
    assert "spells the field Id as ID" in cli.refusal(tool, log.root, engine="kernel")


@pytest.mark.parametrize("command", ["read", "changes"])
def test_a_partition_key_in_another_case_is_refused(tool, log, command):
    feed = {"delta.enableChangeDataFeed": "true"}
    columns = metadata(field("id"), field("é"), partition_by=("é",), properties=feed)
    log.commit(legacy_protocol(1, 4), columns, log.add_ids(1, partitionValues={"É": "5"}))
    assert "column é as É" in cli.refusal(tool, log.root, command, engine="kernel")


def test_a_file_that_was_removed_under_another_form_of_its_path(tool, log):
    add = log.add_ids(1)
    log.commit(protocol(OLD_NAME), metadata(), add)
    log.commit(remove(add, path="part%2D0.parquet"))
    assert "two ways" in cli.refusal(tool, log.root)


@pytest.mark.parametrize(
    ("column", "where", "cause"),
    [
        (char("c", "char(3)"), None, "CHAR"),
        (char("c", "struct<x:char(3)>", struct(field("x", "string"))), None, "CHAR"),
        (field("c", "long", {"EXISTS_DEFAULT": "42L"}), "c = 42", "EXISTS_DEFAULT"),
        (field("c", "string", {"__COLLATIONS": {"c": "spark.UTF8_LCASE"}}), "c = 'a'", "collation"),
    ],
)
def test_no_fallback_on_column_metadata_that_the_kernel_ignores(tool, log, column, where, cause):
    log.commit(protocol(OLD_NAME), metadata(field("id"), column), log.add_ids(1))
    assert cause in cli.refusal(tool, log.root, where=where)
    assert cli.read(tool, log.root, columns="id").to_pylist() == [{"id": 1}]


@pytest.mark.parametrize("engine", ["auto", "kernel"])
def test_a_table_with_a_coordinator_is_declined_by_both(tool, log, engine):
    owner = {"delta.coordinatedCommits.commitCoordinator-preview": "dynamodb"}
    start = protocol(writer=("coordinatedCommits-preview",)), metadata(properties=owner)
    log.commit(*start, log.add_ids(1))
    assert "coordinator" in cli.refusal(tool, log.root, engine=engine)


def test_a_file_in_another_store_goes_through_ours(tool, plain, log):
    """The default engine would drop the scheme and host, and read the local file of that path."""
    local = (plain / "part-0.parquet").as_uri().removeprefix("file://")
    log.commit(add_of(f"hdfs://elsewhere{local}"))
    assert "hdfs://elsewhere" in cli.refusal(tool, plain, engine="kernel")


def test_a_panic_becomes_an_error(tool, log):
    """Arrow panics when the kernel makes the nulls of a struct without fields."""
    log.commit(legacy_protocol(1, 2), metadata(field("id"), field("s", struct())), log.add_ids(1))
    message = cli.refusal(tool, log.root, engine="kernel")
    assert message.startswith("lakescan: the kernel panicked: ")
    assert message.count("\n") == 1


def test_damaged_files_give_rows_or_an_error(tool, log):
    columns = metadata(field("id"), field("name", "string"))
    rows = {"id": range(50), "name": [f"n{i % 7}" for i in range(50)]}
    log.commit(legacy_protocol(1, 2), columns, log.add(rows, writing={"compression": "none"}))
    random = Random(9)
    statuses = set()
    for path in (log.root / "part-0.parquet", log.path(0)):
        original = path.read_bytes()
        for _ in range(60):
            damaged = bytearray(original)
            damaged[random.randrange(len(damaged))] = random.randrange(256)
            path.write_bytes(damaged)
            statuses.add(read_mutant(tool, ["read", log.root, "--engine=kernel", "--format=arrow"]))
        path.write_bytes(original)
    assert statuses == {0, 1}


def test_without_the_plugin(tool, plugin, declined, tmp_path, monkeypatch):
    alone = shutil.copy(tool, tmp_path)
    assert "make kernel" in cli.refusal(alone, declined, engine="kernel")
    assert cli.refusal(alone, declined) == cli.refusal(alone, declined, engine="native")
    monkeypatch.setenv("LAKESCAN_KERNEL", str(plugin))
    assert cli.count(alone, declined) == 3


@pytest.mark.parametrize(
    ("name", "words"), [("absent.so", "cannot be loaded"), ("liblakescan.so", "is not a plugin")]
)
def test_a_wrong_plugin(tool, build, declined, monkeypatch, name, words):
    monkeypatch.setenv("LAKESCAN_KERNEL", str(build / name))
    message = cli.refusal(tool, declined)
    assert OLD_NAME in message
    assert words in message


def test_the_library_finds_the_plugin_beside_itself(build, declined):
    with closing(Library(build)) as library:
        scan = library.scan(declined)
        assert scan.read()["id"].to_pylist() == [1, 2, 3]
        with pytest.raises(RuntimeError, match=f"{OLD_NAME}.*not in splits"):
            next(scan.splits())
        library.functions.lakescan_scan_cancel(scan.handle)
        with pytest.raises(RuntimeError, match="cancelled"):
            library.call("scan_count", scan.handle, byref(c_int64()))


def test_narrowing(build, log):
    adds = [log.add_ids(number, partitionValues={"p": str(number)}) for number in (1, 2)]
    log.commit(legacy_protocol(1, 2), metadata(field("id"), field("p"), partition_by=("p",)), *adds)
    with closing(Library(build)) as library:
        scan = library.scan(log.root, engine="kernel")
        library.call("scan_narrow", scan.handle, b"p = 2")
        assert scan.read()["id"].to_pylist() == [2]


@pytest.mark.parametrize("name", ["lakescan", "liblakescan.so", "liblakescan.a"])
def test_the_default_build_holds_no_rust(build, plugin, name):
    mark = b"delta_kernel"
    assert mark in plugin.read_bytes()
    assert mark not in (build / name).read_bytes()
    assert b"liblakescan_kernel" not in subprocess.check_output(["readelf", "-d", build / name])
