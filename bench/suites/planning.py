"""Opening a table of very many files and finding one row by the files' statistics."""

import time
from pathlib import Path

from bench import contest, package, peers, report, targets
from bench.answer import answer_of
from bench.data import iceberg_many_files, many_files
from bench.measure import ReadError
from bench.query import THREADS, Comparison, Query

_LOG_FORMS = {"JSON commits": many_files.as_commits, "a checkpoint": many_files.as_checkpoint}


def _second_look_up(setup: contest.Setup, title: str, table: Path, key: int) -> targets.Target:
    """Two look-ups of different keys on one open table, whose file list the budget has room for."""
    import lakescan

    def seconds(opened: lakescan.Table, wanted: int) -> float:
        start = time.perf_counter()
        found = opened.scan(["id"], f"id = {wanted}").to_arrow()
        taken = time.perf_counter() - start
        if found["id"].to_pylist() != [wanted]:
            raise ReadError(f"{title}: the look-up of {wanted} gave {found}")
        return taken

    options = {"threads": THREADS, "memory_limit": "1GiB"}
    tables = (lakescan.open(table, options=options) for _ in range(setup.runs))
    rounds = [(seconds(opened, key), seconds(opened, key + 1)) for opened in tables]
    first, second = map(min, zip(*rounds, strict=True))
    return targets.Target(
        f"{title}, a second look-up among 200,000 files: at most 1/10 of the first",
        f"1/{first / second:.0f} ({report.milliseconds(second)})",
        second <= first / 10,
    )


def run(setup: contest.Setup) -> list[targets.Target]:
    expected = answer_of([many_files.wanted_row()])
    where = Comparison("id", "=", many_files.WANTED_ID)

    def look_up(files: int, form: str, rivals: list[peers.Peer]) -> tuple[str, contest.Outcome]:
        title = f"Delta, look-up among {files:,} files in {form}"
        query = Query(_LOG_FORMS[form](setup.data, files), where=where)
        return title, contest.run(setup, title, query, expected, rivals)

    results = []
    for form in _LOG_FORMS:
        title, outcome = look_up(200_000, form, [peers.POLARS, peers.DELTALAKE])
        results.append(targets.speed(title, outcome, at_least=5))
    for form in _LOG_FORMS:
        title, outcome = look_up(1_000_000, form, [])
        results.append(targets.memory(title, outcome, under_bytes=200_000_000))
    package.make_importable(setup.tool.parent)
    for form, write in _LOG_FORMS.items():
        table = write(setup.data, 200_000)
        results.append(_second_look_up(setup, f"Delta in {form}", table, many_files.WANTED_ID))
    table = iceberg_many_files.table(setup.data)
    results.append(_second_look_up(setup, "Iceberg", table, iceberg_many_files.WANTED_ID))
    return results
