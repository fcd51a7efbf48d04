"""Signing in to a REST catalog."""

import base64
import json
import re
import subprocess

import pytest
from pyiceberg.catalog.rest.auth import BasicAuthManager, OAuth2AuthManager
from support import remote
from support.identities import issue_token
from support.mock_catalog import PREFIX, error_reply
from support.mock_server import json_reply
from support.rest_fixtures import SIGN_IN, read, refusal, vended


def test_signs_in_and_reads(tool, rest, store):
    settings = SIGN_IN | {"warehouse": "a b", "scope": "all", "header.X-Realm": "east"}
    assert read(tool, rest, settings) == [0, 1, 2]
    sign_in, config, _ = rest.requests
    assert (sign_in.form["scope"], config.query) == ("all", {"warehouse": "a b"})
    assert {request.headers["x-realm"] for request in rest.requests} == {"east"}
    assert not any("metadata.json" in request.path for request in store.requests)
    assert "catalog-token" not in str(store.requests)


def test_a_bearer_token_goes_to_the_catalog_alone(tool, rest, catalog, store, monkeypatch):
    catalog.tokens.append("my-bearer-token")
    keys = {"access_key_id": "a", "secret_access_key": "b"}
    assert read(tool, rest, keys | {"token": "my-bearer-token"}) == [0, 1, 2]
    assert "my-bearer-token" not in str(store.requests)
    monkeypatch.setenv("LAKESCAN_CATALOG_TOKEN", "my-bearer-token")
    assert read(tool, rest, {}) == [0, 1, 2]


def test_a_separate_token_server_and_an_expired_token(tool, rest, serve, catalog):
    def expiring(request):
        if "tables" in request.path and catalog.sign_ins == 1:
            catalog.tokens.clear()
        return catalog(request)

    rest.handle = expiring
    issuer = serve(catalog)
    assert read(tool, rest, SIGN_IN | {"oauth2-server-uri": f"{issuer.url}/v1/oauth/tokens"}) == [
        0,
        1,
        2,
    ]
    assert len(issuer.requests) == catalog.sign_ins == 2


def test_headers_go_to_a_token_server_at_the_same_origin(tool, rest, serve, catalog):
    def in_realm(request):
        known = request.headers.get("polaris-realm") == "east"
        return catalog(request) if known else error_reply(404, "MissingOrInvalidRealm", "No realm")

    def settings(server):
        url = f"{server.url}/v1/oauth/tokens"
        return SIGN_IN | {"header.Polaris-Realm": "east", "oauth2-server-uri": url}

    rest.handle = in_realm
    assert read(tool, rest, settings(rest)) == [0, 1, 2]
    message = refusal(tool, rest, settings(serve(in_realm)))
    assert "No realm" in message
    assert "header.NAME settings were held back" in message
    message = refusal(tool, rest, settings(serve(lambda r: json_reply({"access_token": "west"}))))
    assert "HTTP 401" in message
    assert "header.NAME settings were held back" in message


def test_a_rejected_token_gives_way_to_the_credential(tool, rest, catalog):
    catalog.tokens.append("valid")
    assert read(tool, rest, SIGN_IN | {"token": "valid"}) == [0, 1, 2]
    assert catalog.sign_ins == 0
    assert read(tool, rest, SIGN_IN | {"token": "stale"}) == [0, 1, 2]
    assert catalog.sign_ins == 1
    rest.handle = lambda r: catalog(r) if r.method == "POST" else error_reply(401, "No", "Never")
    assert "HTTP 401" in refusal(tool, rest, SIGN_IN | {"token": "stale"})
    assert catalog.sign_ins == 2


@pytest.mark.parametrize("settings", [SIGN_IN, {"token": "a"}])
def test_an_echoed_header_is_not_shown(tool, rest, settings):
    rest.handle = lambda request: error_reply(419, "Timeout", f"Bad {request.headers['x-key']}")
    message = refusal(tool, rest, settings | {"header.X-Key": "gateway-secret"})
    assert "access denied (HTTP 419 Timeout: Bad " in message
    assert "gateway-secret" not in message


def authorizations(server):
    return {request.headers.get("authorization") for request in server.requests}


@pytest.mark.parametrize("kind", ["noop", "none", "org.apache.iceberg.rest.auth.NoopAuthManager"])
def test_no_auth_sends_no_token(tool, rest, catalog, kind):
    catalog.credential = None
    assert read(tool, rest, SIGN_IN | {"auth.type": kind, "token": "unused"}) == [0, 1, 2]
    assert authorizations(rest) == {None}


@pytest.mark.parametrize("java", ["", "rest."])
def test_basic_auth(tool, rest, catalog, java):
    user = {f"{java}auth.type": "basic", f"{java}auth.basic.username": "zoë"}
    settings = user | {f"{java}auth.basic.password": "open: sesame"}
    catalog.tokens.append(BasicAuthManager("zoë", "open: sesame").auth_header())
    assert read(tool, rest, settings) == [0, 1, 2]
    assert "needs auth.basic.username and auth.basic.password" in refusal(tool, rest, user)
    rest.handle = lambda r: error_reply(401, "No", f"{r.headers['authorization']} open: sesame")
    assert re.search(r"No: Basic \*+ \*+\)", refusal(tool, rest, settings))


