"""One column against another, for every pair of types that compare."""

import math
from decimal import Decimal
from fractions import Fraction
from itertools import product
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import conditions
from support.random_files import TICKS_PER_SECOND, integer_range, random_scalar
from support.values import values_of

ROWS = 700  # More than are compared at once.
FAMILIES = {
    "numbers": [
        *(pa.int8(), pa.int16(), pa.int32(), pa.int64()),
        *(pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()),
        *(pa.decimal128(9, 2), pa.decimal128(38, 0), pa.decimal128(38, 30)),
        *(pa.float16(), pa.float32(), pa.float64()),
    ],
    "moments": [pa.date32(), pa.timestamp("ms"), pa.timestamp("us", "UTC"), pa.timestamp("ns")],
    "times": [pa.time64("us"), pa.time64("ns")],
    "bytes": [pa.string(), pa.binary(), pa.binary(9)],
    "booleans": [pa.bool_()],
}
TEXTS = ["", "\0", "a", "a\0", "abcdefgh", "abcdefgh\0", "abcdefghi", "abcdefghj", "abcdefghij"]


def ticks_of(kind):
    """In a second, or else in one."""
    if pa.types.is_date(kind):
        return Fraction(1, 86400)
    return TICKS_PER_SECOND[kind.unit] if pa.types.is_temporal(kind) else 1


def random_value(random, kind):
    """Often one of a few that all types of its family hold, so that many pairs are equal."""
    if random.random() < 0.4 or kind == pa.bool_():
        return None if random.random() < 0.2 else random_scalar(random, kind, True)
    if kind in FAMILIES["bytes"]:
        text = random.choice(TEXTS[5:8] if kind == pa.binary(9) else TEXTS)
        return text if kind == pa.string() else text.encode()
    if pa.types.is_floating(kind):
        return random.choice([-1.0, -0.0, 0.0, 1.0, math.nan, -math.nan])
    step = 86400 if kind in FAMILIES["moments"] else 1
    number = max(int(random.randint(-1, 1) * step * ticks_of(kind)), integer_range(kind)[0])
    return Decimal(number) if pa.types.is_decimal(kind) else number


def ranks_of(values, kind, as_floats):
    def rank(value):
        if isinstance(value, int | Decimal):
            value = float(value) if as_floats else Fraction(value) / ticks_of(kind)
        return conditions.rank(value)

    return [None if value is None else rank(value) for value in values]


@pytest.mark.parametrize(
    ("dictionaries", "distinct"), [("", ROWS), ("a", ROWS), ("ab", ROWS), ("ab", 7)]
)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_pair_of_types(library, tmp_path, family, dictionaries, distinct):
    random, path = Random(family + dictionaries), tmp_path / "data.parquet"
    kinds = {f"{side}{i}": kind for side in "ab" for i, kind in enumerate(FAMILIES[family])}
    values = {
        name: random.choices([random_value(random, kind) for _ in range(distinct)], k=ROWS)
        for name, kind in kinds.items()
    }
    table = pa.table({name: pa.array(values[name], kinds[name]) for name in kinds})
    pq.write_table(table, path, use_dictionary=[name for name in kinds if name[0] in dictionaries])
    ranks = {
        (name, floats): ranks_of(values[name], kinds[name], floats)
        for name, floats in product(kinds, [False, True])
    }
    for i, j in product(range(len(FAMILIES[family])), repeat=2):
        left, right = f"a{i}", f"b{j}"
        floats = pa.types.is_floating(kinds[left]) or pa.types.is_floating(kinds[right])
        pairs = list(zip(ranks[left, floats], ranks[right, floats], strict=True))
        signs = list(conditions.OPERATORS)
        for sign in [random.choice(signs)] if family == "numbers" else signs:
            holds = conditions.OPERATORS[sign]
            found = library.scan(path, columns="_pos", where=f"{left} {sign} {right}", threads=1)
            assert values_of(found.read()["_pos"]) == [
                row for row, (a, b) in enumerate(pairs) if a and b and holds(a, b)
            ], f"{kinds[left]} {sign} {kinds[right]}"
