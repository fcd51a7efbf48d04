"""The options of object_store, deltalake and pyiceberg, which users bring along."""

import pytest
from support import remote
from support.mock_server import Reply
from support.store_tables import IDS, write_ids

HARMLESS = {
    "pool_idle_timeout": "15s",
    "aws_pool_max_idle_per_host": 4,
    "azure_http1_only": True,
    "google_http2_keep_alive_interval": "10s",
    "backoff_config.max_backoff": "10s",
    "retry_timeout": "1h 2m30s",
    "aws_timeout": "2 min",
    "allow_invalid_certificates": False,
    "aws_s3_express": False,
    "aws_server_side_encryption": "aws:kms",
    "aws_sse_kms_key_id": "key",
    "aws_checksum_algorithm": "sha256",
    "aws_conditional_put": "etag",
    "aws_bucket_name": "lake",
    "AWS_S3_ALLOW_UNSAFE_RENAME": True,
    "AWS_S3_LOCKING_PROVIDER": "dynamodb",
    "AWS_FORCE_CREDENTIAL_LOAD": True,
    "AWS_EC2_METADATA_TIMEOUT": 100,
    "MOUNT_ALLOW_UNSAFE_RENAME": True,
    "azure_container_name": "lake",
    "s3.retry-strategy-impl": "my.Strategy",
    "adls.dfs-storage-authority": ".dfs.core.windows.net",
    "gcs.oauth2.token-expires-at": 1690971805918,
    "gcs.default-bucket-location": "US",
    "gcs.default-location": "US",
    "downcast-ns-timestamp-to-us-on-write": True,
    "type": "rest",
    "uri": "https://catalog.invalid",
}


def test_options_that_change_no_read_are_accepted(tool, store, bucket):
    assert remote.rows(tool, write_ids(bucket), HARMLESS) == IDS


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("allow_invalid_certificates", True, "not supported"),
        ("AWS_ALLOW_INVALID_CERTIFICATES", 1, "not supported"),
        ("disable_system_certificates", True, "not supported"),
        ("aws_s3_express", True, "not supported"),
        ("aws_sse_customer_key_base64", "hidden", "not supported"),
        ("azure_storage_encryption_key", "hidden", "not supported"),
        ("adls.credential", "hidden", "not supported"),
        ("type", "dynamodb", "one of: rest glue unity sql hive"),
        ("aws_s3_addressing_style", "dns", "one of: auto path virtual"),
        ("user_agent", "a\r\nX-Other: hidden", "one line"),
        ("adls.account-host", "user:hidden@host", "a host"),
        ("retry_timeout", "1m x", "a time"),
        ("retry_timeout", "1 2", "a time"),
        ("google_token", "hidden", "unknown setting"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(tool, store, name, value, words):
    result = remote.attempt(tool, "s3://lake/t", {name: value})
    assert result.status == 2
    assert name in result.messages
    assert words in result.messages
    assert "hidden" not in result.messages
    assert not store.requests


def test_options_that_become_headers(sent):
    assert sent()["user-agent"].startswith("lakescan/")
    assert sent(user_agent="my app/1")["user-agent"] == "my app/1"
    assert sent(aws_request_payer="requester")["x-amz-request-payer"] == "requester"


def test_proxy_excludes(sent, proxy, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name)
    sent(proxy_url=proxy.url, proxy_excludes="store.invalid, 127.0.0.1")
    assert not proxy.requests


def test_retry_timeout_ends_the_retries(tool, store):
    store.handle = lambda request: Reply(503)
    settings = {"retry_delay": "20ms", "retry_timeout": "1ms"}
    assert "after 2 attempts" in remote.failure(tool, "s3://lake/a.parquet", settings)


@pytest.mark.parametrize(
    ("settings", "host"),
    [
        ({"aws_s3_addressing_style": "path"}, "s3.us-east-1.amazonaws.com"),
        ({"aws_s3_addressing_style": "auto", "endpoint": "https://s.invalid"}, "s.invalid"),
        ({"aws_s3_addressing_style": "virtual", "endpoint": "https://s.invalid"}, "lake.s.invalid"),
    ],
)
def test_addressing_style(tool, proxy, monkeypatch, settings, host):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    remote.failure(tool, "s3://lake/a.parquet", settings | {"max_retries": 0})
    assert {request.target for request in proxy.requests} == {f"{host}:443"}


def test_the_addressing_style_outranks_a_variable(sent, store, proxy, monkeypatch):
    monkeypatch.setenv("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", "true")
    sent(aws_s3_addressing_style="path")
    assert store.requests[-1].path == "/lake/ids.parquet"
