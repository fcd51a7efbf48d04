"""Lazy frames on the library's reader: statistics, slices, filters, failures and releases."""

import doctest
import os
import pickle
import random
import re
import threading
import time

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal
from polars_routes import never_from_memory, readers
from sample_tables import KEYS, MIXED, ROOT, SALES, run_python, write_sales
from support import delta_log, hudi_table
from support.delta_vectors import inline

import lakescan

ID, CITY = pl.col("id"), pl.col("city")
ROWS = pl.DataFrame(SALES)
QUERIES = {
    "tail": lambda t: t.tail(7),
    "slice": lambda t: t.slice(245, 10),
    "slice past the end": lambda t: t.slice(2000, 10),
    "open slice, then a filter": lambda t: t.slice(300).filter(CITY == "Lima"),
    "length of a slice": lambda t: t.slice(990, 20).select(pl.len()),
    "length after a filter": lambda t: t.filter(ID % 3 == 0, ID > 50).select(pl.len()),
    "row index": lambda t: t.with_row_index().filter(ID > 600, pl.col("index") % 2 == 0),
    "row index alone": lambda t: t.with_row_index().select("index").tail(3),
    "filter on no column": lambda t: t.filter(pl.lit(1).hash() > 0).select(pl.lit(1), pl.len()),
    "top-N": lambda t: t.filter(CITY != "dynamic_pred").sort("amount", "id").head(5),
    "function": lambda t: t.filter(ID.map_batches(lambda x: x > 9, bool, is_elementwise=True)),
    "join with itself": lambda t: t.join(t.filter(ID < 9), on="id").sort("id"),
    "nothing": lambda t: t.filter(ID > 5000),
}


