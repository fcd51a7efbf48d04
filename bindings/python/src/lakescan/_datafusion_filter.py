"""Evaluates a filter that DataFusion has put in pyarrow's words, as DataFusion means it."""

from typing import Any

import pyarrow
from pyarrow import compute, types

from lakescan._arrow_filter import COMPARISONS, Call, Column, Literal, Node
from lakescan._errors import UnsupportedError


def filtered(batch: pyarrow.RecordBatch, tree: Node) -> pyarrow.RecordBatch:
    kept = _evaluate(tree, batch)
    if isinstance(kept, pyarrow.Scalar):
        return batch if kept.as_py() else batch.slice(0, 0)
    return batch.filter(kept)


def _evaluate(node: Node, batch: pyarrow.RecordBatch) -> Any:
    match node:
        case Column((name,)):
            return batch[name]
        case Literal(scalar):
            return scalar
        case Call("is_in", [subject], options):
            return _is_in(_evaluate(subject, batch), options["value_set"].values)
        case Call(function, arguments):
            operands = [_evaluate(each, batch) for each in arguments]
            if function in COMPARISONS and any(types.is_floating(each.type) for each in operands):
                operands = [*map(_rank, operands)]
            return compute.call_function(function, operands)
    raise UnsupportedError("DataFusion's filter on a dataset cannot name a nested field")


def _is_in(values: Any, members: pyarrow.Array) -> Any:
    if types.is_floating(values.type):
        values, members = _rank(values), _rank(members)
    null = pyarrow.scalar(None, pyarrow.bool_())
    found = compute.if_else(values.is_valid(), compute.is_in(values, members), null)
    return compute.or_kleene(found, null) if members.null_count else found


def _rank(floats: Any) -> Any:
    """Integers in DataFusion's order: the zeros are equal, and a NaN lies at its sign's end."""
    if isinstance(floats, pyarrow.Scalar):
        return _rank(pyarrow.repeat(floats, 1))[0]
    bits = floats.cast(pyarrow.float64()).view(pyarrow.int64())
    return compute.multiply(compute.sign(bits), compute.bit_wise_and(bits, 2**63 - 1))
