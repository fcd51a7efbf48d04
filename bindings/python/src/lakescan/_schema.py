"""Schemas that can be looked at without an Arrow library."""

from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from lakescan import _display, _native
from lakescan._errors import require

if TYPE_CHECKING:
    import pyarrow

    from lakescan._native import FieldTuple

_PLAIN_TYPES = {
    "n": "null",
    "b": "boolean",
    "c": "int8",
    "s": "int16",
    "i": "int32",
    "l": "int64",
    "C": "uint8",
    "S": "uint16",
    "I": "uint32",
    "L": "uint64",
    "e": "float16",
    "f": "float",
    "g": "double",
    "tdD": "date",
    "u": "string",
    "vu": "string",
    "z": "binary",
    "vz": "binary",
}
_EXTENSIONS = {b"arrow.uuid": "uuid", b"arrow.parquet.variant": "variant"}
UNIT_DIGITS = {"m": 3, "u": 6, "n": 9}


class Field(NamedTuple):
    """A column, or a part of one. `type` is written as `lakescan schema` prints it."""

    name: str
    type: str
    nullable: bool
    partition: bool
    children: "tuple[Field, ...]"

    def __repr__(self) -> str:
        return f"<lakescan.Field {_display.printable(f'{self.name}: {self.type}')}>"


def _type_of(arrow_format: str, children: tuple[Field, ...]) -> str:
    kind, _, parameters = arrow_format.partition(":")
    match kind:
        case "d":
            return f"decimal({','.join(parameters.split(',')[:2])})"
        case "w":
            return f"fixed({parameters})"
        case "ttm" | "ttu" | "ttn":
            return f"time({UNIT_DIGITS[kind[2]]})"
        case "tsm" | "tsu" | "tsn":
            return f"{'timestamptz' if parameters else 'timestamp'}({UNIT_DIGITS[kind[2]]})"
        case "+s":
            return f"struct<{', '.join(f'{child.name}: {child.type}' for child in children)}>"
        case "+l":
            return f"list<{children[0].type}>"
        case "+m":
            return f"map<{', '.join(child.type for child in children[0].children)}>"
    return _PLAIN_TYPES[kind]


def field_of(described: "FieldTuple", partition: bool = False) -> Field:
    name, arrow_format, nullable, metadata, parts = described
    children = tuple(map(field_of, parts))
    extension = _EXTENSIONS.get(dict(metadata).get(b"ARROW:extension:name", b""))
    return Field(name, extension or _type_of(arrow_format, children), nullable, partition, children)


def _not_bytewise(fields: "list[FieldTuple]") -> Iterator[tuple[str, ...]]:
    """The paths of strings that are padded or collated."""
    for name, _, _, metadata, children in fields:
        if dict(metadata).keys() & {b"lakescan:char_length", b"lakescan:collation"}:
            yield (name,)
        yield from ((name, *path) for path in _not_bytewise(children))


class Schema:
    """The columns of a table or scan, by position or by name. Arrow libraries take it as it is."""

    def __init__(self, export: Callable[[], object], partitions: Collection[str] = ()) -> None:
        self._export = export
        *_, columns = _native.describe_schema(export())
        self._fields = [field_of(column, column[0] in partitions) for column in columns]
        self._by_name = {field.name: field for field in self._fields}
        self._not_bytewise = set(_not_bytewise(columns))

    @property
    def names(self) -> list[str]:
        return [field.name for field in self._fields]

    def to_arrow(self) -> "pyarrow.Schema":
        return require("pyarrow", "to_arrow()").schema(self)

    def __arrow_c_schema__(self) -> object:
        return self._export()

    def __len__(self) -> int:
        return len(self._fields)

    def __iter__(self) -> Iterator[Field]:
        return iter(self._fields)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, key: int | str) -> Field:
        return self._by_name[key] if isinstance(key, str) else self._fields[key]

    def __eq__(self, other: object) -> bool:
        return self._fields == other._fields if isinstance(other, Schema) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._fields))

    def _rows(self) -> list[tuple[str, str, str]]:
        def notes(field: Field) -> str:
            return ", ".join(["not null"] * (not field.nullable) + ["partition"] * field.partition)

        return [(field.name, field.type, notes(field)) for field in self._fields]

    def __repr__(self) -> str:
        return _display.text_table((), self._rows()) or "(no columns)"

    def _repr_html_(self, caption: str = "") -> str:
        return _display.html_table(("column", "type", ""), self._rows(), caption)

    def _repr_below(self, heading: str) -> str:
        return "\n  ".join([_display.printable(heading), *repr(self).split("\n")])
