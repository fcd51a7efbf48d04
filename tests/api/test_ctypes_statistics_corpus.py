"""Statistics hold for the rows of every table in ../shared, at each version that a case reads."""

import json
import tarfile
from pathlib import Path

import pytest
from support.statistics import check_table, is_readable, settings_of

SHARED = Path(__file__).resolve().parents[3] / "shared"
ENTRIES = sorted(
    path.parent for top in ("corpus", "reports") for path in SHARED.glob(f"{top}/*/*/cases.json")
)

pytestmark = pytest.mark.skipif(not ENTRIES, reason=f"the conformance corpus is not in {SHARED}")


@pytest.mark.parametrize("suite", ["delta", "iceberg", "hudi", "parquet", "orc", "avro"])
def test_statistics_hold_on_the_corpus(library, tmp_path, suite):
    checked = 0
    for number, entry in enumerate(path for path in ENTRIES if path.parent.name == suite):
        with tarfile.open(entry / "table.tar.gz") as archive:
            archive.extractall(tmp_path / str(number), filter="data")
        spec = json.loads((entry / "cases.json").read_text())
        for case in spec["cases"]:
            location = bytes(tmp_path / str(number) / case.get("table", spec["table"]))
            settings = {"guess_latest": "true"}
            settings |= settings_of(case.get("verb", "read"), case.get("args", []))
            context = library.context()
            # The other tests of the corpus say which cases are to be refused.
            if "error" not in case and is_readable(library, context, location, **settings):
                table = library.make("table_open", context, location, library.options(**settings))
                check_table(
                    library, table, f"{entry.name}/{case['name']}", 3, settings.get("where", "TRUE")
                )
                checked += 1
            library.close()
    assert checked > 10
