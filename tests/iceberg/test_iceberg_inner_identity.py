"""A field inside structs that a data file lacks takes its identity partition value."""

from contextlib import closing

import pytest
from support import cli
from support.iceberg_files import field, struct_of
from support.library import Library

X, Y, Z = field(4, "x", "string"), field(5, "y"), field(6, "z")


def columns(*members):
    return [field(1, "id"), field(2, "s", struct_of(*members))]


def inner(*members):
    return field(3, "t", struct_of(*members))


def row(number, x, y=None, z=None):
    return {"id": number, "s": {"t": {"x": x, "y": y}, "z": z}}


@pytest.fixture(params=["reference", "native", pytest.param("splits", marks=pytest.mark.ctypes)])
def read(request, build, tool, table):
    """The rows of an engine, or of the serialized splits."""
    table.set_schema(*columns(inner(X, Y), Z))
    table.set_spec((4, "identity", "string"))
    table.commit(
        table.data([(1, {"t": {"x": "red", "y": 1}, "z": 1})], "red"),
        table.data([(2, {"t": {"y": 2}, "z": 2})], "blue", fields=columns(inner(Y), Z)),
        table.data([(3, {"z": 3})], "blue", fields=columns(Z)),
        table.data([4], "green", fields=[field(1, "id")]),
        table.data([5], None, fields=[field(1, "id")]),
    )

    def rows(**options):
        if request.param != "splits":
            return cli.read(tool, table.root, engine=request.param, **options).to_pylist()
        with closing(Library(build)) as library:
            splits = list(library.scan(table.root, **options).splits())
            return [row for split in splits for row in library.scan_split(split).read().to_pylist()]

    return lambda **options: sorted(rows(**options), key=lambda row: row["id"])


def test_at_any_depth(read):
    assert read() == [
        row(1, "red", 1, 1),
        row(2, "blue", 2, 2),
        row(3, "blue", z=3),
        row(4, "green"),
        {"id": 5, "s": None},
    ]


def test_the_structs_around_it_are_not_null(read):
    assert read(columns="id,s.z", where="id = 4") == [{"id": 4, "s": {"z": None}}]


@pytest.mark.parametrize("projection", ["id", None])
@pytest.mark.parametrize(
    ("where", "ids"),
    [("s.t.x = 'blue'", [2, 3]), ("s.t.x > 'c' OR id = 0", [1, 4]), ("s.t IS NULL", [5])],
)
def test_filters(read, projection, where, ids):
    options = {"columns": projection} if projection else {}
    assert [row["id"] for row in read(where=where, **options)] == ids


def test_an_equality_delete_sees_it(read, table):
    keys = [field(2, "s", struct_of(inner(X)))]
    table.commit(table.equality([4], [{"t": {"x": "blue"}}], "blue", fields=keys))
    assert read(columns="id") == [{"id": 1}, {"id": 4}, {"id": 5}]
