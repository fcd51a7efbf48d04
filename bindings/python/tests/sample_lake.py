"""Tables that pyiceberg writes into a SQL catalog, with a REST catalog that shows the same."""

from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog
from sample_tables import SALES
from support.mock_catalog import Catalog

CITIES = pa.table({"city": ["Lima", "Osaka"], "country": ["Peru", "Japan"]})


class Lake:
    def __init__(self, folder):
        self.sql_url = f"sqlite:///{folder}/catalog.db"
        self.writer = SqlCatalog("lake", uri=self.sql_url, warehouse=folder.as_uri())
        self.rest = Catalog()

    def append(self, name, rows):
        """Makes the table if it is new. `name` is a tuple of its levels."""
        self.writer.create_namespace_if_not_exists(name[:-1])
        table = self.writer.create_table_if_not_exists(name, rows.schema)
        table.append(rows)
        metadata = table.metadata_location
        self.rest.add(name, metadata, Path(metadata.removeprefix("file://")))
        return table


def write_lake(folder):
    lake = Lake(folder)
    lake.append(("sales", "orders"), SALES[:500])
    lake.orders = lake.append(("sales", "orders"), SALES[500:])
    lake.append(("sales", "Cities"), CITIES)
    lake.append(("sales", "eu", "returns"), SALES[:3])
    lake.append(("main", "default", "notes"), pa.table({"note": ["as in Unity"]}))
    return lake
