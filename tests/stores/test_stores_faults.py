"""A store that misbehaves gives the right rows or a clear error."""

import os
import subprocess
import time
from dataclasses import replace

import pyarrow.parquet
import pytest
from support import cli, delta_log, remote, thrift
from support.faults import KINDS, Faults
from support.mock_server import Reply
from support.mock_store import is_listing, s3_error, serve_file
from support.offline import dead_end
from support.remote import FOLDERS
from support.store_tables import (
    IDS,
    ids,
    noisy_rows,
    reads_of,
    write_ids,
    write_large,
    write_small_files,
)

PATIENT = {"timeout": "300ms", "max_retries": 30}


@pytest.fixture(scope="module")
def rows():
    return noisy_rows(30_000)


@pytest.mark.parametrize("kind", KINDS)
def test_each_passing_fault_is_outlasted(tool, store, files, bucket, kind):
    write_small_files(bucket, 12)
    store.handle = faults = Faults(files, seed=1, share=0.3, kinds=(kind,))
    assert ids(tool, "s3://lake/t", PATIENT) == list(range(12))
    assert faults.injected[kind] > 0


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("delta", "change_feed_deletion_vectors"),
        ("iceberg", "row_lineage"),
        ("hudi", "event_time_v9"),
    ],
)
def test_without_retries_a_scan_is_right_or_fails(tool, store, files, bucket, kind, name):
    expected = cli.read(tool, remote.unpack(FOLDERS[kind], name, bucket) / "table")
    kinds = tuple(set(KINDS) - {"stall", "stuck"})
    failures = 0
    for seed in range(6):
        store.handle = Faults(files, seed, share=0.05 * seed, kinds=tuple(sorted(kinds)))
        result = remote.attempt(tool, "s3://lake/table", {"max_retries": 0})
        if result.status == 0:
            assert cli.parse_stream(result.output)[0] == expected
        else:
            failures += 1
            assert "s3://lake/table" in result.messages
            assert "SlowDown" in result.messages or "broke" in result.messages
    assert 0 < failures < 6


def test_a_cut_body_is_resumed_where_it_ended(tool, store, files, bucket, rows):
    def cutting(request):
        reply = files(request)
        return replace(reply, fault="close", sent=100_000) if reply.length > 100_000 else reply

    url = write_large(bucket, rows)
    store.handle = cutting
    assert remote.rows(tool, url, {"max_retries": 1}) == rows
    assert store.bytes_sent == (bucket / "large.parquet").stat().st_size - 4


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (s3_error(503, "SlowDown", "Reduce your rate"), "HTTP 503 SlowDown: Reduce your rate"),
        (Reply(fault="reset"), "broke"),
        (Reply(fault="stall"), "sent nothing for 100 ms"),
    ],
)
def test_a_lasting_fault_is_named(tool, store, reply, words):
    store.handle = lambda request: reply
    message = remote.failure(tool, "s3://lake/a.parquet", {"timeout": "100ms", "max_retries": 2})
    assert words in message
    assert "s3://lake/a.parquet" in message
    assert "after 3 attempts" in message


@pytest.mark.parametrize(("code", "attempts"), [("RequestTimeout", 3), ("InvalidArgument", 1)])
def test_a_bad_request_is_repeated_only_if_it_may_pass(tool, store, code, attempts):
    store.handle = lambda request: s3_error(400, code)
    assert code in remote.failure(tool, "s3://lake/a.parquet", {"max_retries": 2})
    assert len(store.requests) == attempts


@pytest.mark.parametrize(
    ("location", "reply", "words"),
    [
        ("gs://lake", Reply(403, b"a@b lacks get\nmore"), "denied (HTTP 403: a@b lacks get);"),
        ("gs://lake", Reply(403, b"<html><p>Sign in"), "denied (HTTP 403);"),
        (
            "az://lake",
            Reply(409, b"\xef\xbb\xbf<Error><Code>PublicAccessNotPermitted</Code></Error>"),
            "denied (HTTP 409 PublicAccessNotPermitted); the request was anonymous",
        ),
    ],
)
def test_each_service_is_heard_in_its_own_form(tool, store, location, reply, words):
    store.handle = lambda request: reply
    settings = {"endpoint": store.url, "account_name": "acct", "anonymous": True}
    assert words in remote.failure(tool, f"{location}/a.parquet", settings)


