"""What is special to Google's objects and keys."""

import gzip
import json

import pytest
from support import iceberg_table, remote
from support.identities import GOOGLE, PROBING, issue_token
from support.mock_store import serve_file
from support.store_tables import ids, noisy_rows, write_large


@pytest.fixture
def labelled(store, bucket, monkeypatch):
    """Serves every object as stored, under the label of gzip."""

    def download(request):
        assert request.headers["accept-encoding"] == "gzip"
        reply = serve_file(bucket / request.path.partition("/o/")[2], request)
        reply.headers["Content-Encoding"] = "gzip"
        return reply

    store.handle = download
    monkeypatch.setenv("GOOGLE_BASE_URL", store.url)


@pytest.mark.parametrize("rows", [1, 20000])
def test_a_compressed_object_is_refused_by_its_encoding(tool, labelled, bucket, rows):
    write_large(bucket, noisy_rows(rows))
    assert ids(tool, "gs://lake/large.parquet") == list(range(rows))
    file = bucket / "large.parquet"
    file.write_bytes(gzip.compress(file.read_bytes()))
    message = remote.failure(tool, "gs://lake/large.parquet")
    assert "large.parquet: it is stored with Content-Encoding: gzip" in message


def test_icebergs_metadata_may_be_compressed(tool, labelled, bucket):
    table = iceberg_table.Table(bucket / "t")
    table.commit(table.data([1, 2]))
    file = bucket / "t/metadata/v1.metadata.json"
    file.with_name("v1.gz.metadata.json").write_bytes(gzip.compress(file.read_bytes()))
    assert ids(tool, "gs://lake/t/metadata/v1.gz.metadata.json") == [1, 2]


def test_the_requester_pays(tool, sent, store, service, monkeypatch):
    settings = {"token": "any", "gcs.project-id": "mine"}
    sent(GOOGLE, **settings)
    sent(GOOGLE, **settings, **{"gcs.requester-pays": True})
    assert [request.query.get("userProject") for request in store.requests] == [None, "mine"]
    assert "needs gcs.project-id" in remote.failure(tool, GOOGLE, {"gcs.requester-pays": True})


def test_an_unreadable_login_is_not_passed_over(tool, service, tmp_path, monkeypatch):
    service.handle = issue_token
    (tmp_path / "application_default_credentials.json").mkdir()
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(tmp_path))
    assert "no credentials from gcloud's login" in remote.failure(tool, GOOGLE, PROBING)
    assert not service.requests


def test_a_folder_that_cannot_be_entered_holds_no_login(sent, service, tmp_path, monkeypatch):
    service.handle = issue_token
    (folder := tmp_path / "closed").symlink_to(folder)  # Permissions would not stop root.
    monkeypatch.setenv("CLOUDSDK_CONFIG", str(folder))
    assert sent(GOOGLE, **PROBING)["authorization"] == "Bearer issued"


@pytest.mark.parametrize("member", ["universe_domain", "gcs_base_url"])
def test_a_key_for_another_service_needs_its_endpoint(tool, service, proxy, monkeypatch, member):
    for name in ("GOOGLE_BASE_URL", "STORAGE_EMULATOR_HOST"):
        monkeypatch.delenv(name)
    service.handle = issue_token
    key = {"type": "authorized_user", "token_uri": service.url, member: "other.invalid"}
    assert member in remote.failure(tool, GOOGLE, {"service_account_key": json.dumps(key)})
    assert not service.requests
    assert not proxy.requests
