"""Hive partitions as columns."""

import datetime
from urllib.parse import quote

import duckdb
import polars
import pyarrow as pa
import pyarrow.dataset
import pytest
from folder_support import ids, write, write_ids
from support import cli

ROWS = pa.table(
    {
        "id": range(6),
        "text": ["a/b", "c=d", "50% +é", None, " ", "a/b"],
        "number": [-1, 2, 10, 2, None, 2**40],
        "day": [datetime.date(2024, 1, 1 + n % 2) for n in range(6)],
        "flag": [True, False, None] * 2,
        "time": [datetime.datetime(2024, 1, 1, 10, n % 2) for n in range(6)],
    }
)
KEYS = ROWS.column_names[1:]


def write_with_duckdb(root):
    duckdb.from_arrow(ROWS).write_parquet(str(root), partition_by=KEYS)


WRITERS = {
    "pyarrow": lambda root: pyarrow.dataset.write_dataset(
        ROWS, root, format="parquet", partitioning=KEYS, partitioning_flavor="hive"
    ),
    "duckdb": write_with_duckdb,
    # It keeps the partition columns in the files too.
    "polars": lambda root: polars.from_arrow(ROWS).write_parquet(root, partition_by=KEYS),
}
FILTERS = [
    "text = 'a/b'",
    "text IS NULL OR number > 2",
    "number <> 2 AND id > 0",
    "day = '2024-01-02' AND NOT flag",
    "time > '2024-01-01 10:00:30'",
    "number = 3",
]


@pytest.mark.parametrize("writer", WRITERS)
def test_what_was_written_comes_back(tool, tmp_path, writer):
    WRITERS[writer](tmp_path / "t")
    for engine in ("native", "reference"):
        assert cli.read(tool, tmp_path / "t", engine=engine).sort_by("id") == ROWS
    for where in FILTERS:
        expected = duckdb.from_arrow(ROWS).filter(where).to_arrow_table()
        assert cli.read(tool, tmp_path / "t", where=where).sort_by("id") == expected
    assert sorted(cli.read(tool, tmp_path / "t", columns="day")[0].to_pylist()) == sorted(
        ROWS["day"].to_pylist()
    )


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["1", "-20", "0"], pa.int64()),
        (["1", "2.5", "-0.25", "3.0"], pa.float64()),
        (["2024-01-01T10:00:00Z"], pa.timestamp("us", "UTC")),
        *(
            (["1", text], pa.string())
            for text in ("007", "+7", "1e3", "1.10", "-0", "9" * 19, "", "1 ", "true", "NULL")
        ),
        (["2024-01-01", "2024-02-30"], pa.string()),
        (["2024-01-01", "2024-01-01 10:00:00"], pa.string()),
        (["2024-01-01T10:00:00+02:00"], pa.string()),
        ([b"a", b"\xff"], pa.binary()),
    ],
)
def test_a_type_loses_no_value(tool, tmp_path, texts, kind):
    write_ids(tmp_path, *(f"p={quote(text)}/a.parquet" for text in texts))
    assert cli.read(tool, tmp_path).sort_by("id")["p"] == pa.chunked_array([texts]).cast(kind)


def test_a_filter_is_applied_in_the_type_that_its_own_folders_give(tool, tmp_path):
    """As numbers only 10 would be above 9, but the 07 makes them text."""
    names = ["a=1/b=10", "a=2/b=07", "a=2/b=95", "a=3/b=10"]
    write_ids(tmp_path, *(f"{name}/a.parquet" for name in names))
    assert ids(tool, tmp_path, where="b < '9'") == [0, 1, 3]


def test_uneven_depths(tool, tmp_path):
    write_ids(tmp_path, "a.parquet", "a=1/a.parquet", "a=1/x/b=2/a.parquet", "b=3/A=4/a.parquet")
    write(tmp_path / "z.parquet", id=[4], b=[5])
    expected = {"id": [0, 1, 2, 3, 4], "b": [None, None, 2, 3, 5], "a": [None, 1, 1, 4, None]}
    assert cli.read(tool, tmp_path).sort_by("id").to_pydict() == expected
    assert ids(tool, tmp_path, where="b IS NULL") == [0, 1]
    assert ids(tool, tmp_path, where="b = 5") == [4]
    write_ids(tmp_path, "a=1/a=2/a.parquet")
    assert "a=1/a=2 gives the partition column a two values" in cli.refusal(tool, tmp_path)


