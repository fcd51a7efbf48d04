"""Filters that are built from typed values, against SQL text and against Python."""

import json
import math
import struct
import uuid
from ctypes import addressof, byref, c_size_t
from decimal import Decimal
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import built_filters, conditions
from support.built_filters import Builder, column, operand, value
from support.conditions import Term
from support.delta_log import Log, char, field, metadata, protocol
from support.library import LibraryError, Scan, Stream
from support.random_files import random_scalar, write_random_file
from support.random_queries import literal_of, random_pattern, reachable_fields
from support.values import values_of

INVALID, UNSUPPORTED, LIMIT_EXCEEDED = 1, 5, 10


@pytest.fixture
def builder(library):
    return Builder(library)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data.parquet"


def positions(scan):
    return values_of(scan.read()["_pos"])


def explained(scan):
    stream = Stream()
    scan.library.call("scan_explain", scan.handle, byref(stream))
    rows = pa.RecordBatchReader._import_from_c(addressof(stream)).read_all()
    return [row["value"] for row in rows.to_pylist() if row["property"] == "filter"]


@pytest.fixture
def matches(library, builder, path):
    """The rows of a built filter, which its splits and its text must give as well."""

    def rows(built, location=path, **settings):
        scan = builder.scan(location, built, columns="_pos", **settings)
        found = positions(scan)
        carried = [row for split in scan.splits() for row in positions(library.scan_split(split))]
        assert carried == found
        again = builder.parse(builder.format(built))
        assert positions(builder.scan(location, again, columns="_pos", **settings)) == found
        return found

    return rows


class Randomizer:
    """Makes each filter three times over: built, as SQL text, and as a Python test."""

    def __init__(self, random, builder, file):
        self.random, self.builder, self.rows = random, builder, file.rows
        self.columns = list(reachable_fields(file.schema))

    def sample(self, subject, kind):
        if self.random.random() < 0.05:
            return None
        found = subject.value(self.random.choice(self.rows))
        if found is None or self.random.random() < 0.2:
            return random_scalar(self.random, kind, self.random.random() < 0.3)
        return found

    def literal(self, kind, plain):
        if isinstance(plain, Decimal) or (pa.types.is_integer(kind) and plain is not None):
            return conditions.literal(f"{Decimal(plain):f}", plain)
        return literal_of(self.random, kind, plain)

    def text_test(self, subject, name, text):
        if self.random.random() < 0.4:
            pattern = random_pattern(self.random, text)
            return conditions.like(subject, pattern), self.builder.make(
                "like", name, value(pattern), None
            )
        place, pattern, part, holds = self.random.choice(
            [
                ("start", "{}%", text[:2], str.startswith),
                ("end", "%{}", text[-2:], str.endswith),
                ("anywhere", "%{}%", text[1:3], str.__contains__),
            ]
        )
        escaped = pattern.format(part.replace("%", "#%").replace("_", "#_"))
        term = Term(
            f"{subject.sql} LIKE {conditions.text_literal(escaped)} ESCAPE '#'",
            lambda row: None if subject.value(row) is None else holds(subject.value(row), part),
        )
        return term, self.builder.contains(name, place, part)

    def test(self):
        random, builder = self.random, self.builder
        names, kind = random.choice(self.columns)
        subject, name = conditions.column(*names), column(*names)
        form = random.choice(["null", "between", "in", "keys", "text", "text", "columns", "sign"])
        if form == "null" or pa.types.is_nested(kind) or kind == pa.null():
            return conditions.is_null(subject), builder.make("is_null", name)
        plain = [self.sample(subject, kind) for _ in range(random.choice([2, 3, 14, 300]))]
        terms = [self.literal(kind, item) for item in plain]
        operands = [value(item, kind) for item in plain]
        sign = random.choice(list(conditions.OPERATORS))
        if form == "between":
            return conditions.between(subject, *terms[:2]), builder.make(
                "between", name, *operands[:2]
            )
        if form == "in":
            return conditions.among(subject, terms), builder.among(name, operands)
        if form == "keys":
            keys = pa.array(plain, kind).slice(1)
            return conditions.among(subject, terms[1:]), builder.keys(name, keys)
        if form == "text" and kind == pa.string():
            return self.text_test(subject, name, plain[0] or "")
        if form == "columns":
            other = random.choice([other for other, its in self.columns if its == kind])
            term = conditions.compare(subject, sign, conditions.column(*other))
            return term, builder.compare(name, sign, column(*other))
        if random.random() < 0.3:
            term = conditions.compare(terms[0], sign, subject)
            return term, builder.compare(operands[0], sign, name)
        return conditions.compare(subject, sign, terms[0]), builder.compare(name, sign, operands[0])

    def condition(self, depth=0):
        form = self.random.choice(["test", "test", "AND", "OR", "NOT", "IS TRUE"])
        if form == "test" or depth == 3:
            return self.test()
        term, built = self.condition(depth + 1)
        if form == "NOT":
            return conditions.negation(term), self.builder.make("not", built)
        if form == "IS TRUE":
            truth = Term(f"({term.sql}) IS TRUE", lambda row: term.value(row) is True)
            return truth, self.builder.make("is_true", built)
        other_term, other = self.condition(depth + 1)
        both = conditions.junction(form, [term, other_term])
        return both, self.builder.junction(form, [built, other])


