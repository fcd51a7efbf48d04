"""Which identity and which endpoints AWS's settings and profiles mean, as botocore reads them."""

import hashlib
import json
import subprocess
from datetime import UTC, datetime

import pytest
from support import remote
from support.identities import PROBING, after, keys, security_token_service, signer
from support.mock_server import certified, json_reply
from support.store_tables import IDS, write_ids

TABLE = "s3://lake/ids.parquet"
ROLE = {"access_key_id": "a", "secret_access_key": "b", "role_arn": "reader"}
KEYS = "aws_access_key_id = own\naws_secret_access_key = x\n"

# A request that misses its mock ends there.
pytestmark = pytest.mark.usefixtures("proxy")


@pytest.fixture
def container(service, monkeypatch):
    """A role that is there for whoever finds nothing else."""
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", service.url)
    service.handle = lambda request: json_reply(keys("container"))
    return service


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("login_session = arn:aws:iam::1:user/me", "the login_session of 'default'"),
        (f"login_session = me\n{KEYS}", "the login_session of 'default'"),
        ("role_arn = r\nsource_profile = me\n[profile me]\nlogin_session = x", "session of 'me'"),
        ("aws_access_key_id = own", "without aws_secret_access_key"),
        ("sso_role_name = Reader\nsso_start_url = x", "sso_account_id"),
        ("web_identity_token_file = token", "without role_arn"),
        ("role_arn: arn:aws:iam::1:role/r", "has no source"),
    ],
)
def test_an_unusable_identity_is_not_passed_over(tool, store, container, configure, config, words):
    configure(f"[default]\n{config}")
    message = remote.failure(tool, TABLE, PROBING)
    assert "the profile 'default'" in message
    assert words in message
    assert not container.requests
    assert not store.requests


def test_a_profile_without_an_identity_is_passed_over(sent, container, configure):
    configure("[default]\nregion = us-east-1\n[profile other]\nlogin_session = me")
    assert signer(sent())[0] == "container"


def test_the_order_of_a_profiles_identities(sent, service, configure, tmp_path):
    (tmp_path / "keys").write_text(json.dumps(keys("process", "SessionToken")))
    config = f"[default]\n{KEYS}aws_session_token = stale\n"
    process = f"credential_process = cat {tmp_path}/keys\n"
    configure(config + process)
    assert signer(sent())[0] == "process"
    configure(config + process + "login_session = me", f"[default]\n{KEYS}")
    assert signer(sent()) == ("own", None)
    configure("", f"\ufeff[default]\n{KEYS}aws_security_token: a=b")
    assert signer(sent()) == ("own", "a=b")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('"my work"', "my work"),
        ("'my work'", "my work"),
        (r"my\ work", "my work"),
        ('"work"', "work"),
        ('"it\'s"', "it's"),
        ('"default"', "default"),
    ],
)
def test_a_quoted_profile(sent, service, configure, header, name):
    other = "aws_access_key_id = other"
    configure(f'[profile {header}]\n{KEYS}[profile "my work 2"]\n{other}\n[profile "my"]\n{other}')
    assert signer(sent(aws_profile=name))[0] == "own"


def test_a_web_identity_needs_a_role(tool, sent, container, configure, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("pod")
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "token"))
    assert "needs aws_role_arn" in remote.failure(tool, TABLE)
    assert not container.requests
    configure("[default]\nrole_arn = mine")
    container.handle = security_token_service
    assert signer(sent())[0] == "mine"


def test_a_token_in_place_of_its_path_is_not_shown(tool, service):
    settings = {"role_arn": "r", "web_identity_token_file": "eyJhbGciOi.c2VjcmV0.c2ln"}
    message = remote.failure(tool, TABLE, settings)
    assert "its path is no path" in message
    assert "c2VjcmV0" not in message


@pytest.fixture
def both(store, service, files, bucket, monkeypatch):
    """A store that has its own STS, as MinIO does. No variable names an endpoint."""
    write_ids(bucket)
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS"):
        monkeypatch.delenv(name)
    store.handle = lambda r: security_token_service(r) if r.method == "POST" else files(r)
    service.handle = security_token_service
    return store


@pytest.mark.parametrize("name", ["endpoint", "aws_endpoint_url", "AWS_ENDPOINT", "profile"])
def test_an_endpoint_of_all_services_serves_sts(tool, both, configure, name):
    if name == "profile":
        configure(f"[default]\nendpoint_url = {both.url}")
    assert remote.rows(tool, TABLE, ROLE | ({} if name == "profile" else {name: both.url})) == IDS
    assert [signer(request.headers)[0] for request in both.requests] == ["a", "reader"]


@pytest.mark.parametrize(
    "settings",
    [
        {"s3.endpoint": None},
        {"aws_endpoint_url_s3": None},
        {"endpoint": "https://s3.us-east-1.amazonaws.com"},
        {"endpoint": "https://bucket.vpce-1.s3.us-east-1.vpce.amazonaws.com"},
    ],
)
def test_an_endpoint_of_s3_does_not_serve_sts(tool, both, proxy, settings):
    settings = {name: url or both.url for name, url in settings.items()}
    remote.failure(tool, TABLE, ROLE | settings | {"max_retries": 0})
    assert {request.target for request in proxy.requests} == {"sts.us-east-1.amazonaws.com:443"}
    assert not both.requests


