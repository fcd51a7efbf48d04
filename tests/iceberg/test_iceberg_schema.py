"""How a file's columns become the table's: ids, name mapping, defaults, promotion and lineage."""

import json
from decimal import Decimal

import pytest
from support import cli
from support.iceberg_files import field, struct_of

ID = field(1, "id")


def test_columns_match_by_id(table, expect):
    table.set_schema(field(1, "a"), field(2, "b"), field(3, "c"))
    table.commit(table.data([(1, 2, 3)]))
    table.set_schema(field(2, "a"), field(1, "b"), field(4, "c"))
    table.save()
    expect([(2, 1, None)], where="a = 2 AND c IS NULL")


def test_a_missing_id_is_a_partition_value_then_mapped_then_a_default(table, expect):
    table.set_schema(*(field(i, f"c{i}", initial_default=9) for i in (1, 2, 3)), field(4, "c4"))
    table.set_spec((1, "identity", "long"))
    mapping = [{"field-id": i, "names": [f"c{i}"]} for i in (1, 2, 3, 4)]
    table.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    stored = [field(None, "c1"), field(None, "c2")]
    table.commit(table.data([(5, 6)], 7, fields=stored), table.data([8], None, fields=stored[1:]))
    expect([(7, 6, 9, None), (None, 8, 9, None)])


def test_name_mapping_is_nested_with_several_names_and_literal_dots(table, expect, refuse):
    table.set_schema(ID, field(2, "s", struct_of(field(3, "x"))))
    stored = [field(None, "s.x"), field(None, "old", struct_of(field(None, "y")))]
    table.commit(table.data([(1, {"y": 2})], fields=stored))
    refuse("field id", "name mapping")
    inner = [{"field-id": 3, "names": ["x", "y"]}]
    mapping = [
        {"field-id": 1, "names": ["id", "s.x"]},
        {"field-id": 2, "names": ["s", "old"], "fields": inner},
    ]
    table.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    table.save()
    expect([(1, {"x": 2})], where="s.x = 2")


def test_defaults_of_each_type(table, expect):
    defaults = [
        ("boolean", True, True),
        ("int", -34, -34),
        ("float", 1.5, 1.5),
        ("double", 1e300, 1e300),
        ("decimal(9, 2)", "14.20", Decimal("14.20")),
        ("date", "1970-01-03", 2),
        ("time", "00:00:01.000002", 1_000_002),
        ("timestamp", "1970-01-01T00:00:01.000002", 1_000_002),
        ("timestamptz_ns", "1970-01-01T00:00:01.000000002+00:00", 1_000_000_002),
        ("string", "", ""),
        ("uuid", "00010203-0405-0607-0809-0a0b0c0d0e0f", bytes(range(16))),
        ("fixed[2]", "00FF", b"\0\xff"),
        ("binary", "0a0b", b"\n\v"),
    ]
    table.commit(table.data([1]))
    table.set_schema(
        *(field(i, f"c{i}", d[0], initial_default=d[1]) for i, d in enumerate(defaults, 2))
    )
    table.save()
    expect([tuple(value for *_, value in defaults)])


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("level = 7", [1, 2]),
        ("level <> 7", [3]),
        ("level IS NULL", [4]),
        ("s.y = 'new'", [1]),
        ("s.y IS NULL", [2, 4]),
        ("s.y IS NOT NULL AND level > id", [1, 3]),
    ],
)
def test_defaults_under_filters(tool, table, expect, where, ids):
    table.set_schema(ID, field(2, "s", struct_of(field(3, "x"))))
    table.commit(table.data([(1, {"x": 1}), (2, None)]))
    inner = struct_of(field(3, "x"), field(4, "y", "string", initial_default="new"))
    table.set_schema(ID, field(2, "s", inner), field(5, "level", initial_default=7))
    newer = [(3, {"x": 1, "y": "own"}, 8), (4, {"x": 1, "y": None}, None)]
    table.commit(table.data(newer))
    rows = [(1, {"x": 1, "y": "new"}, 7), (2, None, 7), *newer]
    expect([row for row in rows if row[0] in ids], where=where)
    expect(ids, where=where, columns="id")
    assert cli.count(tool, table.root, where=where) == len(ids)


