"""Builds Parquet files page by page, for what pyarrow will not write: old forms, and lies.

The numbers in the dicts are the field ids of parquet.thrift. Each `overrides` replaces fields of
the struct that the function makes.
"""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from support.thrift import Int64, Struct, encode, varint

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
UTF8, MAP, MAP_KEY_VALUE, LIST, ENUM, DECIMAL, DATE, TIME_MILLIS = range(8)
UINT_8, UINT_16, UINT_32, UINT_64, INT_8, INT_16 = range(11, 17)
PLAIN, PLAIN_DICTIONARY, RLE, BIT_PACKED, DELTA_BINARY_PACKED = 0, 2, 3, 4, 5
DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY, RLE_DICTIONARY = 6, 7, 8
UNCOMPRESSED, SNAPPY, GZIP, LZO, BROTLI, LZ4, ZSTD, LZ4_RAW = range(8)
DATA_PAGE, INDEX_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2 = range(4)

Compress = Callable[[bytes], bytes]


class Page(NamedTuple):
    header: Struct
    body: bytes
    count: int  # its levels; 0 unless it is a data page


@dataclass
class Chunk:
    pages: list[Page]
    codec: int = UNCOMPRESSED
    statistics: Struct | None = None
    column_index: Struct | None = None
    first_rows: Sequence[int] = ()  # of each data page, for an offset index
    metadata: Struct = field(default_factory=dict)  # overrides of ColumnMetaData
    overrides: Struct = field(default_factory=dict)


def leaf(
    name: str,
    physical: int,
    repetition: int = REQUIRED,
    converted: int | None = None,
    overrides: Struct | None = None,
) -> list[Struct]:
    return [{1: physical, 3: repetition, 4: name, 6: converted} | (overrides or {})]


def group(
    name: str, repetition: int, *children: list[Struct], converted: int | None = None
) -> list[Struct]:
    own = {3: repetition, 4: name, 5: len(children), 6: converted}
    return [own, *(element for child in children for element in child)]


def numbers(code: str, *values: float) -> bytes:
    """PLAIN values of one of `struct`'s formats."""
    return struct.pack(f"<{len(values)}{code}", *values)


def byte_arrays(*values: bytes) -> bytes:
    return b"".join(numbers("I", len(value)) + value for value in values)


def runs(*values: int) -> bytes:
    """The RLE hybrid at a bit width from 1 to 8, as runs of one."""
    return b"".join(varint(2) + bytes([value]) for value in values)


def levels(*values: int) -> bytes:
    """As a version 1 page holds them."""
    return byte_arrays(runs(*values))


def bit_packed(width: int, *values: int) -> bytes:
    """The deprecated encoding of levels, which fills bytes from the top."""
    bits = "".join(f"{value:0{width}b}" for value in values)
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def data_page(
    count: int,
    body: bytes,
    encoding: int = PLAIN,
    level_encoding: int = RLE,
    compress: Compress = bytes,
    overrides: Struct | None = None,
) -> Page:
    """`body` is the repetition levels, the definition levels and the values."""
    stored = compress(body)
    details = {1: count, 2: encoding, 3: level_encoding, 4: level_encoding}
    header = {1: DATA_PAGE, 2: len(body), 3: len(stored), 5: details}
    return Page(header | (overrides or {}), stored, count)


def data_page_v2(
    definitions: Sequence[int], values: bytes, compress: Compress | None = None
) -> Page:
    """A page of an optional column outside any list."""
    count, packed = len(definitions), runs(*definitions)
    stored = packed + (compress(values) if compress else values)
    details = {1: count, 2: definitions.count(0), 3: count, 4: PLAIN, 5: len(packed), 6: 0}
    details[7] = compress is not None
    header = {1: DATA_PAGE_V2, 2: len(packed) + len(values), 3: len(stored), 8: details}
    return Page(header, stored, count)


def dictionary_page(count: int, values: bytes) -> Page:
    header = {1: DICTIONARY_PAGE, 2: len(values), 3: len(values), 7: {1: count, 2: PLAIN}}
    return Page(header, values, 0)


def append_chunk(out: bytearray, element: Struct, chunk: Chunk) -> Struct:
    start, locations = len(out), []
    for page in chunk.pages:
        stored = encode(page.header) + page.body
        if page.header.get(1) != DICTIONARY_PAGE:
            locations.append({1: Int64(len(out)), 2: len(stored)})
        out += stored
    size = Int64(len(out) - start)
    count = Int64(sum(page.count for page in chunk.pages))
    metadata = {1: element[1], 2: [PLAIN], 3: [element[4]], 4: chunk.codec, 5: count, 6: size}
    metadata |= {7: size, 9: Int64(start), 12: chunk.statistics}
    made = {2: Int64(start), 3: metadata | chunk.metadata}
    if chunk.first_rows:
        pairs = zip(locations, chunk.first_rows, strict=True)
        offset_index = {1: [location | {3: Int64(row)} for location, row in pairs]}
        for number, index in ((4, offset_index), (6, chunk.column_index)):
            if index:
                made |= {number: Int64(len(out)), number + 1: len(encode(index))}
                out += encode(index)
    return made | chunk.overrides


def build(
    path: Path,
    columns: Sequence[list[Struct]],
    *groups: tuple[int, list[Chunk]],
    overrides: Struct | None = None,
    groups_first: bool = False,
) -> Path:
    """Each of `groups` is a number of rows and a chunk for each leaf."""
    schema = group("schema", REQUIRED, *columns)
    leaves = [element for element in schema if 1 in element]
    out = bytearray(b"PAR1")
    row_groups = [
        {
            1: [append_chunk(out, *pair) for pair in zip(leaves, chunks, strict=True)],
            2: Int64(0),
            3: Int64(rows),
        }
        for rows, chunks in groups
    ]
    footer = {4: row_groups} if groups_first else {}
    footer |= {1: 1, 2: schema, 3: Int64(sum(rows for rows, _ in groups)), 4: row_groups}
    footer |= {7: [{1: {}} for _ in leaves]} | (overrides or {})
    encoded = encode(footer)
    path.write_bytes(out + encoded + numbers("I", len(encoded)) + b"PAR1")
    return path


def build_column(
    path: Path, column: list[Struct], rows: int, chunk: Chunk, overrides: Struct | None = None
) -> Path:
    """A file of one leaf and one row group."""
    return build(path, [column], (rows, [chunk]), overrides=overrides)
