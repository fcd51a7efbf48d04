"""The benchmark's tables in an S3 store on loopback, which waits before each reply."""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path, PosixPath

from tests.support import offline
from tests.support.mock_server import Server
from tests.support.mock_store import FolderStore


class Stored(PosixPath):
    """A bucket and a key, which readers get as a URL."""

    def __str__(self) -> str:
        return "s3://" + "/".join(self.parts)


def stored(path: Path, data: Path) -> Stored:
    """The folder of all tables is the bucket."""
    return Stored(path.relative_to(data.parent))


def options() -> dict[str, str]:
    names = ("AWS_ENDPOINT_URL", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
    return {name.lower(): os.environ[name] for name in names} | {"aws_allow_http": "true"}


@contextmanager
def _pointing_at(url: str) -> Iterator[None]:
    offline.enter()
    os.environ["AWS_ENDPOINT_URL"] = url
    try:
        yield
    finally:
        offline.enter()


@contextmanager
def serving(data: Path, delay: float) -> Iterator[Server]:
    """For readers in child processes, whose environment names the store."""
    with Server(FolderStore(data.parent), delay=delay) as server, _pointing_at(server.url):
        yield server


def _serve_until_closed(data: Path, delay: float, parent: Connection) -> None:
    with serving(data, delay) as server:
        parent.send(server.url)
        parent.poll(None)


@contextmanager
def serving_apart(data: Path, delay: float) -> Iterator[None]:
    """For readers in this process, which must not share Python's lock with the server."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve_until_closed, args=(data, delay, theirs))
    process.start()
    theirs.close()
    with ours, _pointing_at(ours.recv()):
        yield
    process.join()
