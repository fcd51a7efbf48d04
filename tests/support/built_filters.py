"""The filter builder of the C API, through ctypes."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from support.library import Array, Error, Library, Scan

NULL, COLUMN, BOOLEAN, INTEGER, UNSIGNED, FLOAT, DECIMAL, DATE, TIME, TIMESTAMP = range(10)
TEXT, BYTES = 10, 11
COMPARISONS = {"<": 1, "=": 2, "<=": 3, ">": 4, "<>": 5, "!=": 5, ">=": 6}
PLACES = {"start": 1, "end": 2, "anywhere": 3}
SCALES = {"s": 0, "ms": 3, "us": 6, "ns": 9}


class Content(ctypes.Union):
    _fields_ = (("integer", c_int64), ("real", ctypes.c_double), ("words", c_uint64 * 2))


class Operand(ctypes.Structure):
    _fields_ = (("kind", c_int), ("scale", c_int32), ("content", Content))


class Schema(ctypes.Structure):
    _fields_ = (("content", c_int64 * 7), ("release", c_void_p), ("private_data", c_void_p))


PROBE_TEST = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p, ctypes.POINTER(Error))
RELEASE = ctypes.CFUNCTYPE(None, c_void_p)


class Probe(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("state", c_void_p), ("test", PROBE_TEST), ("release", RELEASE))


def operand(kind: int, number: int = 0, scale: int = 0) -> Operand:
    return Operand(kind, scale, Content(words=(number % 2**64, (number >> 64) % 2**64)))


def pointing_at(kind: int, items: Any, count: int) -> Operand:
    made = Operand(kind, 0, Content(words=(ctypes.addressof(items), count)))
    made.items = items
    return made


def column(*path: str) -> Operand:
    return pointing_at(COLUMN, (c_char_p * len(path))(*map(str.encode, path)), len(path))


def value(plain: Any, kind: pa.DataType | None = None) -> Operand:
    """From a plain value of values.py. A date, time or timestamp needs its type."""
    if plain is None or isinstance(plain, Operand):
        return operand(NULL) if plain is None else plain
    if isinstance(plain, str | bytes):
        data = plain.encode() if isinstance(plain, str) else plain
        held = ctypes.create_string_buffer(data)
        return pointing_at(TEXT if isinstance(plain, str) else BYTES, held, len(data))
    if isinstance(plain, float):
        return Operand(FLOAT, 0, Content(real=plain))
    if isinstance(plain, Decimal):
        whole, _, fraction = f"{plain:f}".partition(".")
        return operand(DECIMAL, int(whole + fraction), len(fraction))
    if kind is not None and pa.types.is_date(kind):
        return operand(DATE, plain)
    if kind is not None and pa.types.is_temporal(kind):
        return operand(TIME if pa.types.is_time(kind) else TIMESTAMP, plain, SCALES[kind.unit])
    return operand(
        BOOLEAN if isinstance(plain, bool) else INTEGER if plain < 2**63 else UNSIGNED, plain
    )


def borrow(schema: int, array: int) -> list[Any]:
    """The values of a lent array. pyarrow takes structs over, so it is given copies."""
    keep = RELEASE(lambda address: setattr(Schema.from_address(address), "release", None))
    kind = Schema.from_buffer_copy(Schema.from_address(schema))
    kind.release = ctypes.cast(keep, c_void_p)
    values = Array.from_buffer_copy(Array.from_address(array))
    imported = pa.Array._import_from_c(ctypes.addressof(values), ctypes.addressof(kind))
    imported.validate(full=True)
    return imported.to_pylist()


class Builder:
    """Makes filters, which live until the library is closed."""

    def __init__(self, library: Library):
        self.library = library

    def make(self, name: str, *arguments: Any) -> c_void_p:
        passed = [byref(item) if isinstance(item, ctypes.Structure) else item for item in arguments]
        return self.library.make(f"filter_{name}", *passed)

    def compare(self, left: Any, sign: str, right: Any) -> c_void_p:
        return self.make("compare", value(left), COMPARISONS[sign], value(right))

    def among(self, subject: Operand, items: Sequence[Any]) -> c_void_p:
        operands = [value(item) for item in items]
        return self.make("in", subject, (Operand * len(items))(*operands), c_size_t(len(items)))

    def keys(self, subject: Operand, keys: pa.Array) -> c_void_p:
        schema, array = Schema(), Array()
        keys._export_to_c(ctypes.addressof(array), ctypes.addressof(schema))
        try:
            return self.make("in_array", subject, schema, array)
        finally:
            for exported in (schema, array):
                RELEASE(exported.release)(ctypes.addressof(exported))

    def contains(self, subject: Operand, place: str, part: Any) -> c_void_p:
        return self.make("contains", subject, PLACES[place], value(part))

    def junction(self, word: str, parts: Sequence[c_void_p]) -> c_void_p:
        return self.make(word.lower(), (c_void_p * len(parts))(*parts), c_size_t(len(parts)))

    def parse(self, sql: str) -> c_void_p:
        return self.make("parse", sql.encode())

    def format(self, built: c_void_p) -> str:
        text = c_void_p()
        self.library.call("filter_format", built, byref(text))
        self.library.handles.callback(self.library.functions.lakescan_free, text)
        return ctypes.string_at(text).decode()

    def options(self, built: c_void_p, **settings: Any) -> c_void_p:
        options = self.library.options(**settings)
        self.library.functions.lakescan_options_set_filter(options, built)
        return options

    def scan(self, location: Path, built: c_void_p, **settings: Any) -> Scan:
        library = self.library
        table = library.make("table_open", library.context(), bytes(location), None)
        return Scan(library, library.make("scan_create", table, self.options(built, **settings)))

    def tighten(self, scan: Scan, built: c_void_p) -> None:
        self.library.call("scan_tighten", scan.handle, built)

    def probe(
        self,
        scan: Scan,
        subject: Operand,
        keeps: Callable[[list[Any]], list[bool]],
        released: Callable[[], None] = lambda: None,
    ) -> None:
        """A ValueError from `keeps` becomes the probe's failure."""

        def test(_: int, schema: int, array: int, keep: int, error: Any) -> int:
            try:
                answers = keeps(borrow(schema, array))
            except ValueError as failure:
                error.contents.message = str(failure).encode()
                return 7
            bits = (ctypes.c_uint8 * ((len(answers) + 7) // 8)).from_address(keep)
            for row, kept in enumerate(answers):
                bits[row // 8] &= ~((not kept) << row % 8)
            return 0

        probe = Probe(ctypes.sizeof(Probe), None, PROBE_TEST(test), RELEASE(lambda _: released()))
        CALLBACKS.append(probe)
        self.library.call("scan_tighten_by_probe", scan.handle, byref(subject), byref(probe))


# The library calls them until it is closed, which may be after a builder has gone.
CALLBACKS: list[Probe] = []
