"""Random files under random queries, against a row-by-row evaluation in Python.

LAKESCAN_SEEDS sets how many files are tried, and LAKESCAN_FIRST_SEED where to start.
"""

import os
from random import Random

import pytest
from support.random_files import write_random_file
from support.random_reads import check_file

FIRST_SEED = int(os.environ.get("LAKESCAN_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LAKESCAN_SEEDS", "120")))
ROW_COUNTS = [0, 1, 9, 64, 65, 130, 130, 300, 300, 300, 700, 700, 1100, 2500, 2500, 9000]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_file(tool, path, seed):
    random = Random(seed)
    check_file(tool, path, random, write_random_file(random, path, random.choice(ROW_COUNTS)))
