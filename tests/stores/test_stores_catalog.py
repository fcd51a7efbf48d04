"""The Iceberg REST catalog, against a mock."""

import base64
import hmac

import pytest
from support import cli, remote
from support.faults import Faults
from support.mock_catalog import Catalog, error_reply
from support.mock_server import Reply, json_reply
from support.mock_store import s3_error, serve_file
from support.offline import dead_end
from support.store_tables import ids, write_catalog_table

SIGN_IN = {"credential": "reader:catalog-secret"}
ENDPOINTS = ("s3.endpoint", "gcs.service.host")


@pytest.fixture
def catalog(bucket):
    catalog = Catalog(SIGN_IN["credential"])
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    return catalog


@pytest.fixture
def rest(serve, catalog, store):
    return serve(catalog)


def read(tool, rest, settings=SIGN_IN, name="sales.orders"):
    return ids(tool, name, settings, f"--catalog={rest.url}")


def refusal(tool, rest, settings=SIGN_IN, name="sales.orders"):
    return remote.failure(tool, name, settings, f"--catalog={rest.url}")


def run_tables(tool, rest, *namespace):
    options = f"--catalog={rest.url}/", "--format=arrow", "--set=retry_delay=1ms"
    return cli.run(tool, "tables", *namespace, *options, *remote.settings(SIGN_IN))


def tables(tool, rest, *namespace):
    result = run_tables(tool, rest, *namespace)
    assert result.status == 0, result.messages
    return cli.parse_stream(result.output)[0]


def vended(name, **more):
    return {"s3.access-key-id": name, "s3.secret-access-key": "x", "s3.session-token": name} | more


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


def test_lists_nested_namespaces_in_pages(tool, rest, catalog):
    table = catalog.tables["sales", "orders"]
    for name in [
        *((f"n{i}", f"t{j}") for i in range(3) for j in range(3)),
        ("sales", "v1.2", 'a/b "ü"'),
    ]:
        catalog.add(name, *table)
    identifiers = tables(tool, rest)["identifier"].to_pylist()
    assert len(identifiers) == len(catalog.tables)
    assert identifiers[-1] == 'sales."v1.2".a/b "ü"'
    assert read(tool, rest, name=identifiers[-1]) == [0, 1, 2]
    assert tables(tool, rest, "n1").to_pylist() == [
        {"namespace": "n1", "name": f"t{j}", "identifier": f"n1.t{j}"} for j in range(3)
    ]


def test_pages_that_go_round_in_a_circle(tool, rest, catalog):
    def circling(request):
        if not request.path.endswith("/tables"):
            return catalog(request)
        token = {"a": "b", "b": "c", "c": "d", "d": "b"}.get(request.query.get("pageToken"), "a")
        return json_reply({"identifiers": [{"name": token}], "next-page-token": token})

    rest.handle = circling
    result = run_tables(tool, rest, "sales")
    assert (result.status, "repeats a page" in result.messages) == (1, True)


def test_a_server_that_ignores_the_parent(tool, rest, catalog):
    def flat(request):
        request.target = request.target.replace("parent=", "ignored=")
        return catalog(request)

    catalog.add(("stock", "items"), *catalog.tables["sales", "orders"])
    rest.handle = flat
    assert tables(tool, rest)["identifier"].to_pylist() == ["sales.orders", "stock.items"]


def test_the_page_token_of_s3_tables(tool, rest, catalog):
    def camel_case(request):
        reply = catalog(request)
        reply.body = reply.body.replace(b"next-page-token", b"nextPageToken")
        return reply

    for name in [(f"n{i}", f"t{j}") for i in range(3) for j in range(3)]:
        catalog.add(name, *catalog.tables["sales", "orders"])
    rest.handle = camel_case
    assert tables(tool, rest)["identifier"].to_pylist() == sorted(map(".".join, catalog.tables))


def test_a_forbidden_namespace_is_left_out_by_name(tool, rest, catalog):
    def guarded(request):
        secret = request.path.endswith("/hr/tables") or request.query.get("parent") == "legal"
        return error_reply(403, "ForbiddenException", "Not yours") if secret else catalog(request)

    for name in [("hr", "pay"), ("hr", "open", "days"), ("legal", "a"), ("legal", "cases", "b")]:
        catalog.add(name, *catalog.tables["sales", "orders"])
    rest.handle = guarded
    result = run_tables(tool, rest)
    assert result.status == 0, result.messages
    listed = cli.parse_stream(result.output)[0]["identifier"].to_pylist()
    assert listed == ["hr.open.days", "legal.a", "sales.orders"]
    assert "tables in the namespace hr are left out: access denied" in result.messages
    assert "namespaces in the namespace legal are left out" in result.messages
    result = run_tables(tool, rest, "hr")
    assert (result.status, "Not yours" in result.messages) == (1, True)
    rest.handle = lambda r: Reply(403) if r.path.endswith("/namespaces") else catalog(r)
    assert run_tables(tool, rest).status == 1


