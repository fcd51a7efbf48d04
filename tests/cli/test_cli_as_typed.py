"""Paths and times in the forms that people type, for each table format."""

import datetime
from urllib.parse import quote

import pytest
from support import cli, delta_log, hudi_table, iceberg_table

NAME = "my täble 100%"
DAYS = [datetime.datetime(2024, 1, day, 12, tzinfo=datetime.UTC) for day in (1, 2, 3)]


def write_delta(root):
    log = delta_log.Log(root)
    for number, day in enumerate(DAYS):
        first = [] if number else [delta_log.protocol(), delta_log.metadata()]
        log.commit(*first, log.add_ids(number), time=day)


def write_iceberg(root):
    table = iceberg_table.Table(root)
    for number, day in enumerate(DAYS):
        table.commit(table.data([number]))
        for entries in (table.metadata["snapshots"], table.metadata["snapshot-log"]):
            entries[-1]["timestamp-ms"] = int(day.timestamp()) * 1000
    table.save()


def write_hudi(root):
    table = hudi_table.Table(root)
    for number, day in enumerate(DAYS):
        table.clock = day - datetime.timedelta(seconds=1)
        table.insert([(number, 0, "")], f"f{number}-0")


@pytest.fixture(scope="module", params=[write_delta, write_iceberg, write_hudi])
def root(request, tmp_path_factory):
    """Its commits, at noon on three days, add the ids 0, 1 and 2."""
    path = tmp_path_factory.mktemp("typed") / NAME
    request.param(path)
    return path


def ids(tool, location, **options):
    return sorted(cli.read(tool, location, columns="id", **options)["id"].to_pylist())


def test_paths(tool, root, monkeypatch):
    monkeypatch.chdir(root.parent)
    encoded = quote(str(root))
    plain = [NAME, f"{NAME}/", f"./{NAME}//", f"{NAME}/.", f"../{root.parent.name}/{NAME}", root]
    urls = [f"file://{encoded}", f"file:{encoded}/", f"FILE://localhost{encoded}", f"file://{root}"]
    for location in plain + urls:
        assert ids(tool, location) == [0, 1, 2], location
    monkeypatch.chdir(root)
    assert ids(tool, ".") == [0, 1, 2]


def test_a_file_url_that_lacks_a_slash(tool, root):
    assert "a path needs file:///" in cli.refusal(tool, f"file:/{root}")


@pytest.mark.parametrize(
    ("time", "commits"),
    [
        ("2024-01-02", 1),
        ("2024-01-03", 2),
        ("2024-01-02 12:00", 2),
        ("2024-01-02T12:00:00", 2),
        ("2024-01-02 11:59:59.999", 1),
        ("2024-01-02T12:00:00Z", 2),
        ("2024-01-02T12:30:00+01:00", 1),
        ("2024-01-02 07:00:00-0500", 2),
        ("2024-01-02 12:00:00+00", 2),
    ],
)
def test_times(tool, root, time, commits):
    assert ids(tool, root, as_of=time) == list(range(commits))


@pytest.mark.parametrize("time", ["2024-02-30", "01/02/2024", "2024-01-02T25:00"])
def test_what_is_no_time_is_a_wrong_call(tool, root, time):
    assert time in cli.refusal(tool, root, as_of=time, status=2)
