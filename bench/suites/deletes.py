"""What deleted rows cost a full scan."""

from dataclasses import replace

from bench import contest, floor, peers, targets
from bench.answer import answer_of
from bench.data import deleted_rows, iceberg_deletes, lineitem
from bench.query import Query


def _delta(setup: contest.Setup) -> list[targets.Target]:
    whole = lineitem.table(setup.data)
    thinned = deleted_rows.table(setup.data)
    survivors = answer_of(deleted_rows.surviving_rows(thinned))

    # deltalake's pyarrow dataset refuses deletion vectors.
    scans = tuple(call for call in peers.DELTALAKE.calls if call.startswith("scan"))
    rivals = [peers.POLARS, replace(peers.DELTALAKE, calls=scans)]
    title = "Delta, 5% in deletion vectors"
    outcome = contest.run(setup, title, Query(thinned), survivors, rivals)
    seconds, baseline = contest.against_itself(setup, Query(thinned), Query(whole))
    return [targets.slowdown(title, seconds, baseline, 0.15), targets.speed(title, outcome, 2)]


def run(setup: contest.Setup) -> list[targets.Target]:
    results = _delta(setup)
    survivors = answer_of(iceberg_deletes.surviving_rows(setup.data))
    for kind in ("position", "equality"):
        title = f"Iceberg, 5% in {kind} deletes"
        query = Query(iceberg_deletes.table(setup.data, by_key=kind == "equality"))
        rivals = [peers.POLARS_ICEBERG, peers.PYICEBERG]
        least = floor.zstd_seconds(query.table, setup.runs)
        outcome = contest.run(setup, title, query, survivors, rivals, least)
        results.append(targets.speed(title, outcome, at_least=2))
    return results
