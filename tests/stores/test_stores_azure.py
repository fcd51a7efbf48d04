"""Which account and which identity Azure's settings mean."""

import os
import time
from email.utils import formatdate

import pytest
from support import delta_log, offline, remote
from support.identities import AZURE, PROBING, issue_token
from support.mock_server import Reply, json_reply
from support.mock_store import is_listing, s3_error
from support.store_tables import START, ids

SAS = "SharedAccessSignature=sv=1&sig=secret"

# A request that misses its mock ends there.
pytestmark = pytest.mark.usefixtures("proxy")


@pytest.fixture(autouse=True)
def cli_login(service, tmp_path, monkeypatch):
    """Someone who is there for whoever finds nothing else."""
    (tmp_path / "az").write_text('#!/bin/sh\necho \'{"accessToken": "cli"}\'')
    (tmp_path / "az").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("AZURE_USE_AZURE_CLI")


@pytest.mark.parametrize(
    "endpoint",
    [
        "https://first.blob.core.windows.net/",
        "https://first.privatelink.blob.core.windows.net",
        "https://FIRST.BLOB.CORE.WINDOWS.NET",
        "https://first.blob.local.azurestack.invalid",
        "http://first.localhost:10000",
        "{url}/first",
    ],
)
@pytest.mark.parametrize(
    "settings",
    [
        {"connection_string": f"BlobEndpoint={{}};{SAS}"},
        {"connection_string": f"{SAS};BlobEndpoint={{}}", "token": "bearer"},
        {"connection_string": f"BlobEndpoint={{}};{SAS}", "account_name": "acct"},
        {"connection_string": f"AccountName=first;BlobEndpoint={{}};{SAS}", "account_name": "acct"},
        {"endpoint": "{}", "account_name": "first", "token": "bearer"},
    ],
)
def test_an_endpoint_serves_no_other_account(tool, store, proxy, endpoint, settings):
    endpoint = endpoint.format(url=store.url)
    settings = {name: value.format(endpoint) for name, value in settings.items()}
    assert "another account than acct" in remote.failure(tool, AZURE, settings)
    assert not store.requests
    assert not proxy.requests


def test_only_the_host_of_the_endpoint_setting_names_an_account(tool, sent, store, monkeypatch):
    settings = {"endpoint": "https://first.blob.core.windows.net", "token": "bearer"}
    assert "another account than acct" in remote.failure(tool, AZURE, settings)
    sent(AZURE, endpoint=f"{store.url}/gateway", token="bearer")
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "acct")
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", "a2V5")
    headers = sent("az://lake/ids.parquet", endpoint=f"{store.url}/gateway")
    assert headers["authorization"].startswith("SharedKey acct:")
    assert {request.path for request in store.requests} == {"/gateway/lake/ids.parquet"}


@pytest.mark.parametrize("host", ["gateway.blob.corp.invalid", "first.blob.core.windows.net"])
def test_a_stated_account_outranks_only_a_gateways_host(tool, proxy, host):
    for settings in (
        {"endpoint": f"https://{host}", "account_name": "acct"},
        {"connection_string": f"BlobEndpoint=https://{host};AccountName=acct"},
    ):
        message = remote.failure(tool, AZURE, settings | {"token": "bearer"})
        assert ("denied by the proxy" if "gateway" in host else "another account") in message


@pytest.mark.parametrize("location", [AZURE, "az://lake/ids.parquet"])
def test_an_endpoint_names_its_account(tool, sent, store, proxy, location):
    sent(location, connection_string=f"BlobEndpoint={store.url}/acct/;{SAS}")
    assert store.requests[-1].target == "/acct/lake/ids.parquet?sv=1&sig=secret"
    host = "acct-secondary.blob.core.windows.net"
    settings = {"connection_string": f"BlobEndpoint=https://{host};{SAS}", "max_retries": 0}
    remote.failure(tool, location, settings)
    assert {request.target for request in proxy.requests} == {f"{host}:443"}


def test_a_connection_strings_sas_stays_with_its_account(sent, store, monkeypatch):
    string = f"BlobEndpoint=https://first.blob.core.windows.net;{SAS}"
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", string)
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "acct")
    assert sent(AZURE)["authorization"] == "Bearer cli"
    assert not store.requests[-1].query


