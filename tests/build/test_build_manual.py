"""Runs the examples of the README and the manual as they are written, in a folder like a checkout.

The answers come from deltalake, or from the rows that the tables were built of.
"""

import csv
import io
import json
import os
import re
import runpy
import subprocess
from datetime import UTC, datetime

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from build_support import ROOT, output_of
from support import delta_log, iceberg_table
from support.mock_catalog import Catalog
from support.mock_server import Reply
from support.mock_store import is_listing, serve_file
from support.store_tables import write_catalog_table

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def commands(page):
    """The page's calls of the command."""
    lines = "".join(blocks(page, "sh")).splitlines()
    return [line for line in lines if line.startswith(("lakescan ", "build/lakescan "))]


@pytest.fixture(scope="module")
def checkout(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "build").mkdir()
    for path in [build / "lakescan", *build.glob("liblakescan.*")]:
        (folder / "build" / path.name).symlink_to(path)
    for name in ("include", "examples"):
        (folder / name).symlink_to(ROOT / name)
    runpy.run_path(str(ROOT / "scripts/demo.py"))["write_table"](folder / "build/demo/orders")
    return folder


@pytest.fixture(scope="module")
def orders(checkout):
    """From a version of the demo's table to its rows."""
    path = checkout / "build/demo/orders"
    return lambda version=None: pa.table(deltalake.DeltaTable(path, version).scan()).to_pylist()


