"""The `lakescan` command, which is linked into the extension."""

import itertools
import os
import signal
import sys
from collections.abc import Iterable
from typing import NoReturn

from lakescan import _native


def _run(words: Iterable[str]) -> NoReturn:
    # The command handles Ctrl-C itself, and nothing here may take it for Python's to handle.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command(*map(os.fsencode, words)))


def main() -> NoReturn:
    _run(sys.argv[1:])


def resume() -> NoReturn:
    """Carries out a call that the plain program has handed over; see cli/python.c."""
    names = (f"LAKESCAN_WORD_{index}" for index in itertools.count())
    _run(map(os.environ.pop, itertools.takewhile(os.environ.__contains__, names)))


if __name__ == "__main__":
    main()
