"""Filters and tables at the sizes that docs/limits.md promises. The benchmark times them."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import delta_log


@pytest.fixture
def path(tmp_path):
    ids = range(0, 300_000, 1001)
    pq.write_table(pa.table({"n": ids, "s": list(map(str, ids))}), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


@pytest.mark.parametrize(("column", "literal"), [("n", str), ("s", "'{}'".format)])
def test_an_in_list_of_100_000_values(library, path, column, literal):
    where = f"{column} IN ({','.join(map(literal, range(0, 200_000, 2)))})"
    scan = library.scan(path, where=where)
    (split,) = scan.splits()
    for each in (scan, library.scan_split(split)):
        assert each.read()["n"].to_pylist() == list(range(0, 200_000, 2002))


@pytest.mark.parametrize(
    ("where", "words"),
    [(f"n IN ({'1,' * (9 << 20)}1)", "limit of 16 MiB"), ("(" * 100_000, "200 deep")],
    ids=["long", "deep"],
)
def test_a_filter_past_a_limit(library, path, where, words):
    with pytest.raises(RuntimeError, match=words):
        library.scan(path, where=where)


def test_a_table_of_10_000_columns(library, tmp_path):
    columns = {f"c{number}": [number, -1] for number in range(10_000)}
    log = delta_log.Log(tmp_path)
    log.commit(
        delta_log.protocol(), delta_log.metadata(*map(delta_log.field, columns)), log.add(columns)
    )
    assert library.scan(tmp_path).read().to_pydict() == columns