@pytest.mark.parametrize("seed", range(40))
def test_builder_text_and_python_agree(library, builder, path, matches, seed):
    random = Random(seed)
    file = write_random_file(random, path, 100)
    randomizer = Randomizer(random, builder, file)
    for _ in range(4):
        term, built = randomizer.condition()
        expected = [number for number, row in enumerate(file.rows) if term.value(row)]
        written = library.scan(path, columns="_pos", where=term.sql)
        assert matches(built) == expected, term.sql
        assert positions(written) == expected, term.sql
        assert explained(builder.scan(path, built)) == explained(written)


NUMBERS = [-3, 0, 1, 2, 3, 100, None]
DAY = 86400


@pytest.mark.parametrize(
    ("stored", "keys", "expected"),
    [
        (pa.array(NUMBERS, pa.int8()), pa.array([259, 2, -3, 2**40]), [0, 3]),
        (pa.array(NUMBERS), pa.array([2**64 - 3, 1], pa.uint64()), [2]),
        (pa.array(NUMBERS), pa.array([2.5, 3.0, -0.0, 1e300]), [1, 4]),
        (pa.array([2**60, 2**60 + 24]), pa.array([2.0**60]), [0]),
        (pa.array(NUMBERS), pa.array(["100", "2.0", "2.5"]), [3, 5]),
        (pa.array(NUMBERS, pa.float32()), pa.array([3, 7]), [4]),
        (pa.array([0.1, 0.5], pa.float32()), pa.array([0.1, 0.5]), [1]),
        (pa.array([math.nan, -0.0, 1.0]), pa.array([-math.nan, 0.0], pa.float32()), [0, 1]),
        (pa.array(NUMBERS, pa.decimal128(9, 2)), pa.array([1, 100], pa.int16()), [2, 5]),
        *[
            (pa.array(NUMBERS), pa.array([Decimal("-3.00"), Decimal("1.50")], kind(5, 2)), [0])
            for kind in (pa.decimal32, pa.decimal64, pa.decimal128)
        ],
        (pa.array([0, 1, 2], pa.date32()), pa.array([DAY, 2 * DAY + 1], pa.timestamp("s")), [1]),
        (pa.array([0, 1, 2], pa.date32()), pa.array([2000 * DAY], pa.date64()), [2]),
        (pa.array([1, 10**6 * DAY], pa.timestamp("us", "UTC")), pa.array([1], pa.date32()), [1]),
        (pa.array([1, 10**6], pa.time64("us")), pa.array([1], pa.time32("s")), [1]),
        (pa.array([True, False, None]), pa.array([True, True, False]).slice(2), [1]),
        *[
            (
                pa.array(["", "a", "more than twelve"]),
                pa.array(["a", "more than twelve", None, ""], kind).slice(1),
                [0, 2],
            )
            for kind in (pa.large_string(), pa.string_view(), pa.binary_view(), pa.large_binary())
        ],
        (pa.array(["a", "b", "c"]), pa.array(["a", "c", None]).dictionary_encode().slice(1), [2]),
        (pa.array([b"ab", b"cd"], pa.binary(2)), pa.array([b"cd", b"ef"]), [1]),
        (pa.array([bytes(16), b"\1" * 16], pa.uuid()), pa.array([str(uuid.UUID(int=0))]), [0]),
        (pa.array(NUMBERS), pa.nulls(3), []),
    ],
)
def test_keys_need_not_have_the_type_of_their_column(
    builder, path, matches, stored, keys, expected
):
    pq.write_table(pa.table({"x": stored}), path)
    assert matches(builder.keys(column("x"), keys)) == expected


