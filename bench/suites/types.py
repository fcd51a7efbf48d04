"""Narrow decimals and stored dictionaries, against the default types."""

from dataclasses import replace

from bench import contest, targets
from bench.data import lineitem
from bench.query import Below, Query

DECIMALS = ["l_quantity", "l_extendedprice", "l_discount", "l_tax"]
STRINGS = ["l_returnflag", "l_linestatus", "l_shipinstruct", "l_shipmode"]


def run(setup: contest.Setup) -> list[targets.Target]:
    results = []
    for writer, table in {
        "delta-rs": lineitem.table(setup.data),
        "Spark": lineitem.by_spark(setup.data),
    }.items():
        filtered = Query(table, DECIMALS, Below("l_discount", "l_tax"))
        for title, query, setting in [
            ("Decimals", Query(table, DECIMALS), "decimal_bits=64"),
            ("Filtered decimals", filtered, "decimal_bits=64"),
            ("Strings", Query(table, STRINGS), "dictionaries=stored"),
            ("All columns", Query(table), "dictionaries=stored"),
        ]:
            usual, asked = contest.against_itself(setup, query, replace(query, settings=(setting,)))
            subject = f"{title} by {writer}, with {setting}"
            results.append(targets.slowdown(subject, asked, usual, at_most=0.05))
    return results
