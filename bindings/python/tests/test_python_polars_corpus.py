"""Each route of `scan_polars` gives the known answers of the tables in ../shared."""

import json
import runpy
import tarfile
from collections import Counter

import polars as pl
import pyarrow as pa
import pytest
from polars_routes import by_polars_wherever_sure, never_from_memory, readers
from sample_tables import ROOT
from support.statistics import settings_of

import lakescan

SHARED = ROOT.parent / "shared"
ENTRIES = sorted(
    path.parent for top in ("corpus", "reports") for path in SHARED.glob(f"{top}/*/*/cases.json")
)
ROUTES = [never_from_memory, by_polars_wherever_sure, lambda monkeypatch: None]
# What `scan_polars` has no argument for.
OF_SCANS = {"columns", "where", "limit", "from", "after", "to", "changes"}

pytestmark = [
    pytest.mark.skipif(not ENTRIES, reason=f"the conformance corpus is not in {SHARED}"),
    pytest.mark.spread,
    pytest.mark.filterwarnings("ignore::lakescan.TableWarning"),
]


def cases_of(entry, folder):
    """Each case that reads a whole version, with the arguments that open it."""
    with tarfile.open(entry / "table.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    spec = json.loads((entry / "cases.json").read_text())
    for case in spec["cases"]:
        options = {"guess_latest": "true"}
        options |= settings_of(case.get("verb", "read"), case.get("args", []))
        if not options.keys() & OF_SCANS and "env" not in case:
            location = folder / case.get("table", spec.get("table", "table"))
            yield case, (location, options.pop("at", None), options.pop("as_of", None), options)


def outcome(read):
    try:
        return read()
    except lakescan.Error as error:
        return type(error)


def check_routes(arguments, streamed):
    """Gives the readers that were tried."""
    tried = set()
    for route in ROUTES:
        with pytest.MonkeyPatch.context() as monkeypatch:
            route(monkeypatch)
            if isinstance(streamed, type):
                assert outcome(lambda: lakescan.scan_polars(*arguments).collect()) is streamed
                continue
            frame = lakescan.scan_polars(*arguments)
            if set(readers(frame)) <= tried:
                continue
            tried.update(readers(frame))
            got = frame.collect()
            assert got.schema == frame.collect_schema() == streamed.schema
            assert got.equals(streamed)
            maximums = [pl.nth(i).max() for i, kind in enumerate(got.dtypes) if kind.is_numeric()]
            for query in [pl.len()], maximums:
                assert frame.select(query).collect().equals(streamed.select(query))
    return tried


@pytest.mark.parametrize("suite", ["delta", "iceberg", "hudi", "parquet", "orc", "avro"])
def test_the_corpus(tmp_path, suite):
    rows_of = runpy.run_path(str(SHARED / "conformance"))["Rows"].of
    tried = Counter()
    for number, entry in enumerate(path for path in ENTRIES if path.parent.name == suite):
        for case, arguments in cases_of(entry, tmp_path / str(number)):
            print(entry.name, case["name"])  # Only a failure shows it.
            streamed = outcome(lambda given=arguments: lakescan.open(*given).scan().to_polars())
            tried.update(check_routes(arguments, streamed))
            # The other tests of the corpus say which cases are to be refused.
            if "expect" in case and not isinstance(streamed, type):
                known = pa.ipc.open_file(entry / case["expect"]).read_all()
                assert Counter(rows_of(streamed.to_arrow()).rows) == Counter(rows_of(known).rows)
    assert tried["lakescan"] > 10
    assert tried["polars"] > 0 or suite in ("hudi", "orc", "avro")
