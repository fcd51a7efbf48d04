"""Keeps each suite's latest results, and turns them all into one table and one chart."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import report

# The library's own suites, in the order of the table. The bindings have their own tables.
SUITES = ("scan", "shapes", "deletes", "hudi", "planning", "iceberg", "export", "scaling", "orc")
_HEADER = [
    "workload",
    "lakescan",
    "without AVX-512",
    "in Python",
    "memory",
    "decompression alone",
    "fastest peer",
    "its time",
    "its memory",
    "speed",
]


@dataclass(frozen=True)
class Result:
    title: str
    seconds: float
    seconds_without_avx512: float | None
    seconds_in_python: float | None
    peak_bytes: int
    floor_seconds: float | None
    peer: str | None
    peer_seconds: float | None
    peer_bytes: int | None

    def speed(self) -> float | None:
        return self.peer_seconds / self.seconds if self.peer_seconds else None


def save(folder: Path, suite: str, results: list[Result]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{suite}.json").write_text(json.dumps([asdict(result) for result in results]))


def load(folder: Path) -> list[Result]:
    files = [path for suite in SUITES if (path := folder / f"{suite}.json").exists()]
    return [Result(**result) for path in files for result in json.loads(path.read_text())]


def _row(result: Result) -> list[str]:
    def time(seconds: float | None) -> str:
        return f"{seconds * 1000:,.{int(seconds < 0.02)}f} ms" if seconds else ""

    speed = result.speed()
    return [
        result.title,
        time(result.seconds),
        time(result.seconds_without_avx512),
        time(result.seconds_in_python),
        report.megabytes(result.peak_bytes),
        time(result.floor_seconds),
        result.peer or "",
        time(result.peer_seconds),
        report.megabytes(result.peer_bytes) if result.peer_bytes else "",
        f"{speed:.{2 if speed < 3 else 1}f}" if speed else "",
    ]


def table(results: list[Result]) -> str:
    rule = ["---" if name in ("workload", "fastest peer") else "---:" for name in _HEADER]
    columns = zip(_HEADER, rule, *map(_row, results), strict=True)
    filled = (column for column in columns if any(column[2:]))
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*filled, strict=True))


def draw(results: list[Result], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    compared = [(result, speed) for result in reversed(results) if (speed := result.speed())]
    figure = Figure((9, 1 + 0.27 * len(compared)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        [result.title for result, _ in compared],
        [speed - 1 for _, speed in compared],
        left=1,
        color=["#2a7ab0" if speed >= 1 else "#c8553d" for _, speed in compared],
    )
    labels = [f"{speed:.1f}× {result.peer}" for result, speed in compared]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_xscale("log")
    axes.set_xticks([1, 1.5, 3, 10, 30, 100], ["1", "1.5", "3", "10", "30", "100"])
    axes.set_xlim(0.7, 4 * max(speed for _, speed in compared))
    axes.set_xlabel("lakescan's speed over the fastest peer's")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.minorticks_off()
    # Text stays text, and the same results give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "lakescan"}):
        figure.savefig(path, metadata={"Date": None})


def publish(results: list[Result], manual: Path) -> None:
    """Replaces the manual's table and chart."""
    pattern = rf"^\| {_HEADER[0]} \| {_HEADER[1]} \|.*\n(\|.*\n)*"
    text, found = re.subn(
        pattern, lambda _: table(results), manual.read_text(), count=1, flags=re.M
    )
    if not found:
        raise RuntimeError(f"{manual} has no table of results")
    manual.write_text(text)
    draw(results, manual.with_suffix(".svg"))
