"""Names, signing in, refusals and vended credentials, against a mock of Unity Catalog."""

import shlex

import fastavro
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyarrow import orc
from support import cli, remote
from support.delta_log import Log, add_of, legacy_protocol, metadata
from support.mock_server import Reply, json_reply
from support.mock_store import s3_error, serve_file
from support.store_tables import IDS, write_ids
from support.unity import API, MockUnity, unity_error

NAME = "main.sales.ids"
UNITY = {"type": "unity"}


@pytest.fixture
def unity(bucket, store):
    write_deltalake(bucket / "ids", IDS)
    mock = MockUnity()
    mock.add(NAME, "s3://lake/ids/")
    return mock


@pytest.fixture
def server(serve, unity):
    return serve(unity)


@pytest.fixture
def read(tool, server):
    return lambda **values: remote.rows(tool, NAME, UNITY | values, f"--catalog={server.url}")


@pytest.fixture
def failure(tool, server):
    return lambda name=NAME, **values: remote.failure(
        tool, name, UNITY | values, f"--catalog={server.url}"
    )


def tables(tool, server, *parent):
    options = f"--catalog={server.url}", "--set=type=unity", "--format=csv"
    result = cli.run(tool, "tables", *parent, *options)
    return [line.split(",")[2] for line in result.output.decode().splitlines()[1:]], result


def keys(name, **more):
    secrets = {"access_key_id": name, "secret_access_key": "hush", "session_token": f"of-{name}"}
    return json_reply({"aws_temp_credentials": secrets} | more)


def key_ids(store):
    headers = [request.headers["authorization"] for request in store.requests]
    return {header.split("Credential=")[1].split("/")[0] for header in headers}


@pytest.mark.parametrize("ending", ["", "/", API, f"{API}/"])
def test_takes_the_root_or_the_url_of_the_api(tool, server, ending):
    assert remote.rows(tool, NAME, UNITY, f"--catalog={server.url}{ending}") == IDS


def test_lists_every_page_without_views(tool, unity, server):
    names = [f"c{a}.s{b}.t{c}" for a in range(3) for b in range(3) for c in range(5)]
    unity.tables = {name: {"table_type": "MANAGED"} for name in names}
    unity.add("c0.s0.view", "", table_type="VIEW")
    assert tables(tool, server)[0] == names
    assert tables(tool, server, "c1")[0] == names[15:30]
    assert tables(tool, server, "c2.s2")[0] == names[40:]


def test_a_schema_that_may_not_be_listed_is_left_out(tool, unity, server):
    unity.add("main.secret.pay", "")
    denied = unity_error(403, "PERMISSION_DENIED", "no USE SCHEMA")
    server.handle = lambda request: denied if "secret" in request.target else unity(request)
    names, result = tables(tool, server)
    assert (names, result.status) == ([NAME], 0)
    assert "main.secret" in result.messages


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ({"catalogs": {}}, "not a page"),
        ({"catalogs": [], "next_page_token": 1}, "not a page"),
        ({"catalogs": [{"name": 1}]}, "usable name"),
        ({"next_page_token": "again"}, "repeats a page"),
    ],
)
def test_malformed_pages(tool, server, page, words):
    server.handle = lambda request: json_reply(page)
    assert words in tables(tool, server)[1].messages