@pytest.mark.parametrize(
    ("page", "reply", "words"),
    [
        ("", error_reply(400, "BadRequestException", "No nested namespaces"), None),
        ("", error_reply(406, "UnsupportedOperationException", "No nested namespaces"), None),
        ("", error_reply(400, "ThrottlingException", "Slow down"), "Slow down"),
        ("", error_reply(400, "ExpiredTokenException", "Too late"), "Too late"),
        ("at &2", error_reply(400, "BadRequestException", "Stale page"), "Stale page"),
        ("", json_reply({"namespaces": [["n0"], ["n1"]]}), "does not start with"),
        ("", json_reply({"namespaces": ["sales.n0"]}), "without a usable name"),
        ("", json_reply({"namespaces": {"a": 1}}), "not a page"),
        ("", json_reply({"namespaces": [], "next-page-token": 2}), "not a page"),
        ("", json_reply({"error": {"message": "Oops"}}), "not a page"),
    ],
)
def test_nested_namespaces_are_not_lost_in_silence(tool, rest, catalog, page, reply, words):
    for number in range(3):
        catalog.add(("sales", f"n{number}", "t"), *catalog.tables["sales", "orders"])
    spoilt = {"parent": "sales", "pageToken": page}
    rest.handle = lambda request: reply if request.query == spoilt else catalog(request)
    if words:
        result = run_tables(tool, rest)
        assert (result.status, words in result.messages) == (1, True), result.messages
    else:
        assert tables(tool, rest)["identifier"].to_pylist() == ["sales.orders"]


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


@pytest.mark.parametrize("prefix", [None, "s3://lake"])
def test_remote_signing_is_named_where_it_is_missed(
    tool, rest, catalog, store, monkeypatch, prefix
):
    config = {"s3.remote-signing-enabled": "true"}
    catalog.vend = lambda: beside_the_table(config, prefix)
    assert read(tool, rest) == [0, 1, 2]
    store.handle = lambda request: s3_error(403, "AccessDenied")
    messages = [refusal(tool, rest)]
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    messages.append(refusal(tool, rest))
    config["s3.endpoint"] = store.url
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("https_proxy", dead_end())
    messages.append(refusal(tool, rest))
    causes = ["AccessDenied", "no credentials for S3", "vends no credentials"]
    for message, cause in zip(messages, causes, strict=True):
        assert "remote signing (s3.remote-signing-enabled)" in message
        assert cause in message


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


@pytest.mark.parametrize("settings", [SIGN_IN, {"token": "a"}])
def test_an_echoed_header_is_not_shown(tool, rest, settings):
    rest.handle = lambda request: error_reply(419, "Timeout", f"Bad {request.headers['x-key']}")
    message = refusal(tool, rest, settings | {"header.X-Key": "gateway-secret"})
    assert "access denied (HTTP 419 Timeout: Bad " in message
    assert "gateway-secret" not in message


def test_what_the_catalog_withholds_is_not_read(tool, rest, catalog, store):
    masks = {"required-column-projections": [{"action": "mask-alphanum", "field-id": 1}]}
    for members, words in [
        ({"read-restrictions": masks}, "required-column-projections"),
        ({"read-restrictions": {"required-row-filter": False}}, "required-row-filter"),
        ({"config": {"scan-planning-mode": "server"}}, "the server must plan"),
    ]:
        catalog.vend = members.copy
        assert words in refusal(tool, rest)
    assert not store.requests
    catalog.defaults = {"scan-planning-mode": "server"}
    catalog.vend = lambda: {
        "read-restrictions": {"required-column-projections": [], "required-row-filter": None},
        "config": {"scan-planning-mode": "client"},
    }
    assert read(tool, rest) == [0, 1, 2]


def test_local_files_only_on_request(tool, rest, catalog, tmp_path):
    catalog.add(("sales", "orders"), *write_catalog_table(tmp_path / "t", f"file://{tmp_path}/t"))
    assert "allow_local_files" in refusal(tool, rest)
    assert read(tool, rest, SIGN_IN | {"allow_local_files": True}) == [0, 1, 2]
    catalog.add(
        ("sales", "orders"), "s3://lake/v1.metadata.json", tmp_path / "t/metadata/v1.metadata.json"
    )
    assert "may not name a local file" in refusal(tool, rest)


def test_outlasts_passing_faults(tool, rest, catalog):
    rest.handle = faults = Faults(
        catalog, seed=1, share=0.6, kinds=("429", "503", "reset", "short")
    )
    assert read(tool, rest, SIGN_IN | {"max_retries": 30}) == [0, 1, 2]
    assert faults.injected.total() > 0


def test_errors(tool, rest, catalog, store):
    assert "sales.absent in the catalog" in refusal(tool, rest, name="sales.absent")
    assert "has no namespace" in refusal(tool, rest, name="orders")
    assert "is not a name" in refusal(tool, rest, name='sales."open')
    for settings in ({"credential": "reader:wrong-secret"}, {"token": "wrong-secret"}):
        message = refusal(tool, rest, settings)
        assert "access denied (HTTP 401" in message
        assert "wrong-secret" not in message
    assert cli.run(tool, "tables").status == 2
    for reply, words in [
        (Reply(200, b"<html>"), "not a JSON object"),
        (json_reply({}), "no metadata"),
        (Reply(302, headers={"Location": store.url}), "redirect"),
    ]:
        rest.handle = lambda request, reply=reply: reply
        assert words in refusal(tool, rest, {"token": "a"})
    assert not store.requests
