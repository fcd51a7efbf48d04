"""A REST catalog that signs each request to S3. botocore signs them, and checks them."""

import json
import threading

import pytest
from botocore.credentials import Credentials
from support import cli, remote
from support.aws_signatures import is_signed, scope_of, sign_remotely
from support.faults import Faults
from support.mock_catalog import PREFIX, error_reply
from support.mock_server import Reply, json_reply
from support.mock_store import s3_error
from support.offline import dead_end
from support.rest_fixtures import SIGN_IN, read, refusal, vended
from support.store_tables import noisy_rows, reads_of, write_catalog_table, write_large

KEYS = Credentials("signer", "signer-secret", "signer-session-token")
ENABLED = {"s3.remote-signing-enabled": "true"}
TABLE_ROUTE = f"/v1/{PREFIX}/namespaces/sales/tables/orders/sign"
OLD_ROUTE = "/v1/aws/s3/sign"


def sign(request):
    return sign_remotely(request, KEYS)


def questions(server, ending=""):
    asked = [r for r in server.requests if r.body.startswith(b"{")]
    return [request for request in asked if json.loads(request.body)["uri"].endswith(ending)]


@pytest.fixture
def guarded(files):
    def handle(request):
        valid = is_signed(request, KEYS, "us-east-1", "s3")
        return files(request) if valid else s3_error(403, "SignatureDoesNotMatch")

    return handle


@pytest.fixture(autouse=True)
def _signing(catalog, store, guarded):
    catalog.vend = lambda: {"config": ENABLED}
    catalog.sign = sign
    store.handle = guarded


@pytest.fixture
def large(bucket):
    """The first data file takes several ranges. Gives the table's ids."""
    rows = noisy_rows(20000)
    field = rows.schema.field(0).with_metadata({"PARQUET:field_id": "1"})
    write_large(bucket, rows.cast(rows.schema.set(0, field)), row_group_size=5000)
    (bucket / "large.parquet").rename(bucket / "t/data/0.parquet")
    return [*range(20000), 1, 2]


def test_the_specifications_route_and_config(tool, rest, catalog):
    config = {"properties": {"key": 'a "ü"'}, "headers": {"X-Table": ["a", "b"]}}
    old = {"signer.uri": dead_end(), "s3.signer.endpoint": "old"}
    catalog.vend = lambda: {"config": ENABLED | old, "remote-signing-config": config}
    assert read(tool, rest, SIGN_IN | {"header.X-Realm": "east"}) == [0, 1, 2]
    delegation = rest.requests[2].headers["x-iceberg-access-delegation"]
    assert delegation == "vended-credentials,remote-signing"
    assert {
        (r.path, r.headers["x-table"], r.headers["x-realm"], r.headers["content-type"])
        for r in questions(rest)
    } == {(TABLE_ROUTE, "a,b", "east", "application/json")}
    assert all(json.loads(r.body)["properties"] == config["properties"] for r in questions(rest))


@pytest.mark.parametrize(
    ("config", "settings", "route"),
    [
        (ENABLED, {}, TABLE_ROUTE),
        ({}, ENABLED, TABLE_ROUTE),
        ({"s3.signer": "S3V4RestSigner"}, {}, OLD_ROUTE),
        ({}, {"s3.signer": "S3V4RestSigner"}, OLD_ROUTE),
        (ENABLED | {"s3.signer.uri": "URL/base/"}, {}, f"/base{OLD_ROUTE}"),
        (ENABLED | {"s3.signer.endpoint": "v1/x/sign"}, {}, "/v1/x/sign"),
        (ENABLED | {"signer.uri": "URL/base", "signer.endpoint": "/sign"}, {}, "/base/sign"),
        (ENABLED | {"signer.uri": "ignored", "signer.endpoint": "URL/x/sign"}, {}, "/x/sign"),
        (ENABLED | {"signer.endpoint": "its/sign"}, {"s3.signer.endpoint": "my/sign"}, "/my/sign"),
    ],
)
def test_routes(tool, rest, catalog, config, settings, route):
    catalog.vend = lambda: {"config": {k: v.replace("URL", rest.url) for k, v in config.items()}}
    assert read(tool, rest, SIGN_IN | settings) == [0, 1, 2]
    assert {request.path for request in questions(rest)} == {route}


@pytest.mark.parametrize("route", [TABLE_ROUTE, OLD_ROUTE])
def test_the_list_of_endpoints_tells_the_route(tool, rest, catalog, route):
    listed = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign"
    endpoints = [listed] if route == TABLE_ROUTE else ["GET /v1/{prefix}/namespaces"]
    config = json_reply({"overrides": {"prefix": PREFIX}, "endpoints": endpoints})
    rest.handle = lambda request: config if request.path == "/v1/config" else catalog(request)
    assert read(tool, rest) == [0, 1, 2]
    assert {request.path for request in questions(rest)} == {route}


