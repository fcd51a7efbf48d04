"""A REST catalog that takes AWS's signatures, as S3 Tables and Glue do. botocore checks them."""

from dataclasses import replace
from urllib.parse import quote

import pytest
from botocore.credentials import Credentials
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import ForbiddenError
from support import cli, remote
from support.aws_signatures import is_signed, scope_of
from support.mock_catalog import PREFIX, error_reply
from support.mock_server import json_reply
from support.rest_fixtures import read, refusal
from support.store_tables import ids

ARN = "arn:aws:s3tables:eu-west-1:111122223333:bucket/lake"
SIGNED = {"rest.sigv4-enabled": "true", "rest.signing-name": "s3tables"}
ODD_NAME = "sales", "a b+ü%", "t=1&~*"


class Gate:
    """Lets signed requests through to the catalog, whose prefix it makes an ARN."""

    def __init__(self, catalog):
        self.catalog = catalog
        self.keys = Credentials("offline", "offline-secret")
        self.scope = "us-east-1", "s3tables"
        self.prefix = quote(ARN, safe="")
        self.overrides = {}

    def __call__(self, request):
        if not is_signed(request, self.keys, *self.scope):
            token = request.headers.get("x-amz-security-token")
            return error_reply(403, "InvalidSignatureException", f"No match for {token}")
        target = "/v1/" + request.target.partition("/v1/")[2].replace(self.prefix, PREFIX)
        if target.startswith("/v1/config"):
            return json_reply({"defaults": {"prefix": self.prefix}, "overrides": self.overrides})
        bearer = {"authorization": request.headers.get("original-authorization", "")}
        return self.catalog(replace(request, target=target, headers=request.headers | bearer))


@pytest.fixture
def gate(rest, catalog):
    catalog.credential = None
    catalog.page_token = "+/= &ü~*"
    for name in [ODD_NAME, *((f"n{i}", f"t{j}") for i in range(3) for j in range(3))]:
        catalog.add(name, *catalog.tables["sales", "orders"])
    rest.handle = Gate(catalog)
    return rest.handle


def listed(tool, rest, settings):
    options = f"--catalog={rest.url}", "--format=arrow", *remote.settings(settings)
    result = cli.run(tool, "tables", *options)
    assert result.status == 0, result.messages
    return sorted(cli.parse_stream(result.output)[0]["identifier"].to_pylist())


def test_the_mock_accepts_pyiceberg_with_the_right_keys_alone(rest, gate):
    gate.keys = Credentials("id", "secret", "session")
    settings = SIGNED | {"uri": rest.url, "warehouse": ARN, "rest.signing-region": "us-east-1"}
    settings |= {"client.access-key-id": "id", "client.session-token": "session"}
    client = RestCatalog("test", **settings, **{"client.secret-access-key": "secret"})
    assert client.list_namespaces("sales") == [ODD_NAME[:2]]
    assert client.list_tables(ODD_NAME[:2]) == [ODD_NAME]
    with pytest.raises(ForbiddenError):
        RestCatalog("test", **settings, **{"client.secret-access-key": "other"})


@pytest.mark.parametrize("prefix", [quote(ARN, safe=""), "catalogs/111122223333:s3tables/lake"])
def test_arns_odd_names_and_pages(tool, rest, gate, catalog, prefix):
    gate.prefix = prefix
    settings = SIGNED | {"warehouse": ARN}
    assert listed(tool, rest, settings) == sorted(map(".".join, catalog.tables))
    assert read(tool, rest, settings, ".".join(ODD_NAME)) == [0, 1, 2]
    assert rest.requests[0].query == {"warehouse": ARN}
    assert "sales%1Fa%20b" in rest.requests[-1].target


def test_a_separator_that_a_query_spells_otherwise(tool, rest, gate, catalog):
    gate.overrides = {"namespace-separator": "%1f"}
    assert listed(tool, rest, SIGNED) == sorted(map(".".join, catalog.tables))


