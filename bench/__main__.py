"""Runs the chosen suites, then prints which targets are met."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from bench import machine, report, results, suites
from bench.contest import Setup
from bench.measure import ReadError

# Each is imported only when it runs, since it may need packages that the others don't.
SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; default: all")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--runs", type=int, default=7, help="timed runs of each call")
    parser.add_argument("--peers", default="", help="only peers whose name holds this text")
    parser.add_argument("--publish", action="store_true", help="rewrite docs/performance.md")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is called {min(unknown)}; choose from {', '.join(SUITES)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    build = arguments.build.resolve()
    setup = Setup(build / "lakescan", build / "bench-data", arguments.runs, arguments.peers)
    machine.confine()
    report.paragraph(machine.describe(setup.tool))
    kept = setup.data / "results"

    targets = []
    for name in arguments.suites or SUITES:
        report.heading(f"Suite: {name}")
        start = machine.ticks()
        try:
            targets += importlib.import_module(f"bench.suites.{name}").run(setup)
        except ReadError as error:
            sys.exit(f"lakescan failed: {error}")
        report.paragraph(machine.describe_theft(start))
        results.save(kept, name, setup.results)
        setup.results.clear()
    latest = results.load(kept)
    if any(result.speed() for result in latest):
        results.draw(latest, kept / "chart.svg")
        report.paragraph(f"The chart of each suite's latest run is {kept / 'chart.svg'}.")
    if arguments.publish:
        results.publish(latest, Path(__file__).parent.parent / "docs/performance.md")
    report.heading("Targets")
    report.table(
        ["target", "measured", "verdict"],
        [[target.aim, target.measured, target.verdict()] for target in targets],
    )


if __name__ == "__main__":
    main()
