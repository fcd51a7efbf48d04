"""Runs the examples of docs/python.md and of the README, and compares what they give."""

import doctest
import re
import runpy
from collections import Counter

import deltalake
import pyarrow as pa
from sample_tables import ROOT


def test_the_examples(local_ray, sales, s3, rest, monkeypatch):
    page = ROOT / "docs/python.md"
    text = page.read_text()
    assert set(re.findall(r"^```(\w+)", text, re.MULTILINE)) == {"sh", "pycon"}
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.url)
    given = {"key_id": "reader", "secret": "hush", "catalog_url": rest.url, "client": "id:hush"}
    monkeypatch.chdir(sales.parent)
    # Blanking the fences ends each block's output, and keeps the line numbers.
    text = re.sub(r"^```.*", "", text, flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, given, page.name, str(page), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.DocTestRunner(verbose=False, optionflags=flags).run(examples)
    assert (failed, tried) == (0, text.count("\n>>> "))


def test_the_readme_s_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "scripts/demo.py"))["write_table"](tmp_path / "build/demo/orders")
    (example,) = re.findall(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    names = {}
    exec(example, names)
    rows = pa.table(deltalake.DeltaTable("build/demo/orders").scan()).to_pylist()
    assert sorted(names["large"]["id"]) == sorted(r["id"] for r in rows if r["total"] > 1000)
    assert dict(names["counts"]) == Counter(row["city"] for row in rows)
