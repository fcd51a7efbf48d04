"""Both libraries offer the header's functions and nothing else, to C++ as well as C."""

import os
import re

import pytest
from build_support import ROOT, output_of, symbols

HEADER = "".join(path.read_text() for path in sorted((ROOT / "include/lakescan").glob("*.h")))
DECLARED = set(re.findall(r"^LAKESCAN_API [^(;]*?(\w+)\(", HEADER, re.MULTILINE))
LIBRARIES = ["liblakescan.so", "liblakescan.a"]
MODULES = ["libzstd", "liblz4", "libdeflate", "libbrotlidec", "liblzma", "libxxhash", "simdjson"]
MODULES += ["libutf8proc"]


def test_every_declaration_is_found_and_prefixed():
    assert len(DECLARED) == len(re.findall(r"^LAKESCAN_API", HEADER, re.MULTILINE)) > 0
    assert all(name.startswith("lakescan_") for name in DECLARED)


@pytest.mark.parametrize("library", LIBRARIES)
def test_exports_are_exactly_the_header(build, library):
    table = "--dynamic" if library.endswith(".so") else "--extern-only"
    assert symbols(build / library, table, "--defined-only") == DECLARED


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_function_links_from_cpp(build, library, tmp_path):
    references = "".join(f"    keep = reinterpret_cast<Function>({name});\n" for name in DECLARED)
    source = tmp_path / "user.cpp"
    source.write_text(f"""
#include <lakescan/lakescan.h>
#include <cstdio>
using Function = void (*)();
Function volatile keep;
int main() {{
{references}
    lakescan_context *context = nullptr;
    if (lakescan_context_create(nullptr, &context, nullptr) != LAKESCAN_OK) return 1;
    lakescan_context_release(context);
    std::printf("%s %s", LAKESCAN_VERSION, lakescan_version());
}}
""")
    if library.endswith(".so"):
        link = [f"-Wl,-rpath,{build}"]
    else:
        link = [
            *output_of("pkg-config", "--libs", *MODULES).split(),
            "-lroaring",
            "-lbz2",
            "-pthread",
        ]
    compiler = [os.environ.get("CXX", "c++"), "-std=c++11", f"-I{ROOT / 'include'}"]
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    output_of(*compiler, *warnings, source, build / library, *link, "-o", tmp_path / "user")
    compiled, running = output_of(tmp_path / "user").split()
    assert compiled == running
