"""Checks that includes point one way through the layers, and that fronts read tables through the
public header."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Lowest first. Each may include those before it, but for the exceptions in may_include.
LAYERS = [
    "include",
    "src/os",
    "src/base",
    "src/simd",
    "src/column",
    "src/expr",
    "src/store",
    "src/file",
    "src/scan",
    "src/exec",
    "src/table",
    "src/catalog",
    "src/api",
]
FRONTS = ["cli", "examples"]
VARIANT_JSON = Path("src/column/variant_json.h")
_INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


def part_of(path: Path) -> str | None:
    return next((part for part in LAYERS + FRONTS if path.is_relative_to(part)), None)


def may_include(source: Path, header: Path) -> bool:
    user, used = part_of(source), part_of(header)
    if user == used == "src/table":
        # No table format knows another.
        return source.parts[2] == header.parts[2] or header.parent == Path(used)
    if user == used or used == "include":
        return True
    if user == "cli" and (used in ("src/os", "src/base") or header == VARIANT_JSON):
        return True
    if user not in LAYERS or used not in LAYERS:
        return False
    if user == "src/store":
        return used in ("src/os", "src/base")
    return LAYERS.index(used) < LAYERS.index(user)


def resolve(root: Path, source: Path, name: str) -> Path | None:
    """The project's file that an include names, or None for a system header."""
    for folder in (source.parent, source.parts[0], "src", "include"):
        candidate = (root / folder / name).resolve()
        if candidate.is_file() and candidate.is_relative_to(root):
            return candidate.relative_to(root)
    return None


def violations(root: Path) -> Iterator[str]:
    for folder in ("include", "src", *FRONTS):
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in (".c", ".cpp", ".h"):
                continue
            source = path.relative_to(root)
            if not part_of(source):
                yield f"{source}: is in no layer"
                continue
            for number, line in enumerate(path.read_text().splitlines(), start=1):
                match = _INCLUDE.match(line)
                header = resolve(root, source, match[1]) if match else None
                if header and not may_include(source, header):
                    yield f"{source}:{number}: must not include {header}"


if __name__ == "__main__":
    checked = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT
    sys.exit("\n".join(violations(checked)) or 0)
