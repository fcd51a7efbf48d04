"""The grammar of the command line, its help, and its exit statuses."""

import re

import pytest
from cli_support import complaint, numbered, output, parquet

COMMANDS = ["read", "changes", "sql", "count", "schema", "info", "history", "files", "explain"]


def test_version(tool):
    assert re.fullmatch(r"lakescan \d+\.\d+\.\d+\n", output(tool, "--version"))


def test_help_names_every_command(tool):
    text = output(tool, "--help")
    assert text == output(tool, "help") == output(tool, "-h")
    assert all(f"\n  {command} " in text for command in COMMANDS)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_its_own_options_and_examples(tool, command):
    text = output(tool, "help", command)
    assert text == output(tool, command, "--help") == output(tool, command, "table", "-h")
    assert f"Examples:\n  lakescan {command} " in text
    assert ("--where" in text) == (command not in ("sql", "schema", "info", "history"))
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    "line",
    [
        "read input.parquet --limit 2 --columns id",
        "read input.parquet --limit=2 --columns=id",
        "--limit 2 read --columns id input.parquet",
        "--limit 2 --columns id -- read input.parquet",
        "read input.parquet --set limit=2 --set=columns=id",
        "read input.parquet --limit 7 --limit 2 --columns id -o -",
        "read input.parquet --where=id<=1 --columns id --threads 1 --memory-limit 64MB",
        "read input.parquet --limit 2 --columns id --engine reference",
    ],
)
def test_forms_of_one_call(tool, tmp_path, monkeypatch, line):
    monkeypatch.chdir(numbered(tmp_path, 10).parent)
    assert output(tool, *line.split()) == "id\n0\n1\n"


def test_a_value_or_a_table_may_start_with_a_dash(tool, tmp_path, monkeypatch):
    numbered(tmp_path, 10).rename(tmp_path / "--help.parquet")
    monkeypatch.chdir(tmp_path)
    assert output(tool, "count", "--where", "-1 < id", "--", "--help.parquet") == "10\n"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", "lakescan --help"),
        ("raed T", "did you mean 'read'?"),
        ("hist T", "did you mean 'history'?"),
        ("help shcema", "did you mean 'schema'?"),
        ("version", "did you mean '--version'?"),
        ("frobnicate T", "unknown command 'frobnicate'; see"),
        ("some/table", "lakescan read some/table"),
        ("read", "needs a table"),
        ("read T other", "unexpected argument 'other'"),
        ("read T --colums id", "did you mean '--columns'?"),
        ("read T --as_of=2020", "did you mean '--as-of'?"),
        ("read T -limit 1", "did you mean '--limit'?"),
        ("read T -x", "unknown option '-x'; see"),
        ("read T --" + "x" * 500, "unknown option"),
        ("read T --format cvs", "did you mean 'csv'?"),
        ("read T --format ndjson", "did you mean 'jsonl'?"),
        ("read T --format parquet", "table, csv, spreadsheet, jsonl, arrow or none"),
        ("read T --limit", "needs a value"),
        ("read T --limit many", "many"),
        ("read T --limit -1", "limit"),
        ("read T --metrics=yes", "takes no value"),
        ("read T --version 3", "--at"),
        ("read T --set strings", "KEY=VALUE"),
        ("read T --set colour=red", "colour"),
        ("read T --set strings=long", "long"),
        ("read T --columns missing", "missing"),
        ("read T --where id>1 --where id<5", "twice"),
        ("read T --output=", "file name"),
        ("count T --format csv", "--format does not apply to count"),
        ("schema T --where id>1", "--where does not apply to schema"),
        ("info T --limit 1", "--limit does not apply to info"),
        ("history T --metrics", "--metrics does not apply to history"),
    ],
)
def test_wrong_calls(tool, tmp_path, line, expected):
    path = numbered(tmp_path, 10)
    words = [path if word == "T" else word for word in line.split()]
    assert expected in complaint(tool, *words, status=2)


def test_a_table_that_cannot_be_read_is_named(tool, tmp_path):
    assert "absent" in complaint(tool, "read", tmp_path / "absent", status=1)
    (tmp_path / "broken.parquet").write_bytes(b"PAR1 not really PAR1")
    assert "broken.parquet" in complaint(tool, "count", tmp_path / "broken.parquet", status=1)


def test_a_syntax_error_keeps_its_caret_line(tool, tmp_path):
    message = complaint(tool, "read", numbered(tmp_path, 10), "--where", "id = = 1", status=2)
    lines = message.splitlines()
    caret = next(i for i, line in enumerate(lines) if line.strip() == "^")
    assert lines[caret - 1][lines[caret].index("^") :] == "= 1"


def test_messages_escape_control_characters(tool, tmp_path):
    path = parquet(tmp_path, {"id": [1]})
    message = complaint(tool, "read", path, "--columns", '"a\x1b[2J\x9b\u202e"', status=2)
    assert r"a\u001b[2J\u009b\u202e" in message
    assert r"a\xff\xc0\x80" in complaint(tool, "a\udcff\udcc0\udc80", status=2)


@pytest.mark.parametrize(
    "word", ["https://host/t?sig=hush", "https://me:hush@host/t", "aws_secret_access_key=hush"]
)
@pytest.mark.parametrize("before", [[], ["read", "sales"]])
def test_a_misplaced_secret_is_not_repeated(tool, before, word):
    message = complaint(tool, *before, word, status=2)
    assert word[:5] in message
    assert "hush" not in message
