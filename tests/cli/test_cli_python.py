"""Handing the calls that need DuckDB to Python. The Python package's tests cover the calls."""

import os
import sys
import venv

import pytest
from cli_support import complaint, numbered, run

CALLS = [["sql", "SELECT 1"], ["read", "input.parquet", "-o", "rows.parquet"]]


@pytest.fixture(autouse=True)
def _in_a_folder_with_input(tmp_path, monkeypatch):
    numbered(tmp_path, 3)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("LAKESCAN_PYTHON", raising=False)


@pytest.mark.parametrize("words", CALLS)
def test_without_python_it_says_what_to_install(tool, tmp_path, monkeypatch, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "pip install 'lakescan[duckdb]'" in complaint(tool, *words, status=1)
    assert os.listdir() == ["input.parquet"]


@pytest.mark.parametrize("words", CALLS)
def test_a_package_in_the_current_folder_is_not_run(tool, tmp_path, monkeypatch, words):
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setenv("PATH", str(tmp_path / "bare/bin"))
    (tmp_path / "lakescan").mkdir()
    (tmp_path / "lakescan/__init__.py").write_text("print('imported')")
    message = complaint(tool, *words, status=1)
    assert "bare/bin/python3" in message
    assert "pip install 'lakescan[duckdb]'" in message


def test_no_word_is_among_pythons_arguments(tool, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(f"#!{sys.executable}\nimport sys; print('started', sys.argv)")
    python.chmod(0o755)
    monkeypatch.setenv("LAKESCAN_PYTHON", str(python))
    shown = run(tool, "sql", "SELECT 'hush'", "--set", "aws_secret_access_key=hush").stdout
    assert shown.startswith(b"started")
    assert b"hush" not in shown


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["sql"], "sql needs a query"),
        (["sql", "SELECT", "1"], "takes one query"),
        (["sql", "SELECT 1", "--where", "true"], "--where does not apply to sql"),
        (["sql", "SELECT 1", "--set", "thread=1"], "threads"),
        (["sql", "SELECT 1", "--format", "parquet"], "needs -o FILE"),
        (["files", "input.parquet", "-o", "files.parquet"], "files does not write Parquet"),
        (["read", "input.parquet", "-o", "input.parquet"], "refusing to overwrite"),
    ],
)
def test_a_wrong_call_needs_no_python(tool, tmp_path, monkeypatch, words, expected):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert expected in complaint(tool, *words, status=2)
