"""What travels without TLS, what is retried, what a proxy says, and where a reply ends."""

import json
import socket
import threading
from dataclasses import replace
from urllib.parse import quote

import pytest
from support import cli, remote
from support.mock_catalog import Catalog
from support.mock_server import Reply, json_reply
from support.mock_store import s3_error, serve_file
from support.offline import dead_end
from support.store_tables import IDS, ids, write_catalog_table, write_ids, write_small_files

REMOTE = "http://remote.invalid"
SECRET = "replayable-secret"
KEYS = {"aws_access_key_id": "id", "aws_secret_access_key": "key"}
AZURE = {"account_name": "acct"}


@pytest.fixture
def proxy(serve, bucket, monkeypatch):
    """Takes every request, answers it with a Parquet file, and forwards none."""
    write_ids(bucket)
    server = serve(lambda request: serve_file(bucket / "ids.parquet", request))
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, server.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    return server


def assert_needs_allow_http(tool, proxy, table, settings, *more):
    message = remote.failure(tool, table, settings, *more)
    assert "allow_http=true" in message
    assert SECRET not in message
    assert not proxy.requests
    remote.attempt(tool, table, settings | {"allow_http": True}, *more)
    assert SECRET in str(proxy.requests[0])


@pytest.mark.parametrize(
    ("root", "settings"),
    [
        ("s3://lake", KEYS | {"aws_session_token": SECRET}),
        ("az://lake", AZURE | {"sas_token": f"sv=1&sig={SECRET}"}),
        ("az://lake", AZURE | {"token": SECRET}),
        ("gs://lake", {"token": SECRET}),
    ],
)
def test_a_store_gets_no_secret_without_tls(tool, proxy, root, settings):
    assert_needs_allow_http(tool, proxy, f"{root}/ids.parquet", settings | {"endpoint": REMOTE})


@pytest.mark.parametrize("name", ["sig", "X-Amz-Signature", "access_token"])
def test_a_signed_url_needs_tls(tool, proxy, name):
    assert_needs_allow_http(tool, proxy, f"{REMOTE}/ids.parquet?v=1&{name}={SECRET}", {})


@pytest.mark.parametrize(
    "settings",
    [
        {"token": SECRET},
        {"credential": f"id:{SECRET}"},
        {"header.Authorization": f"Basic {SECRET}"},
        {"header.X-Api-Key": SECRET},
        {"header.cookie": f"id={SECRET}"},
    ],
)
def test_a_catalog_gets_no_secret_without_tls(tool, proxy, settings):
    assert_needs_allow_http(tool, proxy, "a.b", settings, f"--catalog={REMOTE}")


