"""Arrow data as plain Python values that lose nothing.

Dates, times and timestamps are counts of their unit, since `datetime` lacks both range and
nanoseconds. A map is a list of pairs, and a uuid is its bytes.
"""

from itertools import pairwise
from typing import Any

import pyarrow as pa


def values_of(array: pa.Array | pa.ChunkedArray) -> list[Any]:
    if isinstance(array, pa.ChunkedArray):
        return [value for chunk in array.chunks for value in values_of(chunk)]
    if isinstance(array, pa.ExtensionArray):
        return values_of(array.storage)
    kind = array.type
    if pa.types.is_temporal(kind):
        return array.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_pylist()
    if pa.types.is_struct(kind):
        children = [values_of(array.field(i)) for i in range(kind.num_fields)]
        values = [dict(zip(kind.names, row, strict=True)) for row in zip(*children, strict=True)]
    elif pa.types.is_list(kind) or pa.types.is_map(kind):
        elements = values_of(array.values)
        if pa.types.is_map(kind):
            elements = [tuple(entry.values()) for entry in elements]
        values = [elements[start:end] for start, end in pairwise(array.offsets.to_pylist())]
    else:
        return array.to_pylist()
    present = array.is_valid().to_pylist()
    return [value if valid else None for value, valid in zip(values, present, strict=True)]


def columns_of(table: pa.Table) -> dict[str, list[Any]]:
    return {name: values_of(table[name]) for name in table.column_names}


def assert_same_columns(table: pa.Table, expected: dict[str, list[Any]]) -> None:
    """Compares by text, so that NaN equals NaN, -0.0 differs from 0.0 and order counts."""
    assert table.column_names == list(expected)
    for name, actual in columns_of(table).items():
        assert len(actual) == len(expected[name]), f"rows in {name}"
        if repr(actual) != repr(expected[name]):
            for row, (found, wanted) in enumerate(zip(actual, expected[name], strict=True)):
                assert repr(found) == repr(wanted), f"row {row} of {name}"
