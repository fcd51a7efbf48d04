"""Where the data goes: files that appear whole or not at all, pipes, devices and signals."""

import contextlib
import os
import resource
import signal
import stat
import subprocess

import pytest
from cli_support import (
    PATIENCE_SECONDS,
    complaint,
    damaged_at_the_end,
    numbered,
    output,
    run,
    started,
    wait_until,
)

TWO_ROWS = "id,name\n0,name 0\n1,name 1\n"


@pytest.fixture
def source(tmp_path):
    return numbered(tmp_path, 2)


@pytest.fixture
def folder(tmp_path):
    """Holds nothing but `old.csv`."""
    path = tmp_path / "out"
    path.mkdir()
    (path / "old.csv").write_text("old")
    return path


def assert_untouched(folder):
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"old.csv": "old"}


@contextlib.contextmanager
def held_before_commit(tool, source, folder, **options):
    """A run that writes `old.csv`, and cannot finish: its metrics go to a full pipe."""
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as messages, open(writer, "wb", buffering=0) as pipe:
        os.set_blocking(writer, False)
        while pipe.write(b"x" * 4096):
            pass
        os.set_blocking(writer, True)
        words = ["read", source, "--metrics", "-o", folder / "old.csv"]
        with started(tool, *words, stderr=pipe, **options) as process:
            wait_until(lambda: any(path.stat().st_size for path in folder.glob(".*")))
            yield process, messages


@pytest.mark.parametrize(
    ("extension", "name"),
    [
        *[(extension, "csv") for extension in ("csv", "CSV")],
        *[(extension, "jsonl") for extension in ("jsonl", "ndjson", "json")],
        *[(extension, "arrow") for extension in ("arrow", "arrows", "ipc")],
        ("txt", "table"),
    ],
)
def test_the_extension_picks_the_format(tool, source, tmp_path, extension, name):
    target = tmp_path / f"rows.{extension}"
    assert output(tool, "read", source, "-o", target) == ""
    assert target.read_bytes() == run(tool, "read", source, "--format", name).stdout


def test_the_format_option_wins_and_count_needs_none(tool, source, tmp_path):
    output(tool, "read", source, "--output", tmp_path / "rows.json", "--format", "csv")
    output(tool, "count", source, "-o", tmp_path / "count")
    assert (tmp_path / "rows.json").read_text() == TWO_ROWS
    assert (tmp_path / "count").read_text() == "2\n"


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("rows", [], "--format"),
        ("rows.xlsx", [], "--format"),
        ("old.csv", ["--format", "none"], "writes nothing"),
        ("old.csv", ["--columns", "missing"], "missing"),
    ],
)
def test_a_wrong_call_writes_nothing(tool, source, folder, name, options, expected):
    assert expected in complaint(tool, "read", source, "-o", folder / name, *options, status=2)
    assert_untouched(folder)


def test_the_input_is_never_overwritten(tool, source, tmp_path):
    source = source.rename(tmp_path / "a b.parquet")
    before = source.read_bytes()
    (tmp_path / "link.csv").symlink_to(source)
    for location in (source, source.as_uri()):
        for target in (source, tmp_path / "link.csv"):
            words = ["read", location, "--format", "csv", "-o", target]
            assert "overwrite the input" in complaint(tool, *words, status=2)
    assert source.read_bytes() == before


def test_modes(tool, source, folder):
    (folder / "old.csv").chmod(0o604)
    for name, mode in (("old.csv", 0o604), ("new.csv", 0o640)):
        run(tool, "read", source, "-o", folder / name, umask=0o027)
        assert stat.S_IMODE((folder / name).stat().st_mode) == mode
        assert (folder / name).read_text() == TWO_ROWS
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize("name", ["old.csv", "new.csv"])
def test_symlinks_are_followed(tool, source, folder, tmp_path, name):
    (folder / "inner.csv").symlink_to(name)
    (tmp_path / "outer.csv").symlink_to(folder / "inner.csv")
    output(tool, "read", source, "-o", tmp_path / "outer.csv")
    assert (tmp_path / "outer.csv").is_symlink()
    assert (folder / "inner.csv").is_symlink()
    assert (folder / name).read_text() == TWO_ROWS