def test_a_token_server_gets_no_secret_without_tls(tool, proxy, tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    (token := tmp_path / "token").write_text(SECRET)
    entra = AZURE | {"tenant_id": "t", "client_id": "c", "authority_host": REMOTE}
    role = {"aws_role_arn": "arn:aws:iam::1:role/r", "aws_endpoint_url_sts": REMOTE}
    login = json.dumps({"type": "authorized_user", "refresh_token": SECRET, "token_uri": REMOTE})
    oauth = {"credential": f"id:{SECRET}", "oauth2-server-uri": REMOTE}
    for arguments in [
        ("az://lake/a.parquet", entra | {"client_secret": SECRET}),
        ("az://lake/a.parquet", entra | {"federated_token_file": token}),
        ("s3://lake/a.parquet", role | {"aws_web_identity_token_file": token}),
        ("s3://lake/a.parquet", role | KEYS | {"aws_session_token": SECRET}),
        ("gs://lake/a.parquet", {"service_account_key": login}),
        ("a.b", oauth, "--catalog=https://catalog.invalid"),
    ]:
        proxy.forget()
        assert_needs_allow_http(tool, proxy, *arguments)


@pytest.mark.parametrize(
    ("location", "settings"),
    [
        ("s3://lake/ids.parquet", KEYS),
        ("az://lake/ids.parquet", AZURE | {"account_key": "a2V5"}),
        ("gs://lake/ids.parquet", {"anonymous": True}),
        (f"{REMOTE}/ids.parquet?download=1", {}),
    ],
)
def test_what_has_no_such_secret_needs_no_tls(tool, proxy, location, settings):
    assert remote.rows(tool, location, settings | {"endpoint": REMOTE}) == IDS
    refusal = remote.failure(tool, location, settings | {"endpoint": REMOTE, "allow_http": False})
    assert "allow_http is false" in refusal


@pytest.mark.parametrize(
    ("host", "loopback"),
    [
        *((host, True) for host in ("LocalHost:1", "a.localhost", "127.8.9.1", "[::1]", "[0::1]")),
        ("127.0.0.1.remote.invalid", False),
        ("localhost.invalid", False),
        ("[2001:db8::1]", False),
        ("192.0.2.127", False),
    ],
)
def test_which_hosts_are_loopback(tool, proxy, host, loopback):
    settings = {"endpoint": f"http://{host}", "token": SECRET}
    result = remote.attempt(tool, "gs://lake/ids.parquet", settings)
    assert (result.status == 0, bool(proxy.requests)) == (loopback, loopback), result.messages


def test_a_catalog_cannot_allow_http(tool, proxy, serve, bucket, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    catalog = Catalog()
    catalog.add(("a", "b"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    catalog.defaults = {"allow_http": "true", "aws_allow_http": "true", "s3.endpoint": REMOTE}
    keys = {"s3.access-key-id": "id", "s3.secret-access-key": "key", "s3.session-token": SECRET}
    catalog.vend = lambda: {"config": catalog.defaults | keys}
    assert_needs_allow_http(tool, proxy, "a.b", {}, f"--catalog={serve(catalog).url}")


def test_a_realm_is_no_secret(tool, proxy):
    proxy.handle = lambda request: json_reply({})
    result = cli.run(tool, "tables", f"--catalog={REMOTE}", "--set=header.Polaris-Realm=production")
    assert result.status == 0, result.messages
    assert {request.headers["polaris-realm"] for request in proxy.requests} == {"production"}


def answer_once(reply: bytes) -> str:
    """The URL of a server that sends these bytes to its first caller, and then is gone."""
    listener = socket.create_server(("127.0.0.1", 0))

    def run():
        with listener:
            connection = listener.accept()[0]
        with connection, connection.makefile("rb") as stream:
            while stream.readline().strip():
                pass
            connection.sendall(reply)

    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    threading.Thread(target=run, daemon=True).start()
    return url


def test_only_a_host_that_never_answered_gets_few_retries(tool):
    message = remote.failure(tool, "s3://lake/a.parquet", {"endpoint": dead_end()})
    assert "cannot reach" in message
    assert "after 4 attempts" in message
    # It refuses the request for the file's end, and is gone by the one for its start.
    head = b"HTTP/1.1 416 -\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
    message = remote.failure(tool, f"{answer_once(head)}/a.parquet", {"max_retries": 6})
    assert "cannot reach" in message
    assert "after 7 attempts" in message


@pytest.mark.parametrize(("scheme", "code"), [("https", 407), ("https", 403), ("http", 407)])
def test_a_proxy_that_denies_is_asked_once(tool, proxy, scheme, code):
    proxy.handle = lambda request: Reply(code, headers={"Proxy-Authenticate": "Basic"})
    settings = {
        "endpoint": f"{scheme}://remote.invalid",
        "proxy_url": f"http://a:{SECRET}@{proxy.host}",
    }
    message = remote.failure(tool, "s3://lake/a.parquet", settings)
    assert f"denied by the proxy (HTTP {code})" in message
    assert SECRET not in message
    assert len(proxy.requests) == 1


def test_a_proxy_that_cannot_connect_is_asked_again(tool, proxy):
    proxy.handle = lambda request: Reply(502)
    message = remote.failure(tool, "s3://lake/a.parquet", {"endpoint": "https://remote.invalid"})
    assert "cannot reach remote.invalid: the proxy answered HTTP 502, after 4 attempts" in message


@pytest.mark.parametrize("form", ["htp://a:{}@{}", "http://a:{}/x@{}", "socks9://a:{}@{}"])
def test_a_mistyped_proxy_is_not_shown(tool, proxy, monkeypatch, form):
    url = form.format(SECRET * 20, proxy.host)
    by_setting = remote.failure(tool, "s3://lake/a.parquet", {"proxy_url": url})
    monkeypatch.setenv("http_proxy", url)
    for message in (by_setting, remote.failure(tool, "s3://lake/a.parquet")):
        assert "proxy_url or a proxy variable is malformed" in message
        assert SECRET not in message


@pytest.mark.parametrize(
    ("location", "words"),
    [
        ("abfss://c@acct.dfs.core.windows.net/t?sv=1&se=2030-01-01T00:00Z&sig={}", "sas_token"),
        ("wasbs://c@acct.blob.core.windows.net?sig={}", "sas_token"),
        ("az://c/t/*.parq?et?sig={}&sp=r", "sas_token"),
        ("htps://acct.blob.core.windows.net/c/t?sig={}", "sas_token"),
        ("acct.blob.core.windows.net/c/t?sig={}", "sas_token"),
        ("s3://lake/t?X-Amz-Signature={}", "as settings"),
        ("s3://lake/t?s3_secret_access_key={}", "as settings"),
        ("gs://lake/t?X-Goog-Signature={}", "as settings"),
        ("htps://user:{}@remote.invalid/t", "password"),
        ("https://user:{}/more@remote.invalid/t", "password"),
    ],
)
def test_a_secret_in_a_location_is_not_shown(tool, proxy, location, words):
    for command in ("read", "info", "files", "explain"):
        result = cli.run(tool, command, location.format(SECRET), "--verbose")
        assert (result.status, words in result.messages) == (2, True), result.messages
        assert SECRET not in result.output.decode() + result.messages
    assert not proxy.requests


def test_a_name_may_look_like_a_query(tool, store, bucket):
    assert remote.rows(tool, write_ids(bucket, "what?key=1&b=2.parquet")) == IDS
    write_ids(bucket, "download?sig=1.parquet")
    assert remote.rows(tool, bucket / "download?sig=1.parquet") == IDS


def test_a_sas_that_is_echoed_decoded_is_not_shown(tool, store):
    signature = "Zm9v+YmFy/YmF6+cXV4/Zm9v="
    store.handle = lambda request: s3_error(403, "Denied", f"Bad {request.query['sig']}")
    settings = AZURE | {"endpoint": store.url, "sas_token": f"sig={quote(signature, '')}"}
    message = remote.failure(tool, "az://lake/a.parquet", settings)
    assert "Denied: Bad " in message
    assert "YmF6" not in message


@pytest.mark.parametrize(
    ("spoilt", "words"),
    [
        (Reply(204), "HTTP 204 in place of the content"),
        (Reply(202, b"{}"), "HTTP 202 in place of the content"),
        (Reply(416, headers={"Content-Range": "bytes */500"}), "refuses a range"),
    ],
)
def test_a_reply_without_the_content_is_no_empty_commit(tool, store, files, bucket, spoilt, words):
    log = write_small_files(bucket, 1)
    log.commit(log.add_ids(1))
    store.handle = lambda request: spoilt if request.path.endswith("1.json") else files(request)
    assert words in remote.failure(tool, "s3://lake/t")


def test_a_commit_that_shrinks_is_not_empty(tool, store, files, bucket):
    def shrinking(request):
        if not request.path.endswith("1.json"):
            return files(request)
        if request.headers["range"].startswith("bytes=0-"):
            return replace(files(request), fault="close", sent=10)
        return s3_error(416, "InvalidRange")

    log = write_small_files(bucket, 1)
    log.commit(log.add_ids(1))
    store.handle = shrinking
    assert "changed while it was being read" in remote.failure(tool, "s3://lake/t")


def test_a_reply_without_a_length_is_not_taken_for_whole(tool, store, files, bucket):
    def cutting(request):
        if not request.path.endswith("1.json") or cuts.pop() is None:
            return files(request)
        line = (bucket.parent / request.path[1:]).read_bytes().splitlines(keepends=True)[0]
        return Reply(200, line, {"Content-Length": None}, fault="close", sent=len(line))

    log = write_small_files(bucket, 1)
    log.commit(log.add_ids(1), log.add_ids(2))
    store.handle = cutting
    cuts = [None, "cut"]
    assert sorted(ids(tool, "s3://lake/t")) == [0, 1, 2]
    cuts = ["cut"] * 100
    assert "may be cut short" in remote.failure(tool, "s3://lake/t", {"max_retries": 1})


def test_a_reply_in_chunks_has_an_end(tool, bucket):
    write_ids(bucket)
    content = (bucket / "ids.parquet").read_bytes()
    head = b"HTTP/1.1 200 -\r\nTransfer-Encoding: chunked\r\n\r\n"
    url = answer_once(b"%b%x\r\n%b\r\n0\r\n\r\n" % (head, len(content), content))
    assert remote.rows(tool, f"{url}/ids.parquet") == IDS