def test_a_google_object_changes_with_its_generation_alone(tool, store, bucket, rows):
    def counting(request):
        reply = serve_file(bucket / "large.parquet", request)
        reply.headers |= {"ETag": "1", "x-goog-generation": "1", moving: str(len(store.requests))}
        return reply

    write_large(bucket, rows)
    store.handle = counting
    moving = "ETag"
    assert remote.rows(tool, "gs://lake/large.parquet", {"endpoint": store.url}) == rows
    moving = "x-goog-generation"
    assert "changed" in remote.failure(tool, "gs://lake/large.parquet", {"endpoint": store.url})


def test_a_claimed_size_costs_no_memory(tool, store, bucket):
    """The file's one column is followed by zeros that its footer counts as part of it."""
    size = 1 << 52
    url = write_ids(bucket)
    content = (bucket / "ids.parquet").read_bytes()
    metadata = pyarrow.parquet.read_metadata(bucket / "ids.parquet")
    chunk = metadata.row_group(0).column(0)
    before = thrift.zigzag(chunk.total_uncompressed_size) + b"\x16"
    footer = content[-8 - metadata.serialized_size : -8].replace(
        before + thrift.zigzag(chunk.total_compressed_size), before + thrift.zigzag(size // 2), 1
    )
    assert len(footer) > metadata.serialized_size
    pages = content[: -8 - metadata.serialized_size]
    tail = footer + len(footer).to_bytes(4, "little") + b"PAR1"

    def vast(request):
        first, last = request.headers["range"].removeprefix("bytes=").split("-")
        start, end = (int(first), int(last) + 1) if first else (size - int(last), size)
        length = end - start
        body = tail.rjust(length, b"\0") if end == size else pages[start:end].ljust(length, b"\0")
        return Reply(206, body, {"Content-Range": f"bytes {start}-{end - 1}/{size}"})

    store.handle = vast
    assert remote.rows(tool, url) == IDS


def test_pauses_grow_and_follow_retry_after(tool, store, files, bucket):
    times = []

    def busy(request):
        times.append(time.monotonic())
        headers = {"Retry-After": "1"} if len(times) == 4 else {}
        return Reply(429, headers=headers) if len(times) <= 4 else files(request)

    store.handle = busy
    assert remote.rows(tool, write_ids(bucket), {"retry_delay": "40ms"}) == IDS
    least = [0.02, 0.04, 0.08, 1]
    assert all(b - a >= pause for a, b, pause in zip(times, times[1:], least, strict=False))


def test_an_unreachable_endpoint_is_named(tool):
    message = remote.failure(tool, "s3://lake/t", {"endpoint": dead_end()})
    assert f"cannot reach {dead_end().removeprefix('http://')}" in message


def test_a_paused_consumer_is_no_timeout(tool, store, bucket):
    rows = noisy_rows(150_000)
    options = [
        "--format=arrow",
        "--memory-limit=4MiB",
        "--set=timeout=500ms",
        "--set=max_retries=1",
    ]
    with subprocess.Popen(
        [tool, "read", write_large(bucket, rows), *options], stdout=subprocess.PIPE
    ) as run:
        start = run.stdout.read(1000)
        time.sleep(1.5)
        assert store.bytes_sent < 12_000_000
        assert cli.parse_stream(start + run.stdout.read())[0] == rows


def test_a_reply_of_200_is_not_the_range(tool, store, files, bucket, rows):
    def ignoring(request):
        del request.headers["range"]
        return files(request)

    store.handle = ignoring
    assert remote.rows(tool, write_large(bucket, rows, row_group_size=10_000)) == rows


def test_another_range_is_an_error(tool, store, files, bucket, rows):
    def shifted(request):
        request.headers["range"] = "bytes=-100"
        return files(request)

    store.handle = shifted
    assert "another range" in remote.failure(tool, write_large(bucket, rows))


@pytest.mark.parametrize("resumed", [False, True])
@pytest.mark.parametrize(("change", "words"), [(os.utime, "changed"), (os.unlink, "")])
def test_an_object_that_changes_is_an_error(
    tool, store, files, bucket, rows, change, words, resumed
):
    def changing(request):
        if len(store.requests) == 2:
            change(bucket / "large.parquet")
        reply = files(request)
        return (
            replace(reply, fault="close", sent=10)
            if resumed and len(store.requests) == 1
            else reply
        )

    url = write_large(bucket, rows)
    os.utime(bucket / "large.parquet", (1e9, 1e9))
    store.handle = changing
    assert f"{words or 'deleted'} while it was being read" in remote.failure(tool, url)


@pytest.mark.parametrize("denied", ["listing", "second page", "01.json", ".parquet"])
def test_denied_is_not_missing(tool, store, files, bucket, denied):
    def denying(request):
        kind = "second page" if "continuation-token" in request.query else "listing"
        refused = kind == denied if is_listing(request) else request.path.endswith(denied)
        return s3_error(403, "AccessDenied") if refused else files(request)

    log = write_small_files(bucket, 1)
    log.commit(log.add_ids(1))
    files.page_size = 1
    store.handle = denying
    assert "access denied (HTTP 403 AccessDenied)" in remote.failure(tool, "s3://lake/t")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<html><body>Sign in</body></html>", "not a page"),
        ("<ListBucketResult><Contents>", "not well-formed"),
        ("<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>", "not a page"),
        (
            "<ListBucketResult><IsTruncated>true</IsTruncated>"
            "<NextContinuationToken>a</NextContinuationToken></ListBucketResult>",
            "repeats a page",
        ),
        (
            "<ListBucketResult><Contents><Key>x</Key></Contents></ListBucketResult>",
            "not in the folder",
        ),
        ('<!DOCTYPE a [<!ENTITY b "c">]><ListBucketResult/>', "not well-formed"),
        ("<a>" * 100 + "</a>" * 100, "not well-formed"),
    ],
)
def test_a_bad_listing_is_no_empty_folder(tool, store, body, words):
    store.handle = lambda request: Reply(200, body.encode())
    assert words in remote.failure(tool, "s3://lake/t")


