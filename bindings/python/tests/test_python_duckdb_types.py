"""Each of lakescan's types in DuckDB, against DuckDB's own reader of the same Parquet file."""

import json
import math

import duckdb
import numpy
import pyarrow as pa
import pyarrow.parquet
import pytest
from duckdb_support import connect, rows
from sample_tables import MIXED

import lakescan

# Each gives its values from the number `i`.
COLUMNS = {
    "integers": "{'a': (i % 99)::TINYINT, 'b': (i % 99)::UTINYINT, 'c': i::USMALLINT}",
    "ubigint": "18446744073709551615::UBIGINT - i::UBIGINT",
    "decimal16": "(i % 999 / 10)::DECIMAL(4, 1)",
    "decimal32": "(i / 7)::DECIMAL(9, 3)",
    "decimal64": "(-i / 7)::DECIMAL(18, 10)",
    "decimal128": "(i * 1e20)::DECIMAL(38, 5)",
    "decimals": "[(i / 7)::DECIMAL(9, 3), NULL]",
    "uuid": "md5(i::VARCHAR)::UUID",
    "few_strings": "['', 'short', 'a string that is not inlined'][i % 3 + 1]",
    "strings": "repeat('é', i % 20) || i",
    "blobs": "unhex(md5(i::VARCHAR)[: 2 * (i % 16)])",
    "few_blobs": "unhex(md5((i % 4)::VARCHAR))",
    "time": "TIME '00:00:00' + to_microseconds(i * 1234567)",
    "nanoseconds": "make_timestamp_ns(i * 1234567890123 - 999)",
    "instant": "to_timestamp(i * 1234.5)",
    "variant": "CASE i % 3 WHEN 0 THEN i::VARIANT WHEN 1 THEN {'a': [i]}::VARIANT END",
    "nested": "[{'m': map([repeat('k', i % 20)], [[i, NULL]])}, NULL]",
}


@pytest.fixture(scope="module")
def db():
    with connect() as connection:
        yield connection


@pytest.mark.parametrize("name", COLUMNS)
def test_a_type_is_read_and_filtered(db, tmp_path, name):
    path = str(tmp_path / "t.parquet")
    values = f"SELECT i, CASE WHEN i % 7 > 0 THEN {COLUMNS[name]} END AS x FROM range(9000) t(i)"
    db.execute(f"COPY ({values}) TO ? (ROW_GROUP_SIZE 4096)", [path])
    for query in (
        "SELECT typeof(x), x::VARCHAR FROM {0}",
        "SELECT x::VARCHAR, count(*) FROM {0} GROUP BY x ORDER BY ALL",
        "SELECT i FROM {0} WHERE x IS NULL",
        "SELECT i FROM {0} WHERE x = (SELECT x FROM {0} WHERE i = 5000) ORDER BY i",
        "SELECT i FROM {0} WHERE x < (SELECT x FROM {0} WHERE i = 5000) ORDER BY i",
        "SELECT i FROM {0} WHERE x IN (SELECT x FROM {0} WHERE i % 100 = 1) ORDER BY i",
        "SELECT i FROM {0} ORDER BY x DESC, i LIMIT 3",
        "SELECT min(x)::VARCHAR, max(x)::VARCHAR, count(x) FROM {0}",
    ):
        expected = rows(db, query.format("read_parquet($1)"), path)
        assert rows(db, query.format("lakescan($1)"), path) == expected, query


def test_extreme_values(db, mixed):
    found = db.sql("FROM lakescan(?)", params=[str(mixed)]).to_arrow_table()
    assert repr(found.cast(MIXED.schema).to_pylist()) == repr(MIXED.to_pylist())


@pytest.mark.parametrize("zone", [None, "UTC"])
@pytest.mark.parametrize(("unit", "nanoseconds"), [("ms", 10**6), ("us", 10**3), ("ns", 1)])
def test_timestamps_keep_their_digits(db, tmp_path, unit, nanoseconds, zone):
    table = pa.table({"x": pa.array([-1, 1, 1001], pa.timestamp(unit, zone))})
    pyarrow.parquet.write_table(table, path := str(tmp_path / "t.parquet"))
    query = "SELECT epoch_ns(x) FROM lakescan(?) WHERE x > '1970-01-01 00:00:00+00'"
    assert rows(db, query, path) == [(nanoseconds,), (1001 * nanoseconds,)]


