"""The random operations where Iceberg's SQL differs from Delta's."""

from random_history import RandomHistory

from scripts.spark.iceberg_table import COMPACT

PARTITION_FIELDS = ("part", "truncate(2, part)", "bucket(3, id)", "truncate(40, id)")


class IcebergHistory(RandomHistory):
    wide_types = ("bigint",)

    def __init__(self, table, random, properties, partitions):
        self.partition_fields = {partitions} if partitions else set()
        super().__init__(table, random, properties, partitions)

    def version(self):
        return max((snapshot.sequence_number for snapshot in self.table.snapshots()), default=0)

    def can_rename(self):
        return True

    def can_widen(self):
        return True

    def operations(self):
        writes = [self.insert, self.update, self.delete, self.merge, self.optimize]
        return [*writes, self.alter, self.alter, self.repartition]

    def columns(self):
        return dict(self.table.latest().dtypes)

    def optimize(self):
        return COMPACT

    def repartition(self):
        field = self.random.choice(PARTITION_FIELDS)
        verb = "DROP" if field in self.partition_fields else "ADD"
        self.partition_fields ^= {field}
        return f"ALTER TABLE $table {verb} PARTITION FIELD {field}"
