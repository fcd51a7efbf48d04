"""DataFusion, with a context for each route."""

from collections.abc import Sequence

import datafusion
import pyarrow as pa

import lakescan

from .expressions import Call, Column, Expression, Literal
from .queries import Aggregate, Join, Query, parts_of
from .relations import Relation
from .sql import Dialect, quoted

TYPES = {
    pa.bool_(): "Boolean",
    pa.float32(): "Float32",
    pa.float64(): "Float64",
    pa.time64("us"): "Time64(µs)",
    pa.date32(): "Date32",
    pa.string(): "Utf8",
}


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_timestamp(kind):
        zone = f', "{kind.tz}"' if kind.tz else ""
        return f"Timestamp({kind.unit.replace('u', 'µ')}{zone})"
    return TYPES.get(kind) or str(kind).capitalize().replace("Uint", "UInt")


class DataFusionDialect(Dialect):
    def cast(self, name: str, operand: str, kind: pa.DataType) -> str:
        return f"arrow_{name.lower()}({operand}, {quoted(_type_name(kind))})"

    def join_kind(self, kind: str) -> str:
        return f"LEFT {kind}" if kind in ("SEMI", "ANTI") else kind

    def binary(self, value: bytes) -> str:
        return f"X'{value.hex()}'"


def _context(zone: str, partitions: int) -> datafusion.SessionContext:
    config = datafusion.SessionConfig({"datafusion.execution.time_zone": zone})
    return datafusion.SessionContext(config.with_target_partitions(partitions))


class DataFusion:
    own_errors = (
        "Optimizer rule 'push_down_leaf_projections' failed",
        # Its `coalesce` takes no view with a literal, from its own reader either.
        "Expect to get struct but got BinaryView",
        # It cannot put a filter that starts with a constant into pyarrow's words.
        "'pyarrow.lib.BooleanScalar' and",
    )

    def __init__(self, relations: Sequence[Relation], zone: str) -> None:
        self.memory = _context(zone, 1)
        self.contexts = {
            "one partition": _context(zone, 1),
            "three partitions": _context(zone, 3),
            "dataset": _context(zone, 1),
        }
        self.routes = list(self.contexts)
        for relation in relations:
            columns = [column.combine_chunks() for column in relation.rows.columns]
            batch = pa.record_batch(columns, relation.rows.schema)
            self.memory.register_record_batches(relation.name, [[batch]])
            for route, context in self.contexts.items():
                if route == "dataset":
                    context.register_dataset(relation.name, relation.scan().to_dataset())
                else:
                    lakescan.register(context, relation.name, relation.open())

    def accepts(self, query: Query) -> bool:
        for part in parts_of(query):
            match part:
                case Call("LIKE" | "ILIKE", _, (_, "!")):
                    return False
                # Floats are cast to decimals, which fails if a NaN is among the rows that are read.
                case Call(_, [left, right, *_]) if _float_and_decimal(left, right):
                    return False
                case Join(keys=keys) if any(_float_and_decimal(*pair) for pair in keys):
                    return False
                # In a group it loses NaN and infinity, in a way that depends on the rows' order.
                case Aggregate() if _groups(part) and any(map(_float_bound, part.outputs.values())):
                    return False
        return not _repeats_a_bound(query)

    def keeps_order(self, query: Query, route: str) -> bool:
        return route != "three partitions"

    def describe(self, query: Query) -> str:
        return DataFusionDialect().query(query)

    def run(self, query: Query, route: str | None) -> pa.Table:
        context = self.contexts[route] if route else self.memory
        return context.sql(self.describe(query)).to_arrow_table()


def _float_and_decimal(*operands: Expression) -> bool:
    kinds = [each.type for each in operands if not isinstance(each, Call)]
    return any(map(pa.types.is_floating, kinds)) and any(map(pa.types.is_decimal, kinds))


def _groups(aggregate: Aggregate) -> bool:
    """It counts distinct values by grouping them."""
    return bool(aggregate.keys) or any(c.name == "distinct" for c in aggregate.outputs.values())


def _float_bound(call: Call) -> bool:
    columns = [each for each in call.arguments if isinstance(each, Column)]
    return call.name in ("min", "max") and any(pa.types.is_floating(c.type) for c in columns)


def _repeats_a_bound(query: Query) -> bool:
    """Of `1 <= x AND 1 < x` it keeps the weaker test, if it has to cast the literal."""
    bounds = []
    for part in parts_of(query):
        match part:
            case Call("<" | "<=" | ">" | ">=", [Literal() as literal, Column() as column]):
                bounds.append((column.path, literal.value))
    return any(bounds.count(bound) > 1 for bound in bounds)
