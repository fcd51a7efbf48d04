"""The tables of the conformance corpus in DuckDB and DataFusion, where it lies in ../shared.

One table in ten is read, or all of them if LAKESCAN_SEEDS is set.
"""

import json
import os
import tarfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import pyarrow as pa
import pytest

import lakescan

from .comparison import FIRST_SEED, Engine, compare
from .datafusion_engine import DataFusion
from .domains import family
from .duckdb_engine import DuckDB
from .expressions import Call, random_condition
from .queries import Aggregate, Filter, Query, Scan, Select
from .relations import Relation, whole, with_null_fields

CORPUS = Path(os.environ.get("CORPUS") or Path(__file__).resolve().parents[5] / "shared" / "corpus")
ENTRIES = sorted(str(path.parent.relative_to(CORPUS)) for path in CORPUS.glob("*/*/cases.json"))

pytestmark = pytest.mark.skipif(not ENTRIES, reason=f"the conformance corpus is not at {CORPUS}")


def whole_tables() -> Iterator[tuple[str, str, str]]:
    """The entry, table and answer of each case that reads all of a table."""
    for entry in ENTRIES:
        described = json.loads((CORPUS / entry / "cases.json").read_text())
        for case in described["cases"]:
            if "expect" in case and case.keys().isdisjoint(["args", "verb", "env", "or_error"]):
                yield entry, case.get("table", described["table"]), case["expect"]


CASES = list(whole_tables())[:: 1 if "LAKESCAN_SEEDS" in os.environ else 10]


def queries_on(relation: Relation, random: Random) -> Iterator[Query]:
    scan, count = Scan(relation), {"n": Call("rows", [])}
    yield Aggregate(scan, {}, count)
    top_level = [column for column in relation.columns if len(column.path) == 1]
    yield Select(scan, {f"c{number}": column for number, column in enumerate(top_level)})
    scalars = [column for column in relation.columns if family(column.type)]
    for column in random.sample(scalars, min(4, len(scalars))):
        yield Aggregate(scan, {}, {f"a_{name}": Call(name, [column]) for name in ("min", "max")})
        yield Aggregate(scan, {}, {"n": Call("count", [column])})
        yield Select(Filter(scan, random_condition(random, [column])), {"c": column})


@pytest.mark.parametrize("start", [DuckDB, DataFusion])
@pytest.mark.parametrize(("entry", "table", "answer"), CASES)
def test_queries_give_what_they_give_on_the_known_answer(
    start: Callable[[Sequence[Relation], str], Engine],
    entry: str,
    table: str,
    answer: str,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setenv("LAKESCAN_GUESS_LATEST", "true")
    with tarfile.open(CORPUS / entry / "table.tar.gz") as archive:
        archive.extractall(tmp_path)
    # An answer leaves units, layouts and extension types open.
    schema = lakescan.open(tmp_path / table).scan().schema.to_arrow()
    known = pa.ipc.open_file(CORPUS / entry / answer).read_all().cast(schema)
    columns = [with_null_fields(whole(each)) for each in known.columns]
    fields = [field.with_type(each.type) for field, each in zip(schema, columns, strict=True)]
    rows = pa.table(columns, pa.schema(fields))
    relation = Relation("t", tmp_path / table, rows, ordered=False)
    queries = list(queries_on(relation, Random(f"{FIRST_SEED} {entry}")))
    faults = compare(start([relation], "UTC"), entry, queries)
    assert not faults, "\n".join(faults)