@pytest.mark.parametrize("scope", [{}, {"scope": "read all"}])
def test_oauth2_asks_as_pyiceberg_does(tool, rest, catalog, serve, scope):
    issuer = serve(lambda request: json_reply({"access_token": "issued", "expires_in": 3600}))
    catalog.tokens.append("issued")
    config = {"client_id": "id", "client_secret": "a:b secret", "token_url": issuer.url} | scope
    settings = {"auth.type": "oauth2"} | {f"auth.oauth2.{k}": v for k, v in config.items()}
    assert read(tool, rest, settings) == [0, 1, 2]
    OAuth2AuthManager(**config).auth_header()
    ours, theirs = ((r.form, r.headers["authorization"]) for r in issuer.requests)
    assert ours == theirs
    issuer.handle = lambda r: error_reply(401, "No", r.headers["authorization"])
    assert re.search(r"No: Basic \*+\)", refusal(tool, rest, settings))
    del settings["auth.oauth2.client_id"]
    assert "go together" in refusal(tool, rest, settings)


@pytest.fixture
def issuer(service, catalog):
    """Stands for a cloud's token server."""
    service.handle = issue_token
    catalog.tokens.append("issued")
    catalog.vend = lambda: {"config": vended("vended")}
    return service


def test_google(tool, rest, issuer, tmp_path, monkeypatch):
    def scope_asked(settings):
        assert read(tool, rest, settings) == [0, 1, 2]
        claims = issuer.requests[-1].form["assertion"].split(".")[1]
        return json.loads(base64.urlsafe_b64decode(claims + "=="))["scope"]

    assert "no credentials from Google" in refusal(tool, rest, {"auth.type": "google"})
    pem = subprocess.run(["openssl", "genrsa", "2048"], check=True, capture_output=True).stdout
    key = {"client_email": "a@b.invalid", "token_uri": issuer.url, "private_key": pem.decode()}
    (path := tmp_path / "key.json").write_text(json.dumps(key))
    settings = {"auth.type": "google", "auth.google.credentials_path": path}
    assert scope_asked(settings) == "https://www.googleapis.com/auth/cloud-platform"
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
    java = {"rest.auth.type": "org.apache.iceberg.gcp.auth.GoogleAuthManager"}
    assert scope_asked(java | {"gcp.auth.scopes": "a, b", "gcs.oauth2.token": "store's"}) == "a b"


def test_entra(tool, rest, issuer, monkeypatch):
    settings = {"auth.type": "entra"}
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", "a2V5")
    assert "no credentials from Microsoft Entra ID" in refusal(tool, rest, settings)
    for name in ("TENANT_ID", "CLIENT_ID", "CLIENT_SECRET"):
        monkeypatch.setenv(f"AZURE_{name}", name)
    assert read(tool, rest, settings) == [0, 1, 2]
    assert issuer.requests[0].form["scope"] == "https://storage.azure.com/.default"
    other = settings | {"auth.entra.scopes": "api://other/.default"}
    assert "auth.entra.scopes can only be" in refusal(tool, rest, other)


def test_a_custom_auth_manager_is_refused(tool, rest):
    settings = {"auth.type": "custom", "auth.impl": "my.Manager"}
    assert "auth.type=custom is not supported" in refusal(tool, rest, settings)
    assert not rest.requests


def test_headers_that_the_server_asks_for(tool, rest, catalog):
    defaults = {"header.A": "default", "header.B": "default", "header.Host": "elsewhere"}
    config = json_reply({"defaults": defaults, "overrides": {"prefix": PREFIX, "header.C": "its"}})
    rest.handle = lambda request: config if request.path == "/v1/config" else catalog(request)
    assert read(tool, rest, SIGN_IN | {"header.b": "own", "header.c": "own"}) == [0, 1, 2]
    headers = rest.requests[-1].headers
    assert [headers[name] for name in ("a", "b", "c", "host")] == [
        "default",
        "own",
        "its",
        rest.host,
    ]


def test_auth_in_pyicebergs_configuration(tool, rest, issuer, tmp_path, monkeypatch):
    (tmp_path / ".pyiceberg.yaml").write_text(f"""
catalog:
  lake:
    uri: {rest.url}
    auth:
      type: oauth2
      oauth2:
        client_id: id
        token_url: {issuer.url}
        refresh_margin: 60
  fabric:
    uri: {rest.url}
    auth:
      type: entra
      entra:
        scopes:
          - api://other/.default
""")
    monkeypatch.setenv("PYICEBERG_HOME", str(tmp_path))
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__AUTH__OAUTH2__CLIENT_SECRET", "hush")
    assert remote.rows(tool, "sales.orders", {}, "--catalog=lake").num_rows == 3
    assert (
        issuer.requests[0].headers["authorization"] == BasicAuthManager("id", "hush").auth_header()
    )
    message = remote.failure(tool, "sales.orders", {}, "--catalog=fabric")
    assert "auth.entra.scopes can only be" in message
