"""`lakescan(...)` in SQL without the extension: macros that open a table as an Arrow dataset."""

import json
import os
import re
import weakref
from collections import deque
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from lakescan import _table
from lakescan._catalog import Catalog
from lakescan._errors import AccessDeniedError, InvalidArgumentError
from lakescan._scan import Scan
from lakescan._settings import Settings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A macro takes `name := value` only for the parameters that it names.
_NAMES = ("version", "as_of", "start", "after", "end")
# Any `name = value` reaches it as a comparison, which would fail, but whose text can be had.
_COMPARISONS = tuple(f"setting_{number}" for number in range(16))
_TEXT_OF = "alias(CASE WHEN false THEN {} END)"
_ABSENT = re.compile(r".*THEN \(NULL\) ELSE NULL END")
_COMPARISON = re.compile(r".*?THEN \(\((?:CAST\()?'([\w.-]+)'.*? = (.+)\)\) ELSE .* END", re.DOTALL)
_LITERAL = re.compile(r"(?:CAST\()?'((?:[^']|'')*)'(?: AS VARCHAR\))?")
_NAME = r'"(?:[^"]|"")*"'
# A call that gives one of a pair replaces the default of either.
_PAIRS = {"at": "as_of", "as_of": "at", "from": "after", "after": "from"}
_SYNONYMS = {"version": "at", "start": "from", "end": "to"}
_UNRESTRICTED = (
    "current_setting('enable_external_access') AND current_setting('disabled_filesystems') = ''"
)


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _paths(columns: str) -> list[list[str]]:
    def plain(name: str) -> str:
        return name[1:-1].replace('""', '"') if name.startswith('"') else name.strip()

    paths = re.findall(rf'(?:{_NAME}|[^,"])+', columns)
    return [list(map(plain, re.findall(rf'{_NAME}|[^."\s][^."]*', path))) for path in paths]


def _scan(location: str, settings: Settings) -> Scan:
    version = settings.pop("at", None), settings.pop("as_of", None)
    bounds = {key: settings.pop(key, None) for key in ("from", "after", "to", "changes")}
    query = {key: settings.pop(key) for key in ("columns", "where", "limit") if key in settings}
    if url := settings.pop("catalog", None):
        table = Catalog(url, settings).open(location, *version)
    else:
        table = _table.open(location, *version, settings)
    columns = _paths(query["columns"]) if "columns" in query else None
    limit = int(query["limit"]) if "limit" in query else None
    return table._commit_range(bounds).scan(columns, query.get("where"), limit)


def _value_of(cursor: Any, expression: str) -> str | None:
    """A literal may be a secret that came as a parameter, and must not reach DuckDB's log."""
    if literal := _LITERAL.fullmatch(expression):
        return literal[1].replace("''", "'")
    value: str | None = cursor.execute(f"SELECT ({expression})::VARCHAR").fetchone()[0]
    return value


def _renamed(named: dict[str, str | None]) -> Settings:
    given = {key.lower(): value for key, value in named.items() if value is not None}
    return {_SYNONYMS.get(key, key): value for key, value in given.items()}


def _settings_of(cursor: Any, zone: str, comparisons: list[str], **named: str | None) -> Settings:
    cursor.execute("SET SESSION TimeZone = ?", [zone])
    for text in comparisons:
        if found := _COMPARISON.fullmatch(text):
            named[found[1].lower()] = _value_of(cursor, found[2])
        elif not _ABSENT.fullmatch(text):
            raise InvalidArgumentError("after the location, each argument is name = value")
    return _renamed(named)


class _Opener:
    """The function behind the macros. DuckDB calls it while it binds a statement."""

    def __init__(self, connection: "DuckDBPyConnection", reason: str) -> None:
        self._defaults: Settings = {}
        self._connection: Any = weakref.ref(connection)
        self._reason = reason
        self._registered: deque[object] = deque(maxlen=16)  # until the binder has found each

    def set_defaults(self, settings: str) -> bool:
        self._defaults = _renamed(json.loads(settings))
        return True

    def open(self, location: str, arguments: str, unrestricted: bool) -> str:
        if not unrestricted:
            raise AccessDeniedError(
                f"only the extension can keep to DuckDB's limits on files, and {self._reason}"
            )
        # The connection itself is busy, and its cursors share the names of sources.
        with self._connection().cursor() as cursor:
            given = _settings_of(cursor, **json.loads(arguments))
            kept = {key: it for key, it in self._defaults.items() if _PAIRS.get(key) not in given}
            handle = cursor._register_source(_scan(location, kept | given).to_dataset())
        self._registered.append(handle)
        return str(handle.name)


def define(connection: "DuckDBPyConnection", reason: str) -> None:
    """`reason` says why the extension is missing, and what to install."""
    opener = _Opener(connection, reason)
    function = f"lakescan_open_{os.urandom(8).hex()}"
    works = hasattr(connection, "_register_source") and find_spec("pyarrow") and find_spec("numpy")
    if works:
        text, boolean = connection.sqltype("VARCHAR"), connection.sqltype("BOOLEAN")
        connection.create_function(function, opener.open, [text, text, boolean], text)
        connection.create_function(
            f"{function}_with", opener.set_defaults, [text], boolean, side_effects=True
        )
    given = "coalesce(to_json(settings::MAP(VARCHAR, VARCHAR))::VARCHAR, '{}')"
    connection.execute(
        "CREATE OR REPLACE TEMP MACRO lakescan_set_defaults(settings) AS TABLE "
        f"SELECT {f'{function}_with({given})' if works else 'true'} AS Success"
    )
    parameters = ", ".join(f'"{name}" := NULL' for name in (*_COMPARISONS, *_NAMES))
    values = ", ".join(f"'{name}', \"{name}\"::VARCHAR" for name in _NAMES)
    comparisons = ", ".join(map(_TEXT_OF.format, _COMPARISONS))
    values += f", 'zone', current_setting('TimeZone'), 'comparisons', [{comparisons}]"
    for macro, changes in ("lakescan", "NULL"), ("lakescan_changes", "'true'"):
        arguments = f"json_object({values}, 'changes', {changes})::VARCHAR"
        name = f"{function}(location, {arguments}, {_UNRESTRICTED})"
        if not works:  # with the location, or DuckDB would raise it at once
            message = _text(f"{macro}() needs the extension, but {reason}")
            name = f"CASE WHEN location IS NULL THEN '' ELSE error({message}) END"
        connection.execute(
            f"CREATE OR REPLACE TEMP MACRO {macro}(location, {parameters}) "
            f"AS TABLE FROM query_table({name})"
        )