@pytest.mark.parametrize(
    "settings",
    [
        {"token": "bearer"},
        {"header.Authorization": "Bearer bearer"},
        {"rest.auth.type": "sigv4", "rest.sigv4-enabled": "false", "token": "bearer"},
    ],
)
def test_a_bearer_token_beside_the_signature(tool, rest, gate, catalog, settings):
    catalog.credential, catalog.tokens = "needed", ["bearer"]
    assert read(tool, rest, SIGNED | settings) == [0, 1, 2]
    assert "HTTP 401" in refusal(tool, rest, SIGNED)


def test_the_catalogs_own_keys_and_session_token(tool, rest, gate, store):
    gate.keys = Credentials("own", "own-secret", "own-session-token")
    own = {"rest.access-key-id": "own", "rest.session-token": "own-session-token"}
    assert read(tool, rest, SIGNED | own | {"rest.secret-access-key": "own-secret"}) == [0, 1, 2]
    assert {scope_of(request)[0] for request in store.requests} == {"offline"}
    message = refusal(tool, rest, SIGNED | own | {"rest.secret-access-key": "wrong"})
    assert "InvalidSignatureException" in message
    assert "own-session-token" not in message


def test_where_the_region_and_the_keys_come_from(tool, rest, gate, configure, monkeypatch):
    def reads_in(region, **settings):
        gate.scope = region, "execute-api"
        return read(tool, rest, {"rest.auth.type": "sigv4"} | settings) == [0, 1, 2]

    configure(
        "[profile analyst]\nregion = sa-east-1\n",
        "[analyst]\naws_access_key_id = analyst\naws_secret_access_key = hush\n",
    )
    assert reads_in("us-east-1")
    assert reads_in("eu-west-2", **{"client.region": "eu-west-2"})
    assert reads_in("eu-west-3", **{"s3.region": "eu-west-2", "rest.signing-region": "eu-west-3"})
    monkeypatch.delenv("AWS_REGION")
    assert "set rest.signing-region or AWS_REGION" in refusal(tool, rest, SIGNED)
    gate.keys = Credentials("analyst", "hush")
    assert reads_in("sa-east-1", **{"client.profile-name": "analyst"})


def test_the_server_may_correct_the_scope_but_not_ask_for_signatures(tool, rest, gate, catalog):
    gate.scope = "eu-north-1", "glue"
    catalog.defaults = {"rest.sigv4-enabled": "true", "rest.auth.type": "sigv4"}
    catalog.defaults |= {"rest.signing-name": "glue", "rest.signing-region": "eu-north-1"}
    gate.prefix = PREFIX
    rest.handle = lambda request: (catalog if request.path == "/v1/config" else gate)(request)
    assert read(tool, rest, {"rest.sigv4-enabled": "true"}) == [0, 1, 2]
    rest.forget()
    assert "HTTP 403" in refusal(tool, rest, {})
    assert not any("authorization" in request.headers for request in rest.requests)


@pytest.mark.parametrize(
    ("host", "settings", "scope"),
    [
        ("glue.eu-west-1.amazonaws.com", {}, ("eu-west-1", "glue")),
        ("s3tables.cn-north-1.amazonaws.com.cn", {}, ("cn-north-1", "s3tables")),
        ("glue.eu-west-1.amazonaws.com", {"s3.region": "eu-west-2"}, ("eu-west-1", "glue")),
        ("glue.eu-west-1.amazonaws.com", SIGNED | {"rest.signing-region": "r"}, ("r", "s3tables")),
        ("glue.eu-west-1.amazonaws.com", {"rest.sigv4-enabled": "false"}, None),
        ("glue.eu-west-1.amazonaws.com", {"auth.type": "noop"}, None),
        ("glue.eu-west-1.amazonaws.com.invalid", {}, None),
    ],
)
def test_aws_own_urls_are_signed_by_default(tool, gate, proxy, host, settings, scope):
    """The proxy answers by itself, and forwards nothing."""
    proxy.handle, gate.scope = gate, scope or gate.scope
    arguments = tool, "sales.orders", settings, f"--catalog=http://{host}/iceberg"
    if scope:
        assert ids(*arguments) == [0, 1, 2]
    else:
        assert "HTTP 403" in remote.failure(*arguments)
        assert "authorization" not in proxy.requests[0].headers
