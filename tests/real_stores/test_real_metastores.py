"""Tables of every format in moto's Glue and in Hive's metastore."""

import datetime
import json
from decimal import Decimal

import deltalake
import fastavro
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from support import cli, remote, spark_answers
from support import metastore_records as records

ORDERS = pa.table({"id": [1, 2, 3, 4], "city": ["Oslo", "Lima", None, "Pune"]})
ORDER_TYPES = {"id": "bigint", "city": "string"}


class Lake:
    """One database in a catalog, and the command that reads from it."""

    def __init__(self, tool, catalog, database):
        self.tool, self.catalog, self.database = tool, catalog, database
        self.settings = catalog.settings | {"allow_local_files": "true"}
        self.option = f"--catalog={catalog.name}"
        catalog.add_database(database)

    def add(self, record, partitions=()):
        self.catalog.add_table(self.database, record, partitions)

    def rows(self, name, *more):
        return remote.rows(self.tool, f"{self.database}.{name}", self.settings, self.option, *more)

    def failure(self, name, *more):
        table = f"{self.database}.{name}"
        return remote.failure(self.tool, table, self.settings, self.option, *more)

    def run(self, *words):
        return cli.run(self.tool, *words, self.option, *remote.settings(self.settings))


@pytest.fixture(params=["glue", "hive"])
def lake(request, tool, server):
    return Lake(tool, server(request.param), request.node.originalname.removeprefix("test_"))


def write(path, rows, writer=pq.write_table):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer(rows, path)
    return path.parent


def test_iceberg_is_read_at_the_catalogs_metadata_file(lake, tmp_path):
    catalog = SqlCatalog("writer", uri="sqlite:///:memory:", warehouse=tmp_path.as_uri())
    catalog.create_namespace("a")
    orders = catalog.create_table("a.b", ORDERS.schema, location=(tmp_path / "t").as_uri())
    orders.append(ORDERS)
    orders.delete("id = 2")
    lake.catalog.register_iceberg(f"{lake.database}.orders", orders.metadata_location)
    # A commit that failed has left a later file.
    first = min((tmp_path / "t/metadata").glob("00001-*.json"))
    first.with_name("00009-failed.metadata.json").write_bytes(first.read_bytes())
    assert lake.rows("orders").to_pylist() == orders.scan().to_arrow().to_pylist()
    assert lake.rows("orders")["id"].to_pylist() == [1, 3, 4]
    assert lake.rows("orders", f"--at={orders.snapshots()[0].snapshot_id}") == ORDERS


def test_delta_as_spark_and_athena_register_it(lake, tmp_path):
    deltalake.write_deltalake(tmp_path / "t", ORDERS)
    deltalake.DeltaTable(tmp_path / "t").delete("id = 2")
    lake.add(records.sparks("by_spark", f"file:{tmp_path}/t", "DELTA"))
    lake.add(records.table("by_athena", f"{tmp_path}/t/", parameters={"table_type": "delta"}))
    expected = ORDERS.take([0, 2, 3]).to_pylist()
    assert lake.rows("by_spark").to_pylist() == lake.rows("by_athena").to_pylist() == expected
    assert lake.rows("by_spark", "--at=0") == ORDERS
    assert "says that the table is delta" in lake.failure("by_spark", "--table-format=folder")

    lake.add(records.table("as_plain_files", tmp_path / "t", ORDER_TYPES))
    assert "elta" in lake.failure("as_plain_files").replace(str(tmp_path), "")


def test_hudi_in_both_of_its_listings(lake, tmp_path):
    root = spark_answers.extract(remote.FOLDERS["hudi"], "commit_time_v9", tmp_path)
    base = "org.apache.hudi.hadoop.HoodieParquetInputFormat"
    realtime = "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
    for name, input_format, flag, answer in [
        ("t_rt", realtime, "false", "latest"),
        ("t", base, "true", "read_optimized"),
        ("old_ro", base, None, "read_optimized"),
        ("old_rt", realtime, None, "latest"),
    ]:
        flags = {"hoodie.query.as.ro.table": flag} if flag else {}
        lake.add(
            records.table(name, root / "table", input_format=input_format, serde_parameters=flags)
        )
        spark_answers.assert_same_rows(lake.rows(name), spark_answers.read_answer(root, answer))
    assert lake.rows("t") != lake.rows("t_rt")


