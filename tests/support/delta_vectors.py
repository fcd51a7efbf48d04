"""Writes deletion vectors, after "Deletion Vector Format" in Delta's PROTOCOL.md."""

import string
import struct
import uuid
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pyroaring import BitMap

Descriptor = dict[str, Any]

PORTABLE_MAGIC = 1681511377
Z85_DIGITS = string.digits + string.ascii_letters + ".-:+=^!/*?&<>()[]{}@%$#"


def z85(data: bytes) -> str:
    words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
    return "".join(Z85_DIGITS[word // 85**i % 85] for (word,) in words for i in range(4, -1, -1))


def serialize(positions: Iterable[int]) -> bytes:
    buckets: dict[int, BitMap] = {}
    for position in sorted(positions):
        buckets.setdefault(position >> 32, BitMap()).add(position & 0xFFFFFFFF)
    data = struct.pack("<IQ", PORTABLE_MAGIC, len(buckets))
    for key, bitmap in buckets.items():
        bitmap.run_optimize()
        data += struct.pack("<I", key) + bitmap.serialize()
    return data


def inline_bytes(data: bytes, cardinality: int) -> Descriptor:
    sizes = {"sizeInBytes": len(data), "cardinality": cardinality}
    return {"storageType": "i", "pathOrInlineDv": z85(data)} | sizes


def inline(positions: Iterable[int]) -> Descriptor:
    distinct = set(positions)
    return inline_bytes(serialize(distinct), len(distinct))


def stored(
    root: Path, *vectors: Iterable[int], prefix: str = "", absolute: bool = False
) -> tuple[Path, list[Descriptor]]:
    """Writes the vectors into one file, and returns it with their descriptors."""
    sets = [set(positions) for positions in vectors]
    # Not random, so that a seeded test writes the same log each time.
    name = uuid.uuid5(uuid.NAMESPACE_OID, repr(sets))
    path = root / prefix / f"deletion_vector_{name}.bin"
    place = {
        "storageType": "p" if absolute else "u",
        "pathOrInlineDv": path.as_uri() if absolute else prefix + z85(name.bytes),
    }
    content = b"\x01"
    descriptors = []
    for positions in sets:
        data = serialize(positions)
        sizes = {"offset": len(content), "sizeInBytes": len(data), "cardinality": len(positions)}
        descriptors.append(place | sizes)
        content += struct.pack(">I", len(data)) + data + struct.pack(">I", zlib.crc32(data))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path, descriptors
