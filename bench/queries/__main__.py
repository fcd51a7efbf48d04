"""Times whole queries in one engine, through whichever lakescan Python finds and without it."""

import argparse
import sys
from pathlib import Path

from bench import machine, report
from bench.measure import ReadError


def main() -> None:
    machine.confine()
    # Polars sizes its pool of threads when it is imported.
    from bench.queries import compare, session
    from bench.queries.engines import ENGINES
    from bench.queries.groups import GROUPS

    parser = argparse.ArgumentParser(prog="python -m bench.queries", description=__doc__)
    parser.add_argument("--engine", required=True, choices=ENGINES)
    parser.add_argument("--group", default="tpch", choices=GROUPS)
    parser.add_argument("--only", default="", help="names of queries, with commas between")
    parser.add_argument("--runs", type=int, default=3, help="timed runs, after one to warm up")
    parser.add_argument("--explain", action="store_true", help="print the plans instead")
    parser.add_argument("--side", choices=["lakescan", "own"], help="run only this reader")
    parser.add_argument("--data", type=Path, default=Path("build/bench-data"))
    arguments = parser.parse_args()
    group = GROUPS[arguments.group]
    names = arguments.only.split(",") if arguments.only else list(group.queries)
    if unknown := set(names) - set(group.queries):
        parser.error(f"no query is called {min(unknown)}; choose from {', '.join(group.queries)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")

    queries = {name: group.queries[name] for name in names}
    sides = [arguments.side] if arguments.side else session.sides_of(arguments.engine, group)
    with session.sessions(arguments.engine, group, sides, arguments.data.resolve()) as sessions:
        if arguments.explain:
            for name, query in queries.items():
                for side in sides:
                    report.heading(f"{name}, {side}", level=4)
                    report.paragraph(sessions[side].engine.explain(query))
            return
        try:
            compare.show(compare.measure(sessions, queries, arguments.runs))
        except ReadError as error:
            sys.exit(f"The answers differ: {error}")


if __name__ == "__main__":
    main()