def test_names(tool, unity, server, failure):
    assert "did you mean 'main.sales.ids'?" in failure("main.sale.idz")
    assert "3 levels" in failure("sales.ids")
    odd = "größe?a=1&b#%41"
    unity.add(f"main.sales.{odd}", "s3://lake/ids")
    assert remote.rows(tool, f'main.sales."{odd}"', UNITY, f"--catalog={server.url}") == IDS


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"table_type": "VIEW"}, "it is a view"),
        ({"table_type": "METRIC_VIEW"}, "it is a view"),
        ({"table_type": "MATERIALIZED_VIEW"}, "it is a materialized view"),
        ({"table_type": "STREAMING_TABLE"}, "it is a streaming table"),
        ({"table_type": "FOREIGN"}, "its type, FOREIGN,"),
        ({"data_source_format": "CSV"}, "its format, CSV,"),
        ({"row_filter": {"function_name": "f"}}, "row filter"),
        ({"effective_row_filters": [{"function_name": "f"}]}, "row filter"),
        ({"columns": [{"name": "a"}, {"name": "id", "mask": {}}]}, "id has a column mask"),
        ({"columns": [{"name": "id", "effective_masks": [{}]}]}, "id has a column mask"),
        (
            {"data_source_format": "ORC", "properties": {"partitionMetadataEnabled": "true"}},
            "partitionMetadataEnabled",
        ),
        ({"data_source_format": "AVRO", "columns": 1}, "not a list"),
        ({"data_source_format": "AVRO", "columns": [{"name": "a"}]}, "type_text"),
        ({"table_type": None}, "no table_type"),
        ({"data_source_format": 1}, "no data_source_format"),
        ({"storage_location": "s3://lake/ids\0x"}, "no storage_location"),
        ({"table_id": None}, "no table_id"),
        ({"storage_location": "file:///data/ids"}, "allow_local_files"),
    ],
)
def test_refusals(unity, store, failure, members, words):
    unity.tables[NAME] |= members
    assert words in failure()
    assert store.requests == []


@pytest.mark.parametrize("kind", ["PARQUET", "ORC", "AVRO"])
def test_plain_files_take_the_catalogs_columns(unity, bucket, read, kind):
    (folder := bucket / "plain/code=007").mkdir(parents=True)
    if kind == "AVRO":
        schema = {"type": "record", "name": "row", "fields": [{"name": "id", "type": "long"}]}
        with (folder / "part.avro").open("wb") as file:
            fastavro.writer(file, schema, IDS.to_pylist())
    else:
        (pq if kind == "PARQUET" else orc).write_table(IDS, folder / f"part.{kind.lower()}")
    columns = [
        {"name": "code", "type_text": "string", "position": 0, "partition_index": 0},
        {"name": "tags", "type_text": "array<string>", "position": 2},
        {"name": "id", "type_text": "bigint", "position": 1},
    ]
    unity.add(NAME, "s3://lake/plain", data_source_format=kind, columns=columns)
    rows = read()
    assert rows.column_names == ["id", "tags", "code"]
    assert rows.to_pylist() == [row | {"tags": None, "code": "007"} for row in IDS.to_pylist()]


def test_an_iceberg_table_is_refused_with_a_command(unity, server, failure):
    unity.tables[NAME]["securable_kind"] = "TABLE_DELTA_ICEBERG_MANAGED"
    options = ["--catalog", f"{server.url}{API}/iceberg-rest", "--set", "warehouse=main"]
    assert shlex.split(failure().splitlines()[-1]) == ["lakescan", "read", "sales.ids", *options]


def test_a_token_goes_only_to_the_catalog(unity, store, read, failure):
    unity.token = "dapi-secret"
    assert "Invalid access token" in failure()
    assert read(token="dapi-secret") == IDS
    assert "dapi-secret" not in str(store.requests)


def test_databricks_token_goes_only_to_databricks_host(unity, server, read, failure, monkeypatch):
    unity.token = "dapi-secret"
    monkeypatch.setenv("DATABRICKS_TOKEN", unity.token)
    # A host without a scheme stands for https.
    for host in ("", "http://127.0.0.1:1", server.host):
        monkeypatch.setenv("DATABRICKS_HOST", host)
        assert "held back" in failure()
    assert not any("authorization" in request.headers for request in server.requests)
    monkeypatch.setenv("DATABRICKS_HOST", f"{server.url}/?o=123")
    assert read() == IDS
    assert "Invalid access token" in failure(token="the setting wins")


def test_signs_in_as_a_service_principal(unity, server, read, failure, monkeypatch):
    def handle(request):
        if request.path != "/oidc/v1/token":
            return unity(request)
        client = {"client_id": "app", "client_secret": "s&cret:1"}
        assert request.form == client | {"grant_type": "client_credentials", "scope": "all-apis"}
        return json_reply({"access_token": unity.token, "expires_in": 3600})

    unity.token, server.handle = "short-lived", handle
    assert read(credential="app:s&cret:1") == IDS
    monkeypatch.setenv("DATABRICKS_CLIENT_ID", "app")
    monkeypatch.setenv("DATABRICKS_CLIENT_SECRET", "s&cret:1")
    assert "held back" in failure()
    monkeypatch.setenv("DATABRICKS_HOST", server.url)
    assert read() == IDS


