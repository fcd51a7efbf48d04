"""Finding the current metadata file in a folder, and the table's format."""

import gzip
import json
import os
import shlex
import shutil
import subprocess

import cramjam
import pytest
from support import cli, delta_log, hudi_table
from support.iceberg_table import Table


@pytest.fixture
def place(table):
    """Writes metadata files. The one with `rows=n` has the rows 1 to n."""
    for row in (1, 2, 3):
        table.commit(table.data([row]))
    folder = table.root / "metadata"
    for name in ("v1.metadata.json", "version-hint.text"):
        (folder / name).unlink()
    times = {}

    def write(stem, rows, *log, pack=bytes, ending=".metadata.json", **members):
        times[stem] = len(times) + 1
        entries = [
            {"metadata-file": f"s3://b/t/metadata/{old}.metadata.json", "timestamp-ms": times[old]}
            for old in log
        ]
        own = {"current-snapshot-id": rows, "last-updated-ms": times[stem], "metadata-log": entries}
        path = folder / f"{stem}{ending}"
        path.write_bytes(pack(json.dumps(table.metadata | own | members).encode()))
        return path

    return write


def hint(table, text):
    (table.root / "metadata" / "version-hint.text").write_text(text)


def counts_of_commands(tool, message):
    """Runs each command of a message in a shell, but for the catalog's, and counts its rows."""
    commands = [line for line in message.splitlines()[1:] if "--catalog" not in line]
    path = {"PATH": f"{tool.parent}:{os.environ['PATH']}"}
    return [
        len(
            subprocess.check_output(
                f"{command} --format jsonl", shell=True, env=os.environ | path
            ).splitlines()
        )
        for command in commands
    ]


def test_hadoops_names_need_no_hint(place, table, expect):
    place("v9", 1)
    place("v10", 2)
    assert not expect([1, 2]).warnings
    hint(table, "9")
    expect([1, 2])


def test_a_catalogs_newest_file_is_read_only_on_request(tool, place, table, expect, monkeypatch):
    committed = place("00009-b", 1)
    place("00010-a", 2, "00009-b")
    expect([1], location=committed)
    expect([1, 2], guess_latest=True)
    root = table.root.rename(table.root.with_name("it's $HOME"))
    message = cli.refusal(tool, root)
    assert "--catalog" in message
    assert counts_of_commands(tool, message) == [2, 2]
    assert shlex.split(message.splitlines()[1])[-1] == f"{root}/metadata/00010-a.metadata.json"
    monkeypatch.setenv("LAKESCAN_GUESS_LATEST", "true")
    expect([1, 2], location=root)
    assert cli.run(tool, "count", root, "--set=guess_latest=false").status == 1


@pytest.mark.parametrize("text", ["2", "00002-a\r\n", "00002-a.metadata.json", "\ufeff2"])
def test_a_hint_confirms_until_a_later_file_outdates_it(place, table, expect, refuse, text):
    place("00001-a", 1)
    place("00002-a", 2, "00001-a")
    hint(table, text)
    expect([1, 2])
    place("00003-a", 3, "00001-a", "00002-a")
    refuse("--guess-latest", "00003-a")


def test_a_hint_that_names_a_missing_file(place, table, expect, refuse):
    place("v1", 1)
    hint(table, "2")
    refuse("hint", "missing", "--guess-latest")
    expect([1], guess_latest=True)


def test_a_hadoop_table_that_a_catalog_took_over(place, table, expect, refuse):
    place("v7", 1)
    hint(table, "7")
    place("00000-a", 1, "v7")
    place("00001-a", 2, "00000-a")
    refuse("--guess-latest", "00001-a")
    expect([1, 2], guess_latest=True)


@pytest.mark.parametrize("first", [0, 6])
def test_a_numbering_that_started_again(place, expect, first):
    previous = []
    for stem in [*(f"{n:05}-old" for n in range(first, 9)), "00000-new", "00001-new"]:
        place(stem, 1, *previous)
        previous = [stem]
    place("00002-new", 2, *previous)
    expect([1, 2], guess_latest=True)


def place_line(place, stems, previous=(), **members):
    """The log of each file names only the one before it. Only the last has the row 2."""
    for stem in stems:
        place(stem, 2 if stem == stems[-1] else 1, *previous, **members)
        previous = [stem]


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_new_line_that_ends_just_below_an_old_one(place, table, expect, refuse, length):
    old = [f"{n:05}-old" for n in range(length, 9)]
    place_line(place, old, **{"current-snapshot-id": 3})
    place_line(place, [f"{n:05}-new" for n in range(length)], old[-1:])
    hint(table, old[-1])
    refuse(f"{length - 1:05}-new")
    expect([1, 2], guess_latest=True)


def test_a_hint_that_a_new_line_of_the_same_length_outdates(place, table, expect, refuse):
    place_line(place, ["00000-old", "00001-old"], **{"current-snapshot-id": 3})
    place_line(place, ["00000-new", "00001-new"], ["00001-old"])
    hint(table, "00001-old")
    refuse("00001-new")
    expect([1, 2], guess_latest=True)


