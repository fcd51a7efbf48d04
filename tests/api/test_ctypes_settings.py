"""What a scan's settings change about the table or the splits that it starts from."""

from ctypes import byref, c_size_t

import deltalake
import pyarrow as pa
import pytest
from support.library import LibraryError, Scan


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


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"skip_merg": "true"}, "did you mean 'skip_merge'"),
        ({"guess_lastest": "true"}, "did you mean 'guess_latest'"),
        ({"strict": "maybe"}, "strict cannot be 'maybe': it is true or false"),
        ({"read_optimized": "true"}, "read_optimized applies only to a table format that merges"),
    ],
)
def test_a_setting_of_another_format_is_checked(library, path, settings, message):
    with pytest.raises(LibraryError, match=message):
        ids_of(library, open_table(library, path), **settings)


def test_a_setting_of_a_format_is_inherited_and_can_be_unset(library, path):
    options = library.options(skip_merge=True, strict=True, guess_latest=True)
    with pytest.raises(LibraryError, match="skip_merge applies only"):
        library.make("table_open", library.make("context_create", options), bytes(path), None)
    library.call("options_set", options, b"skip_merge", None)
    table = library.make("table_open", library.make("context_create", options), bytes(path), None)
    assert ids_of(library, table) == [1, 2]


def test_a_scan_of_splits_refuses_what_planning_has_settled(library, path):
    [json] = library.scan(path).splits()
    split = library.make("split_parse", json.encode(), c_size_t(len(json.encode())))
    arguments = library.context(), byref(split), c_size_t(1)
    library.make("scan_create_from_splits", *arguments, library.options(metadata_listing=False))
    with pytest.raises(LibraryError, match="'strict' cannot be set on a scan of splits"):
        library.make("scan_create_from_splits", *arguments, library.options(strict=False))