def test_a_malformed_connection_string_is_not_passed_over(tool, store):
    assert "has no AccountName" in remote.failure(tool, AZURE, {"connection_string": "c2VjcmV0=="})
    assert not store.requests


@pytest.mark.parametrize("signature", ["a+b/c+d=", "a%2Bb%2Fc+d%3D"])
def test_a_plus_in_a_signature_is_no_space(sent, store, signature):
    sent(AZURE, sas_token=f"?rscd=a+b&sig={signature}&rsct=c+d")
    assert store.requests[-1].query == {"rscd": "a b", "sig": "a+b/c+d=", "rsct": "c d"}


def list_blobs(bucket, query, page_size):
    prefix = query.get("prefix", "")
    paths = sorted((bucket / prefix).glob("*"))
    start = int(query.get("marker", 0))
    entries = "".join(
        f"<BlobPrefix><Name>{prefix}{path.name}/</Name></BlobPrefix>"
        if path.is_dir()
        else f"<Blob><Name>{prefix}{path.name}</Name><Properties>"
        f"<Last-Modified>{formatdate(path.stat().st_mtime, usegmt=True)}</Last-Modified>"
        f"<Content-Length>{path.stat().st_size}</Content-Length></Properties></Blob>"
        for path in paths[start : start + page_size]
    )
    marker = start + page_size if start + page_size < len(paths) else ""
    body = f"<Blobs>{entries}</Blobs><NextMarker>{marker}</NextMarker>"
    return Reply(200, f"<EnumerationResults>{body}</EnumerationResults>".encode())


def test_a_listing_does_without_start_from(tool, store, files, bucket):
    def older(request):
        if "startFrom" in request.query:
            return s3_error(400, "UnsupportedQueryParameter")
        return list_blobs(bucket, request.query, 3) if is_listing(request) else files(request)

    log = delta_log.Log(bucket / "t")
    actions = [*START, log.add_ids(0)]
    log.commit(*actions)
    for number in range(1, 9):
        actions.append(log.add_ids(number))
        log.commit(actions[-1])
        if number == 4:
            log.checkpoint(*actions)
            log.point_at_checkpoint(4)
    store.handle = older
    assert sorted(ids(tool, "abfss://lake@acct.dfs.core.windows.net/t")) == list(range(9))
    assert sum("startFrom" in request.query for request in store.requests) == 1


@pytest.mark.parametrize("probed", [False, True])
def test_a_slow_identity_is_waited_for(sent, service, monkeypatch, probed):
    def slow(request):
        if "metadata" not in request.headers:
            return json_reply({"error": "invalid_request"}, 400)
        time.sleep(2.5)  # Longer than a probe waits.
        return issue_token(request)

    service.handle = slow
    settings = PROBING
    if probed:
        monkeypatch.delenv("AZURE_MSI_ENDPOINT")
        monkeypatch.delenv("AZURE_POD_IDENTITY_AUTHORITY_HOST")
        settings = settings | {"azure_metadata_endpoint": service.url}
    assert sent(AZURE, **settings)["authorization"] == "Bearer issued"
    assert ["metadata" in r.headers for r in service.requests] == [False] * probed + [True]
    path = "/metadata/identity/oauth2/token" if probed else "/identity"
    assert service.requests[-1].path == path


def test_an_identity_service_that_updates_is_outlasted(sent, service):
    replies = map(Reply, [410] * 6)
    service.handle = lambda request: next(replies, issue_token(request))
    assert sent(AZURE, **PROBING)["authorization"] == "Bearer issued"


@pytest.mark.parametrize("reply", [Reply(410), Reply(429), Reply(500), Reply(fault="stall")])
def test_a_failing_identity_is_not_passed_over(tool, store, service, reply):
    service.handle = lambda request: reply
    settings = PROBING | {"retry_timeout": "1ms", "timeout": "200ms"}
    assert "no credentials from the managed identity" in remote.failure(tool, AZURE, settings)
    assert not store.requests


@pytest.mark.parametrize("status", [400, 403, 404, None])
def test_an_absent_identity_is_passed_over_unless_chosen(tool, sent, service, monkeypatch, status):
    service.handle = lambda request: Reply(status)
    if not status:
        monkeypatch.setenv("AZURE_MSI_ENDPOINT", offline.dead_end())
    assert sent(AZURE, **PROBING)["authorization"] == "Bearer cli"
    for name in ("client_id", "object_id", "msi_resource_id"):
        message = remote.failure(tool, AZURE, PROBING | {name: "mine"})
        assert "no credentials from the managed identity" in message


