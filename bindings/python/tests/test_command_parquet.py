"""`-o FILE.parquet`, read back with pyarrow."""

import os
import resource
import signal
import sys
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command_support import PLAIN, complaint, output, run, started, wait_until
from sample_tables import MIXED, SALES, by_id


@pytest.fixture
def old(tmp_path):
    """A file alone in its folder, which the test must leave as it is."""
    path = tmp_path / "out/old.parquet"
    path.parent.mkdir()
    path.write_text("old")
    yield path
    assert os.listdir(path.parent) == [path.name]
    assert path.read_text() == "old"


def source_of(folder, rows, **options):
    pq.write_table(pa.table(rows), folder / "source.parquet", **options)
    return folder / "source.parquet"


def assert_same(path, rows):
    written = pq.read_table(path)
    assert [(f.name, f.type) for f in written.schema] == [(f.name, f.type) for f in rows.schema]
    # Unlike equality, this tells -0.0 from 0.0 and takes NaN for itself.
    assert repr(written.to_pylist()) == repr(rows.to_pylist())


@pytest.mark.parametrize(
    "settings", [[], ["--set=strings=dictionary", "--set=decimal_bits=32"], ["--set=strings=view"]]
)
def test_names_types_and_values_are_kept(mixed, tmp_path, settings):
    output("read", mixed, "-o", tmp_path / "rows.parquet", *settings)
    assert_same(tmp_path / "rows.parquet", MIXED)


def test_nanoseconds_uuids_and_fields_that_differ_in_case_are_kept(tmp_path):
    ticks = [-1, None, 2**62 + 1]
    rows = pa.table(
        {
            "local": pa.array(ticks, pa.timestamp("ns")),
            "instant": pa.array(ticks, pa.timestamp("ns", "UTC")),
            "coarse": pa.array([-1, None, 1], pa.timestamp("ms")),
            "clock": pa.array([1, None, 86_399_999_999_999], pa.time64("ns")),
            "id": pa.array([uuid.UUID(int=1).bytes, None, b"\xff" * 16], pa.uuid()),
            "wide": pa.array([Decimal("9" * 28 + "." + "9" * 10), None, 0], pa.decimal128(38, 10)),
            "huge": pa.array([2**64 - 1, None, 0], pa.uint64()),
            "void": pa.nulls(3),
            "é": [{"a": 1, "A": [{"b": None}]}, None, {"a": None, "A": []}],
            "É": [1, 2, 3],
        }
    )
    output("read", source_of(tmp_path, rows), "-o", tmp_path / "rows.parquet")
    assert pq.read_table(tmp_path / "rows.parquet").equals(rows)


def test_variants_are_kept_whole(tmp_path):
    first, second = tmp_path / "first.parquet", tmp_path / "second.parquet"
    values = "[5::VARIANT, 12.30::VARIANT, {'a': ['x']}::VARIANT, NULL]"
    output("sql", f'SELECT unnest({values}) AS "it\'s ""v"""', "-o", first)
    output("read", first, "-o", second)
    assert "(Variant(1))" in str(pq.ParquetFile(second).schema)
    assert [field.name for field in pq.read_schema(second)[0].type] == ["metadata", "value"]
    lines = [f'{{"it\'s \\"v\\"":{value}}}' for value in ("5", "12.30", '{"a":["x"]}', "null")]
    assert output("read", second, "--format=jsonl").splitlines() == lines


def test_many_row_groups_stay_in_order(tmp_path):
    rows = pa.table({"id": pa.arange(0, 600_000)})
    source = source_of(tmp_path, rows, row_group_size=7000)
    output("read", source, "-o", tmp_path / "read.parquet", "--threads=4")
    assert pq.read_table(tmp_path / "read.parquet").equals(rows)
    query = "SELECT range AS id FROM range(600000) ORDER BY id DESC"
    output("sql", query, "-o", tmp_path / "sql.parquet", "--threads=4")
    assert pq.read_table(tmp_path / "sql.parquet")["id"].to_pylist() == [*range(600_000)][::-1]


def test_the_options_of_a_scan_apply(sales, tmp_path):
    path = tmp_path / "rows.parquet"
    done = run(
        "read", sales, "--at=1", "--columns=city,id", "--where=id>9", "--metrics", "-o", path
    )
    assert by_id(pq.read_table(path)) == SALES.select(["city", "id"])[10:500].to_pylist()
    assert b'"rows":490' in done.stderr
    output("read", sales, "--where=id<0", "-o", path)
    assert_same(path, SALES[:0])


