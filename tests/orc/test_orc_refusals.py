"""What cannot be read is refused by name, without taking the memory that the file claims."""

import pytest
from support import cli
from support import orc_builder as orc
from support.orc_builder import Column

HUGE = 2**31 - 2


def dictionary(codes, lengths, data, size):
    streams = {orc.DATA: orc.unsigned(codes), orc.LENGTH: lengths, orc.DICTIONARY_DATA: data}
    return Column(orc.STRING, streams, encoding={1: orc.DICTIONARY, 2: size})


def nested(depth):
    return Column(orc.STRUCT, children={"s": nested(depth - 1)}) if depth else orc.integers([1])


COLUMNS = {
    "ends before its last value": orc.integers([]),
    "does not fit the type int32": orc.integers([2**31], orc.INT),
    "not valid UTF-8": orc.strings([b"\xff"]),
    "a stream ends": Column(orc.STRING, {orc.DATA: b"x", orc.LENGTH: orc.unsigned([HUGE])}),
    "stream ends before": Column(
        orc.LIST, {orc.LENGTH: orc.unsigned([HUGE])}, {"element": orc.integers([1])}
    ),
    "outside its dictionary": dictionary([1], orc.unsigned([1]), b"x", 1),
    "more entries than bytes": dictionary([0], b"\x7f\0\0" * 100, b"", HUGE),
    "more digits after the point": orc.decimals([(1234, 3)], 9, 2),
    "more than 38 digits": orc.decimals([(10**37, 0)], 38, 2),
    "a second or more": orc.timestamps([0], [10**9]),
    "does not fit the type fixed(16)": orc.strings(
        [b"short"], orc.BINARY, attributes={"iceberg.binary-type": "UUID"}
    ),
    "encoding 9 is unknown": orc.integers([1], encoding={1: 9}),
    "encoding 8 is unknown": Column(
        orc.LIST, {orc.LENGTH: orc.unsigned([1])}, {"element": orc.integers([1])}, encoding={1: 8}
    ),
    "does not fit the type timestamp(6)": orc.timestamps([2**50]),
    "nested deeper": nested(101),
}
FILES = {
    "LZO": {"postscript": {2: 3}},
    "version 2.0": {"postscript": {4: [2, 0]}},
    "encryption": {"footer": {10: {2: {1: "key"}}}},
    "counts 2 rows, but its stripes 1": {"footer": {6: 2, 7: [{1: 2}, {1: 2}]}},
    "lies outside the file": {"footer": {3: {1: 3, 3: 2**63, 5: 1}}},
    "types are malformed": {"footer": {4: [{1: orc.STRUCT, 2: [0], 3: "loop"}, {1: orc.INT}]}},
    "unknown time zone 'SystemV/X'": {"zone": "SystemV/X"},
    "unknown time zone 'Mars/Olympus'": {"zone": "Mars/Olympus"},
}


@pytest.mark.parametrize("cause", COLUMNS)
def test_a_bad_column(tool, path, cause):
    orc.write(path, 1, {"c": COLUMNS[cause]})
    message = cli.refusal(tool, path)
    assert cause in message
    assert str(path) in message


@pytest.mark.parametrize("cause", FILES)
def test_a_bad_file(tool, path, cause):
    orc.write(path, 1, {"t": orc.timestamps([0])}, **FILES[cause])
    assert cause in cli.refusal(tool, path)


def test_a_union_fails_only_the_scans_that_use_it(tool, path, expect):
    union = Column(orc.UNION, children={"a": orc.integers([1]), "b": orc.strings([])})
    orc.write(path, 1, {"u": union, "n": orc.integers([2])})
    assert "union" in cli.refusal(tool, path)
    expect({"n": [2]}, columns="n")


def test_an_unknown_zone_fails_only_the_scans_of_timestamps(path, expect):
    orc.write(path, 1, {"t": orc.timestamps([0]), "n": orc.integers([2])}, zone="Mars/Olympus")
    expect({"n": [2]}, columns="n")


def test_a_chunk_larger_than_the_block_size_is_damage(tool, path):
    column = orc.integers(range(1000))
    orc.write(path, 1000, {"x": column}, chunk_size=1000, postscript={3: 500})
    assert "more than the file's block size" in cli.refusal(tool, path)
