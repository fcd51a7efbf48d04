"""Columns, filters and limits of Polars, DuckDB and DataFusion reach the scan: by its metrics."""

import math
from datetime import date

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from sample_tables import DAYS, SALES, run_python, write_sales
from support import delta_log

import lakescan

DAY_TWO = date(2024, 1, 2)


def duckdb_rows(source, sql):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        return connection.register("t", source).sql(sql).fetchall()


def datafusion_rows(source, sql):
    context = datafusion.SessionContext()
    if isinstance(source, pa.Table):
        context.register_record_batches("t", [source.to_batches()])
    else:
        context.register_dataset("t", source)
    return [tuple(row.values()) for row in context.sql(sql).to_pylist()]


def polars_rows(source, sql):
    return pl.SQLContext(t=source).execute(sql).collect().rows()


ENGINES = {
    "polars": (polars_rows, lakescan.Scan.to_lazy_frame, pl.LazyFrame),
    "duckdb": (duckdb_rows, lakescan.Scan.to_dataset, pa.table),
    "datafusion": (datafusion_rows, lakescan.Scan.to_dataset, pa.table),
}


@pytest.fixture(params=ENGINES)
def check(request):
    """Asks the engine about a scan and about its rows in memory, and gives the scan's metrics."""
    rows_of, source_of, in_memory = ENGINES[request.param]

    def compare(scan, rows, sql):
        assert rows_of(source_of(scan), sql) == rows_of(in_memory(rows), sql)
        return scan.metrics

    return compare


@pytest.mark.parametrize("where", ["c <> 'ab'", "c = 'ab'", "s = 'a'", "s IS NULL"])
def test_padded_and_collated_strings_are_left_to_the_engine(tmp_path, check, where):
    log = delta_log.Log(tmp_path)
    padded = delta_log.field("c", "string", {"__CHAR_VARCHAR_TYPE_STRING": "char(3)"})
    collated = delta_log.field("s", "string", {"__COLLATIONS": {"s": "spark.UTF8_LCASE"}})
    add = log.add({"c": ["ab", "abc", None], "s": ["a", "A", None]})
    log.commit(
        delta_log.protocol(writer=("collations",)), delta_log.metadata(padded, collated), add
    )
    rows = pa.table({"c": ["ab ", "abc", None], "s": ["a", "A", None]})
    check(lakescan.open(tmp_path).scan(), rows, f"SELECT * FROM t WHERE {where}")


def test_columns_are_pushed(sales, check):
    scan = lakescan.open(sales).scan()
    all_pages = check(scan, SALES, "SELECT * FROM t ORDER BY id")["pages_kept"]
    assert check(scan, SALES, "SELECT id FROM t ORDER BY id")["pages_kept"] == all_pages // 3 > 0


@pytest.mark.parametrize(
    ("where", "rows", "pruned"),
    [
        ("day = DATE '2024-01-02'", 250, 3),
        ("id >= 740 AND id < 760", 20, 2),
        ("id BETWEEN 3 AND 5", 3, 3),
        ("id IN (1, 5, 7, 9, 999)", 5, 2),
        ("id < 250 AND city = 'L''Aquila'", 50, 3),
        ("id < 250 AND city NOT IN ('Lima', 'Osaka', 'x', 'y')", 100, 3),
        ("id < 10 OR id > 990", 19, 2),
        ("amount IS NULL", 100, 0),
        ("amount = 0.5", 1, 3),
    ],
)
def test_filters_are_pushed(sales, check, where, rows, pruned):
    metrics = check(
        lakescan.open(sales).scan(), SALES, f"SELECT id FROM t WHERE {where} ORDER BY id"
    )
    assert (metrics["rows"], metrics["files_pruned"]) == (rows, pruned)


def test_counting(sales, check):
    scan = lakescan.open(sales).scan()
    assert check(scan, SALES, "SELECT count(*) FROM t")["rows"] == len(SALES)
    assert check(scan, SALES, "SELECT count(*) FROM t WHERE id < 5")["rows"] == 5


def test_a_scans_own_choices_come_first(sales, check):
    table, sql = lakescan.open(sales), "SELECT id FROM t WHERE city = 'Lima' ORDER BY id"
    either = table.scan(["city", "id"], "id < 20 OR id >= 990")
    assert check(either, SALES.take([*range(20), *range(990, 1000)]), sql)["rows"] == 6
    for scan in table.scan(limit=12), table.scan(where="id < 5", options={"filter_mode": "prune"}):
        check(scan, scan.to_arrow(), sql)


def test_chosen_fields_stay_chosen(mixed, check):
    scan = lakescan.open(mixed).scan(["id", "point.y", "_pos"])
    check(scan, scan.to_arrow(), "SELECT point, _pos FROM t WHERE _pos < 50 ORDER BY _pos")


