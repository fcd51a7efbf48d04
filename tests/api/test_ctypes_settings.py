"""What a scan's settings change about the table or the splits that it starts from."""

import deltalake
import pyarrow as pa
import pytest
from support.library import Scan


@pytest.fixture
def path(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"id": [1, 2]}))
    return tmp_path


def open_table(library, path):
    return library.make("table_open", library.context(), str(path).encode(), None)


def ids_of(library, table, **settings):
    options = library.make("options_create")
    for key, value in settings.items():
        library.call("options_set", options, key.encode(), value.encode())
    scan = Scan(library, library.make("scan_create", table, options))
    return sorted(scan.read()["id"].to_pylist())


@pytest.mark.parametrize("settings", [{}, {"changes": "false"}, {"table_format": "delta"}])
def test_repeating_a_default_keeps_the_version(library, path, settings):
    table = open_table(library, path)
    deltalake.write_deltalake(path, pa.table({"id": [3]}), mode="append")
    assert ids_of(library, table, **settings) == [1, 2]


def test_a_commit_range_replaces_an_inherited_version(library, path):
    deltalake.write_deltalake(path, pa.table({"id": [3]}), mode="append")
    table = library.make("table_open", library.context(at=0), str(path).encode(), None)
    assert ids_of(library, table, after="0", to="1") == [3]


def test_a_filter_on_splits_is_exact_though_their_plan_only_pruned(library, path):
    [split] = library.scan(path, where="id > 0", filter_mode="prune").splits()
    assert library.scan_split(split, where="id = 2").read()["id"].to_pylist() == [2]
