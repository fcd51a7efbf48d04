"""The compiled extension for DuckDB, from the wheel lakescan-duckdb."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING
from weakref import WeakSet

from lakescan import _native
from lakescan._errors import Error, UnsupportedError
from lakescan._source import Source

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STATE = """
    SELECT
        EXISTS (FROM duckdb_settings() WHERE name = 'lakescan_version'),
        current_setting('allow_unsigned_extensions') AND current_setting('enable_external_access')
"""

_loaded: "WeakSet[DuckDBPyConnection]" = WeakSet()

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Unavailable(UnsupportedError):
    """Says why a connection cannot have the extension, and what to do about it."""


def _path() -> str:
    """It calls DuckDB's C++ classes and our library, so both releases must be its own."""
    try:
        wheel = import_module("lakescan_duckdb")
    except ModuleNotFoundError:
        raise Unavailable("lakescan-duckdb is not installed: install lakescan[duckdb]") from None
    ours, theirs = _native.version, import_module("duckdb").__version__
    if ours != wheel.LAKESCAN_VERSION:
        raise Unavailable(
            f"lakescan-duckdb is of release {wheel.LAKESCAN_VERSION}: "
            f"install lakescan-duckdb=={ours}"
        )
    if theirs != wheel.DUCKDB_VERSION:
        raise Unavailable(
            f"lakescan-duckdb is not built for DuckDB {theirs}: "
            f"install duckdb=={wheel.DUCKDB_VERSION}"
        )
    return os.path.join(wheel.__path__[0], "lakescan.duckdb_extension")


@cache
def _library(path: str) -> ctypes.CDLL:
    # Python has opened DuckDB with its symbols hidden from other libraries.
    ctypes.CDLL(sys.modules["_duckdb"].__file__, os.RTLD_GLOBAL | os.RTLD_NOLOAD)
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise Unavailable(
            f"lakescan-duckdb does not fit this build of DuckDB ({error}): install DuckDB's wheel"
        ) from None
    library.lakescan_duckdb_lend.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p]
    library.lakescan_duckdb_lend.restype = ctypes.c_void_p
    library.lakescan_duckdb_release.argtypes = [ctypes.c_void_p]
    library.lakescan_duckdb_release.restype = None
    library.lakescan_duckdb_hear_ctrl_c.argtypes = [ctypes.c_void_p]
    library.lakescan_duckdb_hear_ctrl_c.restype = None
    library.lakescan_duckdb_hear_ctrl_c(
        _capsule_pointer(_native.share_ctrl_c(), b"lakescan_ctrl_c")
    )
    return library


def link() -> None:
    """Gives the extension to every database that this process opens from now on."""
    if _library(_path()).lakescan_duckdb_link() != 0:
        raise Error("DuckDB refused lakescan's extension")


def load(connection: "DuckDBPyConnection") -> None:
    """Makes sure that the connection has the extension, or raises Unavailable."""
    path = _path()
    _library(path)
    if connection in _loaded:
        return
    # A statement that failed would abort the user's transaction, so this asks first.
    [(loaded, may_load)] = connection.execute(_STATE).fetchall()
    if not loaded and not may_load:
        raise Unavailable(
            "this database was opened without the extension: open it with lakescan.connect_duckdb"
        )
    if not loaded:
        connection.execute("LOAD '" + path.replace("'", "''") + "'")
    if not isinstance(connection, ModuleType):  # whose default connection can be replaced
        _loaded.add(connection)


@contextmanager
def lent(source: Source) -> Iterator[str]:
    """The token under which SQL finds the source. A view that is made of it keeps it."""
    library, token, capsule = _library(_path()), os.urandom(16).hex(), source.share()
    title = source.heading().removeprefix("lakescan.Scan: ").encode(errors="replace")
    loan = library.lakescan_duckdb_lend(
        _capsule_pointer(capsule, b"lakescan_source"), token.encode(), title
    )
    if not loan:
        raise MemoryError
    try:
        yield token
    finally:
        library.lakescan_duckdb_release(loan)