@pytest.mark.parametrize(
    ("old", "new", "values", "where", "row"),
    [
        ("int", "long", [-5, 5], "x < 0", -5),
        ("float", "double", [-1.5, 1.5], "x = 1.5", 1.5),
        ("date", "timestamp", [1, 3], "x > '1970-01-03'", 3 * 86_400_000_000),
        ("decimal(4,2)", "decimal(15,2)", [Decimal("-1.25"), Decimal("1.25")], "x > 0", None),
    ],
)
def test_promoted_columns_and_their_bounds(table, expect, old, new, values, where, row):
    table.metadata["format-version"] = 3
    table.set_schema(field(1, "x", old))
    table.commit(*(table.data([value]) for value in values))
    table.set_schema(field(1, "x", new))
    table.save()
    assert expect([row or values[1]], where=where).metrics["files_pruned"] == 1


def test_row_lineage(table, expect, refuse):
    table.commit(table.data([0]))
    refuse("version 3", columns="_row_id")
    table.metadata["format-version"] = 3
    first = table.data([1, 2])
    table.commit(first, table.data([3]), table.data([4], first_row_id=50), table.data([5]))
    stored = [ID, field(2147483540, "_row_id"), field(2147483539, "_last_updated_sequence_number")]
    rewritten = table.data([(1, 0, 2), (6, None, None)], fields=stored)
    table.commit(rewritten, table.vector(first, {0}))
    rows = [(0, None, None), (1, 0, 2), (2, 1, 2), (3, 2, 2), (4, 50, 2), (5, 3, 2), (6, 6, 3)]
    columns = "id,_row_id,_row_commit_version"
    expect(rows, columns=columns)
    expect([(5, 3, 2)], columns=columns, where="id = 5")
    expect([6], columns="id", where="_row_id = 6 AND _row_commit_version = 3")


def test_name_mapping_of_many_columns_in_another_order(table, expect):
    ids = range(1, 41)
    table.set_schema(*(field(i, f"c{i}") for i in ids))
    mapping = [{"field-id": i, "names": [f"c{i}", f"old{i}"]} for i in reversed(ids) if i != 30]
    table.metadata["properties"] = {"schema.name-mapping.default": json.dumps(mapping)}
    stored = [field(None, f"OLD{i}" if i % 2 else f"c{i}") for i in reversed(ids)]
    table.commit(table.data([tuple(reversed(ids))], fields=stored))
    where = " AND ".join(f"c{i} = {i}" for i in ids if i != 30)
    expect([tuple(None if i == 30 else i for i in ids)], where=where)


@pytest.mark.parametrize("kind", ["geometry", "geography(srid:4269, karney)"])
def test_a_geometry_is_binary_and_its_bounds_do_not_prune(table, expect, kind):
    table.set_schema(field(1, "shape", "binary"))
    box = [{"key": 1, "value": b"\xff" * 16}]
    table.commit(table.data([b"\1\2"], lower_bounds=box, upper_bounds=box))
    table.metadata["schemas"][-1]["fields"][0]["type"] = kind
    table.save()
    expect([b"\1\2"], where="shape = X'0102'")


def test_malformed_schemas_and_name_mappings(table, refuse):
    table.commit(table.data([1]))
    kind = "long"
    for number in range(2, 110):
        kind = struct_of(field(number, "x", kind))
    for column, words in [(field(None, "x"), "no id"), (field(1, "x", kind), "limit of 100")]:
        table.set_schema(column)
        table.save()
        refuse(words)
    table.set_schema(ID)
    table.metadata["properties"] = {"schema.name-mapping.default": '[{"field-id": 1'}
    table.save()
    refuse("name mapping")
