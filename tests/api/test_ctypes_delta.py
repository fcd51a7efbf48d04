"""What a Delta table's column metadata means still holds in its serialized splits."""

import pytest
from support.delta_log import Log, char, field, metadata, protocol
from support.library import LibraryError


@pytest.fixture
def table(tmp_path):
    log = Log(tmp_path / "table")
    columns = metadata(
        char("c", "char(3)"),
        char("p", "char(2)"),
        field("d", "long", {"EXISTS_DEFAULT": "42L"}),
        field("s", "string", {"__COLLATIONS": {"s": "spark.UTF8_LCASE"}}),
        field("ⱥ"),
        partition_by=("p",),
    )
    add = log.add({"c": ["a", "b"], "ⱥ": [1, 2]}, partitionValues={"p": "x"})
    log.commit(protocol(), columns, add)
    return log.root


def test_padding_and_defaults(library, table):
    (split,) = library.scan(table, columns="c,p,d", where="c = 'a'").splits()
    assert library.scan_split(split).read().to_pylist() == [{"c": "a  ", "p": "x ", "d": 42}]


def test_a_collation(library, table):
    (split,) = library.scan(table).splits()
    with pytest.raises(LibraryError, match="UTF8_LCASE"):
        library.scan_split(split, where="s = 'a'")


def test_a_filter_that_names_a_column_in_capitals_of_another_length(library, table):
    (split,) = library.scan(table, columns="c", where='"Ⱥ" = 2').splits()
    assert library.scan_split(split).read().to_pylist() == [{"c": "b  "}]