def test_keys_that_come_before_the_signer(tool, rest, catalog, store, files):
    def key_used(settings):
        store.forget()
        assert read(tool, rest, SIGN_IN | settings) == [0, 1, 2]
        [key] = {scope_of(request)[0] for request in store.requests}
        return key

    store.handle = files
    own = {"s3.access-key-id": "own", "s3.secret-access-key": "x"}
    assert key_used(own) == "signer"
    assert key_used({"s3.remote-signing-enabled": "false"}) == "offline"
    assert key_used(own | {"s3.endpoint": store.url}) == "own"
    assert key_used(own | {"s3.endpoint": store.url} | ENABLED) == "signer"
    catalog.vend = lambda: {"config": ENABLED | vended("vended")}
    assert key_used(ENABLED) == "vended"


def test_the_catalogs_endpoint_gets_no_own_keys(tool, rest, catalog, store, serve, guarded):
    other = serve(guarded)
    catalog.vend = lambda: {"config": ENABLED | {"s3.endpoint": other.url}}
    assert read(tool, rest) == [0, 1, 2]
    catalog.sign = lambda request: error_reply(403, "Forbidden", "Not yours")
    assert "the catalog's signer: access denied (HTTP 403 Forbidden" in refusal(tool, rest)
    assert "offline" not in str(other.requests)
    assert not store.requests


def test_a_signer_at_another_host(tool, rest, catalog, serve):
    other = serve(sign)
    config = ENABLED | {"s3.signer.uri": other.url}
    catalog.vend = lambda: {"config": config}
    settings = SIGN_IN | {"header.X-Key": "gateway-secret"}
    assert read(tool, rest, settings) == [0, 1, 2]
    assert not any({"authorization", "x-key"} & set(r.headers) for r in other.requests)
    other.handle = catalog
    assert f"held back from {other.url}" in refusal(tool, rest, settings)
    for trust in ({"s3.signer.uri": other.url}, {"trust_catalog_endpoints": True}):
        assert read(tool, rest, settings | trust) == [0, 1, 2]
    catalog.tokens.append("for-this-table")
    config["token"] = "for-this-table"
    assert read(tool, rest, settings) == [0, 1, 2]
    assert other.requests[-1].headers["authorization"] == "Bearer for-this-table"


def test_a_signed_catalog_signs_its_questions(tool, rest, catalog, serve):
    catalog.credential = None
    settings = {"rest.sigv4-enabled": "true", "header.Content-Type": "text/plain"}
    own = Credentials("offline", "offline-secret")
    assert read(tool, rest, settings) == [0, 1, 2]
    assert {is_signed(r, own, "us-east-1", "execute-api") for r in questions(rest)} == {True}
    other = serve(sign)
    catalog.vend = lambda: {"config": ENABLED | {"s3.signer.uri": other.url}}
    assert read(tool, rest, settings) == [0, 1, 2]
    assert "offline" not in str(other.requests)


def test_a_signer_may_not_move_a_read(tool, rest, catalog, store, serve, files):
    def moving(root):
        def handle(request):
            uri = json.loads(request.body)["uri"].replace(store.url, root)
            return json_reply({"uri": uri, "headers": {"Host": ["other"], "Range": ["bytes=1-2"]}})

        return handle

    other = serve(files)
    trusting = SIGN_IN | {"trust_catalog_endpoints": True}
    catalog.sign = moving(other.url)
    assert f"it sends the read to {other.url}" in refusal(tool, rest)
    assert not other.requests
    assert read(tool, rest, trusting) == [0, 1, 2]
    assert {request.headers["host"] for request in other.requests} == {other.host}
    catalog.sign = moving(f"file://{files.root}")
    assert "not an http:// or https:// URL" in refusal(tool, rest, trusting)


def test_a_session_token_needs_tls(tool, rest, proxy):
    message = refusal(tool, rest, SIGN_IN | {"s3.endpoint": "http://store.invalid"})
    assert "a secret would travel without TLS" in message
    assert not proxy.requests


@pytest.mark.parametrize("cache", ["private", "no-cache"])
def test_a_signature_serves_other_ranges_if_it_may(tool, rest, catalog, store, large, cache):
    catalog.sign = lambda request: sign_remotely(request, KEYS, cache)
    assert read(tool, rest) == large
    ranges = len(reads_of(store, "/0.parquet"))
    assert ranges > 1
    assert len(questions(rest, "/0.parquet")) == (1 if cache == "private" else ranges)


