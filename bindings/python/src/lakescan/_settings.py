"""Turns Python values into the library's settings, and shares contexts between tables."""

import datetime
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from lakescan import _native
from lakescan._errors import Error, InvalidArgumentError

if TYPE_CHECKING:
    from lakescan._native import ContextHandle, Provider

Options: TypeAlias = Mapping[str, object]
Settings: TypeAlias = dict[str, str]
Credentials: TypeAlias = Callable[[str], Options | None]

_OF_CONTEXT = ("threads", "memory_limit", "simd")
# Pushdown must know these, so they have arguments of their own.
_ARGUMENTS = {
    "at": "lakescan.open(at=...)",
    "as_of": "lakescan.open(as_of=...)",
    "columns": "scan(columns=...)",
    "where": "scan(where=...)",
    "limit": "scan(limit=...)",
    "from": "scan(start=...)",
    "after": "scan(after=...)",
    "to": "scan(end=...)",
    "changes": "changes()",
}


def _format_value(key: str, value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime.datetime):
        # An old offset may have seconds, which ISO 8601 cannot express.
        offset = value.utcoffset()
        value = value.astimezone(datetime.UTC) if offset and offset.seconds % 60 else value
        return value.isoformat()
    text = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    if "\0" in text:
        raise InvalidArgumentError(f"{key} cannot hold a zero byte")
    return text


def format_values(values: Options) -> Settings:
    """None leaves a setting out."""
    return {key: _format_value(key, value) for key, value in values.items() if value is not None}


def of_options(options: Options | None) -> Settings:
    for key in _ARGUMENTS.keys() & (options or {}).keys():
        raise InvalidArgumentError(f"{key} is not an option: use {_ARGUMENTS[key]}")
    return format_values(options or {})


@lru_cache(maxsize=8)
def _shared(settings: tuple[tuple[str, str], ...]) -> "list[ContextHandle]":
    """Threads that come at the same time may each add a context. All then use the first."""
    return []


def context_for(settings: Settings) -> "ContextHandle":
    """Tables that agree in these settings share their threads, memory limit and cache."""
    own = {key: settings[key] for key in _OF_CONTEXT if key in settings}
    contexts = _shared(tuple(own.items()))
    if not contexts:
        contexts.append(_native.create_context(own))
    return contexts[0]


def after_planning(settings: Settings) -> Settings:
    """Without what a split has settled, such as the version."""
    return {
        key: value for key, value in settings.items() if key not in (*_ARGUMENTS, "skip_changes")
    }


def location(given: str | os.PathLike[str]) -> str:
    text = os.fsdecode(given)
    if "\0" in text:
        raise InvalidArgumentError("a location cannot hold a zero byte")
    return text


def provider_of(credentials: Credentials | None) -> "Provider | None":
    if credentials is None:
        return None
    if not callable(credentials):
        raise InvalidArgumentError("credentials is a function; fixed keys go in options")

    def provide(location: str) -> tuple[Settings, int]:
        try:
            given = credentials(location)
        except Exception as error:
            raise Error(
                f"the credentials function raised {type(error).__name__}: {error}"
            ) from None
        if not isinstance(given, Mapping | None):
            raise Error(f"the credentials function gave {type(given).__name__}, not a dict")
        values = dict(given or {})
        expires = values.pop("expires", None)
        if expires is None:
            return format_values(values), 0
        if not isinstance(expires, datetime.datetime):
            raise Error(f"expires is a datetime, not {type(expires).__name__}")
        expires = expires if expires.tzinfo else expires.replace(tzinfo=datetime.UTC)
        return format_values(values), max(int(expires.timestamp() * 1000), 1)

    return provide
