"""Spoils a share of a store's replies, in the ways that real ones fail for a moment."""

import json
import random
import threading
from collections import Counter
from dataclasses import replace

from .mock_server import Handler, Reply, Request
from .mock_store import is_listing, s3_error

KINDS = ("429", "500", "503", "reset", "close", "stall", "short", "cut", "stuck", "empty page")
TOKEN_PARAMETERS = ("continuation-token", "marker", "pageToken")


def empty_page(request: Request, token: str) -> Reply:
    if "list-type" in request.query:
        more = (
            f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
        )
        return Reply(200, f"<ListBucketResult>{more}</ListBucketResult>".encode())
    if "comp" in request.query:
        more = f"<Blobs/><NextMarker>{token}</NextMarker>"
        return Reply(200, f"<EnumerationResults>{more}</EnumerationResults>".encode())
    return Reply(200, json.dumps({"kind": "storage#objects", "nextPageToken": token}).encode())


class Faults:
    def __init__(self, handle: Handler, seed: int, share: float, kinds: tuple[str, ...] = KINDS):
        self.handle = handle
        self.share = share
        self.kinds = kinds
        self.injected: Counter[str] = Counter()
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._put_off: dict[str, Request] = {}  # By the token of the empty page in their place.

    def __call__(self, request: Request) -> Reply:
        for name in TOKEN_PARAMETERS:
            request = self._put_off.get(request.query.get(name, ""), request)
        with self._lock:
            kind = self._random.choice(self.kinds) if self._random.random() < self.share else ""
            if len(self.kinds) == 1 and not self.injected:
                # Requests race, so a seed alone can't promise that a lone kind strikes at all.
                kind = self.kinds[0]
            if kind == "empty page" and not is_listing(request):
                kind = ""
            self.injected.update([kind] if kind else [])
            token = f"empty-{self.injected['empty page']}"
            fraction = self._random.random()
        if kind == "empty page":
            self._put_off[token] = request
            return empty_page(request, token)
        if kind.isdigit():
            return s3_error(int(kind), "SlowDown")
        if kind in ("reset", "close", "stall"):
            return Reply(fault=kind)
        reply = self.handle(request)
        if not kind or reply.length == 0:
            return reply
        fault = {"short": "close", "cut": "reset", "stuck": "stall"}[kind]
        return replace(reply, fault=fault, sent=int(reply.length * fraction))


class Expiry:
    """Expires the credentials of the first request for a file with each of the endings."""

    def __init__(self, handle: Handler, denial: Reply, *endings: str):
        self.handle = handle
        self.denial = denial
        self.endings = list(endings)
        self.expired: set[str] = set()
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Reply:
        token = request.headers.get("x-amz-security-token") or request.headers["authorization"]
        with self._lock:
            if self.endings and request.path.endswith(self.endings[0]):
                del self.endings[0]
                self.expired.add(token)
            late = token in self.expired
        return self.denial if late else self.handle(request)
