"""Random queries on random tables.

LAKESCAN_SEEDS sets how many sets of tables are written, LAKESCAN_FIRST_SEED where to start, and
LAKESCAN_QUERIES how many queries each engine runs on each.
"""

from collections.abc import Callable, Sequence
from random import Random

import pytest

from .comparison import QUERIES, Engine, compare
from .datafusion_engine import DataFusion
from .duckdb_engine import DuckDB
from .expressions import ZONES
from .polars_engine import Polars
from .queries import random_query
from .relations import Relation


@pytest.mark.parametrize("start", [DuckDB, DataFusion, Polars])
def test_queries_give_what_they_give_on_the_rows_in_memory(
    start: Callable[[Sequence[Relation], str], Engine], seed: int, relations: list[Relation]
) -> None:
    engine = start(relations, ZONES[seed % len(ZONES)])
    queries = [random_query(Random(f"seed {seed}, query {n}"), relations) for n in range(QUERIES)]
    faults = compare(engine, f"seed {seed}", queries)
    assert not faults, "\n".join([*faults, *map(str, relations)])
