"""An Iceberg REST catalog over given metadata files, with paging, OAuth 2, vending and signing."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .mock_server import Handler, Reply, Request, json_reply

PREFIX = "main/lake"


def error_reply(status: int, kind: str, message: str) -> Reply:
    return json_reply({"error": {"message": message, "type": kind, "code": status}}, status)


class Catalog:
    def __init__(self, credential: str | None = None, page_size: int = 2):
        self.credential = credential  # As id:secret. Without one, no token is needed.
        self.page_size = page_size
        self.tokens: list[str] = []  # Those that are valid.
        self.sign_ins = 0
        self.tables: dict[tuple[str, ...], tuple[str, Path]] = {}
        self.defaults: dict[str, str] = {}
        # What goes beside a table's metadata, such as `config` and `storage-credentials`.
        self.vend: Callable[[], dict[str, Any]] = dict
        self.sign: Handler | None = None  # Answers at any route that ends in /sign.
        self.page_token = "at &"  # What a page's token starts with.

    def add(self, name: tuple[str, ...], metadata_location: str, metadata: Path) -> None:
        self.tables[name] = (metadata_location, metadata)

    def __call__(self, request: Request) -> Reply:
        if request.path == "/v1/oauth/tokens":
            return self._sign_in(request.form)
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.credential and token not in self.tokens:
            return error_reply(401, "NotAuthorizedException", f"The token {token} is not valid")
        if request.path == "/v1/config":
            return json_reply({"defaults": self.defaults, "overrides": {"prefix": PREFIX}})
        if self.sign and request.path.endswith("/sign"):
            return self.sign(request)
        route = request.target.partition("?")[0].removeprefix(f"/v1/{PREFIX}/")
        match [unquote(part) for part in route.split("/")]:
            case ["namespaces"]:
                return self._namespaces(request)
            case ["namespaces", namespace, "tables"]:
                return self._tables(tuple(namespace.split("\x1f")), request)
            case ["namespaces", namespace, "tables", name]:
                return self._load((*namespace.split("\x1f"), name), request)
        return error_reply(400, "BadRequestException", f"No route for {request.path}")

    def _sign_in(self, form: dict[str, str]) -> Reply:
        given = f"{form.get('client_id')}:{form.get('client_secret')}"
        if form.get("grant_type") != "client_credentials" or given != self.credential:
            return json_reply({"error": "invalid_client", "error_description": given}, 401)
        self.sign_ins += 1
        self.tokens.append(f"catalog-token-{self.sign_ins}")
        return json_reply({"access_token": self.tokens[-1], "expires_in": 3600})

    def _page(self, key: str, items: list[Any], request: Request) -> Reply:
        start = int(request.query.get("pageToken", "").removeprefix(self.page_token) or 0)
        end = start + self.page_size
        token = f"{self.page_token}{end}" if end < len(items) else None
        return json_reply({key: items[start:end], "next-page-token": token})

    def _namespaces(self, request: Request) -> Reply:
        parent = tuple(request.query["parent"].split("\x1f")) if "parent" in request.query else ()
        depth = len(parent) + 1
        below = {n[:depth] for n in self.tables if len(n) > depth and n[: depth - 1] == parent}
        return self._page("namespaces", sorted(below), request)

    def _tables(self, namespace: tuple[str, ...], request: Request) -> Reply:
        if not any(name[: len(namespace)] == namespace for name in self.tables):
            return error_reply(404, "NoSuchNamespaceException", "Namespace does not exist")
        names = sorted(name[-1] for name in self.tables if name[:-1] == namespace)
        identifiers = [{"namespace": namespace, "name": name} for name in names]
        return self._page("identifiers", identifiers, request)

    def _load(self, name: tuple[str, ...], request: Request) -> Reply:
        if name not in self.tables:
            return error_reply(404, "NoSuchTableException", "Table does not exist")
        location, metadata = self.tables[name]
        asked = "vended-credentials" in request.headers.get("x-iceberg-access-delegation", "")
        table = {"metadata-location": location, "metadata": json.loads(metadata.read_bytes())}
        return json_reply(table | (self.vend() if asked else {}))
