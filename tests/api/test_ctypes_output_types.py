"""The settings `decimal_bits` and `dictionaries`."""

import ctypes
import json
import operator
from ctypes import byref, c_int64, c_size_t
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from support import cli
from support.built_filters import Builder, column
from support.delta_log import Log, field, metadata, protocol, struct
from support.library import LibraryError, Stream

ROWS = 3000
PRECISIONS = [2, 4, 7, 9, 10, 12, 15, 18, 19, 38]
WRITINGS = {
    "fixed": {"use_dictionary": False},
    "fixed dictionary": {},
    "integer": {"use_dictionary": False, "store_decimal_as_integer": True},
    "integer dictionary": {"store_decimal_as_integer": True},
    "abandoned dictionary": {"dictionary_pagesize_limit": 64, "write_batch_size": 50},
    "split": {"use_dictionary": False, "column_encoding": "BYTE_STREAM_SPLIT"},
    "orc": None,
}
CODES = pa.dictionary(pa.int32(), pa.string())


def narrowed(kind: pa.DataType, bits: int) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(narrowed(kind.value_type, bits))
    if pa.types.is_struct(kind):
        return pa.struct([(child.name, narrowed(child.type, bits)) for child in kind])
    if pa.types.is_decimal(kind) and kind.precision <= 18 and bits < 128:
        narrow = pa.decimal32 if kind.precision <= 9 and bits == 32 else pa.decimal64
        return narrow(kind.precision, kind.scale)
    return kind


def decimals(precision: int, scale: int = 2) -> pa.Array:
    random, most = Random(precision), 10**precision - 1
    pool = [most, -most, 0, 1, -1, *(random.randint(-most, most) for _ in range(200))]
    values = [None, *(Decimal(f"{number}e-{scale}") for number in pool)]
    return pa.array(random.choices(values, k=ROWS), pa.decimal128(precision, scale))


