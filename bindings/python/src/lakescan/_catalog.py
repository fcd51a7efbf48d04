"""Iceberg REST catalogs."""

import os
from functools import partial
from typing import NoReturn

from lakescan import _display, _native, _settings
from lakescan._listing import Listing
from lakescan._settings import Credentials, Options, Settings
from lakescan._table import Moment, Table, Version

_SIGN_IN = ("token", "bearer_token", "catalog_token", "credential")


def _without_sign_in(settings: Settings) -> Settings:
    """A table's settings go on to Ray's workers, which would show a `token` to the store."""
    return {
        key: value
        for key, value in settings.items()
        if key.lower() not in _SIGN_IN and not key.lower().startswith("header.")
    }


class Catalog:
    """An Iceberg REST catalog. Names have dots between their levels: `sales."v1.2".orders`."""

    def __init__(
        self, url: str, options: Options | None = None, *, credentials: Credentials | None = None
    ) -> None:
        """Signs in with `token` or `credential` from `options`. Its tables inherit the rest."""
        self._url = _settings.location(url)
        self._provider = _settings.provider_of(credentials)
        settings = _settings.of_options(options)
        self._handle = _native.open_catalog(
            _settings.context_for(settings), os.fsencode(self._url), settings, self._provider
        )
        self._settings = _without_sign_in(settings)

    def namespaces(self, parent: str | None = None) -> list[str]:
        """Those directly under `parent`, or at the top."""
        rows = Listing(partial(_native.stream, self._handle, "namespaces", parent))
        return [row["namespace"] for row in rows]

    def tables(self, namespace: str | None = None) -> list[str]:
        """The whole names of those directly in `namespace`, or in any."""
        rows = Listing(partial(_native.stream, self._handle, "tables", namespace))
        return [row["identifier"] for row in rows]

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
        return f"<lakescan.Catalog {_display.printable(_display.without_secrets(self._url))}>"
