"""Loading a table from a REST catalog, and what is refused."""

from support import cli, remote
from support.faults import Faults
from support.identities import signer
from support.mock_catalog import error_reply
from support.mock_server import Reply, json_reply
from support.mock_store import is_listing, s3_error
from support.offline import dead_end
from support.rest_fixtures import SIGN_IN, read, refusal
from support.store_tables import write_catalog_table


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


def test_own_keys_and_no_listing_where_nothing_is_vended(tool, rest, catalog, serve, files, bucket):
    """The catalog knows the store by a name in its own network, and nobody may list files."""
    minio = serve(lambda r: s3_error(403, "AccessDenied") if is_listing(r) else files(r))
    catalog.defaults = {"s3.endpoint": dead_end(), "s3.path-style-access": "true"}
    own = {"s3.endpoint": minio.url, "s3.access-key-id": "own", "s3.secret-access-key": "x"}
    options = f"--catalog={rest.url}", *remote.settings(SIGN_IN | own)
    for command, *more in [
        *[[name] for name in ("count", "schema", "info", "history", "files", "explain")],
        ["read", "--at=2"],
        ["read", "--after=1"],
        ["read", "--as-of=2024-01-02"],
        ["changes", "--from=1"],
    ]:
        result = cli.run(tool, command, "sales.orders", *options, *more)
        assert result.status == 0, result.messages
    assert read(tool, rest, SIGN_IN | own) == [0, 1, 2]
    assert all((bucket.parent / request.path[1:]).is_file() for request in minio.requests)
    assert {signer(request.headers) for request in minio.requests} == {("own", None)}
    (bucket / "t/data/2.parquet").unlink()
    assert "2.parquet" in refusal(tool, rest, SIGN_IN | own)
    assert not any(map(is_listing, minio.requests))


def test_a_catalog_that_refuses_to_be_asked_for_credentials(tool, rest, catalog, store):
    def polaris(request):
        asked = "x-iceberg-access-delegation" in request.headers
        return error_reply(400, "IllegalArgument", "None available") if asked else catalog(request)

    rest.handle = polaris
    assert read(tool, rest) == [0, 1, 2]
    store.handle = lambda request: s3_error(403, "AccessDenied")
    assert "None available" in refusal(tool, rest)
