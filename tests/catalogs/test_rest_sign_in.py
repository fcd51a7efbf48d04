"""Signing in to a REST catalog."""

import pytest
from support.mock_catalog import error_reply
from support.mock_server import json_reply
from support.rest_fixtures import SIGN_IN, read, refusal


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