def test_outlasts_faults_of_the_store_and_the_signer(tool, rest, catalog, store, guarded, large):
    store.handle = cuts = Faults(guarded, seed=1, share=0.5, kinds=("cut",))
    catalog.sign = refusals = Faults(sign, seed=1, share=0.5, kinds=("503",))
    assert read(tool, rest, SIGN_IN | {"max_retries": 30}) == large
    assert cuts.injected
    assert refusals.injected


def test_a_denied_signature_is_replaced(tool, rest, store, guarded, large):
    def expiring(request):
        again = request.path.endswith("/0.parquet") and len(reads_of(store, "/0.parquet")) > 1
        stale = again and len(questions(rest, "/0.parquet")) < 2
        return s3_error(403, "RequestTimeTooSkewed") if stale else guarded(request)

    store.handle = expiring
    assert read(tool, rest) == large
    assert len(questions(rest, "/0.parquet")) > 1
    store.handle = lambda r: s3_error(403, "AccessDenied", r.headers["x-amz-security-token"])
    message = refusal(tool, rest)
    assert "came from the catalog's signer" in message
    assert KEYS.token not in message


def test_the_token_expires_between_signatures(tool, rest, catalog):
    def expiring(request):
        if b".parquet" in request.body and catalog.sign_ins == 1:
            catalog.tokens.clear()
        return catalog(request)

    rest.handle = expiring
    assert read(tool, rest) == [0, 1, 2]
    assert catalog.sign_ins == 2
    catalog.sign = lambda r: error_reply(401, "No", r.headers["authorization"])
    message = refusal(tool, rest)
    assert "HTTP 401" in message
    assert "catalog-token" not in message


def test_another_region_and_who_pays(tool, rest, store, files):
    def elsewhere(request):
        paid = request.headers.get("x-amz-request-payer") == "requester"
        if paid and is_signed(request, KEYS, "eu-south-2", "s3"):
            return files(request)
        return Reply(301, headers={"x-amz-bucket-region": "eu-south-2"})

    store.handle = elsewhere
    assert read(tool, rest, SIGN_IN | {"request_payer": True}) == [0, 1, 2]


def test_one_thread_has_many_signatures_and_reads_under_way(
    tool, rest, catalog, store, guarded, bucket
):
    def in_company(handle):
        """Holds each request about a data file until there are eight."""
        arrived, enough = [], threading.Event()

        def held(request):
            if ".parquet" in request.target + request.body.decode():
                arrived.append(request)
                if len(arrived) >= 8:
                    enough.set()
                if not enough.wait(20):
                    return Reply(400)
            return handle(request)

        return held

    catalog.add(("sales", "many"), *write_catalog_table(bucket / "m", "s3://lake/m", 40))
    catalog.sign, store.handle = in_company(sign), in_company(guarded)
    arguments = tool, "sales.many", SIGN_IN, f"--catalog={rest.url}", "--threads=1"
    assert remote.rows(*arguments)["id"].to_pylist() == list(range(40))


def test_a_read_ends_while_signatures_are_still_awaited(tool, rest, catalog, bucket):
    catalog.sign = lambda r: Reply(fault="stall") if b"/4.parquet" in r.body else sign(r)
    (bucket / "t/data/0.parquet").unlink()
    arguments = tool, "sales.orders", SIGN_IN | {"timeout": "1h"}, f"--catalog={rest.url}"
    assert "0.parquet: not found" in remote.failure(*arguments, "--threads=1")


def test_errors(tool, rest, catalog, store):
    def answer(headers):
        return json_reply({"uri": f"{store.url}/lake", "headers": headers})

    for reply, words in [
        (Reply(404), "s3.remote-signing-enabled=false"),
        (Reply(200, b"<html>"), "no uri"),
        (json_reply({"uri": store.url}), "no headers"),
        (answer({"a": ["b\r\nc: d"]}), "malformed"),
        (answer({"a: b": ["c"]}), "malformed"),
        (answer({"a": [1]}), "malformed"),
        (answer(["a"]), "malformed"),
    ]:
        catalog.sign = lambda request, reply=reply: reply
        assert words in refusal(tool, rest)
    catalog.sign = lambda request: error_reply(403, "No", request.headers["x-pass"])
    for members, words in [
        ({"config": {"s3.signer": "Other"}}, "its s3.signer, Other, is not supported"),
        ({"config": ENABLED | {"signer.uri": "file:///"}}, "not at an http://"),
        ({"config": ENABLED, "remote-signing-config": {"headers": {"X-Pass": ["hush"]}}}, "****"),
    ]:
        catalog.vend = members.copy
        assert words in refusal(tool, rest)
    assert not store.requests
    assert cli.run(tool, "tables", f"--catalog={rest.url}", "--set=s3.signer=Other").status == 2