def test_nulls_and_empty_lists(builder, path, matches):
    pq.write_table(pa.table({"x": [1, 2, None]}), path)
    x = column("x")
    for keys, outside in (([1], [1]), ([1, None], []), ([], [0, 1, 2])):
        for built in (builder.keys(x, pa.array(keys, pa.int64())), builder.among(x, keys)):
            assert matches(built) == ([0] if keys else [])
            assert matches(builder.make("not", built)) == outside
    assert matches(builder.among(value(2), [x, 7])) == [1]
    assert matches(builder.junction("AND", [])) == [0, 1, 2]


KEY_MAKERS = {
    "dense": (pa.int32(), lambda random: random.randrange(-20000, 20000)),
    "sparse": (pa.int64(), lambda random: random.randrange(-(2**63), 2**63)),
    "both ends": (
        pa.uint64(),
        lambda random: random.choice([0, 2**64 - 1, random.getrandbits(64)]),
    ),
    "clustered": (pa.int64(), lambda random: random.getrandbits(2) << 60 | random.getrandbits(14)),
    "wide": (
        pa.decimal128(38),
        lambda random: random.getrandbits(9) << 100 | random.getrandbits(6),
    ),
    "floats": (pa.float64(), lambda random: struct.unpack("d", random.randbytes(8))[0]),
    "text": (pa.string(), lambda random: f"key {random.choice('ab') * 9}{random.getrandbits(15)}"),
    "zeros": (
        pa.binary(),
        lambda random: bytes(random.choices([0, 0, 255], k=random.randrange(30))),
    ),
    "fixed": (pa.binary(3), lambda random: random.randbytes(3)),
}


@pytest.mark.parametrize("name", KEY_MAKERS)
def test_many_keys(builder, path, name):
    random, (kind, make) = Random(name), KEY_MAKERS[name]
    stored = sorted((make(random) for _ in range(20000)), key=conditions.rank)
    keys = random.sample(stored[5000:], 5000) + [make(random) for _ in range(5000)]
    pq.write_table(
        pa.table({"x": pa.array(stored, kind)}), path, 200, use_dictionary=name == "text"
    )
    wanted = set(map(conditions.rank, keys))
    scan = builder.scan(path, builder.keys(column("x"), pa.array(keys, kind)), columns="_pos")
    assert positions(scan) == [i for i, x in enumerate(stored) if conditions.rank(x) in wanted]


def test_keys_beyond_what_a_split_carries_are_still_read(builder, path):
    pq.write_table(pa.table({"x": [10**18 + 5, 5]}), path)
    keys = builder.keys(column("x"), pa.array(range(10**18, 10**18 + 900_000)))
    scan = builder.scan(path, keys, columns="_pos")
    assert positions(scan) == [0]
    with pytest.raises(LibraryError, match="16 MiB that a split can carry"):
        list(scan.splits())


