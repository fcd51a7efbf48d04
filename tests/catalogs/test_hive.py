"""What a real metastore of today does not show: old and secured servers, and bad replies."""

import contextlib
import random
import socket
import struct
import threading

import pytest
from support import metastore_records as records
from support import offline, remote
from support.store_tables import IDS, write_ids

STRING, STRUCT, MAP, LIST = 11, 12, 13, 15
REPLY, EXCEPTION = 2, 3


def text(value):
    return struct.pack(">i", len(value.encode())) + value.encode()


def encode(value):
    """A type and its bytes. A dict with numbers as keys is a struct."""
    if isinstance(value, str):
        return STRING, text(value)
    if isinstance(value, int):
        return 10, struct.pack(">q", value)
    if isinstance(value, list):
        items = [encode(item) for item in value]
        return LIST, struct.pack(">bi", items[0][0], len(items)) + b"".join(b for _, b in items)
    if isinstance(next(iter(value)), str):
        pairs = b"".join(text(key) + text(item) for key, item in value.items())
        return MAP, struct.pack(">bbi", STRING, STRING, len(value)) + pairs
    fields = [(number, *encode(item)) for number, item in value.items()]
    return STRUCT, b"".join(struct.pack(">bh", kind, n) + b for n, kind, b in fields) + b"\0"


def message(result, kind=REPLY):
    return struct.pack(">I", 0x80010000 | kind) + text("method") + bytes(4) + encode(result)[1]


TABLE = {
    1: "ids",
    4: 0,
    7: {1: [{1: "id", 2: "bigint"}], 2: "s3://lake/t", 7: {2: records.SERDES["parquet"]}},
    9: {"EXTERNAL": "TRUE"},
    99: [{1: ["later"], 2: {"a": "b"}}],
}
FOUND = message({0: {1: TABLE}})


@pytest.fixture
def metastore(store, bucket):
    """Starts one that answers calls with these replies in turn, and then closes or is silent."""
    (bucket / "t").mkdir()
    write_ids(bucket, "t/a")

    def serve(listener, replies, calls, silent):
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    while call := connection.recv(1 << 16):
                        calls.append(call)
                        connection.sendall(replies.pop(0) if replies else b"")
                        if not replies and not silent:
                            break

    with contextlib.ExitStack() as stack:

        def start(*replies, silent=False):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            stack.callback(listener.shutdown, socket.SHUT_RDWR)
            arguments = listener, list(replies), start.calls, silent
            threading.Thread(target=serve, args=arguments, daemon=True).start()
            return f"thrift://127.0.0.1:{listener.getsockname()[1]}"

        start.calls = []
        yield start


def failure(tool, url, **settings):
    return remote.failure(tool, "sales.ids", settings, f"--catalog={url}")


def test_an_old_server_is_asked_by_the_old_method(tool, metastore):
    unknown = message({1: "Invalid method name: 'get_table_req'", 2: 1}, EXCEPTION)
    url = metastore(unknown, message({0: TABLE}))
    assert remote.rows(tool, "sales.ids", {}, f"--catalog={url}") == IDS
    assert metastore.calls[1].endswith(
        text("get_table") + bytes(4) + encode({1: "sales", 2: "ids"})[1]
    )


def test_any_of_several_servers_will_do(tool, metastore):
    groups = message({0: ["staff"]})
    url = f"{offline.dead_end().replace('http', 'thrift')}, {metastore(groups, groups, FOUND)}/"
    assert remote.rows(tool, "sales.ids", {"ugi": "ada:staff"}, f"--catalog={url}") == IDS
    assert metastore.calls[0].endswith(encode({1: "ada", 2: ["staff"]})[1])


def test_a_partition_that_vanishes_is_an_error(tool, metastore):
    table = message({0: {1: TABLE | {8: [{1: "n", 2: "int"}]}}})
    one = message({0: [{1: ["1"], 6: {2: "s3://lake/t"}}]})
    assert "partitions changed" in failure(
        tool, metastore(table, message({0: ["n=1", "n=2"]}), one)
    )


def test_kerberos_is_refused_by_name(tool, metastore):
    assert "Kerberos" in failure(tool, metastore(), **{"hive.kerberos-authentication": True})
    assert not metastore.calls
    assert "demands SASL, and Kerberos" in failure(tool, metastore(b"\4" + text("Invalid status")))
    assert "Kerberos" in failure(tool, metastore())


def test_a_malformed_url_is_not_repeated(tool):
    message = failure(tool, "thrift://ada:sesame@127.0.0.1:1")
    assert "thrift://HOST:PORT" in message
    assert "sesame" not in message


def test_a_silent_server_times_out(tool, metastore):
    assert "timed out" in failure(tool, metastore(FOUND[:30], silent=True), timeout="100ms")


HEAD = FOUND[:18]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "not in Thrift's binary protocol"),
        (FOUND[:-9], "in the middle of a reply"),
        (HEAD + b"\x0b\0\0\x7f\xff\xff\xff", "in the middle of a reply"),
        (HEAD + b"\x0f\0\0\0\x7f\xff\xff\xff", "not in Thrift's binary protocol"),
        (HEAD + b"\x0c\0\0" * 9999, "not in Thrift's binary protocol"),
        (message({0: "text"}), "has no table"),
        (message({1: {1: "no database"}}), "the call failed: no database"),
        (message({1: "Internal error"}, EXCEPTION), "the call failed: Internal error"),
    ],
    ids=range(8),
)
def test_bad_replies_are_errors(tool, metastore, reply, words):
    assert words in failure(tool, metastore(reply))


def test_damaged_replies_end_in_rows_or_an_error(tool, metastore):
    generator = random.Random(1)
    statuses = set()
    for _ in range(40):
        damaged = bytearray(FOUND)
        damaged[generator.randrange(len(damaged))] = generator.choice([0, 2, 11, 12, 13, 15, 255])
        url = metastore(bytes(damaged))
        statuses.add(remote.attempt(tool, "sales.ids", {}, f"--catalog={url}").status)
    assert statuses >= {0, 1}
