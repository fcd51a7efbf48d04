"""Random queries, as trees of relational operators. Each has just one right answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import pyarrow as pa

from .domains import family
from .expressions import Call, Column, Expression, comparable, random_condition
from .relations import Relation

MOST_JOINED_ROWS = 10_000


@dataclass
class Scan:
    relation: Relation


@dataclass
class Filter:
    source: "Query"
    condition: Expression


@dataclass
class Select:
    source: "Query"
    outputs: dict[str, Expression]


@dataclass
class Aggregate:
    source: "Query"
    keys: dict[str, Expression]
    outputs: dict[str, Call]


@dataclass
class Join:
    """`kind` is INNER, LEFT, RIGHT, FULL, SEMI, ANTI, IN or NOT IN."""

    kind: str
    left: "Query"
    right: "Query"
    symbol: str
    keys: list[tuple[Column, Column]]


@dataclass
class Sort:
    """Each key has whether it descends, and whether nulls come last."""

    source: "Query"
    keys: list[tuple[Column, bool, bool]]


@dataclass
class Limit:
    source: "Query"
    count: int
    offset: int


@dataclass
class Union:
    left: "Query"
    right: "Query"


Query = Scan | Filter | Select | Aggregate | Join | Sort | Limit | Union


def parts_of(part: object) -> Iterator[object]:
    """A query's operators and expressions, from the top."""
    yield part
    if isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from parts_of(each)
    elif isinstance(part, Query | Call) and not isinstance(part, Scan):
        yield from parts_of(vars(part))


def order_of(query: Query) -> Scan | Sort | None:
    """The operator that settles the order of the rows, if one does."""
    if isinstance(query, Filter | Select | Limit):
        return order_of(query.source)
    return (
        query
        if isinstance(query, Sort) or (isinstance(query, Scan) and query.relation.ordered)
        else None
    )


@dataclass
class Draft:
    """A query, and what the generator must know to build on it."""

    query: Query
    columns: list[Column]
    most_rows: int
    # Columns that together tell all its rows apart.
    identity: list[Column]


def _named(columns: Sequence[Column], prefix: str) -> dict[str, Expression]:
    return {f"{prefix}{number}": column for number, column in enumerate(columns)}


def _scalars(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if family(column.type)]


def _filtered(random: Random, draft: Draft, chance: float) -> Draft:
    if random.random() >= chance:
        return draft
    return replace(draft, query=Filter(draft.query, random_condition(random, draft.columns)))


