"""Past a stated limit comes a refusal that names it, even with only 1 GB of address space."""

import subprocess

import pytest
from faults.past_limits import CASES, MIB, fields_added_in_a_list
from support import delta_log, iceberg_files, iceberg_table


@pytest.fixture(scope="module")
def capped(tool):
    """A sanitizer maps terabytes, so there the cap is on each allocation."""
    sanitized = b"__asan_init" in tool.read_bytes()
    cap = 'export ASAN_OPTIONS="$ASAN_OPTIONS:max_allocation_size_mb=1000"'
    return ["sh", "-c", f'{cap if sanitized else "ulimit -v 976562"}; exec "$@"', "-", tool]


@pytest.mark.parametrize(("write", "words"), [case[:2] for case in CASES])
def test_a_file_past_a_limit(capped, tmp_path, write, words):
    command = [*capped, "read", write(tmp_path), "--threads", "1", "--format", "none"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1, done.stderr
    assert words in done.stderr


def test_fields_added_in_a_list_shorten_the_batches(capped, tmp_path):
    table = fields_added_in_a_list(tmp_path, rows=100, elements=8000)
    command = [*capped, "read", table, "--threads", "1", "--format", "none", "--metrics"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert '"rows":100,' in done.stderr


def delta_partition_column_repeated(folder):
    column = delta_log.field("p", "long", {"delta.generationExpression": " " * MIB})
    metadata = delta_log.metadata(delta_log.field("id"), column, partition_by=("p",) * 2000)
    log = delta_log.Log(folder)
    log.commit(delta_log.protocol(), metadata, log.add_ids(7, partitionValues={"p": "1"}))
    return folder


def iceberg_partition_sources_dropped(folder):
    table = iceberg_table.Table(folder)
    dropped = range(2, 2002)
    table.set_schema(*(iceberg_files.field(i, f"{i:01000}") for i in dropped))
    table.set_schema(iceberg_files.field(1, "id"))
    table.set_spec(*((i, "void", "long") for i in dropped))
    table.commit(table.data([7], *[None] * len(dropped)))
    return folder


@pytest.mark.parametrize(
    "write", [delta_partition_column_repeated, iceberg_partition_sources_dropped]
)
def test_metadata_costs_no_multiple_of_its_size(capped, tmp_path, write):
    command = [*capped, "read", write(tmp_path), "--threads", "1", "--columns", "id"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stdout == "id\n7\n", done.stderr