def test_a_services_own_endpoint_comes_first(tool, both, service, configure):
    settings = {"aws_endpoint_url_s3": both.url, "aws_endpoint_url": service.url}
    assert remote.rows(tool, TABLE, ROLE | settings) == IDS
    configure(
        f"[default]\nendpoint_url = {both.url}\nservices = my own\n"
        f'[services "my own"]\nsts =\n  endpoint_url = {service.url}'
    )
    assert remote.rows(tool, TABLE, ROLE) == IDS
    assert [request.method for request in service.requests] == ["POST", "POST"]
    assert [request.method for request in both.requests] == ["GET", "GET"]


def test_configured_endpoints_can_be_ignored(tool, store, proxy, configure, bucket):
    configure("[default]\nignore_configured_endpoint_urls = true")
    remote.failure(tool, write_ids(bucket), {"max_retries": 0})
    assert {request.target for request in proxy.requests} == {"lake.s3.us-east-1.amazonaws.com:443"}
    assert remote.rows(tool, TABLE, {"endpoint": store.url}) == IDS


@pytest.fixture
def login(service, configure, tmp_path, monkeypatch):
    """Writes an SSO login that has expired, and gives its file."""

    def sign_on(request):
        if request.path == "/token":
            return json_reply({"accessToken": "new", "expiresIn": 3600, "refreshToken": "next"})
        name = request.headers["x-amz-sso_bearer_token"]
        return json_reply({"roleCredentials": {"accessKeyId": name, "secretAccessKey": "x"}})

    def write(**changes):
        content = {
            "startUrl": "https://corp.invalid/start",
            "accessToken": "old",
            "expiresAt": after(-60),
            "refreshToken": "refresh-secret",
            "clientId": "client",
            "clientSecret": "client-secret",
            "registrationExpiresAt": after(3600),
        }
        file.write_text(json.dumps(content | changes))
        return file

    service.handle = sign_on
    monkeypatch.setenv("AWS_ENDPOINT_URL_SSO_OIDC", service.url)
    configure(
        "[default]\nsso_session = corp\nsso_account_id = 1\nsso_role_name = Reader\n"
        "[sso-session corp]\nsso_region = us-east-2\n"
    )
    file = tmp_path / f".aws/sso/cache/{hashlib.sha1(b'corp').hexdigest()}.json"
    file.parent.mkdir(parents=True)
    return write


def test_an_sso_token_is_renewed_and_saved(sent, service, login):
    before = json.loads((file := login()).read_text())
    assert [signer(sent())[0] for _ in range(2)] == ["new", "new"]
    [renewal] = [request for request in service.requests if request.method == "POST"]
    assert renewal.headers["content-type"] == "application/json"
    assert json.loads(renewal.body) == {
        "grantType": "refresh_token",
        "clientId": "client",
        "clientSecret": "client-secret",
        "refreshToken": "refresh-secret",
    }
    saved = json.loads(file.read_text())
    assert datetime.fromisoformat(saved["expiresAt"]) > datetime.now(UTC)
    changed = {"accessToken": "new", "refreshToken": "next", "expiresAt": saved["expiresAt"]}
    assert saved == before | changed
    assert file.stat().st_mode & 0o777 == 0o600
    assert list(file.parent.iterdir()) == [file]


def test_an_sso_token_that_cannot_be_renewed(tool, service, login):
    login(registrationExpiresAt=after(-60))
    assert "aws sso login" in remote.failure(tool, TABLE)
    assert not service.requests
    before = (file := login()).read_text()
    service.handle = lambda r: json_reply(
        {"error": "invalid_grant", "error_description": r.body.decode()}, 400
    )
    message = remote.failure(tool, TABLE)
    assert "aws sso login" in message
    assert "invalid_grant" in message
    assert "-secret" not in message
    assert file.read_text() == before


def test_a_stores_endpoint_gets_no_sso_token(tool, store, proxy, login, monkeypatch):
    login()
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_SSO_OIDC"):
        monkeypatch.delenv(name)
    remote.failure(tool, TABLE, {"endpoint": store.url, "max_retries": 0})
    assert {request.target for request in proxy.requests} == {"oidc.us-east-2.amazonaws.com:443"}
    assert not store.requests


def test_ca_bundles(tool, serve, store, files, bucket, configure, tmp_path, monkeypatch):
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    right, context = certified(tmp_path, "127.0.0.1")
    wrong, _ = certified(tmp_path, "127.0.0.2")
    monkeypatch.setenv("AWS_ENDPOINT_URL", serve(files, context).url)
    monkeypatch.setenv("CURL_CA_BUNDLE", str(wrong))
    for openssl, requests in [
        (right, "/etc/ssl/certs/ca-certificates.crt"),
        (right, tmp_path / "missing"),
        (wrong, right),
    ]:
        monkeypatch.setenv("SSL_CERT_FILE", str(openssl))
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(requests))
        assert remote.rows(tool, write_ids(bucket)) == IDS

    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(wrong))
    assert "cannot verify" in remote.failure(tool, TABLE)
    configure(f"[default]\nca_bundle = {right}")
    assert remote.rows(tool, TABLE) == IDS
    assert "cannot verify" in remote.failure(tool, TABLE, {"ca_file": wrong})
    monkeypatch.setenv("AWS_CA_BUNDLE", str(wrong))
    assert "cannot verify" in remote.failure(tool, TABLE)


def test_a_ca_bundle_may_be_a_folder(tool, serve, files, bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certified(tmp_path / "store", "127.0.0.2")[0]))
    _, context = certified(tmp_path, "127.0.0.1")
    subprocess.run(["openssl", "rehash", tmp_path], check=True, capture_output=True)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path))
    assert remote.rows(tool, write_ids(bucket), {"endpoint": serve(files, context).url}) == IDS
