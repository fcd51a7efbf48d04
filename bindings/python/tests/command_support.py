"""Running the package's command, and the plain program that hands calls to it."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import lakescan

PACKAGED = [sys.executable, "-m", "lakescan"]
# The wheel's build folder lies beside the one that the package is installed under.
PLAIN = [f"{Path(lakescan.__file__).parents[2]}-wheel/core/lakescan"]
PATIENCE_SECONDS = 120


def run(*words, status: int = 0, program=PACKAGED, **options) -> subprocess.CompletedProcess[bytes]:
    options.setdefault("env", os.environ | {"LAKESCAN_PYTHON": sys.executable})
    command = [*program, *words]
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS, **options)
    assert done.returncode == status, done.stderr
    return done


def output(*words, **options) -> str:
    done = run(*words, **options)
    assert done.stderr == b""
    return done.stdout.decode()


def complaint(*words, status: int, **options) -> str:
    done = run(*words, status=status, **options)
    assert done.stdout == b""
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


@contextlib.contextmanager
def started(*words, **options) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*PACKAGED, *words], stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
