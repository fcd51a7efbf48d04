"""Listing a REST catalog's namespaces and tables."""

import pytest
from support import cli
from support.mock_catalog import error_reply
from support.mock_server import Reply, json_reply
from support.rest_fixtures import read, run_tables, tables


def test_lists_nested_namespaces_in_pages(tool, rest, catalog):
    table = catalog.tables["sales", "orders"]
    for name in [
        *((f"n{i}", f"t{j}") for i in range(3) for j in range(3)),
        ("sales", "v1.2", 'a/b "ü"'),
    ]:
        catalog.add(name, *table)
    identifiers = tables(tool, rest)["identifier"].to_pylist()
    assert len(identifiers) == len(catalog.tables)
    assert identifiers[-1] == 'sales."v1.2".a/b "ü"'
    assert read(tool, rest, name=identifiers[-1]) == [0, 1, 2]
    assert tables(tool, rest, "n1").to_pylist() == [
        {"namespace": "n1", "name": f"t{j}", "identifier": f"n1.t{j}"} for j in range(3)
    ]


def test_pages_that_go_round_in_a_circle(tool, rest, catalog):
    def circling(request):
        if not request.path.endswith("/tables"):
            return catalog(request)
        token = {"a": "b", "b": "c", "c": "d", "d": "b"}.get(request.query.get("pageToken"), "a")
        return json_reply({"identifiers": [{"name": token}], "next-page-token": token})

    rest.handle = circling
    result = run_tables(tool, rest, "sales")
    assert (result.status, "repeats a page" in result.messages) == (1, True)


def test_a_server_that_ignores_the_parent(tool, rest, catalog):
    def flat(request):
        request.target = request.target.replace("parent=", "ignored=")
        return catalog(request)

    catalog.add(("stock", "items"), *catalog.tables["sales", "orders"])
    rest.handle = flat
    assert tables(tool, rest)["identifier"].to_pylist() == ["sales.orders", "stock.items"]


def test_the_page_token_of_s3_tables(tool, rest, catalog):
    def camel_case(request):
        reply = catalog(request)
        reply.body = reply.body.replace(b"next-page-token", b"nextPageToken")
        return reply

    for name in [(f"n{i}", f"t{j}") for i in range(3) for j in range(3)]:
        catalog.add(name, *catalog.tables["sales", "orders"])
    rest.handle = camel_case
    assert tables(tool, rest)["identifier"].to_pylist() == sorted(map(".".join, catalog.tables))


def test_a_forbidden_namespace_is_left_out_by_name(tool, rest, catalog):
    def guarded(request):
        secret = request.path.endswith("/hr/tables") or request.query.get("parent") == "legal"
        return error_reply(403, "ForbiddenException", "Not yours") if secret else catalog(request)

    for name in [("hr", "pay"), ("hr", "open", "days"), ("legal", "a"), ("legal", "cases", "b")]:
        catalog.add(name, *catalog.tables["sales", "orders"])
    rest.handle = guarded
    result = run_tables(tool, rest)
    assert result.status == 0, result.messages
    listed = cli.parse_stream(result.output)[0]["identifier"].to_pylist()
    assert listed == ["hr.open.days", "legal.a", "sales.orders"]
    assert "tables in the namespace hr are left out: access denied" in result.messages
    assert "namespaces in the namespace legal are left out" in result.messages
    result = run_tables(tool, rest, "hr")
    assert (result.status, "Not yours" in result.messages) == (1, True)
    rest.handle = lambda r: Reply(403) if r.path.endswith("/namespaces") else catalog(r)
    assert run_tables(tool, rest).status == 1


@pytest.mark.parametrize(
    ("page", "reply", "words"),
    [
        ("", error_reply(400, "BadRequestException", "No nested namespaces"), None),
        ("", error_reply(406, "UnsupportedOperationException", "No nested namespaces"), None),
        ("", error_reply(400, "ThrottlingException", "Slow down"), "Slow down"),
        ("", error_reply(400, "ExpiredTokenException", "Too late"), "Too late"),
        ("at &2", error_reply(400, "BadRequestException", "Stale page"), "Stale page"),
        ("", json_reply({"namespaces": [["n0"], ["n1"]]}), "does not start with"),
        ("", json_reply({"namespaces": ["sales.n0"]}), "without a usable name"),
        ("", json_reply({"namespaces": {"a": 1}}), "not a page"),
        ("", json_reply({"namespaces": [], "next-page-token": 2}), "not a page"),
        ("", json_reply({"error": {"message": "Oops"}}), "not a page"),
    ],
)
def test_nested_namespaces_are_not_lost_in_silence(tool, rest, catalog, page, reply, words):
    for number in range(3):
        catalog.add(("sales", f"n{number}", "t"), *catalog.tables["sales", "orders"])
    spoilt = {"parent": "sales", "pageToken": page}
    rest.handle = lambda request: reply if request.query == spoilt else catalog(request)
    if words:
        result = run_tables(tool, rest)
        assert (result.status, words in result.messages) == (1, True), result.messages
    else:
        assert tables(tool, rest)["identifier"].to_pylist() == ["sales.orders"]
