"""Every source of credentials, against a mock of its service."""

import base64
import hashlib
import json
import os
import subprocess
from datetime import UTC, datetime

import pytest
from support import remote
from support.faults import Expiry, Faults
from support.identities import (
    AZURE,
    GOOGLE,
    PROBING,
    after,
    issue_token,
    keys,
    security_token_service,
    signer,
)
from support.mock_server import Reply, json_reply
from support.mock_store import s3_error
from support.store_tables import ids, write_small_files


def test_settings_replace_all_keys_of_the_environment(sent, service, monkeypatch):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
        monkeypatch.setenv(f"AWS_{name}", "ambient")
    assert signer(sent()) == ("ambient", "ambient")
    assert signer(sent(**{"s3.access-key-id": "mine", "s3.secret-access-key": "x"})) == (
        "mine",
        None,
    )


@pytest.mark.parametrize("location", ["s3://lake/ids.parquet", AZURE, GOOGLE])
def test_anonymous_or_given_credentials_ask_no_service(sent, service, monkeypatch, location):
    monkeypatch.delenv("AWS_REGION")
    assert "authorization" not in sent(location, anonymous=True, **PROBING)
    given = {"access_key_id": "a", "secret_access_key": "b", "token": "c"}
    assert "authorization" in sent(location, **given, **PROBING)
    assert not service.requests


@pytest.mark.parametrize(
    ("location", "sources"),
    [
        ("s3://lake/t", ["web identity", "profile 'default'", "container", "instance metadata"]),
        (AZURE, ["service principal", "workload identity", "managed identity"]),
        (GOOGLE, ["gcloud's login", "metadata server"]),
    ],
)
def test_without_credentials_the_sources_are_listed(tool, store, service, location, sources):
    assert "(switched off)" in remote.failure(tool, location)
    assert not service.requests
    message = remote.failure(tool, location, PROBING)
    assert all(source in message for source in ["no credentials", "environment", *sources])
    assert 1 <= len(service.requests) <= 5
    assert not store.requests


def test_a_silent_metadata_service_is_given_up(tool, service):
    service.handle = lambda request: Reply(fault="stall")
    assert "sent nothing for 2000 ms" in remote.failure(tool, GOOGLE, PROBING | {"max_retries": 0})
    service.handle = lambda request: Reply(fault="reset")
    assert "after 2 attempts" in remote.failure(tool, GOOGLE, PROBING)


@pytest.mark.parametrize(("location", "codes"), [(AZURE, [404, 410, 429]), (GOOGLE, [503, 429])])
def test_a_busy_metadata_service_is_asked_again(sent, service, location, codes):
    replies = map(Reply, codes)
    service.handle = lambda request: next(replies, issue_token(request))
    assert sent(location, **PROBING)["authorization"] == "Bearer issued"


def test_profiles(tool, sent, store, service, configure, monkeypatch):
    monkeypatch.delenv("AWS_REGION")
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    # Should the profile's endpoint be missed, the request ends here.
    proxy = {"proxy_url": service.url}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    configure(
        f"[default]\nendpoint_url={store.url}\n# region = x\n"
        "[profile  work]\r\nregion = sa-east-1\r\n"
        "s3 =\n  region = nested\nservices = local\n"
        f"[services local]\ns3 =\n  endpoint_url = {store.url}\n",
        "[default]\naws_access_key_id = usual\naws_secret_access_key = a\n"
        "[work]\naws_access_key_id=worker\naws_secret_access_key=b\naws_session_token=c==\n",
    )
    assert signer(sent(**proxy)) == ("usual", None)
    headers = sent(aws_profile="work", **proxy)
    assert signer(headers) == ("worker", "c==")
    assert "/sa-east-1/" in headers["authorization"]
    message = remote.failure(tool, "s3://lake/t", {"aws_profile": "play", "endpoint": store.url})
    assert "the profile 'play': it does not exist" in message


def test_credential_process(tool, sent, service, configure, tmp_path):
    (tmp_path / "my keys").write_text(json.dumps({"Version": 1} | keys("process", "SessionToken")))
    configure(f'[default]\ncredential_process = cat "{tmp_path}/my keys"')
    assert signer(sent()) == ("process", "process-token")
    configure("[default]\ncredential_process = echo hidden; exit 3")
    message = remote.failure(tool, "s3://lake/t")
    assert "status 3" in message
    assert "hidden" not in message


