"""Gives every reader the same two cores, and describes the machine and the versions."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from bench.query import THREADS

_PEER_PACKAGES = ("polars", "duckdb", "deltalake", "datafusion", "pyiceberg", "pyarrow", "hudi")
_THREAD_VARIABLES = (
    "POLARS_MAX_THREADS",
    "TOKIO_WORKER_THREADS",
    "RAYON_NUM_THREADS",
    "OMP_NUM_THREADS",
    "PYICEBERG_MAX_WORKERS",
)


def confine() -> None:
    """Child processes inherit all of this. The affinity binds pools that have no setting."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(THREADS)))
    # Every table is local, so no reader has a reason to look for cloud credentials.
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # Polars' other planner is a plug-in, whose absence it would warn of in every process.
    os.environ["POLARS_ICEBERG_PLANNER"] = "pyiceberg"


def has_avx512() -> bool:
    return " avx512" in Path("/proc/cpuinfo").read_text()


def ticks() -> tuple[int, int]:
    """Processor time so far: what a hypervisor gave to other machines, and all of it."""
    counts = [int(count) for count in Path("/proc/stat").read_text().split()[1:9]]
    return counts[-1], sum(counts)


def describe_theft(since: tuple[int, int]) -> str:
    stolen, passed = (now - then for now, then in zip(ticks(), since, strict=True))
    return f"Other virtual machines took {stolen / max(passed, 1):.0%} of the processors' time."


def describe(tool: Path) -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = models[0] if models else "unknown processor"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    ours = subprocess.check_output([tool, "--version"], text=True).strip()
    peers = (f"{name} {version(name)}" for name in _PEER_PACKAGES)
    return (
        f"{processor} ({platform.machine()}), {len(os.sched_getaffinity(0))} of {os.cpu_count()} "
        f"cores, {memory / 2**30:.0f} GiB, load average {os.getloadavg()[0]:.2f} at the start.\n"
        f"{ours}, {', '.join(peers)}, Python {platform.python_version()}."
    )
