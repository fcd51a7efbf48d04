"""Many scans of every format on one context: see race.c. `make test-threads` watches for races."""

import pyarrow as pa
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
    rows = run_program("race", rounds, memory_limit, *(root / "table" for root in roots))
    answers = [pa.ipc.open_file(root / "answers/latest.arrow").read_all() for root in roots]
    assert rows == [len(answer) for answer in answers]
