"""What moto does not show of Glue: signatures, pages, links, denials and bad replies."""

import json

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from support import cli, remote
from support import metastore_records as records
from support.mock_server import json_reply
from support.store_tables import IDS, write_ids


def complaint(kind, message="no"):
    return json_reply({"__type": kind, "Message": message}, 400)


class Glue:
    """Gives one item a page."""

    def __init__(self):
        self.tables = {}
        self.partitions = []
        self.calls = []

    def __call__(self, request):
        call = request.headers["x-amz-target"].removeprefix("AWSGlue.")
        asked = json.loads(request.body)
        self.calls.append((call, asked))
        database = asked.get("DatabaseName")
        if database == "secret":
            return complaint("com.amazonaws.glue#AccessDeniedException")
        if call == "GetTable":
            record = self.tables.get((database, asked["Name"]))
            return json_reply({"Table": record}) if record else complaint("EntityNotFoundException")
        key, items = {
            "GetDatabases": (
                "DatabaseList",
                [{"Name": d} for d in sorted(dict(self.tables.keys()))],
            ),
            "GetTables": ("TableList", [r for (d, _), r in self.tables.items() if d == database]),
            "GetPartitions": ("Partitions", self.partitions),
        }[call]
        start = int(asked.get("NextToken", '0"').rstrip('"'))
        more = {"NextToken": f'{start + 1}"'} if start + 1 < len(items) else {}
        return json_reply({key: items[start : start + 1]} | more)


@pytest.fixture
def glue(serve, store, bucket, monkeypatch):
    server = serve(Glue())
    monkeypatch.setenv("AWS_ENDPOINT_URL_GLUE", server.url)
    (bucket / "t").mkdir()
    write_ids(bucket, "t/a")
    server.handle.tables["sales", "ids"] = records.table("ids", "s3://lake/t")
    return server


def rows(tool, name="sales.ids", **settings):
    return remote.rows(tool, name, settings, "--catalog=glue")


def failure(tool, name="sales.ids", **settings):
    return remote.failure(tool, name, settings, "--catalog=glue")


def assert_signed(request, url, credentials, region):
    given = request.headers["authorization"]
    names = given.partition("SignedHeaders=")[2].partition(",")[0].split(";")
    assert {"content-type", "host", "x-amz-target"} <= set(names)
    assert request.headers["content-type"] == "application/x-amz-json-1.1"
    assert request.headers.get("x-amz-security-token") == credentials.token
    headers = {name: request.headers[name] for name in names}
    again = AWSRequest("POST", url + request.target, headers, request.body)
    again.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(credentials, "glue", region)
    assert headers["x-amz-content-sha256"] == signer.payload(again)
    text = signer.string_to_sign(again, signer.canonical_request(again))
    assert f"Credential={signer.scope(again)}," in given
    assert given.endswith(f"Signature={signer.signature(text, again)}")


def test_signs_with_its_own_keys_or_else_the_stores(tool, glue, store, configure):
    assert rows(tool) == IDS
    assert_signed(
        glue.requests[-1], glue.url, Credentials("offline", "offline-secret"), "us-east-1"
    )

    own = {"access-key-id": "A", "secret-access-key": "B/+", "session-token": "C"}
    own = {f"glue.{key}": value for key, value in own.items()} | {"glue.region": "eu-west-1"}
    assert rows(tool, **own) == IDS
    assert_signed(glue.requests[-1], glue.url, Credentials("A", "B/+", "C"), "eu-west-1")
    assert "Credential=offline/" in store.requests[-1].headers["authorization"]

    configure("[profile work]\naws_access_key_id = P\naws_secret_access_key = Q\n")
    assert rows(tool, **{"glue.profile-name": "work", "anonymous": True}) == IDS
    assert_signed(glue.requests[-1], glue.url, Credentials("P", "Q"), "us-east-1")
    assert "authorization" not in store.requests[-1].headers


def test_sends_no_token_and_echoes_no_secret(tool, glue, monkeypatch):
    monkeypatch.setenv("LAKESCAN_CATALOG_TOKEN", "for-another-catalog")
    glue.handle = lambda request: complaint("InvalidSignatureException", "token sesame-sesame")
    message = failure(
        tool, aws_access_key_id="A", aws_secret_access_key="B", aws_token="sesame-sesame"
    )
    assert "access denied" in message
    assert "sesame" not in message
    assert "for-another-catalog" not in str(glue.requests[-1].headers)


