"""The fixtures of tests that read from a mock store."""

import contextlib

import pytest

from support import remote
from support.mock_server import Reply, Server
from support.mock_store import FolderStore, serve_file
from support.store_tables import IDS, write_ids


@pytest.fixture
def serve():
    """Starts servers that end with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(Server(*arguments, **options))


@pytest.fixture
def bucket(tmp_path):
    """The folder behind s3://lake."""
    (folder := tmp_path / "store" / "lake").mkdir(parents=True)
    return folder


@pytest.fixture
def files(bucket):
    return FolderStore(bucket.parent)


@pytest.fixture
def store(serve, files, monkeypatch, tmp_path):
    """The S3 endpoint of every run in the test."""
    server = serve(files)
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    monkeypatch.setenv("HOME", str(tmp_path))
    return server


@pytest.fixture
def proxy(serve, monkeypatch):
    """Takes every request that is not for loopback, and forwards none."""
    server = serve(lambda request: Reply(403))
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    return server


@pytest.fixture
def service(serve, store, monkeypatch):
    """Stands for every credential service. No credentials are left in the environment."""
    server = serve(lambda request: Reply(404))
    for name in (
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AZURE_STORAGE_ACCOUNT_KEY",
        "GOOGLE_OAUTH_ACCESS_TOKEN",
    ):
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": server.url,
        "AWS_EC2_METADATA_DISABLED": "false",
        "AWS_ENDPOINT_URL_STS": server.url,
        "AWS_ENDPOINT_URL_SSO": server.url,
        "LAKESCAN_AWS_CONTAINER_ENDPOINT": server.url,
        "AZURE_AUTHORITY_HOST": server.url,
        "AZURE_MSI_ENDPOINT": f"{server.url}/identity",
        "AZURE_STORAGE_ENDPOINT": store.url,
        "GCE_METADATA_HOST": server.host,
        "GOOGLE_BASE_URL": store.url,
    }.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def sent(tool, store, bucket):
    """Reads one file, and gives the headers that the store got."""
    write_ids(bucket)
    store.handle = lambda request: serve_file(bucket / "ids.parquet", request)

    def read(location="s3://lake/ids.parquet", **settings):
        assert remote.rows(tool, location, settings) == IDS
        return store.requests[-1].headers

    return read


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(config, credentials=""):
        (tmp_path / ".aws").mkdir(exist_ok=True)
        (tmp_path / ".aws/config").write_text(config)
        (tmp_path / ".aws/credentials").write_text(credentials)
        monkeypatch.delenv("AWS_CONFIG_FILE", raising=False)
        monkeypatch.delenv("AWS_SHARED_CREDENTIALS_FILE", raising=False)

    return write
