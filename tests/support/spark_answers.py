"""Compares our rows with Spark's: names, types and values, but not the order of rows.

scripts/spark/recorder.py has the layout of the fixtures that hold Spark's answers.
"""

import json
import tarfile
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest

from . import cli

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
ROOT_MARKER = "/FIXTURE_ROOT"


def comparable_type(kind: pa.DataType) -> pa.DataType:
    """Without what the two write differently: nullability, element names, a variant's order."""
    if isinstance(kind, pa.BaseExtensionType):
        return comparable_type(kind.storage_type)
    if pa.types.is_time64(kind):  # Spark has no such type.
        return pa.int64()
    if pa.types.is_map(kind):
        return pa.map_(comparable_type(kind.key_type), comparable_type(kind.item_type))
    if pa.types.is_list(kind):
        return pa.list_(comparable_type(kind.value_type))
    if pa.types.is_struct(kind):
        fields = [(field.name, comparable_type(field.type)) for field in kind]
        return pa.struct(fields[::-1] if kind.names == ["value", "metadata"] else fields)
    return kind


def comparable(rows: pa.Table) -> pa.Table:
    schema = pa.schema((field.name, comparable_type(field.type)) for field in rows.schema)
    keys = [(field.name, "ascending") for field in schema if not pa.types.is_nested(field.type)]
    return rows.cast(schema).sort_by(keys)


def assert_same_rows(ours: pa.Table, sparks: pa.Table, context: object = "") -> None:
    ours, sparks = comparable(ours), comparable(sparks)
    assert ours.schema == sparks.schema, f"{context}\nours:\n{ours.schema}\nSpark:\n{sparks.schema}"
    assert len(ours) == len(sparks), f"{context}\nours:\n{ours}\nSpark:\n{sparks}"
    for name, our_column, spark_column in zip(
        ours.column_names, ours.columns, sparks.columns, strict=True
    ):
        if not our_column.equals(spark_column):
            difference = spark_column.combine_chunks().diff(our_column.combine_chunks())
            raise AssertionError(f"{context}\n{name}, from Spark's to ours:{difference[:2000]}")


def fixture_cases(folder: Path) -> list[Any]:
    """The parameters `name` and `case`, for every case of every fixture in the folder."""
    return [
        pytest.param(name, case, id=f"{name}-{case['name']}")
        for name in sorted(file.name.removesuffix(".tar.xz") for file in folder.glob("*.tar.xz"))
        for case in json.loads((folder / f"{name}.json").read_bytes())
    ]


def extract(folder: Path, name: str, root: Path) -> Path:
    with tarfile.open(folder / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(root)
    return root


def extract_delta(name: str, root: Path) -> Path:
    """Also points the log's absolute paths at where the fixture now lies."""
    extract(FIXTURES, name, root)
    for commit in root.glob("table/_delta_log/*.json"):
        if ROOT_MARKER in (text := commit.read_text("utf-8")):
            commit.write_text(text.replace(ROOT_MARKER, root.as_uri()[len("file://") :]), "utf-8")
    return root


def read_answer(root: Path, name: str) -> pa.Table:
    return pa.ipc.open_file(root / "answers" / f"{name}.arrow").read_all()


def parse_lines(lines):
    """Exact numbers, and objects as lists of pairs so that the order of keys counts."""
    rows = [json.loads(line, parse_float=Decimal, object_pairs_hook=list) for line in lines]
    return sorted(rows, key=lambda row: row[0])


def check_case(tool: Path, root: Path, case: dict[str, Any], engine: str) -> None:
    answer = read_answer(root, case["name"])
    arguments = [case["command"], root / "table", *case["arguments"], "--engine", engine]
    if case["command"] != "count":
        arguments += ["--format", case["format"], "--metrics"]
    result = cli.run(tool, *arguments)
    assert result.status == 0, result.messages

    if case["command"] == "count":
        assert int(result.output) == answer["count"][0].as_py()
    elif case["format"] == "jsonl":
        assert parse_lines(result.output.splitlines()) == parse_lines(answer["line"].to_pylist())
    else:
        assert_same_rows(cli.parse_stream(result.output)[0], answer, case["arguments"])
    if case["pruned"] and engine == "native":
        metrics = json.loads(result.messages.splitlines()[-1])
        assert metrics["files_pruned"] >= case["pruned"]
