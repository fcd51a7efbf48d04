"""Where requests go, and where they must not."""

from urllib.parse import quote, unquote

import pytest
from support import cli, delta_log, delta_vectors, iceberg_table, remote
from support.mock_server import Reply, certified
from support.mock_store import s3_error, serve_file
from support.store_tables import IDS, START, ids, write_ids, write_small_files


def forget_endpoints(monkeypatch):
    for name in (
        "AWS_ENDPOINT_URL",
        "AZURE_STORAGE_ENDPOINT",
        "GOOGLE_BASE_URL",
        "STORAGE_EMULATOR_HOST",
    ):
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("location", "settings", "host"),
    [
        ("s3://lake", {"region": "eu-west-1"}, "lake.s3.eu-west-1.amazonaws.com"),
        ("s3a://my.lake", {}, "s3.us-east-1.amazonaws.com"),
        ("s3n://lake", {"region": "cn-north-1"}, "lake.s3.cn-north-1.amazonaws.com.cn"),
        ("s3://lake", {"region": "eusc-de-east-1"}, "lake.s3.eusc-de-east-1.amazonaws.eu"),
        ("s3://lake", {"region": "us-isob-east-1"}, "lake.s3.us-isob-east-1.sc2s.sgov.gov"),
        ("gs://lake", {}, "storage.googleapis.com"),
        ("abfss://c@acct.dfs.core.windows.net", {}, "acct.blob.core.windows.net"),
        ("wasb://c@acct.blob.core.windows.net", {}, "acct.blob.core.windows.net"),
        ("az://c", {"account_name": "acct"}, "acct.blob.core.windows.net"),
        ("abfss://space@onelake.dfs.fabric.microsoft.com", {}, "onelake.blob.fabric.microsoft.com"),
        ("https://onelake.dfs.fabric.microsoft.com/space", {}, "onelake.blob.fabric.microsoft.com"),
        (
            "https://api.onelake.fabric.microsoft.com/A (v1.2)",
            {},
            "api.onelake.fabric.microsoft.com",
        ),
        (
            "abfss://s@a1.za1.onelake.fabric.microsoft.com",
            {},
            "a1.za1.onelake.fabric.microsoft.com",
        ),
        ("abfss://c@acct.dfs.core.chinacloudapi.cn", {}, "acct.blob.core.chinacloudapi.cn"),
    ],
)
def test_default_hosts(tool, proxy, monkeypatch, location, settings, host):
    forget_endpoints(monkeypatch)
    remote.failure(
        tool, f"{location}/a.parquet", settings | {"max_retries": 0, "proxy_url": proxy.url}
    )
    assert {(r.method, r.target) for r in proxy.requests} == {("CONNECT", f"{host}:443")}


def test_proxy_variables_and_virtual_hosts(tool, proxy):
    settings = {"endpoint": "http://store.invalid:9000", "virtual_hosted_style_request": True}
    assert "access denied" in remote.failure(tool, "s3://lake/a.parquet", settings)
    assert [r.target for r in proxy.requests] == ["http://lake.store.invalid:9000/a.parquet"]


def test_each_bucket_has_its_region(tool, store, files, bucket):
    regions = {"lake": "eu-north-1", "other": "ap-south-1", "third": "af-south-1"}

    def regional(request):
        region = regions[request.path.split("/")[1]]
        if f"/{region}/s3/" in request.headers["authorization"]:
            return files(request)
        if region == "eu-north-1":
            return Reply(301, headers={"x-amz-bucket-region": region})
        if region == "af-south-1":
            sentence = f"The {region} location constraint is incompatible for the region"
            return s3_error(400, "IllegalLocationConstraintException", sentence)
        return s3_error(400, "AuthorizationHeaderMalformed", more=f"<Region>{region}</Region>")

    log = write_small_files(bucket, 1)
    for name in ("other", "third"):
        elsewhere = delta_log.Log(bucket.parent / name).add_ids(7, name="a.parquet")
        log.commit(delta_log.changed(elsewhere, path=f"s3n://{name}/a.parquet"))
    store.handle = regional
    assert ids(tool, "s3://lake/t") == [7, 7, 0]


