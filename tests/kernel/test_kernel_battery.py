"""One battery for both engines. The answers are Spark's, or the rows that were written."""

import functools
import json
from datetime import UTC, datetime
from random import Random

import pyarrow as pa
import pytest
from support import cli, delta_vectors
from support import random_queries as queries
from support.delta_log import field, legacy_protocol, metadata, protocol, remove, struct
from support.delta_random import RandomTable
from support.mock_server import Server
from support.mock_store import FolderStore
from support.spark_answers import (
    FIXTURES,
    assert_same_rows,
    check_case,
    extract_delta,
    fixture_cases,
)
from support.values import columns_of

# The kernel engine refuses these tables' files, in words that hold the text.
REFUSED = {
    "legacy_calendar": "hybrid Julian calendar",
    "shredded_variant_bytes": "shredded",
    "shredded_variants": "shredded",
}
SHARED_METRICS = ["files_kept", "files_pruned", "files_opened", "rows", "bytes_planned"]


@pytest.fixture(scope="module")
def unpack(tmp_path_factory):
    return functools.cache(lambda name: extract_delta(name, tmp_path_factory.mktemp(name)))


@pytest.mark.parametrize(("name", "case"), fixture_cases(FIXTURES))
def test_sparks_answers(tool, unpack, name, case, engine):
    if engine == "kernel" and name in REFUSED and case["command"] != "count":
        arguments = [case["command"], unpack(name) / "table", *case["arguments"]]
        result = cli.run(tool, *arguments, "--engine=kernel")
        assert result.status == 1
        assert REFUSED[name] in result.messages
    else:
        check_case(tool, unpack(name), case, engine)


@pytest.mark.parametrize("seed", range(100, 110))
def test_random_tables_and_queries(tool, tmp_path, seed):
    random = Random(seed)
    table = RandomTable(random, tmp_path)
    for _ in range(8):
        version = random.choice(list(table.versions))
        schema, rows = table.versions[version]
        selection = queries.random_selection(random, list(schema))
        condition = queries.random_filter(random, schema, rows, depth=random.choice([0, 2]))
        options = {
            "at": version,
            "columns": queries.column_list(selection),
            "where": condition.sql,
            "batch_rows": random.choice([None, 3]),
        }
        rows = [queries.project(row, selection) for row in rows if condition.value(row)]
        wanted = sorted(repr(tuple(row.values())) for row in rows)
        print(cli.words("read", table.root, **options))
        native, kernel = (
            cli.scan(tool, table.root, engine=engine, **options) for engine in ("native", "kernel")
        )
        for scan in (native, kernel):
            assert sorted(map(repr, zip(*columns_of(scan.table).values(), strict=True))) == wanted
        assert kernel.table.schema.equals(native.table.schema, check_metadata=True)
        assert kernel.metrics["engine"] == "kernel"
        assert kernel.metrics["rows"] == len(rows)
        assert cli.count(tool, table.root, engine="kernel", **options) == len(rows)


@pytest.fixture
def cities(log):
    """Ids 0 to 29 in three files of a city each. A deletion vector takes out 11 and 12."""
    adds = []
    for number, city in enumerate(["Oslo", "Lima", None]):
        ids = range(number * 10, number * 10 + 10)
        vector = {"deletionVector": delta_vectors.inline([1, 2])} if city == "Lima" else {}
        adds.append(log.add_ids(*ids, partitionValues={"city": city}, **vector))
    columns = field("id"), field("city", "string")
    log.commit(protocol("deletionVectors"), metadata(*columns, partition_by=("city",)), *adds)
    return log.root


def test_pruning_and_metrics(tool, cities, engine):
    scan = cli.scan(tool, cities, engine=engine, where="city IS NOT NULL AND id BETWEEN 10 AND 24")
    assert scan.table["id"].to_pylist() == [10, *range(13, 20)]
    size = (cities / "part-1.parquet").stat().st_size
    assert [scan.metrics[name] for name in SHARED_METRICS] == [1, 2, 1, 8, size]
    assert scan.metrics["rows_deleted"] == 2
    assert scan.metrics["bytes_finished"] == size
    assert scan.metrics["batches"] == scan.metrics["plans_finished"] == 1
    assert scan.metrics["bytes_read"] >= size
    assert scan.metrics["requests"] > 0
    assert scan.metrics["peak_memory"] > 0


def test_listings(tool, cities, engine):
    files = cli.listing(tool, "files", cities, engine=engine, where="city = 'Lima'")
    assert [(file["path"], file["rows"], file["partition"]) for file in files] == [
        (f"{cities}/part-1.parquet", 8, "city=Lima")
    ]
    facts = cli.listing(tool, "explain", cities, engine=engine, where="id < 15")
    facts = {fact["property"]: fact["value"] for fact in facts}
    wanted = {"engine": engine, "files kept": "2", "files pruned": "1", "rows in kept files": "18"}
    assert wanted.items() <= facts.items()


