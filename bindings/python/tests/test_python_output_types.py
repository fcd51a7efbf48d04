"""Narrow decimals and stored dictionaries, on each way out of the package."""

import pickle
from decimal import Decimal

import deltalake
import pyarrow as pa
import pytest
from sample_tables import by_id
from test_python_pushdown import ENGINES

import lakescan

PRICES = [Decimal("1.25"), Decimal("-2.50"), None, Decimal("99999.99")] * 500
# Only the first half repeats its words, so only its file counts as having a dictionary.
ROWS = pa.table(
    {
        "id": range(2000),
        "word": ["a", "b"] * 500 + [f"word {i}" for i in range(1000)],
        "price": pa.array(PRICES, pa.decimal128(7, 2)),
    }
)


@pytest.fixture(scope="module", params=[32, 64])
def table(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("tables")
    for start in 0, 1000:
        deltalake.write_deltalake(root, ROWS.slice(start, 1000), mode="append")
    return lakescan.open(root, options={"decimal_bits": request.param, "dictionaries": "stored"})


def test_splits_and_tasks_have_the_scans_types(table):
    scan = table.scan(where="id < 1000")
    schema = pa.schema(scan)
    assert pa.types.is_dictionary(schema.field("word").type)
    assert schema.field("price").type.bit_width < 128
    for pieces in pickle.loads(pickle.dumps(scan.splits())), scan.tasks():
        rows = pa.concat_tables(map(pa.table, pieces))
        assert (rows.schema, by_id(rows)) == (schema, ROWS.slice(0, 1000).to_pylist())


def test_frames_can_compute(table):
    total = sum(filter(None, PRICES))
    assert table.scan().to_pandas()["price"].sum() == total
    assert table.scan().to_polars().sort("id").to_dicts() == ROWS.to_pylist()
    assert table.scan().statistics().columns["price"].minimum.value == Decimal("-2.50")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("limit", [None, 2000])
@pytest.mark.parametrize(
    "where",
    ["id < 4", "id > 1995", "price > 1.25", "price IN (1.25, -2.50, 3.00, 4.00) AND word <> 'b'"],
)
def test_an_engines_filter_changes_no_type(table, engine, limit, where):
    rows_of, source_of, in_memory = ENGINES[engine]
    sql = f"SELECT * FROM t WHERE {where} ORDER BY id"
    assert rows_of(source_of(table.scan(limit=limit)), sql) == rows_of(in_memory(ROWS), sql)