def test_pages_that_go_round_in_a_circle(tool, store):
    def circling(request):
        token = "b" if request.query.get("continuation-token") == "a" else "a"
        more = (
            f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
        )
        return Reply(200, f"<ListBucketResult>{more}</ListBucketResult>".encode())

    store.handle = circling
    assert "repeats a page" in remote.failure(tool, "s3://lake/t")


def test_a_page_with_a_token_and_no_word_of_truncation(tool, store, files, bucket):
    def terse(request):
        reply = files(request)
        reply.body = reply.body.replace(b"<IsTruncated>true</IsTruncated>", b"")
        return reply

    log = delta_log.Log(bucket / "t")
    log.commit(delta_log.legacy_protocol(1, 2), delta_log.metadata(), log.add_ids(0))
    log.commit(log.add_ids(1))
    files.page_size, store.handle = 1, terse
    assert sorted(ids(tool, "s3://lake/t")) == [0, 1]


def test_markers_and_checksum_files_are_passed_over(tool, store, files, bucket):
    def with_markers(request):
        reply = files(request)
        if request.query.get("prefix") == "t/_delta_log/":
            names = [
                "",
                "_$folder$",
                ".00000000000000000001.json.crc",
                "00000000000000000001.json/",
            ]
            keys = "".join(f"<Contents><Key>t/_delta_log/{name}</Key></Contents>" for name in names)
            reply.body = reply.body.replace(b"<IsTruncated>", keys.encode() + b"<IsTruncated>")
        return reply

    write_small_files(bucket, 2)
    store.handle = with_markers
    assert ids(tool, "s3://lake/t") == [0, 1]
    assert not reads_of(store, ".crc")
