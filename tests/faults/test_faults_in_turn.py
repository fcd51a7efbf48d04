"""Each allocation and each read of a scan fails in turn: see fail_in_turn.c."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import plain_folder

HUDI_START = "20000101000000000"
# A fixture, the job, its settings, and Spark's answer that has as many rows.
JOBS = [
    ("row_tracking_deletion_vectors", "read", {}, "latest"),
    ("row_tracking_deletion_vectors", "splits", {"where": "id >= 0 OR id IN (-1, -2)"}, "latest"),
    ("row_tracking_deletion_vectors", "read", {"built": "id"}, "latest"),
    ("row_tracking_deletion_vectors", "read", {"highest_first": "id"}, "latest"),
    ("row_tracking_deletion_vectors", "splits", {"built": "id"}, "latest"),
    ("row_tracking_deletion_vectors", "read", {"dictionaries": "stored"}, "latest"),
    ("hudi/event_time_v9", "read", {"dictionaries": "stored"}, "latest"),
    ("checkpoint_v2_parquet", "read", {"tasks": 2, "strings": "view"}, "latest"),
    ("checkpoint_v2_parquet", "listings", {"where": "id > 3"}, None),
    ("checkpoint_parsed_statistics", "read", {"where": "id > 3", "strings": "view"}, None),
    ("change_feed_deletion_vectors", "read", {"changes": "true", "from": 1}, None),
    ("column_mapping_by_id", "read", {"threads": 3}, "latest"),
    ("shredded_variant_bytes", "read", {}, None),
    ("iceberg/row_lineage", "read", {}, "latest"),
    ("iceberg/row_lineage", "listings", {"where": "part = 'b c'"}, None),
    ("iceberg/row_lineage", "read", {"changes": "true", "after": 567180843604843251}, None),
    ("iceberg/position_deletes_avro", "splits", {}, "latest"),
    ("iceberg/position_deletes_orc", "read", {"threads": 3}, "latest"),
    ("iceberg/mixed_file_formats", "read", {"strings": "dictionary"}, "latest"),
    (
        "iceberg/mixed_file_formats",
        "read",
        {"dictionaries": "stored", "decimal_bits": 32},
        "latest",
    ),
    ("hudi/event_time_v9", "read", {}, "latest"),
    ("hudi/event_time_v9", "read", {"tasks": 2, "strings": "dictionary"}, "latest"),
    ("hudi/event_time_v6", "splits", {"where": "name LIKE '%1%'"}, None),
    ("hudi/partial_updates_v9", "read", {"threads": 3}, "latest"),
    ("hudi/nested_parquet_blocks", "read", {}, "latest"),
    ("hudi/metadata_compacted_v9", "read", {"where": "id > 0"}, None),
    ("hudi/archive_mor_v9", "listings", {}, None),
    ("hudi/cdc_mor_both_v8", "read", {"changes": "true", "after": HUDI_START}, None),
]
# The short pass tries one step in so many.
STRIDES = {"allocation": 41, "memory": 211, "read": 7}


@pytest.mark.parametrize("fault", STRIDES)
@pytest.mark.parametrize(("name", "job", "settings", "answer"), JOBS)
def test_failing_in_turn(run_program, unpack, exhaustive, fault, name, job, settings, answer):
    root = unpack(name)
    pairs = [word for pair in settings.items() for word in pair]
    stride = 1 if exhaustive else STRIDES[fault]
    rows, runs, failed = run_program("fail_in_turn", fault, stride, job, root, "table", *pairs)
    print(f"{runs} runs, of which {failed} failed")
    assert rows > 0
    assert failed > 0
    if answer:
        assert rows == len(pa.ipc.open_file(root / f"answers/{answer}.arrow").read_all())


@pytest.mark.parametrize("fault", STRIDES)
def test_failing_in_hudis_metadata_table(run_program, unpack, exhaustive, fault):
    """It is read directly, since a scan of its table hides such a failure by listing folders."""
    root = unpack("hudi/metadata_compacted_v9")
    stride = 1 if exhaustive else STRIDES[fault]
    location = "table/.hoodie/metadata"
    rows, _, failed = run_program("fail_in_turn", fault, stride, "read", root, location)
    assert rows > 0
    assert failed > 0


@pytest.mark.parametrize("fault", STRIDES)
def test_failing_in_a_row_group_that_is_cut(run_program, tmp_path, exhaustive, fault):
    pq.write_table(
        pa.table({"id": range(100_000)}), tmp_path / "ids.parquet", max_rows_per_page=4000
    )
    stride = 1 if exhaustive else 5
    arguments = fault, stride, "read", tmp_path, "ids.parquet", "tasks", 3, "built", "id"
    rows, _, failed = run_program("fail_in_turn", *arguments)
    assert rows == 100_000
    assert failed > 0


@pytest.mark.parametrize("fault", STRIDES)
def test_failing_in_the_search_for_a_threshold(run_program, tmp_path, exhaustive, fault):
    pq.write_table(pa.table({"id": range(102_401)}), tmp_path / "ids.parquet", 50_000)
    arguments = fault, 1 if exhaustive else 3, "read", tmp_path, "ids.parquet", "lowest_first", "id"
    rows, _, failed = run_program("fail_in_turn", *arguments)
    assert rows >= 10
    assert failed > 0


@pytest.mark.parametrize("fault", STRIDES)
@pytest.mark.parametrize(
    ("job", "location", "settings"),
    [
        ("read", "t", ["threads", 3]),
        ("splits", "t/p=*/**", ["where", "p > 0 OR p IS NULL"]),
        ("listings", "t/p=1", ["merge_schemas", "false"]),
    ],
)
def test_failing_in_plain_files(run_program, tmp_path, exhaustive, fault, job, location, settings):
    plain_folder.write_plain_folder(tmp_path / "t")
    stride = 1 if exhaustive else 5
    rows, _, failed = run_program("fail_in_turn", fault, stride, job, tmp_path, location, *settings)
    assert rows == plain_folder.ROWS or job == "listings"
    assert failed > 0
