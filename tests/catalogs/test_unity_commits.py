"""Catalog-managed Delta tables on a mock store, with logs and replies that a real server's test
cannot arrange."""

import json

import pytest
from support import cli, remote
from support.delta_log import add_of, lines
from support.mock_server import json_reply
from support.mock_store import is_listing
from support.unity import LATEST, ManagedCopy, MockUnity, by_id, rows_at, time_of, write_history

NAME = "main.sales.orders"
WRONG = lines({"commitInfo": {"inCommitTimestamp": 1}}, add_of("never-ratified.parquet"))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return write_history(tmp_path_factory.mktemp("history"))


@pytest.fixture
def copy(history, bucket, store):
    return ManagedCopy(history, bucket / "orders")


@pytest.fixture
def unity(copy):
    """Only version 0 is published."""
    mock = MockUnity()
    properties = {"delta.feature.catalogManaged": "supported"}
    mock.add(NAME, "s3://lake/orders", table_type="MANAGED", properties=properties)
    mock.commits = [copy.stage(version) for version in range(1, LATEST + 1)]
    mock.latest = LATEST
    return mock


@pytest.fixture
def server(serve, unity):
    return serve(unity)


@pytest.fixture
def options(server):
    return {"catalog": server.url, "set": "type=unity"}


@pytest.fixture
def rows(tool, options):
    return lambda **more: by_id(cli.read(tool, NAME, **options, **more))


@pytest.fixture
def refusal(tool, options):
    return lambda **more: cli.refusal(tool, NAME, **options, **more)


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_the_catalogs_commits_win_and_their_folder_is_not_listed(
    history, copy, store, rows, engine
):
    copy.published(1).write_text(WRONG)
    copy.staged(2).with_name(f"{2:020}.{'f' * 36}.json").write_text(WRONG)
    assert rows(engine=engine) == rows_at(history, LATEST)
    listings = [request.query for request in store.requests if is_listing(request)]
    assert {(query["prefix"], query["delimiter"]) for query in listings} == {
        ("orders/_delta_log/", "/")
    }


def test_everything_above_the_latest_version_is_ignored(
    tool, history, copy, unity, store, options, rows, refusal
):
    copy.publish(1, 2, 3, 4)
    unity.commits, unity.latest = unity.commits[1:2], 2
    for ending in ("checkpoint.parquet", "crc"):
        copy.published(3, ending).write_text(WRONG)
    copy.published(1, f"{3:020}.compacted.json").write_text(WRONG)
    (copy.log / "_last_checkpoint").write_text('{"version": 3}')
    assert rows() == rows(as_of=time_of(9).isoformat()) == rows_at(history, 2)
    assert [row["id"] for row in rows(after=1)] == [6, 7, 8]
    assert [row["version"] for row in cli.listing(tool, "history", NAME, **options)] == [2, 1, 0]
    assert "version 3 does not exist; the table has versions 0 to 2" in refusal(at=3)
    assert "does not exist" in refusal(from_=3)
    assert not any(f"{3:020}" in request.path for request in store.requests)


@pytest.mark.parametrize("listed_from", [1, 3, 4])
def test_commits_follow_a_checkpoint(history, copy, unity, rows, listed_from):
    actions = [action for version in range(4) for action in copy.actions(version)]
    state = [action for action in actions if {"add", "protocol"} & action.keys()]
    state += [action for action in actions if "metaData" in action][-1:]
    checkpoint = copy.published(3, f"checkpoint.{'a' * 36}.json")
    checkpoint.write_text(lines({"checkpointMetadata": {"version": 3}}, *state))
    (copy.log / "_last_checkpoint").write_text('{"version": 3}')
    copy.published(0).unlink()
    unity.commits = unity.commits[listed_from - 1 :]
    assert rows() == rows_at(history, LATEST)
    assert rows(at=3) == rows_at(history, 3)


def test_a_commit_that_has_left_staging_is_read_where_it_was_published(
    history, copy, store, files, rows
):
    def publish_after_listing(request):
        reply = files(request)
        if is_listing(request):
            copy.publish(1, 2, 3, 4, 5)
            for version in range(1, LATEST + 1):
                copy.staged(version).unlink(missing_ok=True)
        return reply

    store.handle = publish_after_listing
    assert rows() == rows_at(history, LATEST)
    assert rows(as_of=time_of(2).isoformat()) == rows_at(history, 2)


def test_a_lost_commit_is_an_error(history, copy, unity, rows, refusal):
    copy.staged(5).unlink()
    assert f"{copy.staged(5).name}, is missing, and has not been published" in refusal()
    copy.published(5).write_text(WRONG)
    assert "the published commit of that version differs" in refusal()
    copy.published(5).unlink()
    del unity.commits[-1]
    assert "commit 5" in refusal()
    assert rows(at=4) == rows_at(history, 4)
    unity.latest = 4
    del unity.commits[1]
    assert "commit 2" in refusal()


def test_the_older_route_and_the_preview_feature(history, bucket, unity, server, rows):
    copy = ManagedCopy(history, bucket / "preview", feature="catalogOwned-preview")
    properties = {"delta.feature.catalogOwned-preview": "supported"}
    unity.add(NAME, "s3://lake/preview/", properties=properties)
    unity.commits = [copy.stage(version) for version in range(1, LATEST + 1)]
    unity.has_current_route = False
    assert rows() == rows_at(history, LATEST)
    bodies = [json.loads(each.body) for each in server.requests if each.path.endswith("commits")]
    assert [body["start_version"] for body in bodies] == [0, 3, 5]
    assert bodies[0]["table_uri"] == "s3://lake/preview/"
    unity.commits, unity.latest = [], -1
    assert rows() == rows_at(history, 0)


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"file-name": f"../{5:020}.json"}, "not the name of a staged commit"),
        ({"file-name": f"{5:020}.a/../../{0:020}.json"}, "not the name of a staged commit"),
        ({"file-name": f"{5:020}.a\0.json"}, "not the name of a staged commit"),
        ({"file-name": f"{4:020}.a.json"}, "not the name of a staged commit of version 5"),
        ({"file-name": None}, "not the name of a staged commit"),
        ({"file-size": "big"}, "no size"),
        ({"version": 6}, "no version from 0 to its latest, 5"),
        ({"version": 4, "file-name": f"{4:020}.a.json"}, "version 4 twice"),
    ],
)
def test_malformed_commits(unity, store, refusal, members, words):
    unity.commits[-1] |= members
    assert words in refusal()
    assert store.requests == []


@pytest.mark.parametrize("latest", [None, "5", -1, 2**63 - 1])
def test_a_malformed_latest_version(unity, refusal, latest):
    unity.latest = latest
    assert "no usable latest-table-version" in refusal()


def test_a_huge_latest_version(unity, refusal):
    unity.latest = 2**63 - 2
    assert f"commit {unity.latest}" in refusal()


def test_a_table_that_is_replaced_while_it_is_opened(unity, server, refusal):
    other = json_reply({"metadata": {"table-uuid": "another"}, "latest-table-version": 0})
    server.handle = lambda request: other if "/schemas/" in request.path else unity(request)
    assert "another table" in refusal()


def test_it_is_refused_without_the_catalogs_commits(tool, unity, refusal):
    message = remote.failure(tool, "s3://lake/orders")
    assert "catalog-managed" in message
    assert "--catalog URL --set type=unity" in message
    unity.tables[NAME]["properties"] = {}
    assert "catalog-managed" in refusal()
