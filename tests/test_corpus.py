"""The conformance corpus and the tables made after bug reports, where they lie in ../shared."""

import glob
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

RUNNER = Path(__file__).resolve().parents[2] / "shared" / "conformance"
CORPUS, REPORTS = RUNNER.parent / "corpus", RUNNER.parent / "reports"
SHARDS = 8
# The derived queries start some 30,000 processes for each engine that runs them.
DERIVING = {"plain": [], "native": ["native"], "derived": ["native", "reference"]}[
    os.environ.get("LAKESCAN_CORPUS", "native")
]
# Valid tables that lakescan refuses; docs/features.md lists what it does not read.
REFUSED = [
    "delta/interval-types",
    "delta/timestamp-nanos",
    "hudi/debezium-payload",
    "hudi/dms-payload",
    "hudi/partial-update-payload",
    "hudi/table-version-5",
    "iceberg/struct-default",
    "orc/lzo",
]

pytestmark = [
    pytest.mark.skipif(not RUNNER.exists(), reason=f"the conformance corpus is not at {RUNNER}"),
    pytest.mark.spread,
]


VARIANTS = {
    "native": ["--extra=--engine native"],
    "reference": ["--extra=--engine reference"],
    "32 bits": ["--extra=--engine native --set decimal_bits=32 --set dictionaries=stored"],
    "64 bits": [
        "--extra=--engine native --set decimal_bits=64 --set dictionaries=stored --set strings=view"
    ],
}


@pytest.fixture(params=VARIANTS)
def conform(tool, request):
    def run(corpus, entries):
        options = [f"--tool={tool}", f"--corpus={corpus}", *VARIANTS[request.param]]
        if request.param in DERIVING:
            options.append("--derived")
        assert entries
        patterns = [f"{glob.escape(entry)}/*" for entry in entries]
        command = [sys.executable, RUNNER, *options, *patterns]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def entries_of(corpus):
    return sorted(str(path.parent.relative_to(corpus)) for path in corpus.glob("*/*/cases.json"))


@pytest.mark.parametrize("shard", range(SHARDS))
def test_the_corpus(conform, shard):
    done = conform(CORPUS, entries_of(CORPUS)[shard::SHARDS])
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_reports(conform):
    done = conform(REPORTS, [entry for entry in entries_of(REPORTS) if entry not in REFUSED])
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_other_reports_are_refused_and_not_misread(conform):
    done = conform(REPORTS, REFUSED)
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert {re.match(r"FAIL (\w+/[^/]+)", line)[1] for line in failures} == set(REFUSED)
    refusal = r": (exit 1|the message does not match \S+): lakescan: "
    assert [line for line in failures if not re.search(refusal, line)] == []