@pytest.fixture(scope="module")
def ordered(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "sales.parquet"
    pq.write_table(SALES, path, row_group_size=100)
    return path


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
@pytest.mark.parametrize("name", QUERIES)
def test_queries_give_what_they_do_in_memory(ordered, name, engine):
    frame = lakescan.scan_polars(ordered, options={"batch_rows": 64})
    query = QUERIES[name]
    assert_frame_equal(query(frame).collect(engine=engine), query(ROWS.lazy()).collect())


def test_a_join_is_planned_by_the_rows(sales):
    whole, day = (lakescan.open(sales, at=at).scan().to_lazy_frame() for at in (3, 0))
    plan = whole.join(day, on="id").explain()
    assert "ESTIMATED ROWS: 1000" in plan
    assert "ESTIMATED ROWS: 250" in plan


def test_exact_statistics_answer_without_a_read(sales):
    scan = lakescan.open(sales).scan()
    for answer in [pl.len()], [ID.max(), pl.col("day").min(), CITY.null_count(), pl.len()]:
        assert_frame_equal(scan.to_lazy_frame().select(answer).collect(), ROWS.select(answer))
        assert scan.metrics["files_opened"] == 0


def test_bounds_are_not_taken_for_answers(tmp_path):
    log = delta_log.Log(tmp_path)
    stats = delta_log.statistics(5, {"id": 1}, {"id": 4}, {"id": 1}, tightBounds=False)
    add = log.add({"id": [1, 2, 3, None, 4]}, stats=stats, deletionVector=inline([0, 3, 4]))
    log.commit(delta_log.protocol("deletionVectors"), delta_log.metadata(), add)
    figures = pl.concat_list(ID.min(), ID.max(), ID.null_count(), pl.len())
    for where, expected in (None, [2, 3, 0, 2]), ("id <> 3", [2, 2, 0, 1]):
        frame = lakescan.open(tmp_path).scan(where=where).to_lazy_frame()
        assert frame.select(figures).collect().item().to_list() == expected
        separately = ID.min(), ID.max(), ID.null_count(), pl.len()
        assert [frame.select(each).collect().item() for each in separately] == expected


def test_a_replaced_file_is_counted_again(tmp_path):
    path = tmp_path / "ids.parquet"
    pq.write_table(pa.table({"id": [1, 2]}), path)
    query = lakescan.scan_polars(path).select(pl.len(), ID.max())
    assert query.collect().row(0) == (2, 2)
    pq.write_table(pa.table({"id": [1, 2, 7]}), path)
    assert query.collect().row(0) == (3, 7)


def test_regular_expressions(tmp_path):
    generator = random.Random(3)
    texts = ["".join(generator.choices("ab\n%_!.é\\", k=i % 5)) for i in range(400)]
    rows = pl.DataFrame({"text": [*texts, None]})
    rows.write_parquet(tmp_path / "texts.parquet")
    scan = lakescan.open(tmp_path / "texts.parquet").scan()
    parts = [*"aab%_!é\n.", ".*", ".*", r"\.", r"\\", "b*", "[ab]", r"\w", ".*?", "a|b"]
    applied_whole = 0
    for _ in range(100):
        start = generator.choice(["", "^", "(?s)", "(?s)^", "^(?s)", "(?i)"])
        pattern = "".join([start, *generator.choices(parts, k=generator.randrange(4))])
        found = pl.col("text").str.contains(pattern + generator.choice(["", "$"]))
        for test in found, ~found:
            assert_frame_equal(scan.to_lazy_frame().filter(test).collect(), rows.filter(test))
            applied_whole += scan.metrics["rows"] == len(rows.filter(test))
    assert applied_whole > 70


@pytest.mark.parametrize(
    "test",
    [
        pl.col("price").cast(pl.Decimal(38, 2)).is_between(0, 2),
        pl.col("tiny").cast(pl.Int64) > 0,
        pl.col("unsigned").cast(pl.Int64) == 7,
    ],
)
def test_a_cast_that_keeps_all_values_is_pushed_down(mixed, test):
    scan = lakescan.open(mixed).scan()
    expected = pl.DataFrame(MIXED).filter(test)["id"].to_list()
    assert scan.to_lazy_frame().filter(test).collect()["id"].to_list() == expected
    assert scan.metrics["rows"] == len(expected) > 0


def wait_until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_cancel_ends_a_query(endless):
    scan = lakescan.open(endless).scan(where="word LIKE '%none%'")

    def cancel():
        wait_until(lambda: scan.metrics["files_opened"] > 0)
        scan.cancel()

    canceller = threading.Thread(target=cancel)
    canceller.start()
    with pytest.raises(lakescan.CancelledError):
        scan.to_lazy_frame().collect()
    canceller.join()


def test_a_read_ends_with_its_query(endless):
    """The other input fails while the filter finds nothing. A read that went on would hang exit."""
    program = """
        import sys, lakescan, polars as pl
        scan = lakescan.open(sys.argv[1]).scan(where="word LIKE '%none%'")
        def fail(frame):
            while not scan.metrics["files_opened"]:
                pass
            raise ZeroDivisionError
        other = pl.LazyFrame({"word": ["a"]}).map_batches(fail, streamable=True)
        try:
            pl.collect_all([scan.to_lazy_frame(), other], engine="streaming")
        except ZeroDivisionError:
            import atexit
            atexit.register(lambda: print(scan.metrics["files_opened"] < 10_000))
    """
    assert run_python(program, endless) == "True\n"


def test_python_exits_cleanly_right_after_a_query_that_ends_early(endless):
    program = """
        import sys, lakescan, polars as pl
        print(lakescan.scan_polars(sys.argv[1]).filter("flag").head(1).collect().height)
    """
    assert [run_python(program, endless) for _ in range(3)] == ["1\n"] * 3


def test_python_exits_while_an_iterator_is_alive(endless):
    program = """
        import sys, lakescan
        batches = iter(lakescan.scan_polars(sys.argv[1]).collect_batches(chunk_size=1000))
        print(next(batches).height)
    """
    assert run_python(program, endless) == "1000\n"


def test_a_thread_can_query_after_the_main_one_has_ended(sales):
    program = """
        import sys, threading, lakescan, polars as pl
        early = lakescan.open(sys.argv[1]).scan().to_lazy_frame()
        def work():
            threading.main_thread().join()
            for frame in early, lakescan.scan_polars(sys.argv[1]):
                print(frame.select(pl.col("id").sum()).collect().item())
        threading.Thread(target=work).start()
    """
    assert run_python(program, sales) == "499500\n" * 2


@pytest.mark.parametrize("small", [True, False])
def test_only_a_query_that_needs_a_damaged_file_fails(tmp_path, monkeypatch, small):
    if not small:
        never_from_memory(monkeypatch)
    write_sales(tmp_path)
    (damaged,) = tmp_path.glob("day=2024-01-04/*.parquet")
    damaged.write_bytes(b"not Parquet at all")
    frame = lakescan.scan_polars(tmp_path)
    assert frame.filter(ID < 5).collect().height == 5
    with pytest.raises(lakescan.CorruptError, match=damaged.name):
        frame.join(frame, on="id").collect()


@pytest.mark.parametrize("small", [True, False])
def test_a_warning_reaches_the_caller(tmp_path, monkeypatch, small):
    if not small:
        never_from_memory(monkeypatch)
    table = hudi_table.Table(tmp_path)
    table.insert([(1, 1, "old")])
    write = table.begin()
    block = write.data([(1, 2, "new")], hudi_table.GROUP)
    write.log(block + block[:40], written=len(block)).end()
    frame = lakescan.scan_polars(tmp_path)
    with pytest.warns(lakescan.TableWarning, match="corrupt log block"):
        assert frame.collect()["name"].to_list() == ["new"]


def test_a_small_local_table_is_read_once_by_its_first_query(tmp_path):
    write_sales(tmp_path)
    frame, unused = lakescan.scan_polars(tmp_path), lakescan.scan_polars(tmp_path)
    assert readers(frame) == ["memory"]
    for path in tmp_path.glob("day=*/*.parquet"):
        path.unlink()
    assert_frame_equal(frame.sort("id").collect(), ROWS)
    with pytest.raises(lakescan.NotFoundError):
        unused.collect()


def test_a_table_that_decodes_to_much_is_not_kept(tmp_path):
    log = delta_log.Log(tmp_path)
    add = log.add({"id": pa.repeat(7, 3_000_000)})
    log.commit(delta_log.protocol(), delta_log.metadata(), add)
    assert readers(lakescan.scan_polars(tmp_path).head(1)) == ["lakescan"]


def test_a_frame_is_not_pickled_with_its_keys(s3):
    frame = lakescan.scan_polars("s3://lake/sales", options=s3.options | KEYS)
    assert "hush" not in frame.join(frame.select("id"), on="id").explain()
    with pytest.raises(pl.exceptions.ComputeError, match="pickle"):
        pickle.dumps(frame)


@pytest.mark.parametrize("release", ["older", "newer"])
def test_another_release_gives_the_same_rows_and_says_so(sales, release):
    program = """
        import sys, lakescan, polars as pl
        if sys.argv[2] == "newer":
            pl.__version__ = "2.2.1"
        scan = lakescan.open(sys.argv[1]).scan()
        for frame in lakescan.scan_polars(sys.argv[1]), scan.to_lazy_frame():
            joined = frame.join(frame.filter(pl.col("id") < 3), on="id").select("id").sort("id")
            print(joined.collect()["id"].to_list(), frame.select(pl.len()).collect().item())
            print(frame.sort("amount", descending=True, nulls_last=True).head(1).collect()["id"][0])
            print(frame.filter(pl.col("city").str.contains("^L.*a$")).collect().height)
        print(scan.metrics["rows"], scan.explain()["polars"], sep="\\n")
        print("needs Polars" in frame.explain())
    """
    environment = dict(os.environ)
    if release == "older":
        folder = os.environ.get("OLDER_POLARS") or pytest.skip("`make test-python` installs it")
        environment["PYTHONPATH"] = os.pathsep.join([folder, os.environ.get("PYTHONPATH", "")])
    *answers, pushed, note, shown = run_python(
        program, sales, release, env=environment
    ).splitlines()
    assert (answers, pushed) == (["[0, 1, 2] 1000", "999", "400"] * 2, "400")
    assert f"needs Polars 2.2.0, not {'1.44' if release == 'older' else '2.2.1'}" in note
    assert shown == str(release == "newer")


def test_the_manual(sales, monkeypatch):
    page = ROOT / "docs/polars.md"
    monkeypatch.chdir(sales.parent)
    text = re.sub(r"^```.*", "", page.read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(verbose=False).run(examples) == (0, text.count("\n>>> "))
