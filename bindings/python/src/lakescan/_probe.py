"""A caller's probe, in the form in which the extension calls it."""

import atexit
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from lakescan import _native
from lakescan._errors import InvalidArgumentError, require
from lakescan._source import Batch

if TYPE_CHECKING:
    import pyarrow

Probe: TypeAlias = "Callable[[pyarrow.Array], object]"

atexit.register(_native.stop_probes)


def adapt(probe: Probe) -> Callable[[object, object], bytes]:
    if not callable(probe):
        raise InvalidArgumentError(f"a probe is a function, not {type(probe).__name__}")
    arrow = require("pyarrow", "a probe")

    def test(schema: object, array: object) -> bytes:
        # The library only lends its values, and the probe may keep what it gets.
        values = arrow.array(Batch(schema, array)).copy_to(arrow.default_cpu_memory_manager())
        mask = probe(values)
        if isinstance(mask, arrow.ChunkedArray):
            mask = mask.combine_chunks()
        elif not isinstance(mask, arrow.Array):
            mask = arrow.array(mask, arrow.bool_() if isinstance(mask, list) else None)
        if mask.type != arrow.bool_() or len(mask) != len(values):
            raise InvalidArgumentError(
                f"a probe must give {len(values)} booleans, not {len(mask)} of type {mask.type}"
            )
        valid, keep = (int.from_bytes(buffer or b"", "little") for buffer in mask.buffers())
        if mask.null_count:
            keep |= ~valid
        bits: int = (keep >> mask.offset) & ((1 << len(mask)) - 1)
        return bits.to_bytes((len(mask) + 7) // 8, "little")

    return test
