"""Times one reader on one query, in a process of its own, and checks what it read."""

import multiprocessing
import re
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.answer import Answer, answer_of, read_export
from bench.peers import Batches, Peer
from bench.query import Query

# A call that has used this long is not repeated further, once it has been timed twice.
PATIENCE_SECONDS = 5
MEMORY_RUNS = 3
# A call that takes this many times as long as the fastest so far is neither repeated nor checked.
HOPELESS = 2
# A peer's threads go on spinning and freeing memory for a moment after it has answered.
SETTLING_SECONDS = 0.05


class ReadError(Exception):
    """A reader failed, or gave other rows than expected."""


@dataclass(frozen=True)
class Measurement:
    reader: str
    call: str
    seconds: float
    peak_bytes: int


def best_time(action: Callable[[], object], runs: int) -> float:
    times: list[float] = []
    while len(times) < runs and (len(times) < 2 or sum(times) < PATIENCE_SECONDS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def _check(answer: Answer, expected: Answer) -> None:
    if answer != expected:
        raise ReadError(f"gave {answer} in place of {expected}")


def _own_peak_bytes() -> int:
    # getrusage would also count the parent's memory, which a child holds until it calls exec.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024


def _answer(query: Query, read: Callable[[Query], Batches]) -> Answer:
    if not query.export:
        return answer_of(read(query))
    with TemporaryDirectory() as folder:
        export = replace(query.export, path=Path(folder, "rows"))
        deque(read(replace(query, export=export)), maxlen=0)
        return answer_of(read_export(export, query.bare_files()[0]))


def _time_here(peer: Peer, call: str, query: Query, runs: int = 1) -> float:
    return best_time(lambda: deque(peer.read(query, call), maxlen=0), runs)


def _measure_here(
    peer: Peer, call: str, query: Query, expected: Answer, runs: int, to_beat: float
) -> Measurement:
    try:
        _time_here(peer, call, query)  # The warm-up also does the imports.
        peak_bytes = _own_peak_bytes()
        seconds = _time_here(peer, call, query)
        if seconds > HOPELESS * to_beat:
            return Measurement(peer.name, call, seconds, peak_bytes)
        if runs > 1 and seconds < PATIENCE_SECONDS:
            seconds = min(seconds, _time_here(peer, call, query, runs - 1))
        answer = _answer(query, lambda query: peer.read(query, call))
    except Exception as error:
        raise ReadError(f"{type(error).__name__}: {error}") from None
    _check(answer, expected)
    return Measurement(peer.name, call, seconds, peak_bytes)


def measure_peer(
    peer: Peer, call: str, query: Query, expected: Answer, runs: int, to_beat: float = inf
) -> Measurement:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure_here, peer, call, query, expected, runs, to_beat).result()


def _command(tool: Path, query: Query, output_format: str) -> list[str]:
    command = [str(tool), "read", str(query.table), f"--threads={query.threads}"]
    command += ["--set", f"simd={query.simd}"]
    command += [f"--set={setting}" for setting in query.settings]
    if query.columns:
        command += ["--columns", ",".join(query.columns)]
    if query.where:
        command += ["--where", query.where.sql()]
    if query.memory_limit:
        command += ["--memory-limit", str(query.memory_limit)]
    if query.export:
        return [*command, "--format", query.export.format, "--output", str(query.export.path)]
    return [*command, "--format", output_format]


def _peak_bytes_of(command: list[str]) -> int:
    # GNU time is a small parent, so the figure is the command's own.
    result = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True)
    if result.returncode:
        raise ReadError(result.stderr)
    return int(result.stderr.split()[-1]) * 1024


def _read_lakescan(tool: Path, query: Query) -> Batches:
    import pyarrow.ipc

    with subprocess.Popen(_command(tool, query, "arrow"), stdout=subprocess.PIPE) as process:
        if not query.export:
            yield from pyarrow.ipc.open_stream(process.stdout)


def time_lakescan(tool: Path, query: Query, runs: int) -> float:
    return best_time(lambda: subprocess.run(_command(tool, query, "none"), check=True), runs)


def measure_lakescan(tool: Path, query: Query, expected: Answer, runs: int) -> Measurement:
    peak_bytes = max(_peak_bytes_of(_command(tool, query, "none")) for _ in range(MEMORY_RUNS))
    _check(_answer(query, lambda query: _read_lakescan(tool, query)), expected)
    call = f"read --format {query.export.format if query.export else 'none'}"
    return Measurement("lakescan", call, time_lakescan(tool, query, runs), peak_bytes)


def take_turns(timers: Sequence[Callable[[], float]], runs: int) -> list[float]:
    """The best time of each. A machine's speed drifts, and this way that falls on all alike."""
    rounds: list[list[float]] = []
    best_time(lambda: rounds.append([timer() for timer in timers]), runs)
    return [min(times) for times in zip(*rounds, strict=True)]


def duel(tool: Path, ours: Sequence[Query], peer: Peer, call: str, runs: int) -> list[float]:
    """The times of lakescan on each of its queries, and last the peer's on the first."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:

        def time_peer() -> float:
            seconds = process.submit(_time_here, peer, call, ours[0]).result()
            time.sleep(SETTLING_SECONDS)
            return seconds

        time_peer()
        timers = [partial(time_lakescan, tool, query, 1) for query in ours]
        return take_turns([*timers, time_peer], runs)
