"""One engine with a group's tables in it, once for each side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import store
from bench.queries.engines import ENGINES, Engine
from bench.queries.workload import Group, Query, Table


class Session:
    def __init__(self, engine: Engine, tables: Mapping[str, Table], reopened: bool) -> None:
        self.engine = engine
        self._reopened = tables if reopened else {}
        for name, table in tables.items():
            engine.add(name, table)

    def run(self, query: Query) -> Any:
        for name, table in self._reopened.items():
            if re.search(rf"\b{name}\b", query.sql):
                self.engine.add(name, table)
        return self.engine.run(query)


def sides_of(engine: str, group: Group) -> list[str]:
    return ["lakescan", "own", *["table"] * (engine == "polars" and group.polars_reads)]


def _stored(table: Table, data: Path) -> Table:
    plain = tuple(store.stored(path, data) for path in table.plain)
    return replace(table, location=store.stored(table.location, data), plain=plain)


@contextmanager
def sessions(
    engine: str, group: Group, sides: Sequence[str], data: Path
) -> Iterator[dict[str, Session]]:
    tables = group.tables(data)
    if group.delay:
        tables = {name: _stored(table, data) for name, table in tables.items()}
    with store.serving_apart(data, group.delay) if group.delay else nullcontext():
        yield {side: Session(ENGINES[engine](side), tables, group.reopened) for side in sides}