def _limited(random: Random, draft: Draft) -> Draft:
    count = random.choice([0, 1, 1, 3, 10, 10, 70, 2500])
    offset = random.choice([0, 0, 0, 1, 20, draft.most_rows // 2])
    query = Limit(draft.query, count, offset)
    return replace(draft, query=query, most_rows=min(count, draft.most_rows))


def _top(random: Random, draft: Draft) -> Draft:
    columns = random.choices(_scalars(draft.columns), k=random.choice([1, 1, 2]))
    unique = {column.path: column for column in columns + draft.identity}
    keys = [(each, random.random() < 0.5, random.random() < 0.5) for each in unique.values()]
    return _limited(random, replace(draft, query=Sort(draft.query, keys)))


def _source(random: Random, relation: Relation, chance_of_filter: float) -> Draft:
    columns = relation.columns
    draft = Draft(Scan(relation), columns, len(relation.rows), columns[:1])
    # What is above a limit must not reach the scan.
    if random.random() < 0.08:
        draft = _limited(random, draft) if relation.ordered else _top(random, draft)
    return _filtered(random, draft, chance_of_filter)


def _renamed(draft: Draft, prefix: str) -> Draft:
    def rename(column: Column) -> Column:
        return replace(column, path=(prefix + column.path[0], *column.path[1:]))

    outputs: dict[str, Expression] = {
        prefix + column.path[0]: column for column in draft.columns if len(column.path) == 1
    }
    columns, identity = [*map(rename, draft.columns)], [*map(rename, draft.identity)]
    return Draft(Select(draft.query, outputs), columns, draft.most_rows, identity)


def _random_keys(random: Random, left: Draft, right: Draft) -> tuple[Column, Column]:
    """Mostly of one type, and with values in common."""
    first = random.choice([*_scalars(left.columns), *left.identity * 3])
    related = [column for column in right.columns if comparable(first.type, column.type)]
    if random.random() < 0.8:
        related = [column for column in related if column.type == first.type]
    if not related:
        return _random_keys(random, left, right)
    values = set(first.values)
    candidates = random.choices(related, k=2)
    return first, max(candidates, key=lambda column: not values.isdisjoint(column.values))


def _joined(random: Random, left: Draft, relations: Sequence[Relation]) -> Draft:
    right = _source(random, random.choice(relations), 0.5)
    if random.random() < 0.15:
        right = _top(random, right)
    while {c.path for c in left.columns} & {c.path for c in right.columns}:
        right = _renamed(right, "r")
    if random.random() < 0.3:
        left, right = right, left
    keys = [_random_keys(random, left, right) for _ in range(random.choice([1, 1, 1, 1, 2]))]
    symbol = random.choice(["="] * 6 + ["IS NOT DISTINCT FROM"] * 2 + ["<", ">="])
    pairs = left.most_rows * right.most_rows
    if symbol in ("<", ">=") and pairs > MOST_JOINED_ROWS:
        symbol = "="
    if symbol not in ("<", ">="):
        pairs = int(pairs * min(column.crowding for pair in keys for column in pair))
    kinds = ["SEMI", "ANTI"] + ["IN", "NOT IN"] * (symbol == "=" and len(keys) == 1)
    if pairs <= MOST_JOINED_ROWS:
        kinds += ["INNER"] * 5 + ["LEFT", "RIGHT", "FULL"]
    join = Join(random.choice(kinds), left.query, right.query, symbol, keys)
    if join.kind in ("SEMI", "ANTI", "IN", "NOT IN"):
        return replace(left, query=join)
    columns = [replace(column, crowding=1) for column in left.columns + right.columns]
    most_rows = pairs + left.most_rows + right.most_rows
    return Draft(join, columns, most_rows, left.identity + right.identity)


def _aggregated(random: Random, draft: Draft, keys: int) -> Aggregate:
    calls = []
    for _ in range(random.choice([1, 1, 2, 4])):
        name = random.choice(["min", "max"] * 3 + ["count", "count", "rows", "distinct", "sum"])
        column = random.choice(draft.columns if name == "count" else _scalars(draft.columns))
        # Other sums overflow, or depend on the order of the rows.
        if name == "sum" and column.type not in (pa.int8(), pa.int16(), pa.int32()):
            column = draft.identity[0]
        calls.append(Call(name, [] if name == "rows" else [column]))
    outputs = {f"a{number}": call for number, call in enumerate(calls)}
    grouping = random.sample(_scalars(draft.columns), keys)
    return Aggregate(draft.query, _named(grouping, "g"), outputs)


def _selected(random: Random, draft: Draft) -> Select:
    columns = random.choices(draft.columns, k=random.choice([1, 2, 3]))
    return Select(draft.query, _named(columns + draft.identity * (random.random() < 0.6), "c"))


def random_query(random: Random, relations: Sequence[Relation]) -> Query:
    [relation] = random.choices(relations, [1 + 3 * (len(each.rows) > 9) for each in relations])
    shape = random.choice(["rows"] * 4 + ["total"] * 3 + ["groups", "top", "top", "limit", "union"])
    joins = random.choice([0, 0, 0, 0, 1, 1, 1, 2])
    draft = _source(random, relation, 0.3 if joins else 0.95 if shape == "rows" else 0.5)
    for _ in range(joins):
        draft = _filtered(random, _joined(random, draft, relations), 0.2)
    if shape in ("total", "groups"):
        return _aggregated(random, draft, random.choice([1, 1, 2]) * (shape == "groups"))
    if shape == "union":
        # An engine may take two scans of one table for the same.
        first = _selected(random, _filtered(random, draft, 0.8))
        return Union(first, replace(first, source=_filtered(random, draft, 0.8).query))
    if shape == "limit" and order_of(draft.query):
        draft = _limited(random, draft)
    elif shape != "rows":
        draft = _top(random, draft)
    return _selected(random, draft)
