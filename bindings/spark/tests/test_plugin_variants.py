import pyarrow.parquet as pq
import pytest
from battery import ROW_MODE, claimed, declined, declined_files, run, total
from support.delta_log import Log, add_of, metadata, protocol

from scripts.spark.plugin import OFF, RELEASE, verdicts
from scripts.spark.session import configured, warehouse
from scripts.spark.value_tables import FORCED_SCHEMA, TYPED_VALUES

pytestmark = pytest.mark.releases("4.0", "4.1")
WIDER = pytest.mark.releases("4.1")

PUSH = "spark.sql.variant.pushVariantIntoScan"
# Spark 4.0 has them off.
SHREDDING = {
    "spark.sql.variant.writeShredding.enabled": "true",
    "spark.sql.variant.allowReadingShredded": "true",
    PUSH: "true",
}


@pytest.fixture
def documents(fixture):
    """Five files of Spark 4.1, of which four are shredded, each in another way."""
    return f"delta.`{fixture('shredded_variants')}`"


def is_shredded(file):
    return "typed_value" in str(pq.read_schema(file))


def write(spark, path, rows, shredding, settings=None):
    properties = "TBLPROPERTIES ('delta.enableVariantShredding' = 'true')"
    with configured(spark, OFF | {FORCED_SCHEMA: shredding} | (settings or {})):
        spark.sql(f"CREATE TABLE delta.`{path}` USING delta {properties} AS {rows}")
    return f"delta.`{path}`"


def test_a_plain_and_a_shredded_file(spark, tmp_path):
    """Spark writes them without Delta, which is far quicker."""
    text = """elt(int(id), '{"b": "x", "a": 1}', '{"a": "y"}', '[1.50]', NULL)"""
    rows = spark.range(1, 5, 1, 1).selectExpr(f"parse_json({text}) AS top")
    rows = rows.selectExpr("top", "struct(top, array(top) AS items) AS record")
    for schema in ["", "a BIGINT"]:
        with configured(spark, SHREDDING | {FORCED_SCHEMA: schema}):
            rows.write.mode("append").parquet(str(tmp_path))
    files = list(tmp_path.glob("*.parquet"))
    assert sum(map(is_shredded, files)) == 1
    Log(tmp_path).commit(
        protocol("variantType", "variantShredding", writer=("invariants",)),
        metadata(*rows.schema.jsonValue()["fields"]),
        *(add_of(file.name, size=file.stat().st_size) for file in files),
    )
    query = f"SELECT *, try_variant_get(top, '$.a', 'int') FROM delta.`{tmp_path}`"
    for push in ["true", "false"]:
        with configured(spark, SHREDDING | {PUSH: push}):
            frame = claimed(spark, "delta", query)
        scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
        assert scan.schema().catalogString().startswith("struct<top:variant") == (push == "false")


@WIDER
def test_whole_variants(spark, documents):
    with configured(spark, {PUSH: "false"}):
        claimed(spark, "delta", f"SELECT * FROM {documents}")


@WIDER
def test_paths_that_spark_pushes_into_the_scan(spark, documents):
    paths = "try_variant_get(top, '$.c[3]', 'int'), variant_get(record.inner, '$.b', 'string')"
    condition = "try_variant_get(top, '$.a', 'long') > 0"
    claimed(spark, "delta", f"SELECT top, {paths} FROM {documents} WHERE {condition}")


@WIDER
@pytest.mark.parametrize("push", ["true", "false"])
def test_rows_in_place_of_batches(spark, documents, push):
    with configured(spark, ROW_MODE | {PUSH: push}):
        claimed(spark, "delta", f"SELECT record FROM {documents} WHERE top IS NOT NULL")


@WIDER
def test_casts_that_show_the_shredding_are_left_to_spark(spark, documents):
    for path, kind, count in [("$.d.e", "string", 1), ("$", "map<string, variant>", 3)]:
        query = f"SELECT try_variant_get(top, '{path}', '{kind}') FROM {documents}"
        declined_files(spark, "delta", count, query)


@WIDER
def test_every_shredded_type_under_every_cast(spark, tmp_path):
    names = {kind: f"f{number:02}" for number, kind in enumerate(TYPED_VALUES)}
    values = TYPED_VALUES | {"DECIMAL(9, 2)": "12.30", "STRING": "'1'"}
    fields = ", ".join(f"'{names[kind]}', {value}" for kind, value in values.items())
    rows = f"SELECT to_variant_object(named_struct({fields})) AS top"
    table = write(spark, tmp_path, rows, ", ".join(f"{names[kind]} {kind}" for kind in names))
    for target in [*names, "VARIANT", "ARRAY<INT>"]:
        casts = ", ".join(
            f"try_variant_get(top, '$.{name}', '{target}')"
            for kind, name in names.items()
            if (kind[:7], target) != ("DECIMAL", "STRING")
        )
        claimed(spark, "delta", f"SELECT {casts} FROM {table}")
    members = ", ".join(f"{name}: DOUBLE" for name in names.values())
    casts = f"string(top), try_cast(top AS STRUCT<{members}>), schema_of_variant(top)"
    claimed(spark, "delta", f"SELECT {casts} FROM {table}")


