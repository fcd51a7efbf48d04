"""Serves a folder as S3 does, with a bucket for each folder in it. It checks no credentials."""

from datetime import UTC, datetime
from email.utils import formatdate
from pathlib import Path
from urllib.parse import quote_plus
from xml.sax.saxutils import escape

from .mock_server import Reply, Request


def s3_error(status: int, code: str, message: str = "", more: str = "") -> Reply:
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message>{more}</Error>"
    return Reply(status, body.encode())


def serve_file(path: Path, request: Request) -> Reply:
    if not path.is_file():
        return s3_error(404, "NoSuchKey")
    facts = path.stat()
    size = facts.st_size
    headers: dict[str, str | None] = {
        "ETag": f'"{facts.st_mtime_ns:x}-{size:x}"',
        "Last-Modified": formatdate(facts.st_mtime, usegmt=True),
    }
    if "range" not in request.headers:
        return Reply(200, headers=headers, file=(path, 0, size))
    first, last = request.headers["range"].removeprefix("bytes=").split("-")
    start = int(first) if first else max(size - int(last), 0)
    end = min(int(last) + 1, size) if first and last else size
    if start >= size:
        return s3_error(416, "InvalidRange")
    headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    return Reply(206, headers=headers, file=(path, start, end - start))


def is_listing(request: Request) -> bool:
    query = request.query
    return "list-type" in query or query.get("comp") == "list" or request.path.endswith("/o")


class FolderStore:
    def __init__(self, root: Path, page_size: int = 1000):
        self.root = root
        self.page_size = page_size

    def __call__(self, request: Request) -> Reply:
        if is_listing(request):
            return self._list(self.root / request.path.strip("/"), request.query)
        return serve_file(self.root / request.path.lstrip("/"), request)

    def _list(self, bucket: Path, query: dict[str, str]) -> Reply:
        if not bucket.is_dir():
            return s3_error(404, "NoSuchBucket")
        prefix = query.get("prefix", "")
        after = query.get("continuation-token") or query.get("start-after", "")
        folder = bucket / prefix.rpartition("/")[0]
        skipped = len(str(bucket)) + 1
        paths = {
            str(path)[skipped:] + "/" * path.is_dir(): path
            for path in folder.glob("*" if "delimiter" in query else "**/*")
            if "delimiter" in query or path.is_file()
        }
        keys = sorted(key for key in paths if key.startswith(prefix) and key > after)
        page = keys[: min(int(query.get("max-keys", 1000)), self.page_size)]
        encoded = "encoding-type" in query
        parts = ["<EncodingType>url</EncodingType>" * encoded]
        for key in page:
            parts.append(_entry(quote_plus(key, "/") if encoded else escape(key), paths[key]))
        truncated = len(page) < len(keys)
        parts.append(f"<IsTruncated>{str(truncated).lower()}</IsTruncated>")
        if truncated:
            parts.append(f"<NextContinuationToken>{escape(page[-1])}</NextContinuationToken>")
        return Reply(200, f"<ListBucketResult>{''.join(parts)}</ListBucketResult>".encode())


def _entry(key: str, path: Path) -> str:
    if key.endswith("/"):
        return f"<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>"
    facts = path.stat()
    time = datetime.fromtimestamp(facts.st_mtime, UTC).isoformat(timespec="milliseconds")
    return (
        f"<Contents><Key>{key}</Key><Size>{facts.st_size}</Size>"
        f"<LastModified>{time.replace('+00:00', 'Z')}</LastModified></Contents>"
    )