def test_a_failure_reaches_the_engine(tmp_path, check):
    write_sales(tmp_path)
    (lost,) = tmp_path.glob("day=2024-01-03/*.parquet")
    lost.unlink()
    with pytest.raises(Exception, match=lost.name):
        check(lakescan.open(tmp_path).scan(), SALES, "SELECT sum(id) FROM t")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_limit_ends_the_read(endless, engine):
    rows_of, source_of, _ = ENGINES[engine]
    scan = lakescan.open(endless).scan()
    assert len(rows_of(source_of(scan), "SELECT word FROM t LIMIT 3")) == 3
    assert 0 < scan.metrics["files_opened"] < 100


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_polars_pushes_its_limit_and_takes_it_before_the_filter(sales, engine):
    scan = lakescan.open(sales).scan()
    frame, rows = scan.to_lazy_frame(), pl.DataFrame(scan)
    assert frame.head(7).collect(engine=engine).equals(rows.head(7))
    assert scan.metrics["rows"] == 7
    lima = pl.col("city") == "Lima"
    assert frame.head(7).filter(lima).collect(engine=engine).equals(rows.head(7).filter(lima))
    assert frame.filter(lima).head(7).collect(engine=engine).equals(rows.filter(lima).head(7))


def test_polars_applies_what_cannot_be_translated(sales):
    scan = lakescan.open(sales).scan()
    found = scan.to_lazy_frame().filter(pl.col("day") == DAY_TWO, pl.col("id") % 100 == 1)
    assert found.select("id").collect()["id"].to_list() == [301, 401]
    assert (scan.metrics["rows"], scan.metrics["files_pruned"]) == (250, DAYS - 1)


def test_scan_polars_travels_in_time(sales):
    first, second = (lakescan.scan_polars(sales, at=version) for version in (0, 1))
    assert second.select(pl.col("id").max()).collect().item() == 499
    assert pl.concat([first, second, first]).collect().height == 250 + 500 + 250


def test_a_dataset_applies_what_cannot_be_translated(sales):
    scan = lakescan.open(sales).scan()
    where = (pc.field("day") == DAY_TWO) & (pc.bit_wise_and(pc.field("id"), 127) == 1)
    reader = scan.to_dataset().scanner(["amount"], where).to_reader()
    assert reader.read_all().to_pydict() == {"amount": [257 / 4, 385 / 4]}
    assert (scan.metrics["rows"], scan.metrics["files_pruned"]) == (250, DAYS - 1)
    assert scan.to_dataset().count_rows(where) == 2
    twice = scan.to_dataset().to_table({"twice": pc.field("id") * 2}, where)
    assert twice.to_pydict() == {"twice": [514, 770]}


def test_filters_too_deep_to_translate(sales):
    scan = lakescan.open(sales).scan()
    theirs, ours = pl.col("id") == 0, pc.field("id") == 0
    for i in range(1, 120):
        theirs = (theirs & (pl.col("id") < 500)) | (pl.col("id") == i)
        ours = (ours & (pc.field("id") < 500)) | (pc.field("id") == i)
    assert scan.to_lazy_frame().filter(theirs).collect().height == 120
    assert scan.to_dataset().count_rows(ours) == 120


def test_duckdb_takes_a_bare_scan(sales):
    sql = "SELECT a.id FROM t a JOIN t b ON a.id = b.id + 998 WHERE a.city IS NOT NULL"
    assert duckdb_rows(lakescan.open(sales).scan(), sql) == [(999,)]


def test_the_rest_of_pyarrows_api_raises_and_does_not_crash(sales):
    program = """
        import sys, lakescan, pyarrow.dataset as ds
        ours = lakescan.open(sys.argv[1]).scan().to_dataset()
        for use in (
            lambda: ds.UnionDataset(ours.schema, [ours]).to_table(),
            lambda: ours.sort_by("id"),
            lambda: ds.Scanner.from_dataset(ours),
            lambda: ds.dataset([ours]),
        ):
            try:
                use()
            except Exception as error:
                print("has only scanner" in str(error))
    """
    assert run_python(program, sales).split() == ["True"] * 4


@pytest.mark.parametrize("limit", [None, 9])
@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("x > 0", [3, 4]),
        ("x < 0", [0, 1]),
        ("x = 0 OR x = 'NaN'::double", [2, 4]),
        ("id NOT IN (0, 1, 2, 3)", [4]),
        ("NULL", []),
    ],
)
def test_datafusion_keeps_its_own_logic_on_a_dataset(tmp_path, where, ids, limit):
    """It orders a NaN by its sign. A scan with a limit takes no part of the filter."""
    numbers = [-math.nan, -1.0, -0.0, 1.0, math.nan, None]
    rows = pa.table({"id": [0, 1, 2, 3, 4, None], "x": numbers, "name": ["a"] * 6})
    pq.write_table(rows, tmp_path / "t.parquet")
    scan = lakescan.open(tmp_path / "t.parquet").scan(limit=limit, options={"strings": "view"})
    found = datafusion_rows(scan.to_dataset(), f"SELECT id, name FROM t WHERE {where} ORDER BY id")
    assert found == [(number, "a") for number in ids]
