"""Each allocation fails in turn where a scan pads values, or makes up those that a file lacks."""

import pytest
from support import delta_log, iceberg_files, iceberg_table


def write_delta(root):
    log = delta_log.Log(root)
    columns = delta_log.metadata(
        delta_log.char("c", "char(3)"),
        delta_log.char("p", "char(2)"),
        delta_log.field("b", "binary", {"EXISTS_DEFAULT": "X'00'"}),
        delta_log.field("d", "char(4)", {"EXISTS_DEFAULT": "CAST(true AS STRING)"}),
        delta_log.field("s", "string", {"__COLLATIONS": {"s": "spark.UTF8_LCASE"}}),
        partition_by=("p",),
    )
    add = log.add({"c": ["a", "b"]}, partitionValues={"p": "x"})
    log.commit(delta_log.protocol(), columns, add)
    return "c = 'a'"


def write_iceberg(root):
    table = iceberg_table.Table(root)
    inner = iceberg_files.struct_of(iceberg_files.field(3, "x", "string"))
    table.set_schema(iceberg_files.field(1, "id"), iceberg_files.field(2, "s", inner))
    table.set_spec((3, "identity", "string"))
    table.commit(table.data([1], "a", fields=table.fields[:1]))
    return "s.x = 'a'"


@pytest.mark.parametrize("job", ["read", "splits"])
@pytest.mark.parametrize("write", [write_delta, write_iceberg])
def test_failing_in_turn(run_program, tmp_path, write, job):
    where = write(tmp_path / "table")
    rows, _, failed = run_program(
        "fail_in_turn", "allocation", 1, job, tmp_path, "table", "where", where
    )
    assert rows == 1
    assert failed > 0