def test_half_floats_become_floats(db, tmp_path):
    halves = numpy.arange(2**16, dtype="uint16").view("float16")
    lists = pa.ListArray.from_arrays(range(2**16 + 1), pa.array(halves))
    pyarrow.parquet.write_table(pa.table({"x": halves, "l": lists}), path := str(tmp_path / "t"))
    expected = [repr(float(half)) for half in halves]
    found = rows(db, "SELECT x, l[1] FROM lakescan(?)", path)
    assert [repr(x) for x, _ in found] == [repr(x) for _, x in found] == expected
    above = sum(1 for half in map(float, halves) if half > 0.5 or math.isnan(half))
    assert rows(db, "SELECT count(*) FROM lakescan(?) WHERE x > 0.5", path) == [(above,)]


def test_a_column_of_nulls(db, tmp_path):
    pyarrow.parquet.write_table(pa.table({"i": [1, 2], "x": pa.nulls(2)}), path := tmp_path / "t")
    assert rows(db, "FROM lakescan(?) WHERE x IS NULL", str(path)) == [(1, None), (2, None)]


def test_names_that_differ_only_in_case(db, tmp_path):
    table = pa.table({"a": [1, 2], "A": [2, 1], "s": [{"b": 1, "B": 2}, {"b": 2, "B": 1}]})
    pyarrow.parquet.write_table(table, path := str(tmp_path / "t.parquet"))
    assert db.sql("FROM lakescan(?)", params=[path]).columns == ["a", "A_1", "s"]
    query = "SELECT a, A_1, s.B_1 FROM lakescan(?) WHERE "
    for condition in "a = 1", "A_1 = 2", "s.b = 1", "s.B_1 = 2", "a < A_1":
        assert rows(db, query + condition, path) == [(1, 2, 2)]


@pytest.mark.parametrize(
    "metadata",
    [{"__CHAR_VARCHAR_TYPE_STRING": "char(3)"}, {"__COLLATIONS": {"x": "spark.UTF8_LCASE"}}],
)
def test_duckdb_compares_padded_and_collated_strings_itself(db, tmp_path, metadata):
    pyarrow.parquet.write_table(pa.table({"x": ["ab ", "AB ", "abc"]}), file := tmp_path / "0")
    field = {"name": "x", "type": "string", "nullable": True, "metadata": metadata}
    schema = json.dumps({"type": "struct", "fields": [field]})
    table = {"id": "t", "format": {"provider": "parquet"}, "schemaString": schema}
    added = {"path": "0", "size": file.stat().st_size, "modificationTime": 0, "dataChange": True}
    actions = [
        {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}},
        {"metaData": table | {"partitionColumns": [], "configuration": {}}},
        {"add": added | {"partitionValues": {}}},
    ]
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    lakescan.register(db, "t", lakescan.open(tmp_path))
    assert rows(db, "FROM t WHERE x = 'ab'") == []
    assert rows(db, "FROM t WHERE x = 'ab '") == [("ab ",)]
    assert rows(db, "FROM t ORDER BY x LIMIT 1") == [("AB ",)]


def test_a_decimal_that_duckdb_lacks_is_refused(db, tmp_path):
    table = pa.table({"x": pa.array([1], "int32").cast(pa.decimal256(50, 0))})
    pyarrow.parquet.write_table(table, path := str(tmp_path / "t.parquet"))
    with pytest.raises(duckdb.NotImplementedException, match=r"(?i)decimal"):
        rows(db, "FROM lakescan(?)", path)


@pytest.mark.parametrize("nested", [False, True])
def test_a_decimal_that_duckdb_cannot_hold_is_an_error(tmp_path, nested):
    values = pa.array([1, None, 70_000], pa.decimal128(9, 0)).view(pa.decimal128(4, 0))
    column = pa.StructArray.from_arrays([values], ["price"]) if nested else values
    path = tmp_path / "t.parquet"
    pyarrow.parquet.write_table(pa.table({"price": column}), path, store_decimal_as_integer=True)
    with pytest.raises(duckdb.InvalidInputException, match='"price" has more digits'):
        rows(connect(), "FROM lakescan(?)", str(path))
