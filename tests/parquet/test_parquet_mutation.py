"""Damaged files end in rows that Arrow accepts, or in a message. Nothing else may happen.

LAKESCAN_MUTATION_SEEDS sets how many files are damaged, and LAKESCAN_FIRST_SEED where to start.
"""

import os
from random import Random

import pytest
from support import cli
from support.mutants import read_mutants
from support.random_files import write_random_file
from support.thrift import varint

FIRST_SEED = int(os.environ.get("LAKESCAN_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LAKESCAN_MUTATION_SEEDS", "25")))
TRAILER_BYTES = 8


def mutate(random, original):
    """Keeps the trailer true, since a reader that stops there has shown little."""
    footer_start = len(original) - TRAILER_BYTES - int.from_bytes(original[-8:-4], "little")
    body, footer = bytearray(original[:footer_start]), bytearray(original[footer_start:-8])
    for _ in range(random.choice([1, 1, 2, 6])):
        data = random.choice([body, body, footer])
        at = random.randrange(len(data))
        kind = random.choice(["flip"] * 4 + ["byte", "byte", "number", "copy", "splice", "cut"])
        if kind == "flip":
            data[at] ^= 1 << random.randrange(8)
        elif kind == "byte":
            data[at] = random.choice([0, 1, 0x7F, 0x80, 0xFF, random.randrange(256)])
        elif kind == "cut":
            del data[at + 1 :]
        else:
            start = random.randrange(len(original))
            piece = original[start : start + random.randint(1, 40)]
            if kind == "number":
                piece = varint(2 ** random.choice([16, 24, 31, 32, 63, 64]) - random.randint(1, 2))
            # A shift in the body would spoil every offset after it.
            replaced = len(piece) if kind == "copy" or data is body else 1
            data[at : at + replaced] = piece
    return body + footer + len(footer).to_bytes(4, "little") + b"PAR1"


@pytest.mark.parametrize("seed", SEEDS)
def test_mutants(tool, path, seed):
    random = Random(seed)
    plain = {"compression": "none"} if random.random() < 0.7 else {}
    rows = random.choice([9, 70, 300])
    file = write_random_file(random, path, rows, write_page_checksum=False, **plain)
    read_mutants(tool, path, random, file, mutate)


def test_every_truncation_is_refused(tool, path):
    write_random_file(Random(1), path, 9)
    original = path.read_bytes()
    ends = {*range(14), *range(0, len(original), len(original) // 20)}
    for end in ends | set(range(len(original) - TRAILER_BYTES, len(original))):
        path.write_bytes(original[:end])
        assert str(path) in cli.refusal(tool, path)
