"""Keeps every cloud client in this process and its children on loopback.

Whatever a test does not point at a server of its own meets a port that refuses connections.
"""

import os
import socket
from functools import cache

CLOUD_PREFIXES = (
    "AWS_", "AZURE_", "AZURITE_", "GOOGLE_", "GCE_", "IDENTITY_", "MSI_", "STORAGE_EMULATOR_",
    "LAKESCAN_CATALOG_", "IMDS_", "DEFAULT_IDENTITY_", "DATABRICKS_", "PYICEBERG_", "PG",
)  # fmt: skip


@cache
def _reserved_port() -> socket.socket:
    """Bound, so that nobody else gets it, and never listening."""
    reserved = socket.socket()
    reserved.bind(("127.0.0.1", 0))
    return reserved


def dead_end() -> str:
    return f"http://127.0.0.1:{_reserved_port().getsockname()[1]}"


def environment() -> dict[str, str]:
    url = dead_end()
    host = url.removeprefix("http://")
    return {
        "LAKESCAN_INSTANCE_METADATA": "false",
        "LAKESCAN_AWS_CONTAINER_ENDPOINT": url,
        # Its .pyiceberg.yaml hides the user's own.
        "PYICEBERG_HOME": os.path.dirname(os.path.abspath(__file__)),
        "AWS_ACCESS_KEY_ID": "offline",
        "AWS_SECRET_ACCESS_KEY": "offline-secret",
        "AWS_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": url,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": url,
        "AWS_METADATA_ENDPOINT": url,
        "AZURE_STORAGE_ENDPOINT": url,
        "AZURE_STORAGE_ACCOUNT_KEY": "b2ZmbGluZS1rZXk=",
        "AZURE_AUTHORITY_HOST": url,
        "AZURE_MSI_ENDPOINT": url,
        "AZURE_POD_IDENTITY_AUTHORITY_HOST": url,
        "AZURE_USE_AZURE_CLI": "false",
        "GOOGLE_BASE_URL": url,
        "STORAGE_EMULATOR_HOST": url,
        "GOOGLE_OAUTH_ACCESS_TOKEN": "offline-token",
        "CLOUDSDK_CONFIG": os.devnull,
        "GCE_METADATA_HOST": host,
        "GCE_METADATA_IP": host,
    }


def enter() -> None:
    for name in [name for name in os.environ if name.upper().startswith(CLOUD_PREFIXES)]:
        del os.environ[name]
    os.environ.update(environment())