def test_vended_keys_win_over_the_users(unity, store, read):
    unity.vended = [keys("vended")]
    assert read() == IDS
    assert key_ids(store) == {"vended"}
    assert store.requests[-1].headers["x-amz-security-token"] == "of-vended"


def test_expired_keys_are_not_used(unity, store, read):
    unity.vended = [keys("old", expiration_time=1), keys("new")]
    assert read() == IDS
    assert key_ids(store) == {"new"}


def test_keys_are_renewed_in_a_scan(unity, store, files, read, failure):
    def handle(request):
        late = request.path.endswith(".parquet") and "=old/" in request.headers["authorization"]
        return s3_error(400, "ExpiredToken") if late else files(request)

    store.handle = handle
    unity.vended = [keys("old"), keys("new")]
    assert read() == IDS
    assert key_ids(store) == {"old", "new"}
    unity.vended = [keys("old"), json_reply({})]
    assert "no longer vends" in failure()


def test_another_bucket_does_not_get_the_keys(unity, store, bucket, read):
    (other := bucket.parent / "other").mkdir()
    write_ids(other)
    Log(bucket / "clone").commit(
        legacy_protocol(1, 2), metadata(), add_of("s3://other/ids.parquet")
    )
    unity.add(NAME, "s3://lake/clone", table_type="EXTERNAL_SHALLOW_CLONE")
    unity.vended = [keys("vended")]
    assert read() == IDS
    for request in store.requests:
        assert ("=vended/" in request.headers["authorization"]) == request.path.startswith("/lake")


@pytest.mark.parametrize(
    ("location", "vended", "sign"),
    [
        (
            "abfss://lake@account.dfs.core.windows.net/ids",
            {"azure_user_delegation_sas": {"sas_token": "sv=1&sig=vended"}},
            "sig=vended",
        ),
        (
            "abfss://lake@account.dfs.core.windows.net/ids",
            {"azure_aad": {"aad_token": "vended"}},
            "Bearer vended",
        ),
        ("gs://lake/ids", {"gcp_oauth_token": {"oauth_token": "vended"}}, "Bearer vended"),
    ],
)
@pytest.mark.usefixtures("service")
def test_azure_and_gcs(unity, store, bucket, read, location, vended, sign):
    name = f"ids/_delta_log/{0:020}.json"
    size = (bucket / name).stat().st_size

    def handle(request):
        if request.query.get("comp") == "list":
            time = "<Last-Modified>Mon, 01 Jan 2024 00:00:00 GMT</Last-Modified>"
            facts = f"<Properties>{time}<Content-Length>{size}</Content-Length></Properties>"
            blob = f"<Blob><Name>{name}</Name>{facts}</Blob>"
            body = f"<EnumerationResults><Blobs>{blob}</Blobs></EnumerationResults>"
            return Reply(200, body.encode())
        if request.path.endswith("/o"):
            item = {"name": name, "size": str(size), "updated": "2024-01-01T00:00:00Z"}
            return json_reply({"kind": "storage#objects", "items": [item]})
        return serve_file(bucket / "ids" / request.path.partition("ids/")[2], request)

    store.handle = handle
    unity.add(NAME, location)
    unity.vended = [json_reply(vended)]
    assert read() == IDS
    assert all(sign in str(request) for request in store.requests)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (json_reply({"aws_temp_credentials": None}), "vends no credentials"),
        (unity_error(403, "PERMISSION_DENIED", "no EXTERNAL USE SCHEMA"), "EXTERNAL USE SCHEMA"),
        (unity_error(400, "FAILED_PRECONDITION", "bucket not configured"), "not configured"),
    ],
)
def test_the_users_own_keys_serve_where_none_are_vended(unity, store, read, failure, reply, cause):
    unity.vended = [reply]
    assert read() == IDS
    assert key_ids(store) == {"offline"}
    store.handle = lambda request: s3_error(403, "AccessDenied")
    message = failure()
    assert cause in message
    assert "AccessDenied" in message


def test_a_fault_in_vending_is_an_error(unity, store, failure):
    unity.vended = [unity_error(500, "INTERNAL", "out of order")]
    assert "out of order" in failure(max_retries=0)
    assert store.requests == []
