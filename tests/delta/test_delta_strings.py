"""Strings that do not simply compare by their bytes: CHAR(n) and collations."""

from itertools import product

import pyarrow as pa
import pytest
from support import cli
from support.conditions import COMPARISONS
from support.delta_log import char, field, metadata, protocol, statistics, struct

STORED = ["", "a", "a  ", "a\t", "a b", "ab", "abc", "é", "日本語"]


def compare(symbol, left, right):
    """SQL's rule: the shorter side is padded."""
    length = max(len(left), len(right))
    return COMPARISONS[symbol](left.ljust(length).encode(), right.ljust(length).encode())


def add_strings(log, values, **members):
    stats = statistics(len(values), {"c": min(values)}, {"c": max(values)}, {"c": 0})
    return log.add({"c": values}, stats=stats, **members)


@pytest.fixture(params=["plain", "dictionary"])
def _codes(log, request):
    """Each pair of neighbours shares a file, and has a page each."""
    writing = {
        "use_dictionary": request.param == "dictionary",
        "write_page_index": True,
        "write_batch_size": 1,
        "data_page_size": 1,
    }
    adds = [add_strings(log, STORED[i : i + 2], writing=writing) for i in range(0, len(STORED), 2)]
    log.commit(
        protocol(), metadata(char("c", "char(3)")), *adds, log.add({"c": pa.nulls(1, "str")})
    )


@pytest.mark.usefixtures("_codes")
@pytest.mark.parametrize("strings", ["plain", "view", "dictionary"])
def test_a_char_is_padded(expect, strings):
    expect([*(value.ljust(3) for value in STORED), None], strings=strings)


@pytest.mark.parametrize("where", [None, "c < 'c'"])
def test_padding_repeats_no_entry_of_a_dictionary(log, expect, where):
    add = log.add({"c": ["a", "b", "a  ", None, "a "]})
    log.commit(protocol(), metadata(char("c", "char(3)")), add)
    rows = ["a  ", "a  ", "a  ", "b  "] + ([] if where else [None])
    for batch in expect(rows, strings="dictionary", where=where).batches:
        entries = batch["c"].dictionary.to_pylist()
        assert len(entries) == len(set(entries))


@pytest.mark.usefixtures("_codes")
@pytest.mark.parametrize("symbol", COMPARISONS)
def test_a_comparison_pads_the_shorter_side(tool, log, expect, symbol):
    for literal in ("", "a", "a  ", "a     ", "a   \t", "a   x", "é", "日本語 "):
        rows = [value.ljust(3) for value in STORED if compare(symbol, value, literal)]
        expect(rows, where=f"c {symbol} '{literal}'")
        assert cli.count(tool, log.root, where=f"c {symbol} '{literal}'") == len(rows)


@pytest.mark.usefixtures("_codes")
def test_in_between_and_like(expect):
    assert expect(["ab ", "é  "], where="c IN ('ab     ', 'é', 'abcd')").metrics["files_pruned"]
    expect(["a  ", "a  ", "a b", "ab "], where="c BETWEEN 'a' AND 'ab'")
    expect([], where="c LIKE 'ab' OR c LIKE 'ab    ' OR c LIKE ''")
    expect(["ab "], where="c LIKE 'ab '")
    expect(["a  ", "a  ", "a b"], where="c LIKE 'a %'")
    expect(["é  "], where="c LIKE 'é__'")


def test_a_value_that_is_too_long_stays_whole(log, expect):
    log.commit(protocol(), metadata(char("c", "char(2)")), add_strings(log, ["abcd", "ab  "]))
    expect(["abcd"], where="c = 'abcd'")
    expect(["ab  "], where="c = 'ab  '")


@pytest.mark.parametrize("symbol", COMPARISONS)
def test_two_columns(log, expect, symbol):
    """Only two CHARs are padded to one length."""
    pairs = list(product(["a", "a\t", "b"], ["a", "a ", "a \t"]))
    adds = [log.add({"a": [a], "b": [b], "s": [b]}) for a, b in pairs]
    columns = char("a", "char(2)"), char("b", "char(4)"), char("s", "varchar(4)")
    log.commit(protocol(), metadata(*columns), *adds)
    rows = [(a.ljust(2), b) for a, b in pairs]
    expect([r for r in rows if compare(symbol, *r)], columns="a,s", where=f"a {symbol} b")
    expect([r for r in rows if COMPARISONS[symbol](*r)], columns="a,s", where=f"a {symbol} s")


