"""A scan that ends early gives its memory back, as the operating system sees it."""

import re

import deltalake
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from battery import open_data_files, open_scans, process_folder, total

from scripts.spark.plugin import verdicts

# Neither the library's pool nor malloc keeps a freed buffer this large.
VALUE_BYTES = 65 << 20
# With compressed pointers, the JVM's heap and its class space lie below this address.
HEAP_END = 64 << 30


def resident_outside_the_heap(spark):
    maps = (process_folder(spark) / "smaps").read_text()
    sizes = re.findall(r"^([0-9a-f]+)-.*?^Rss: +(\d+) kB", maps, re.MULTILINE | re.DOTALL)
    return sum(int(size) << 10 for start, size in sizes if int(start, 16) >= HEAP_END)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    """Two row groups of one huge value, so that a scan has a batch to give after the first."""
    path = tmp_path_factory.mktemp("huge") / "huge.parquet"
    schema = pa.schema([pa.field("text", pa.string(), metadata={"PARQUET:field_id": "1"})])
    rows = pa.table([["x" * VALUE_BYTES] * 2], schema)
    pq.write_table(rows, path, 1, compression="zstd", use_dictionary=False, write_statistics=False)
    deltalake.convert_to_deltalake(path.parent)
    return path


@pytest.fixture(params=["delta", "iceberg"])
def table(request, spark, file):
    if request.param == "delta":
        return f"delta.`{file.parent}`"
    name = "iceberg.memory.huge"
    spark.sql(f"CREATE TABLE {name} (text STRING) USING iceberg")
    java = spark._jvm.org.apache.iceberg
    table = java.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)
    entry = java.DataFiles.builder(table.spec()).withPath(str(file)).withRecordCount(2)
    table.newAppend().appendFile(entry.withFileSizeInBytes(file.stat().st_size).build()).commit()
    return name


def test_a_limit_and_a_failure_free_the_unfinished_scan(spark, table):
    limited = spark.sql(f"SELECT octet_length(text) FROM {table} LIMIT 1")
    failing = spark.sql(f"SELECT assert_true(octet_length(text) = 1, 'too long') FROM {table}")
    assert verdicts(failing)[0].text.startswith("reads")
    before = resident_outside_the_heap(spark)

    def assert_freed():
        assert open_scans(spark) == 0
        assert not open_data_files(spark)
        assert resident_outside_the_heap(spark) - before < VALUE_BYTES * 3 / 4

    assert limited.collect() == [(VALUE_BYTES,)]
    assert total(limited)["rows"] == 1
    assert total(limited)["peak_memory"] > VALUE_BYTES
    assert_freed()
    with pytest.raises(Exception, match="too long"):
        failing.collect()
    assert_freed()
