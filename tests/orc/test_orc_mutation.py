"""Damaged files end in rows that Arrow accepts, or in a message. Nothing else may happen.

LAKESCAN_MUTATION_SEEDS sets how many files are damaged, and LAKESCAN_FIRST_SEED where to start.
"""

import os
from random import Random

import pytest
from orc_random_files import write_random_file
from support import cli
from support.mutants import read_mutants
from support.orc_builder import varint

FIRST_SEED = int(os.environ.get("LAKESCAN_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LAKESCAN_MUTATION_SEEDS", "12")))


def mutate(random, original):
    """Keeps the size, since a shift would spoil every offset after it."""
    data = bytearray(original)
    for _ in range(random.choice([1, 1, 2, 6])):
        at = random.randrange(len(data))
        start = random.randrange(len(data))
        piece = random.choice(
            [
                bytes([data[at] ^ 1 << random.randrange(8)]),
                bytes([random.choice([0, 1, 0x7F, 0x80, 0xFF, random.randrange(256)])]),
                varint(2 ** random.choice([16, 24, 31, 32, 63, 64]) - random.randint(1, 2)),
                original[start : start + random.randint(1, 40)],
            ]
        )
        data[at : at + len(piece)] = piece
    return data[: len(original)]


@pytest.mark.parametrize("seed", SEEDS)
def test_mutants(tool, path, seed):
    random = Random(seed)
    plain = {"compression": "uncompressed"} if random.random() < 0.7 else {}
    file = write_random_file(random, path, random.choice([9, 70, 700]), **plain)
    read_mutants(tool, path, random, file, mutate, excused=["precision"])


def test_truncations_are_refused(tool, path):
    write_random_file(Random(1), path, 9)
    original = path.read_bytes()
    size = len(original)
    for end in {*range(6), *range(0, size, size // 10), *range(size - 6, size)}:
        path.write_bytes(original[:end])
        assert str(path) in cli.refusal(tool, path)