def test_the_plain_program_writes_changes_under_any_name(sales, tmp_path):
    name = os.fsdecode(b'~ it\'s "*" {0} %s;\n\xff.PARQUET')
    output("changes", sales, "--after=2", "-o", name, program=PLAIN, cwd=tmp_path)
    assert os.listdir(tmp_path) == [name]
    written = pq.read_table(pa.BufferReader((tmp_path / name).read_bytes()))
    assert by_id(written.select(SALES.column_names)) == SALES[750:].to_pylist()
    assert set(written["_change_type"].to_pylist()) == {"insert"}
    assert written["_commit_timestamp"].type == pa.timestamp("us", "UTC")


def test_a_sum_of_integers_is_written_exactly(tmp_path):
    query = "SELECT sum(x) AS s, [{'s': sum(x)}] AS l FROM unnest([9223372036854775807, 2]) t(x)"
    output("sql", query, "-o", tmp_path / "sum", "--format=parquet")
    assert pq.read_table(tmp_path / "sum").to_pylist() == [
        {"s": 2**63 + 1, "l": [{"s": 2**63 + 1}]}
    ]


def test_instants_in_milliseconds_get_a_finer_unit_and_a_warning(tmp_path):
    rows = pa.table(
        {"at": pa.array([{"start": 1}], pa.struct({"start": pa.timestamp("ms", "UTC")}))}
    )
    done = run("read", source_of(tmp_path, rows), "-o", tmp_path / "rows.parquet")
    assert done.stderr.startswith(b"lakescan: warning: column 'at.start'")
    assert pq.read_table(tmp_path / "rows.parquet").to_pylist() == rows.to_pylist()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ({"id": [1], "ID": [2]}, "column 'ID': DuckDB cannot keep its name in Parquet beside 'id'"),
        ({"": [1]}, "empty name"),
        ({"s": [{"a": 1, "": 2}]}, "column 's'"),
        ({"half": pa.array([1.5], pa.float16())}, "column 'half'"),
        ({"code": pa.array([b"ab"], pa.binary(2))}, "column 'code'"),
    ],
)
def test_what_a_table_would_lose_is_refused_by_name(tmp_path, old, rows, expected):
    assert expected in complaint("read", source_of(tmp_path, rows), "-o", old, status=1)


@pytest.mark.parametrize(
    "value",
    [
        "INTERVAL 1 MICROSECOND",
        "[TIMETZ '12:00:00+02']",
        "{'v': 1::VARIANT}",
        "170141183460469231731687303715884105727",
        "1 AS odd, 2",
    ],
)
def test_what_a_query_would_lose_is_refused_by_name(old, value):
    assert "odd" in complaint("sql", f"SELECT {value} AS odd", "-o", old, status=1)


def test_a_statement_without_rows_writes_nothing(old):
    assert "no result" in complaint("sql", "CREATE TABLE t (i INT)", "-o", old, status=2)


def test_a_late_error_keeps_the_old_file(tmp_path, old):
    source = source_of(tmp_path, {"id": pa.arange(0, 500_000)}, row_group_size=50_000)
    last = pq.read_metadata(source).row_group(9).column(0)
    with source.open("r+b") as file:
        file.seek(last.data_page_offset)
        file.write(b"\xff" * 64)
    expected = run("read", source, "--format=none", status=1).stderr.decode()
    assert complaint("read", source, "-o", old, status=1) == expected
    query = "SELECT if(range < 400000, range, error('too far')) FROM range(500000)"
    assert "too far" in complaint("sql", query, "-o", old, status=1)


def test_a_full_disk_keeps_the_old_file(sales, old):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    message = complaint("read", sales, "-o", old, status=1, preexec_fn=limit)
    assert message == f"lakescan: cannot write {old}: File too large\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_old_file(endless, old, number):
    with started("read", endless, "-o", old) as process:
        wait_until(lambda: any(path.stat().st_size for path in old.parent.glob(".lakescan-*")))
        process.send_signal(number)
        assert process.communicate()[1] == b""
    assert process.returncode == -number


def test_without_duckdb_it_says_what_to_install(sales, old):
    start = "import sys; sys.modules['duckdb'] = None; import lakescan.__main__ as m; m.main()"
    for words in ["read", sales, "-o", old], ["sql", "SELECT 1"]:
        message = complaint(*words, status=1, program=[sys.executable, "-c", start])
        assert "pip install 'lakescan[duckdb]'" in message
