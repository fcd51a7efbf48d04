"""Tables on MinIO, Azurite and fake-gcs-server."""

import functools
import http.client
import json
import random
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from azure.storage.blob import generate_container_sas
from servers import BUCKET
from support import cli, delta_log, remote
from support.faults import Expiry, Faults
from support.mock_server import Reply, Server, json_reply
from support.mock_store import s3_error
from support.remote import FOLDERS

FIXTURES = [
    ("delta", "checkpoint_v2_parquet"),
    ("delta", "change_feed_deletion_vectors"),
    ("delta", "shallow_clone"),
    ("iceberg", "mixed_file_formats"),
    ("iceberg", "row_lineage"),
    ("hudi", "event_time_v9"),
    ("hudi", "awkward_partitions"),
]
IDS = pa.table({"id": [1, 2, 3]})
ROLE = "arn:aws:iam::0:role/reader"


@pytest.fixture(scope="module")
def uploaded(tmp_path_factory):
    """Gives a fixture's folder on disk, and its URL in the store."""

    @functools.cache
    def upload(store, kind, name):
        root = tmp_path_factory.mktemp(name)
        remote.unpack(FOLDERS[kind], name, root / "copy", f"{store.root}/{name}")
        return remote.unpack(FOLDERS[kind], name, root / "disk"), store.upload(root / "copy", name)

    return upload


