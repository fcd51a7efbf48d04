"""Runs the examples of docs/duckdb.md, and compares what they give."""

import doctest
import re

from sample_tables import ROOT


def test_the_examples(sales, monkeypatch):
    page = ROOT / "docs/duckdb.md"
    monkeypatch.chdir(sales.parent)
    text = re.sub(r"^```.*", "", page.read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner(verbose=False).run(examples)
    assert (failed, tried) == (0, text.count("\n>>> "))
