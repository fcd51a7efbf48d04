"""Random merge-on-read tables, and a model of their merge that tests/differential checks."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import pyarrow as pa

from . import hudi_blocks as blocks
from .hudi_table import Table

MARKER = "_hoodie_is_deleted"
SCHEMA = pa.schema({"id": pa.int32(), "ts": pa.int64(), "name": pa.string(), "n": pa.int64()})
COLUMNS = ["_hoodie_commit_time", *SCHEMA.names]


@dataclass
class Version:
    """A record, or without `values` a delete. A delete without `ts` wins against anything."""

    ts: int | None
    values: dict[str, Any] | None = None


def merge(old: Version | None, new: Version, event_time: bool) -> Version:
    if old is None:
        return new
    comparable = event_time and old.ts is not None and new.ts is not None
    winner, loser = (old, new) if comparable and old.ts > new.ts else (new, old)
    if winner.values is None or loser.values is None:
        return winner
    return Version(winner.ts, loser.values | winner.values)


class Group:
    def __init__(self, name: str, keys: range) -> None:
        self.name = name
        self.keys = keys
        self.base: dict[int, Version] = {}
        self.base_instant = ""
        # The logs are folded among themselves first, and only then meet the base file.
        self.folded: dict[int, Version] = {}

    def rows(self, event_time: bool) -> list[dict[str, Any]]:
        merged = self.base | {
            key: merge(self.base.get(key), entry, event_time) for key, entry in self.folded.items()
        }
        return [version.values for version in merged.values() if version.values]


class RandomTable:
    """`states` has the rows that each complete write leaves."""

    def __init__(self, root: Path, seed: int, keys: int = 24) -> None:
        self.random = random = Random(seed)
        self.table = Table(root, random.choice([6, 8, 9]))
        self.event_time = random.random() < 0.7
        self.table.order_by_event_time(self.event_time)
        self.partial = self.table.version >= 8 and random.random() < 0.4
        # Spark fails on partial updates in a table with a marker column.
        self.table.schema = SCHEMA if self.partial else SCHEMA.append(pa.field(MARKER, pa.bool_()))
        self.with_positions = random.choice([0, 0.7, 1]) if self.table.version >= 8 else 0
        self.groups = [Group(f"f{n}-0", range(n * keys, (n + 1) * keys)) for n in range(2)]
        self.states: dict[Any, list[dict[str, Any]]] = {}

        write = self.table.begin()
        for group in self.groups[: random.randint(1, 2)]:
            chosen = random.sample(group.keys, keys * 3 // 4)
            self.write_base(write, group, [self.row(write, key) for key in chosen])
        self.end(write)
        for _ in range(random.randint(3, 8)):
            random.choices([self.append, self.compact, self.fail], [7, 1, 1])[0]()

    def end(self, write: Any) -> None:
        rows = [row for group in self.groups for row in group.rows(self.event_time)]
        self.states[write.end()] = rows

    def row(self, write: Any, key: int, marked: bool = False) -> dict[str, Any]:
        random = self.random
        name = random.choice([None, "", "é", "x" * random.randrange(40)])
        values = [key, random.randrange(-2, 5), name, random.choice([None, *range(9)]), marked]
        return dict(zip([*COLUMNS, MARKER], [write.instant, *values], strict=True))

    def write_base(self, write: Any, group: Group, rows: list[dict[str, Any]]) -> None:
        size = self.random.choice([len(group.keys) // 5, len(group.keys)])
        stored = write.stored(pa.Table.from_pylist(rows, self.table.schema), group.name)
        times = pa.array([row[COLUMNS[0]] for row in rows], pa.string())
        write.base(stored.set_column(0, COLUMNS[0], times), group.name, row_group_size=size)
        group.base = {row["id"]: Version(row["ts"], row) for row in rows}
        group.base_instant = write.instant
        group.folded = {}

    def block(self, write: Any, group: Group, kind: str) -> tuple[bytes, dict[int, Version]]:
        random = self.random
        positioned = group.base and random.random() < self.with_positions
        # A partial update needs a whole row beneath it.
        pool = list(group.base if positioned or kind == "partial" else group.keys)
        if self.partial and not self.event_time:
            # Spark fails on a record that follows a delete in such a table.
            gone = {key for key, entry in group.folded.items() if entry.values is None}
            pool = [key for key in pool if key not in gone]
        places = sorted(random.sample(range(len(pool)), random.randint(0, len(pool) // 2)))
        keys = [pool[place] for place in places]
        header = {}
        if positioned and keys:
            order = {key: place for place, key in enumerate(group.base)}
            header = blocks.positions([order[key] for key in keys], group.base_instant)

        if kind == "deletes":
            changes = {key: Version(random.choice([None, *range(-2, 5)])) for key in keys}
            no_value = blocks.DEFAULT_ORDERING
            values = {
                key: no_value if each.ts is None else each.ts for key, each in changes.items()
            }
            return write.deletes(values, header), changes

        columns = ["ts", random.choice(["name", "n"])] if kind == "partial" else []
        rows = [self.row(write, key, not self.partial and random.random() < 0.15) for key in keys]
        kept = [COLUMNS[0], *columns] if columns else COLUMNS
        changes = {
            row["id"]: Version(row["ts"], None if row[MARKER] else {c: row[c] for c in kept})
            for row in rows
        }
        encoding = random.choice([blocks.AVRO, blocks.PARQUET])
        arrow = pa.Table.from_pylist(rows, self.table.schema)
        return write.data(arrow, group.name, encoding, columns, header), changes

    def append(self) -> None:
        write = self.table.begin()
        for group in self.random.sample(self.groups, self.random.randint(1, 2)):
            content = b""
            for _ in range(self.random.randint(1, 3)):
                kind = self.random.choice(
                    ["deletes", "records", "partial" if self.partial else "records"]
                )
                block, changes = self.block(write, group, kind)
                content += block
                for key, change in changes.items():
                    old = group.folded.get(key)
                    # Hudi keeps a delete without a time in the face of later delete blocks.
                    if not (old and old.ts is None and kind == "deletes"):
                        group.folded[key] = merge(old, change, self.event_time)
            write.log(content, group.name)
        self.end(write)

    def compact(self) -> None:
        write = self.table.begin("compaction")
        group = self.random.choice(self.groups)
        self.write_base(write, group, group.rows(self.event_time))
        self.end(write)

    def fail(self) -> None:
        write = self.table.begin()
        write.log(self.block(write, self.groups[0], "records")[0], self.groups[0].name)
