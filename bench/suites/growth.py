"""Time must grow in step with the length of an IN list, and with the width of a table."""

import json
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from bench import contest, report, targets
from tests.support import delta_log, hudi_table, iceberg_files, iceberg_table
from tests.support.library import Library

_ROWS = 10
# For ten times the size. Quadratic work would come to a hundred.
_MOST_GROWTH = 20

# Makes a table of a size in a folder, and gives the settings of a scan that returns all its rows.
_Case = Callable[[Path, int], dict[str, str]]


def _names(width: int) -> list[str]:
    return [f"c{number}" for number in range(width)]


def _naming_all(width: int) -> dict[str, str]:
    where = " AND ".join(f"{name} >= 0" for name in _names(width))
    return {"columns": ",".join(reversed(_names(width))), "where": where}


def _wide_delta(root: Path, width: int) -> dict[str, str]:
    log, names = delta_log.Log(root), _names(width)
    stats = delta_log.statistics(_ROWS, dict.fromkeys(names, 0), dict.fromkeys(names, _ROWS))
    add = log.add({name: list(range(_ROWS)) for name in names}, stats=stats)
    log.commit(delta_log.protocol(), delta_log.metadata(*map(delta_log.field, names)), add)
    return _naming_all(width)


def _wide_iceberg(root: Path, width: int) -> dict[str, str]:
    table = iceberg_table.Table(root)
    table.set_schema(*(iceberg_files.field(i + 1, name) for i, name in enumerate(_names(width))))
    rows = [(row,) * width for row in range(_ROWS)]
    forms = ["parquet", "orc", "avro"]
    table.commit(*(table.data(rows[i::3], form=form) for i, form in enumerate(forms)))
    return _naming_all(width)


def _wide_mapped(root: Path, width: int) -> dict[str, str]:
    """A table that was made from files without field ids."""
    table, names = iceberg_table.Table(root), _names(width)
    table.set_schema(*(iceberg_files.field(i + 1, name) for i, name in enumerate(names)))
    mapping = [{"field-id": i + 1, "names": [name]} for i, name in enumerate(names)]
    table.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    stored = [iceberg_files.field(None, name) for name in names]
    table.commit(table.data([(row,) * width for row in range(_ROWS)], fields=stored))
    return _naming_all(width)


def _wide_hudi(root: Path, width: int) -> dict[str, str]:
    table = hudi_table.Table(root)
    table.schema = pa.schema(dict.fromkeys(["id", "ts", *_names(width)], pa.int64()))
    rows = [(row,) * (width + 2) for row in range(_ROWS)]
    table.insert(rows)
    table.upsert(rows[:3])
    return _naming_all(width)


def _long_list(root: Path, length: int) -> dict[str, str]:
    log = delta_log.Log(root)
    add = log.add({"n": list(range(_ROWS)), "s": list(map(str, range(_ROWS)))})
    fields = delta_log.field("n"), delta_log.field("s", "string")
    log.commit(delta_log.protocol(), delta_log.metadata(*fields), add)
    values = [str(number * 7919 % length) for number in range(length)]
    return {"where": f"n IN ({','.join(values)}) AND s IN ({','.join(map(repr, values))})"}


_CASES: dict[str, tuple[_Case, int]] = {
    "values in two IN lists": (_long_list, 100_000),
    "columns in Delta": (_wide_delta, 10_000),
    "columns in Iceberg": (_wide_iceberg, 10_000),
    "columns in Iceberg, by name mapping": (_wide_mapped, 10_000),
    "columns in Hudi": (_wide_hudi, 10_000),
}


def _seconds(setup: contest.Setup, case: _Case, size: int) -> float:
    times = []
    with TemporaryDirectory() as folder:
        root = Path(folder, "table")
        settings = case(root, size)
        for _ in range(setup.runs):
            with closing(Library(setup.tool.parent)) as library:
                start = time.process_time()
                rows = pa.table(library.scan(root, threads=1, **settings))
                times.append(time.process_time() - start)
                assert len(rows) == _ROWS
    return min(times)


def run(setup: contest.Setup) -> list[targets.Target]:
    results = []
    for name, (case, size) in _CASES.items():
        small, large = (_seconds(setup, case, each) for each in (size // 10, size))
        aim = f"{size:,} {name}: at most {_MOST_GROWTH}x the time of a tenth"
        measured = f"{large / small:.1f}x ({report.milliseconds(large)})"
        results.append(targets.Target(aim, measured, large / small <= _MOST_GROWTH))
    return results