def test_chars_inside_nested_types(log, expect):
    tags = {"type": "array", "elementType": "string", "containsNull": True}
    pairs = {"type": "map", "keyType": "string", "valueType": "string", "valueContainsNull": True}
    inner = struct(
        field("n", "decimal(4,1)"), field("a:b", "string"), field("tags", tags), field("m", pairs)
    )
    declared = "struct<n:decimal(4,1),`a:b`:char(2),tags:array<char(3)>,m:map<char(2),varchar(9)>>"
    stored = {"a:b": pa.string(), "tags": pa.list_(pa.string()), "m": pa.map_("str", "str")}
    row = {"a:b": "x", "tags": ["y", None], "m": [("k", "v")]}
    add = log.add({"s": pa.array([row, None], pa.struct(stored))})
    log.commit(protocol(), metadata(char("s", declared, inner)), add)
    padded = {"n": None, "a:b": "x ", "tags": ["y  ", None], "m": [("k ", "v")]}
    expect([padded, None])
    expect([padded], where="s.`a:b` = 'x'")


def test_only_a_column_declares_a_char(log, expect):
    """Spark 4.1 gives these rows."""
    add = log.add({"s": [{"c": "a"}, {"c": "a  "}]})
    log.commit(protocol(), metadata(field("s", struct(char("c", "char(3)")))), add)
    expect([{"c": "a"}, {"c": "a  "}])
    expect([{"c": "a"}], where="s.c = 'a'")


def test_a_char_partition(log, expect):
    adds = [log.add_ids(i, partitionValues={"p": p}) for i, p in enumerate(["a", "a ", "b", ""])]
    log.commit(protocol(), metadata(field("id"), char("p", "char(3)"), partition_by=("p",)), *adds)
    assert expect([(0, "a  "), (1, "a  ")], where="p = 'a'").metrics["files_pruned"] == 2


def test_a_generated_prefix_of_a_char_prunes_no_row(log, expect):
    prefix = field("p", "string", {"delta.generationExpression": "SUBSTRING(c, 1, 2)"})
    columns = metadata(char("c", "char(3)"), prefix, partition_by=("p",))
    add = log.add({"c": ["a"]}, partitionValues={"p": "a"})
    log.commit(protocol(writer=("generatedColumns",)), columns, add)
    expect([("a  ", "a")], where="c = 'a'")


@pytest.mark.parametrize("declared", ["char(2000000000)", "char(", "array<char(1)>", "struct<"])
def test_a_declared_type_that_makes_no_sense(log, expect, refuse, declared):
    log.commit(protocol(), metadata(field("id"), char("c", declared)), log.add_ids(1))
    refuse('"c"', declared)
    expect([1], columns="id")


def collated(name, identifier, kind="string", suffix=""):
    return field(name, kind, {"__COLLATIONS": {name + suffix: identifier}})


@pytest.fixture
def _collated(log):
    tags = {"type": "array", "elementType": "string", "containsNull": True}
    columns = metadata(
        collated("s", "spark.UTF8_LCASE"),
        field("t", "string collate UTF8_BINARY_RTRIM"),
        field("inner", struct(collated("s", "icu.de_CI.75.1"))),
        collated("bytes", "spark.UTF8_BINARY"),
        collated("tags", "icu.UNICODE", tags, ".element"),
        char("c", "char(3)"),
    )
    add = log.add({"s": ["a", None], "bytes": ["a", "A"]})
    log.commit(protocol(writer=("collations",)), columns, add)


@pytest.mark.usefixtures("_collated")
@pytest.mark.parametrize(
    ("where", "collation"),
    [
        ("s = 'a'", "UTF8_LCASE"),
        ("NOT 'a' < s", "UTF8_LCASE"),
        ("s IN ('a', 'b')", "UTF8_LCASE"),
        ("s BETWEEN 'a' AND 'b'", "UTF8_LCASE"),
        ("s LIKE 'a%'", "UTF8_LCASE"),
        ("bytes = s", "UTF8_LCASE"),
        ("t = 'a'", "UTF8_BINARY_RTRIM"),
        ("inner.s = 'a'", "de_CI"),
    ],
)
def test_a_filter_that_depends_on_a_collation_is_refused(refuse, where, collation):
    refuse("collation", collation, where=where)
    refuse("collation", collation, where=where, command="count")


@pytest.mark.usefixtures("_collated")
def test_a_filter_that_does_not_depend_on_a_collation(expect):
    expect(["A"], columns="bytes", where="s IS NULL")
    expect(["a"], columns="s", where="bytes = 'a'")


@pytest.mark.usefixtures("_collated")
def test_the_schema_tells_such_columns(tool, log):
    schema = cli.read(tool, log.root).schema
    assert schema.field("s").metadata == {b"lakescan:collation": b"spark.UTF8_LCASE"}
    assert schema.field("tags").type.value_field.metadata == {b"lakescan:collation": b"icu.UNICODE"}
    assert schema.field("c").metadata == {b"lakescan:char_length": b"3"}
    assert not schema.field("bytes").metadata
    types = {row["name"]: row["type"] for row in cli.listing(tool, "schema", log.root)}
    assert (types["s"], types["c"]) == ("string collate spark.UTF8_LCASE", "char(3)")