def test_a_chain_of_roles(tool, sent, service, configure):
    service.handle = security_token_service
    configure(
        "[default]\nrole_arn = second\nsource_profile = middle\nexternal_id = 42\n"
        "[profile middle]\nrole_arn = first\nsource_profile = base\n"
        "[profile a]\nrole_arn = a\nsource_profile = b\n"
        "[profile b]\nrole_arn = b\nsource_profile = a",
        "[base]\naws_access_key_id = base\naws_secret_access_key = x",
    )
    assert signer(sent()) == ("second", "second-token")
    assert [signer(r.headers) for r in service.requests] == [
        ("base", None),
        ("first", "first-token"),
    ]
    assert service.requests[1].form["ExternalId"] == "42"
    assert "its own source" in remote.failure(tool, "s3://lake/t", {"profile": "a"})


def test_web_identity(sent, service, tmp_path, monkeypatch):
    service.handle = security_token_service
    (tmp_path / "token").write_text("pod+token\n")
    monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("AWS_ROLE_ARN", "pod")
    assert signer(sent()) == ("pod", "pod-token")
    assert service.requests[0].form["WebIdentityToken"] == "pod+token"
    assert "authorization" not in service.requests[0].headers


def test_a_busy_token_service_is_asked_again(sent, service):
    replies = (
        Reply(400, f"<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>".encode())
        for code in ("Throttling", "IDPCommunicationError")
    )
    service.handle = lambda request: next(replies, security_token_service(request))
    assert signer(sent(access_key_id="a", secret_access_key="b", aws_role_arn="r"))[0] == "r"
    assert "SignedHeaders=content-type;host;" in service.requests[0].headers["authorization"]


def test_a_role_is_renewed_in_the_region_of_the_user(tool, store, files, service, bucket):
    def regional(request):
        here = "/af-south-1/" in request.headers["authorization"]
        return (
            expiring(request) if here else Reply(301, headers={"x-amz-bucket-region": "af-south-1"})
        )

    def issuing(request):
        request.body += b"&RoleArn=%d" % len(service.requests)
        return security_token_service(request)

    write_small_files(bucket, 1)
    expiring = Expiry(files, s3_error(400, "ExpiredToken"), ".parquet")
    store.handle, service.handle = regional, issuing
    settings = {"access_key_id": "a", "secret_access_key": "b", "aws_role_arn": "r"}
    assert ids(tool, "s3://lake/t", settings) == [0]
    assert ["/us-east-1/sts/" in r.headers["authorization"] for r in service.requests] == [True] * 2


def test_single_sign_on(tool, sent, service, configure, tmp_path):
    role = {
        "accessKeyId": "sso",
        "secretAccessKey": "x",
        "sessionToken": "y",
        "expiration": 4 * 10**12,
    }
    service.handle = lambda request: json_reply({"roleCredentials": role})
    configure(
        "[default]\nsso_session = corp\nsso_account_id = 123\nsso_role_name = Reader\n"
        "[sso-session corp]\nsso_region = us-east-2\n"
    )
    assert "aws sso login" in remote.failure(tool, "s3://lake/t")
    (cache := tmp_path / ".aws/sso/cache").mkdir(parents=True)
    login = json.dumps({"accessToken": "login", "expiresAt": after(3600)})
    (cache / f"{hashlib.sha1(b'corp').hexdigest()}.json").write_text(login)
    assert signer(sent()) == ("sso", "y")
    [request] = service.requests
    assert request.query == {"account_id": "123", "role_name": "Reader"}
    assert request.headers["x-amz-sso_bearer_token"] == "login"


def test_container_roles(tool, sent, service, tmp_path, monkeypatch):
    service.handle = lambda request: json_reply(keys(request.path[1:]))
    assert signer(sent(aws_container_credentials_relative_uri="/task")) == ("task", "task-token")
    (tmp_path / "token").write_text("agent")
    monkeypatch.setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"{service.url}/pod")
    assert signer(sent()) == ("pod", "pod-token")
    assert service.requests[1].headers["authorization"] == "agent"
    # This form of the address is loopback too, but not one that the rule knows.
    monkeypatch.setenv(
        "AWS_CONTAINER_CREDENTIALS_FULL_URI", service.url.replace("127.0.0.1", "0x7f.0.0.1")
    )
    assert "must be https" in remote.failure(tool, "s3://lake/t")
    assert len(service.requests) == 2


