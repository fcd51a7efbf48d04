"""A Hudi table that records cases, to become a fixture."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from .hudi_table import Commit, HudiTable
from .recorder import Recorder, require

BEFORE_ALL = "20000101000000000"


def rows(ids: Iterable[int], ts: int | str, tag: str, *more: str) -> str:
    """A query for rows of the usual columns. `ts` and `more` are expressions of `id`."""
    ordering = f"bigint({ts})" if isinstance(ts, int) else ts
    columns = ["id", f"{ordering} AS ts", f"concat('{tag}', id) AS name"]
    columns += [f"id + {ord(tag[0])}00 AS amount", *more, "concat('p', id % 2) AS part"]
    return f"SELECT {', '.join(columns)} FROM explode(array({', '.join(map(str, ids))})) AS t(id)"


def union(*queries: str) -> str:
    return " UNION ALL ".join(queries)


class HudiFixture(HudiTable, Recorder):
    def __init__(self, spark: SparkSession, root: Path) -> None:
        HudiTable.__init__(self, spark, root / "table", root.name)
        Recorder.__init__(self, root)

    def rows_with_files(self) -> DataFrame:
        return self.read().selectExpr("*", "substring(_hoodie_file_name, 1, 38) AS _file")

    def require_files(self, pattern: str, content: bytes = b"") -> None:
        found = any(content in file.read_bytes() for file in self.path.glob(pattern))
        require(found, f"{pattern} holding {content!r}")

    def record_latest(self) -> None:
        self.record("latest", [], self.read())
        self.record("count", [], self.read().groupBy().count(), "count")
        if self.merges_on_read:
            self.record("read_optimized", ["--read-optimized"], self.read_optimized())

    def record_history(self) -> None:
        """The latest rows, and those of every earlier commit on the active timeline."""
        self.record_latest()
        for number, commit in enumerate(self.commits()[:-1]):
            self.record(f"at_{number}", ["--at", commit.instant], self.at(commit))

    def record_ranges(self, *ranges: tuple[int, int]) -> None:
        """A commit range lies after one commit and ends with another, both given by number."""
        commits = self.commits()
        for after, to in ranges:
            bounds = commits[after].bound, commits[to].bound
            arguments = ["--after", bounds[0], "--to", bounds[1]]
            self.record(f"after_{after}_to_{to}", arguments, self.incremental(*bounds))

    def record_final_state(self, name: str, after: Commit, to: Commit, state: DataFrame) -> None:
        """A range's rows from Spark's snapshot at its end, where its incremental query strays."""
        written = state.where(f"_hoodie_commit_time > '{after.instant}'")
        self.record(name, ["--after", after.bound, "--to", to.bound], written)

    def record_final_states(self, *ranges: tuple[int, int]) -> None:
        """For late or partial updates: Spark's query merges only the files of the range."""
        commits = self.commits()
        for after, to in ranges:
            end = commits[to]
            self.record_final_state(f"after_{after}_to_{to}", commits[after], end, self.at(end))

    def record_changes(self, name: str, after: str, to: str) -> None:
        answer = self.changes(after, to)
        arguments = ["--after", after, "--to", to, "--columns", ",".join(answer.column_names)]
        self.record(name, arguments, answer, "changes")

    def record_metadata_table(self) -> None:
        folder = ".hoodie/metadata"
        frame = self.read(folder=folder)
        # The cast drops NOT NULL, which pyarrow refuses on the fields of a null struct.
        columns = [frame[each.name].cast(each.dataType.simpleString()) for each in frame.schema]
        self.record("metadata_table", [], frame.select(*columns))
        self.cases[-1]["table"] = f"table/{folder}"

    def save(self, folder: Path, name: str) -> None:
        # Plans and rollbacks name files in full. A stand-in of equal length keeps Avro valid.
        local = bytes(self.root)
        for file in filter(Path.is_file, self.path.rglob("*")):
            if local in (content := file.read_bytes()):
                file.write_bytes(content.replace(local, b"/elsewhere".ljust(len(local), b"_")))
        for file in self.path.rglob("hoodie.properties"):
            file.write_text(re.sub(r"host=[^,]*", "host=localhost", file.read_text()))
        super().save(folder, name)


Writer = Callable[[HudiFixture], None]


def variant(writer: Callable[..., None], *arguments: object) -> Writer:
    return lambda fixture: writer(fixture, *arguments)
