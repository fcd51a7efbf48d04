"""Moto's Glue and Hive's metastore. Both are filled with records in Glue's shape."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from unittest import mock

from hive_metastore import ThriftHiveMetastore, ttypes
from pyiceberg.catalog import load_catalog
from servers import Process, free_ports, s3_client
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport import TSocket, TTransport


class Glue(Process):
    key_id, secret, region = "glue-user", "glue-secret", "eu-north-1"

    def __init__(self, folder):
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(folder, sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port)
        self.client = s3_client("glue", self.url, self.key_id, self.secret, self.region)
        self.name = "glue"
        self.settings = {
            "glue.endpoint": self.url,
            "glue.region": self.region,
            "glue.access-key-id": self.key_id,
            "glue.secret-access-key": self.secret,
        }

    def prepare(self):
        self.client.get_databases()

    def register_iceberg(self, name, metadata):
        load_catalog("glue", type="glue", **self.settings).register_table(name, metadata)

    def add_database(self, database):
        self.client.create_database(DatabaseInput={"Name": database})

    def add_table(self, database, record, partitions=()):
        self.client.create_table(DatabaseName=database, TableInput=record)
        for start in range(0, len(partitions), 100):
            self.client.batch_create_partition(
                DatabaseName=database,
                TableName=record["Name"],
                PartitionInputList=partitions[start : start + 100],
            )


def _columns(columns):
    return [ttypes.FieldSchema(column["Name"], column["Type"]) for column in columns]


def _storage(storage):
    serde = storage.get("SerdeInfo", {})
    return ttypes.StorageDescriptor(
        cols=_columns(storage.get("Columns", [])),
        location=storage.get("Location"),
        inputFormat=storage.get("InputFormat"),
        serdeInfo=ttypes.SerDeInfo(
            serializationLib=serde.get("SerializationLibrary"),
            parameters=serde.get("Parameters", {}),
        ),
    )


class HiveMetastore(Process):
    def __init__(self, folder):
        [self.port] = free_ports(1)
        self.name = f"thrift://127.0.0.1:{self.port}"
        self.settings = {}
        package = "org.apache.hadoop.hive.metastore"
        properties = {
            "metastore.thrift.bind.host": "127.0.0.1",
            "metastore.warehouse.dir": folder / "warehouse",
            "metastore.schema.verification": "false",
            "metastore.stats.autogather": "false",
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            "datanucleus.schema.autoCreateAll": "true",
            # The usual values of these two name classes of Hive's query engine.
            "metastore.task.threads.always": f"{package}.events.EventCleanerTask",
            "metastore.expression.proxy": f"{package}.DefaultPartitionExpressionProxy",
        }
        super().__init__(
            folder,
            shutil.which("java"),
            *["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"],
            *[f"-D{key}={value}" for key, value in properties.items()],
            *["-cp", Path(os.environ["STORE_SERVERS"], "hive-metastore/*")],
            *[f"{package}.HiveMetaStore", "-p", self.port],
        )

    @contextlib.contextmanager
    def _client(self):
        transport = TTransport.TBufferedTransport(TSocket.TSocket("127.0.0.1", self.port))
        transport.open()
        with contextlib.closing(transport):
            yield ThriftHiveMetastore.Client(TBinaryProtocol(transport))

    def prepare(self):
        with self._client() as client:
            client.get_all_databases()

    def register_iceberg(self, name, metadata):
        def get_table(client, dbname, tbl_name):
            return client.get_table_req(ttypes.GetTableRequest(dbname, tbl_name)).table

        # pyiceberg still calls a method that this release has dropped.
        with mock.patch.object(ThriftHiveMetastore.Client, "get_table", get_table):
            load_catalog("hive", uri=self.name).register_table(name, metadata)

    def add_database(self, database):
        with self._client() as client:
            client.create_database(ttypes.Database(name=database))

    def add_table(self, database, record, partitions=()):
        names = {"dbName": database, "tableName": record["Name"]}
        kind = record.get("TableType", "EXTERNAL_TABLE")
        external = {"EXTERNAL": "TRUE"} if kind == "EXTERNAL_TABLE" else {}
        table = ttypes.Table(
            **names,
            sd=_storage(record["StorageDescriptor"]),
            partitionKeys=_columns(record.get("PartitionKeys", [])),
            parameters=external | record.get("Parameters", {}),
            tableType=kind,
        )
        added = [
            ttypes.Partition(part["Values"], **names, sd=_storage(part["StorageDescriptor"]))
            for part in partitions
        ]
        with self._client() as client:
            writes = ["EXTWRITE", "HIVEMANAGEDINSERTWRITE"]
            client.create_table_req(ttypes.CreateTableRequest(table, processorCapabilities=writes))
            client.add_partitions(added)