def test_only_registered_partitions_are_read_wherever_they_lie(lake, tmp_path):
    keys = {"day": "date", "zone": "string"}
    record = records.table("t", tmp_path / "t", keys=keys)
    places = {
        "t/day=2024-01-01/zone=007": ("2024-01-01", "007"),
        "elsewhere/zone=other": ("2024-01-02", "a/b=c%20"),
        "t/day=2024-01-03/zone=x": ("2024-01-03", "__HIVE_DEFAULT_PARTITION__"),
    }
    for number, place in enumerate([*places, "t/day=2024-01-09/zone=unregistered"]):
        write(tmp_path / place / "20240101_athena_0", pa.table({"ID": [number]}))
        (tmp_path / place / "_SUCCESS").touch()
    places["t/day=2024-01-04/zone=emptied"] = ("2024-01-04", "emptied")
    lake.add(record, [records.partition(record, tmp_path / p, *v) for p, v in places.items()])
    assert lake.rows("t").sort_by("id").to_pydict() == {
        "id": [0, 1, 2],
        "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
        "zone": ["007", "a/b=c%20", None],
    }
    (tmp_path / "t/day=2024-01-01/zone=007/broken").write_text("not Parquet")
    assert "broken" in lake.failure("t")
    assert lake.rows("t", "--where=day = '2024-01-02'")["id"].to_pylist() == [1]


def test_partitions_beyond_one_batch(lake, tmp_path):
    record = records.table("t", tmp_path, keys={"part": "int"})
    for part in (0, 299, 300, 309):
        write(tmp_path / f"part={part}/data", pa.table({"id": [part]}))
    lake.add(
        record, [records.partition(record, tmp_path / f"part={n}", str(n)) for n in range(310)]
    )
    parts = [0, 299, 300, 309]
    assert lake.rows("t").sort_by("id").to_pydict() == {"id": parts, "part": parts}

    lake.add(records.table("without_any", tmp_path, keys={"part": "int"}))
    assert lake.rows("without_any").to_pydict() == {"id": [], "part": []}


@pytest.mark.parametrize(
    ("serde", "writer"), [("parquet", pq.write_table), ("orc", orc.write_table)]
)
def test_the_catalogs_columns_are_the_schema(tool, server, tmp_path, serde, writer):
    moment = datetime.datetime(2024, 1, 31, 12, 30, 1, 123456)
    stored = {
        "Count": (pa.array([7], pa.int32()), "bigint"),
        "price": (pa.array([Decimal("1.25")], pa.decimal128(9, 2)), "decimal(9,2)"),
        "at": (pa.array([moment]), "timestamp"),
        "tags": (pa.array([["a", None]]), "array<varchar(20)>"),
        "sizes": (
            pa.array([[("s", 1.5)]], pa.map_(pa.string(), pa.float64())),
            "map<string,double>",
        ),
        "owner": (pa.array([{"Name": "Ada", "age": 36}]), "struct<name:string,age:bigint,new:int>"),
    }
    rows = pa.table({name: values for name, (values, _) in stored.items()})
    types = {name.lower(): kind for name, (_, kind) in stored.items()} | {"added": "boolean"}
    for kind in ("glue", "hive"):
        lake = Lake(tool, server(kind), f"columns_of_{serde}")
        lake.add(records.table("t", write(tmp_path / "t/a", rows, writer), types, serde=serde))
        assert lake.rows("t").schema.field("count").type == pa.int64()
        assert lake.rows("t").to_pylist() == [
            {
                "count": 7,
                "price": Decimal("1.25"),
                "at": moment,
                "tags": ["a", None],
                "sizes": [("s", 1.5)],
                "owner": {"name": "Ada", "age": 36, "new": None},
                "added": None,
            }
        ]