@pytest.fixture(scope="module")
def parquet():
    sink = pa.BufferOutputStream()
    pq.write_table(IDS, sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(("kind", "name"), FIXTURES)
def test_reads_the_same_as_from_disk(tool, store, uploaded, kind, name):
    disk, url = uploaded(store, kind, name)
    remote.assert_same_as_from_disk(tool, FOLDERS[kind], name, disk, url, store.settings())


def container_sas(store):
    expiry = datetime.now(UTC) + timedelta(hours=1)
    return generate_container_sas(store.account, BUCKET, store.key, permission="rl", expiry=expiry)


def forward_to(url):
    """The Host header goes along, since signatures cover it."""

    def forward(request):
        connection = http.client.HTTPConnection(url.removeprefix("http://"))
        connection.request(request.method, request.target, headers=request.headers)
        reply = connection.getresponse()
        framing = ("connection", "content-length", "transfer-encoding")
        headers = {name: value for name, value in reply.getheaders() if name.lower() not in framing}
        answer = Reply(reply.status, reply.read(), headers)
        connection.close()
        return answer

    return forward


@pytest.mark.parametrize(("kind", "name"), [FIXTURES[0], FIXTURES[3], FIXTURES[5]])
def test_reads_the_same_through_a_faulty_proxy(tool, store, uploaded, kind, name):
    disk, url = uploaded(store, kind, name)
    faults = Faults(forward_to(store.url), seed=7, share=0.3)
    with Server(faults) as proxy:
        patient = {"timeout": "300ms", "max_retries": 30}
        rows = remote.rows(tool, f"{url}/table", store.settings(proxy.url) | patient)
    assert rows == cli.read(tool, disk / "table")
    assert faults.injected.total() > 0


@pytest.mark.parametrize("name", ["s3", "azure", "gcs"])
def test_credentials_expire_behind_a_faulty_proxy(tool, server, uploaded, name):
    """The proxy expires them. MinIO issues its own, and checks what they sign."""

    def issue_token(request):
        return json_reply({"access_token": f"token-{len(issuer.requests)}", "expires_in": 3600})

    def with_sas(request):
        # Azurite takes bearer tokens only over TLS.
        del request.headers["authorization"]
        request.target += ("&" if "?" in request.target else "?") + container_sas(store)
        return forward_to(store.url)(request)

    store = server(name)
    disk, url = uploaded(store, *FIXTURES[2])
    denial = s3_error(400, "ExpiredToken") if name == "s3" else Reply(401)
    forward = with_sas if name == "azure" else forward_to(store.url)
    expiry = Expiry(forward, denial, "0.json", ".parquet")
    faults = Faults(expiry, seed=7, share=0.3)
    with Server(faults) as proxy, Server(issue_token) as issuer:
        settings = store.settings(proxy.url) | {"timeout": "300ms", "max_retries": 30}
        if name == "s3":
            settings |= {"aws_role_arn": ROLE, "aws_endpoint_url_sts": store.url}
        elif name == "azure":
            del settings["azure_storage_account_key"]
            settings |= dict.fromkeys(["tenant_id", "client_id", "client_secret"], "some")
            settings["authority_host"] = issuer.url
        else:
            del settings["gcs.oauth2.token"]
            login = {"type": "authorized_user", "refresh_token": "a", "token_uri": issuer.url}
            settings["service_account_key"] = json.dumps(login)
        assert remote.rows(tool, f"{url}/table", settings) == cli.read(tool, disk / "table")
    assert len(expiry.expired) == 2
    assert faults.injected.total() > 0


def test_a_large_file_comes_in_ranges(tool, store, tmp_path):
    generator = random.Random(1)
    rows = pa.table(
        {"id": range(60_000), "noise": [generator.randbytes(100) for _ in range(60_000)]}
    )
    pq.write_table(rows, tmp_path / "large.parquet", row_group_size=20_000, write_page_index=True)
    url = store.upload(tmp_path, "large") + "/large.parquet"
    assert remote.rows(tool, url, store.settings()) == rows
    assert remote.rows(tool, url, store.settings(), "--where=id = 41234") == rows.slice(41234, 1)


def test_keys_are_signed_and_listed_unchanged(tool, store, tmp_path):
    log = delta_log.Log(tmp_path)
    names = ["a b", "a+b", "a%20b", "a#b", "a?b=c&d", "größe☃", "a~!*'(),;:@$[]"]
    adds = [
        log.add_ids(number, name=f"{name}/{name}.parquet", path=quote(f"{name}/{name}.parquet"))
        for number, name in enumerate(names)
    ]
    log.commit(delta_log.legacy_protocol(1, 2), delta_log.metadata(), *adds)
    url = store.upload(tmp_path, "odd keys/a+b%c#d?e=ü")
    assert remote.rows(tool, url, store.settings())["id"].to_pylist() == list(range(len(names)))


def test_a_log_of_many_pages_is_listed_from_its_checkpoint(tool, store, tmp_path):
    log = delta_log.Log(tmp_path)
    start = [delta_log.legacy_protocol(1, 2), delta_log.metadata(), log.add_ids(1)]
    log.commit(*start)
    while log.version < 110:
        log.commit({"commitInfo": {}})
    log.checkpoint(*start)
    log.point_at_checkpoint(110)
    log.commit(log.add_ids(2))
    url = store.upload(tmp_path, "long-log")
    forward = forward_to(store.url)

    def in_small_pages(request):
        # Only an unsigned request can be changed.
        request.target = request.target.replace("maxResults=1000", "maxResults=7")
        return forward(request)

    with Server(in_small_pages) as proxy:
        assert remote.rows(tool, url, store.settings(proxy.url))["id"].to_pylist() == [2, 1]
        starts = [v for r in proxy.requests for k, v in r.query.items() if k.startswith("start")]
        assert set(starts) == {"long-log/_delta_log/0000000000000000011"}
        assert remote.rows(tool, url, store.settings(proxy.url), "--at=5")["id"].to_pylist() == [1]


def test_missing_things_are_told_apart(tool, store):
    store.put("empty/nothing.parquet", b"")
    store.put("no-table/notes.txt", b"text")
    assert "only 0 bytes" in remote.failure(
        tool, f"{store.root}/empty/nothing.parquet", store.settings()
    )
    assert "is not a table" in remote.failure(tool, f"{store.root}/no-table", store.settings())
    assert "HTTP 404" in remote.failure(tool, f"{store.root}/absent", store.settings())
    elsewhere = store.root.replace(f"//{BUCKET}", "//absent")
    assert "HTTP 404" in remote.failure(tool, f"{elsewhere}/table", store.settings())


@pytest.mark.parametrize(
    ("name", "key"), [("s3", "AWS_SECRET_ACCESS_KEY"), ("azure", "azure_storage_account_key")]
)
def test_a_wrong_key_is_denied(tool, server, name, key):
    store = server(name)
    message = remote.failure(tool, f"{store.root}/table", store.settings() | {key: "d3Jvbmcta2V5"})
    assert "access denied (HTTP 403" in message
    assert "d3Jvbmcta2V5" not in message


def test_s3_learns_the_region(tool, server, parquet):
    store = server("s3")
    store.put("region.parquet", parquet)
    settings = store.settings() | {"AWS_REGION": "ap-south-1"}
    assert remote.rows(tool, f"{store.root}/region.parquet", settings) == IDS


def test_s3_assumes_a_role(tool, server, parquet):
    store = server("s3")
    store.put("role.parquet", parquet)
    with Server(forward_to(store.url)) as proxy:
        role = {"aws_role_arn": ROLE, "aws_endpoint_url_sts": store.url}
        settings = store.settings(proxy.url) | role
        assert remote.rows(tool, f"{store.root}/role.parquet", settings) == IDS
    assert "x-amz-security-token" in proxy.requests[0].headers


def test_s3_anonymous_and_presigned(tool, server, parquet):
    store = server("s3")
    store.put("public/a.parquet", parquet)
    store.put("private/a b.parquet", parquet)
    statement = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    statement["Resource"] = f"arn:aws:s3:::{BUCKET}/public/*"
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    store.client.put_bucket_policy(Bucket=BUCKET, Policy=policy)
    anonymous = {"endpoint": store.url, "region": store.region, "anonymous": True}
    assert remote.rows(tool, f"{store.root}/public/a.parquet", anonymous) == IDS
    assert "anonymous" in remote.failure(tool, f"{store.root}/private/a b.parquet", anonymous)
    wanted = {"Bucket": BUCKET, "Key": "private/a b.parquet"}
    assert remote.rows(tool, store.client.generate_presigned_url("get_object", wanted)) == IDS


def test_azure_sas_and_connection_string(tool, server, uploaded):
    store = server("azure")
    disk, url = uploaded(store, *FIXTURES[0])
    expected = cli.read(tool, disk / "table")
    endpoint = f"{store.url}/{store.account}"
    sas = container_sas(store)
    plain = f"https://{store.account}.blob.core.windows.net/{BUCKET}/{FIXTURES[0][1]}/table"
    string = f"AccountName={store.account};AccountKey={store.key};BlobEndpoint={endpoint};"
    for location, settings in [
        (f"{url}/table", {"endpoint": endpoint, "sas_token": f"?{sas}"}),
        (f"{plain}?{sas}", {"endpoint": endpoint}),
        (f"az://{BUCKET}/{FIXTURES[0][1]}/table", {"adls.connection-string": string}),
    ]:
        assert remote.rows(tool, location, settings) == expected