@pytest.mark.parametrize("session", ["session", None])
def test_instance_role_without_a_proxy(sent, store, service, monkeypatch, session):
    def instance(request):
        if request.method == "PUT":
            assert "x-aws-ec2-metadata-token-ttl-seconds" in request.headers
            return Reply(200, session.encode()) if session else Reply(405)
        if request.headers.get("x-aws-ec2-metadata-token") != session:
            return Reply(401)
        role = request.path.removeprefix("/latest/meta-data/iam/security-credentials/")
        return json_reply(keys(role)) if role else Reply(200, b"reader\n")

    service.handle = instance
    monkeypatch.setenv("no_proxy", "")
    assert signer(sent(proxy_url=store.url, **PROBING)) == ("reader", "reader-token")
    assert len(store.requests) == 1


def test_expired_credentials_are_renewed_once_for_all(tool, store, files, service, bucket):
    def expiring(request):
        if "part-50" in request.path or "part-51" in request.path:
            expired.add("key1")
        late = signer(request.headers)[0] in expired
        return s3_error(400, "ExpiredToken") if late else files(request)

    expired = set()
    write_small_files(bucket, 200)
    service.handle = lambda request: json_reply(keys(f"key{len(service.requests)}"))
    store.handle = expiring
    settings = {"aws_container_credentials_full_uri": service.url, "threads": 4}
    assert ids(tool, "s3://lake/t", settings) == list(range(200))
    assert len(service.requests) == 2


@pytest.mark.parametrize("seed", range(3))
def test_credentials_expire_amid_other_faults(tool, store, files, service, bucket, seed):
    kinds = ("429", "503", "reset", "short", "cut")
    write_small_files(bucket, 30)
    expiry = Expiry(files, s3_error(400, "ExpiredToken"), "0.json", ".parquet")
    store.handle = faults = Faults(expiry, seed, 0.4, (*kinds, "empty page"))
    service.handle = Faults(
        lambda r: json_reply(keys(f"key{len(service.requests)}")), seed, 0.4, kinds
    )
    settings = {"aws_container_credentials_full_uri": service.url, "max_retries": 30}
    assert ids(tool, "s3://lake/t", settings) == list(range(30))
    assert len(expiry.expired) == 2
    assert faults.injected.total() > 0


def test_credentials_that_cannot_be_renewed_are_an_error(tool, store, files, service, bucket):
    write_small_files(bucket, 30)
    store.handle = Expiry(files, s3_error(400, "ExpiredToken"), ".parquet")
    replies = iter([json_reply(keys("only"))])
    service.handle = lambda request: next(replies, Reply(403))
    settings = {"aws_container_credentials_full_uri": service.url}
    assert "no credentials from the container's role" in remote.failure(
        tool, "s3://lake/t", settings
    )


def test_credentials_are_renewed_before_they_expire(tool, store, service, bucket):
    write_small_files(bucket, 2)
    service.handle = lambda request: json_reply(keys(f"key{len(service.requests)}", seconds=1))
    store.delay = 0.3
    assert ids(tool, "s3://lake/t", {"aws_container_credentials_full_uri": service.url}) == [0, 1]
    assert signer(store.requests[-1].headers)[0] != "key1"


def test_a_lasting_denial_ends_and_shows_no_secret(tool, store, service):
    service.handle = lambda request: json_reply(keys("temporary"))
    store.handle = lambda r: s3_error(
        403, "InvalidToken", f"Bad {r.headers['x-amz-security-token']}"
    )
    message = remote.failure(
        tool, "s3://lake/a.parquet", {"aws_container_credentials_full_uri": service.url}
    )
    assert "access denied" in message
    assert "the container's role" in message
    assert "temporary-token" not in message
    assert len(store.requests) == 2


def test_a_token_stays_in_its_header(tool, store, service):
    assert "line break" in remote.failure(tool, GOOGLE, {"token": "a\r\nX-Other: b"})
    assert not store.requests


def test_azure_service_principal_and_workload_identity(tool, sent, service, tmp_path, monkeypatch):
    service.handle = issue_token
    monkeypatch.setenv("AZURE_TENANT_ID", "tenant")
    monkeypatch.setenv("AZURE_CLIENT_ID", "client")
    (tmp_path / "token").write_text("federated")
    assert sent(AZURE, client_secret="s&cret=value")["authorization"] == "Bearer issued"
    assert sent(AZURE, federated_token_file=tmp_path / "token")["authorization"] == "Bearer issued"
    usual = {
        "grant_type": "client_credentials",
        "client_id": "client",
        "scope": "https://storage.azure.com/.default",
    }
    kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    assert [(request.path, request.form) for request in service.requests] == [
        ("/tenant/oauth2/v2.0/token", usual | {"client_secret": "s&cret=value"}),
        (
            "/tenant/oauth2/v2.0/token",
            usual | {"client_assertion": "federated", "client_assertion_type": kind},
        ),
    ]
    service.handle = lambda r: json_reply(
        {"error": "invalid_client", "error_description": r.body.decode()}, 401
    )
    message = remote.failure(tool, AZURE, {"client_secret": "s&cret=value"})
    assert "the service principal: access denied (HTTP 401 invalid_client" in message
    assert "value" not in message


