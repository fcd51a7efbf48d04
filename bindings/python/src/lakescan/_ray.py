"""A Ray Data source on splits."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow
import ray
from ray.data import Dataset, Datasource, ReadTask, read_datasource
from ray.data.block import BlockMetadata

from lakescan import _parts, _settings
from lakescan._parts import Parts
from lakescan._query import Query
from lakescan._settings import Settings
from lakescan._source import Source

if TYPE_CHECKING:
    from lakescan._native import Provider

_BYTES_PER_TASK = 128 << 20
_TASKS_PER_CORE = 2


class _Reading(NamedTuple):
    """What a worker needs beside its split."""

    settings: Settings
    provider: "Provider | None"
    limit: int | None
    schema: pyarrow.Schema

    def task(self, split: Parts, row_limit: int | None) -> ReadTask:
        def read_split() -> Iterator[pyarrow.Table]:
            empty = True
            if split:
                source = _parts.source(split, self.settings, self.provider, Query(limit=self.limit))
                for batch in map(pyarrow.record_batch, source.batches()):
                    empty = False
                    yield pyarrow.Table.from_batches([batch])
            if empty:
                yield self.schema.empty_table()

        size, paths = _parts.size(split), _parts.paths(split)
        metadata = BlockMetadata(num_rows=None, size_bytes=size, input_files=paths, exec_stats=None)
        return ReadTask(read_split, metadata, self.schema, per_task_row_limit=row_limit)

    def __repr__(self) -> str:
        """The settings may hold secrets."""
        return "<lakescan's settings>"


class LakescanDatasource(Datasource):  # type: ignore[misc]
    """Plain data, since Ray copies and pickles its sources."""

    def __init__(self, splits: list[Parts], reading: _Reading) -> None:
        super().__init__()
        self._splits = splits
        self._reading = reading

    def estimate_inmemory_data_size(self) -> int | None:
        whole = self._reading.limit is None
        return sum(_parts.size(split) or 0 for split in self._splits) if whole else None

    def get_read_tasks(
        self, parallelism: int, per_task_row_limit: int | None = None, **_: Any
    ) -> list[ReadTask]:
        tasks = [self._reading.task(split, per_task_row_limit) for split in self._splits]
        return tasks or [self._reading.task([], None)]


def _default_tasks(source: Source) -> int:
    if not ray.is_initialized():
        ray.init()  # as read_datasource is about to
    cores = ray.cluster_resources().get("CPU", 0)
    size = source.explain()["bytes in kept files"]
    by_size = int(size) // _BYTES_PER_TASK if size.isdigit() else 0
    return max(int(cores or 1) * _TASKS_PER_CORE, by_size)


def dataset(source: Source, tasks: int | None, options: dict[str, Any]) -> Dataset:
    limit = source.query.limit
    schema = source.schema.to_arrow()  # that of plain files is settled only now
    if limit is None:
        splits = _parts.plan(source, _default_tasks(source) if tasks is None else tasks)
    else:
        # Only one task can know which rows are the first.
        files = _parts.plan(source.derive(source.query._replace(limit=None)), None)
        parts = [part for split in files for part in split]
        splits = [parts] if parts else []
    # Ray gives a task one core, unless it is told otherwise.
    threads = max(int(options.get("num_cpus") or 1), 1)
    settings = {"threads": str(threads)} | _settings.after_planning(source.settings)
    reading = _Reading(settings, source.provider, limit, schema)
    options = {"override_num_blocks": max(len(splits), 1)} | options
    return read_datasource(LakescanDatasource(splits, reading), **options)
