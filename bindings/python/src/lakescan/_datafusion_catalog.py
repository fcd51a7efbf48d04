"""A catalog in DataFusion, whose namespaces are schemas.

DataFusion drops what a listing raises, but it goes on to look up each name that a listing gives,
and passes on what that raises. So a failure waits for the look-up of a name that stands for it.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NoReturn

import datafusion
import pyarrow
import pyarrow.dataset

from lakescan import _datafusion, _errors
from lakescan._catalog import Catalog
from lakescan._errors import NotFoundError, UnsupportedError
from lakescan._source import Source

# How the name that stands for a failure starts.
_FAILED = "(not listed) "
# These concern one table, and say nothing of the others.
_OF_ONE_TABLE = (
    _errors.AccessDeniedError,
    _errors.CorruptError,
    _errors.NotATableError,
    NotFoundError,
    UnsupportedError,
)
# DataFusion also looks these up as tables, in the default schema.
_TABLE_FUNCTIONS = ("generate_series", "range")


def _refuse(*_: object) -> NoReturn:
    raise UnsupportedError("lakescan only reads a catalog")


class _Listed(pyarrow.dataset.InMemoryDataset):  # type: ignore[misc]
    """A table for the information schema alone, which is opened only if its columns are wanted."""

    def __init__(self, columns: Callable[[], pyarrow.Schema]) -> None:
        super().__init__([], pyarrow.schema([]))
        self._columns = columns

    @cached_property
    def schema(self) -> pyarrow.Schema:
        return self._columns()

    get_fragments = scanner = _refuse


class _TableNames:
    """DataFusion goes through `table_names` as a sequence, while its users call it."""

    def __init__(self, namespace: "_Namespace") -> None:
        self._namespace = namespace

    @cached_property
    def _names(self) -> list[str]:
        return self._namespace.start_listing()

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: int) -> str:
        return self._names[index]

    def __call__(self) -> set[str]:
        return self._namespace.names()


class _Namespace:
    """DataFusion asks for a new one in each statement."""

    def __init__(self, catalog: Catalog, name: str, failure: BaseException | None) -> None:
        self._catalog = catalog
        self._name = name
        self._failure = failure
        self._listing = False

    def names(self) -> set[str]:
        if self._failure:
            raise self._failure
        return {row["name"] for row in self._catalog._tables(self._name)}

    @property
    def table_names(self) -> _TableNames:
        return _TableNames(self)

    def start_listing(self) -> list[str]:
        self._listing = True
        try:
            return [*sorted(self.names()), _FAILED]
        except BaseException as failure:
            self._failure = failure
            return [_FAILED]

    def _open(self, name: str) -> Source:
        if set(name) & set('."`'):
            name = '"' + name.replace('"', '""') + '"'
        return self._catalog.open(f"{self._name}.{name}").scan()._for_pushdown()

    def _columns(self, name: str) -> pyarrow.Schema:
        """DataFusion would panic if this raised, as a warning may too."""
        try:
            try:
                return _datafusion.table(self._open(name)).schema
            except _OF_ONE_TABLE as error:
                _errors.warn(f"a table is listed without columns: {error}")
        except BaseException as failure:
            self._failure = failure
        return pyarrow.schema([])

    def table(self, name: str) -> datafusion.Table | None:
        if self._failure:
            raise self._failure
        if self._listing:
            listed = _Listed(partial(self._columns, name))
            return None if name == _FAILED else datafusion.Table(listed)
        try:
            return _datafusion.table(self._open(name))
        except NotFoundError:
            if name in _TABLE_FUNCTIONS:
                return None
            raise

    def table_exist(self, name: str) -> bool:
        """In doubt it does, so that the look-up which follows gives the error."""
        try:
            self._open(name)
        except _errors.Error as error:
            return not isinstance(error, NotFoundError)
        return True

    register_table = deregister_table = _refuse


class _Provider:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._failure: BaseException | None = None  # of the latest listing that failed

    def schema_names(self) -> set[str]:
        """The namespaces that hold a table, at any depth."""
        try:
            return {row["namespace"] for row in self._catalog._tables(None)}
        except BaseException as failure:
            self._failure = failure
            return {f"{_FAILED}{failure}"}

    def schema(self, name: str = "public") -> _Namespace:
        """Whether it exists shows when a table is looked up, where an error can say so."""
        return _Namespace(self._catalog, name, self._failure if name.startswith(_FAILED) else None)

    def __repr__(self) -> str:
        return f"DataFusion's view of {self._catalog!r}"

    names = schema_names
    register_schema = deregister_schema = _refuse


def register(context: Any, name: str, catalog: Catalog) -> None:
    _datafusion.prepare(context)
    context.register_catalog_provider(name, _Provider(catalog))