def test_odd_names_and_values_survive_in_splits(builder, path, matches):
    texts = ["it's", "a\0b", "50%_!", "é\n"]
    odd = pa.array([{"": text, "AND": text.encode() + b"\xff"} for text in texts])
    pq.write_table(pa.table({'a"b.`c': odd, "f": [math.nan, math.inf, -math.inf, 5e-324]}), path)
    text, raw = column('a"b.`c', ""), column('a"b.`c', "AND")
    for row, (word, number) in enumerate(
        zip(texts, [math.nan, math.inf, -math.inf, 5e-324], strict=True)
    ):
        assert matches(builder.compare(text, "=", word)) == [row]
        assert matches(builder.contains(text, "anywhere", word[1:])) == [row]
        assert matches(builder.contains(raw, "end", word.encode() + b"\xff")) == [row]
        assert matches(builder.compare(column("f"), "=", number)) == [row]
    assert matches(builder.make("like", text, value("__é%%"), "é".encode())) == [2]


def test_filter_and_where_both_apply(library, builder, path, matches):
    pq.write_table(pa.table({"x": range(6)}), path)
    above = builder.parse("x > 3 OR x = 0")
    assert matches(above, where="x = 1 OR x = 4") == [4]
    assert explained(builder.scan(path, above, where="x < 5")) == ["x < 5", "(x > 3 OR x = 0)"]
    (text,) = library.scan(path, columns="x", where="x < 5", filter_mode="prune").splits()
    split = library.make("split_parse", text.encode(), c_size_t(len(text)))
    arguments = library.context(), byref(split), c_size_t(1), builder.options(above)
    scan = Scan(library, library.make("scan_create_from_splits", *arguments))
    assert values_of(scan.read()["x"]) == [0, 4]
    assert json.loads(next(scan.splits()))["where"] == "(x < 5) AND (x > 3 OR x = 0)"


def test_char_and_collated_columns(builder, tmp_path, matches):
    log = Log(tmp_path / "table")
    collated = field("name", "string", {"__COLLATIONS": {"name": "spark.UTF8_LCASE"}})
    log.commit(
        protocol(writer=("collations",)),
        metadata(char("code", "char(3)"), collated),
        log.add({"code": ["ab ", "ab", "abc"], "name": ["a", "A", None]}),
    )
    code, name = column("code"), column("name")
    assert matches(builder.compare(code, "=", "ab"), log.root) == [0, 1]
    assert matches(builder.keys(code, pa.array(["ab    ", "x"])), log.root) == [0, 1]
    assert matches(builder.make("is_null", name), log.root) == [2]
    for built in (
        builder.compare(name, "=", "a"),
        builder.keys(name, pa.array(["a"])),
        builder.contains(name, "start", "a"),
    ):
        with pytest.raises(LibraryError, match=r"collation spark\.UTF8_LCASE") as refused:
            builder.scan(log.root, built)
        assert refused.value.code == UNSUPPORTED


def test_scan_refuses_what_it_refuses_in_text(library, builder, path):
    pq.write_table(pa.table({"x": [1], "s": ["1"], "b": pa.array([b"ab"], pa.binary(2))}), path)
    for built, sql in [
        (builder.compare(column("y"), "=", 1), "y = 1"),
        (builder.compare(column("s"), "<", 1), "s < 1"),
        (builder.compare(column("x"), "=", math.nan), "x = DOUBLE 'NaN'"),
        (builder.compare(column("x"), "=", column("s")), "x = s"),
        (builder.keys(column("s"), pa.array([7])), "s IN (7)"),
        (builder.keys(column("b"), pa.array([b"ab", b"c"])), "b IN (X'6162', X'63')"),
        (builder.keys(column("x"), pa.array([0], pa.date32())), "x IN (DATE '1970-01-01')"),
        (builder.contains(column("x"), "start", "1"), "x LIKE '1%'"),
    ]:
        with pytest.raises(LibraryError) as from_text:
            library.scan(path, where=sql)
        with pytest.raises(LibraryError) as from_builder:
            builder.scan(path, built)
        assert str(from_builder.value) == str(from_text.value)