def test_needs_a_region_and_credentials(tool, glue, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    assert "no AWS credentials" in failure(tool)
    monkeypatch.delenv("AWS_REGION")
    assert "set glue.region" in failure(tool)
    assert not glue.requests


def test_follows_pages(tool, glue, bucket):
    record = records.table("parts", "s3://lake/p", keys={"n": "int"})
    glue.handle.tables |= {("sales", "parts"): record, ("staff", "ids"): {"Name": "ids"}}
    glue.handle.tables["sales", "view"] = {"Name": "view", "TableType": "VIRTUAL_VIEW"}
    glue.handle.tables["secret", "x"] = {"Name": "x"}
    for number in range(3):
        (bucket / f"p{number}").mkdir()
        write_ids(bucket, f"p{number}/a")
        glue.handle.partitions.append(
            records.partition(record, f"s3://lake/p{number}", str(number))
        )
    assert rows(tool, "sales.parts", **{"glue.id": "123"})["n"].to_pylist() == sorted([0, 1, 2] * 3)
    assert all(asked["CatalogId"] == "123" for _, asked in glue.handle.calls)

    listed = cli.run(tool, "tables", "--catalog=glue", "--format=jsonl")
    names = [json.loads(line)["identifier"] for line in listed.output.splitlines()]
    assert names == ["sales.ids", "sales.parts", "staff.ids"]
    assert "the namespace secret are left out" in listed.messages
    assert cli.run(tool, "tables", "secret", "--catalog=glue").status == 1


def test_follows_a_link_within_its_region(tool, glue):
    target = {"CatalogId": "456", "DatabaseName": "sales", "Name": "ids"}
    glue.handle.tables["mine", "near"] = {"Name": "near", "TargetTable": target}
    glue.handle.tables["mine", "far"] = {"Name": "far", "TargetTable": target | {"Region": "x-1"}}
    assert rows(tool, "mine.near") == IDS
    assert glue.handle.calls[-1] == ("GetTable", target)
    assert "glue.region=x-1" in failure(tool, "mine.far")


def test_waits_when_throttled(tool, glue):
    answer, first = glue.handle, [complaint("ThrottlingException")]
    glue.handle = lambda request: first.pop() if first else answer(request)
    assert rows(tool) == IDS


def test_names_lake_formation_beside_a_denial(tool, glue, store):
    glue.handle.tables["sales", "ids"]["IsRegisteredWithLakeFormation"] = True
    store.handle = lambda request: json_reply({}, 403)
    assert "Lake Formation" in failure(tool)
    glue.handle.tables["sales", "ids"]["TableType"] = "GOVERNED"
    assert "governed tables are not supported" in failure(tool)


def test_a_column_in_both_lists_is_the_partitions(tool, glue):
    record = records.table("ids", "s3://lake/t", {"N": "string", "id": "bigint"}, keys={"n": "int"})
    glue.handle.tables["sales", "ids"] = record
    glue.handle.partitions = [records.partition(record, "s3://lake/t", "7")]
    assert rows(tool).to_pydict() == {"id": [1, 2, 3], "n": [7, 7, 7]}


@pytest.mark.parametrize(
    ("kind", "described"),
    [
        (
            " ARRAY < Struct<a b:int, `x``,y` : decimal ( 5 )> > ",
            "list<struct<a b: int32, x`,y: decimal(5,0)>>",
        ),
        (
            "struct<a:double precision NOT NULL COMMENT 'it\\'s <,',b:void>",
            "struct<a: double, b: null>",
        ),
        ("map<char(2),timestamp with local time zone>", "map<char(2), timestamptz(6)>"),
        *[(kind, None) for kind in ("", "array<int", "decimal(39,0)", "int x", "array<" * 9999)],
    ],
    ids=lambda value: str(value)[:20],
)
def test_types_as_they_are_typed(tool, glue, kind, described):
    glue.handle.tables["sales", "ids"] = records.table(
        "ids", "s3://lake/t", {"id": "long", "x": kind}
    )
    if described:
        assert cli.listing(tool, "schema", "sales.ids", catalog="glue")[1]["type"] == described
    else:
        assert "is not supported" in failure(tool)
    assert remote.rows(tool, "sales.ids", {}, "--catalog=glue", "--columns=id") == IDS


def page_of(location, *values):
    return {"Partitions": [{"Values": values, "StorageDescriptor": {"Location": location}}]}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({}, "not a page"),
        ({"Partitions": [], "NextToken": 1}, "not a page"),
        ({"Partitions": [], "NextToken": "again"}, "page"),
        ({"Partitions": [{"Values": ["1"]}]}, "no location"),
        (page_of("s3://lake/t"), "one value"),
        (page_of("s3://lake/t", "x"), "'x'"),
        (page_of("/", "1"), "no location"),
        (page_of("/tmp", "1"), "local file"),
        (page_of("hdfs://n/t", "1"), "hdfs"),
    ],
)
def test_bad_partitions_are_errors(tool, glue, reply, words):
    record = records.table("ids", "s3://lake/t", keys={"n": "int"})
    glue.handle = lambda request: json_reply(reply | {"Table": record})
    assert words in failure(tool)