def test_places_that_cannot_be_written(tool, source, folder, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    for target in (folder, folder / "absent" / "rows", tmp_path / "loop", folder / ("x" * 300)):
        message = complaint(tool, "read", source, "--format", "csv", "-o", target, status=1)
        assert f"cannot write {target}" in message
    assert_untouched(folder)


def test_a_fifo_is_written_directly(tool, source, tmp_path):
    fifo = tmp_path / "rows.csv"
    os.mkfifo(fifo)
    with open(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        output(tool, "read", source, "-o", fifo)
        assert reader.read() == TWO_ROWS
    assert fifo.is_fifo()


def test_standard_output_by_name_keeps_appending(tool, source, folder):
    with (folder / "old.csv").open("a") as file:
        run(tool, "read", source, "--format", "csv", "-o", "/dev/stdout", stdout=file)
    assert (folder / "old.csv").read_text() == "old" + TWO_ROWS


@pytest.mark.parametrize("name", ["old.csv", "new.arrow"])
def test_a_failed_read_leaves_no_file(tool, tmp_path, folder, name):
    complaint(tool, "read", damaged_at_the_end(tmp_path), "-o", folder / name, status=1)
    assert_untouched(folder)


def test_a_failed_write_leaves_no_file(tool, tmp_path, folder):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    words = ["read", numbered(tmp_path, 10_000), "-o", folder / "old.csv"]
    assert b"cannot write" in run(tool, *words, status=1, preexec_fn=limit_file_size).stderr
    assert_untouched(folder)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_file(tool, source, folder, number):
    def heed():
        signal.signal(number, signal.SIG_DFL)

    with held_before_commit(tool, source, folder, preexec_fn=heed) as (process, _):
        process.send_signal(number)
        assert process.wait(PATIENCE_SECONDS) == -number
    assert_untouched(folder)


def test_an_ignored_signal_stays_ignored(tool, source, folder):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with held_before_commit(tool, source, folder, preexec_fn=ignore) as (process, messages):
        process.send_signal(signal.SIGHUP)
        messages.read(1 << 20)
        assert process.wait(PATIENCE_SECONDS) == 0
    assert (folder / "old.csv").read_text() == TWO_ROWS


CALLS = [
    *(f"read T --format {name}" for name in ("table", "csv", "jsonl", "arrow")),
    *("count T", "schema T", "--help", "--version"),
]


@pytest.mark.parametrize("line", CALLS)
def test_a_full_disk_is_an_error_and_a_closed_pipe_is_none(tool, source, line):
    words = [source if word == "T" else word for word in line.split()]
    with open("/dev/full", "wb") as full:
        assert b"No space left" in run(tool, *words, status=1, stdout=full).stderr
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert run(tool, *words, stdout=closed).stderr == b""


def test_a_reader_that_leaves_midway(tool, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started(tool, "read", numbered(tmp_path, 400_000), "--threads", 4, **pipes) as process:
        process.stdout.read(100_000)
        process.stdout.close()
        assert process.wait(PATIENCE_SECONDS) == 0
        assert process.stderr.read() == b""


def test_a_pipe_that_does_not_block(tool, tmp_path):
    words = ["read", numbered(tmp_path, 400_000), "--format", "arrow"]
    done = run(tool, *words, preexec_fn=lambda: os.set_blocking(1, False))
    assert done.stdout == run(tool, *words).stdout


def test_closed_standard_streams(tool, source, folder):
    assert (
        b"cannot write"
        in run(tool, "count", source, status=1, preexec_fn=lambda: os.close(1)).stderr
    )
    words = ["read", source, "--metrics", "-o", folder / "old.csv"]
    run(tool, *words, preexec_fn=lambda: os.close(2))
    assert (folder / "old.csv").read_text() == TWO_ROWS
