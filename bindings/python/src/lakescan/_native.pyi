"""The C API as functions over capsules. All that can block release the GIL."""

from collections.abc import Callable
from typing import Literal, NewType, TypeAlias

ContextHandle = NewType("ContextHandle", object)
CatalogHandle = NewType("CatalogHandle", object)
TableHandle = NewType("TableHandle", object)
ScanHandle = NewType("ScanHandle", object)
# Name, Arrow format, nullable, metadata and children.
FieldTuple: TypeAlias = tuple[str, str, bool, list[tuple[bytes, bytes]], list[FieldTuple]]
StreamKind: TypeAlias = Literal[
    "namespaces", "tables", "columns", "info", "history", "rows", "files", "explain"
]
# From a location to its credentials and their expiry, in milliseconds since 1970 or 0.
Provider: TypeAlias = Callable[[str], tuple[dict[str, str], int]]

version: str

def create_context(settings: dict[str, str], /) -> ContextHandle: ...
def open_catalog(
    context: ContextHandle, url: bytes, settings: dict[str, str], provider: Provider | None, /
) -> CatalogHandle: ...
def open_table(
    context: ContextHandle, location: bytes, settings: dict[str, str], provider: Provider | None, /
) -> TableHandle: ...
def open_catalog_table(
    catalog: CatalogHandle, name: bytes, settings: dict[str, str], provider: Provider | None, /
) -> TableHandle: ...
def reopen_table(table: TableHandle, settings: dict[str, str], /) -> TableHandle: ...
def scan_table(table: TableHandle, settings: dict[str, str], /) -> ScanHandle: ...
def scan_splits(
    context: ContextHandle, lines: bytes, settings: dict[str, str], provider: Provider | None, /
) -> ScanHandle:
    """`lines` has a split's JSON on each line."""

def describe_table(table: TableHandle, /) -> tuple[str, int]:
    """The format and the version."""

def table_schema(table: TableHandle, /) -> object: ...
def scan_schema(scan: ScanHandle, /) -> object: ...
def cancel(scan: ScanHandle, /) -> None: ...
def count(scan: ScanHandle, /) -> int: ...
def metrics(scan: ScanHandle, /) -> list[tuple[str, int]]: ...
def plan(scan: ScanHandle, partitions: int, /) -> list[tuple[int, bytes, str, int]]:
    """Each split's partition, JSON, path and size. With 0 partitions nothing is balanced."""

def stream(
    handle: CatalogHandle | TableHandle | ScanHandle, kind: StreamKind, parent: str | None = None, /
) -> object: ...
def check_stream(scan: ScanHandle, /) -> None:
    """Raises what ended the scan's stream, if anything did."""

def next_batch(stream: object, /) -> object | None: ...
def read_listing(stream: object, /) -> tuple[FieldTuple, list[tuple[str | int | None, ...]]]: ...
def describe_schema(schema: object, /) -> FieldTuple: ...
