"""The parts of a plan, as plain data that any process can read. A `Split` holds some."""

import operator
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

from lakescan import _display, _native, _settings
from lakescan._errors import InvalidArgumentError
from lakescan._query import Query
from lakescan._settings import Settings
from lakescan._source import Source

if TYPE_CHECKING:
    from lakescan._native import FilterHandle, Provider, ScanHandle

# Each is a file or a range of one: its JSON, its path and its size.
Parts: TypeAlias = list[tuple[bytes, str, int]]


def plan(source: Source, count: int | None) -> list[Parts]:
    """At most `count` groups of equal size, or else one for each file."""
    if source.query.limit is not None:
        raise InvalidArgumentError("a scan with a limit cannot be split")
    if count is None:
        return [[part[1:]] for part in _native.plan(source.start(), 0)]
    if operator.index(count) < 1:
        raise InvalidArgumentError(f"a scan cannot be cut into {count} splits")
    groups = groupby(_native.plan(source.start(), count), key=lambda part: part[0])
    return [[part[1:] for part in group] for _, group in groups]


def paths(parts: Parts) -> list[str]:
    return list(dict.fromkeys(path for _, path, _ in parts))


def size(parts: Parts) -> int | None:
    sizes = [size for *_, size in parts]
    return sum(sizes) if min(sizes, default=0) >= 0 else None


def title(parts: Parts) -> str:
    first, *others = paths(parts)
    return _display.without_secrets(first) + (f" and {len(others):,} more" if others else "")


def source(parts: Parts, settings: Settings, provider: "Provider | None", query: Query) -> Source:
    context = _settings.context_for(settings)
    lines = b"\n".join(json for json, *_ in parts)

    def bind(settings: Settings, built: "FilterHandle | None") -> "ScanHandle":
        return _native.scan_splits(context, lines, settings, provider, built)

    return Source(bind, title(parts), settings, query, provider)
