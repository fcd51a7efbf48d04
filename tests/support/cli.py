"""Runs the lakescan command and reads what it prints.

Keyword arguments become options: `where="a > 1"` is `--where "a > 1"`, `as_of=...` is `--as-of`,
and a name that has no option of its own, such as `strings="view"`, goes through `--set`.
None leaves an option out.
"""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

PATIENCE_SECONDS = 120
END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
SETTINGS = {"simd", "time_zone", "filter_mode", "strings", "batch_rows", "ordered"}
SETTINGS |= {"skip_merge", "strict", "metadata_listing", "decimal_bits", "dictionaries"}
SETTINGS |= {"merge_schemas", "hive_partitioning"}
FLAGS = {"read_optimized", "guess_latest", "skip_changes"}
SANITIZER_MARKS = ("Sanitizer", "runtime error:")


class Result(NamedTuple):
    status: int
    output: bytes
    messages: str


class Scan(NamedTuple):
    table: pa.Table
    batches: list[pa.RecordBatch]
    metrics: dict[str, Any]
    warnings: str


def words(command: str, table: Path | str, **options: Any) -> list[str]:
    words = [command, str(table)]
    for name, value in options.items():
        if value is None:
            continue
        text = str(value).lower() if isinstance(value, bool) else str(value)
        option = name.rstrip("_").replace("_", "-")
        if name in FLAGS:
            words.append(f"--{option}")
        else:
            words.append(f"--set={name}={text}" if name in SETTINGS else f"--{option}={text}")
    return words


def run(tool: Path, *arguments: object) -> Result:
    """Runs the command to its end. A signal, a hang or a sanitizer's report fails the test."""
    done = subprocess.run(
        [tool, *map(str, arguments)], capture_output=True, timeout=PATIENCE_SECONDS
    )
    messages = done.stderr.decode(errors="replace")
    assert done.returncode in (0, 1, 2), f"status {done.returncode}: {arguments}\n{messages}"
    assert not any(mark in messages for mark in SANITIZER_MARKS), f"{arguments}\n{messages}"
    return Result(done.returncode, done.stdout, messages)


def parse_stream(stream: bytes) -> tuple[pa.Table, list[pa.RecordBatch]]:
    """The rows of a complete Arrow IPC stream, after Arrow's full validation."""
    assert stream.endswith(END_OF_STREAM)
    reader = pa.ipc.open_stream(stream)
    batches = list(reader)
    for batch in batches:
        batch.validate(full=True)
    return pa.Table.from_batches(batches, reader.schema), batches


def scan(tool: Path, table: Path | str, command: str = "read", **options: Any) -> Scan:
    """The rows, metrics and warnings of a scan that must succeed."""
    arguments = [*words(command, table, format="arrow", **options), "--metrics"]
    result = run(tool, *arguments)
    assert result.status == 0, f"{arguments}\n{result.messages}"
    warnings, _, metrics = result.messages.rstrip("\n").rpartition("\n")
    return Scan(*parse_stream(result.output), json.loads(metrics), warnings)


def read(tool: Path, table: Path | str, command: str = "read", **options: Any) -> pa.Table:
    return scan(tool, table, command, **options).table


def listing(tool: Path, command: str, table: Path | str, **options: Any) -> list[dict[str, Any]]:
    """The rows of `files`, `explain`, `schema`, `info` or `history`."""
    result = run(tool, *words(command, table, format="arrow", **options))
    assert result.status == 0, result.messages
    return parse_stream(result.output)[0].to_pylist()


def count(tool: Path, table: Path | str, **options: Any) -> int:
    result = run(tool, *words("count", table, **options))
    assert result.status == 0, result.messages
    return int(result.output)


def refusal(
    tool: Path, table: Path | str, command: str = "read", status: int = 1, **options: Any
) -> str:
    """The message of a run that must fail with `status`."""
    quiet = {"format": "none"} if command in ("read", "changes") else {}
    result = run(tool, *words(command, table, **quiet | options))
    assert result.status == status, f"status {result.status}: {result.messages}"
    assert result.messages
    return result.messages