def test_avro_files_are_read_as_the_literal_says(lake, tmp_path):
    def schema(*more):
        return {"type": "record", "name": "r", "fields": [{"name": "id", "type": "long"}, *more]}

    def parts(*fields):
        items = {"type": "record", "name": "part", "fields": list(fields)}
        return {"name": "parts", "type": ["null", {"type": "array", "items": items}]}

    renamed = {"name": "size", "type": "int", "aliases": ["old"]}
    earlier = schema(parts({"name": "old", "type": "int"}))
    later = schema(parts(renamed), {"name": "city", "type": "string", "default": "nowhere"})
    rows = {"id": 1, "parts": [{"old": 5}]}, {"id": 2, "parts": None, "city": "Oslo"}
    (tmp_path / "t").mkdir()
    expected = []
    for name, own, row in zip("ab", (earlier, later), rows, strict=True):
        with (tmp_path / "t" / name).open("w+b") as file:
            fastavro.writer(file, own, [row])
            file.seek(0)
            expected += fastavro.reader(file, later)
    literal = {"avro.schema.literal": json.dumps(later)}
    current = {"id": "bigint", "parts": "array<struct<size:int>>", "city": "string"}
    for name, types in {"current": current, "stale": {"id": "bigint"}, "none": {}}.items():
        lake.add(records.table(name, tmp_path / "t", types, serde="avro", parameters=literal))
        assert lake.rows(name).to_pylist() == expected


def test_sparks_own_schema_and_folders(lake, tmp_path):
    types = {"Id": "long", "At": "timestamp_ntz", "Zone": "string"}
    fields = [{"name": n, "type": t, "nullable": True, "metadata": {}} for n, t in types.items()]
    schema = json.dumps({"type": "struct", "fields": fields})
    parameters = {"numParts": "2", "part.0": schema[:50], "part.1": schema[50:], "numPartCols": "1"}
    parameters = {f"spark.sql.sources.schema.{key}": value for key, value in parameters.items()}
    row = {"Id": 1, "At": datetime.datetime(2024, 1, 31)}
    write(tmp_path / "t/Zone=01/a.parquet", pa.Table.from_pylist([row]))
    lake.add(records.sparks("t", tmp_path / "t", "parquet", **parameters))
    assert lake.rows("t").to_pylist() == [row | {"Zone": "01"}]

    lake.add(records.sparks("without_schema", tmp_path / "t", "parquet"))
    assert lake.rows("without_schema").to_pylist() == [row | {"Zone": "01"}]
    by_glob = records.sparks("by_glob", tmp_path / "t", "parquet", **parameters)
    by_glob["StorageDescriptor"]["SerdeInfo"]["Parameters"]["path"] += "/*/*.parquet"
    lake.add(by_glob)
    assert lake.rows("by_glob").to_pylist() == [row | {"Zone": "01"}]


def test_sparks_schema_is_passed_over_once_it_is_stale(lake, tmp_path):
    def struct(name, kind):
        field = {"name": name, "type": kind, "nullable": True, "metadata": {}}
        return {"type": "struct", "fields": [field]}

    schema = json.dumps(struct("s", struct("a", "long")))
    parameters = {"spark.sql.sources.provider": "parquet", "spark.sql.sources.schema": schema}
    rows = pa.table({"s": [{"a": 1, "b": 2}]})
    place = write(tmp_path / "t/a", rows)
    lake.add(records.table("t", place, {"s": "struct<a:bigint,b:bigint>"}, parameters=parameters))
    assert lake.rows("t") == rows


def test_folders_give_the_columns_that_are_not_declared_as_partitions(lake, tmp_path):
    write(tmp_path / "t/city=Oslo/a", pa.table({"id": [1]}))
    lake.add(records.table("t", tmp_path / "t", ORDER_TYPES))
    assert lake.rows("t", "--where=city = 'Oslo'").to_pylist() == [{"id": 1, "city": "Oslo"}]


def test_an_orc_column_that_may_have_been_renamed_is_no_null(lake, tmp_path):
    place = write(tmp_path / "t/a", ORDERS, orc.write_table)
    types = {"id": "bigint", "town": "string"}
    lake.add(records.table("t", place, types, serde="orc"))
    assert "has the column city where the catalog has town" in lake.failure("t")
    by_name = {"orc.column.index.access": "false"}
    lake.add(records.table("by_name", place, types, serde="orc", serde_parameters=by_name))
    assert lake.rows("by_name")["town"].null_count == 4


