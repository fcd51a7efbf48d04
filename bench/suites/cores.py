"""The scheduler: more threads than cores, one row group on two, and what 32 cores would get."""

import json
import math
import os
import resource
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import contest, report, targets
from bench.data import lineitem, row_groups, shapes
from bench.measure import take_turns

CORES = 32  # as in lock_profile.c


@dataclass(frozen=True)
class Workload:
    title: str
    table: Path
    columns: str = ""
    where: str = ""

    def as_stream(self, build: Path, threads: int) -> list[str]:
        command = [str(build / "lakescan"), "read", str(self.table), "--format=none", "--metrics"]
        command += [f"--columns={self.columns}"] if self.columns else []
        command += [f"--where={self.where}"] if self.where else []
        return [*command, f"--threads={threads}"]

    def as_tasks(self, build: Path, threads: int) -> list[str]:
        program = build / "examples/count_in_threads"
        rest = [text for text in (self.columns, self.where) if text]
        return [str(program), str(self.table), str(threads), *rest]


def _run(command: Sequence[str], **variables: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | variables
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment)


def _processor_seconds(command: Sequence[str], **variables: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _run(command, **variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _seconds(command: Sequence[str]) -> float:
    start = time.perf_counter()
    _run(command)
    return time.perf_counter() - start


def _too_many_threads(build: Path, load: Workload, runs: int) -> targets.Target:
    timers = [partial(_processor_seconds, load.as_stream(build, threads)) for threads in (2, 64)]
    two, many = take_turns(timers, runs)
    aim = f"{load.title}: 64 threads take at most 1.3x the processor time of 2"
    measured = f"{many / two:.2f}x ({report.milliseconds(many)}, {report.milliseconds(two)})"
    return targets.Target(aim, measured, many <= 1.3 * two)


def _second_core(build: Path, load: Workload, runs: int) -> targets.Target:
    commands = [
        way(build, threads) for way in (load.as_stream, load.as_tasks) for threads in (1, 2)
    ]
    one, two, alone, paired = take_turns([partial(_seconds, each) for each in commands], runs)
    measured = f"stream {one / two:.2f}x, tasks {alone / paired:.2f}x"
    met = min(one / two, alone / paired) >= 1.5
    return targets.Target(f"{load.title}: two threads are 1.5x as fast as one", measured, met)


def _projection(build: Path, load: Workload, runs: int) -> list[list[str]]:
    """Neither the number of tasks nor the time in one mutex depends on the cores being real."""
    profiler = str(build / "bench/liblock_profile.so")
    work = min(_processor_seconds(load.as_stream(build, 1)) for _ in range(runs))
    rows = []
    for name, way in (("stream", load.as_stream), ("tasks", load.as_tasks)):
        results = [_run(way(build, CORES), LD_PRELOAD=profiler) for _ in range(runs)]
        result = min(results, key=lambda result: int(result.stderr.split()[-1]))
        *metrics, profile = result.stderr.splitlines()
        tasks = json.loads(metrics[0])["tasks"] if metrics else int(result.stdout.split()[-2])
        taken, nanoseconds = map(int, profile.split())
        share = nanoseconds / 1e9 / work
        by_tasks = tasks / math.ceil(tasks / CORES)
        by_mutex = 1 / max(share, 1 / CORES)
        figures = [f"{tasks:,}", f"{by_tasks:.0f}", f"{taken:,}", f"{share:.2%}", f"{by_mutex:.0f}"]
        spent = min(_processor_seconds(way(build, CORES), LD_PRELOAD=profiler) for _ in range(runs))
        rows.append([load.title, name, *figures, f"{spent / work:.2f}x"])
    return rows


def run(setup: contest.Setup) -> list[targets.Target]:
    build, data = setup.tool.parent, setup.data
    _run(["cmake", "--build", str(build), "--target", "lock_profile"])
    whole, one = lineitem.table(data), row_groups.one(data)
    columns = "l_orderkey,l_partkey,l_quantity,l_extendedprice,l_discount"
    in_one_group = [
        Workload("One row group", one),
        Workload("One row group, one column", one, "l_comment"),
        Workload("One row group, filtered", one, "l_orderkey", "l_comment LIKE '%wake%'"),
    ]
    loads = [
        Workload("Full scan", whole),
        Workload("Five columns, 1% of rows", whole, columns, "l_partkey < 2000"),
        Workload("Ten times the rows", lineitem.repeated(data, 10)),
        *in_one_group,
        Workload("Row groups of 100 rows", row_groups.tiny(data)),
        Workload(f"{shapes.SMALL_FILES:,} small files", shapes.small_files(data)),
    ]
    report.heading(f"What {CORES} cores would get", 4)
    header = ["workload", "driver", "tasks", "cores that they keep busy", "busiest mutex: taken"]
    header += ["held, of one thread's time", "cores that it allows", "processor time"]
    report.table(header, [row for load in loads for row in _projection(build, load, setup.runs)])
    return [
        *(_too_many_threads(build, load, setup.runs) for load in loads),
        *(_second_core(build, load, setup.runs) for load in in_one_group),
    ]