def test_folders_above_the_root(tool, tmp_path):
    write_ids(tmp_path, "run=7/t/y=1/m=2/a.parquet")
    root = tmp_path / "run=7/t"
    assert cli.read(tool, root / "y=1").column_names == ["id", "m"]
    for pattern in ("*/*/*", "y=1/*", "y=1/m=2/*.parquet"):
        assert cli.read(tool, root / pattern).to_pydict() == {"id": [0], "y": [1], "m": [2]}
    assert cli.read(tool, root, hive_partitioning=False).column_names == ["id"]


def test_a_column_that_is_also_in_the_files_keeps_its_type_and_place(tool, tmp_path):
    rows = pa.table({"month": pa.array([7], pa.int8()), "id": [0]})
    write(tmp_path / "month=07/a.parquet", rows)
    write(tmp_path / "month=08/a.parquet", id=[1])
    assert cli.read(tool, tmp_path, where="month = 7") == rows
    assert cli.read(tool, tmp_path)["month"].to_pylist() == [7, 8]


@pytest.mark.parametrize("name", ["a.parquet", "a.orc"])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1", [2]),
        ("1", [1, 2]),
        ("x", [1]),
        ("b", ["a", "b"]),
        ("__HIVE_DEFAULT_PARTITION__", [1]),
        ("2024-01-01", [datetime.datetime(2024, 1, 1, hour) for hour in (0, 9)]),
    ],
)
def test_a_file_that_contradicts_its_folder(tool, tmp_path, name, text, values):
    path = write(tmp_path / f"p={text}" / name, p=values)
    assert f"{path} holds other values in its column p" in cli.refusal(tool, tmp_path)
    assert cli.read(tool, tmp_path, hive_partitioning=False)["p"].to_pylist() == values


def test_a_flaw_in_a_pruned_folder_does_no_harm(tool, tmp_path):
    write_ids(tmp_path, *(f"p={n}/a.parquet" for n in range(4)))
    for number in (0, 2, 3):
        (tmp_path / f"p={number}/a.parquet").write_text("damaged")
    assert ids(tool, tmp_path, where="p = 1") == [1]


@pytest.mark.parametrize(
    ("usual", "odd", "where"),
    [
        (pa.array([None]), pa.array(["boom"]), "x IS NOT NULL"),
        (pa.array([None]), pa.array(["boom"]), "k = 2 AND x LIKE 'b%'"),
        (pa.array([None]), pa.array([True]), "x"),
        (pa.array([None]), pa.array([7]), "k < x"),
        (pa.array([1], pa.int8()), pa.array([300]), "x > 200"),
        (pa.array([1], pa.int8()), pa.array([300]), "NOT (x <= 200 OR k = 1)"),
        (pa.array([1], pa.int32()), pa.array([2.5]), "k = 9 OR x IN (2.5)"),
        (
            pa.array([0], pa.date32()),
            pa.array([5], pa.timestamp("ms")),
            "x = '1970-01-01 00:00:00.005'",
        ),
    ],
)
def test_a_filter_finds_what_only_a_wider_type_holds(tool, tmp_path, usual, odd, where):
    for key, values in enumerate([usual, odd, usual], 1):
        write(tmp_path / f"k={key}/a.parquet", id=[key], x=values)
    assert ids(tool, tmp_path, where=where) == [2]
    assert cli.count(tool, tmp_path, where=where) == 1


def test_a_filter_means_the_same_whatever_is_pruned(tool, tmp_path):
    write_ids(tmp_path / "text", "k=1/b=1/a", "k=2/b=x/a", "k=3/b=10/a", "k=3/b=9/a")
    assert ids(tool, tmp_path / "text", where="k = 3 AND b > '5'") == [3]
    assert ids(tool, tmp_path / "text", where="k = 1 AND b = '01'") == []
    write_ids(tmp_path / "real", "k=1/b=1/a", "k=2/b=2.5/a", "k=3/b=3/a")
    assert ids(tool, tmp_path / "real", where="b = 2.5") == [1]


def test_padded_months_are_numbers(tool, tmp_path):
    write_ids(tmp_path, "year=2024/month=01/state=01/a", "year=2024/month=10/state=10/a")
    rows = cli.read(tool, tmp_path, columns="month,state")
    assert rows.to_pydict() == {"month": [1, 10], "state": ["01", "10"]}
    assert (
        ids(tool, tmp_path, where="month = 1") == ids(tool, tmp_path, where="month = '01'") == [0]
    )


@pytest.mark.parametrize("glob", ["k=1/*", "k=1//*", "k=1/./*"])
def test_a_glob_keeps_its_partition_however_it_is_spelt(tool, tmp_path, glob):
    write_ids(tmp_path, "k=1/a")
    assert cli.read(tool, f"{tmp_path}/{glob}").to_pydict() == {"id": [0], "k": [1]}
