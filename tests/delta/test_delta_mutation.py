"""Damaged commits and checkpoints end in rows or an error: never a signal, a report or a hang.

LAKESCAN_SEEDS sets how many logs are tried, and LAKESCAN_FIRST_SEED where to start.
"""

import json
import os
from datetime import date
from random import Random

import pyarrow as pa
import pytest
from support import cli
from support.delta_log import (
    changed,
    lines,
    mapped,
    metadata,
    protocol,
    remove,
    statistics,
    struct,
)
from support.delta_vectors import inline, stored

FIRST_SEED = int(os.environ.get("LAKESCAN_FIRST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LAKESCAN_SEEDS", "8")))
MUTATIONS_PER_LOG = 30
FILTER = "--where=id > 1 AND (s.day >= '2024-01-01' OR s.text LIKE 'a%') AND year <> 7"
CALLS = [
    ["read", "--format=none"],
    ["read", "--format=jsonl", FILTER],
    ["read", "--format=none", "--columns=_row_id,_row_commit_version,year", "--engine=reference"],
    ["read", "--format=none", "--as-of=2030-01-01"],
    ["changes", "--format=csv"],
    ["changes", "--format=none", FILTER],
    ["count"],
    ["count", FILTER],
    ["info"],
    ["history"],
    ["files"],
]
ODD_VALUES = [
    *(None, True, [], {}, [None], {"": {}}, 0, -1, 0.5, 1e300, 2**31, 2**63 - 1, -(2**63), 10**40),
    *("", "\0", "%", "%00", "/", "file:", "x" * 5000, "9" * 19, "-2147483648", "+999999-12-31"),
    *("void", "variant", "date", "timestamp", "binary", "decimal(38,38)", "decimal(99,-1)"),
]


def build(log):
    """Returns the actions of three commits that use most of the protocol, and the live adds."""
    year = mapped("year", "integer", 5)
    year["metadata"]["delta.generationExpression"] = "YEAR(s.day)"
    wide = mapped("id", "long", 1)
    wide["metadata"]["delta.typeChanges"] = [{"fromType": "integer", "toType": "long"}]
    inner = struct(mapped("day", "date", 3), mapped("text", "string", 4))
    items = {"type": "array", "elementType": "long", "containsNull": True}
    pairs = {"type": "map", "keyType": "string", "valueType": items, "valueContainsNull": True}
    features = ("deletionVectors", "columnMapping", "typeWidening")
    properties = {
        "delta.columnMapping.mode": "name",
        "delta.enableChangeDataFeed": "true",
        "delta.enableInCommitTimestamps": "true",
    }
    start = [
        protocol(*features, writer=("rowTracking", "generatedColumns", "inCommitTimestamp")),
        metadata(
            *(wide, mapped("s", inner, 2), year, mapped("m", pairs, 6)),
            partition_by=("year",),
            properties=properties,
        ),
    ]
    columns = {
        "col-1": pa.array([1, 2, 3], pa.int32()),
        "col-2": [{"col-3": date(2024, 1, 1), "col-4": "a"}] * 3,
    }
    nested = {"col-2": {"col-3": "2024-01-01", "col-4": "a"}}
    members = {
        "partitionValues": {"col-5": "2024"},
        "stats": statistics(3, {"col-1": 1} | nested, {"col-1": 3} | nested, {"col-1": 0}),
        "baseRowId": 10,
        "defaultRowCommitVersion": 0,
    }
    first = log.add(columns, deletionVector=inline([0]), **members)
    second, third = log.add(columns, **members), log.add(columns, **members)
    marked = changed(first, deletionVector=stored(log.root, [0, 1])[1][0])
    cdc = {"cdc": log.add(columns | {"_change_type": ["insert"] * 3}, **members)["add"]}
    commits = [[*start, first, second], [remove(first), marked], [third, cdc]]
    timed = [[{"commitInfo": {"inCommitTimestamp": i}}, *c] for i, c in enumerate(commits)]
    return timed, [*start, marked, second]


def mutate_value(random, value):
    """Replaces or drops one member at any depth, inside strings that hold JSON too."""
    if isinstance(value, str) and value.startswith('{"') and random.random() < 0.9:
        return json.dumps(mutate_value(random, json.loads(value)))
    if not value or not isinstance(value, dict | list) or random.random() < 0.05:
        return random.choice(ODD_VALUES)
    copy = value.copy()
    keys = list(copy) if isinstance(copy, dict) else range(len(copy))
    (key,) = random.choices(keys, [len(repr(copy[key])) ** 0.5 for key in keys])
    copy[key] = mutate_value(random, copy[key])
    if random.random() < 0.03:
        del copy[key]
    return copy


def mutate_bytes(random, data):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 4])):
        at = random.randrange(len(data))
        data[at] = random.choice([0, 255, data[at] ^ 1 << random.randrange(8)])
    return data


@pytest.mark.parametrize("seed", SEEDS)
def test_mutated_log(tool, log, seed):
    random = Random(seed)
    commits, live = build(log)
    for actions in commits:
        log.commit(*actions)
    checkpoint = log.checkpoint(*live, path=log.path(1, "checkpoint.parquet")) if seed % 2 else None
    assert cli.count(tool, log.root) == 7
    assert cli.read(tool, log.root, "changes").num_rows == 9
    for _ in range(MUTATIONS_PER_LOG):
        version = random.choice([0, 0, 1, 2])
        path = checkpoint if checkpoint and version < 2 else log.path(version)
        original = path.read_bytes()
        if path == checkpoint or random.random() < 0.15:
            path.write_bytes(mutate_bytes(random, original))
        else:
            actions = mutate_value(random, commits[version])
            path.write_text(lines(*actions) if isinstance(actions, list) else lines(actions))
        command, *options = random.choice(CALLS)
        result = cli.run(tool, command, log.root, *options)
        # A damaged schema can make a call that names its columns a wrong one.
        names_columns = any(option.startswith(("--where", "--columns")) for option in options)
        assert result.status <= 1 or names_columns, result.messages
        assert result.status == 0 or result.messages
        path.write_bytes(original)
