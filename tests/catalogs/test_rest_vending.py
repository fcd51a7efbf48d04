"""The credentials and endpoints that a REST catalog gives for a table."""

import base64
import hmac

import pytest
from support import cli, remote
from support.mock_server import Reply
from support.mock_store import s3_error, serve_file
from support.offline import dead_end
from support.rest_fixtures import SIGN_IN, read, refusal, vended
from support.store_tables import write_catalog_table

ENDPOINTS = ("s3.endpoint", "gcs.service.host")


def test_vended_credentials_by_prefix_and_renewed(tool, rest, catalog, store, serve, files):
    def vend():
        loads.append(len(loads) + 1)
        configs = {"s3": "any", "s3://lake/t": "table", "s3a://lake/t/data": f"data{loads[-1]}"}
        items = [{"prefix": key, "config": vended(name)} for key, name in configs.items()]
        return {
            "config": {"s3.endpoint": own.url, "s3.region": "me-south-1"},
            "storage-credentials": items,
        }

    def checking(request):
        token = request.headers["x-amz-security-token"]
        assert "/me-south-1/" in request.headers["authorization"]
        valid = token == ("data2" if "/data/" in request.path else "table")
        return files(request) if valid else s3_error(400, "ExpiredToken")

    loads = []
    own = serve(checking)
    catalog.vend = vend
    assert read(tool, rest) == [0, 1, 2]
    assert loads == [1, 2]
    assert not store.requests


@pytest.mark.parametrize(
    ("url", "config", "expected"),
    [
        (
            "abfss://lake@acct.dfs.core.windows.net/t",
            {
                "adls.sas-token.other": "sig=no",
                "adls.sas-token.acct.dfs.core.windows.net": "sig=yes",
            },
            "?sig=yes",
        ),
        (
            "gs://lake/t",
            {"gcs.oauth2.token": "yes", "gcs.oauth2.token-expires-at": "4000000000000"},
            "Bearer yes",
        ),
    ],
)
def test_vended_azure_and_google_credentials(
    tool, rest, catalog, store, bucket, url, config, expected
):
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "other", url))
    catalog.vend = lambda: {"config": config}
    store.handle = lambda r: serve_file(bucket / "other" / r.path.split("/t/")[1], r)
    assert read(tool, rest, SIGN_IN | {"endpoint": store.url}) == [0, 1, 2]
    assert all(expected in str(request) for request in store.requests)


def test_own_credentials_go_to_no_endpoint_of_the_catalog(
    tool, rest, catalog, store, serve, files, monkeypatch
):
    other = serve(files)
    catalog.defaults = {"s3.endpoint": other.url, "uri": other.url, "proxy_url": other.url}
    assert read(tool, rest) == [0, 1, 2]
    # Should the refusal be missed, the request ends at this proxy.
    monkeypatch.setenv("https_proxy", other.url)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert "trust_catalog_endpoints=true" in refusal(tool, rest)
    catalog.defaults["trust_catalog_endpoints"] = "true"
    assert "vends no credentials" in refusal(tool, rest)
    assert not other.requests
    assert read(tool, rest, SIGN_IN | {"anonymous": True}) == [0, 1, 2]
    assert not any("authorization" in request.headers for request in other.requests)
    assert read(tool, rest, SIGN_IN | {"trust_catalog_endpoints": True}) == [0, 1, 2]
    assert "Credential=offline/" in other.requests[-1].headers["authorization"]
    catalog.defaults = {"s3.endpoint": f"http://user:endpoint-secret@{other.host}"}
    assert "endpoint-secret" not in refusal(tool, rest)


