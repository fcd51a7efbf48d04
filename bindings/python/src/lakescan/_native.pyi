"""The C API as functions over handles. All that can block release the GIL."""

from collections.abc import Callable
from typing import Literal, NewType, TypeAlias

ContextHandle = NewType("ContextHandle", object)
CatalogHandle = NewType("CatalogHandle", object)
TableHandle = NewType("TableHandle", object)
ScanHandle = NewType("ScanHandle", object)
TasksHandle = NewType("TasksHandle", object)
FilterHandle = NewType("FilterHandle", object)
# A lakescan_operand: kind, content and scale. A decimal's content is its high and low halves.
OperandTuple: TypeAlias = tuple[int, object, int]
TestName: TypeAlias = Literal["compare", "between", "in", "like", "contains", "is_null"]
# A figure, and its lakescan_precision. A value comes as the bytes that Arrow stores it in.
Count: TypeAlias = tuple[int, int]
Extreme: TypeAlias = tuple[bytes | None, int]
# Name, Arrow format, nullable, metadata and children.
FieldTuple: TypeAlias = tuple[str, str, bool, list[tuple[bytes, bytes]], list[FieldTuple]]
StreamKind: TypeAlias = Literal[
    "namespaces", "tables", "columns", "info", "history", "rows", "files", "plain_files", "explain"
]
# From a location to its credentials and their expiry, in milliseconds since 1970 or 0.
Provider: TypeAlias = Callable[[str], tuple[dict[str, str], int]]

version: str

def knows_setting(key: str, /) -> bool: ...
def is_setting(key: str, value: str, name: str, /) -> bool:
    """Whether `key` with this value sets the store's setting `name`, and not to false."""

def create_context(settings: dict[str, str], /) -> ContextHandle: ...
def open_catalog(
    context: ContextHandle, url: bytes, settings: dict[str, str], provider: Provider | None, /
) -> CatalogHandle: ...
def open_table(
    context: ContextHandle, location: bytes, settings: dict[str, str], provider: Provider | None, /
) -> TableHandle: ...
def open_list(
    context: ContextHandle, locations: bytes, settings: dict[str, str], provider: Provider | None, /
) -> TableHandle: ...
def open_catalog_table(
    catalog: CatalogHandle, name: bytes, settings: dict[str, str], provider: Provider | None, /
) -> TableHandle: ...
def reopen_table(table: TableHandle, settings: dict[str, str], /) -> TableHandle: ...
def scan_table(
    table: TableHandle, settings: dict[str, str], filter: FilterHandle | None, /
) -> ScanHandle: ...
def scan_splits(
    context: ContextHandle,
    lines: bytes,
    settings: dict[str, str],
    provider: Provider | None,
    filter: FilterHandle | None,
    /,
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
def filter_test(
    name: TestName,
    operands: tuple[OperandTuple, ...],
    choice: int = 0,
    escape: str | None = None,
    /,
) -> FilterHandle:
    """`choice` is a lakescan_comparison or a lakescan_place."""

def filter_in_arrow(column: OperandTuple, /, *capsules: object) -> list[FilterHandle]:
    """One for each array. The capsules are a schema and an array, or a stream."""

def filter_logic(
    name: Literal["and", "or", "not", "is_true"], parts: list[FilterHandle], /
) -> FilterHandle: ...
def filter_parse(sql: str, /) -> FilterHandle: ...
def filter_format(filter: FilterHandle, /) -> str: ...
def tighten(scan: ScanHandle, filter: FilterHandle, /) -> None: ...
def tighten_by_probe(
    scan: ScanHandle, column: OperandTuple, test: Callable[[object, object], bytes], /
) -> None:
    """`test` is lent the capsules of a schema and an array, and gives a bit for each value."""

def stop_probes() -> None:
    """Waits for those that are running, and calls no more. It must precede finalization."""

def start_tasks(scan: ScanHandle, threads: int, /) -> TasksHandle: ...
def next_task(tasks: TasksHandle, /) -> tuple[int, object] | None:
    """Its index and its stream."""

def statistics(
    scan: ScanHandle, /
) -> tuple[Count, list[tuple[FieldTuple, Extreme, Extreme, Count]]]:
    """The rows, and each column with its minimum, maximum and null count."""

def share(scan: ScanHandle, on_start: Callable[[ScanHandle], object], /) -> object:
    """The capsule that source.h describes. `on_start` gets each derived scan that is read."""

def share_ctrl_c() -> object:
    """The other capsule that source.h describes."""

def run_command(*words: bytes) -> int:
    """Gives the exit status. It takes over the process's signals and standard output."""
