"""Catalogs by name. pyiceberg itself says which one each set-up means."""

import base64
import re

import pyiceberg.catalog
import pytest
from pyiceberg.utils.config import Config
from support import cli
from support.mock_server import json_reply
from support.sql_catalog import add_table, create, ids, refusal, tables

NAMES = ["lake", "Lake", "default", "my-lake"]


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    """Two databases. The one row of sales.orders tells the database and the catalog in it."""
    folder = tmp_path_factory.mktemp("configured")
    urls = {key: f"sqlite:///{folder}/{key}.db" for key in "ab"}
    for tens, (key, url) in enumerate(urls.items()):
        for ones, name in enumerate(NAMES):
            catalog = create(url, folder / f"{key}{ones}", name)
            add_table(catalog, ("sales", "orders"), [10 * tens + ones])
    return urls


@pytest.fixture
def set_up(urls, tmp_path, monkeypatch):
    """Writes files by their folder's name, and sets variables. {a} and {b} are the databases."""
    for folder in ("own", "home", "working"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("PYICEBERG_HOME", str(tmp_path / "own"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "working")

    def apply(**parts):
        for place, text in parts.items():
            filled = text.replace("{a}", urls["a"]).replace("{b}", urls["b"])
            if (tmp_path / place).is_dir():
                (tmp_path / place / ".pyiceberg.yaml").write_bytes(filled.encode())
            else:
                monkeypatch.setenv(place, filled)

    return apply


def lake(*lines, name="lake"):
    return f"catalog:\n  {name}:\n" + "".join(f"    {line}\n" for line in lines)


A, B = lake("uri: {a}"), lake("uri: {b}")
URI = "PYICEBERG_CATALOG__LAKE__URI"
WORDY = """\
# Our catalogs
max-workers: 4
CATALOG:
  other:
    type: dynamodb
  LAKE:   # the main one
    Type: SQL
    URI: '{b}'
    init_catalog_tables: "false"
    py-io-impl: pyiceberg.io.pyarrow.PyArrowFileIO
    s3.region:
    team: données
    nested:
      uri: {a}
"""
SET_UPS = {
    "own folder first": ("lake", {"own": A, "home": B, "working": B}),
    "home second": ("lake", {"home": B, "working": A}),
    "working folder last": ("lake", {"working": B}),
    "case, quotes and unknown keys": ("lake", {"own": WORDY}),
    "BOM and CRLF": ("lake", {"own": "\ufeff" + WORDY.replace("\n", "\r\n")}),
    "name keeps its case in SQL": ("Lake", {"own": A}),
    "variables alone": ("lake", {URI: "{b}"}),
    "variable in lower case": ("lake", {URI.lower(): "{b}"}),
    "variable over file": ("lake", {"own": A, URI: "{b}"}),
    "variable beside file": ("lake", {"own": lake("type: sql"), URI: "{b}"}),
    "variable over a refused value": (
        "lake",
        {"own": lake("type: dynamodb", "uri: {a}"), "PYICEBERG_CATALOG__LAKE__TYPE": "sql"},
    ),
    "empty variable": (
        "lake",
        {"own": lake("type: rest", "uri: {a}"), "PYICEBERG_CATALOG__LAKE__TYPE": ""},
    ),
    "underscore is a hyphen": ("my-lake", {"PYICEBERG_CATALOG__MY_LAKE__URI": "{b}"}),
    "default": ("", {"own": lake("uri: {b}", name="default")}),
    "default-catalog": ("", {"own": "default-catalog: Lake\n" + A}),
    "default by variable": (
        "",
        {"own": "default-catalog: other\n" + B, "PYICEBERG_DEFAULT_CATALOG": "lake"},
    ),
}


@pytest.mark.parametrize("case", SET_UPS)
def test_opens_the_catalog_that_pyiceberg_does(tool, set_up, monkeypatch, case):
    name, parts = SET_UPS[case]
    set_up(**parts)
    monkeypatch.setattr(pyiceberg.catalog, "_ENV_CONFIG", Config())
    table = pyiceberg.catalog.load_catalog(name or None).load_table("sales.orders")
    assert ids(tool, name, "sales.orders") == table.scan().to_arrow()["id"].to_pylist()


def test_passes_over_an_empty_file(tool, set_up):
    set_up(own="# nothing yet\n", home="", working=B)
    assert ids(tool, "lake", "sales.orders") == [10]


def test_settings_win(tool, set_up, urls):
    set_up(own=lake("type: bigquery"), **{URI: "{a}"})
    settings = {"type": "sql", "uri": urls["b"], "catalog_name": "default"}
    assert ids(tool, "lake", "sales.orders", **settings) == [12]


def test_takes_pyicebergs_own_class(tool, set_up):
    set_up(own=lake("py-catalog-impl: pyiceberg.catalog.sql.SqlCatalog", "uri: {b}"))
    assert ids(tool, "lake", "sales.orders") == [10]


def test_verbose_names_the_file(tool, set_up, tmp_path):
    set_up(home=A, **{URI: "{b}"})
    arguments = "count", "sales.orders", "--catalog=lake"
    assert cli.run(tool, *arguments).messages == ""
    assert cli.run(tool, *arguments, "--verbose").messages == (
        f"lakescan: note: using the catalog 'lake' in {tmp_path}/home/.pyiceberg.yaml "
        "and PYICEBERG_CATALOG__ variables\n"
    )


@pytest.mark.parametrize(
    ("name", "parts", "expected"),
    [
        ("lakke", {"own": A}, r"'lakke' is configured in \S+/own/.pyice.*did you mean 'lake'\?"),
        ("my_lake", {"PYICEBERG_CATALOG__MY_LAKE__URI": "{a}"}, r"did you mean 'my-lake'\?"),
        ("gleu", {}, r"yaml in \S+/own, \S+/home, \S+/working, or by .*did you mean 'glue'"),
        ("", {"own": A}, "no catalog 'default' is configured.*these are: lake$"),
        ("lake", {"own": "max-workers: 4", "home": A}, "no catalog 'lake' is configured"),
        ("hunter2@127.0.0.1/lake", {"own": A}, "is no URL"),
        ("me:hunter2@127.0.0.1/lake", {"own": A}, "a catalog is glue, or"),
        ("lake", {"own": lake("warehouse: w")}, "'lake' in .*yaml has no uri"),
        ("lake", {"own": lake("uri: mysql://me:hunter2@127.0.0.1")}, "yaml: a catalog is glue"),
        ("lake", {"own": lake("type: dynamodb")}, "the type dynamodb is not supported"),
        ("lake", {"own": A + "    py-catalog-impl: our.Own"}, "py-catalog-impl is our.Own"),
        ("lake", {"own": A + "    scan-planning-mode: server"}, "scan-planning-mode can only"),
        ("lake", {"own": A + "    ssl:\n      client:\n        cert: c"}, "ssl.client.cert is not"),
        ("lake", {"working": A + "    aws_config_file: c"}, "no key of pyiceberg's"),
        ("lake", {"working": A + "    aws-web-identity-token-file: c"}, "no key of pyiceberg's"),
        (
            "lake",
            {"own": A, "PYICEBERG_CATALOG__LAKE__S3__ANONYMOUS": "hunter2"},
            "in PYICEBERG_CATALOG__LAKE__S3__ANONYMOUS: s3.anonymous must be true or false",
        ),
        ("lake", {"own": lake("uri: {a}", "\ttoken: hunter2")}, r"\.yaml: line 4: "),
        ("lake", {"own": A + "  lake:\n    uri: {b}"}, "'lake' is there twice"),
        ("lake", {"own": "a: &a x\n" + lake("uri: *a")}, "line 4: aliases are not supported"),
        ("lake", {"own": A + "---\n" + B}, "a second document"),
        ("lake", {"own": "[" * 100_000}, "nested too deeply"),
        ("lake", {"own": "#" * (2 << 20)}, "larger than 1 MiB"),
        ("lake", {"own": lake('uri: "a\\0b"')}, "zero byte"),
        ("lake", {"own": "\0"}, "byte 0: control characters"),
        ("lake", {"own": "[a]: b"}, "a key is not plain text"),
        ("lake", {"own": "hunter2"}, "the document must be a map"),
        ("lake", {"own": "catalog:\n  - lake"}, "catalog must be a map"),
        ("lake", {"own": "catalog:\n  lake: hunter2"}, "'lake' must be a map"),
    ],
    ids=lambda value: "",  # The messages show the folder, which is named after these.
)
def test_refuses_by_name(tool, set_up, name, parts, expected):
    set_up(**parts)
    message = refusal(tool, name)
    assert re.search(expected, message)
    assert "hunter2" not in message


def test_headers_merge_one_by_one(tool, rest, set_up):
    lines = "header.X-File: file", "header.X-Variable: file", "header.X-User: file"
    set_up(
        own=lake(f"uri: {rest.url}", "credential: reader:catalog-secret", *lines),
        PYICEBERG_CATALOG__LAKE__HEADER__X_VARIABLE="variable",
    )
    assert ids(tool, "lake", "sales.orders", **{"header.X-USER": "user"})
    headers = rest.requests[-1].headers
    for source in ("file", "variable", "user"):
        assert headers[f"x-{source}"] == source


def test_a_nested_map_signs_in(tool, rest, catalog, set_up):
    catalog.credential = None
    auth = "auth:", "  type: basic", "  basic:", "    username: me", "    password: 'a: b'"
    set_up(own=lake(f"uri: {rest.url}", *auth))
    assert ids(tool, "lake", "sales.orders")
    expected = base64.b64encode(b"me:a: b").decode()
    assert rest.requests[-1].headers["authorization"] == f"Basic {expected}"


def identity(prefix, name):
    keys = {"access-key-id": name, "secret-access-key": "x", "region": f"{name}-1"}
    return {f"{prefix}.{key}": value for key, value in keys.items()}


def signer(server):
    """The key and the region of the last request."""
    header = server.requests[-1].headers["authorization"]
    return " ".join(re.search(r"Credential=(\w+)/\d+/([\w-]+)/", header).groups())


CLIENT, S3 = identity("client", "client"), identity("s3", "store")


@pytest.mark.parametrize(
    ("configured", "given", "of_catalog", "of_store"),
    [
        (CLIENT, {}, "client client-1", "client client-1"),
        (CLIENT | S3, {}, "client client-1", "store store-1"),
        (S3 | CLIENT, {}, "client client-1", "store store-1"),
        (S3, {}, "offline us-east-1", "store store-1"),
        (CLIENT, identity("s3", "user"), "client client-1", "user user-1"),
        (CLIENT, identity("client", "user"), "user user-1", "user user-1"),
        (S3, {"s3.secret-access-key": "y"}, "offline us-east-1", "store store-1"),
    ],
)
def test_the_catalog_and_the_store_each_have_their_identity(
    tool, rest, catalog, store, set_up, configured, given, of_catalog, of_store
):
    catalog.credential = None
    lines = [f"{key}: {value}" for key, value in configured.items()]
    set_up(own=lake(f"uri: {rest.url}", "rest.sigv4-enabled: true", *lines))
    assert ids(tool, "lake", "sales.orders", **given)
    assert (signer(rest), signer(store)) == (of_catalog, of_store)


def test_a_general_setting_replaces_a_particular_key(tool, rest, store, set_up):
    lines = "credential: reader:catalog-secret", f"s3.endpoint: {rest.url}"
    set_up(own=lake(f"uri: {rest.url}", *lines))
    assert ids(tool, "lake", "sales.orders", endpoint=store.url)
    assert store.requests


@pytest.mark.parametrize(("name", "line"), [("lake", "type: glue"), ("glue", "glue.id: '1'")])
def test_glue_needs_no_uri(tool, serve, set_up, name, line):
    glue = serve(lambda request: json_reply({"TableList": [{"Name": "orders"}]}))
    keys = CLIENT | S3 | {"glue.endpoint": glue.url, "glue.region": "glue-1"}
    set_up(own=lake(line, *(f"{key}: {value}" for key, value in keys.items()), name=name))
    assert tables(tool, name, "sales") == ["sales.orders"]
    assert signer(glue) == "client glue-1"


def test_a_catalog_that_is_named_glue_may_be_of_another_kind(tool, set_up):
    set_up(own=lake("uri: {b}", "catalog_name: lake", name="glue"))
    assert ids(tool, "glue", "sales.orders") == [10]
