"""Scans that are derived from another: some of its rows and columns, and never any others."""

from ctypes import c_int64

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from support.library import LibraryError, Scan
from support.mock_server import Server
from support.mock_store import FolderStore

POINT = pa.struct([("x", pa.int64()), ("y", pa.int64()), ("z", pa.int64())])
SCHEMA = pa.schema(
    [
        ("id", pa.int64()),
        ('odd "a.b"', pa.string()),
        ("point", POINT),
        ("points", pa.list_(POINT)),
        ("named", pa.map_(pa.string(), POINT)),
    ]
)


def point(n, names="xyz"):
    return {name: n + "xyz".index(name) for name in names}


@pytest.fixture
def path(tmp_path):
    rows = [(n, f"row {n}", point(n), [point(n)], [("key", point(n))]) for n in range(20)]
    table = pa.Table.from_pylist(
        [dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA
    )
    pq.write_table(table, tmp_path / "rows.parquet", 5)
    return tmp_path / "rows.parquet"


@pytest.fixture(params=["table", "split"])
def base(request, library, path):
    def make(**settings):
        limit = {"limit": settings.pop("limit")} if "limit" in settings else {}
        if request.param == "table":
            return library.scan(path, **settings, **limit)
        (split,) = library.scan(path, **settings).splits()
        return library.scan_split(split, **limit)

    return make


def derive(scan, built=None, **settings):
    library = scan.library
    options = library.options(**settings)
    if built:
        library.functions.lakescan_options_set_filter(
            options, library.make("filter_parse", built.encode())
        )
    return Scan(library, library.make("scan_derive", scan.handle, options))


def ids(scan):
    return scan.read()["id"].to_pylist()


def takes_filters(scan):
    return scan.library.functions.lakescan_scan_takes_filters(scan.handle)


def test_all_filters_apply(base):
    scan = base(where="id >= 3")
    first = derive(scan, built="id <> 5", where="id < 9")
    assert ids(first) == [3, 4, 6, 7, 8]
    assert ids(derive(first, built="id <> 7", where="id <> 3")) == [4, 6, 8]
    assert ids(derive(scan)) == ids(scan) == list(range(3, 20))
    assert takes_filters(scan)


def test_it_knows_whether_it_is_local(library, path):
    is_local = library.functions.lakescan_scan_is_local
    with Server(FolderStore(path.parent.parent)) as server:
        url = f"{server.url}/{path.parent.name}/{path.name}"
        for location, wanted in (path, 1), (path.as_uri(), 1), (url, 0):
            scan = library.scan(location)
            (split,) = scan.splits()
            scans = [scan, derive(scan), library.scan_split(split)]
            assert [is_local(each.handle) for each in scans] == [wanted] * 3


def test_its_splits_carry_all_filters(library, base):
    (split,) = derive(base(where="id >= 3"), built="id <> 5", where="id < 7").splits()
    assert ids(library.scan_split(split)) == [3, 4, 6]


def test_a_column_keeps_the_fields_that_it_had(base):
    scan = base(columns='id,"odd ""a.b""",point.z,point.x,points.y,named.z,_pos', where="id = 4")
    assert derive(scan, columns='named,points,POINT,"odd ""a.b""",_pos').read().to_pylist() == [
        {
            "named": [("key", point(4, "z"))],
            "points": [point(4, "y")],
            "point": point(4, "zx"),
            'odd "a.b"': "row 4",
            "_pos": 4,
        }
    ]
    assert derive(scan, columns="point.x").read().to_pylist() == [{"point": point(4, "x")}]
    assert derive(scan, columns="").read().shape == (1, 0)


@pytest.mark.parametrize(("columns", "name"), [("points", "points"), ("point.y", "y")])
def test_it_cannot_choose_what_the_other_left_out(base, columns, name):
    with pytest.raises(LibraryError, match=name):
        derive(base(columns="id,point.x"), columns=columns)


def test_the_lower_limit_holds(base):
    scan = base(limit=3)
    assert ids(derive(scan, limit=2)) == [0, 1]
    assert ids(derive(scan, limit=10)) == ids(derive(scan)) == [0, 1, 2]
    assert ids(derive(base(), limit=4)) == [0, 1, 2, 3]


@pytest.mark.parametrize("settings", [{"limit": 3}, {"filter_mode": "prune", "where": "id = 7"}])
def test_a_filter_is_refused_where_it_would_choose_other_rows(base, settings):
    scan = base(**settings)
    assert not takes_filters(scan)
    with pytest.raises(LibraryError, match="takes no more filters"):
        derive(scan, where="id > 1")


@pytest.mark.parametrize(("key", "value"), [("at", 0), ("changes", True), ("filter_mode", "prune")])
def test_it_cannot_name_other_rows(base, key, value):
    with pytest.raises(LibraryError, match=f"'{key}' cannot be set"):
        derive(base(), **{key: value})


def test_output_settings_override(base):
    scan = derive(base(), strings="view", columns='"odd ""a.b"""')
    assert scan.read().schema.types == [pa.string_view()]


def test_metrics_and_cancellation_are_its_own(library, base):
    scan = base()
    cancelled, other = derive(scan), derive(scan, where="id < 2")
    library.functions.lakescan_scan_cancel(cancelled.handle)
    with pytest.raises(LibraryError, match="cancel"):
        cancelled.drain()
    assert ids(other) == [0, 1]
    metric = library.functions.lakescan_scan_metric
    metric.restype = c_int64
    assert [metric(each.handle, b"rows") for each in (scan, other)] == [0, 2]


@pytest.mark.parametrize(("settings", "expected"), [({}, [1, 2]), ({"after": 0}, [2])])
def test_it_stays_at_the_version(library, tmp_path, settings, expected):
    for number in (1, 2):
        write_deltalake(tmp_path, pa.table({"id": [number]}), mode="append")
    scan = library.scan(tmp_path, **settings)
    write_deltalake(tmp_path, pa.table({"id": [3]}), mode="append")
    assert sorted(ids(derive(scan, where="id > 0"))) == expected


def test_derived_scans_agree_on_dictionaries_once_one_has_met_a_file(library, tmp_path):
    write_deltalake(tmp_path, pa.table({"id": range(500), "tag": ["same"] * 500}))
    distinct = [f"tag number {n}" for n in range(500)]
    write_deltalake(tmp_path, pa.table({"id": range(500, 1000), "tag": distinct}), mode="append")

    def tags(parent, where):
        return derive(parent, columns="tag", where=where, dictionaries="stored").read()["tag"]

    assert tags(library.scan(tmp_path), "id >= 500").type == pa.string()
    parent = library.scan(tmp_path)
    assert tags(parent, "id < 0").type == pa.string()
    assert pa.types.is_dictionary(tags(parent, "id < 500").type)
    later = tags(parent, "id >= 500")
    assert pa.types.is_dictionary(later.type)
    assert later.to_pylist() == distinct


def test_its_read_order_replaces_the_parent_s(library, tmp_path):
    for number in (2, 1, 3):
        write_deltalake(tmp_path, pa.table({"id": [number]}), mode="append")
    parent = library.scan(tmp_path, lowest_first="id")
    assert ids(derive(parent)) == [1, 2, 3]
    assert ids(derive(parent, highest_first="id")) == [3, 2, 1]
