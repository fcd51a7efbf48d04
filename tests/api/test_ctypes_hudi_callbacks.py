"""A Hudi table read through the caller's own file access, any call of which may fail."""

import threading
from ctypes import byref
from itertools import count

import pytest
from support.io_callbacks import ROOT, Files
from support.library import Scan
from support.spark_answers import FIXTURES, assert_same_rows, extract, read_answer


def read(library, files):
    options = library.make("options_create")
    library.call("options_set", options, b"threads", b"4")
    library.call("options_set_io", options, byref(files.io))
    table = library.make("table_open", library.make("context_create", options), ROOT, None)
    return Scan(library, library.make("scan_create", table, None)).read()


@pytest.mark.parametrize("name", ["failed_writes_v6", "archive_mor_v9", "metadata_compacted_v8"])
def test_a_failing_call_gives_an_error_or_changes_nothing(library, tmp_path, name):
    answer = read_answer(extract(FIXTURES / "hudi", name, tmp_path), "latest")
    errors = 0
    for failing_call in count(1):
        files = Files(tmp_path / "table", failing_call)
        try:
            rows = read(library, files)
        except (RuntimeError, OSError):
            assert files.calls >= failing_call
            errors += 1
        else:
            assert_same_rows(rows, answer, f"call {failing_call}")
        library.close()
        assert (files.open_files, files.threads) == (set(), {threading.get_ident()})
        if files.calls < failing_call:
            break
    assert errors > 10