@pytest.mark.parametrize(("limit", "rows"), [(0, 0), (5, 5), (12, 12), (99, 25)])
def test_limit_counts_matching_rows(tool, cities, engine, limit, rows):
    options = {"engine": engine, "where": "id NOT IN (0, 1, 2)", "limit": limit}
    scan = cli.scan(tool, cities, batch_rows=4, **options)
    ids = set(scan.table["id"].to_pylist())
    assert len(ids) == len(scan.table) == rows
    assert ids.isdisjoint([0, 1, 2, 11, 12])
    assert all(0 < len(batch) <= 4 for batch in scan.batches)
    assert cli.count(tool, cities, **options) == rows


def test_prune_mode_gives_whole_files(tool, cities, engine):
    table = cli.read(tool, cities, engine=engine, where="id = 3", filter_mode="prune")
    assert table["id"].to_pylist() == list(range(10))


@pytest.mark.parametrize(
    ("strings", "kind"),
    [("view", pa.string_view()), ("dictionary", pa.dictionary(pa.int32(), pa.string()))],
)
def test_string_layouts_of_a_lone_partition_column(tool, cities, engine, strings, kind):
    column = cli.read(tool, cities, engine=engine, columns="city", strings=strings)["city"]
    assert column.type == kind
    assert sorted(column.to_pylist(), key=str) == ["Lima"] * 8 + [None] * 10 + ["Oslo"] * 10


def test_file_and_position(tool, cities, engine):
    table = cli.read(tool, cities, engine=engine, columns="_pos,_file", where="id IN (11, 13)")
    assert table.to_pylist() == [{"_pos": 3, "_file": f"{cities}/part-1.parquet"}]


def test_a_count_opens_only_files_that_the_filter_cuts(tool, cities, engine):
    (cities / "part-1.parquet").unlink()
    assert cli.count(tool, cities, engine=engine, where="id >= 5") == 23
    message = cli.refusal(tool, cities, engine=engine)
    assert f"{cities}/part-1.parquet" in message


def test_a_deletion_vector_across_batches(tool, log, engine):
    deleted = [0, 8191, 8192, 16383, 19999]
    _, [vector] = delta_vectors.stored(log.root, deleted)
    add = log.add_ids(*range(20000), deletionVector=vector)
    log.commit(protocol("deletionVectors"), metadata(), add)
    ids = cli.read(tool, log.root, engine=engine)["id"].to_pylist()
    assert ids == sorted(set(range(20000)) - set(deleted))


def test_int96_beyond_the_range_of_nanoseconds(tool, log, engine):
    times = [datetime(year, 12, 31, tzinfo=UTC) for year in (1500, 2020, 9999)]
    rows = {"id": [1, 2, 3], "s": [{"n": 1, "t": [time]} for time in times], "t": times}
    list_type = {"type": "array", "elementType": "timestamp", "containsNull": True}
    inner = struct(field("n"), field("t", list_type))
    log.commit(
        legacy_protocol(1, 2),
        metadata(field("id"), field("s", inner), field("t", "timestamp")),
        log.add(rows, writing={"use_deprecated_int96_timestamps": True, "store_schema": False}),
    )
    assert cli.read(tool, log.root, engine=engine).to_pydict() == rows


@pytest.mark.parametrize(
    ("bounds", "wanted"),
    [
        ({}, [(1, "insert", 0), (2, "insert", 1), (1, "delete", 2)]),
        ({"from_": 1, "to": 1}, [(2, "insert", 1)]),
        ({"after": 1}, [(1, "delete", 2)]),
        ({"after": 2}, []),
        ({"where": "_change_type = 'insert'", "limit": 1}, [(1, "insert", 0)]),
        ({"where": "FALSE"}, []),
    ],
)
def test_change_feed_ranges(tool, log, engine, bounds, wanted):
    first = log.add_ids(1)
    feed = metadata(properties={"delta.enableChangeDataFeed": "true"})
    log.commit(legacy_protocol(1, 4), feed, first)
    log.commit(log.add_ids(2))
    log.commit(remove(first))
    columns = "id,_change_type,_commit_version"
    scan = cli.scan(tool, log.root, "changes", engine=engine, columns=columns, **bounds)
    assert [tuple(row.values()) for row in scan.table.to_pylist()] == wanted
    assert scan.metrics["files_opened"] >= len(wanted)


@pytest.mark.parametrize("name", ["checkpoint_v2_parquet", "change_feed_deletion_vectors"])
def test_a_table_in_a_store(tool, tmp_path, monkeypatch, name):
    root = extract_delta(name, tmp_path / "lake")
    case = json.loads((FIXTURES / f"{name}.json").read_bytes())[0]
    answer = pa.ipc.open_file(root / "answers" / f"{case['name']}.arrow").read_all()
    # A store keeps commit times only to the second or the millisecond.
    columns = [column for column in answer.column_names if column != "_commit_timestamp"]
    with Server(FolderStore(tmp_path)) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        arguments = [case["command"], "s3://lake/table", *case["arguments"]]
        result = cli.run(tool, *arguments, "--engine=kernel", "--format=arrow")
    assert result.status == 0, result.messages
    assert_same_rows(cli.parse_stream(result.output)[0].select(columns), answer.select(columns))