def test_what_would_be_misread_is_refused_by_name(lake, tmp_path):
    place = write(tmp_path / "t/a.parquet", ORDERS)
    symlinks = "org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat"
    sparks = {"spark.sql.sources.provider": "parquet"}
    cases = {
        "a view": {"kind": "VIRTUAL_VIEW"},
        "as text": {"serde": "text"},
        "JsonSerDe": {"serde": "json"},
        "partition projection": {"parameters": {"projection.enabled": "TRUE"}},
        "SymlinkTextInputFormat": {"input_format": symlinks},
        "by position": {"serde_parameters": {"parquet.column.index.access": "true"}},
        "read by csv": {"parameters": {"spark.sql.sources.provider": "csv"}},
        "PAIMON": {"parameters": {"table_type": "PAIMON"}},
        "without a metadata_location": {"parameters": {"table_type": "ICEBERG"}},
        "avro.schema.url": {"serde": "avro", "types": {}, "keys": {"day": "date"}},
        "two locations": {"parameters": sparks, "serde_parameters": {"path": f"{place}-old"}},
        "pathGlobFilter": {"parameters": sparks, "serde_parameters": {"pathglobfilter": "a*"}},
        "uniontype": {"types": {"id": "uniontype<int,string>"}},
    }
    for number, (words, options) in enumerate(cases.items()):
        lake.add(records.table(f"t{number}", place, **options))
        assert words in lake.failure(f"t{number}")


def test_a_transactional_table_is_refused(lake):
    parameters = {"transactional": "true", "transactional_properties": "insert_only"}
    record = records.table("t", "", parameters=parameters, kind="MANAGED_TABLE")
    del record["StorageDescriptor"]["Location"]
    lake.add(record)
    assert "transactional Hive tables" in lake.failure("t")


def test_names_are_listed_and_suggested(lake, tmp_path):
    database = lake.database
    assert lake.run("tables", database, "--format=jsonl")[:2] == (0, b"")
    for name in ("items", "orders"):
        lake.add(records.table(name, tmp_path))
    own = [f"{database},{name},{database}.{name}" for name in ("items", "orders")]
    assert lake.run("tables", database, "--format=csv").output.decode().split()[1:] == own
    assert set(own) <= set(lake.run("tables", "--format=csv").output.decode().split())
    assert f"did you mean '{database}.orders'?" in lake.failure("order")
    assert f"did you mean '{database}.items'?" in lake.run("read", f"{database}s.item").messages
    assert f"did you mean '{database}'?" in lake.run("tables", f"{database}s").messages
    assert "2 levels" in lake.failure("eu.orders")


def test_local_files_need_the_users_leave(lake, tmp_path):
    lake.add(records.table("t", write(tmp_path / "t/a.parquet", ORDERS), ORDER_TYPES))
    lake.add(records.table("outside", f"{tmp_path}/w/../t", ORDER_TYPES))
    del lake.settings["allow_local_files"]
    assert "allow_local_files" in lake.failure("t")
    assert lake.rows("t", f"--set=warehouse={tmp_path.as_uri()}") == ORDERS
    assert "allow_local_files" in lake.failure("outside", f"--set=warehouse={tmp_path}/w")


def test_glue_and_its_store_have_their_own_keys(tool, server, tmp_path):
    lake, minio = Lake(tool, server("glue"), "in_a_store"), server("s3")
    lake.settings = lake.catalog.settings | minio.settings()
    write(tmp_path / "city=S%C3%A3o Paulo/a", ORDERS.select(["id"]))
    url = minio.upload(tmp_path, "glue").replace("s3:", "s3a:")
    record = records.table("t", url, keys={"city": "string"})
    lake.add(record, [records.partition(record, f"{url}/city=S%C3%A3o Paulo/", "São Paulo")])
    assert lake.rows("t").to_pydict() == {"id": [1, 2, 3, 4], "city": ["São Paulo"] * 4}