@pytest.fixture
def place(catalog, serve, bucket, monkeypatch):
    """Puts the table at a URL, and gives a server that has its files and stands for no cloud."""

    def at(url):
        catalog.add(("sales", "orders"), *write_catalog_table(bucket / "other", url))
        return serve(lambda r: serve_file(bucket / "other" / r.path.split("/t/")[1], r))

    for name in ("AZURE_STORAGE_ENDPOINT", "GOOGLE_BASE_URL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("https_proxy", dead_end())
    return at


ACCOUNT = "abfss://lake@acct.dfs.core.windows.net/t"
KEY = base64.b64encode(b"vended-key").decode()
STRING = "adls.connection-string"


def signed_with_vended_key(request):
    """Azure's Shared Key, for a request whose only standard header is Range."""
    headers = request.headers
    own = [f"{name}:{headers[name]}" for name in sorted(headers) if name.startswith("x-ms-")]
    text = "\n".join(["GET", *[""] * 10, headers["range"], *own, f"/acct{request.target}"])
    signature = base64.b64encode(hmac.digest(b"vended-key", text.encode(), "sha256")).decode()
    return headers["authorization"] == f"SharedKey acct:{signature}"


@pytest.mark.parametrize(
    ("url", "config"),
    [
        (ACCOUNT, {"adls.account-key": KEY}),
        (ACCOUNT, {"adls.account-name": "acct", "adls.account-key": KEY}),
        ("abfs://lake/t", {"adls.account-name": "acct", "adls.account-key": KEY}),
        (
            ACCOUNT,
            {"adls.auth.shared-key.account.name": "acct", "adls.auth.shared-key.account.key": KEY},
        ),
        (ACCOUNT, {f"{STRING}.acct": f"AccountName=acct;AccountKey={KEY};BlobEndpoint=URL;"}),
    ],
)
def test_a_vended_azure_key(tool, rest, catalog, place, url, config):
    server = place(url)
    config = {key: value.replace("URL", server.url) for key, value in config.items()}
    catalog.vend = lambda: {"config": config | {f"{STRING}.acct.dfs.core.windows.net": server.url}}
    assert read(tool, rest) == [0, 1, 2]
    assert all(map(signed_with_vended_key, server.requests))


@pytest.mark.parametrize("form", ["{}?sig=yes", "BlobEndpoint={}; SharedAccessSignature=sig=yes"])
@pytest.mark.parametrize("key", [STRING, f"{STRING}.acct"])
def test_a_vended_connection_string_with_a_sas(tool, rest, catalog, place, key, form):
    server = place(ACCOUNT)
    other = {f"{STRING}.other": f"{dead_end()}?sig=no"}
    catalog.vend = lambda: {"config": other | {key: form.format(server.url)}}
    assert read(tool, rest) == [0, 1, 2]
    assert {request.query["sig"] for request in server.requests} == {"yes"}


@pytest.mark.parametrize(
    "config",
    [
        {"adls.account-name": "other", "adls.account-key": KEY},
        {"adls.auth.shared-key.account.name": "other", "adls.auth.shared-key.account.key": KEY},
        {"adls.sas-token.other": "sig=no"},
        {f"{STRING}.other": f"AccountKey={KEY}"},
        {STRING: f"AccountName=other;AccountKey={KEY}"},
        {STRING: "BlobEndpoint=https://other.blob.core.windows.net;SharedAccessSignature=sig=no"},
    ],
)
def test_what_is_vended_for_another_account_is_not_used(tool, rest, catalog, place, config):
    server = place(ACCOUNT)
    catalog.vend = lambda: {"config": config}
    own = SIGN_IN | {"azure_storage_token": "own"}
    assert read(tool, rest, own | {"endpoint": server.url}) == [0, 1, 2]
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer own"}
    server.forget()
    catalog.defaults = {f"{STRING}.acct": server.url}
    catalog.vend = lambda: {"config": {k: v for k, v in config.items() if k != STRING}}
    assert "vends no credentials" in refusal(tool, rest, own)
    assert not server.requests


def test_an_own_connection_string_wins_over_the_catalog(tool, rest, catalog, place):
    server = place(ACCOUNT)
    catalog.vend = lambda: {"config": {f"{STRING}.acct": f"{dead_end()}?sig=vended"}}
    own = {"connection_string": f"AccountName=acct;BlobEndpoint={server.url}"}
    assert read(tool, rest, SIGN_IN | own) == [0, 1, 2]


def beside_the_table(config, prefix):
    if not prefix:
        return {"config": config}
    return {"storage-credentials": [{"prefix": prefix, "config": config}]}


@pytest.mark.parametrize("prefix", [None, "gs://lake/t"])
def test_google_without_credentials_and_who_pays(tool, rest, catalog, place, prefix):
    server = place("gs://lake/t")
    config = {"gcs.no-auth": "true", "gcs.user-project": "payer", "gcs.service.host": server.url}
    catalog.vend = lambda: beside_the_table(config, prefix)
    assert read(tool, rest) == [0, 1, 2]
    assert {request.query["userProject"] for request in server.requests} == {"payer"}
    assert not any("authorization" in request.headers for request in server.requests)
    config["gcs.no-auth"] = "false"
    assert "vends no credentials" in refusal(tool, rest)


@pytest.mark.parametrize(
    ("url", "variable", "config"),
    [
        ("s3://lake/t", "AWS_ENDPOINT_URL", {"s3.session-token": "alone"}),
        ("s3://lake/t", "AWS_ENDPOINT_URL", {"s3.access-key-id": "", "s3.secret-access-key": ""}),
        ("gs://lake/t", "GOOGLE_BASE_URL", {"gcs.oauth2.token": ""}),
        ("gs://lake/t", "GOOGLE_BASE_URL", {"gcs.oauth2.token": 1}),
    ],
)
def test_unusable_credentials_count_as_none(
    tool, rest, catalog, store, serve, bucket, monkeypatch, url, variable, config
):
    other = serve(lambda request: Reply(404))
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "other", url))
    catalog.vend = lambda: {"config": config | dict.fromkeys(ENDPOINTS, other.url)}
    store.handle = lambda r: serve_file(bucket / "other" / r.path.split("/t/")[1], r)
    monkeypatch.setenv(variable, store.url)
    assert read(tool, rest) == [0, 1, 2]
    assert not other.requests


@pytest.mark.parametrize("prefix", ["s3", "s3://", "s3://la", "s3://lake/"])
def test_storage_credentials_come_before_the_config(tool, rest, catalog, store, prefix):
    configs = {"s3://elsewhere": "wrong", prefix: "right", "s": "shorter"}
    items = [{"prefix": key, "config": vended(name)} for key, name in configs.items()]
    catalog.vend = lambda: {"config": vended("old"), "storage-credentials": items}
    assert read(tool, rest) == [0, 1, 2]
    assert {request.headers["x-amz-security-token"] for request in store.requests} == {"right"}


def test_vended_credentials_are_never_shown(tool, rest, catalog, store):
    signed = f"{catalog.tables['sales', 'orders'][0]}?X-Amz-Signature=url-secret"
    catalog.vend = lambda: {"config": vended("vended-secret"), "metadata-location": signed}
    options = f"--catalog={rest.url}", "--verbose", *remote.settings(SIGN_IN)
    for command in ("info", "files", "explain", "history"):
        shown = cli.run(tool, command, "sales.orders", *options)
        assert shown.status == 0, shown.messages
        assert "-secret" not in shown.output.decode() + shown.messages
    store.handle = lambda r: s3_error(403, "AccessDenied", r.headers["x-amz-security-token"])
    message = refusal(tool, rest)
    assert "came from the catalog" in message
    assert "vended-secret" not in message