@pytest.fixture(scope="module", params=WRITINGS)
def written(request, tmp_path_factory):
    """A file of decimals, and pyarrow's reading of it."""
    columns = {f"d{precision}": decimals(precision) for precision in PRECISIONS}
    columns["fine"] = decimals(8, 5)
    columns["real"] = pa.array([n / 7 - 200 for n in range(ROWS)])
    columns["inside"] = pa.StructArray.from_arrays([decimals(5), decimals(17)], ["a", "b"])
    columns["many"] = pa.ListArray.from_arrays([n // 2 * 2 for n in range(ROWS + 1)], decimals(6))
    path = tmp_path_factory.mktemp("decimals") / "file"
    if request.param == "orc":
        pyarrow.orc.write_table(pa.table(columns), path := path.with_suffix(".orc"))
        return path, pyarrow.orc.read_table(path)
    path = path.with_suffix(".parquet")
    pq.write_table(pa.table(columns), path, row_group_size=700, **WRITINGS[request.param])
    return path, pq.read_table(path)


def read_tasks(library, scan) -> pa.Table:
    tasks, parts = ctypes.c_void_p(), []
    library.call("scan_tasks", scan.handle, c_size_t(2), byref(tasks))
    library.handles.callback(library.functions.lakescan_tasks_release, tasks)
    while True:
        stream = Stream()
        library.call("tasks_next", tasks, byref(stream), byref(c_int64()))
        if not stream.release:
            return pa.concat_tables(parts)
        parts.append(pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all())
        parts[-1].validate(full=True)


@pytest.mark.parametrize("bits", [32, 64, 128])
def test_decimals_have_the_narrowest_width(library, written, bits):
    path, expected = written
    scan = library.scan(path, decimal_bits=bits)
    [split] = scan.splits()
    for found in (
        scan.read(),
        read_tasks(library, scan),
        library.scan(path, decimal_bits=bits, engine="reference").read(),
        library.scan_split(split, decimal_bits=bits).read(),
    ):
        assert found.schema.types == [narrowed(kind, bits) for kind in expected.schema.types]
        assert found.to_pydict() == expected.to_pydict()


@pytest.mark.parametrize("bits", [32, 64])
def test_filters_on_narrow_decimals(library, written, bits):
    path, expected = written
    rows = expected.to_pylist()
    # A literal that is cut to the column's width would pass for 0.01.
    aliases = [Decimal(2**32 + 1) / 100, Decimal(2**64 + 1) / 100]
    tests = {}
    for name in ("d4", "d9", "d10", "d18"):
        keys = [*[row[name] for row in rows[:40] if row[name]], *aliases]
        for some in (keys, keys[-4:], [*aliases, *(Decimal(n) / 100 for n in range(-40, 0, 2))]):
            tests[f"{name} IN ({','.join(map(str, some))})"] = ([name], some.__contains__)
        for bound in (Decimal("0.01"), *aliases, -aliases[0], -aliases[1]):
            tests[f"{name} < {bound}"] = ([name], bound.__gt__)
            tests[f"{name} >= {bound}"] = ([name], bound.__le__)
            tests[f"{name} = {bound}"] = ([name], bound.__eq__)
        for other in ("d7", "d15", "d38", "fine", "real"):
            tests[f"{name} < {other}"] = ([name, other], operator.lt)
    for where, (names, holds) in tests.items():
        inputs = ([row[name] for name in names] for row in rows)
        kept = [values[0] for values in inputs if None not in values and holds(*values)]
        found = library.scan(path, decimal_bits=bits, where=where, columns=names[0]).read()
        assert found[0].to_pylist() == kept, where
        library.close()


def test_a_probe_still_sees_wide_decimals(library, written):
    path, expected = written
    scan = library.scan(path, decimal_bits=32, columns="d7,d12")
    for name in ("d7", "d12"):
        Builder(library).probe(scan, column(name), lambda seen: [(n or 0) > 0 for n in seen])
    rows = expected.select(["d7", "d12"]).to_pylist()
    kept = [row for row in rows if all(n is None or n > 0 for n in row.values())]
    assert scan.read().to_pylist() == kept


@pytest.mark.parametrize("engine", ["native", "reference"])
def test_partitions_missing_columns_and_widened_types(library, tmp_path, engine):
    log = Log(tmp_path)
    kinds = {"part": "decimal(5,2)", "longer": "decimal(12,2)", "finer": "decimal(9,4)"}
    kinds |= {"whole": "decimal(14,2)", "absent": struct(field("x", "decimal(3,1)"))}
    small = pa.array([Decimal("-1.25"), None], pa.decimal128(4, 2))
    columns = {"longer": small, "finer": small, "whole": pa.array([7, None], pa.int32())}
    log.commit(
        protocol("typeWidening"),
        metadata(*(field(*entry) for entry in kinds.items()), partition_by=("part",)),
        log.add(columns, partitionValues={"part": "-3.50"}),
        log.add(columns, None, {"store_decimal_as_integer": True}, partitionValues={"part": None}),
    )
    found = library.scan(tmp_path, decimal_bits=32, engine=engine).read()
    assert found.schema.types == [
        *(pa.decimal32(5, 2), pa.decimal64(12, 2), pa.decimal32(9, 4), pa.decimal64(14, 2)),
        pa.struct([("x", pa.decimal32(3, 1))]),
    ]
    assert found.to_pydict() == {
        "part": [Decimal("-3.5")] * 2 + [None] * 2,
        "longer": small.to_pylist() * 2,
        "finer": small.to_pylist() * 2,
        "whole": [7, None] * 2,
        "absent": [None] * 4,
    }


@pytest.mark.parametrize("dictionary", [False, True])
@pytest.mark.parametrize(
    ("stored", "declared", "unscaled"), [(18, 9, 2**31), (30, 9, -(2**31) - 1), (30, 18, 2**63)]
)
def test_a_value_that_does_not_fit_is_an_error(
    library, tmp_path, dictionary, stored, declared, unscaled
):
    path = tmp_path / "lying.parquet"
    values = pa.array([1, unscaled], pa.decimal128(stored, 0))
    writing = {"store_decimal_as_integer": True, "store_schema": False}
    pq.write_table(pa.table({"price": values}), path, use_dictionary=dictionary, **writing)
    # In the footer, the precision follows the scale: once by itself, and once in the logical type.
    true, false = (bytes([0x15, 0, 0x15, 2 * digits]) for digits in (stored, declared))
    body, name, footer = path.read_bytes().partition(b"price")
    path.write_bytes(body + name + footer.replace(true, false, 2))
    assert pq.read_schema(path).types == [pa.decimal128(declared, 0)]
    with pytest.raises(LibraryError, match=f"column price: the value {unscaled} does not fit"):
        library.scan(path, decimal_bits=32).drain()
    assert library.scan(path, decimal_bits=32, where="price = 1").read()[0].to_pylist() == [1]


def test_the_command_prints_and_writes_narrow_decimals(tool, written):
    path, expected = written
    found = cli.read(tool, path, decimal_bits=32)
    assert found.schema.types == [narrowed(kind, 32) for kind in expected.schema.types]
    assert found.to_pydict() == expected.to_pydict()
    words = cli.words("read", path, decimal_bits=32, columns="d9,d18", format="csv")
    rows = expected.select(["d9", "d18"]).to_pylist()
    lines = [",".join("" if n is None else str(n) for n in row.values()) for row in rows]
    assert cli.run(tool, *words).output.decode().splitlines()[1:] == lines


def texts(start: int) -> pa.Table:
    numbers = range(start, start + ROWS)
    return pa.table(
        {
            "mode": [[None, "air", "rail", "a rather long way by sea"][n % 4] for n in numbers],
            "comment": [f"remark {Random(n).random()}" for n in numbers],
            "inside": [{"mode": "air"}] * ROWS,
        }
    )


@pytest.fixture
def mixed(tmp_path):
    """Its second file has no dictionaries, and its third lacks the column."""
    log = Log(tmp_path)
    strings = [field(name, "string") for name in ("part", "mode", "comment")]
    parts = {"a": texts(0), "b": texts(ROWS), None: texts(0).drop_columns("mode")}
    log.commit(
        protocol(),
        metadata(*strings, field("inside", struct(strings[1])), partition_by=("part",)),
        *(
            log.add(rows, None, {"use_dictionary": part != "b"}, partitionValues={"part": part})
            for part, rows in parts.items()
        ),
    )
    return tmp_path, [
        {"part": part, "mode": None} | row
        for part, rows in parts.items()
        for row in rows.to_pylist()
    ]


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize(("strings", "rest"), [("plain", pa.string()), ("view", pa.string_view())])
def test_only_stored_dictionaries_are_given(library, mixed, engine, strings, rest):
    path, expected = mixed
    settings = {"dictionaries": "stored", "strings": strings, "engine": engine}
    scan = library.scan(path, **settings)
    by_split = pa.concat_tables(library.scan_split(s, **settings).read() for s in scan.splits())
    for found in (scan.read(), read_tasks(library, scan), by_split):
        assert found.schema.types == [CODES, CODES, rest, pa.struct([("mode", rest)])]
        assert found.to_pylist() == expected


def test_the_first_kept_file_decides(library, mixed):
    for where, kind, rows in [("part = 'b'", pa.string(), ROWS), ("part = 'z'", pa.string(), 0)]:
        found = library.scan(mixed[0], dictionaries="stored", where=where).read()
        assert (found.schema.types[:2], len(found)) == ([CODES, kind], rows)


def test_splits_have_dictionaries_only_if_plan_and_reader_ask(library, mixed):
    for planned, read in [("stored", "none"), ("none", "stored")]:
        for split in library.scan(mixed[0], dictionaries=planned, columns="part,mode").splits():
            found = library.scan_split(split, dictionaries=read).read()
            assert found.schema.types == [pa.string()] * 2


@pytest.mark.parametrize("suffix", ["parquet", "orc"])
def test_a_bare_file_and_a_split_without_a_schema(library, tmp_path, suffix):
    path = tmp_path / f"texts.{suffix}"
    if suffix == "orc":
        pyarrow.orc.write_table(texts(0), path, dictionary_key_size_threshold=1)
    else:
        pq.write_table(texts(0), path)
    split = json.dumps({"version": 1, "path": str(path), "file_format": suffix})
    for scan in (library.scan, lambda _, **settings: library.scan_split(split, **settings)):
        found = scan(path, dictionaries="stored").read()
        assert found.schema.types[:2] == [CODES, pa.string()]
        assert found.to_pylist() == texts(0).to_pylist()


@pytest.mark.parametrize("where", ["TRUE", "comment LIKE '%11%'"])
def test_the_batches_of_a_row_group_share_their_dictionary(library, tmp_path, where):
    pq.write_table(texts(0), path := tmp_path / "texts.parquet")
    chunks = library.scan(path, dictionaries="stored", batch_rows=500, where=where).read()[0].chunks
    assert len(chunks) > 1
    assert len({chunk.dictionary.buffers()[2].address for chunk in chunks}) == 1


def test_small_batches_are_joined(library, tmp_path):
    rows = texts(0).append_column("price", decimals(9))
    pq.write_table(rows, path := tmp_path / "small.parquet", row_group_size=50)
    found = library.scan(path, dictionaries="stored", decimal_bits=32, threads=1).read()
    assert found.schema.types[0] == CODES
    assert found[0].num_chunks < ROWS // 50
    assert found.to_pylist() == rows.to_pylist()


def test_binding_leaves_a_damaged_file_to_the_reading(library, mixed):
    (mixed[0] / "part-0.parquet").write_bytes(b"PAR1")
    scan = library.scan(mixed[0], dictionaries="stored")
    with pytest.raises(LibraryError, match=r"part-0\.parquet"):
        scan.drain()
