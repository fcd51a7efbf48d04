"""A copy of lineitem with a random 5% of its rows deleted by deletion vectors.

The bytes follow "Deletion Vector Format" in the Delta protocol.
"""

import json
import shutil
import struct
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import deltalake
import numpy
import pyarrow.parquet
import pyroaring
from numpy.typing import NDArray

from bench.data import lineitem
from bench.data.cache import cached
from bench.data.log import Action, commit_path, compact_json, write_commit

_DELETED_SHARE = 0.05
_MAGIC_NUMBER = 1681511377
_FILE_FORMAT_VERSION = b"\x01"
_Z85_DIGITS = (
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
)
_PROTOCOL = {
    "minReaderVersion": 3,
    "minWriterVersion": 7,
    "readerFeatures": ["deletionVectors"],
    "writerFeatures": ["deletionVectors"],
}


def _z85(data: bytes) -> str:
    return "".join(
        _Z85_DIGITS[word // 85**place % 85]
        for (word,) in struct.iter_unpack(">I", data)
        for place in reversed(range(5))
    )


def _files(folder: Path) -> Iterator[tuple[Action, NDArray[numpy.bool_]]]:
    """Each file of the first commit, with a flag per row that is set if the row is deleted."""
    generator = numpy.random.default_rng(0)
    for line in commit_path(folder, 0).read_text().splitlines():
        if add := json.loads(line).get("add"):
            yield add, generator.random(json.loads(add["stats"])["numRecords"]) < _DELETED_SHARE


def _write_vector(folder: Path, deleted: NDArray[numpy.bool_]) -> dict[str, Any]:
    bitmap = pyroaring.BitMap64(numpy.flatnonzero(deleted).tolist())
    data = struct.pack("<I", _MAGIC_NUMBER) + bitmap.serialize()
    framed = struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
    name = uuid.uuid4()
    (folder / f"deletion_vector_{name}.bin").write_bytes(_FILE_FORMAT_VERSION + framed)
    return {
        "storageType": "u",
        "pathOrInlineDv": _z85(name.bytes),
        "offset": len(_FILE_FORMAT_VERSION),
        "sizeInBytes": len(data),
        "cardinality": len(bitmap),
    }


def table(data: Path) -> Path:
    def write(folder: Path) -> None:
        shutil.copytree(lineitem.table(data), folder, dirs_exist_ok=True)
        actions: list[Action] = [{"protocol": _PROTOCOL}]
        for add, deleted in _files(folder):
            statistics = compact_json(json.loads(add["stats"]) | {"tightBounds": False})
            vector = _write_vector(folder, deleted)
            actions.append({"remove": {"path": add["path"], "dataChange": True}})
            actions.append({"add": add | {"stats": statistics, "deletionVector": vector}})
        write_commit(folder, 1, actions)

    return cached(data / "lineitem-deletes", write)


def surviving_rows(folder: Path) -> Iterator[Any]:
    """What a reader must give, worked out without reading the deletion vectors."""
    for add, deleted in _files(folder):
        yield pyarrow.parquet.read_table(folder / add["path"]).filter(~deleted)


def plain(data: Path) -> Path:
    """The surviving rows alone, in files from the table's writer."""

    def write(folder: Path) -> None:
        rows = pyarrow.concat_tables(surviving_rows(table(data)))
        deltalake.write_deltalake(folder, rows.sort_by("l_orderkey"))

    return cached(data / "lineitem-surviving", write)