def test_a_region_is_only_a_region(tool, store):
    store.handle = lambda request: Reply(301, headers={"x-amz-bucket-region": "x.invalid/"})
    assert "redirected" in remote.failure(tool, "s3://lake/a.parquet")
    assert len(store.requests) == 1


def test_a_file_is_removed_under_another_form_of_its_path(tool, store, bucket):
    log = delta_log.Log(bucket / "t")
    gone, elsewhere = log.add_ids(1), log.add_ids(2, path="s3://lake/elsewhere.parquet")
    log.commit(*START, gone, elsewhere, log.add_ids(3))
    log.commit(
        delta_log.remove(gone, path=f"s3a://lake/t/{gone['add']['path']}"),
        delta_log.remove(elsewhere, path="s3n://lake/elsewhere.parquet"),
    )
    assert ids(tool, "s3://lake/t/") == [3]


def test_a_key_is_sent_as_it_is(tool, store, bucket):
    key = "a b+c%20#?=ü//x/../y.parquet"
    write_ids(bucket)
    store.handle = lambda request: serve_file(bucket / "ids.parquet", request)
    assert remote.rows(tool, f"s3://lake/{key}") == IDS
    assert [request.target for request in store.requests] == [f"/lake/{quote(key)}"]


@pytest.mark.parametrize("scheme", ["file://", "file:", "file://localhost"])
def test_a_remote_table_reads_no_local_data(tool, store, bucket, tmp_path, scheme):
    write_ids(tmp_path)
    write_small_files(bucket, 0).commit(delta_log.add_of(f"{scheme}{tmp_path}/ids.parquet"))
    assert ids(tool, bucket / "t") == [1, 2, 3]
    assert "may not name a local file" in remote.failure(tool, "s3://lake/t")


def test_a_remote_table_reads_no_local_deletes_or_manifests(tool, store, bucket, tmp_path):
    path, [vector] = delta_vectors.stored(tmp_path, [0])
    log = delta_log.Log(bucket / "t")
    vector |= {"storageType": "p", "pathOrInlineDv": path.as_uri()}
    log.commit(
        delta_log.protocol("deletionVectors"), START[1], log.add_ids(1, 2, deletionVector=vector)
    )
    table = iceberg_table.Table(bucket / "i")
    table.metadata["location"] = "s3://lake/i"
    table.commit(table.data([2]))
    for name in ("t", "i"):
        assert ids(tool, bucket / name) == [2]
        assert "may not name a local file" in remote.failure(tool, f"s3://lake/{name}")


@pytest.mark.parametrize("local", [False, True])
def test_a_table_names_no_other_web_host(tool, store, serve, files, bucket, local):
    other = serve(files)
    write_small_files(bucket, 0).commit(delta_log.add_of(f"{other.url}/lake/ids.parquet"))
    assert "only on its own host" in remote.failure(tool, bucket / "t" if local else "s3://lake/t")
    assert not other.requests


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("abfss://c@acct.dfs.store.invalid/a", "not Azure's"),
        ("abfss://c@acct.blob.core.windows.net.invalid/a", "not Azure's"),
        ("abfss://c@acct.dfs.core.chinacloudapi.cn/a", "another of Azure's clouds"),
        ("s3://store.invalid%23/a", "malformed"),
        ("s3://user@store.invalid/a", "malformed"),
        ("gs://../a", "malformed"),
    ],
)
def test_a_path_chooses_no_host_for_credentials(
    tool, store, proxy, bucket, monkeypatch, path, words
):
    monkeypatch.delenv("AZURE_STORAGE_ENDPOINT")
    write_small_files(bucket, 0).commit(delta_log.add_of(path))
    assert words in remote.failure(tool, "s3://lake/t", {"azure_storage_token": "secret-token"})
    assert not proxy.requests


def test_an_azure_endpoint_serves_one_account(tool, store, bucket):
    write_small_files(bucket, 0).commit(delta_log.add_of("abfss://c@other.dfs.core.windows.net/a"))
    settings = {"azure_endpoint": store.url, "account_name": "mine", "sas_token": "sig=secret"}
    assert "another account" in remote.failure(tool, bucket / "t", settings)
    assert not store.requests


