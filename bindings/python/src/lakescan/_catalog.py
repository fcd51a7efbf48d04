"""Catalogs, which turn a name into a table."""

import os
from functools import partial
from typing import NoReturn

from lakescan import _display, _native, _settings
from lakescan._listing import Listing
from lakescan._settings import Credentials, Options, Settings
from lakescan._table import Moment, Table, Version

# What only a catalog needs, and may be a secret: whole keys, and the starts of keys.
_SIGN_IN = ("token", "bearer_token", "catalog_token", "credential", "uri")
_SIGN_IN_PREFIXES = ("header.", "auth.", "gcp.auth.", "rest.", "glue.", "hive.", "jdbc.")


def _without_sign_in(settings: Settings) -> Settings:
    """A table's settings go on to Ray's workers, which would show a `token` to the store."""
    return {
        key: value
        for key, value in settings.items()
        if key.lower() not in _SIGN_IN and not key.lower().startswith(_SIGN_IN_PREFIXES)
    }


def _title(url: str) -> str:
    """Without its user and query. A database's password may be in either, with any character."""
    start, separator, rest = url.partition("://")
    user, _, place = rest.rpartition("@")
    if "?" in start:
        return start.partition("?")[0]
    return start + separator + ("..." if "?" in user else place.partition("?")[0]) or "default"


class Catalog:
    """A catalog of tables. Names have dots between their levels: `sales."v1.2".orders`."""

    def __init__(
        self,
        url: str = "",
        options: Options | None = None,
        *,
        credentials: Credentials | None = None,
    ) -> None:
        """`url` is a server's or a database's URL, "glue", or the name of a catalog that pyiceberg
        is set up for; without one, its default catalog.

        It signs in with the catalog's settings in `options`. Its tables inherit the rest.
        """
        url = _settings.location(url)
        self._title = _title(url)
        self._provider = _settings.provider_of(credentials)
        settings = _settings.of_options(options)
        self._handle = _native.open_catalog(
            _settings.context_for(settings), os.fsencode(url), settings, self._provider
        )
        self._settings = _without_sign_in(settings)

    def namespaces(self, parent: str | None = None) -> list[str]:
        """Those directly under `parent`, or at the top."""
        rows = Listing(partial(_native.stream, self._handle, "namespaces", parent))
        return [row["namespace"] for row in rows]

    def tables(self, namespace: str | None = None) -> list[str]:
        """The whole names of those directly in `namespace`, or in any."""
        return [row["identifier"] for row in self._tables(namespace)]

    def _tables(self, namespace: str | None) -> Listing:
        return Listing(partial(_native.stream, self._handle, "tables", namespace))

    def open(
        self,
        name: str,
        at: Version | None = None,
        as_of: Moment | None = None,
        options: Options | None = None,
    ) -> Table:
        """As `lakescan.open`. The table uses the credentials that the catalog vends, if it does."""
        version = _settings.format_values({"at": at, "as_of": as_of})
        settings = self._settings | _without_sign_in(_settings.of_options(options)) | version
        return Table(_settings.location(name), settings, self._provider, self._handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lakescan.Catalog cannot be pickled")

    def __repr__(self) -> str:
        return f"<lakescan.Catalog {_display.printable(self._title)}>"