def test_a_new_line_that_ends_below_a_failed_commit(place, expect):
    old = [f"{n:05}-old" for n in range(6)]
    place_line(place, old[:2])
    place("00002-failed", 3, old[1])
    place_line(place, old[2:], old[1:2], **{"current-snapshot-id": 3})
    place_line(place, ["00000-new", "00001-new"], old[-1:])
    expect([1, 2], guess_latest=True)


def test_a_numbering_that_started_again_after_hadoops(place, expect):
    place_line(place, ["v1", "00000-old", "00001-old"], **{"current-snapshot-id": 3})
    place("00000-new", 2, "00001-old")
    expect([1, 2], guess_latest=True)


def test_a_failed_commit_that_the_table_has_passed(place, expect):
    place("00001-a", 1)
    place("00002-a", 1, "00001-a")
    place("00002-failed", 3, "00001-a")
    place("00003-a", 2, "00001-a", "00002-a")
    expect([1, 2], guess_latest=True)


def test_two_commits_of_the_highest_number(tool, place, table, expect):
    place("00001-a", 1)
    place("00002-a", 2, "00001-a")
    place("00002-b", 3, "00001-a")
    assert counts_of_commands(tool, cli.refusal(tool, table.root, guess_latest=True)) == [3, 2]
    hint(table, "00002-a")
    expect([1, 2])


@pytest.mark.parametrize(("old", "new"), [("00004-a", "00001-b"), ("v4", "v1"), ("v1", "00000-b")])
def test_a_table_that_was_dropped_and_made_again(tool, place, table, expect, old, new):
    place(old, 3, **{"table-uuid": "dropped"})
    place(new, 1)
    message = cli.refusal(tool, table.root, guess_latest=True)
    assert "dropped" in message
    assert counts_of_commands(tool, message) == [1, 3]
    hint(table, new)
    expect([1])


def test_a_half_written_newest_file(place, table, refuse):
    place("00001-a", 1)
    place("00002-a", 2, "00001-a", pack=lambda text: text[:50])
    refuse("00002-a", "earlier metadata file", guess_latest=True)


def test_a_long_history_is_not_read_through(tool, place, table):
    stems = [f"{n:05}-a" for n in range(300)]
    for n, stem in enumerate(stems):
        newest = place(stem, 1, *stems[max(n - 10, 0) : n])
    by_name = cli.scan(tool, newest).metrics["bytes_read"]
    guessed = cli.scan(tool, table.root, guess_latest=True).metrics["bytes_read"]
    assert guessed <= by_name + newest.stat().st_size


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        (".gz.metadata.json", gzip.compress),
        (".metadata.json.gz", gzip.compress),
        (".gzip.metadata.json", gzip.compress),
        (".zstd.metadata.json", lambda text: bytes(cramjam.zstd.compress(text))),
    ],
)
def test_compressed_metadata(place, expect, ending, pack):
    place("v1", 1)
    place("v2", 2, ending=ending, pack=pack)
    expect([1, 2])


def test_a_newest_file_in_an_unknown_codec_is_not_passed_over(place, refuse):
    place("v1", 1)
    place("v2", 2, ending=".lz4.metadata.json", pack=lambda text: bytes(cramjam.lz4.compress(text)))
    refuse("v2.lz4")


def add_delta(root, configuration=None):
    log = delta_log.Log(root)
    created = delta_log.legacy_protocol(1, 2), delta_log.metadata(properties=configuration)
    log.commit(*created, log.add_ids(7))
    return log


def test_a_folder_of_two_formats(tool, place, table):
    place("00001-a", 2)
    add_delta(table.root)
    message = cli.refusal(tool, table.root)
    assert "--table-format" in message
    assert counts_of_commands(tool, message) == [1, 2]


@pytest.mark.parametrize(("listed", "leads"), [("iceberg, hudi", True), ("iceberg", False)])
def test_uniform_leads_the_formats_that_it_lists(tool, place, table, listed, leads):
    place("00001-a", 2)
    add_delta(table.root, {"delta.universalFormat.enabledFormats": listed})
    hudi_table.Table(table.root).insert([(1, 1, "a")])
    if leads:
        assert cli.read(tool, table.root)["id"].to_pylist() == [7]
    else:
        assert "--table-format hudi" in cli.refusal(tool, table.root)


def test_a_marker_without_a_table_does_not_count(tool, tmp_path):
    iceberg = Table(tmp_path / "iceberg")
    iceberg.commit(iceberg.data([1]))
    (iceberg.root / "_delta_log").mkdir()
    assert cli.read(tool, iceberg.root)["id"].to_pylist() == [1]
    delta = add_delta(tmp_path / "delta")
    shutil.copytree(iceberg.root / "data", delta.root / "metadata")
    assert cli.read(tool, delta.root)["id"].to_pylist() == [7]