@pytest.mark.parametrize("location", ["s3://lake", "az://lake", "gs://lake"])
def test_credentials_follow_no_redirect(tool, store, serve, files, location):
    other = serve(files)
    store.handle = lambda request: Reply(307, headers={"Location": other.url + request.target})
    settings = {"endpoint": store.url, "account_name": "acct"}
    assert "redirect" in remote.failure(tool, f"{location}/ids.parquet", settings)
    assert store.requests
    assert not other.requests


def test_plain_http_follows_redirects_to_the_web_only(tool, store, serve, bucket):
    write_ids(bucket)
    front = serve(lambda request: Reply(302, headers={"Location": unquote(request.query["to"])}))
    assert remote.rows(tool, f"{front.url}/x?to={store.url}/lake/ids.parquet") == IDS
    assert "authorization" not in store.requests[0].headers
    assert "failed" in remote.failure(tool, f"{front.url}/x?to=file://{bucket}/ids.parquet")


def test_plain_http_serves_what_needs_no_listing(tool, store, bucket):
    table = iceberg_table.Table(bucket / "my table")
    table.commit(table.data([1, 2]))
    root = f"{store.url}/lake/my%20table"
    assert ids(tool, f"{root}/metadata/v1.metadata.json?key=signed-secret") == [1, 2]
    assert {request.query["key"] for request in store.requests} == {"signed-secret"}
    assert "cannot list" in remote.failure(tool, root)


def test_a_signed_query_is_never_shown(tool, store, files, bucket):
    write_ids(bucket)
    url = f"{store.url}/lake/ids.parquet?X-Amz-Signature=0123456789abcdef"
    for command in ("info", "files", "explain"):
        assert "0123456789" not in str(cli.listing(tool, command, url))
    assert "0123456789" not in str(remote.rows(tool, url, {}, "--columns=_file"))
    store.handle = lambda request: s3_error(403, "AccessDenied", f"No access to {request.target}")
    assert "0123456789" not in remote.failure(tool, url)
    for url in (f"http://user:0123456789@{store.host}/a", "s3://key:0123456789@lake/a"):
        message = remote.failure(tool, url)
        assert "password" in message
        assert "0123456789" not in message


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("aws_secret_acess_key", "hidden", "did you mean 'aws_secret_access_key'?"),
        ("s3.endpoint", "hidden.invalid", "http:// or https://"),
        ("AWS_SKIP_SIGNATURE", "hidden", "true or false"),
        ("timeout", "hidden", "30s"),
        ("max_requests", "0", "from 1"),
        ("header.X", "hidden\r\nY: z", "one line"),
    ],
)
def test_a_wrong_option_is_an_error(tool, key, value, words):
    result = remote.attempt(tool, "s3://lake/t", {key: value})
    assert (result.status, words in result.messages) == (2, True), result.messages
    assert "hidden" not in result.messages


def test_allow_http_can_forbid_it(tool, store, bucket):
    assert "allow_http" in remote.failure(tool, write_ids(bucket), {"allow_http": False})
    assert not store.requests


def test_tls_is_verified(tool, serve, files, bucket, tmp_path, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    url = write_ids(bucket)
    certificate, context = certified(tmp_path, "127.0.0.1")
    server = serve(files, context)
    message = remote.failure(tool, url, {"endpoint": server.url})
    assert "TLS: cannot verify" in message
    assert "denied" not in message
    assert not server.requests
    assert remote.rows(tool, url, {"endpoint": server.url, "ca_file": certificate}) == IDS
    for name in ("SSL_CERT_FILE", "AWS_CA_BUNDLE"):
        with monkeypatch.context() as patch:
            patch.setenv(name, str(certificate))
            assert remote.rows(tool, url, {"endpoint": server.url}) == IDS

    certificate, context = certified(tmp_path, "127.0.0.2")
    impostor = {"endpoint": serve(files, context).url, "ca_file": certificate}
    assert "TLS: cannot verify" in remote.failure(tool, url, impostor)