def test_the_text_of_a_refused_filter_is_refused(library, builder, path):
    pq.write_table(pa.table({"s": ["Infinity", "NaN", "z"]}), path)
    for built, cause in [
        (builder.compare(column("s"), ">", math.inf), "Infinity"),
        (builder.keys(column("s"), pa.array([math.nan])), "NaN"),
        (builder.keys(column("missing"), pa.array([], pa.int64())), "missing"),
    ]:
        with pytest.raises(LibraryError, match=cause):
            builder.scan(path, built)
        with pytest.raises(LibraryError, match=cause):
            library.scan(path, where=builder.format(built))


def test_a_double_literal_is_a_number(library, path):
    pq.write_table(pa.table({"f": [math.nan, -math.inf, 1.5, None]}), path)
    for row, text in enumerate(["NaN", "-Infinity", "1.5"]):
        assert positions(library.scan(path, columns="_pos", where=f"f = double '{text}'")) == [row]
    with pytest.raises(LibraryError, match="a number"):
        library.scan(path, where="f = DOUBLE 'many'")


def test_wrong_calls_are_refused(builder):
    x = column("x")
    beyond = pa.DictionaryArray.from_arrays([2], ["a"], safe=False)
    for call, words in [
        (lambda: builder.make("compare", x, 7, x), "no comparison"),
        (lambda: builder.make("compare", x, 1, None), "an argument is missing"),
        (lambda: builder.compare(x, "=", operand(12)), "no kind of operand"),
        (lambda: builder.compare(x, "=", column()), "at least one name"),
        (lambda: builder.compare(x, "=", operand(built_filters.TEXT, 3 << 64)), "no bytes"),
        (lambda: builder.compare(x, "=", operand(built_filters.DECIMAL, 1, 39)), "not 39"),
        (lambda: builder.compare(x, "=", operand(built_filters.TIMESTAMP, 1, 4)), "not 4"),
        (lambda: builder.compare(x, "=", operand(built_filters.TIME, DAY)), "out of range"),
        (lambda: builder.compare(x, "=", operand(built_filters.DATE, 2**31)), "out of range"),
        (lambda: builder.contains(value("a"), "end", "a"), "needs a column"),
        (lambda: builder.contains(x, "end", 1), "text, bytes or null"),
        (lambda: builder.make("like", x, value("a"), b"ab"), "one character"),
        (lambda: builder.keys(x, pa.array([[1]])), r"format '\+l'"),
        (lambda: builder.keys(x, pa.array([1], pa.decimal256(40))), "format 'd:40,0,256'"),
        (lambda: builder.keys(x, beyond), "malformed"),
        (lambda: builder.junction("OR", [None]), "condition 0 is NULL"),
        (lambda: builder.parse("x ="), "syntax error"),
    ]:
        with pytest.raises(LibraryError, match=words) as refused:
            call()
        assert refused.value.code == INVALID


def test_chains_stay_flat_and_nesting_is_limited(builder, path, matches):
    pq.write_table(pa.table({"x": [5, 999, 1000]}), path)
    built = builder.junction("OR", [])
    for number in range(1000):
        built = builder.junction("OR", [built, builder.compare(column("x"), "=", number)])
    for _ in range(198):
        built = builder.make("not", built)
    assert matches(built, where="x > 5") == [1]
    with pytest.raises(LibraryError, match="200 deep"):
        builder.make("not", built)

    def double(shared):
        for level in range(30):
            shared = builder.junction(["AND", "OR"][level % 2], [shared, shared])

    with pytest.raises(LibraryError, match="conditions") as refused:
        double(builder.parse("x = 1"))
    assert refused.value.code == LIMIT_EXCEEDED