def test_azure_managed_identity(sent, service, monkeypatch):
    service.handle = issue_token
    assert sent(AZURE, client_id="assigned", **PROBING)["authorization"] == "Bearer issued"
    monkeypatch.setenv("IDENTITY_HEADER", "app")
    assert sent(AZURE, **PROBING)["authorization"] == "Bearer issued"
    machine, app = service.requests
    assert (machine.headers["metadata"], machine.query["client_id"]) == ("true", "assigned")
    assert (app.headers["x-identity-header"], app.query["api-version"]) == ("app", "2019-08-01")


def test_azure_cli(sent, service, tmp_path, monkeypatch):
    (tmp_path / "az").write_text('#!/bin/sh\necho "{\\"accessToken\\": \\"$1-$2\\"}"')
    (tmp_path / "az").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.delenv("AZURE_USE_AZURE_CLI")
    assert sent(AZURE)["authorization"] == "Bearer account-get-access-token"


def test_an_azure_key_or_sas_is_for_its_own_account(tool, store, service, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "another")
    monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", "sig=secret")
    assert "no credentials" in remote.failure(tool, AZURE, {"endpoint": store.url})
    assert not store.requests


def test_google_service_account(sent, service, tmp_path):
    def decode(part):
        return base64.urlsafe_b64decode(part + "==")

    pem = tmp_path / "key.pem"
    subprocess.run(["openssl", "genrsa", "-out", pem, "2048"], check=True, capture_output=True)
    key = {"type": "service_account", "client_email": "a@b.invalid", "token_uri": service.url}
    service.handle = issue_token
    key = json.dumps(key | {"private_key": pem.read_text()})
    assert sent(GOOGLE, service_account_key=key)["authorization"] == "Bearer issued"

    signed, _, signature = service.requests[0].form["assertion"].rpartition(".")
    (tmp_path / "signature").write_bytes(decode(signature))
    verify = ["openssl", "dgst", "-sha256", "-prverify", pem, "-signature", tmp_path / "signature"]
    subprocess.run(verify, input=signed.encode(), check=True, capture_output=True)
    header, claims = (json.loads(decode(part)) for part in signed.split("."))
    assert (header["alg"], claims["iss"]) == ("RS256", "a@b.invalid")
    assert claims["aud"] == "https://oauth2.googleapis.com/token"
    assert claims["iat"] <= datetime.now(UTC).timestamp() < claims["exp"]


def test_google_default_credentials(tool, sent, service, tmp_path, monkeypatch):
    service.handle = issue_token
    assert sent(GOOGLE, **PROBING)["authorization"] == "Bearer issued"
    assert service.requests[0].path == "/computeMetadata/v1/instance/service-accounts/default/token"
    assert service.requests[0].headers["metadata-flavor"] == "Google"

    login = {
        "type": "authorized_user",
        "client_id": "a",
        "client_secret": "login-secret",
        "refresh_token": "c",
    }
    (tmp_path / "application_default_credentials.json").write_text(json.dumps(login))
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path))
    assert sent(GOOGLE, google_token_endpoint=service.url)["authorization"] == "Bearer issued"
    assert service.requests[1].form["refresh_token"] == "c"

    (tmp_path / "subject").write_text("subject")
    external = {"type": "external_account", "token_url": service.url, "audience": "pool"}
    external["credential_source"] = {"file": str(tmp_path / "subject")}
    (tmp_path / "external.json").write_text(json.dumps(external))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "external.json"))
    assert sent(GOOGLE)["authorization"] == "Bearer issued"
    assert service.requests[2].form["subject_token"] == "subject"

    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    service.handle = lambda r: json_reply({"error": "e", "error_description": r.body.decode()}, 401)
    message = remote.failure(tool, GOOGLE, {"google_token_endpoint": service.url})
    assert "client_secret=*" in message
