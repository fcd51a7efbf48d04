"""The Python package: timed in a Python process like the peers, and against the command."""

import os
import subprocess
import sys
from pathlib import Path

from bench import contest, package, peers, report, targets
from bench.answer import Answer, answer_of
from bench.data import lineitem
from bench.measure import measure_lakescan, measure_peer
from bench.peers import Peer
from bench.query import THREADS, Comparison, Query

ROUNDS = 3
MOST_OVERHEAD = 0.05
MOST_IMPORT_SECONDS = 0.03

# Each is a program's set-up, and the statement to time.
IMPORT = ("", "import lakescan")
FIRST_READ = (
    "import lakescan, pyarrow",
    f"for _ in lakescan.open(sys.argv[1], options={{'threads': {THREADS}}}).scan().to_batches(): 0",
)


READERS = [
    package.BATCHES,
    Peer("package, to pyarrow", ("to_arrow",), package.read),
    Peer("package, to Polars", ("to_polars",), package.read),
    peers.POLARS,
]


def _in_new_processes(setup: contest.Setup, code: tuple[str, str], *arguments: Path) -> float:
    before, timed = code
    clock = "time.perf_counter()"
    program = f"import sys, time\n{before}\nstart = {clock}\n{timed}\nprint({clock} - start)"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(setup.tool.parent / "python")}
    return min(float(subprocess.check_output(command, env=environment)) for _ in range(setup.runs))


def _against_command(setup: contest.Setup, query: Query, expected: Answer) -> list[targets.Target]:
    """They take turns, so that the machine's drift falls on all alike."""
    rounds = [
        (
            measure_lakescan(setup.tool, query, expected, setup.runs).seconds,
            measure_peer(package.BATCHES, "to_batches", query, expected, setup.runs).seconds,
            _in_new_processes(setup, FIRST_READ, query.table),
        )
        for _ in range(ROUNDS)
    ]
    command, later, first = map(min, zip(*rounds, strict=True))
    return [
        targets.Target(
            f"Full scan, {subject}: under {MOST_OVERHEAD:.0%} slower than the command",
            f"{seconds / command - 1:+.1%} ({report.milliseconds(seconds)})",
            seconds / command - 1 < MOST_OVERHEAD,
        )
        for subject, seconds in [("a process's first", first), ("a later one", later)]
    ]


def run(setup: contest.Setup) -> list[targets.Target]:
    package.make_importable(setup.tool.parent)
    table = lineitem.table(setup.data)
    queries = {
        "Full scan": Query(table),
        "1% by an unsorted column": Query(table, where=Comparison("l_partkey", "<=", 2000)),
    }
    answers = {}
    for title, query in queries.items():
        source = lineitem.source(setup.data)
        answers[title] = answer_of(peers.read_dataset(source, query, "to_batches"))
        contest.run(setup, title, query, answers[title], READERS)

    seconds = _in_new_processes(setup, IMPORT)
    aim = f"import lakescan: under {report.milliseconds(MOST_IMPORT_SECONDS)}"
    return [
        *_against_command(setup, queries["Full scan"], answers["Full scan"]),
        targets.Target(aim, report.milliseconds(seconds), seconds < MOST_IMPORT_SECONDS),
    ]
