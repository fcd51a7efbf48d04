"""Prints the share of the lines of src/ that a build's runs have reached, and fails below a floor.

The lines that were never reached are listed in uncovered.txt in the build folder.
"""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"

# For each source, whether each of its lines ran. A header's line counts if it ran anywhere.
Lines = dict[Path, dict[int, bool]]


def measure(build: Path) -> Lines:
    lines: Lines = defaultdict(dict)
    # The compiler's notes, not the counts: an object that never ran has none of those.
    for notes in build.glob("CMakeFiles/layer_*/**/*.gcno"):
        command = ["gcov", "--json-format", "--stdout", str(notes)]
        report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for file in report["files"]:
            path = Path(report["current_working_directory"], file["file"]).resolve()
            if path.is_relative_to(SOURCE):
                own = lines[path.relative_to(SOURCE)]
                for line in file["lines"]:
                    number = line["line_number"]
                    own[number] = own.get(number, False) or line["count"] > 0
    return lines


def show(name: str, ran: list[bool]) -> float:
    percent = 100 * sum(ran) / len(ran)
    print(f"{name:<24}{sum(ran):>7} of {len(ran):>6} lines{percent:>7.1f}%")
    return percent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("floor", type=float, help="in percent")
    given = parser.parse_args()
    lines = measure(given.build)
    if not lines:
        sys.exit(f"{given.build} was not built with --coverage")

    by_folder: dict[Path, list[bool]] = defaultdict(list)
    with (given.build / "uncovered.txt").open("w") as uncovered:
        for path, own in sorted(lines.items()):
            by_folder["src" / path.parent] += own.values()
            if missed := sorted(number for number, ran in own.items() if not ran):
                print(f"src/{path}:", *missed, file=uncovered)
    for folder, ran in sorted(by_folder.items()):
        show(str(folder), ran)
    if show("all", [line for ran in by_folder.values() for line in ran]) < given.floor:
        sys.exit(f"That is under {given.floor:g}%. See {given.build / 'uncovered.txt'}.")


if __name__ == "__main__":
    main()
