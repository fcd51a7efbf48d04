"""What a scan asks of a table: columns, a filter and a limit."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from lakescan import _display, _settings, _sql
from lakescan._errors import InvalidArgumentError
from lakescan._filter import Filter
from lakescan._operands import Path
from lakescan._sql import Parameters

Columns: TypeAlias = str | Iterable[str | Sequence[str]]
Where: TypeAlias = str | Filter


def _paths_of(columns: Columns, known: Callable[[], list[str]]) -> tuple[Path, ...]:
    """A name with dots is a path only if no column is called so."""
    listed = [columns] if isinstance(columns, str) else list(columns)
    dotted = any(isinstance(column, str) and "." in column for column in listed)
    whole = {name.lower() for name in known()} if dotted else set()

    def path_of(column: object) -> Path:
        if isinstance(column, str):
            return (column,) if column.lower() in whole else tuple(column.split("."))
        if isinstance(column, Sequence) and column and all(isinstance(x, str) for x in column):
            return tuple(column)
        raise InvalidArgumentError(f"a column is a name or a tuple of names, not {column!r}")

    return tuple(map(path_of, listed))


def _quoted(path: Path) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in path)


class Query(NamedTuple):
    columns: tuple[Path, ...] | None = None
    where: str | None = None
    limit: int | None = None
    built: Filter | None = None  # applies together with `where`

    @classmethod
    def of(
        cls,
        columns: Columns | None,
        where: Where | None,
        limit: int | None,
        params: Parameters | None,
        known: Callable[[], list[str]],
    ) -> "Query":
        """From a caller's arguments. `known` gives the names of the table's columns."""
        if not isinstance(where, str | Filter | None):
            raise InvalidArgumentError(
                f"where is SQL text or a filter from lakescan.col, not {type(where).__name__}"
            )
        text, built = (None, where) if isinstance(where, Filter) else (where, None)
        if params is not None:
            if text is None and params:
                raise InvalidArgumentError("params has values, but there is no filter in SQL text")
            text = text and _sql.bind(text, params)
        return cls(None if columns is None else _paths_of(columns, known), text, limit, built)

    def settings(self) -> _settings.Settings:
        columns = None if self.columns is None else ",".join(map(_quoted, self.columns))
        return _settings.format_values(
            {"columns": columns, "where": self.where, "limit": self.limit}
        )

    def select(self, names: Iterable[str]) -> "Query":
        """Keeps these of its columns, each with the fields that it had."""

        def paths_of(name: str) -> list[Path]:
            paths = [path for path in self.columns or () if path[0].lower() == name.lower()]
            return [path for path in paths if path[0] == name] or paths or [(name,)]

        return self._replace(columns=tuple(path for name in names for path in paths_of(name)))

    def filter(self, other: Filter) -> "Query":
        return self._replace(built=other if self.built is None else self.built & other)

    def head(self, rows: int) -> "Query":
        return self._replace(limit=rows if self.limit is None else min(rows, int(self.limit)))

    def describe(self) -> str:
        filters = [str(each) for each in (self.where, self.built) if each is not None]
        where = _display.shortened("".join(f", where {each}" for each in filters))
        return where + ("" if self.limit is None else f", limit {self.limit}")
