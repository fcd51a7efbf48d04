"""Runs clang-tidy in parallel on each source of a build, and prints only its findings.

A source that has passed is not checked again until it, a header, a flag or a rule changes.
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lakescan/tidy"
TIDY = "clang-tidy-14"
# The static analyzer takes nearly all the time, on the few functions whose paths it cannot exhaust.
# This gives it a ninth of its usual steps for each function.
QUICK = [
    f"--extra-arg={flag}" for flag in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=25000")
]

Entry = dict[str, str]


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@cache
def rules() -> bytes:
    return subprocess.check_output([TIDY, "--version"]) + digest_of(ROOT / ".clang-tidy")


def fingerprint(entry: Entry, flags: list[str]) -> str | None:
    """Of all that the findings depend on, wherever the checkout lies."""
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    listed = subprocess.run(
        [*command, "-M"], cwd=entry["directory"], capture_output=True, text=True
    )
    if listed.returncode:
        return None
    digest = hashlib.sha256(rules() + shlex.join(command + flags).replace(str(ROOT), "").encode())
    for name in shlex.split(listed.stdout.replace("\\\n", " "))[1:]:
        digest.update(digest_of(Path(entry["directory"], name)))
    return digest.hexdigest()


def findings_in(database: str, flags: list[str], entry: Entry) -> str | None:
    mark = fingerprint(entry, flags)
    if mark and (PASSED / mark).exists():
        return None
    command = [TIDY, "--quiet", "-p", database, entry["file"]]
    result = subprocess.run(command + flags, capture_output=True, text=True)
    if result.returncode and flags:
        # A hurried analyzer looks at some functions without their callers, and so sees other paths.
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        return result.stdout or result.stderr
    if mark:
        (PASSED / mark).touch()
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--deep", action="store_true", help="give the analyzer all its steps")
    arguments = parser.parse_args()
    flags = [] if arguments.deep else QUICK

    # A source that several programs share is listed once for each, and would be checked as often.
    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    by_source = {entry["file"]: entry for entry in entries}
    failures = 0
    PASSED.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as database, ThreadPoolExecutor(arguments.jobs) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(by_source.values())))
        for findings in pool.map(partial(findings_in, database, flags), by_source.values()):
            if findings is not None:
                print(findings, flush=True)
                failures += 1
    print(f"clang-tidy: findings in {failures} of {len(by_source)} sources")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
