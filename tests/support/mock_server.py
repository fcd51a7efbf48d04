"""A small HTTP server on loopback that records its requests, and can misbehave on demand."""

import contextlib
import json
import socket
import ssl
import struct
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    target: str  # As it was sent.
    headers: dict[str, str]  # By names in lower case.
    body: bytes

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str | None] = field(default_factory=dict)  # None leaves one out.
    file: tuple[Path, int, int] | None = None  # An offset and a length, in place of the body.
    # What happens after `sent` bytes of the body, or before the headers if that is None.
    fault: Literal["close", "reset", "stall"] | None = None
    sent: int | None = None

    @property
    def length(self) -> int:
        return self.file[2] if self.file else len(self.body)


Handler = Callable[[Request], Reply]


def json_reply(value: Any, status: int = 200) -> Reply:
    return Reply(status, json.dumps(value).encode(), {"Content-Type": "application/json"})


def certified(folder: Path, address: str) -> tuple[Path, ssl.SSLContext]:
    """A certificate for that address, and a server's context that has it."""
    key, certificate = folder / f"{address}.key", folder / f"{address}.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    more = [
        "-addext",
        f"subjectAltName=IP:{address}",
        "-keyout",
        str(key),
        "-out",
        str(certificate),
    ]
    subprocess.run(
        [*command.split(), "-subj", f"/CN=test {address}", *more], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


def _read_request(stream: BufferedReader) -> Request | None:
    words = stream.readline().decode().split()
    if len(words) != 3:
        return None
    headers = {}
    while line := stream.readline().decode().strip():
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    return Request(words[0], words[1], headers, stream.read(int(headers.get("content-length", 0))))


class Server:
    """Each connection has a thread. `handle` and `delay` may be replaced at any time."""

    def __init__(self, handle: Handler, tls: ssl.SSLContext | None = None, delay: float = 0):
        self.handle = handle
        self.delay = delay
        self.requests: list[Request] = []
        self.connections = self.bytes_sent = self.in_flight = self.most_in_flight = 0
        self._tls = tls
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.host = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def forget(self) -> None:
        self.requests = []
        self.connections = self.bytes_sent = self.most_in_flight = 0

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                connection = self._listener.accept()[0]
                self.connections += 1
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            stack.enter_context(connection)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                connection = stack.enter_context(self._tls.wrap_socket(connection, True))
            stream = stack.enter_context(connection.makefile("rb"))
            while request := _read_request(stream):
                with self._lock:
                    self.requests.append(request)
                    self.in_flight += 1
                    self.most_in_flight = max(self.most_in_flight, self.in_flight)
                try:
                    self._closing.wait(self.delay)
                    reply = self.handle(request)
                finally:
                    with self._lock:
                        self.in_flight -= 1
                self._send(connection, reply, request.method == "HEAD")
                if reply.fault:
                    return self._break(connection, reply.fault)

    def _send(self, connection: socket.socket, reply: Reply, head_only: bool) -> None:
        if reply.fault and reply.sent is None:
            return
        length = 0 if head_only else reply.length if reply.sent is None else reply.sent
        headers = {"Content-Length": str(reply.length)} | reply.headers
        fields = [f"{name}: {value}" for name, value in headers.items() if value is not None]
        lines = [f"HTTP/1.1 {reply.status} -", *fields, "", ""]
        with self._lock:
            self.bytes_sent += length
        connection.sendall("\r\n".join(lines).encode() + reply.body[:length])
        if reply.file and length:
            with reply.file[0].open("rb") as file:
                connection.sendfile(file, reply.file[1], length)

    def _break(self, connection: socket.socket, fault: str) -> None:
        if fault == "reset":
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        elif fault == "stall":
            self._closing.wait()