@WIDER
def test_a_shredded_date_in_the_hybrid_calendar_is_left_to_spark(spark, tmp_path):
    legacy = {"spark.sql.parquet.datetimeRebaseModeInWrite": "LEGACY"}
    table = write(spark, tmp_path, "SELECT DATE '1000-01-01'::VARIANT AS top", "DATE", legacy)
    declined_files(spark, "delta", 1, f"SELECT * FROM {table}")


@WIDER
def test_variants_under_column_mapping_and_deletion_vectors(spark, tmp_path):
    mapping = {"spark.databricks.delta.properties.defaults.columnMapping.mode": "id"}
    rows = "SELECT id, id::VARIANT AS top, map('k', id::VARIANT) AS pairs FROM range(0, 3, 1, 1)"
    table = write(spark, tmp_path, rows, "INT", mapping)
    with configured(spark, OFF):
        spark.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('delta.enableDeletionVectors' = 'true')")
        spark.sql(f"DELETE FROM {table} WHERE id = 1")
        spark.sql(f"ALTER TABLE {table} ADD COLUMN added VARIANT")
    frame = claimed(spark, "delta", f"SELECT *, top::INT, added::STRING FROM {table}")
    assert total(frame)["rows_deleted"] == 1


@WIDER
def test_keys_are_in_sparks_order(spark, tmp_path):
    """It searches an object of so many keys by halves, in another order than that of UTF-8."""
    keys = ["a", *(chr(first + step) for first in (0xFF21, 0x1F600) for step in range(20))]
    members = ", ".join(f'"{key}": 1' for key in keys)
    table = write(spark, tmp_path, f"SELECT parse_json('{{{members}}}') AS top", "a INT")
    for push in ["true", "false"]:
        with configured(spark, {PUSH: push}):
            query = f"SELECT top, variant_get(top, '$.{keys[-1]}', 'int') FROM {table}"
            claimed(spark, "delta", query)


@WIDER
@pytest.mark.parametrize("constraint", ["", "NOT NULL"])
def test_a_failing_cast_fails_where_it_is_reached(spark, tmp_path, constraint):
    table = f"delta.`{tmp_path}`"
    text = """IF(id < 5000, string(id), '"text"')"""
    with configured(spark, OFF):
        spark.sql(f"CREATE TABLE {table} (top VARIANT {constraint}) USING delta")
        spark.sql(f"INSERT INTO {table} SELECT parse_json({text}) FROM range(0, 5001, 1, 1)")
    query = f"SELECT variant_get(top, '$', 'int') FROM {table}"
    for settings in [OFF, {}]:
        with configured(spark, settings), pytest.raises(Exception, match="INVALID_VARIANT_CAST"):
            run(spark, query)
    claimed(spark, "delta", f"{query} LIMIT 1")


@WIDER
def test_a_variant_that_was_added_over_orc_files_is_declined(spark):
    name = "iceberg.battery.variants_orc"
    properties = "'format-version' = '3', 'write.format.default' = 'orc'"
    spark.sql(f"CREATE TABLE {name} USING iceberg TBLPROPERTIES ({properties}) AS SELECT 1 AS id")
    spark.sql(f"ALTER TABLE {name} ADD COLUMN top VARIANT")
    spark.sql("SELECT 2 AS id, 2::VARIANT AS top").writeTo(name).option(
        "write-format", "parquet"
    ).append()
    assert [verdict.text for verdict in verdicts(spark.table(name))] == [
        "declined iceberg: variants in ORC files"
    ]


@pytest.mark.parametrize(
    "properties",
    [
        "'write.format.default' = 'parquet'",
        pytest.param("'write.parquet.shred-variants' = 'true'", marks=WIDER),
        pytest.param("'write.format.default' = 'avro'", marks=WIDER),
    ],
    ids=["plain", "shredded", "avro"],
)
def test_iceberg(spark, request, properties):
    name = f"iceberg.battery.variants_{request.node.callspec.id}"
    variant = """IF(id = 0, NULL, parse_json(format_string('{"b": [%d, "x"], "a": 1.50}', id)))"""
    source = f"SELECT {variant} AS top FROM range(0, 3, 1, 1)"
    rows = f"SELECT top, array(top) AS items, struct(top) AS record FROM ({source})"
    spark.sql(
        f"CREATE TABLE {name} USING iceberg TBLPROPERTIES ('format-version' = '3', {properties})"
        f" AS {rows}"
    )
    files = warehouse(spark).joinpath(*name.split(".")[1:]).rglob("[!.]*.parquet")
    assert any(map(is_shredded, files)) == ("shred" in properties)
    query = f"SELECT top, items, variant_get(top, '$.a', 'string') FROM {name}"
    assert total(claimed(spark, "iceberg", query))["rows"] == 3
    query = f"SELECT last(record) FROM {name}"
    if RELEASE == "4.0":
        reason = "Spark 4.0 cannot copy record, a struct with a variant, out of a batch"
        declined(spark, "iceberg", reason, query)
    else:
        claimed(spark, "iceberg", query)
