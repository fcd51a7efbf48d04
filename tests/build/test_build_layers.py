"""The check of the layers tells allowed includes from forbidden ones."""

import subprocess
import sys
from pathlib import Path

import pytest
from build_support import ROOT


def check(root: Path, files: dict[str, str]) -> tuple[int, str]:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/check_layers.py", root]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, result.stderr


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
def test_checks_an_include(tmp_path, source, include, header, allowed):
    files = {source: f"#include <stdio.h>\n#include {include}\n", header: ""}
    expected = (0, "") if allowed else (1, f"{source}:2: must not include {header}\n")
    assert check(tmp_path, files) == expected


@pytest.mark.parametrize(
    ("source", "line", "refused"),
    [
        ("src/store/a.c", "#include <unistd.h>", "unistd.h"),
        ("src/store/a.c", '#  include "sys/stat.h"', "sys/stat.h"),
        ("src/store/a.c", "#include <strings.h>", "strings.h"),
        ("src/store/a.c", "#include <string.h>", None),
        ("src/store/a.c", "#include <curl/curl.h>", None),
        ("src/base/a.h", "#ifdef __linux__", "__linux__"),
        ("src/base/a.h", "#elif LS_WITH_S3 && !defined(MADV_HUGEPAGE)", "MADV_HUGEPAGE"),
        ("src/base/a.h", "#if LIBCURL_VERSION_NUM >= 0x075700 /* a remark */", None),
        ("src/exec/a.c", "    pthread_mutex_lock(&mutex);", "pthread_mutex_lock"),
        ("src/expr/a.c", "#include <immintrin.h>", "immintrin.h"),
        ("src/simd/a.c", "#include <immintrin.h>", None),
        ("src/simd/a.c", "#if defined(__x86_64__) || defined(__APPLE__)", "__APPLE__"),
        ("src/os/a.c", "#include <unistd.h>", None),
        ("cli/a.c", "#include <sys/ioctl.h>", None),
    ],
)
def test_only_one_folder_knows_the_system(tmp_path, source, line, refused):
    expected = (1, f"{source}:1: only src/os may use {refused}\n") if refused else (0, "")
    assert check(tmp_path, {source: line}) == expected
