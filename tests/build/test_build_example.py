"""The example program gives the right answer, and reports what goes wrong."""

import subprocess

import deltalake
import pyarrow
import pytest
from build_support import output_of

ROWS = [
    {"id": row, "amount": None if row % 7 == 0 else 3 * row - 500, "region": "ab"[row % 2]}
    for row in range(30_000)
]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("example")
    for rows in (ROWS[:10_000], ROWS[10_000:]):
        data = pyarrow.Table.from_pylist(rows)
        deltalake.write_deltalake(path, data, mode="append", partition_by="region")
    return path


@pytest.fixture
def example(build):
    return build / "examples" / "sum_column"


@pytest.mark.parametrize("first", [0, 12_345, 30_000])
def test_sums_the_matching_rows(example, table, first):
    amounts = [row["amount"] for row in ROWS[first:] if row["region"] == "b"]
    printed = output_of(example, table, "amount", f"region = 'b' AND id >= {first}")
    assert printed == f"rows: {len(amounts)}\nsum: {sum(filter(None, amounts))}\n"


@pytest.mark.parametrize("column", ["absent", "region"])
def test_names_a_column_that_it_cannot_sum(example, table, column):
    result = subprocess.run([example, table, column, "id > 0"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert column in result.stderr


def test_counts_rows_on_its_own_threads(build, table):
    printed = output_of(build / "examples/count_in_threads", table, "3", "id", "region = 'b'")
    assert printed.startswith(f"{len(ROWS) // 2} rows in ")
