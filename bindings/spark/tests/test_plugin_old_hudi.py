"""Hudi 0.14 merges in readers of its own, whose rules the plugin does not follow."""

import pytest
from battery import declined

pytestmark = pytest.mark.releases("3.4")


@pytest.mark.parametrize("query_type", ["snapshot", "read_optimized"])
def test_scans_are_declined(hudi_spark, fixture, query_type):
    reader = hudi_spark.read.format("hudi").option("hoodie.datasource.query.type", query_type)
    path = str(fixture("hudi/event_time_v6"))
    reason = "Hudi does not use its file group reader here"
    declined(hudi_spark, "hudi", reason, lambda: reader.load(path))