@pytest.fixture
def shell(build):
    def run(command, folder):
        environment = os.environ | {"PATH": f"{build}:{os.environ['PATH']}"}
        done = subprocess.run(
            ["sh", "-ec", command], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        return done.stdout

    return run


def column(text, name="id"):
    return sorted(int(row[name]) for row in csv.DictReader(io.StringIO(text)))


def test_the_readme_s_commands(shell, checkout, orders):
    large, _, history = (shell(command, checkout) for command in commands("README.md"))
    assert column(large) == sorted(row["id"] for row in orders() if row["total"] > 1000)
    assert column((checkout / "orders.csv").read_text()) == sorted(row["id"] for row in orders(2))
    assert re.findall(r"^ *\d+ .*?(WRITE|DELETE)", history, re.M) == ["DELETE", *["WRITE"] * 4]


def write_sales(root, commits):
    """Commit n adds the id n. The first three are from before June 2024."""
    log = delta_log.Log(root)
    fields = [delta_log.field(name) for name in ("id", "total")]
    fields += [delta_log.field("day", "date"), delta_log.field("name", "string")]
    fields += [delta_log.field("address", delta_log.struct(delta_log.field("city", "string")))]
    feed = {"delta.enableChangeDataFeed": "true"}
    start = [delta_log.legacy_protocol(1, 4), delta_log.metadata(*fields, properties=feed)]
    adds = []
    for n in range(commits):
        row = {"id": n, "total": 3 * n, "day": datetime(2021 + n % 5, 1, 1).date()}
        row |= {"name": "AB"[n % 2] + "x", "address": {"city": f"city {n}"}}
        adds.append(log.add(pa.Table.from_pylist([row])))
        time = datetime(2024, 5 if n < 3 else 7, 1, 0, n, tzinfo=UTC)
        log.commit(*start * (n == 0), adds[-1], time=time)
    return log, adds


def test_the_command_line_s_page(shell, tmp_path):
    write_sales(tmp_path / "sales", 44)
    # The Python package's tests run the later ones, which need DuckDB.
    large, _, changes, help_text = (shell(line, tmp_path) for line in commands("docs/cli.md")[:4])
    assert column(large) == list(range(34, 44))
    assert "city 34" in large
    assert column((tmp_path / "june.csv").read_text()) == [0, 1, 2]
    assert [json.loads(line)["id"] for line in changes.splitlines()] == [42, 43]
    assert "lakescan history" in help_text


def test_the_filters_page(shell, tmp_path):
    write_sales(tmp_path / "TABLE", 10)
    (command,) = commands("docs/filters.md")
    assert column(shell(command, tmp_path)) == [4, 8]


def test_the_delta_page(shell, tmp_path):
    log, adds = write_sales(tmp_path / "orders", 12)
    for version in range(12, 42):
        log.commit(*[delta_log.remove(adds[version % 10])] * (version in (15, 23)))
    log.commit(adds[5])
    deleted, appended = (shell(command, tmp_path) for command in commands("docs/delta.md"))
    assert (column(deleted), column(deleted, "_commit_version")) == ([5], [15])
    assert column(appended) == [5]


def test_the_iceberg_page(shell, tmp_path):
    table = iceberg_table.Table(tmp_path / "orders")
    first = table.data([1, 2])
    table.commit(first)
    table.commit(removed=[first])
    table.commit(table.data([3]))
    table.metadata["refs"] = {"last_export": {"snapshot-id": 2, "type": "tag"}}
    snapshots = table.metadata["snapshots"]
    snapshots[0]["snapshot-id"] = snapshots[1]["parent-snapshot-id"] = 5183094718239471102
    table.save().rename(table.root / "metadata/00012-5f0e.metadata.json")
    named, guessed, *ranges = commands("docs/iceberg.md")
    assert [column(shell(command, tmp_path)) for command in (named, guessed)] == [[3], [3]]
    table.save()
    (table.root / "metadata/00012-5f0e.metadata.json").unlink()
    assert [column(shell(command, tmp_path)) for command in ranges] == [[1, 2], [3]]


def test_the_folders_page(shell, tmp_path):
    for number, folder in enumerate(["2022/city=Oslo", "2023/city=Rome", "2024/city=Oslo"]):
        (tmp_path / f"events/year={folder}").mkdir(parents=True)
        pq.write_table(pa.table({"id": [number]}), tmp_path / f"events/year={folder}/a.parquet")
    lines = commands("docs/folders.md")
    assert [column(shell(line, tmp_path)) for line in lines] == [[2], [1, 2]]


def test_the_storage_pages(shell, serve, store, bucket, tmp_path, monkeypatch):
    """Each cloud and the catalog are mocks on loopback."""
    pq.write_table(pa.table({"id": [4, 5]}), bucket / "sales")

    def lone_file(no_entries):
        return serve(
            lambda request: (
                Reply(200, no_entries)
                if is_listing(request)
                else serve_file(bucket / "sales", request)
            )
        )

    azure, google = lone_file(b"<EnumerationResults/>"), lone_file(b'{"kind": "storage#objects"}')
    catalog = Catalog("reader:hush")
    catalog.add(("sales", "orders"), *write_catalog_table(bucket / "t", "s3://lake/t"))
    example, rest = "https://example.com/iceberg", serve(catalog)
    keys = tmp_path / "credentials"
    keys.write_text("[analyst]\naws_access_key_id = analyst-key\naws_secret_access_key = x\n")
    variables = {"AZURE_STORAGE_ENDPOINT": azure.url, "GOOGLE_BASE_URL": google.url}
    (configuration,) = blocks("docs/catalogs.md", "yaml")
    (tmp_path / ".pyiceberg.yaml").write_text(configuration.replace(example, rest.url))
    variables |= {"AWS_SHARED_CREDENTIALS_FILE": str(keys), "PYICEBERG_HOME": str(tmp_path)}
    variables |= {"PYICEBERG_CATALOG__PROD__CREDENTIAL": "reader:hush"}
    for name, value in (
        variables | {"SAS": "sv=1&sig=signed", "ID": "reader", "SECRET": "hush"}
    ).items():
        monkeypatch.setenv(name, value)

    lines = [
        line.replace(example, rest.url)
        for line in [*commands("docs/storage.md"), *commands("docs/catalogs.md")]
    ]
    assert not any("https:" in line for line in lines)
    assert "orders" in str(shell(lines.pop(3), tmp_path))
    assert [column(shell(line, tmp_path)) for line in lines] == [[4, 5]] * 3 + [[0, 1, 2]] * 2
    assert "Credential=analyst-key/" in store.requests[0].headers["authorization"]
    assert {request.query.get("sig") for request in azure.requests} == {"signed"}
    assert {request.headers.get("authorization") for request in google.requests} == {None}


def test_both_ways_of_linking(shell, checkout, orders):
    (block,) = (block for block in blocks("docs/development.md", "sh") if "sum_column" in block)
    ids = [row["id"] for row in orders() if row["quantity"] == 4]
    for command in block.split("\n\n"):
        run = "./a.out build/demo/orders id 'quantity = 4' && rm a.out"
        assert shell(f"{command}\n{run}", checkout) == f"rows: {len(ids)}\nsum: {sum(ids)}\n"


def test_the_c_examples(shell, checkout, orders):
    (checkout / "c_api.inc").write_text("".join(blocks("docs/c-api.md", "c")))
    (checkout / "readme.inc").write_text("".join(blocks("README.md", "c")))
    flags = "-std=c11 -Wall -Wextra -Werror -I. -Iinclude -Lbuild -llakescan -Wl,-rpath,$PWD/build"
    printed = shell(f"cc '{ROOT}/tests/build/manual.c' {flags} -o manual && ./manual", checkout)
    europe = sum(row["region"] == "europe" for row in orders())
    large = sum(row["total"] > 1000 for row in orders())
    assert printed == f"{europe} {large} {large} {large}\n"


def test_every_make_target_that_is_named_exists():
    text = "".join(page.read_text() for page in PAGES)
    # Only code counts, since a line of prose may also begin with the verb.
    code = "\n".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))
    named = set(re.findall(r"(?:^|`|sudo )make ([a-z][a-z-]*)", code, re.M))
    rules = output_of("cat", ROOT / "Makefile", *ROOT.glob("make/*.mk"))
    assert {"demo", "test"} <= named <= set(re.findall(r"^([a-z-]+):", rules, re.M))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
