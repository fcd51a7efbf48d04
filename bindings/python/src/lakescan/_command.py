"""DuckDB for the command: `lakescan sql`, and Parquet output. cli/duckdb.h describes the calls.

A ValueError is a wrong call, and any other exception a failure.
"""

import atexit
import os
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lakescan import _command_types, _duckdb
from lakescan._duckdb_extension import Unavailable
from lakescan._errors import Error, InvalidArgumentError, warn
from lakescan._schema import field_of
from lakescan._settings import Settings

try:
    import duckdb
except ModuleNotFoundError:
    raise Error(
        f"sql and Parquet output need DuckDB, which {sys.executable} lacks; "
        "run pip install 'lakescan[duckdb]'"
    ) from None

if TYPE_CHECKING:
    from lakescan._native import FieldTuple

# The layouts that the command's writers know, whatever a script has set.
_ARROW_SETTINGS = """
    SET arrow_large_buffer_size = false; SET arrow_lossless_conversion = false;
    SET arrow_output_list_view = false; SET arrow_output_version = '1.0';
"""


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    kind = "" if str(message).startswith("note: ") else "warning: "
    print(f"lakescan: {kind}{message}", file=sys.stderr)


def _settings_of(given: bytes | None) -> Settings:
    words = os.fsdecode(given or b"").split("\0")
    return dict(zip(words[:-1:2], words[1::2], strict=True))


def _spill_folder() -> str:
    """A signal ends this process on the spot, so another one waits to remove the folder."""
    folder = tempfile.mkdtemp(prefix="lakescan-")
    remover = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _; command -p rm -rf -- "$0"', folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    atexit.register(remover.communicate)
    return folder


def _configuration(settings: Settings) -> dict[str, Any]:
    configuration = {
        "autoinstall_known_extensions": "false",
        "python_enable_replacements": "false",
        "temp_directory": _spill_folder(),
    }
    if "threads" in settings:
        configuration["threads"] = settings["threads"]
    return configuration


def _prepare(connection: duckdb.DuckDBPyConnection) -> None:
    warnings.showwarning = _show_warning
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")


def _show_log(cursor: duckdb.DuckDBPyConnection) -> None:
    logged = "SELECT message FROM duckdb_logs() WHERE log_level = 'WARNING' ORDER BY timestamp"
    # After a fatal error, the database answers nothing.
    with suppress(duckdb.Error):
        for (message,) in cursor.execute(logged).fetchall():
            warn(message)


def _size_for_duckdb(size: str) -> str:
    """DuckDB needs the unit in full."""
    return size + ("B" if not size[-1].isalpha() else "" if size[-1] in "bB" else "iB")


def _text_of(query: bytes) -> str:
    try:
        return (sys.stdin.buffer.read() if query == b"-" else query).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidArgumentError("the query is not UTF-8") from None


def _without_last_comments(text: str) -> str:
    """DuckDB makes no relation of a text that has a comment after its last semicolon."""
    encoded = text.encode()
    for start, kind in reversed(duckdb.tokenize(text)):
        if kind != duckdb.token_type.comment:
            break
        encoded = encoded[:start]
    return encoded.decode()


def _spool_pipes(text: str) -> None:
    """A relation is bound more than once, and each time would take rows out of a pipe."""
    for number in re.findall(r"/dev/(?:stdin|fd/(\d{1,4}))\b", text):
        descriptor = int(number or 0)
        if Path(f"/dev/fd/{descriptor}").is_fifo():
            with open(descriptor, "rb", closefd=False) as pipe, tempfile.TemporaryFile() as file:
                shutil.copyfileobj(pipe, file)
                os.dup2(file.fileno(), descriptor)


def _run(connection: duckdb.DuckDBPyConnection, text: str) -> duckdb.DuckDBPyRelation | None:
    """Runs the statements, but only binds the last if it is a SELECT."""
    if not text.strip():
        raise InvalidArgumentError("the query is empty")
    _spool_pipes(text)
    result: duckdb.DuckDBPyRelation | None = connection.sql(text)
    if result is not None and result.columns in (["Success"], ["Count"]):
        selects = connection.extract_statements(text)[-1].type == duckdb.StatementType.SELECT
        return result if selects else None
    return result


