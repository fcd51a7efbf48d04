"""The check of the layers tells allowed includes from forbidden ones."""

import subprocess
import sys

import pytest
from build_support import ROOT


@pytest.mark.parametrize(
    ("source", "include", "header", "allowed"),
    [
        ("src/scan/a.c", '"base/b.h"', "src/base/b.h", True),
        ("src/base/a.c", '"scan/b.h"', "src/scan/b.h", False),
        ("src/base/a.c", '"../scan/b.h"', "src/scan/b.h", False),
        ("src/store/a.c", '"column/b.h"', "src/column/b.h", False),
        ("src/table/one/a.c", '"table/one/b.h"', "src/table/one/b.h", True),
        ("src/table/one/a.c", '"table/two/b.h"', "src/table/two/b.h", False),
        ("cli/a.c", "<lakescan/b.h>", "include/lakescan/b.h", True),
        ("cli/a.c", '"base/b.h"', "src/base/b.h", True),
        ("cli/a.c", '"column/variant_json.h"', "src/column/variant_json.h", True),
        ("cli/a.c", '"column/b.h"', "src/column/b.h", False),
        ("cli/a.c", "<scan/b.h>", "src/scan/b.h", False),
        ("examples/a.c", '"base/b.h"', "src/base/b.h", False),
        ("examples/a.c", '"../cli/b.h"', "cli/b.h", False),
    ],
)
def test_judges_an_include(tmp_path, source, include, header, allowed):
    for name, text in ((source, f"#include <stdio.h>\n#include {include}\n"), (header, "")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/check_layers.py", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    expected = (0, "") if allowed else (1, f"{source}:2: must not include {header}\n")
    assert (result.returncode, result.stderr) == expected
