"""What the clouds' credential services answer, and whom a store sees."""

from datetime import UTC, datetime, timedelta

from support.mock_server import Reply, json_reply

PROBING = {"instance_metadata": True}
AZURE = "abfss://lake@acct.dfs.core.windows.net/ids.parquet"
GOOGLE = "gs://lake/ids.parquet"


def signer(headers):
    return headers["authorization"].split("Credential=")[1].split("/")[0], headers.get(
        "x-amz-security-token"
    )


def after(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def keys(name, token="Token", seconds=3600):
    return {
        "AccessKeyId": name,
        "SecretAccessKey": "secret",
        token: f"{name}-token",
        "Expiration": after(seconds),
    }


def security_token_service(request):
    action = request.form["Action"]
    members = keys(request.form["RoleArn"], "SessionToken").items()
    inner = "".join(f"<{name}>{value}</{name}>" for name, value in members)
    body = f"<{action}Result><Credentials>{inner}</Credentials></{action}Result>"
    return Reply(200, f"<{action}Response>{body}</{action}Response>".encode())


def issue_token(request):
    return json_reply({"access_token": "issued", "expires_in": "3599"})