def _attach_catalog(connection: duckdb.DuckDBPyConnection) -> str:
    """Gives what to say before an error about a name, if the catalog's cannot be used."""
    try:
        _duckdb.use_default_catalog(connection)
    except Unavailable as reason:
        return (
            "write a catalog's table as lakescan('sales.orders'). "
            f"Its plain name needs the extension, but {reason}\n"
        )
    return ""


@contextmanager
def _result(
    query: bytes, given: bytes | None, limit: int
) -> Iterator[duckdb.DuckDBPyRelation | None]:
    text, settings = _text_of(query), _settings_of(given)
    configuration = _configuration(settings)
    if "memory_limit" in settings:
        configuration["memory_limit"] = _size_for_duckdb(settings["memory_limit"])
    connection = _duckdb.connect(config=configuration)
    _prepare(connection)
    # The extension's warnings go to DuckDB's log.
    connection.execute("SET logging_level = 'WARNING'; SET enable_logging = true")
    atexit.register(_show_log, connection.cursor())
    # The limit is the result's, not each table's.
    settings.pop("limit", None)
    _duckdb.set_defaults(connection, settings)
    advice = _attach_catalog(connection) if "catalog" in settings else ""
    try:
        result = _run(connection, _without_last_comments(text))
        connection.execute(_ARROW_SETTINGS)
        yield result if result is None or limit < 0 else _command_types.first_rows(result, limit)
    except duckdb.CatalogException as error:
        raise InvalidArgumentError(advice + str(error)) from None
    except (duckdb.ParserException, duckdb.BinderException) as error:
        raise InvalidArgumentError(str(error)) from None


def query(
    text: bytes, given: bytes | None, limit: int, as_text: bool
) -> tuple[object, bool] | None:
    with _result(text, given, limit) as result:
        if result is None:
            return None
        plan = result.columns == ["explain_key", "explain_value"]
        if plan:
            result = result.project("unnest(split(rtrim(explain_value, chr(10)), chr(10))) AS plan")
        converted = _command_types.for_text(result) if as_text else _command_types.for_arrow(result)
        return converted.__arrow_c_stream__(), plan


def _copy(rows: duckdb.DuckDBPyRelation, descriptor: int, name: bytes) -> None:
    """Writes to the file that the command has opened, so DuckDB never interprets its name."""
    path = f"/dev/fd/{descriptor}"
    rows = _command_types.for_parquet(rows)
    options = "FORMAT parquet, USE_TMP_FILE false, PRESERVE_ORDER true"
    # Left alone, DuckDB shreds variants, which few readers can put together again.
    unshredded = [
        f"{_command_types.quote(column)}: 'NULL'"
        for column, kind in zip(rows.columns, rows.types, strict=True)
        if kind.id == "variant"
    ]
    if unshredded:
        options += f", SHREDDING {{{', '.join(unshredded)}}}"
    try:
        rows.query("lakescan_result", f"COPY lakescan_result TO '{path}' ({options})")
    except duckdb.IOException as error:
        reason = re.search(rf'{path}\\?": ([^"]+)', str(error))
        if not reason:
            raise
        raise Error(f"cannot write {name.decode(errors='replace')}: {reason[1]}") from None


def copy_query(text: bytes, given: bytes | None, limit: int, descriptor: int, name: bytes) -> None:
    with _result(text, given, limit) as result:
        if result is None:
            raise InvalidArgumentError("the query has no result to write")
        _copy(result, descriptor, name)


def copy_rows(
    stream: object, schema: "FieldTuple", given: bytes | None, descriptor: int, name: bytes
) -> None:
    # Closing waits for DuckDB's threads, after which the command releases the stream.
    with duckdb.connect(config=_configuration(_settings_of(given))) as connection:
        _prepare(connection)
        _command_types.check_scan(field_of(schema).children)
        _copy(connection.from_arrow(stream), descriptor, name)