def test_a_renewal_does_not_change_the_identity(tool, store, service):
    replies = iter([issue_token(None)])
    service.handle = lambda request: next(replies, Reply(400))
    store.handle = lambda request: Reply(401)
    assert "from the managed identity cannot be renewed" in remote.failure(tool, AZURE, PROBING)
    assert {request.headers["authorization"] for request in store.requests} == {"Bearer issued"}


def test_a_silent_address_is_no_identity(sent, service, monkeypatch):
    monkeypatch.delenv("AZURE_MSI_ENDPOINT")
    monkeypatch.delenv("AZURE_POD_IDENTITY_AUTHORITY_HOST")
    service.handle = lambda request: Reply(fault="reset")
    headers = sent(AZURE, azure_metadata_endpoint=service.url, **PROBING)
    assert headers["authorization"] == "Bearer cli"
    assert not any("metadata" in request.headers for request in service.requests)


def test_azure_ml_and_cloud_shell(tool, sent, service, monkeypatch):
    service.handle = issue_token
    monkeypatch.delenv("AZURE_MSI_ENDPOINT")
    monkeypatch.setenv("MSI_ENDPOINT", f"{service.url}/MSI/auth")
    assert sent(AZURE, **PROBING)["authorization"] == "Bearer issued"
    monkeypatch.setenv("MSI_SECRET", "compute-secret")
    monkeypatch.setenv("DEFAULT_IDENTITY_CLIENT_ID", "usual")
    assert sent(AZURE, **PROBING)["authorization"] == "Bearer issued"
    sent(AZURE, client_id="mine", **PROBING)
    shell, usual, mine = service.requests
    resource = {"resource": "https://storage.azure.com/"}
    assert (shell.method, shell.form, shell.headers["metadata"]) == ("POST", resource, "true")
    assert usual.query == resource | {"api-version": "2017-09-01", "clientid": "usual"}
    assert (usual.path, usual.headers["secret"]) == ("/MSI/auth", "compute-secret")
    assert mine.query["clientid"] == "mine"

    service.handle = lambda r: Reply(400, f"Bad {r.headers['secret']}".encode())
    message = remote.failure(tool, AZURE, PROBING)
    assert "no credentials from the managed identity" in message
    assert "compute-secret" not in message


def test_fabric(tool, sent, service, monkeypatch):
    service.handle = lambda request: Reply(200, b"head.claims.signature")
    monkeypatch.setenv("AZURE_FABRIC_TOKEN_SERVICE_URL", f"{service.url}/access")
    assert "azure_fabric_session_token" in remote.failure(tool, AZURE)
    monkeypatch.setenv("AZURE_FABRIC_SESSION_TOKEN", "session-secret")
    monkeypatch.setenv("AZURE_FABRIC_CLUSTER_IDENTIFIER", "cluster")
    monkeypatch.setenv("AZURE_FABRIC_WORKLOAD_HOST", "workload")
    monkeypatch.setenv("AZURE_STORAGE_TOKEN", "stale")
    assert sent(AZURE)["authorization"] == "Bearer head.claims.signature"
    assert sent(AZURE, token="mine")["authorization"] == "Bearer mine"
    [request] = service.requests
    assert (request.path, request.query) == ("/access", {"resource": "https://storage.azure.com"})
    assert {name: value for name, value in request.headers.items() if "x-ms-" in name} == {
        "x-ms-partner-token": "session-secret",
        "x-ms-cluster-identifier": "cluster",
        "x-ms-workload-resource-moniker": "cluster",
        "x-ms-proxy-host": "workload",
    }
    service.handle = lambda request: Reply(401, b"Bad session-secret")
    message = remote.failure(tool, AZURE)
    assert "Fabric's token service" in message
    assert "session-secret" not in message


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        (["AZURE_CLIENT_ID", "AZURE_CLIENT_CERTIFICATE_PATH"], "AZURE_CLIENT_CERTIFICATE_PATH"),
        (["AZURE_CLIENT_ID", "AZURE_USERNAME", "AZURE_PASSWORD"], "AZURE_PASSWORD"),
        (["IDENTITY_ENDPOINT", "IMDS_ENDPOINT"], "Azure Arc"),
        (["IDENTITY_ENDPOINT", "IDENTITY_HEADER", "IDENTITY_SERVER_THUMBPRINT"], "Service Fabric"),
        (["IDENTITY_ENDPOINT", "IDENTITY_HEADER"], "from the managed identity"),
    ],
)
def test_an_unusable_identity_is_not_passed_over(
    tool, sent, service, monkeypatch, variables, words
):
    for name in variables:
        monkeypatch.setenv(name, service.url)
    assert words in remote.failure(tool, AZURE, PROBING)
    assert sent(AZURE, use_azure_cli=True, **PROBING)["authorization"] == "Bearer cli"


