"""Records of a metastore in Glue's shape, as Hive, Athena, Spark and Hudi write them."""

from typing import Any

Record = dict[str, Any]
SERDES = {
    "parquet": "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
    "orc": "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
    "avro": "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
    "text": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
    "json": "org.openx.data.jsonserde.JsonSerDe",
}


def columns(types: dict[str, str]) -> list[dict[str, str]]:
    return [{"Name": name, "Type": kind} for name, kind in types.items()]


def table(
    name: str,
    location: object,
    types: dict[str, str] | None = None,
    *,
    keys: dict[str, str] | None = None,
    serde: str = "parquet",
    serde_parameters: dict[str, str] | None = None,
    input_format: str = "",
    parameters: dict[str, str] | None = None,
    kind: str = "EXTERNAL_TABLE",
) -> Record:
    return {
        "Name": name,
        "TableType": kind,
        "Parameters": parameters or {},
        "PartitionKeys": columns(keys or {}),
        "StorageDescriptor": {
            "Location": str(location),
            "Columns": columns({"id": "bigint"} if types is None else types),
            "InputFormat": input_format,
            "SerdeInfo": {
                "SerializationLibrary": SERDES[serde],
                "Parameters": serde_parameters or {},
            },
        },
    }


def partition(of: Record, location: object, *values: str) -> Record:
    storage = of["StorageDescriptor"] | {"Location": str(location)}
    return {"Values": list(values), "StorageDescriptor": storage}


def sparks(name: str, location: object, provider: str, **parameters: str) -> Record:
    """A table that Spark keeps in its own form, with placeholders for Hive."""
    return table(
        name,
        f"{location}-__PLACEHOLDER__",
        {"col": "array<string>"},
        serde="text",
        serde_parameters={"path": str(location)},
        parameters={"spark.sql.sources.provider": provider} | parameters,
    )
