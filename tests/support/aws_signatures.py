"""SigV4 by botocore: checking a request's signature, and signing as a catalog's remote signer."""

import hashlib
import json
import re
from urllib.parse import parse_qsl

from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from .mock_server import Reply, Request, json_reply

AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(.+)/\d{8}/(.+)/(.+)/aws4_request, "
    r"SignedHeaders=(.+), Signature=(\w+)"
)


def scope_of(request: Request) -> tuple[str, ...] | None:
    """The key's id, the region and the service, if the request says that it is signed."""
    parts = AUTHORIZATION.fullmatch(request.headers.get("authorization", ""))
    return parts.groups()[:3] if parts else None


def is_signed(request: Request, keys: Credentials, region: str, service: str) -> bool:
    """As AWS checks it: the query is decoded first, and every x-amz header must be signed."""
    headers = request.headers
    if scope_of(request) != (keys.access_key, region, service):
        return False
    *_, names, signature = AUTHORIZATION.findall(headers["authorization"])[0]
    signed = {name: headers.get(name, "") for name in names.split(";")}
    path, _, query = request.target.partition("?")
    url = path if "://" in path else f"http://{headers['host']}{path}"
    parameters = parse_qsl(query, keep_blank_values=True)
    copy = AWSRequest(request.method, url, signed, request.body, parameters)
    copy.context["timestamp"] = headers["x-amz-date"]
    auth = (S3SigV4Auth if service == "s3" else SigV4Auth)(keys, service, region)
    expected = auth.signature(auth.string_to_sign(copy, auth.canonical_request(copy)), copy)
    body_hash = hashlib.sha256(request.body).hexdigest()
    return (
        signature == expected
        and all(name in signed for name in headers if name.startswith(("x-amz-", "host")))
        and headers.get("x-amz-content-sha256", body_hash) == body_hash
        and headers.get("x-amz-security-token") == keys.token
    )


def sign_remotely(request: Request, keys: Credentials, cache: str = "private") -> Reply:
    """Answers Iceberg's RemoteSignRequest. It signs every header that it is shown."""
    question = json.loads(request.body)
    headers = {name: ",".join(values) for name, values in question["headers"].items()}
    signed = AWSRequest(question["method"], question["uri"], headers)
    S3SigV4Auth(keys, "s3", question["region"]).add_auth(signed)
    lists = {name: [value] for name, value in signed.headers.items()}
    reply = json_reply({"uri": question["uri"], "headers": lists})
    reply.headers["Cache-Control"] = cache
    return reply
