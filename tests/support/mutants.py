"""What a read of a damaged file may do: give rows that Arrow accepts, or a message."""

import json

import pyarrow as pa

from support import cli
from support.random_queries import random_filter

MOST_MEMORY = 256 << 20
MUTANTS_PER_FILE = 20
EXCUSED = ("precision", "acceptable range")


def read_mutant(tool, arguments, excused=EXCUSED):
    """Checks one read, and returns its exit status.

    Values are passed on as stored, even outside their type's declared range, so the complaints
    of Arrow that hold one of `excused` pass.
    """
    print(arguments)
    result = cli.run(tool, *arguments, "--metrics")
    for line in result.messages.splitlines():
        if line.startswith('{"engine"'):
            assert json.loads(line)["peak_memory"] < MOST_MEMORY
    if result.status != 0:
        assert "lakescan: " in result.messages
        return result.status
    try:
        cli.parse_stream(result.output)
    except pa.ArrowInvalid as error:
        if not any(cause in str(error) for cause in excused):
            raise
    return 0


def read_mutants(tool, path, random, file, mutate, excused=EXCUSED):
    """Damages a random file again and again, and reads it under random queries."""
    original = path.read_bytes()
    for _ in range(MUTANTS_PER_FILE):
        path.write_bytes(mutate(random, original))
        where = random_filter(random, file.schema, file.rows).sql
        arguments = cli.words(
            "read",
            path,
            format="arrow",
            where=random.choice([where, None]),
            engine=random.choice(["native", "native", "reference"]),
            simd=random.choice(["auto", "none", "avx2"]),
            strings=random.choice(["plain", "view", "dictionary"]),
            batch_rows=random.choice([None, 16]),
        )
        status = read_mutant(tool, arguments, excused)
        # A wrong call is a filter that no longer suits the damaged schema.
        assert status in (0, 1) or f"--where={where}" in arguments
