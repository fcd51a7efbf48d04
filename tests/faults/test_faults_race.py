"""Many scans of every format on one context: see race.c. `make test-threads` watches for races."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLES = [
    "row_tracking_deletion_vectors",
    "checkpoint_v2_parquet",
    "iceberg/row_lineage",
    "iceberg/position_deletes_orc",
    "iceberg/mixed_file_formats",
    "hudi/event_time_v9",
    "hudi/partial_updates_v9",
    "hudi/metadata_logs_v9",
]


@pytest.mark.parametrize("memory_limit", ["512MB", "1MB"])
def test_scans_share_a_context(run_program, unpack, exhaustive, memory_limit):
    roots = [unpack(name) for name in TABLES]
    rounds = 100 if exhaustive else 8
    rows = run_program("race", rounds, memory_limit, 16, *(root / "table" for root in roots))
    answers = [pa.ipc.open_file(root / "answers/latest.arrow").read_all() for root in roots]
    assert rows == [len(answer) for answer in answers]


@pytest.mark.parametrize("memory_limit", ["512MB", "1MB"])
def test_row_groups_are_cut_and_merged(run_program, tmp_path, exhaustive, memory_limit):
    ids = pa.array(range(90_000))
    table = pa.table({"id": ids})
    pq.write_table(table, tmp_path / "large.parquet", max_rows_per_page=3000)
    pq.write_table(table[:20_000], tmp_path / "tiny.parquet", 100)
    paths = tmp_path / "large.parquet", tmp_path / "tiny.parquet"
    rows = run_program("race", 20 if exhaustive else 4, memory_limit, 4096, *paths)
    assert rows == [len(ids), 20_000]
