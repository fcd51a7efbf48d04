"""Which files a folder or a glob stands for."""

import glob

import pyarrow.parquet as pq
import pytest
from folder_support import ids, write, write_avro, write_ids
from support import cli


@pytest.mark.parametrize("extensions", [True, False])
def test_formats_are_known_by_their_bytes(tool, tmp_path, extensions):
    write_ids(tmp_path, "a.parquet", "b.orc", "c.parquet")
    write_avro(tmp_path / "d.avro", {"id": "long"}, [{"id": 3}])
    (tmp_path / "c.parquet").rename(tmp_path / "c.orc")
    for path in [] if extensions else [*tmp_path.iterdir()]:
        path.rename(path.with_suffix(""))
    assert ids(tool, tmp_path) == [0, 1, 2, 3]


def test_what_writers_leave_is_passed_over(tool, tmp_path):
    write_ids(tmp_path, "a.parquet", "_x=1/b.parquet")
    for name in ("_temporary/0/a", ".hive-staging/a", ".spark-staging-1/p=1/a", "_tmp.p=1/a"):
        write(tmp_path / name, id=[9])
    for name in ("_metadata", "_common_metadata", "b.parquet.tmp", "b._COPYING_", "_started_1"):
        write(tmp_path / name, id=[9])
    for name in ("_SUCCESS", "000001_0", "p=1_$folder$"):
        (tmp_path / name).touch()
    for name in (".a.parquet.crc", "a.parquet.crc", ".DS_Store"):
        (tmp_path / name).write_text("crc")
    assert cli.read(tool, tmp_path).to_pydict() == {"id": [0, 1], "_x": [None, 1]}


@pytest.mark.parametrize(
    ("name", "content"), [("notes.txt", b"notes"), ("b.parquet", b""), ("cut", b"PAR1" + bytes(40))]
)
def test_another_file_is_an_error_that_names_it(tool, tmp_path, name, content):
    write_ids(tmp_path, "a.parquet")
    (tmp_path / name).write_bytes(content)
    assert str(tmp_path / name) in cli.refusal(tool, tmp_path)
    assert ids(tool, tmp_path / "a*") == [0]


def test_nothing_to_read(tool, tmp_path):
    (tmp_path / "_SUCCESS").touch()
    assert "is not a table" in cli.refusal(tool, tmp_path)
    assert "no file matches" in cli.refusal(tool, tmp_path / "*.parquet")
    assert "no such file or folder" in cli.refusal(tool, tmp_path / "missing/*.parquet")


def test_files_without_rows_still_give_the_schema(tool, tmp_path):
    rows = pq.read_table(write(tmp_path / "a.parquet", id=[1])).slice(0, 0)
    write(tmp_path / "a.parquet", rows)
    assert cli.read(tool, tmp_path) == rows


NAMES = ["a1.parquet", "a2.parquet", "b1.parquet", "x/a1.parquet", "x/y/a1.parquet", "é.parquet"]


@pytest.mark.parametrize(
    "pattern",
    [
        "*.parquet",
        "a?.parquet",
        "?.parquet",
        "[ab]1.parquet",
        "[!a]*.parquet",
        "a[1-1].parquet",
        "*/*.parquet",
        "**/a1.parquet",
        "x/**/*.parquet",
        "*/y/a1.parquet",
        "**/y/**/*1*",
    ],
)
def test_globs_match_as_pythons_do(tool, tmp_path, pattern):
    write_ids(tmp_path, *NAMES)
    matched = glob.glob(pattern, root_dir=tmp_path, recursive=True)
    assert sorted(ids(tool, tmp_path / pattern)) == sorted(map(NAMES.index, matched))


def test_a_matched_folder_is_read_whole(tool, tmp_path):
    write_ids(tmp_path, *NAMES, "x/_temporary/a1.parquet")
    assert ids(tool, tmp_path / "[x]") == [3, 4]
    assert sorted(ids(tool, tmp_path / "**")) == [0, 1, 2, 3, 4, 5]
    assert ids(tool, tmp_path / "x/_temp*/*") == [6]


def test_a_path_that_exists_is_no_glob(tool, tmp_path):
    write_ids(tmp_path, "a[1].parquet", "a1.parquet", "[x]/a.parquet", "x/a.parquet")
    assert ids(tool, tmp_path / "a[1].parquet") == [0]
    assert ids(tool, tmp_path / "[x]") == [2]
    assert ids(tool, tmp_path / "[x]/*.parquet") == [2]


def test_links(tool, tmp_path):
    write_ids(tmp_path, "t/a.parquet", "other/b.parquet")
    (tmp_path / "t/linked").symlink_to("../other")
    assert ids(tool, tmp_path / "t") == [0, 1]
    (tmp_path / "t/broken").symlink_to("missing")
    assert "t/broken: no such file" in cli.refusal(tool, tmp_path / "t")
    for name in ("one", "two", "p=1"):
        (tmp_path / "t" / name).symlink_to(".")
    for location in ("t", "t/**/*.parquet"):
        assert "symbolic link that loops" in cli.refusal(tool, tmp_path / location)


def test_commands(tool, tmp_path):
    paths = [write(tmp_path / f"p={n}/a.parquet", id=range(n)) for n in (1, 2, 3)]
    assert cli.count(tool, tmp_path) == 6
    assert cli.count(tool, tmp_path, where="p > 1") == 5
    assert cli.count(tool, tmp_path, where="p > 1 AND id = 2") == 1
    assert cli.listing(tool, "files", tmp_path, where="p = 2") == [
        {"path": str(paths[1]), "size": paths[1].stat().st_size, "rows": 2, "partition": "p=2"}
    ]
    info = {row["property"]: row["value"] for row in cli.listing(tool, "info", tmp_path)}
    expected = {"format": "folder", "files": "3", "rows": "6", "partition columns": "p"}
    assert expected.items() <= info.items()
    plan = cli.listing(tool, "explain", tmp_path, where="p = 2")
    assert {"property": "files kept", "value": "1"} in plan
    assert [row["partition"] for row in cli.listing(tool, "schema", tmp_path)] == [False, True]
    assert "no history" in cli.refusal(tool, tmp_path, "history", 2)
    assert "no versions" in cli.refusal(tool, tmp_path, status=2, at=1)
    assert ids(tool, tmp_path, limit=2) == [0, 0]
    assert cli.read(tool, tmp_path, columns="_file", where="p = 1")[0][0].as_py() == str(paths[0])


def test_a_file_that_is_read_is_not_overwritten(tool, tmp_path):
    write_ids(tmp_path, "a.parquet", "x/b.parquet")
    for pattern, name in [("", "a"), ("*.parquet", "a"), ("**/a.*", "a"), ("[x]", "x/b")]:
        output = tmp_path / f"{name}.parquet"
        assert "overwrite" in cli.refusal(tool, tmp_path / pattern, status=2, output=output)
    other = tmp_path / "x/b.parquet"
    assert cli.run(tool, "read", tmp_path / "*.parquet", "--format=csv", "-o", other).status == 0
    assert other.read_text() == "id\n0\n"
