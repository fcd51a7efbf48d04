"""Applies random operations to a table in Spark, and remembers the statements."""

import itertools

from support import cli
from support.spark_answers import assert_same_rows

# By type, a column's value, from a row's `id` and a number `{salt}` that varies by statement.
VALUES = {
    "int": "int((id * 7 + {salt}) % 100)",
    "bigint": "id * 3000000000 + {salt}",
    "double": "(id + {salt}) / 8D",
    "decimal(12,2)": "CAST((id - {salt}) / 4 AS DECIMAL(12, 2))",
    "string": "elt(int((id + {salt}) % 3) + 1, 'plain', 'a b/c=%20', 'é')",
    "boolean": "(id + {salt}) % 3 = 0",
    "date": "date_add(DATE '1969-12-01', int(id + {salt}))",
    "timestamp": "timestamp_micros((id - {salt}) * 86400123457)",
    "array<int>": "array_repeat(int(id), int((id + {salt}) % 3))",
    "map<string,int>": "map(string(id), {salt})",
    "struct<x:int,y:string>": "named_struct('x', int(id + {salt}), 'y', string(id))",
}
FIRST_COLUMNS = "id INT, part STRING, amount INT, record STRUCT<x: INT, y: STRING>"
FIXED_COLUMNS = ("id", "part")


def compare(tool, history, answer, command="read", **options):
    """Checks both engines. A failure shows the statements that led to it."""
    for engine in ["native", "reference"]:
        ours = cli.read(tool, history.table.path, command, engine=engine, **options)
        assert_same_rows(ours, answer, f"{history}\n{command} {options} on {engine}")


class RandomHistory:
    """Speaks Delta's SQL; another format overrides what differs."""

    wide_types = ("bigint", "double", "decimal(12,2)")

    def __init__(self, table, random, properties, partitions):
        self.table = table
        self.random = random
        self.properties = properties
        self.statements = []
        self.next_id = 0
        self.names = (f"column_{number}" for number in itertools.count())
        self.dropped = []
        self.deck = []
        table.create(FIRST_COLUMNS, properties, partitions)
        self.apply(self.insert())

    def __str__(self):
        return "\n".join([f"table {self.table.path}", *self.statements])

    def version(self):
        return self.table.versions()[-1]

    def can_rename(self):
        return "columnMapping.mode" in self.properties

    def can_widen(self):
        return "enableTypeWidening" in self.properties

    def operations(self):
        writes = [self.insert, self.overwrite, self.update, self.merge, self.optimize]
        return [*writes, self.restore, self.delete, self.delete, self.alter, self.alter]

    def apply(self, statement):
        self.statements.append(f"after version {self.version()}: {statement}")
        self.table.run(statement)

    def draw(self):
        """The next statement. They come from a shuffled deck, so a short run has every kind."""
        if not self.deck:
            self.deck = self.operations()
            self.random.shuffle(self.deck)
        return self.deck.pop()()

    def columns(self):
        return dict(self.table.read({}).dtypes)

    def changeable_column(self):
        return self.random.choice([name for name in self.columns() if name not in FIXED_COLUMNS])

    def value(self, kind):
        salt = self.random.randrange(100)
        return f"IF((id + {salt}) % 7 = 0, NULL, {VALUES[kind].format(salt=salt)})"

    def rows(self, overlap=0):
        """A query for new rows, of which the first `overlap` have ids that were used before."""
        start = max(self.next_id - overlap, 0)
        self.next_id += self.random.randint(5, 60)
        values = [f"{self.value(kind)} AS {name}" for name, kind in self.columns().items()]
        values[0] = "int(id) AS id"
        return f"SELECT {', '.join(values)} FROM range({start}, {self.next_id}, 1, 1)"

    def condition(self):
        """A filter that Spark and lakescan both understand."""
        low = self.random.randrange(self.next_id)
        some = self.random.sample(range(self.next_id), 5)
        return self.random.choice(
            [
                f"id BETWEEN {low} AND {low + self.random.randrange(30)}",
                f"id IN ({', '.join(map(str, some))})",
                f"part = 'plain' AND id >= {low}",
                f"part <> 'é' AND id < {low}",
                "part IS NULL",
            ]
        )

    def insert(self):
        return f"INSERT INTO $table {self.rows()}"

    def overwrite(self):
        where = "part = 'plain'"
        return (
            f"INSERT INTO $table REPLACE WHERE {where} SELECT * FROM ({self.rows()}) WHERE {where}"
        )

    def update(self):
        name, kind = self.random.choice(list(self.columns().items())[1:])
        return f"UPDATE $table SET {name} = {self.value(kind)} WHERE {self.condition()}"

    def delete(self):
        return f"DELETE FROM $table WHERE {self.condition()}"

    def merge(self):
        return (
            f"MERGE INTO $table target USING ({self.rows(overlap=20)}) source"
            " ON target.id = source.id WHEN MATCHED AND source.id % 4 = 0 THEN DELETE"
            " WHEN MATCHED AND source.id % 4 = 1 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        )

    def optimize(self):
        return self.random.choice(["OPTIMIZE $table", "OPTIMIZE $table ZORDER BY (id)"])

    def restore(self):
        version = self.random.choice(self.table.versions()[1:])
        return f"RESTORE TABLE $table TO VERSION AS OF {version}"

    def alter(self):
        columns = self.columns()
        choices = ["add"]
        if self.can_rename():
            choices += ["rename", "drop"] if len(columns) > len(FIXED_COLUMNS) + 1 else ["rename"]
        narrow = [name for name, kind in columns.items() if kind == "int" and name != "id"]
        if self.can_widen() and narrow:
            choices.append("widen")
        # A name that was dropped comes back first: its old values must not.
        name = next((name for name in self.dropped if name not in columns), next(self.names))
        match self.random.choice(choices):
            case "add":
                change = f"ADD COLUMN {name} {self.random.choice(list(VALUES))} AFTER part"
            case "rename":
                change = f"RENAME COLUMN {self.changeable_column()} TO {name}"
            case "drop":
                self.dropped.append(self.changeable_column())
                change = f"DROP COLUMN {self.dropped[-1]}"
            case _:
                wide = self.random.choice(self.wide_types)
                change = f"ALTER COLUMN {self.random.choice(narrow)} TYPE {wide}"
        return f"ALTER TABLE $table {change}"
