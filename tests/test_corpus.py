"""The conformance corpus and the tables made after bug reports, where they lie in ../shared."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

RUNNER = Path(__file__).resolve().parents[2] / "shared" / "conformance"
REPORTS = f"--corpus={RUNNER.parent / 'reports'}"
# The derived queries start some 30,000 processes, too many for a sanitizer's start-up time.
DERIVED = [] if os.environ.get("LAKESCAN_CORPUS") == "plain" else ["--derived"]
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

pytestmark = pytest.mark.skipif(
    not RUNNER.exists(), reason=f"the conformance corpus is not at {RUNNER}"
)


def conform(tool, *arguments):
    def run(engine):
        options = [f"--tool={tool}", f"--extra=--engine {engine}", *DERIVED, *arguments]
        return subprocess.run([sys.executable, RUNNER, *options], capture_output=True, text=True)

    with ThreadPoolExecutor() as pool:
        return list(pool.map(run, ["native", "reference"]))


@pytest.mark.parametrize(
    "pattern", ["parquet/*", "delta/*", "iceberg/*", "hudi/*", "damaged/*", "avro/*", "orc/*"]
)
def test_corpus_under_both_engines(tool, pattern):
    for done in conform(tool, pattern):
        assert done.returncode == 0, f"{done.args}\n{done.stdout}{done.stderr}"


def test_reports_under_both_engines(tool):
    for done in conform(tool, REPORTS, *(f"--skip={entry}/*" for entry in REFUSED)):
        assert done.returncode == 0, f"{done.args}\n{done.stdout}{done.stderr}"


def test_the_other_reports_are_refused_and_not_misread(tool):
    for done in conform(tool, REPORTS, *(f"{entry}/*" for entry in REFUSED)):
        failures = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
        assert {re.match(r"FAIL (\w+/[^/]+)", line)[1] for line in failures} == set(REFUSED)
        refusal = r": (exit 1|the message does not match \S+): lakescan: "
        assert [line for line in failures if not re.search(refusal, line)] == []