def test_the_type_of_credentials_can_be_chosen(tool, sent, store, service, monkeypatch):
    def bearer(**settings):
        return sent(AZURE, **PROBING, **settings).get("authorization", "").removeprefix("Bearer ")

    service.handle = lambda r: json_reply({"access_token": "principal" if r.body else "managed"})
    for name in ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET"):
        monkeypatch.setenv(name, "any")
    secrets = {"token": "given", "account_key": "a2V5", "sas_token": "sig=x"}
    for kind, expected in {
        "auto": "given",
        "sas_token": "",
        "client_secret": "principal",
        "managed_identity": "managed",
        "azure_cli": "cli",
    }.items():
        assert bearer(credential_type=kind, **secrets) == expected
    assert bearer(credential_type="access_key", **secrets).startswith("SharedKey acct:")
    assert bearer(object_id="mine") == "managed"
    message = remote.failure(tool, AZURE, {"credential_type": "workload_identity"})
    assert "azure_credential_type" in message

    choices = {"prod": "principal", "dev": "cli", "ManagedIdentityCredential": "managed"}
    for chosen, expected in choices.items():
        monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", chosen)
        assert bearer() == expected
    monkeypatch.setenv("AZURE_TOKEN_CREDENTIALS", "AzurePowerShellCredential")
    assert "AZURE_TOKEN_CREDENTIALS" in remote.failure(tool, AZURE, PROBING)


def test_stray_variables_rule_out_no_identity(sent, monkeypatch):
    monkeypatch.setenv("AZURE_CLIENT_ID", "any")
    monkeypatch.setenv("AZURE_USERNAME", "me")  # Alone, it only picks one of the cached logins.
    assert sent(AZURE)["authorization"] == "Bearer cli"
    monkeypatch.setenv("AZURE_CREDENTIAL_TYPE", "azure_cli")
    monkeypatch.setenv("AZURE_STORAGE_TOKEN", "ambient")
    assert sent(AZURE)["authorization"] == "Bearer cli"
    assert sent(AZURE, token="mine")["authorization"] == "Bearer mine"


def test_the_hosts_of_pyiceberg(tool, sent, store, proxy):
    emulator = {"adls.blob-storage-authority": store.host, "adls.blob-storage-scheme": "http"}
    sent(AZURE, **emulator)
    sent(AZURE, **{"adls.account-host": f"{store.url}/acct"})
    assert [request.path for request in store.requests] == ["/acct/lake/ids.parquet"] * 2
    for settings in (
        {"adls.account-host": "acct.blob.stack.invalid"},
        {"adls.blob-storage-authority": ".blob.stack.invalid"},
    ):
        proxy.forget()
        remote.failure(tool, AZURE, settings | {"max_retries": 0})
        assert {request.target for request in proxy.requests} == {"acct.blob.stack.invalid:443"}
    settings = {"adls.account-host": "first.blob.stack.invalid"}
    assert "another account" in remote.failure(tool, AZURE, settings)


@pytest.mark.parametrize("name", ["acct", "acct.dfs.core.windows.net"])
def test_a_sas_for_each_account(sent, store, name):
    other = {"adls.sas-token.acct2": "sig=no"}
    assert sent(AZURE, **other)["authorization"] == "Bearer cli"
    assert not store.requests[-1].query
    sent(AZURE, **{f"adls.sas-token.{name}": "?sig=yes"}, **other, account_key="a2V5")
    assert store.requests[-1].query == {"sig": "yes"}
