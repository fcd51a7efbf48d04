"""The tables of deltalake and pyiceberg, as a location and settings. Neither is imported: whoever
has such a table has done that."""

import re
import sys
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from lakescan import _native, _settings
from lakescan._errors import InvalidArgumentError, UnsupportedError
from lakescan._settings import Options, Settings

if TYPE_CHECKING:
    from typing_extensions import TypeIs


class DeltaTable(Protocol):
    @property
    def table_uri(self) -> str: ...
    def version(self) -> int: ...


class IcebergTable(Protocol):
    metadata_location: str


ForeignTable: TypeAlias = DeltaTable | IcebergTable

# A FileIO reads only these. Its other properties are the catalog's, such as `token`, or the table's
# own, which must not act as settings. Of two names for one setting the later wins, as in pyiceberg.
_FILE_IO_PREFIXES = ("client.", "s3.", "adls.", "gcs.")

# Each cloud's ways to sign in, each by one of its names.
_IDENTITIES = (
    "aws_access_key_id aws_secret_access_key aws_session_token aws_profile aws_skip_signature "
    "aws_web_identity_token_file",
    "azure_storage_account_key azure_storage_sas_token adls.sas-token.account azure_storage_token "
    "azure_storage_connection_string azure_skip_signature azure_client_secret adls.credential",
    "google_bearer_token google_service_account_key google_service_account google_skip_signature",
)
# The caller's setting replaces all of its group, so that new keys meet no old session token.
_GROUPS = (
    *(f"token anonymous {names}" for names in _IDENTITIES),
    "endpoint aws_endpoint_url s3.endpoint",
    "endpoint azure_storage_endpoint adls.account-host adls.blob-storage-authority",
    "endpoint google_base_url",
)


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_delta(value: object) -> bool:
    return _is_instance(value, "deltalake.table", "DeltaTable")


def is_table(value: object) -> "TypeIs[ForeignTable]":
    return _is_delta(value) or _is_instance(value, "pyiceberg.table", "Table")


def _among(settings: Settings, names: str) -> set[str]:
    """The keys that are one of these settings, under any of its names."""
    return {
        key
        for key, value in settings.items()
        for name in names.split()
        if key.lower() == name or _native.is_setting(key, value, name)
    }


def _inherited(theirs: Options, options: Options, signs_in: bool) -> Settings:
    """Those that lakescan knows, and that the caller has neither replaced nor set to None."""
    named = {key.lower() for key in options}
    wanted = {
        key: value
        for key, value in theirs.items()
        if value != "" and key.lower() not in named and _native.knows_setting(key)
    }
    settings, given = _settings.of_options(wanted), _settings.of_options(options)
    groups = [group for group in _GROUPS if _among(given, group)]
    replaced = _among(settings, " ".join([*groups, *(_GROUPS[: len(_IDENTITIES)] * signs_in)]))
    return {key: value for key, value in settings.items() if key not in replaced}


def _of_delta(table: Any, options: Options, signs_in: bool) -> tuple[str, Settings]:
    from urllib.parse import unquote

    # Its URL is escaped, while lakescan takes a path or a key as it is written.
    url = table.table_uri.rstrip("/")
    location = url if url.startswith("http") else unquote(url).removeprefix("file://")
    # deltalake has no public way to its options.
    settings = _inherited(table._storage_options or {}, options, signs_in)
    return location, settings | {"table_format": "delta", "at": str(table.version())}


def _of_iceberg(table: Any, options: Options, signs_in: bool) -> tuple[str, Settings]:
    if not table.metadata_location:
        raise InvalidArgumentError("the pyiceberg table has no metadata file; commit it first")
    properties = table.io.properties
    if properties.get("scan-planning-mode") == "server":
        raise UnsupportedError("the table's catalog demands that its server plan the scans")
    theirs = {
        key: value
        for prefix in _FILE_IO_PREFIXES
        for key, value in properties.items()
        if key.startswith(prefix) and not key.startswith("s3.signer")
    }
    # pyiceberg's other FileIO ignores a signer.
    signed = properties.get("s3.signer") and type(table.io).__name__ == "FsspecFileIO"
    if signed and not signs_in and not _among(_settings.of_options(options), _GROUPS[0]):
        raise UnsupportedError(
            "the table's catalog signs its requests (s3.signer): open it through lakescan.Catalog, "
            "or give keys in options"
        )
    settings = _inherited(theirs, options, signs_in)
    # pyiceberg decodes no escapes in a file: URL, while lakescan would.
    location = re.sub("^file:(//)?", "", table.metadata_location)
    return location, settings | {"table_format": "iceberg", "relocate": "false"}


def locate(table: object, options: Options | None, signs_in: bool) -> tuple[str, Settings]:
    """Where it is, and the settings that the caller's `options` go on top of. `signs_in` says that
    the caller has a function for credentials."""
    return (_of_delta if _is_delta(table) else _of_iceberg)(table, options or {}, signs_in)
