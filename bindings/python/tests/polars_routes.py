"""Makes `scan_polars` take a given route, which by itself it would choose by a table's size."""

import sys

import polars as pl

from lakescan import _polars_choice, _polars_small


def never_from_memory(monkeypatch):
    monkeypatch.setattr(_polars_small, "MOST_STORED_BYTES", -1)


def as_if_large(monkeypatch):
    never_from_memory(monkeypatch)
    monkeypatch.setattr(_polars_choice, "LEAST_ROWS", 0)
    monkeypatch.setattr(_polars_choice, "LEAST_FILE_ROWS", 1 / sys.maxsize)


def by_polars_wherever_sure(monkeypatch):
    as_if_large(monkeypatch)
    monkeypatch.setattr(_polars_choice.Choice, "prefers_polars", lambda *_: True)


def readers(query: pl.LazyFrame) -> list[str]:
    """Who reads each scan of a query's plan."""
    names = {"Parquet SCAN": "polars", "SCAN [lakescan]": "lakescan", "DF [": "memory"}
    lines = query.explain(engine="streaming").splitlines()
    return [name for line in lines for mark, name in names.items() if mark in line]
